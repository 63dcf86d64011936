"""How the cells of a table are held, so that a large one takes little memory.

A corpus gives its texts as Python's strings. A column of long cells therefore holds those very
strings, and the texts are in memory once. For short cells, the 50 bytes or more that Python adds to
each would outweigh the text, so Arrow packs them.
"""

import operator
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

SHARED = pd.StringDtype("python", na_value=np.nan)
SLICE = 50_000  # cells that are copied at a time
LONG = 30  # characters in the average cell


def frame_of(batches: Iterable[list[list[str]]], names: list[str]) -> pd.DataFrame:
    """Return the table of some batches of rows. The first decides how each column is held."""
    parts: list[list] = [[] for _ in names]
    is_long = [False] * len(names)
    for number, batch in enumerate(batches):
        for n, cells in enumerate(zip(*batch, strict=True)):
            if number == 0:
                is_long[n] = _are_long(cells)
            if is_long[n]:
                parts[n].extend(cells)
            else:
                parts[n].append(pa.array(cells, pa.large_string()))
    columns = {
        n: pd.Series(own, dtype=SHARED)
        if is_long[n]
        else pd.Series(pa.chunked_array(own, pa.large_string()), dtype="str")
        for n, own in enumerate(parts)
    }
    return pd.DataFrame(columns, copy=False).set_axis(names, axis=1)


def column_of(cells: list[str]) -> pd.Series:
    """Return one column, held in the way that suits it."""
    return pd.Series(cells, dtype=SHARED if _are_long(cells) else "str")


def _are_long(cells: Sequence[str]) -> bool:
    return sum(map(len, cells)) > LONG * len(cells)


def stripped(cells: pd.Series) -> pd.Series:
    """Return cells with Unix line ends and no space around them. Tidy ones are not copied."""
    if cells.dtype == SHARED:
        tidy = [cell.replace("\r\n", "\n").strip() for cell in np.asarray(cells)]
        is_same = all(map(operator.is_, tidy, np.asarray(cells)))
        return cells if is_same else pd.Series(tidy, dtype=SHARED)
    parts = []
    for start in range(0, len(cells), SLICE):
        part = cells.iloc[start : start + SLICE]
        tidied = part.str.replace("\r\n", "\n").str.strip()
        parts.append(part if tidied.equals(part) else tidied)
    return pd.concat(parts) if parts else cells


def has_repeats(cells: pd.Series) -> bool:
    """Tell whether any cell occurs twice. Sorted hashes rule that out in little memory."""
    hashes = np.fromiter(map(hash, strings(cells)), dtype=np.int64, count=len(cells))
    hashes.sort()
    return bool((hashes[1:] == hashes[:-1]).any() and cells.duplicated().any())


def strings(cells: pd.Series) -> Iterator[str]:
    """Iterate over cells far more quickly than pandas does, and with no copy of them all."""
    for start in range(0, len(cells), SLICE):
        yield from cells.iloc[start : start + SLICE].tolist()


def release_unused() -> None:
    """Make Arrow return the memory that it has freed, which Python cannot use until then."""
    pa.default_memory_pool().release_unused()
