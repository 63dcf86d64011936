"""The command ``topicbook run classify``: a whole review, from no labels to the stop."""

import io

import numpy as np
import pandas as pd
import pytest

import topicbook as tb
from topicbook.chapters.planted import planted_texts
from topicbook.runs import folders

TEXTS, TOPICS = planted_texts(6, 330)
TRUTH = np.where(TOPICS == 0, "keep", "drop")


@pytest.fixture
def run(cli, tmp_path):
    def classify(file, *more):
        options = "-p", "embedding_model", "none", "--out", tmp_path / "out"
        return cli("run", "classify", "--corpus", tmp_path / file, *options, *more)

    return classify


def fill_in(file, n, skip=0):
    """Label n new rows, delete the old ones, and save the file as a spreadsheet might."""
    table = pd.read_csv(file, dtype={"label": object})
    table = table[table["label"].isna()][skip:n]
    table["label"] = TRUTH[table["id"] - 1]
    table.loc[table.index[-1], "label"] = table["label"].iloc[-1].upper()
    table.sort_values("id").to_csv(file, sep=";", index=False)


def test_a_review_from_an_export_without_labels(run, tmp_path):
    exported = [
        f"TY  - JOUR\nTI  - {t[:60]}\n" + f"AB  - {t[60:]}\n" * (n % 7 > 0)
        for n, t in enumerate(TEXTS)
    ]
    (tmp_path / "export.ris").write_text("".join(f"{record}ER  - \n\n" for record in exported))
    out, to_label = tmp_path / "out", tmp_path / "out" / folders.TO_LABEL
    assert "Nothing is classified yet" in run("export.ris").stdout

    fill_in(to_label, 100)
    done = run("export.ris")
    assert "earlier rounds: 100" in done.stdout and "Do not stop" in done.stdout
    listed, records = (
        pd.read_csv(out / "reading-list.csv"),
        tb.read_corpus(out / "reading-list.ris"),
    )
    assert len(listed) == 230 and listed["probability_keep"].is_monotonic_decreasing
    assert records.columns["title"].tolist() == listed["title"].tolist()

    fill_in(out / "reading-list.csv", 200, skip=1)
    assert "First label the 1 rows that you skipped" in run("export.ris").stdout
    assert (out / "reading-list-earlier-1.csv").exists()
    fill_in(to_label, 1)
    assert "You may stop" not in run("export.ris").stdout  # the skipped row was a find
    fill_in(to_label, 27)
    assert "You may stop" in run("export.ris").stdout
    documents = pd.read_csv(out / "documents.csv")
    assert (documents["label"] == "keep").sum() == 55 and documents["label"].count() == 327

    more = ["TY  - JOUR\nTI  - a new search\n", *exported[::-1]]
    (tmp_path / "export.ris").write_text("".join(f"{record}ER  - \n\n" for record in more))
    assert "Do not stop" in run("export.ris").stdout
    assert (
        pd.read_csv(out / "documents.csv")["label"][:0:-1]
        .reset_index(drop=True)
        .equals(documents["label"])
    )

    to_label.write_text(to_label.read_text().replace(",keep,", ",keeep,", 1))
    assert "a slip for 'keep'" in run("export.ris").stderr
    typed = to_label.read_bytes()
    (tmp_path / "export.ris").rename(tmp_path / "other.ris")
    assert "Your edits are kept in" in run("other.ris", "--overwrite").stdout
    assert (out / "to-label-earlier-1.csv").read_bytes() == typed


def test_labels_in_the_users_own_file(run, cli, tmp_path):
    names = np.array(["=easy", "<b>fair", "hard"])[TOPICS % 3]
    frame = pd.DataFrame(
        {"text": [f"Level {n % 3}\n{t}" for n, t in zip(TOPICS, TEXTS, strict=True)]}
    )
    frame = frame.assign(label=np.where(frame.index < 90, names, ""), year=2001)
    frame.to_csv(tmp_path / "texts.csv", index=False)
    done, out = run("texts.csv"), tmp_path / "out"
    assert "right 100% of the time" in done.stdout and "starts with “level" in done.stdout
    assert (
        "<b>fair" not in (out / "report.html").read_text()
        and not (out / "reading-list.csv").exists()
    )

    documents = pd.read_csv(out / "documents.csv")
    assert (
        documents["prediction"].str.lstrip("'").tolist() == names.tolist() and "year" in documents
    )
    assert np.allclose(documents.filter(like="probability_").sum(axis=1), 1, atol=1e-4)
    predicted = pd.read_csv(io.StringIO(cli("predict", out, tmp_path / "texts.csv").stdout))
    assert np.allclose(predicted["probability_hard"][90:], documents["probability_hard"][90:])

    frame.assign(label=names).to_csv(tmp_path / "texts.csv", index=False)
    assert "Every row has a label" in run("texts.csv").stdout
    frame.assign(label="one").to_csv(tmp_path / "texts.csv", index=False)
    assert "two classes, and texts.csv has 330 “one”" in run("texts.csv").stderr
