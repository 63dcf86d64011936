"""The command ``topicbook run topic_map``: its files, a user's edits, and its map in a browser."""

import io
import shutil

import pandas as pd
import pytest

from topicbook.chapters.planted import planted_texts
from topicbook.runs import folders

NASTY = '</script><img src=x onerror="throw 1"><!-- $x$'
TEXTS, TOPICS = planted_texts(4, 160)


def read(file):
    return pd.read_csv(file, dtype={"id": str}, keep_default_na=False)


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    frame = pd.DataFrame({"id": [f"<i>{n}" for n in range(160)], "text": TEXTS})
    frame["when"] = [f"{n % 28 + 1}/{1 + topic}/2020" for n, topic in enumerate(TOPICS)]
    frame.loc[0, "text"], frame.loc[1, "text"] = "", f"{NASTY} {TEXTS[1]}"
    frame.to_csv(path := tmp_path_factory.mktemp("in") / "texts.csv", index=False)
    return path


@pytest.fixture(scope="module")
def run(cli, table):
    options = "--corpus", table, "-p", "embedding_model", "none"
    return lambda out, *more: cli("run", "topic_map", *options, "--out", out, *more)


@pytest.fixture(scope="module")
def first(run, tmp_path_factory):
    done = run(out := tmp_path_factory.mktemp("runs") / "first", "-p", "by", "When")
    assert "about 4 topics" in done.stdout, done.stderr
    return out


@pytest.fixture
def edited(first, tmp_path):
    """A copy of the run whose names were edited, sorted and saved by a German spreadsheet."""
    out = shutil.copytree(first, tmp_path / "out")
    names = read(out / folders.TOPIC_NAMES).assign(name=["=Größe", "Both", "both", ""], note="mine")
    names[::-1].to_csv(out / folders.TOPIC_NAMES, sep=";", encoding="utf-16", index=False)
    return out


def test_the_tables_and_predict(first, table, cli):
    documents, topics = read(first / "documents.csv"), read(first / "topics.csv")
    assert {"text", "when", "topic_name", "broad_topic", "fine_topic_name", "fit"} <= set(documents)
    assert documents["topic"][0] == -1 and topics["documents"].sum() == 159
    assert pd.crosstab(documents["topic_name"][1:], TOPICS[1:]).gt(0).sum().tolist() == [1] * 4
    predicted = read(io.StringIO(cli("predict", first, table).stdout))
    assert predicted[["topic", "topic_name"]].equals(documents[["topic", "topic_name"]])
    assert read(first / "shares.csv")["share"].max() == 100


def test_edits_rename_and_merge_without_a_refit(edited, first, run, cli, table):
    typed, before = (edited / folders.TOPIC_NAMES).read_bytes(), read(first / "documents.csv")
    assert "Run it again" in cli("predict", edited, table).stderr
    for _ in range(2):
        assert "3 topics" in run(edited).stdout
    assert "its topics are used again" in (edited / "report.html").read_text()
    after = read(edited / "documents.csv")
    assert after["topic"].equals(before["topic"].replace(2, 1))
    assert set(after["topic_name"][after["topic"].isin([0, 1])]) == {"'=Größe", "Both"}
    assert [file.read_bytes() for file in edited.glob("topic-names*")] == [typed]
    assert read(io.StringIO(cli("predict", edited, table).stdout))["topic_name"].equals(
        after["topic_name"]
    )


def test_another_fit_never_loses_the_edits(edited, run):
    typed = (edited / folders.TOPIC_NAMES).read_bytes()
    assert "You have edited topic-names.csv" in run(edited, "-p", "k", 2).stderr
    assert "into 2 topics" in run(edited, "-p", "k", 2, "--overwrite").stdout
    assert (edited / "topic-names-earlier-1.csv").read_bytes() == typed


@pytest.mark.parametrize(
    ("typed", "message"),
    [("topic,name\n0,a\n9,b\n", "'9' is no topic"), ("topic,name\n0,España\n", "CSV UTF-8")],
)
def test_a_mistake_in_the_names_changes_nothing(typed, message, edited, run):
    (edited / folders.TOPIC_NAMES).write_bytes(typed.encode("cp1252"))
    before = {file: file.read_bytes() for file in edited.iterdir()}
    assert message in run(edited).stderr
    assert {file: file.read_bytes() for file in edited.iterdir()} == before


def test_the_map_searches_and_hovers_and_keeps_text_as_text(first):
    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not on PATH")
    from playwright.sync_api import expect, sync_playwright

    with sync_playwright() as playwright:
        browser, faults = playwright.chromium.launch(executable_path=program), []
        page = browser.new_page(viewport={"width": 390, "height": 800})
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: faults.append(request.url))
        page.goto(address := (first / "report.html").as_uri())
        page.get_by_label("Search").fill("ONERROR")
        expect(page.get_by_role("status")).to_have_text("1 of 159 documents.")
        assert NASTY in page.locator(".found").inner_text()

        canvas = page.locator("canvas")
        x, y = canvas.evaluate("c => JSON.parse(c.parentNode.querySelector('script').text).points")[
            :2
        ]
        inner = canvas.bounding_box()["width"] - 26
        canvas.hover(position={"x": 12 + inner * x / 4095, "y": 12 + inner * y / 4095})
        expect(page.locator(".pointed")).to_contain_text("<i>1 ·")
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        assert faults == [address] and not page.locator("i, img[src=x]").count()


def test_aicdr_takes_k_and_predicts(cli, table, tmp_path):
    options = "-p k 6 -p k_max 6 -p n_seeds 1 -p models nmf -p n_jobs 1"
    done = cli("run", "aicdr", "--corpus", table, *options.split(), "--out", tmp_path / "out")
    assert "about 4 topics" in done.stdout and "the 6 topics that you asked for" in done.stdout
    documents = read(tmp_path / "out" / "documents.csv")
    predicted = read(io.StringIO(cli("predict", tmp_path / "out", table).stdout))
    assert len(read(tmp_path / "out" / "topics.csv")) == 6
    assert predicted[["topic", "topic_name"]].equals(documents[["topic", "topic_name"]])
