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


def fill_in(file, n):
    """Label the next n rows, and save the file as a spreadsheet might."""
    table = pd.read_csv(file, dtype={"label": object})
    rows = table.index[table["label"].isna()][:n]
    table.loc[rows, "label"] = TRUTH[table["row"][rows] - 1]
    table.loc[rows[-1], "label"] = table["label"][rows[-1]].upper()
    table.sort_values("id").to_csv(file, sep=";", index=False)


def test_a_review_from_an_export_without_labels(run, tmp_path):
    records = [
        f"TY  - JOUR\nTI  - {t[:60]}\n" + f"AB  - {t[60:]}\n" * (n % 7 > 0)
        for n, t in enumerate(TEXTS)
    ]
    (tmp_path / "export.ris").write_text("".join(f"{record}ER  - \n\n" for record in records))
    out, to_label = tmp_path / "out", tmp_path / "out" / folders.TO_LABEL
    assert "Nothing is classified yet" in run("export.ris").stdout

    fill_in(to_label, 100)
    done = run("export.ris")
    assert "Labels from to-label.csv: 100" in done.stdout and "Do not stop yet" in done.stdout
    listed, records = (
        pd.read_csv(out / "reading-list.csv"),
        tb.read_corpus(out / "reading-list.ris"),
    )
    assert len(listed) == 230 and listed["probability_keep"].is_monotonic_decreasing
    assert records.columns["title"].tolist() == listed["title"].tolist()

    for _ in range(2):
        fill_in(to_label, 100)
        done = run("export.ris")
    assert "You may stop" in done.stdout and len(folders.read_results(out)["read"]) == 200
    documents = pd.read_csv(out / "documents.csv")
    assert (documents["label"] == "keep").sum() == 55 and documents["label"].count() == 300

    typed = to_label.read_bytes()
    (tmp_path / "export.ris").write_text("".join(f"TY  - JOUR\nTI  - {t}\nER  - \n" for t in TEXTS))
    assert "--overwrite" in run("export.ris").stderr
    assert "Nothing is classified yet" in run("export.ris", "--overwrite").stdout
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
