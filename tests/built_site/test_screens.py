"""Every page of the site, and a run's report, on a phone, on a laptop and on paper."""

from pathlib import Path

import pandas as pd
import pytest

import topicbook as tb

#: A4 less Chromium's margins is 718 pixels wide.
LAPTOP, PAPER = {"width": 1280, "height": 800}, {"width": 700, "height": 1000}
MEASURES = Path(__file__).with_name("measures.js")
ON_A_PHONE = ["broken", "pageTooWide", "smallFigures", "illegibleEquations", "scrollsWithNoHint"]
ON_A_LAPTOP = ["wideTables", "longCells", "smallFigures"]


def faults(page, address):
    """Open a page on a phone, then on a laptop, then for printing, and say what is wrong."""

    def measure(screen, measures):
        page.evaluate("new Promise(r => requestAnimationFrame(() => requestAnimationFrame(r)))")
        page.wait_for_function("[...document.images].every(image => image.complete)")
        return [
            f"{address}, {screen}, {name}: {fault}"
            for name in measures
            for fault in page.evaluate(f"measures.{name}()")
        ]

    page.emulate_media(media="screen")
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(address)
    page.wait_for_function("!document.querySelector('.math:not(:has(mjx-container))')")
    page.add_script_tag(path=MEASURES)
    found = measure("phone", ON_A_PHONE)
    page.set_viewport_size(LAPTOP)
    found += measure("laptop", ON_A_LAPTOP)
    page.set_viewport_size(PAPER)
    page.emulate_media(media="print")
    return found + measure("print", ["cutOff"])


def test_every_page_suits_a_phone_a_laptop_and_paper(page, pages):
    found, n_formulas, n_figures = [], 0, 0
    for name in pages:
        found += faults(page, name)
        n_formulas += page.locator("mjx-container").count()
        n_figures += page.locator(".topicbook img").count()
    assert not found, "\n".join(found)
    assert n_formulas > 50 and n_figures > 50


def test_the_measures_find_the_faults_of_a_page_with_a_bad_style_sheet(page):
    wide = ".topicbook td { padding: 0 3rem !important; }"
    page.route("**/outputs.css*", lambda route: route.fulfill(body=wide, content_type="text/css"))
    page.route("**/screens.js*", lambda route: route.fulfill(body=""))
    found = " ".join(
        faults(page, "reproductions/entm_ts.html") + faults(page, "reproductions/choosing_k.html")
    )
    for kind in ("smallFigures", "illegibleEquations", "NoHint", "wideTables", "cutOff"):
        assert kind in found


def test_a_tap_shows_the_whole_of_a_figure_that_scrolls(page):
    page.goto("reproductions/aicdr.html")
    image = page.locator(".topicbook figure > img").first
    assert image.bounding_box()["width"] > 390
    image.tap(position={"x": 50, "y": 50})
    assert image.bounding_box()["width"] < 390


@pytest.fixture(scope="module")
def report(cli, tmp_path_factory):
    """The report on a corpus with many classes, whose confusion matrix is wider than a page."""
    folder, corpus = tmp_path_factory.mktemp("report"), tb.load_corpus("20-newsgroups").sample(400)
    labels = [f"{label}-{row % 2}" for row, label in enumerate(corpus.labels)]
    table = pd.DataFrame({"text": corpus.texts, "label": labels})
    table.groupby("label").filter(lambda rows: len(rows) > 5).to_csv(
        folder / "posts.csv", index=False
    )
    done = cli("run", "dbscan_lda_svm", "--corpus", "posts.csv", "--out", "run", cwd=folder)
    assert done.returncode == 0, done.stderr
    return (folder / "run" / "report.html").as_uri()


def test_a_report_suits_a_phone_a_laptop_and_paper(page, report):
    assert faults(page, report) == []
    assert page.locator(".scroll + .scroll").count() > 0  # a table was cut into parts
    assert page.locator("details .topic-card").last.evaluate("card => card.checkVisibility()")


def test_a_phone_shows_a_reports_figures_whole(page, report):
    page.goto(report)
    widths = page.locator("img").evaluate_all("images => images.map(image => image.width)")
    assert widths and max(widths) < 390
