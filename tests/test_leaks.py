"""Give each distinct text a random label, and no classifier may score above chance."""

import dataclasses

import numpy as np
import pandas as pd
import pytest
import sklearn
from scipy import sparse
from sklearn.base import clone
from sklearn.model_selection import GroupKFold, cross_validate

import topicbook as tb
from topicbook.classification import evaluation, make_splits
from topicbook.corpus import shingles
from topicbook.corpus.copies import link_documents
from topicbook.evaluation.folds import inner_folds

N = 200
RNG = np.random.default_rng(0)
LABELS = RNG.permutation(["a", "b"] * (N // 2)).tolist()
WORDS = [RNG.choice([f"word{i}x" for i in range(400)], 40).tolist() for _ in range(N)]
TEXTS = [" ".join(words) for words in WORDS]
#: The same words in another order: as easy to memorise as a copy, but linked only by a group.
SIBLINGS = [" ".join(RNG.permutation(words)) for words in WORDS]
VARIANTS = {
    "heading": lambda text: f"Background and aims: {text}",
    "copyright": lambda text: f"{text} © 2020 The Authors. All rights reserved.",
    "ending": lambda text: " ".join(text.split()[:32]) + " and so the story ends otherwise",
    "punctuation": lambda text: text.upper().replace(" ", "; "),
}
CHANCE = 68  # 50% and three standard deviations, for the 70 or more distinct texts of a test


def corpus_of(second, **columns):
    return tb.Corpus.from_frame(
        "twice", pd.DataFrame({"text": TEXTS + second, "label": LABELS * 2, **columns})
    )


def accuracy(corpus, **options):
    scores = evaluation.evaluate(corpus, {}, make_splits(corpus, 3, 0.35, **options), n_jobs=1)
    return evaluation.mean_scores(scores).loc["TF-IDF + linear SVM", "accuracy"]


def test_these_texts_do_leak_when_nothing_links_them():
    assert accuracy(corpus_of(SIBLINGS)) > 75
    assert accuracy(corpus_of(SIBLINGS, group=[*range(N)] * 2)) < CHANCE


@pytest.mark.parametrize("variant", VARIANTS)
def test_near_copies_are_counted_and_do_not_leak(variant):
    corpus = corpus_of([VARIANTS[variant](text) for text in TEXTS])
    assert corpus.linked.tolist() == [*range(N)] * 2
    assert (corpus.summary()["near copies"], corpus.summary()["repeated texts"]) == (N, 0)
    assert accuracy(corpus) < CHANCE


def test_titles_under_a_common_heading_are_near_copies():
    titles = [" ".join(words[:4]) for words in WORDS]
    assert link_documents([*titles, *map(VARIANTS["copyright"], titles)]).max() == N - 1


def test_a_text_that_was_rewritten_in_part_stays_with_its_source():
    long = [" ".join(TEXTS[i : i + 10]) for i in range(0, N, 10)]
    easier = [" ".join(TEXTS[i : i + 3] + SIBLINGS[i + 3 : i + 10]) for i in range(0, N, 10)]
    assert link_documents(long + easier).tolist() == [*range(20)] * 2


def test_hundreds_of_near_copies_of_one_text_are_one_set():
    letters = [f"{TEXTS[0]} {TEXTS[1]} signed person{i}" for i in range(300)]
    assert link_documents(letters + TEXTS[2:]).tolist() == [0] * 300 + [*range(1, N - 1)]


@pytest.mark.parametrize(
    ("n_words", "n_copies", "vary"),
    [
        (15, 20, lambda text, i: f"{text} https://t.co/link{i}"),
        (25, 20, lambda text, i: f"RT @user{i}: {text}"),
        (8, 2, lambda text, i: VARIANTS["copyright" if i % 2 else "heading"](text)),
        (12, 2, lambda text, i: " ".join([*text.split()[:5], f"new{i}", *text.split()[6:]])),
    ],
)
def test_posts_and_titles_with_small_changes_are_near_copies(n_words, n_copies, vary):
    originals = np.arange(50).repeat(n_copies)
    texts = [vary(" ".join(WORDS[n][:n_words]), i) for i, n in enumerate(originals)]
    assert link_documents(texts).tolist() == originals.tolist()


def test_a_text_that_every_author_wrote_does_not_fuse_the_authors():
    authors = np.arange(N) // 5
    linked = link_documents(TEXTS + ["Thanks"] * 40, [*authors, *range(40)])
    assert linked.tolist() == [*authors, *[40] * 40]


@pytest.mark.parametrize(("sizes", "n_test"), [([19, 1], 2), ([60, 5, 5], 20)])
def test_a_large_group_neither_empties_nor_swamps_the_test_side(sizes, n_test):
    groups = np.arange(2 * len(sizes)).repeat(sizes * 2)
    frame = {"text": TEXTS[: len(groups)], "label": groups // len(sizes), "group": groups}
    splits = make_splits(tb.Corpus.from_frame("uneven", pd.DataFrame(frame)), 10)
    assert {len(split.test) for split in splits} == {n_test}


def test_texts_that_share_only_a_few_words_or_a_footer_are_not_copies():
    short = ["the cat sat on the mat", "the cat sat on the sofa", "the cat", "on the mat", "", ""]
    assert link_documents(short).tolist() == [*range(6)]
    mails = [
        f"{' '.join(words[:8])} {SIBLINGS[0]} {TEXTS[0]} {TEXTS[0][::-1]}" for words in WORDS[1:]
    ]
    assert link_documents(mails).tolist() == [*range(N - 1)]


def test_near_copies_among_counts_are_linked():
    counts = sparse.csr_matrix([[1] * 12 + [0] * 12, [0] * 13 + [1] * 11, [2] * 13 + [0] * 11])
    assert link_documents(counts).tolist() == [0, 1, 0]


@pytest.mark.parametrize("tie", ["copy", "near copy", "group"])
def test_a_split_column_does_not_switch_the_guards_off(tie):
    second = {"copy": TEXTS, "near copy": [*map(VARIANTS["heading"], TEXTS)], "group": SIBLINGS}
    groups = {"group": [*range(N)] * 2} if tie == "group" else {}
    sides = ["train"] * 160 + ["test"] * 240  # only texts 160 to 199 are new to the test side
    corpus = corpus_of(second[tie], split=sides, **groups)
    ((train, test),) = make_splits(corpus)
    assert train.tolist() == [*range(160)] and test.tolist() == [*range(160, 200), *range(360, 400)]
    assert accuracy(corpus) < 72 < accuracy(corpus, as_published=True)
    with pytest.raises(tb.InputError, match="All 200 test documents"):
        make_splits(dataclasses.replace(corpus, split=np.repeat(["train", "test"], N)))


INNER_SCORES = {
    "out of bag": (
        tb.TextNetTopicsClassifier(n_components=6, random_state=0),
        lambda fitted: fitted.ranking_["accumulated score"].max(),
    ),
    "monte-carlo": (
        tb.TextNetTopicsClassifier(
            n_components=2, n_words=150, scoring="monte-carlo", random_state=0
        ),
        lambda fitted: fitted.ranking_["score"].mean(),
    ),
    "lean": (
        tb.LeanTopicClassifier(topic_models=(), random_state=0),
        lambda fitted: max(fitted.scores_.values()),
    ),
    "blend": (  # the weights grow as far as the held-out scores are to be trusted
        tb.BlendedClassifier(None, random_state=0),
        lambda fitted: 50 + 20 * fitted.classifier_.weights_.sum(),
    ),
}


@pytest.mark.parametrize("name", INNER_SCORES)
def test_validation_inside_a_fit_respects_groups_and_copies(name):
    classifier, inner_score = INNER_SCORES[name]
    texts, labels = TEXTS + SIBLINGS, LABELS * 2
    assert inner_score(clone(classifier).fit(texts, labels)) > 72
    assert inner_score(clone(classifier).fit(texts, labels, groups=[*range(N)] * 2)) < 63
    copied = TEXTS + [VARIANTS["heading"](text) for text in TEXTS]
    assert inner_score(clone(classifier).fit(copied, labels)) < 63


def test_groups_reach_the_svms_search_by_every_way_in(monkeypatch):
    seen = []

    def spy(y, linked, *others):
        seen.append(len(y) / len(set(linked)))
        return inner_folds(y, linked, *others)

    monkeypatch.setattr("topicbook.classification.latent_topics.inner_folds", spy)
    corpus, classifier = corpus_of(SIBLINGS, group=[*range(N)] * 2), tb.LatentTopicClassifier(3)
    evaluation.evaluate(corpus, {"": classifier}, make_splits(corpus, 1), baselines=False, n_jobs=1)
    with sklearn.config_context(enable_metadata_routing=True):
        routed = {"cv": GroupKFold(2), "params": {"groups": corpus.groups}}
        cross_validate(classifier, corpus.texts, corpus.labels, **routed)
    assert seen == [2, 2, 2]


@pytest.mark.parametrize("seed", range(20))
def test_inner_folds_never_cut_a_set_or_lose_a_class(seed):
    rng = np.random.default_rng(seed)
    y, linked = rng.choice(3, 30, p=[0.7, 0.25, 0.05]), rng.integers(2 + seed, size=30)
    for train, test in inner_folds(y, linked, 5, seed):
        assert not set(linked[train]) & set(linked[test]) and set(y[train]) == set(y)
        assert sorted([*train, *test]) == [*range(30)]


def test_a_folder_of_graded_readers_keeps_each_article_on_one_side(tmp_path):
    for level, texts in {"ele": TEXTS, "adv": SIBLINGS}.items():
        (tmp_path / f"{level}-txt").mkdir()
        for words, text in zip(WORDS, texts, strict=True):
            (tmp_path / f"{level}-txt" / f"{' '.join(words[:2])}-{level}.txt").write_text(text)
    corpus = tb.read_corpus(tmp_path)
    assert accuracy(corpus) == 50
    assert accuracy(dataclasses.replace(corpus, groups=None)) < 35


@pytest.mark.parametrize("block", [7, 1000])
def test_near_copies_are_found_across_blocks(monkeypatch, block):
    monkeypatch.setattr(shingles, "BLOCK", block)
    texts = ["", "a", *TEXTS, *map(VARIANTS["copyright"], TEXTS)]
    assert link_documents(texts).tolist() == [0, 1, *[*range(2, N + 2)] * 2]
