"""The explorers' recorded data: that it is current, and what it may hold."""

import itertools

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from topicbook.book import explorers
from topicbook.corpus.registry import list_corpora

RECORD = "Run: python -m topicbook.book record-explorers"


def colours(fit):
    return np.array([ord(letter) - ord("A") for letter in fit["colours"]])


@pytest.mark.parametrize("name", explorers.CORPORA)
def test_a_recording_follows_from_todays_corpus_and_models(name):
    data = explorers.recording(name)
    assert data["settings"] == explorers.SETTINGS, RECORD
    if name != "reuters-r4" and not list_corpora()["on disk"][name]:
        pytest.skip(f"{name} is not on disk: set TOPICBOOK_DATA")
    corpus = explorers.sample_of(name)
    assert data["checksums"] == corpus.checksums, RECORD
    for model, recorded in data["models"].items():
        labels = explorers.sweep_of(corpus, model).model_at(5).labels_
        assert adjusted_rand_score(labels, colours(recorded["fits"]["5"])) > 0.98, RECORD


def test_the_recorded_choices_follow_from_todays_criteria():
    recorded = explorers.recording("reuters-r4")["models"]["LDA"]["criteria"]
    today = explorers.choices(explorers.sweep_of(explorers.sample_of("reuters-r4"), "LDA"))
    for name, choice in today.items():
        assert choice["best"] == recorded[name]["best"], RECORD
        assert np.allclose(choice["curve"], recorded[name]["curve"], rtol=0.01, atol=1e-3), RECORD


def test_the_recorder_writes_what_is_committed(monkeypatch, tmp_path):
    committed = explorers.recording("reuters-r4")
    monkeypatch.setattr(explorers, "RECORDED", tmp_path)
    for key, value in {"models": ["NMF"], "ks": [2, 3, 4], "criteria": ["elbow"]}.items():
        monkeypatch.setitem(explorers.SETTINGS, key, value)
    explorers.record("reuters-r4")
    fresh = explorers.recording("reuters-r4")
    assert fresh.keys() == committed.keys() and fresh["class_of"] == committed["class_of"], RECORD
    assert fresh["models"]["NMF"]["fits"]["4"] == committed["models"]["NMF"]["fits"]["4"], RECORD
    assert fresh["documents"].items() <= committed["documents"].items(), RECORD


@pytest.mark.parametrize("name", explorers.CORPORA)
def test_a_topic_that_lives_on_keeps_its_colour(name):
    n_checked = 0
    for model in explorers.recording(name)["models"].values():
        for before, after in itertools.pairwise(map(colours, model["fits"].values())):
            for old in set(before) - {-1}:
                new = np.bincount(after[before == old] + 1).argmax() - 1
                both, either = (before == old) & (after == new), (before == old) | (after == new)
                if both.sum() > 0.7 * either.sum():
                    assert new == old
                    n_checked += 1
    assert n_checked > 100


def test_a_colour_does_not_pass_to_an_unrelated_topic():
    before = np.array([0] * 10 + [1] * 2)
    after = np.array([0] * 3 + [1] * 7 + [1] * 2)  # colour 1 is swallowed, and colour 0 splits
    assert explorers.keep_colours(after, before) == {1: 0, 0: 2}


@pytest.mark.parametrize("name", explorers.CORPORA)
def test_a_document_is_an_id_and_a_few_words_out_of_their_order(name):
    documents = explorers.recording(name)["documents"].values()
    assert len(documents) > 100
    for document in documents:
        words = document["words"].split()
        assert document.keys() == {"id", "words"} and len(words) <= 5 and words == sorted(words)
