"""Generated text that is committed inside a hand-written page, so that it reads in the repository.

A block stands between the lines ``<!-- generated: NAME -->`` and ``<!-- end -->``.
"""

import re
from collections.abc import Mapping
from pathlib import Path

from topicbook.errors import InputError, unknown
from topicbook.paths import writing

START, END = "<!-- generated: ", "<!-- end -->"
BLOCK = re.compile(rf"^{START}(\S+) -->\n(?:(?!^{START}).)*?^{END}$", re.M | re.S)


def filled(page: Path, fragments: Mapping[str, str]) -> str:
    """Return a page's text, with each block holding the fragment that it names."""

    def block(match: re.Match) -> str:
        if match[1] not in fragments:
            raise unknown(f"block in {page.name}", match[1], fragments)
        return f"{START}{match[1]} -->\n\n{fragments[match[1]].strip()}\n\n{END}"

    text, n_blocks = BLOCK.subn(block, page.read_text("utf-8"))
    if n_blocks != len(re.findall(f"^{START}", text, re.M)):
        raise InputError(f"A generated block in {page.name} lacks its closing line, {END}")
    return text


def refresh(folder: Path, fragments: Mapping[str, str]) -> list[Path]:
    """Bring the blocks of all pages in a folder up to date, and return the pages that changed."""
    texts = {page: filled(page, fragments) for page in sorted(folder.rglob("*.md"))}
    changed = [page for page, text in texts.items() if text != page.read_text("utf-8")]
    for page in changed:
        with writing(page) as file:
            file.write_text(texts[page], "utf-8")
    return changed
