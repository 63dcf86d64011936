"""How the cells of a table are held, so that a large one takes little memory.

A corpus gives its texts as Python's strings. A column of long cells therefore holds those very
strings, and the texts are in memory once. For short cells, the 50 bytes or more that Python adds to
each would outweigh the text, so Arrow packs them.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa

SHARED = pd.StringDtype("python", na_value=np.nan)
LONG = 30  # characters in the average cell


def frame_of(batches: Iterable[list[list[str]]], names: list[str]) -> pd.DataFrame:
    """Return the table of some batches of rows. The first decides how each column is held."""
    parts: list[list] = [[] for _ in names]
    is_long = [False] * len(names)
    for number, batch in enumerate(batches):
        for n, cells in enumerate(zip(*batch, strict=True)):
            if number == 0:
                is_long[n] = sum(map(len, cells)) > LONG * len(cells)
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


def stripped(cells: pd.Series) -> pd.Series:
    """Return cells with Unix line ends and no space around them. Tidy ones are not copied."""
    if cells.dtype == SHARED:
        tidy = pd.Series(
            [cell.replace("\r\n", "\n").strip() for cell in np.asarray(cells)], dtype=SHARED
        )
    else:
        tidy = cells.str.replace("\r\n", "\n").str.strip()
    return cells if tidy.equals(cells) else tidy
