"""Generated blocks in hand-written pages, which make those pages readable in the repository."""

import re

import pytest

from topicbook import InputError
from topicbook.book import blocks, generated
from topicbook.paths import PROJECT
from topicbook.runs import parameters


def test_every_committed_block_is_current():
    fragments, pages = generated.fragments(), sorted(PROJECT.glob("book/**/*.md"))
    stale = [p.name for p in pages if blocks.filled(p, fragments) != p.read_text("utf-8")]
    assert stale == [], "Run: python -m topicbook.book refresh"
    assert sum(page.read_text("utf-8").count(blocks.START) for page in pages) > 5


def test_the_guide_pages_that_the_readme_links_to_include_nothing():
    linked = re.findall(r"\]\((book/guide/[^)#]+\.md)", (PROJECT / "README.md").read_text("utf-8"))
    including = [name for name in linked if "{include}" in (PROJECT / name).read_text("utf-8")]
    assert len(linked) > 5 and set(including) <= {"book/guide/api.md"}  # it lists built pages


def test_refreshing_replaces_the_blocks_and_nothing_else(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("A\n<!-- generated: x -->\nold\n<!-- end -->\nB `<!-- generated: y -->`\n")
    assert blocks.refresh(tmp_path, {"x": r"new \1"}) == [page]
    wanted = "A\n<!-- generated: x -->\n\nnew \\1\n\n<!-- end -->\nB `<!-- generated: y -->`\n"
    assert page.read_text() == wanted and blocks.refresh(tmp_path, {"x": r"new \1"}) == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<!-- generated: x -->\nmy prose\n<!-- generated: x -->\n<!-- end -->\n", "closing line"),
        ("<!-- generated: z -->\n<!-- end -->\n", "page.md"),
    ],
)
def test_a_broken_block_is_refused_and_loses_no_prose(text, message, tmp_path):
    (tmp_path / "page.md").write_text(text)
    with pytest.raises(InputError, match=message):
        blocks.refresh(tmp_path, {"x": "new"})
    assert (tmp_path / "page.md").read_text() == text


@pytest.mark.parametrize("name", parameters.notebook_names())
def test_every_parameter_of_a_notebook_has_a_meaning(name):
    assert [key for key, p in parameters.declared(name).items() if not p.help] == []
