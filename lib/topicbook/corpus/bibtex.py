"""The entries of a BibTeX file, with their LaTeX turned into plain text."""

import functools
import logging
import re
import unicodedata

import bibtexparser
from bibtexparser import model
from pylatexenc.latex2text import LatexNodes2Text

from topicbook.errors import InputError

#: The fields that can fill each of the columns that all exports share.
FIELDS = {"authors": ["author"], "journal": ["journal", "journaltitle", "booktitle"]}
VERBATIM = {"url", "file"}
#: An accent with its letter, or a command with the space that ends it, or a brace.
MARKUP = re.compile(
    r"""\\(?:[`'^"~=.]|[bcdHkruv](?![A-Za-z]))\ ?(?:\{\\?[^\W\d_]\}|\\[ij]\b\ ?|[^\W\d_])
    | \\[A-Za-z]+\ ? | \\. | [{}]""",
    re.VERBOSE,
)
#: A short formula such as $_2$. Two prices in one sentence are not one.
FORMULA = re.compile(r"\$(?<!\\\$)(?=[^$\s]{0,40}[\\^_])([^$]{1,80})\$")
#: Signs that reference managers write and pylatexenc does not know.
SIGNS = {r"\textless": "<", r"\textgreater": ">", r"\textbar": "|", r"\textquotesingle": "'"}

for library in ("bibtexparser", "pylatexenc"):  # what they would print is told by our errors
    logging.getLogger(library).addHandler(logging.NullHandler())


def read_entries(text: str) -> list[dict[str, str]]:
    """Return every entry, also one that repeats a key or a field. Refuse one that is broken."""
    abbreviations, rows = {}, []
    for block in bibtexparser.parse_string(text, parse_stack=[]).blocks:
        if isinstance(block, model.ParsingFailedBlock) and block.ignore_error_block is not None:
            block = block.ignore_error_block  # it only repeats a key or a field
        if isinstance(block, model.String):
            abbreviations[block.key.lower()] = block.value
        elif isinstance(block, model.Entry):
            rows.append(_row(block, abbreviations))
        elif isinstance(block, model.ParsingFailedBlock) or (
            # The parser takes what is left of an entry with a brace too few or many for a comment.
            isinstance(block, model.ImplicitComment)
            and re.search(r'(?m)^[ \t]*(@|[\w-]+ *= *[{"\d])', block.comment)
        ):
            raise InputError(
                f"The BibTeX entry at line {(block.start_line or 0) + 1:,} is broken or cut short: "
                f"{' '.join((block.raw or '')[:60].split())!r}. Check its braces and commas."
            )
    return rows


def _row(entry: model.Entry, abbreviations: dict[str, str]) -> dict[str, str]:
    row = {"entry key": entry.key, "entry type": entry.entry_type}
    for field in entry.fields:
        name, value = field.key.lower(), abbreviations.get(field.value.lower(), field.value)
        if value[:1] + value[-1:] in ("{}", '""'):
            value = value[1:-1]
        if name == "author":
            value = re.sub(r"\sand\s", "; ", value)
        value = value if name in VERBATIM else plain_text(value)
        row[name] = f"{row[name]}; {value}" if row.get(name, value) != value else value
    for column, names in FIELDS.items():
        if found := [name for name in names if name in row]:
            row[column] = row.pop(found[0])
    row.setdefault("year", row.get("date", "")[:4])
    return row


def plain_text(latex: str) -> str:
    r"""Return a field without its LaTeX.

    Only commands and braces are converted. Databases write %, & and $ as they stand, and a full
    LaTeX parser would drop the rest of a line after "50%".

    >>> plain_text(r"50% of {M\"{u}ller}'s \emph{CO$_2$}")
    "50% of Müller's CO2"
    """
    text = FORMULA.sub(lambda formula: "{" + re.sub("[_^]", "", formula[1]) + "}", latex)
    text = MARKUP.sub(lambda markup: _convert(markup[0]), text)
    text = re.sub(r"~(?<=\S~)(?=\w)", " ", text)
    return unicodedata.normalize("NFC", " ".join(text.split()))


@functools.lru_cache(maxsize=4096)
def _convert(markup: str) -> str:
    if markup.strip() in SIGNS:
        return SIGNS[markup.strip()]
    try:
        text = LatexNodes2Text().latex_to_text(markup)
    except (LookupError, AttributeError, TypeError, ValueError):  # it wanted its arguments
        return ""
    return "" if "%s" in text else text
