"""Finding copies and near copies of a text, so that no split separates them.

Texts are compared by their shingles, the runs of three words that they hold (Broder 1997, On the
resemblance and containment of documents). Time and memory grow in line with the number of words.
"""

import array
import hashlib
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from topicbook.corpus.shingles import WordNumbers, blocks, shingle_matrix
from topicbook.errors import InputError
from topicbook.waits import waiting

#: A shingle that more texts than this share is a stock phrase, and counts for less.
RARE = 5


def exact_copies(documents: list[str] | sparse.csr_matrix) -> np.ndarray:
    """Number the distinct documents, ignoring case and spacing. An empty one gets -1.

    >>> exact_copies(["A cat", "a dog", "a  CAT", ""]).tolist()
    [0, 1, 0, -1]
    """
    if isinstance(documents, list):
        texts = (" ".join(text.lower().split()) for text in documents)
        return _number_distinct(text.encode(errors="surrogatepass") for text in texts)
    rows = documents.sorted_indices()
    return _number_distinct(row.indices.tobytes() + row.data.tobytes() for row in rows)


def _number_distinct(keys: Iterable[bytes]) -> np.ndarray:
    """Number keys in the order of first use, with -1 for an empty one. Only checksums are held."""
    checksums = np.fromiter((key and hashlib.sha256(key).digest() for key in keys), dtype="S16")
    numbers, is_filled = np.full(len(checksums), -1), checksums != b""
    numbers[is_filled] = pd.factorize(np.unique(checksums[is_filled], return_inverse=True)[1])[0]
    return numbers


@waiting("Looking for near copies")
def link_documents(
    documents: list[str] | sparse.csr_matrix, groups: ArrayLike | None = None
) -> np.ndarray:
    """Number the sets of documents that must stay on one side of a split.

    Two documents are in one set if they share a group, or if one is a copy or a near copy of the
    other. Sets are numbered from 0, in the order of their first documents.

    >>> text = "Plots burned ten years ago hold less carbon near the surface"
    >>> link_documents([text, "Terns nest here", f"Abstract: {text}", "Terns nest late"]).tolist()
    [0, 1, 0, 2]
    """
    copies = exact_copies(documents)
    keys = [copies]
    if groups is not None:
        names = np.asarray(groups, dtype=object)
        if names.shape != copies.shape:
            raise InputError(f"Got {len(copies):,} documents and groups of shape {names.shape}.")
        numbers = pd.factorize(pd.Series(names).replace("", None))[0]
        # A text that three groups have, such as "Thanks", would chain them all into one set. Its
        # copies say nothing about any group, so they form a set of their own.
        n_groups = pd.Series(numbers).groupby(copies).transform("nunique")
        keys.append(np.where((n_groups >= 3) & (copies >= 0), -1, numbers))
    links = [_links_to_first(key) for key in keys]

    distinct = np.unique(links[0][1])
    if isinstance(documents, list):
        shingles, wordings = _shingles([documents[row] for row in distinct])
        links.append(distinct[_links_to_first(wordings)])
    else:  # counts have lost the order of the words, so single words stand in for shingles
        shingles = sparse.csr_matrix(documents[distinct] > 0).sorted_indices()
    links.append(distinct[_near_copies(shingles)])

    rows, columns = np.hstack(links)
    graph = sparse.csr_matrix((np.ones(len(rows)), (rows, columns)), (len(copies), len(copies)))
    return connected_components(graph, directed=False)[1]


def _links_to_first(numbers: np.ndarray) -> np.ndarray:
    """Pair each row with the first row that has the same number. Rows with -1 get no pair."""
    rows = np.flatnonzero(numbers >= 0)
    firsts = rows[np.unique(numbers[rows], return_index=True)[1]]
    return np.array([rows, firsts[numbers[rows]]])


def _shingles(texts: list[str]) -> tuple[sparse.csr_matrix, np.ndarray]:
    """Return which shingles each text holds, and a number that texts of the same words share."""
    words, lengths = array.array("I"), np.zeros(len(texts), dtype=np.int64)

    def read_words() -> Iterator[bytes]:
        for row, numbers in enumerate(map(WordNumbers().of, texts)):
            words.frombytes(numbers)
            lengths[row] = len(numbers) // words.itemsize
            yield numbers

    wordings = _number_distinct(read_words())
    return shingle_matrix(words, lengths), wordings


def _near_copies(shingles: sparse.csr_matrix) -> np.ndarray:
    """Return the pairs of rows that share enough shingles, as an array of shape (2, n_pairs)."""
    sizes = np.diff(shingles.indptr)
    pairs = _likely_pairs(shingles)
    if not pairs.size:
        return pairs
    pairs = np.where(sizes[pairs[0]] <= sizes[pairs[1]], pairs, pairs[::-1])
    pairs = pairs[:, np.argsort(pairs[1])]  # so that few blocks need the same long text
    n_texts = np.zeros(shingles.shape[1], dtype=np.int32)
    np.add.at(n_texts, shingles.indices, np.int32(1))

    def weigh(rows: sparse.csr_matrix) -> np.ndarray:
        """Return the number of shingles in each row, their weight, and a more lenient weight."""
        owners, holders = rows.tocoo().row, n_texts[rows.indices]
        weights = np.minimum(1, RARE / holders)
        # The shingles of a much-copied text are not rare, so only the commonest count for less.
        lenient = np.minimum(1, max(RARE, len(sizes) / 10) / holders) ** 2
        return np.array([np.bincount(owners, w, rows.shape[0]) for w in (None, weights, lenient)])

    totals, paired = np.zeros((3, len(sizes))), np.unique(pairs)
    for block in blocks(sizes[paired]):
        totals[:, paired[block]] = weigh(shingles[paired[block]])
    copies = []
    for block in blocks(sizes[pairs[0]] + sizes[pairs[1]] * (np.diff(pairs[1], prepend=-1) > 0)):
        shorter, longer = pairs[:, block]
        shared = weigh(_shared_shingles(shingles, shorter, longer))
        copies.append(pairs[:, block][:, _is_copy(shared, totals[:, shorter], totals[:, longer])])
    return np.hstack(copies)


def _likely_pairs(shingles: sparse.csr_matrix) -> np.ndarray:
    """Return the pairs of rows that are worth comparing, the earlier row first.

    Comparing all pairs would take quadratic time. So each shingle of a text leads to the last text
    before it with that shingle, and only texts that often meet in this way are compared.
    """
    sizes, found = np.diff(shingles.indptr), [np.empty((2, 0), dtype=np.int32)]
    last_holder = np.full(shingles.shape[1], -1, dtype=np.int32)
    for block in blocks(sizes):
        held = shingles[block].tocoo()
        cells = np.sort(held.col.astype(np.int64) << 32 | held.row + block.start)
        columns, rows = cells >> 32, cells.astype(np.int32)
        earlier = np.where(np.diff(columns, prepend=-1), last_holder[columns], np.roll(rows, 1))
        np.maximum.at(last_holder, columns, rows)
        meetings = (earlier.astype(np.int64) << 32 | rows)[earlier >= 0]
        met, n_meetings = np.unique(meetings, return_counts=True)
        pairs = np.array([met >> 32, met]).astype(np.int32)
        found.append(pairs[:, n_meetings >= 0.5 + 0.05 * sizes[pairs].min(axis=0)])
    return np.hstack(found)


def _is_copy(shared: np.ndarray, shorter: np.ndarray, longer: np.ndarray) -> np.ndarray:
    """Judge pairs by the number and the two weights of the shingles of both texts, and of each."""
    n_shared, weight, lenient_weight = shared
    n_shorter, shorter_weight, _ = shorter
    n_longer, longer_weight, longer_lenient_weight = longer
    is_nearly_all = lenient_weight >= np.maximum(8, 0.75 * longer_lenient_weight)
    share, is_inside = weight / shorter_weight, n_shared == n_shorter
    adds_stock_phrase = (n_longer - n_shared >= 3) & (longer_weight - weight < 3)
    return (
        (is_inside & (weight >= 1) & adds_stock_phrase)  # a few words, under a common heading
        | (is_inside & (weight >= 4))  # six words or more, whole, inside another text
        | ((weight >= 5) & (share >= 0.6))  # the same text with another start or ending
        | ((weight >= 50) & (share >= 0.2))  # a long text, rewritten in part
        | is_nearly_all  # one of many near copies
        | ((n_shared >= 40) & (n_longer - n_shared <= 4))  # one of a corpus full of them
    )


def _shared_shingles(
    shingles: sparse.csr_matrix, shorter: np.ndarray, longer: np.ndarray
) -> sparse.csr_matrix:
    """Return a row per pair, with the shingles of its shorter text that its longer one has too."""
    distinct, place = np.unique(longer, return_inverse=True)
    every, asked = shingles[distinct].tocoo(), shingles[shorter].tocoo()
    known = every.row.astype(np.int64) * shingles.shape[1] + every.col  # in ascending order
    wanted = place[asked.row] * shingles.shape[1] + asked.col
    found = known[np.searchsorted(known, wanted) % len(known)] == wanted
    return sparse.csr_matrix((asked.data[found], (asked.row[found], asked.col[found])), asked.shape)
