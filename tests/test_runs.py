"""The commands, run as a user runs them, on small files."""

import io
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pytest

import topicbook as tb
from topicbook.book import generated
from topicbook.chapters.planted import planted_texts
from topicbook.report.tables import write_csv
from topicbook.runs import folders, parameters

NASTY = "<script>alert(1)</script> $x$ {{ y }} ```"
PRIVATE = ["private folder", str(Path(tb.__file__).parents[2])]
QUICK = {
    "aicdr": "-p k_max 5 -p n_seeds 1 -p models lda",
    "dbscan_lda_svm": "-p n_repeats 2 -p ks 3",
    "age_classification": "-p n_splits 2 -p ks 3",
    "entm_ts": "-p n_splits 1 -p models lsi,nmf",
}


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    texts, topics = planted_texts(3, 90)
    frame = pd.DataFrame(
        {"id": [f"{i:03}" for i in range(90)], "text": [f"{NASTY} {text}" for text in texts]}
    )
    frame["label"] = [["=1+1", "<b>NA</b>", "predicted"][topic] for topic in topics]
    frame["Year of issue"] = "0042"
    frame.loc[0, "text"], frame.loc[1, "label"] = "", ""
    path = tmp_path_factory.mktemp("private folder") / "my $HOME *data*.csv"
    frame.to_csv(path, index=False)
    return path


@pytest.fixture(scope="module")
def run(cli, table, tmp_path_factory):
    """Run a notebook on the table, once."""
    folder = tmp_path_factory.mktemp("runs")

    def finished(name):
        if not (folder / name).exists():
            done = cli(
                "run",
                name,
                "--corpus",
                table,
                *QUICK[name].split(),
                "-p",
                "n_jobs",
                1,
                "--out",
                folder / name,
            )
            assert done.returncode == 0, done.stderr
            assert "Text from column 'text'" in done.stdout and "Warning" not in done.stderr
        return folder / name

    return finished


@pytest.mark.parametrize("name", QUICK)
def test_a_run_reports_on_every_row_and_keeps_text_as_text(name, run, table):
    folder = run(name)
    report, results = (folder / "report.html").read_text(), folders.read_results(folder)
    assert (
        report.index('class="lead-answer"') < report.index("<h2>Topics") < report.index("<h2>Data")
    )
    assert "&lt;script&gt;" in report and "<script" not in report and "<b>NA" not in report
    assert "Claim" not in report and results["parameters"]["corpus"] == table.name
    for file in folder.iterdir():
        assert not any(path in file.read_text(errors="ignore") for path in PRIVATE), file
    assert results["corpora"][table.name]["checksums"] and results["versions"]["numpy"]

    rows = pd.read_csv(
        folder / "documents.csv", dtype={"id": str, "Year of issue": str}, keep_default_na=False
    )
    assert rows["id"].tolist() == [f"{i:03}" for i in range(90)] and "topic_0" in rows
    assert set(rows["Year of issue"]) == {"0042"} and rows["text"][2].startswith(NASTY)
    assert rows["known_words"][0] == 0 and set(rows["label"]) == {
        "",
        "'=1+1",
        "<b>NA</b>",
        "predicted",
    }
    if name == "aicdr":
        assert results["answer"]["best_k"] == 3 and rows["topic"][0] == -1
    else:
        assert (rows["prediction"] == rows["label"]).mean() > 0.9 and rows["used_for"][
            1
        ] == "nothing"
    if name == "dbscan_lda_svm":
        assert "predicted" in pd.read_csv(folder / "confusion.csv")
    assert not any(
        ",=1" in path.read_text() or "\n=1" in path.read_text() for path in folder.glob("*.csv")
    )


@pytest.mark.parametrize("name", list(QUICK)[1:])
def test_predict_gives_the_runs_own_predictions(name, run, table, cli, tmp_path):
    done = cli("predict", run(name), table, "--out", tmp_path / "new.csv")
    assert done.returncode == 0, done.stderr
    new, own = pd.read_csv(tmp_path / "new.csv"), pd.read_csv(run(name) / "documents.csv")
    is_unseen, chances = own.pop("used_for") != "training", own.filter(like="probability_").columns
    assert new[is_unseen].equals(own[is_unseen]) and len(chances) == 3
    assert new.drop(columns=chances).equals(own.drop(columns=chances))
    assert not new[chances].equals(own[chances])  # a training row's are out of fold


def test_predict_reads_the_trained_column_and_not_the_wordiest(run, cli, tmp_path):
    texts, topics = planted_texts(3, 30, seed=1)
    comments = [f"{text} {text}" for text in [*texts[1:], texts[0]]]

    def predict(**columns):
        pd.DataFrame(columns).to_csv(tmp_path / "new.csv", index=False)
        return cli("predict", run("age_classification"), tmp_path / "new.csv")

    for columns in ({"comment": comments, "Text": texts}, {"n": range(30), "remark": texts}):
        table = pd.read_csv(io.StringIO(predict(**columns).stdout))
        assert (table["prediction"] == "predicted").tolist() == (topics == 2).tolist()
    assert "'text'" in predict(comment=comments, remark=texts).stderr


def test_files_of_one_name_are_kept_apart(cli, tmp_path):
    for name, k in {"a": 2, "b": 4}.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "data.txt").write_text("\n".join(planted_texts(k, 40 * k)[0]))
    options = ["-p", "corpus", "[a/data.txt, b/data.txt]", *QUICK["aicdr"].split(), "--out", "out"]
    assert cli("run", "aicdr", *options, cwd=tmp_path).returncode == 0
    corpora = folders.read_results(tmp_path / "out")["corpora"]
    assert {name: c["documents"] for name, c in corpora.items()} == {
        "a/data.txt": 80,
        "b/data.txt": 160,
    }
    assert set(pd.read_csv(tmp_path / "out" / "chosen-k.csv")["corpus"]) == set(corpora)


@pytest.mark.parametrize("name", QUICK)
def test_defaults_fit_a_few_titles_and_stop_words_apply(name, cli, tmp_path):
    news = tb.load_corpus("reuters-r4").select(["crude", "trade", "ship"]).sample(180)
    titles = [" ".join(text.split()[:8]) for text in news.texts]
    pd.DataFrame({"title": titles, "label": news.labels}).to_csv(tmp_path / "titles.csv")
    (tmp_path / "stop.txt").write_text("TRADE\nOil\n")
    options = ["--corpus", "titles.csv", "-p", "stop_words", "stop.txt", "--out", "out"]
    done = cli("run", name, *options, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    words = set(
        " ".join(pd.read_csv(tmp_path / "out" / "topics.csv")["top_words"].dropna()).split()
    )
    assert "japan" in words and not words & {"trade", "oil", "the"}


@pytest.mark.parametrize(
    "arguments",
    [
        "dbscan_lda_svm -p search_ks 3 -p n_repeats 1 -p ks 3",
        "entm_ts -p size_splits 1 -p n_splits 2 -p models lsi,nmf -p topics_once true",
        "classifier_contest -p n_splits 2 -p label_counts 20",
        "choosing_k -p n_tasks 1 -p slow_every 0",
    ],
)
def test_a_replication_runs_on_any_corpus_and_gives_no_verdict(arguments, cli, table, tmp_path):
    done = cli("run", *arguments.split(), "--corpus", table, "--out", tmp_path)
    assert done.returncode == 0, done.stderr
    results = folders.read_results(tmp_path)
    assert results["replication"] and results["answer"]["text"] and results["claims"] == []
    if "choosing_k" not in arguments:
        assert cli("predict", tmp_path, table).returncode == 0


def test_help_lists_a_notebooks_own_parameters(cli):
    shown = cli("run", "entm_ts", "--help").stdout
    assert all(name in shown for name in ["--corpus", "scoring", "size_splits", "stop_words"])
    assert "k_max" not in shown and "choosing_k" in cli("run", "--help").stdout


def test_a_finished_run_is_listed_and_its_page_holds_no_live_markup(run):
    folder = run("aicdr")
    assert folder in folders.remembered().values()
    page = generated.run_page(folder, is_starter=False).splitlines()
    assert "*" not in page[0] and "$" not in page[0]
    assert all(line in ("```{raw} html", "```") for line in page if line.startswith("`"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("aicdrr", "Did you mean 'aicdr'"),
        ("aicdr -p k_maks 5", "Did you mean 'k_max'"),
        ("aicdr -p k_max five", "k_max must be int"),
        ("entm_ts -p n_splits 0", "n_splits cannot be 0"),
        ("aicdr --corpus gone.csv", "gone.csv"),
        ("aicdr --corpus few.txt -p k_max 20", "too small for k_max"),
        ("aicdr --corpus few.txt -p stop_words gone.txt", "gone.txt"),
        ("aicdr -p corpus [few.txt,./few.txt]", "just once"),
        ("age_classification --corpus book-excerpts -p ks 500", "Cannot fit 500 topics"),
        ("aicdr --corpus few.txt -p k_max 5000", "1,000"),
        ("aicdr --corpus russian.txt", "--language ru"),
        ("entm_ts --corpus few.txt", "needs labels"),
        ("aicdr --corpus reuters-r8", "write ./reuters-r8"),
    ],
)
def test_a_mistake_gives_a_short_message_and_leaves_nothing(arguments, message, cli, tmp_path):
    (tmp_path / "reuters-r8").write_text("the user's own file")
    (tmp_path / "few.txt").write_text("\n".join(planted_texts(n_documents=15)[0]))
    (tmp_path / "russian.txt").write_text(
        "Он сказал, что не будет читать, но она уже была в саду.\n" * 9
    )
    done = cli("run", *arguments.split(), "--out", "out", cwd=tmp_path)
    assert done.returncode and message in done.stderr and len(done.stderr.splitlines()) <= 2
    assert not (tmp_path / "out").exists()


def test_plain_papermill_checks_names_and_reads_lists(table, tmp_path):
    command = [
        sys.executable,
        "-m",
        "papermill",
        parameters.notebook_path("aicdr"),
        tmp_path / "out.ipynb",
        "-p",
        "corpus",
        table,
    ]
    wrong = subprocess.run([*command, "-p", "n_seed", "1"], capture_output=True, text=True)
    assert wrong.returncode and "Did you mean 'n_seeds'" in wrong.stderr
    subprocess.run(
        [*command, "-p", "k_max", "5", "-p", "models", "lda,gsdmm"], check=True, capture_output=True
    )
    assert "['lda', 'gsdmm']".replace("'", "&#x27;") in (tmp_path / "out.ipynb").read_text()


def test_a_russian_table_with_a_split_is_set_beside_table_2(cli, tmp_path):
    words = {
        "children": "сказка зайчик игрушка волшебник",
        "adult": "убийство следователь политика развод",
    }
    rows = [
        (f"{text} книга номер{i}", label, "train" if i < 20 else "test")
        for label, text in words.items()
        for i in range(24)
    ]
    pd.DataFrame(rows, columns=["text", "label", "split"]).to_csv(
        tmp_path / "abstracts.csv", index=False
    )
    quick = "-p models GSDMM -p ks 25 -p mlp_layers 8 -p n_jobs 1"
    done = cli(
        *"run age_classification --settings paper --corpus abstracts.csv --language ru "
        f"{quick} --out out".split(),
        cwd=tmp_path,
    )
    assert done.returncode == 0, done.stderr
    table = pd.read_csv(tmp_path / "out" / "mean-scores.csv").set_index(["classifier", "topics"])
    assert len(table) == 42 and table.loc["LR", "GSDMM 25"][["F paper", "F ours"]].tolist() == [
        77.67,
        100,
    ]
    assert pd.read_csv(tmp_path / "out" / "documents.csv")["used_for"].value_counts()["test"] == 8
    assert set(pd.read_csv(tmp_path / "out" / "scores.csv")["split"]) == {0}


def test_inspect_and_corpora(cli, table):
    shown = cli("inspect", table).stdout
    assert all(
        line in shown
        for line in [
            "documents: 90",
            "empty texts: 1",
            "rows with no label: 1",
            "class predicted: 30",
        ]
    )
    assert "bbc-sport (" in cli("corpora").stdout


def test_formulas_are_disarmed_and_numbers_are_not(tmp_path):
    write_csv(
        pd.DataFrame({"@a": ["=1", " +A1", "-5", "\tx", "a=b"], "n": -1.5}), tmp_path / "a.csv"
    )
    assert pd.read_csv(tmp_path / "a.csv").to_dict("list") == {
        "'@a": ["'=1", "' +A1", "-5", "'\tx", "a=b"],
        "n": [-1.5] * 5,
    }


def test_the_wheel_runs_and_builds_from_an_empty_folder_without_torch(table, tmp_path):
    """The wheel goes into a new environment, which borrows this one's packages less the neural."""
    root, python = Path(__file__).parents[1], tmp_path / "env" / "bin" / "python"
    subprocess.run(
        [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, root], check=True
    )
    (wheel,) = tmp_path.glob("*.whl")
    assert "topicbook/project/_toc.yml" in zipfile.ZipFile(wheel).namelist()
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    (packages,) = (tmp_path / "env").glob("lib/*/site-packages")
    for path in Path(pd.__file__).parents[1].iterdir():
        if not any(
            word in path.name.lower()
            for word in ["topicbook", "torch", "bertopic", "sentence_transformers"]
        ):
            (packages / path.name).symlink_to(path)
    subprocess.run([python, "-m", "pip", "install", "-q", "--no-deps", wheel], check=True)

    kernel = tmp_path / "jupyter" / "kernels" / "python3"
    kernel.mkdir(parents=True)
    (kernel / "kernel.json").write_text(
        '{"argv": ["false"], "display_name": "Broken", "language": "python"}'
    )
    (tmp_path / "empty").mkdir()
    options = {
        "cwd": tmp_path / "empty",
        "env": os.environ | {"JUPYTER_PATH": str(tmp_path / "jupyter")},
        "capture_output": True,
        "text": True,
    }
    command = [
        python.with_name("topicbook"),
        "run",
        "age_classification",
        "--corpus",
        table,
        "--out",
        "mine",
        "-p",
        "n_jobs",
        "1",
    ]
    assert (
        'pip install ".[neural]"'
        in subprocess.run([*command, "-p", "models", "etm"], **options).stderr
    )
    for name, word in {"topic_map": "MiniLM", "classify": "MiniLM", "aicdr": "AICDR"}.items():
        done = subprocess.run([*command[:2], name, "--corpus", table, "--out", name], **options)
        assert word in (tmp_path / "empty" / name / "report.html").read_text(), done.stderr
    done = subprocess.run(
        [*command, "-p", "models", "bertopic,etm", "-p", "skip_missing", "true"], **options
    )
    assert done.returncode == 0, done.stderr
    report = (tmp_path / "empty" / "mine" / "report.html").read_text()
    assert "not installed: ETM" in report and "words + BERTopic 10" in report
    built = subprocess.run([command[0], "build", "--recorded-only"], **options)
    assert built.returncode == 0 and "scoreboard" in Path(built.stdout.strip()).read_text(), (
        built.stderr
    )
