"""Exports from reference managers and databases, which are recognised by their content.

RIS, MEDLINE, EndNote and the plain text of Web of Science are all lines that start with a tag, so
one reader serves them. Every export gives a table that starts with the same columns.
"""

import collections
import dataclasses
import re
from collections.abc import Iterable, Iterator

import pandas as pd

from topicbook import limits
from topicbook.corpus.columns import EXPORT_COLUMNS, listing
from topicbook.corpus.decoding import Text
from topicbook.corpus.storage import SHARED
from topicbook.errors import InputError


@dataclasses.dataclass(frozen=True)
class Tagged:
    """A format in which each field of a record starts with a tag.

    Attributes
    ----------
    line : str
        A pattern for a line that starts a field. Its groups are the tag and the value.
    openers : set of str
        The tags that a record can start with. A record has each of them only once.
    closer : str
        The tag that ends a record, if the format has one.
    columns : dict
        The tags that can fill each named column, in order of preference.
    lists : set of str
        The tags under which a further line is a further item, and not the rest of a sentence.
    ignored : set of str
        The tags that describe the file and belong to no record.
    """

    line: str
    openers: set[str]
    closer: str
    columns: dict[str, str]
    lists: set[str] = dataclasses.field(default_factory=set)
    ignored: set[str] = dataclasses.field(default_factory=set)


RIS = Tagged(
    line=r"([A-Z][A-Z0-9])  [-–—](.*)",  # a word processor turns some hyphens into dashes
    openers={"TY"},
    closer="ER",
    columns={
        "title": "TI T1 CT BT",
        "abstract": "AB N2",
        "year": "PY Y1 DA",
        "authors": "AU A1",
        "journal": "JF T2 JO JA",
        "doi": "DO",
        "keywords": "KW",
    },
    lists={"KW", "UR"},
)
MEDLINE = Tagged(
    line=r"(?=.{4}[-–—])([A-Z]{2,4}) *[-–—](?: |$)(.*)",
    openers={"PMID", "PMC", "OWN"},
    closer="",
    columns={
        "title": "TI BTI TT",
        "abstract": "AB OAB",
        "year": "DP",
        "authors": "FAU AU",
        "journal": "JT TA",
        "keywords": "OT",
    },
)
WEB_OF_SCIENCE = Tagged(
    line=r"([A-Z][A-Z0-9])(?: |$)(.*)",
    openers={"PT"},
    closer="ER",
    columns={
        "title": "TI",
        "abstract": "AB",
        "year": "PY",
        "authors": "AF AU",
        "journal": "SO",
        "doi": "DI",
        "keywords": "DE",
        "keywords plus": "ID",
    },
    lists={"AU", "AF", "BA", "BE", "BF", "C1", "CR"},
    ignored={"FN", "VR", "EF"},
)
ENDNOTE = Tagged(
    line=r"(%\S) (.*)",
    openers={"%0"},
    closer="",
    columns={
        "title": "%T",
        "abstract": "%X",
        "year": "%D",
        "authors": "%A",
        "journal": "%J %B",
        "doi": "%R",
        "keywords": "%K",
    },
    lists={"%K"},
)
TAGGED = {"RIS": RIS, "MEDLINE": MEDLINE, "Web of Science": WEB_OF_SCIENCE, "EndNote": ENDNOTE}
#: How the first record of each kind of export starts.
OPENINGS = {
    "RIS": r"TY  ?[-–—] ?[A-Za-z]*\s*\n[A-Z][A-Z0-9]  ?[-–—]",
    "MEDLINE": r"(PMID|PMC |OWN )[-–—] .*\s*\n[A-Z ]{4}[-–—] ",
    "Web of Science": r"PT [A-Z]\s*\n[A-Z][A-Z0-9] ",
    "EndNote": r"%0 .*\s*\n%\S ",
    "BibTeX": r"[ \t]*@(?i:string|preamble|comment)\s*\{|[ \t]*@\w+\s*\{.*?,\s*[\w -]+=",
}
#: How a line starts that each record has once, by which the records of a huge file are counted.
MARKS = {"RIS": "TY  -", "MEDLINE": "PMID-", "Web of Science": "PT ", "EndNote": "%0 "}
MARKS |= {"BibTeX": "@"}
ENDINGS = {".ris": "RIS", ".nbib": "MEDLINE", ".ciw": "Web of Science", ".enw": "EndNote"}
ENDINGS |= {".bib": "BibTeX", ".bibtex": "BibTeX"}
HEADING_LINES = 12  # the most lines that a database puts before the first record


def export_kind(text: str, heading_lines: int = HEADING_LINES) -> str | None:
    """Return the kind of export that a text is, or None.

    >>> export_kind("Provider: A library\\n\\nTY  - JOUR\\nTI  - On cats\\nER  - ")
    'RIS'
    """
    top = text[:100_000].replace("\xa0", " ")
    lines = re.finditer(r"(?m)^(?!%[^0]).*\S", top)  # comments, as BibTeX has them, do not count
    for _, line in zip(range(heading_lines + 1), lines, strict=False):
        for kind, opening in OPENINGS.items():
            if re.match(opening, top[line.start() : line.start() + 2000]):
                return kind
    return None


def read_export(text: Text, kind: str, notes: list[str]) -> pd.DataFrame:
    """Return a row for each record. Fields with no named column keep their own tag as a name."""
    notes.append(f"Read as {kind} records.")
    if text.n_lines > limits.MAX_DOCUMENTS:
        n_records = sum(f"\n{piece}".count(f"\n{MARKS[kind]}") for piece in text.pieces())
        limits.check_limit(n_records, limits.MAX_DOCUMENTS, "rows")
    if kind == "BibTeX":
        from topicbook.corpus.bibtex import read_entries  # its parsers are slow to import

        records = read_entries(text.whole())
    else:
        form, lines = TAGGED[kind], _tagged_lines(text, kind)
        records = [_name_fields(fields, form) for fields in _tagged_records(lines, form, notes)]
    if not records:
        raise InputError(f"There are no {kind} records. Check the file's ending.")
    frame = pd.DataFrame(records, dtype=object)
    others = [name for name in frame if name not in EXPORT_COLUMNS]
    return frame.reindex(columns=[*EXPORT_COLUMNS, *others]).astype(SHARED).fillna("")


def _tagged_lines(text: Text, kind: str) -> Iterator[str]:
    """Records that were copied from a web page have no-break spaces, or one space for two."""
    lacks_space = kind == "RIS" and not any(
        "TY  -" in piece.replace("\xa0", " ") for piece in text.pieces()
    )
    for piece in text.pieces():
        piece = piece.replace("\xa0", " ")
        if lacks_space:
            piece = re.sub(r"(?m)^([A-Z][A-Z0-9]) -", r"\1  -", piece)
        yield from piece.removesuffix("\n").split("\n")


def _tagged_records(
    lines: Iterable[str], form: Tagged, notes: list[str]
) -> Iterator[dict[str, list[str]]]:
    """Iterate over the records: the values of each of their tags, with wrapped lines joined."""
    record: dict[str, list[list[str]]] = {}
    unclosed: list[int] = []  # the first line of each record that has not ended
    outside = []
    tag, starts_field = "", re.compile(form.line).match
    for number, line in enumerate(lines, 1):
        field = starts_field(line)
        if not line.strip() or (field and field[1] in form.ignored):
            continue
        if field and field[1] == form.closer:
            if tag:
                unclosed.pop()
            tag = ""
        elif field:
            if not tag or (field[1] in form.openers and field[1] in record):
                if record:
                    yield _unwrapped(record)
                record = collections.defaultdict(list)
                unclosed.append(number)
            tag = field[1]
            record[tag].append([field[2].strip()])
        elif not tag:
            outside.append(line.strip())
        elif tag in form.lists:
            record[tag].append([line.strip()])
        else:
            record[tag][-1].append(line.strip())
    if record:
        yield _unwrapped(record)
    if outside:
        notes.append(f"Left out between or above the records: {listing(outside, 3)}.")
    if form.closer and unclosed:
        notes.append(
            f"Records with no closing {form.closer}, which were read but may be cut short, "
            f"start in these lines: {listing(unclosed)}."
        )


def _unwrapped(record: dict[str, list[list[str]]]) -> dict[str, list[str]]:
    return {tag: [" ".join(lines).strip() for lines in values] for tag, values in record.items()}


def _name_fields(fields: dict[str, list[str]], form: Tagged) -> dict[str, str]:
    """Return one record as a row. The values of a repeated tag are joined."""
    row = {}
    for name, tags in form.columns.items():
        tag = next((tag for tag in tags.split() if any(fields.get(tag, []))), None)
        if tag and name == "year":  # the whole date stays under its tag
            row[name] = "".join(re.findall(r"\d{4}", fields[tag][0])[:1])
        elif tag:
            row[name] = (" " if name in ("title", "abstract") else "; ").join(fields.pop(tag))
    for value in fields.get("LID", []) + fields.get("AID", []):  # MEDLINE's mixed identifiers
        if value.endswith(" [doi]"):
            row["doi"] = value.removesuffix(" [doi]")
    return row | {tag: "; ".join(values) for tag, values in fields.items()}
