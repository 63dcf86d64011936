"""From bytes to text. The encoding is the one that the user gives, or the one chardet finds."""

import codecs
import io
import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from topicbook.errors import InputError

START = 1_000_000  # characters by which the kind of a file is told
PIECE = 50_000  # bytes or characters that are read at a time
NOT_ASCII = re.compile(rb"[^\x01-\x7f]")
ADVICE = "set encoding (--encoding) to the one it was saved in, such as cp1250"

#: A file, or what it holds.
Content = Path | bytes


def open_bytes(content: Content) -> io.BytesIO | io.BufferedReader:
    """Return a new stream of the bytes, from the start."""
    return io.BytesIO(content) if isinstance(content, bytes) else content.open("rb")


class Text:
    """The text of a file, with Unix line ends. It is read in pieces, so that it need not be held.

    Attributes
    ----------
    encoding : str
        The encoding that was given or found. The whole file is known to be readable in it.
    start : str
        The first ``START`` characters, or a few more.
    n_lines : int
        The number of lines.
    """

    def __init__(self, content: Content, encoding: str | None) -> None:
        self.content, self.encoding = content, encoding or _detect(content)
        self.start, self.n_lines = "", 0
        piece, nul_line = "", 0
        try:
            for piece in self.pieces():
                if "\0" in piece and not nul_line:
                    nul_line = self.n_lines + piece.count("\n", 0, piece.index("\0")) + 1
                if len(self.start) < START:
                    self.start += piece
                self.n_lines += piece.count("\n")
        except LookupError:
            raise InputError(
                f"There is no encoding {encoding!r}. Leave it out, or {ADVICE}."
            ) from None
        except UnicodeError:
            raise _unreadable(content, self.encoding) from None
        self.n_lines += not piece.endswith("\n")
        if nul_line:
            raise InputError(
                f"Not plain text: line {nul_line:,} has a NUL byte. If it is text, {ADVICE}."
            )

    def pieces(self) -> Iterator[str]:
        """Iterate over the text in pieces that end where a line does."""
        with open_bytes(self.content) as file:
            stream = io.TextIOWrapper(file, _with_byte_order(self.encoding, file))
            while piece := stream.read(PIECE) + stream.readline():
                # Files that were joined keep their byte order marks.
                yield piece.removeprefix("\ufeff").replace("\n\ufeff", "\n")

    def lines(self) -> Iterator[str]:
        """Iterate over the lines, each with its line end."""
        return itertools.chain.from_iterable(map(io.StringIO, self.pieces()))

    def whole(self) -> str:
        """Return all of the text."""
        return "".join(self.pieces())


def decode(data: bytes, encoding: str | None) -> tuple[str, str]:
    """Return the text, with Unix line ends, and its encoding."""
    text = Text(data, encoding)
    return text.whole(), text.encoding


def _with_byte_order(encoding: str, file: BinaryIO) -> str:
    """Python streams "utf-16" and "utf-32" only after a mark. Without one, take Windows's."""
    name, first = codecs.lookup(encoding).name, file.read(4)
    file.seek(0)
    is_marked = first.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE))
    return f"{name}-le" if name in ("utf-16", "utf-32") and not is_marked else encoding


def _detect(content: Content) -> str:
    # chardet weighs only the start of what it is given, and plain ASCII tells it nothing.
    if not (telling := _after_ascii(content)):
        return "utf-8"
    import chardet  # slow to import

    found = chardet.detect(
        telling, max_bytes=len(telling) + 1, prefer_superset=True, compat_names=False
    )
    encoding = (found["encoding"] or "utf-8").removesuffix("-sig")
    if not encoding.startswith("utf") and _is_damaged_utf8(content):
        raise _unreadable(content, "utf-8")
    return encoding


def _after_ascii(content: Content) -> bytes:
    """Return the bytes from a little before the first that is not ASCII."""
    with open_bytes(content) as file:
        while piece := file.read(PIECE):
            if (not piece.isascii() or 0 in piece) and (first := NOT_ASCII.search(piece)):
                file.seek(max(0, file.tell() - len(piece) + first.start() - 200))
                return file.read(file_size(content))  # with no size, it would hold them twice
    return b""


def file_size(content: Content) -> int:
    """Count the bytes."""
    return len(content) if isinstance(content, bytes) else content.stat().st_size


def _is_damaged_utf8(content: Content) -> bool:
    """Tell whether this is UTF-8 with a few stray bytes, which any other encoding would garble."""
    stray = not_ascii = 0
    with io.TextIOWrapper(open_bytes(content), "utf-8", "replace") as stream:
        while piece := stream.read(PIECE):
            stray += piece.count("\ufffd")
            not_ascii += len(piece) - len(piece.encode("ascii", errors="ignore"))
    return 0 < stray <= not_ascii / 2


def _unreadable(content: Content, encoding: str) -> InputError:
    """Say where the first bad byte is. A stream knows only its place in the last piece."""
    place = ""
    try:
        with open_bytes(content) as file:
            file.read().decode(encoding)
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(encoding, errors="replace")
        lines = re.split(r"\r\n?|\n", before)
        place = (
            f": line {len(lines):,} has the byte 0x{error.object[error.start]:02X} "
            f"after {lines[-1][-30:]!r}"
        )
    return InputError(
        f"Not readable as {encoding} text{place}. Mend that line, or if the "
        f"whole file has another encoding, {ADVICE}."
    )
