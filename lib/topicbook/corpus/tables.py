"""From the bytes of a file to a table with named columns. Choices made go into ``notes``."""

import itertools
import json
import re

import pandas as pd

from topicbook import limits
from topicbook.corpus.columns import BODIES, KNOWN_NAMES, as_string, fold, listing
from topicbook.corpus.decoding import Content, Text, open_bytes
from topicbook.corpus.delimited import read_delimited
from topicbook.corpus.headers import SAMPLE, Rows, under_header
from topicbook.corpus.references import ENDINGS, HEADING_LINES, export_kind, read_export
from topicbook.corpus.storage import SHARED
from topicbook.errors import InputError

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PLAIN = (".txt", ".text", ".md", "")
TABLES = (".csv", ".tsv", ".tab", ".json", ".jsonl", ".ndjson", ".parquet", *WORKBOOKS)
SUFFIXES = (*TABLES, *ENDINGS, *PLAIN)


def read_table(
    content: Content,
    suffix: str,
    names: set[str],
    encoding: str | None,
    sheet: object,
    header: int | None,
    notes: list[str],
) -> pd.DataFrame | pd.Series:
    """Return the table in a file, or a series if the file has one text per line.

    The column ``names`` that were asked for help to find the header.
    """
    names = KNOWN_NAMES | {name for name in names if name and not name.isdigit()}
    if suffix not in SUFFIXES and not _is_export(content, encoding):
        raise InputError(f"Cannot read {suffix} files. Use: {' '.join(SUFFIXES).strip()}.")
    with open_bytes(content) as file:
        signature = file.read(4)
    if suffix in WORKBOOKS or signature in (b"PK\3\4", b"\xd0\xcf\x11\xe0"):
        rows = _sheet_rows(content, sheet, names, notes)
        return under_header(rows, len(rows), header, names, notes)
    if sheet is not None:
        raise InputError("Only a workbook has sheets. Leave out sheet (--sheet).")
    if suffix == ".parquet" or signature == b"PAR1":
        _refuse_header(header, "Parquet")
        return _parquet_table(content)
    text = Text(content, encoding)
    if text.encoding != "utf-8":
        notes.append(f"Read as {text.encoding}; if letters look wrong, set encoding (--encoding).")
    # A cell of a table may quote a record, so there a record counts only in the first line.
    heading_lines = 0 if suffix in TABLES else HEADING_LINES
    if kind := export_kind(text.start, heading_lines) or ENDINGS.get(suffix):
        _refuse_header(header, kind)
        return read_export(text, kind, notes)
    if re.match(r"Scopus\s*\nEXPORT DATE", text.start):
        raise InputError("Scopus's plain text does not mark its fields. Export as CSV or RIS.")
    if "json" in suffix or re.match(r'\s*(\[\s*)?\{\s*"', text.start):
        _refuse_header(header, "JSON")
        return _json_table(text.whole(), notes)
    if suffix in PLAIN and not header and not _is_table(text, names):
        notes.append("Read as one text per line.")
        limits.check_limit(text.n_lines, limits.MAX_DOCUMENTS, "rows")
        return pd.Series([line.removesuffix("\n") for line in text.lines()] or [""], dtype=SHARED)
    return read_delimited(text, header, names, notes)


def _is_export(content: Content, encoding: str | None) -> bool:
    try:
        return export_kind(Text(content, encoding).start) is not None
    except InputError:
        return False


def _refuse_header(header: int | None, kind: str) -> None:
    if header is not None:
        raise InputError(f"{kind} has no header row. Leave out header (--header).")


def _is_table(text: Text, names: set[str]) -> bool:
    """Tell whether a plain text file has tabs in most lines, or starts with column names."""
    lines = [line.strip() for line in itertools.islice(text.lines(), SAMPLE) if line.strip()]
    first = {fold(cell) for line in lines[:1] for cell in re.split('[,;|"]', line)}
    return sum("\t" in line for line in lines) > 0.8 * len(lines) or len(first & names) > 1


def _parquet_table(content: Content) -> pd.DataFrame:
    from pyarrow import parquet

    with open_bytes(content) as file:
        try:
            if (n_rows := parquet.read_metadata(file).num_rows) <= limits.MAX_DOCUMENTS:
                return pd.read_parquet(file, dtype_backend="pyarrow")
        except (ValueError, OSError, TypeError, NotImplementedError):
            raise InputError("Not a whole Parquet file. Check its ending, or save again.") from None
    raise limits.too_many(n_rows, limits.MAX_DOCUMENTS, "rows")


def _sheet_rows(content: Content, sheet: object, names: set[str], notes: list[str]) -> Rows:
    import python_calamine

    try:
        with open_bytes(content) as file:
            book = python_calamine.CalamineWorkbook.from_filelike(file)
        sheets = {n: book.get_sheet_by_name(n, load_merged_cells=False) for n in book.sheet_names}
    except python_calamine.CalamineError:
        raise InputError(
            "Not a whole workbook, or one with a password. Check its ending, or save it again."
        ) from None
    if sheet is None:
        found = [name for name in sheets if sheets[name].height] or list(sheets)[:1]
        tops = {name: itertools.chain(*sheets[name].to_python(nrows=20)) for name in found}
        found = [name for name in found if names.intersection(map(fold, tops[name]))] or found
    else:
        found = [name for name in sheets if fold(name) == fold(sheet)]
        found = found or [name for n, name in enumerate(sheets, 1) if str(n) == str(sheet)]
    if len(found) != 1:
        cause = "Several sheets hold data" if found else f"There is no sheet {sheet!r}"
        raise InputError(f"{cause}. Set sheet (--sheet) to one of {listing(found or sheets)}.")
    if len(sheets) > 1:
        notes.append(f"Read sheet {found[0]!r}, of {listing(sheets)}.")
    return [list(map(as_string, row)) for row in sheets[found[0]].to_python(skip_empty_area=False)]


def _json_table(text: str, notes: list[str]) -> pd.DataFrame:
    """Read JSON or JSON Lines: records, texts or columns. Inner objects give columns "a.b"."""
    limits.check_limit(text.count("}\n{") + 1, limits.MAX_DOCUMENTS, "rows")  # of JSON Lines
    decoder, values, at = json.JSONDecoder(parse_int=str, strict=False), [], 0
    visible = re.compile(r"\S")
    try:
        while start := visible.search(text, at):
            value, at = decoder.raw_decode(text, start.start())
            values.append(value)
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"Not valid JSON, or cut short. {error}.") from None
    data = values[0] if len(values) == 1 else values
    if re.search(r"\\u[dD]", text):  # half an emoji, which pandas cannot hold
        data = json.loads(as_string(json.dumps(data, ensure_ascii=False)))
    if isinstance(data, dict):
        lists = {key: value for key, value in data.items() if isinstance(value, list)}
        nested = [key for key, items in lists.items() if items and isinstance(items[0], dict)]
        if len(nested) > 1:
            raise InputError(f"Several lists of records: {listing(nested)}. Save one in a file.")
        if nested:
            notes.append(f"Read the records under {nested[0]!r}.")
            data = data[nested[0]]
        elif "columns" not in data and lists == data and len(set(map(len, lists.values()))) == 1:
            return pd.DataFrame(data, dtype=object)
        elif all(isinstance(value, dict) for value in data.values()):
            if KNOWN_NAMES.intersection(map(fold, data)):  # columns, as pandas writes by default
                return pd.DataFrame(data, dtype=object)
            data = [{"id": key} | record for key, record in data.items()]
        elif BODIES.intersection(map(fold, data)):
            data = [data]
    if not isinstance(data, list) or any(isinstance(item, list) for item in data):
        raise InputError('The JSON must be a list of texts, or of records such as {"text": "..."}.')
    limits.check_limit(len(data), limits.MAX_DOCUMENTS, "rows")
    records = [item if isinstance(item, dict) else {"text": item} for item in data]
    is_nested = any(dict in map(type, record.values()) for record in records)
    return pd.json_normalize(records) if is_nested else pd.DataFrame(records)  # the latter is quick
