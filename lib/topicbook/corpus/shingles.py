"""The shingles of texts: the runs of three words that they hold.

A large corpus has tens of millions. So each takes one number of four bytes, and every step that
needs more is done a block at a time.
"""

import array
import collections
import itertools
import string
import struct
import unicodedata
from collections.abc import Iterator

import numpy as np
import pandas as pd
import regex
from scipy import sparse

#: In a script that has no spaces between its words, each character counts as a word.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
WORD = regex.compile(rf"[\w--[{UNSPACED}]]+|\w", regex.VERSION1)
IN_WORDS = (string.ascii_letters + string.digits + "_").encode()
#: For ``bytes.translate``: a space in place of each ASCII character that no word holds.
SPACES = bytes(byte if byte > 127 or byte in IN_WORDS else ord(" ") for byte in range(256))
BLOCK = 250_000  # words or shingles that are handled at a time
MOST_PARTS = 64


class WordNumbers(dict[bytes, bytes]):
    """Numbers for words. It remembers those of each short run of letters, as most runs recur."""

    def __init__(self) -> None:
        self.number_of: dict[str, bytes] = collections.defaultdict(
            map(struct.Struct("I").pack, itertools.count()).__next__
        )

    def of(self, text: str) -> bytes:
        """Return four bytes for each word of a text."""
        folded = unicodedata.normalize("NFKC", text).casefold().encode(errors="replace")
        return b"".join(map(self.__getitem__, folded.translate(SPACES).split()))

    def __missing__(self, run: bytes) -> bytes:
        if run.isascii():
            numbers = self.number_of[run.decode()]
        else:
            numbers = b"".join(map(self.number_of.__getitem__, WORD.findall(run.decode())))
        if len(numbers) <= 8:
            self[run] = numbers
        return numbers


def blocks(sizes: np.ndarray) -> Iterator[slice]:
    """Cut rows of these sizes into slices that hold about ``BLOCK`` together."""
    firsts = np.flatnonzero(np.diff(np.cumsum(sizes) // BLOCK, prepend=-1))
    return itertools.starmap(slice, itertools.pairwise([*firsts.tolist(), len(sizes)]))


def shingle_matrix(words: array.array, lengths: np.ndarray) -> sparse.csr_matrix:
    """Return a row for each text and a column for each shingle, in the order of first use.

    ``words`` holds the numbers of all the words, text after text. It is emptied, to save memory.
    """
    starts = np.append(0, np.cumsum(lengths))
    columns = _first_places(np.asarray(words), starts)
    del words[:]
    n_columns = _renumber(columns)

    sizes, n_kept = np.zeros(len(lengths), dtype=np.int64), 0
    for block in blocks(lengths):
        own = columns[starts[block.start] : starts[block.stop]]
        rows = np.repeat(np.arange(block.stop - block.start), lengths[block])
        cells = np.sort((rows << 32 | own)[own >= 0])
        cells = cells[np.diff(cells, prepend=-1) > 0]
        sizes[block] = np.bincount(cells >> 32, minlength=block.stop - block.start)
        columns[n_kept : n_kept + len(cells)] = cells & 0xFFFFFFFF
        n_kept += len(cells)
    held = np.ones(n_kept, dtype=bool), columns[:n_kept], np.append(0, np.cumsum(sizes))
    return sparse.csr_matrix(held, (len(lengths), n_columns))


def _first_places(words: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """For the shingle that starts at each word, return where it first occurs, or -1 for none."""
    # The words of a shingle decide its part, so each part can be searched for repeats by itself.
    n_parts = min(len(words) // BLOCK + 1, MOST_PARTS)
    parts = np.full(len(words), n_parts, dtype=np.uint8)
    for start in range(0, len(words) - 2, BLOCK):
        own = words[start : start + BLOCK + 2]
        parts[start : start + len(own) - 2] = (own[:-2] + 3 * own[1:-1] + 7 * own[2:]) % n_parts
    last_two = np.append(starts - 1, starts - 2)
    parts[last_two[last_two >= 0]] = n_parts

    firsts, n_words = np.full(len(words), -1, dtype=np.int32), int(words.max(initial=0)) + 1
    for part in range(n_parts):
        places = np.flatnonzero(parts == part)
        first, second, third = (words[places + n].astype(np.uint64) for n in range(3))
        numbers = pd.factorize((first * n_words + second) * n_words + third)[0]
        is_new = np.diff(np.maximum.accumulate(numbers), prepend=-1) > 0
        firsts[places] = places[is_new][numbers]
    return firsts


def _renumber(firsts: np.ndarray) -> int:
    """Turn the first places of shingles into numbers from 0, in place, and count them."""
    n_seen = 0
    for start in range(0, len(firsts), BLOCK):
        own = firsts[start : start + BLOCK]
        is_new = own == np.arange(start, start + len(own))
        repeats = np.flatnonzero(~is_new & (own >= 0))
        n_new = int(is_new.sum())
        own[is_new] = np.arange(n_seen, n_seen + n_new)
        own[repeats] = firsts[own[repeats]]
        n_seen += n_new
    return n_seen
