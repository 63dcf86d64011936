"""Flat tables of a fitted model, one row per topic or per document."""

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from topicbook.classification.base import TextClassifier
from topicbook.corpus.base import Corpus
from topicbook.models.base import TopicModel
from topicbook.models.description import name_topics
from topicbook.models.topic_map import TopicMap


def topic_table(model: TopicModel, top_words: list[list[str]] | None = None) -> pd.DataFrame:
    """Return each topic's name, number of training documents and top words, or the given ones.

    Parameters
    ----------
    model : topic model
        A fitted model.
    top_words : list of lists of str, optional
        The words of each topic, in place of the model's own.
    """
    top_words = top_words or model.top_words(20)
    sizes = np.bincount(model.labels_[model.labels_ >= 0], minlength=len(top_words))
    words = [" ".join(word.replace(" ", "_") for word in top) for top in top_words]
    columns = {"documents": sizes, "top_words": words, "name": name_topics(top_words)}
    return pd.DataFrame({"topic": range(len(words))} | columns)


def document_table(
    corpus: Corpus, known_words: np.ndarray | None, weights: np.ndarray | None, **results: object
) -> pd.DataFrame:
    """Return every document's id and label, the input's own columns, and then the results.

    An input column that has the name of one of ours, and other values, gets " (input)" added.

    Parameters
    ----------
    known_words : ndarray of int, shape (n_documents,)
        How many words of each document the model used.
    weights : ndarray, shape (n_documents, n_topics)
        The topic weights. Each topic gets a column.
    **results : array-like, shape (n_documents,)
        Further columns, by name.
    """
    ours = pd.DataFrame({"id": corpus.ids})
    if corpus.labels is not None:
        ours["label"] = corpus.labels
    counted = {} if known_words is None else {"known_words": np.ravel(known_words)}
    found = pd.DataFrame(results | counted)
    found = found.join(pd.DataFrame(weights).add_prefix("topic_"))
    theirs = {}
    for name, values in ({} if corpus.columns is None else corpus.columns).items():
        if name in ours and values.tolist() == ours[name].fillna("").tolist():
            continue
        while name in ours or name in found or name in theirs:
            name += " (input)"
        theirs[name] = values
    return pd.concat([ours, pd.DataFrame(theirs), found], axis=1)


def placed_table(model: TopicMap | Pipeline, corpus: Corpus, names: list[str]) -> pd.DataFrame:
    """Return :func:`document_table` with the topic that a fitted model gives each document.

    The model is a TopicMap, or a pipeline of a vectorizer and a count model.

    Parameters
    ----------
    model : TopicMap or Pipeline
        The fitted model.
    names : list of str
        The name of each topic.
    """
    if isinstance(model, TopicMap):
        return levels_table(model, corpus, model.levels(corpus.texts, names))
    counts = model[0].transform(corpus.documents)
    topics = pd.Series(model[1].predict(counts))
    columns = {"topic": topics, "topic_name": topics.map(pd.Series(names))}
    return document_table(corpus, counts.sum(axis=1), model[1].transform(counts), **columns)


def levels_table(model: TopicMap, corpus: Corpus, levels: pd.DataFrame) -> pd.DataFrame:
    """Return :func:`document_table` with the columns of ``model.levels``.

    Parameters
    ----------
    model : TopicMap or Pipeline
        The fitted model.
    levels : DataFrame
        What the model's ``levels`` gives for the corpus.
    """
    known_words = model.vectorizer_.transform(corpus.texts).sum(axis=1)
    return document_table(corpus, known_words, None, **levels)


def prediction_table(
    classifier: TextClassifier,
    corpus: Corpus,
    probabilities: np.ndarray | None = None,
    with_topics: bool = True,
    **results: object,
) -> pd.DataFrame:
    """Return :func:`document_table` with a prediction and class probabilities for each document.

    These are the fitted classifier's, unless ``probabilities`` are given. One that is not
    calibrated gives only predictions. A document in which it recognises nothing gets neither.

    Parameters
    ----------
    classifier : text classifier
        A fitted classifier.
    probabilities : ndarray, shape (n_documents, n_classes), optional
        Such as out-of-fold ones, in place of the classifier's own.
    with_topics : bool
        Whether to add each document's topic weights.
    **results : array-like, shape (n_documents,)
        Further columns, by name.
    """
    documents, columns = corpus.documents, {}
    has_evidence = classifier.has_evidence(documents)
    if probabilities is None and classifier.is_calibrated:
        probabilities = classifier.probabilities(documents)
    if probabilities is None:
        predictions = pd.Series(classifier.predict(documents), dtype=object)
    else:
        predictions = pd.Series(classifier.classes_[probabilities.argmax(axis=1)], dtype=object)
        probabilities = np.where(has_evidence[:, None], probabilities, np.nan)
        predictions = predictions.mask(np.isnan(probabilities[:, 0]))
        columns = {
            f"probability_{c}": probabilities[:, i] for i, c in enumerate(classifier.classes_)
        }
    return document_table(
        corpus,
        classifier.count_known_words(documents),
        classifier.topic_weights(documents) if with_topics else None,
        prediction=predictions.where(has_evidence),
        **columns | results,
    )
