"""The fits that the explorers show, in ``book/explore/recorded``: one file a corpus.

A file holds numbers, ids, classes and single words. It holds no passage of the corpus.
"""

import itertools
import json
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from sklearn.decomposition import TruncatedSVD
from sklearn.manifold import TSNE
from sklearn.preprocessing import minmax_scale

from topicbook.corpus.base import Corpus
from topicbook.corpus.registry import load_corpus
from topicbook.k_selection.choose import CRITERIA, make_sweep
from topicbook.k_selection.sweep import Sweep
from topicbook.models.base import TopicModel
from topicbook.paths import PROJECT, writing

RECORDED = PROJECT / "book" / "explore" / "recorded"
CORPORA = ["bbc-sport", "reuters-r4", "20-newsgroups-4", "snippets-2"]
SETTINGS: dict[str, Any] = {
    "models": ["LDA", "NMF", "KMeans", "GSDMM"],
    "criteria": ["consensus", "aicdr", "elbow", "aqdeb", "stability"],
    "ks": list(range(2, 21)),
    "documents": 750,
    "topic words": 10,
    "typical documents": 4,
    "telling words": 5,
}


def record(name: str) -> None:
    """Fit every model to a corpus at every K, and replace the corpus's file."""
    corpus = sample_of(name)
    sweeps = {model: sweep_of(corpus, model) for model in SETTINGS["models"]}
    models: dict[str, Any] = {
        model: {"criteria": choices(sweep), "fits": _fits(sweep, corpus.linked)}
        for model, sweep in sweeps.items()
    }
    typical = {
        row
        for model in models.values()
        for fit in model["fits"].values()
        for topic in fit["topics"]
        for row in topic["typical"]
    }
    first = sweeps[SETTINGS["models"][0]]  # all sweeps have the same counts
    data = {
        "settings": SETTINGS,
        "checksums": corpus.checksums,
        "classes": corpus.classes,
        "class_of": [corpus.classes.index(label) for label in np.asarray(corpus.labels)],
        "points": _map(first),
        "documents": {
            row: {"id": corpus.ids[row], "words": _telling_words(first, row)}
            for row in sorted(typical)
        },
        "models": models,
    }
    RECORDED.mkdir(exist_ok=True)
    with writing(RECORDED / f"{name}.json") as file:
        file.write_text(json.dumps(data, separators=(",", ":")) + "\n", "utf-8")


def recording(name: str) -> dict[str, Any]:
    """Return the recorded data of a corpus."""
    return json.loads((RECORDED / f"{name}.json").read_text("utf-8"))


def sample_of(name: str) -> Corpus:
    """Return the documents of a corpus that the explorers show."""
    return load_corpus(name).sample(SETTINGS["documents"])


def sweep_of(corpus: Corpus, model: str) -> Sweep:
    """Return the sweep that ``choose_k`` would make, over the explorers' range of K."""
    return make_sweep(corpus.texts, SETTINGS["ks"], model=model, language=corpus.language)


def choices(sweep: Sweep) -> dict[str, Any]:
    """Return each criterion's name, its curve as pairs of K and value, and the K it chooses."""
    found = {name: CRITERIA[name](sweep) for name in SETTINGS["criteria"]}
    return {
        name: {
            "name": choice.curve.name,
            "best": choice.best_k,
            "curve": [[k, float(f"{value:.4g}")] for k, value in choice.curve.dropna().items()],
        }
        for name, choice in found.items()
    }


def keep_colours(labels: np.ndarray, before: np.ndarray) -> dict[int, int]:
    """Give each topic a colour, where ``before`` holds each document's colour at the previous K.

    Topics and colours are paired so that as many documents as possible keep their colour. A topic
    takes over its colour if the two share a quarter of the smaller one's documents. Any other topic
    gets a colour that was not in use. Colours are numbers, and -1 is a document with no topic.

    >>> keep_colours(np.array([2, 2, 0, 1, 1]), before=np.array([0, 0, 0, 1, 1]))
    {0: 2, 1: 1, 2: 0}
    """
    topics, used = np.unique(labels[labels >= 0]), np.unique(before[before >= 0])
    in_topic, in_colour = labels == topics[:, None], before == used[:, None]
    shared = in_topic.astype(int) @ in_colour.T
    kept = {
        topics[row]: used[column]
        for row, column in zip(*linear_sum_assignment(shared, maximize=True), strict=True)
        if 4 * shared[row, column] >= min(in_topic[row].sum(), in_colour[column].sum())
    }
    unused = (colour for colour in itertools.count() if colour not in used)
    return {int(topic): int(kept[topic] if topic in kept else next(unused)) for topic in topics}


def _fits(sweep: Sweep, linked: np.ndarray) -> dict[int, Any]:
    """Return the topics at each K, and each document's colour as a letter: A is 0, and @ is -1."""
    fits, colours = {}, np.full(sweep.counts.shape[0], -1)
    for k in sweep.ks:
        model = sweep.model_at(k)
        colour_of = keep_colours(model.labels_, colours)
        colours = np.array([colour_of.get(topic, -1) for topic in model.labels_])
        letters = "".join(chr(ord("A") + colour) for colour in colours)
        fits[k] = {"colours": letters, "topics": _topics(model, colour_of, linked)}
    return fits


def _topics(model: TopicModel, colour_of: dict[int, int], linked: np.ndarray) -> list[dict]:
    """Describe the topics that have documents. Weights are percentages of the first word's.

    Copies of one text share a number in ``linked``, and only the first of them counts as typical.
    """
    words = model.top_words(SETTINGS["topic words"])
    ranked = model.top_documents(len(model.labels_))
    topics = []
    for topic, colour in sorted(colour_of.items(), key=lambda pair: pair[1]):
        weights = np.sort(model.components_[topic])[::-1][: len(words[topic])]
        members = [row for row in ranked[topic] if model.labels_[row] == topic]
        distinct = pd.Series(linked[members], members).drop_duplicates().index.tolist()
        topics.append(
            {
                "colour": colour,
                "words": " ".join(words[topic]),
                "weights": [round(100 * weight / weights[0]) for weight in weights.tolist()],
                "typical": distinct[: SETTINGS["typical documents"]],
            }
        )
    return topics


def _map(sweep: Sweep) -> list[list[int]]:
    """Place the documents in a square of side 999, so that those with similar words lie close."""
    reduced = TruncatedSVD(50, random_state=0).fit_transform(sweep.tfidf)
    places = TSNE(metric="cosine", random_state=0).fit_transform(reduced)
    return minmax_scale(places, (0, 999)).round().astype(int).tolist()


def _telling_words(sweep: Sweep, row: int) -> str:
    """Return a document's words of highest TF-IDF, in alphabetical order."""
    weights = sweep.tfidf[row]
    columns = weights.indices[np.argsort(-weights.data, kind="stable")]
    return " ".join(sorted(np.asarray(sweep.vocabulary)[columns[: SETTINGS["telling words"]]]))
