"""Each method of the comparison, applied to one task. All get the same embeddings and words."""

import dataclasses
import functools
import importlib.util
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.manifold import TSNE
from sklearn.metrics import adjusted_mutual_info_score

from topicbook.corpus.base import Corpus
from topicbook.extras import has_neural, quiet, require
from topicbook.k_selection.choose import choose_k
from topicbook.k_selection.structure import shuffled
from topicbook.models.base import highest_words
from topicbook.models.catalog import make_model
from topicbook.models.coherence import npmi
from topicbook.models.communities import Hierarchy
from topicbook.models.description import count_users, distinctiveness
from topicbook.models.neighbours import VectorSpace, link, nearest_neighbours
from topicbook.models.structure import words_keep_together
from topicbook.models.topic_map import TopicMap
from topicbook.text.passages import choose_encoder, embed_whole
from topicbook.text.tokens import shared_tokenizer
from topicbook.text.vectorizer import TextVectorizer

OURS, BERTOPIC, PLACED = "TopicMap", "BERTopic", "BERTopic, noise placed"
#: These are shown beside the others, but are not peers that TopicMap is judged against.
YARDSTICKS = WORDS_ALONE, TOLD_K = "TopicMap, words alone", "K-Means, told the true K"


def embeddings(task: Corpus) -> np.ndarray:
    """Return the vectors that TopicMap would use, from the cache after the first call."""
    return embed_whole(task.texts, str(choose_encoder("auto", task.language)))


def _stems(task: Corpus, **limits: Any) -> TextVectorizer:
    return TextVectorizer(task.language, stop_words=task.stop_words, stem=True, **limits)


def _communities(counts: Any, meaning: np.ndarray, seed: int) -> np.ndarray:
    """Do the part of TopicMap's fit that gives labels, without tokenising, names or stability."""
    vectors = VectorSpace().fit(counts, meaning, seed).transform(counts, meaning)
    neighbours = nearest_neighbours(vectors)
    hierarchy = Hierarchy(vectors, link(neighbours), seed)
    return hierarchy.labels(hierarchy.scores(neighbours)["score"].idxmax())


def _bertopic(task: Corpus, seed: int) -> Any:
    """Fit the package with its default settings, but with a seed and with our words."""
    package, umap = require("bertopic"), require("umap")
    reducer = umap.UMAP(15, n_components=5, min_dist=0.0, metric="cosine", random_state=seed)
    texts = [" ".join(words) for words in _stems(task).tokenize(task.texts)]
    words = CountVectorizer(analyzer=str.split)
    model = package.BERTopic("multilingual", umap_model=reducer, vectorizer_model=words)
    with quiet():
        return model.fit(texts, embeddings(task))


def _topeax(task: Corpus, seed: int) -> np.ndarray:
    """Run the two steps by which Turftopic's Topeax clusters, with its default settings."""
    with quiet():
        from turftopic.models.topeax import Peax

    points = TSNE(2, metric="cosine", perplexity=50, random_state=seed).fit_transform(
        embeddings(task)
    )
    return Peax(random_state=seed).fit(points)


@functools.cache
def _warm_up() -> None:
    """Import and compile once in each process, so that no time of a fit includes that."""
    texts = [f"word{i % 7} word{i % 5 + 7} word{i % 11 + 12}" for i in range(200)]
    toy = Corpus.from_frame("toy", pd.DataFrame({"text": texts}))
    TopicMap(random_state=0).fit(texts)
    choose_k(texts, range(2, 5), n_jobs=1)
    if has_neural():
        _bertopic(toy, 0)


def contest(seed: int, task: Corpus) -> pd.DataFrame:
    """Return each method's agreement with the classes, its K, its words' scores and its time."""
    _warm_up()
    vectors = embeddings(task)  # before any clock starts
    words = _stems(task)
    counts, tokens = words.fit_transform(task.texts), list(words.tokenize(task.texts))
    rows = []

    def timed(fit: Callable[[], Any]) -> tuple[Any, float]:
        shared_tokenizer.cache_clear()  # or it would remember the texts
        start = time.process_time()
        return fit(), time.process_time() - start

    def score(method: str, labels: Any, seconds: float = np.nan, tops: Any = None) -> None:
        labels = np.asarray(labels)
        row = {"method": method, "AMI": adjusted_mutual_info_score(task.labels, labels)}
        row |= {"K": len(set(labels) - {-1}), "noise": (labels < 0).mean(), "seconds": seconds}
        if tops:
            listed = [word for top in tops for word in top]
            row["NPMI"] = np.nanmean(npmi(tops, tokens))
            row["diversity"] = len(set(listed)) / len(listed)
        rows.append(row)

    for method, encoder in {OURS: "auto", WORDS_ALONE: None}.items():
        model = TopicMap(vectorizer=words, embedding_model=encoder, random_state=seed)
        labels, seconds = timed(lambda: model.fit(task.texts).labels_)  # noqa: B023
        # Without its phrases, whose two words would be coherent by construction.
        ranking = distinctiveness(count_users(counts, labels), np.bincount(labels[labels >= 0]))
        score(method, labels, seconds, highest_words(ranking, words.vocabulary_, 10))
        rows[-1]["sees structure"] = model.has_structure_
    rows[0]["seconds for the communities"] = timed(lambda: _communities(counts, vectors, seed))[1]

    if has_neural():
        model, seconds = timed(lambda: _bertopic(task, seed))
        topics = [words for topic, words in model.get_topics().items() if topic >= 0]
        labels = model.topics_
        score(BERTOPIC, labels, seconds, [[word for word, _ in top if word] for top in topics])
        if topics and -1 in labels:
            labels = model.reduce_outliers(
                task.texts, labels, strategy="embeddings", embeddings=vectors
            )
        score(PLACED, labels)
    if importlib.util.find_spec("turftopic"):
        score("Topeax", *timed(lambda: _topeax(task, seed)))

    choice = choose_k(task.texts, vectorizer=_stems(task, min_df=2), random_state=seed, n_jobs=1)
    for name in ("LDA", "NMF"):
        fitted = dataclasses.replace(choice.sweep, model=name).model_at(choice.best_k)
        score(name, fitted.labels_, tops=fitted.top_words(10))
    score(TOLD_K, KMeans(len(task.classes), random_state=seed).fit_predict(vectors))
    return pd.DataFrame(rows)


def shuffled_words(seed: int, task: Corpus) -> pd.DataFrame:
    """Return whether TopicMap's check sees structure once all words are dealt out again."""
    counts = shuffled(_stems(task).fit_transform(task.texts), seed)
    return pd.DataFrame({"sees structure": [words_keep_together(counts, seed)]})


def count_models(names: list[str], seed: int, task: Corpus) -> pd.DataFrame:
    """Return the AMI of each count model at the true K, on the words that ``aicdr`` would use."""
    counts = TextVectorizer(task.language).fit_transform(task.texts)
    counts = counts[:, np.ravel(counts.sum(axis=0)) >= (6 if counts.sum() >= 20_000 else 2)]
    rows = []
    for name in names:
        labels = (
            make_model(name, n_components=len(task.classes), random_state=seed).fit(counts).labels_
        )
        rows.append({"model": name, "AMI": adjusted_mutual_info_score(task.labels, labels)})
    return pd.DataFrame(rows).assign(words=counts.sum() / len(task))
