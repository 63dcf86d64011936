"""Records as RIS, the format that reference managers import."""

from collections.abc import Iterable

from topicbook.corpus.base import Corpus, opening
from topicbook.corpus.columns import fold

#: The column that fills each tag. Authors and keywords get a line each.
TAGS = {
    "TI": "title",
    "AU": "authors",
    "PY": "year",
    "JO": "journal",
    "DO": "doi",
    "KW": "keywords",
    "AB": "abstract",
}


def as_ris(corpus: Corpus, notes: Iterable[str]) -> str:
    """Return the documents in their order, each with a note. A text without a title gets one."""
    table = (
        {}
        if corpus.columns is None
        else {fold(n): c.tolist() for n, c in corpus.columns.fillna("").items()}
    )
    lines = []
    for row, (text, note) in enumerate(zip(corpus.texts, notes, strict=True)):
        fields = {tag: table[name][row] for tag, name in TAGS.items() if name in table}
        fields.setdefault("AB", "" if text == fields.get("TI") else text)
        fields["TI"] = fields.get("TI") or opening(text, 120)
        lines.append("TY  - JOUR")
        for tag, value in (fields | {"ID": corpus.ids[row], "N1": note}).items():
            items = value.split(";") if tag in ("AU", "KW") else [value]
            # On one line, so that no text can start a field or end the record.
            lines += [f"{tag}  - {' '.join(item.split())}" for item in items if item.strip()]
        lines += ["ER  - ", ""]
    return "\r\n".join(lines)
