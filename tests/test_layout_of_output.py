"""Tables and figures that suit a page: cut into parts, made into lists, or drawn for a phone."""

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from topicbook.report import images, plots, tables


def test_a_wide_table_is_cut_into_parts_that_repeat_the_index_and_lose_no_cell():
    frame = pd.DataFrame(np.arange(120).reshape(3, 40), pd.Index(list("abc"), name="class"))
    parts = BeautifulSoup(tables.table_html(frame, ""), "html.parser").select("tbody")
    rows = [[[cell.text for cell in row] for row in part] for part in parts]
    assert len(parts) > 1 and all([row[0] for row in part] == list("abc") for part in rows)
    assert (np.hstack([np.array(part)[:, 1:].astype(int) for part in rows]) == frame).all(axis=None)


def test_prose_leaves_the_table_and_stays_text():
    rule = "</td><script>a & b</script>\n" * 8
    frame = pd.DataFrame({"": [1], "Claim": ["<b>"], "Rule": [rule]})
    page = BeautifulSoup(tables.table_html(frame, ""), "html.parser")
    assert not page.select("table, script")
    assert [item.text for item in page.select("dt, dd")] == ["1", "Claim: <b>", f"Rule: {rule}"]


@pytest.mark.parametrize(
    "text", ["- a", "+ a (b): c; 5%", "![a](b) <i>&lt; *a* _b_ `c` ~~d~~ \\! {doc}`x` | $y$", "# a"]
)
def test_plain_text_stays_text_in_markdown(text):
    page = BeautifulSoup(MarkdownIt().render(tables.plain(text)), "html.parser")
    assert [tag.name for tag in page.find_all()] == ["p"] and page.text.strip() == text


def curves(n_panels):
    rows = [(x, x * i, f"$m_{i}", p) for x in range(5) for i in range(4) for p in range(n_panels)]
    return plots.curves(pd.DataFrame(rows, columns=list("xyhp")), "x", "y", "h", "p", sharey=True)


def test_a_phone_gets_the_panels_in_one_column_and_the_original_is_left_alone():
    drawing = curves(3)
    narrow = images.for_phone(drawing)
    boxes = [ax.get_position() for ax in narrow.axes]
    assert all(box.width > 0.7 for box in boxes) and boxes[0].y0 > boxes[1].y1 > boxes[2].y1
    assert all(ax.get_yticklabels() for ax in narrow.axes)
    assert [text.get_text() for text in narrow.legends[0].texts] == [f"$m_{i}" for i in range(4)]
    assert drawing.get_figwidth() == plots.WIDTH and len(drawing.legends) == 1
    assert "<source" in images.image_html(drawing)


def test_a_figure_that_would_not_fit_a_phone_is_left_to_scroll():
    table = pd.DataFrame({"gain": [1, 2], "method": ["a very long name of a method " * 2, "b"]})
    assert "<source" not in images.image_html(plots.intervals(table, "gain", "method"))


TIDY = pd.DataFrame(
    [(k, k % 3 + 2, name, part) for k in range(2, 9) for name in "ab" for part in "pq"],
    columns=["x", "y", "name", "part"],
)
MEANS = TIDY.groupby(["part", "name"])[["x", "y"]].mean()
KINDS = {
    "line": lambda: plots.line(TIDY["y"], "x", "a label that is too long for one line " * 2),
    "curves": lambda: plots.curves(TIDY, "x", "y", "name", "part", log_x=True),
    "tallies": lambda: plots.tallies(TIDY, "x", "name", "part", {"true": MEANS["x"].unstack(0)}),
    "against_truth": lambda: plots.against_truth(TIDY, "x", "y", "part"),
    "intervals": lambda: plots.intervals(MEANS.reset_index(), "x", "name", reference={"limit": 1}),
    "bars": lambda: plots.bars(MEANS, "words"),
}


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_plot_has_a_version_for_a_phone(kind):
    assert "<source" in images.image_html(KINDS[kind]())


def test_twin_axes_are_not_pulled_apart():
    drawing = KINDS["line"]()
    drawing.axes[0].twinx()
    assert images.for_phone(drawing) is None
