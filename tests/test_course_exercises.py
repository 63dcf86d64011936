"""The course's exercises: solutions pass, and wrong answers get a hint that fits them."""

import tomllib
from pathlib import Path
from textwrap import indent

import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import normalize

from topicbook.course import lessons
from topicbook.runs import notebooks
from topicbook.runs.exercises import NotYet, cases, check

NAMES = lessons.lesson_names()
WRONG_ANSWERS = tomllib.loads(
    (Path(__file__).parent / "fixtures" / "wrong-answers.toml").read_text("utf-8")
)
SOLUTIONS = {
    cell.metadata.nbgrader.grade_id: cell.source
    for name in NAMES
    for cell in notebooks.tagged(lessons.read_lesson(name), "exercise")
}
#: Typical mistakes, as edits to the solution, in the order of their hints in checks.toml.
MISTAKES = {
    "relative_frequencies": [("axis=1", "axis=0"), (", keepdims=True", "")],
    "widespread_words": [("(counts > 0)", "counts"), (">= min_df", "> min_df")],
    "search": [(" / lengths", ""), ("argmax", "argmin")],
    "top_words": [("(-row)", "(row)"), ("(-row)[:n]", "(row)[-n:]")],
    "explained_share": [
        ("1 - ", ""),
        (
            "np.sum((X - W @ H) ** 2) / np.sum(X**2)",
            "np.linalg.norm(X - W @ H) / np.linalg.norm(X)",
        ),
    ],
    "topic_shares": [("W * H.sum(axis=1)", "W"), ("W * H", "W / H")],
    "estimate_theta": [
        ("n_dk + alpha", "n_dk"),
        ("smoothed.sum(axis=1, keepdims=True)", "(n_dk.sum(axis=1, keepdims=True) + alpha)"),
    ],
    "topic_of_token": [(" / joint.sum()", ""), ("theta_d * ", "")],
    "perplexity": [("-np.sum", "np.sum"), ("counts.sum()", "len(counts)")],
    "count_pairs": [(" // 2", ""), ("counts.sum", "(counts > 0).sum")],
    "from_logs": [
        (" - log_weights.max()", ""),
        ("np.exp(log_weights - log_weights.max())", "log_weights"),
    ],
    "purity": [
        (
            "labels[clusters == k]).max() for k in np.unique(clusters)",
            "clusters[labels == k]).max() for k in np.unique(labels)",
        ),
        ("sum(best) / len(labels)", "np.mean(best / np.bincount(clusters))"),
    ],
    "mean_pool": [
        ("[mask == 1]", ""),
        ("token_vectors[mask == 1]", "(token_vectors * mask[:, None])"),
        ("mask == 1", "mask"),
    ],
    "topics_and_noise": [(" - {-1}", ""), ("np.mean", "np.sum")],
    "assign_noise": [
        ("normalize(means)", "means"),
        ("np.where(labels == -1, nearest, labels)", "nearest"),
    ],
    "diversity": [
        ("len(words)", "len(topics)"),
        ("len(set(words))", "sum(words.count(w) == 1 for w in words)"),
    ],
    "agreement": [
        (
            "max(jaccard(a, b) for b in second) for a in first",
            "jaccard(a, b) for a, b in zip(first, second)",
        ),
        ("len(set(a) | set(b))", "len(a)"),
    ],
    "aicdr_choice": [
        ("np.diff(distances)))]", "np.diff(distances))) + 1]"),
        ("np.abs(np.diff(distances))", "np.diff(distances)"),
    ],
    "f1_from_confusion": [
        ("np.mean(2 * np.diag(confusion) / (sizes + called))", "np.trace(confusion) / sizes.sum()"),
        ("(sizes + called)", "(2 * sizes)"),
    ],
    "index_documents": [
        ("phi / phi.sum(axis=0)", "phi"),
        (" / counts.sum(axis=1, keepdims=True)", ""),
    ],
    "select_words": [("(-scores)", "(scores)"), ("dict.fromkeys", "list")],
    "leaked_share": [
        ("np.isin(test_groups,", "np.isin(np.unique(test_groups),"),
        ("test_groups, train_groups", "train_groups, test_groups"),
    ],
    "honest_score": [
        ("argmax(validation_scores)", "argmax(test_scores)"),
        ("return test_scores", "return validation_scores"),
    ],
    "false_alarm": [("1 - (1 - level) ** n", "n * level"), ("1 - (1 - level)", "(1 - level)")],
}


def attempt(name, code):
    names = {"np": np, "normalize": normalize}
    exec(code, names)
    check(name, names[name])


def test_every_exercise_has_checks_and_wrong_answers():
    assert set(SOLUTIONS) == set(cases()) == set(WRONG_ANSWERS)


@pytest.mark.parametrize("name", SOLUTIONS)
def test_a_usual_wrong_answer_gets_the_hint_that_fits_it(name):
    for wrong in WRONG_ANSWERS[name]:
        with pytest.raises(NotYet) as caught:
            attempt(name, SOLUTIONS[name].partition("\n")[0] + "\n" + indent(wrong["body"], " "))
        assert f"Hint: {wrong['hint']}" in str(caught.value), wrong["body"]


def test_a_failure_names_the_check_the_input_and_both_results():
    with pytest.raises(NotYet) as caught:
        check("false_alarm", lambda n, level: 1 - 0.95**n if n == 10 else 0.25)
    assert str(caught.value).splitlines()[:4] == [
        "Check 2 of 2 failed.",
        "Input: false_alarm(3, 0.5)",
        "Expected: 0.875",
        "Your result: 0.25",
    ]


@pytest.mark.parametrize("name", SOLUTIONS)
def test_the_solution_passes_and_the_blank_fails(name, capsys):
    attempt(name, SOLUTIONS[name])
    assert "Correct" in capsys.readouterr().out
    with pytest.raises(NotYet, match="Write your code"):
        attempt(name, lessons.blank(SOLUTIONS[name]))


@pytest.mark.parametrize("name", MISTAKES)
def test_a_typical_mistake_gets_its_own_hint(name):
    case = cases()[name][0]
    for (old, new), mistake in zip(
        MISTAKES[name], case["mistakes"][: len(MISTAKES[name])], strict=True
    ):
        with pytest.raises(NotYet) as caught:
            attempt(name, SOLUTIONS[name].replace(old, new))
        assert str(caught.value).endswith(f"Hint: {mistake['hint']}")


@pytest.mark.parametrize("name", SOLUTIONS)
def test_no_fixed_answer_passes(name):
    for answer in cases()[name][0]["answer"], None, "text", [], {}, np.zeros((7, 7)), np.nan:
        with pytest.raises(NotYet, match="Hint: "):
            check(name, lambda *given, answer=answer: answer)


def test_an_error_or_a_changed_input_gets_a_hint():
    with pytest.raises(NotYet, match=r"(?s)ZeroDivisionError.*Hint: "):
        check("false_alarm", lambda n, level: n / 0)
    with pytest.raises(NotYet, match="Print the shapes"):
        check("estimate_theta", lambda n_dk, alpha: n_dk / n_dk.sum(axis=1))
    with pytest.raises(NotYet, match="changed its input"):
        check("from_logs", lambda logs: np.exp(logs, out=logs))


def test_a_right_answer_may_be_a_frame():
    check("estimate_theta", lambda n_dk, alpha: pd.DataFrame(normalize(n_dk + alpha, "l1")))
