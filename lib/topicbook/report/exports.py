"""Flat tables of a fitted model, one row per topic or per document."""

import numpy as np
import pandas as pd

from topicbook.classification.base import TextClassifier
from topicbook.corpus.base import Corpus
from topicbook.models.base import TopicModel


def topic_table(model: TopicModel, n_words: int = 20) -> pd.DataFrame:
    """Return each topic's number of training documents and its top words.

    Parameters
    ----------
    model : topic model
        A fitted model.
    n_words : int from 1
        The words to list for each topic.
    """
    words = [" ".join(top) for top in model.top_words(n_words)]
    sizes = np.bincount(model.labels_[model.labels_ >= 0], minlength=len(words))
    return pd.DataFrame({"topic": range(len(words)), "documents": sizes, "top_words": words})


def document_table(
    corpus: Corpus, known_words: np.ndarray, weights: np.ndarray, **results: object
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
    found = pd.DataFrame(results | {"known_words": np.ravel(known_words)})
    found = found.join(pd.DataFrame(weights).add_prefix("topic_"))
    theirs = {}
    for name, values in ({} if corpus.columns is None else corpus.columns).items():
        if name in ours and values.tolist() == ours[name].fillna("").tolist():
            continue
        while name in ours or name in found or name in theirs:
            name += " (input)"
        theirs[name] = values
    return pd.concat([ours, pd.DataFrame(theirs), found], axis=1)


def prediction_table(classifier: TextClassifier, corpus: Corpus, **results: object) -> pd.DataFrame:
    """Return :func:`document_table` with a fitted classifier's prediction for each document.

    A document in which the classifier recognises nothing gets none.

    Parameters
    ----------
    classifier : text classifier
        A fitted classifier.
    **results : array-like, shape (n_documents,)
        Further columns, by name.
    """
    documents = corpus.documents
    predictions = pd.Series(classifier.predict(documents), dtype=object)
    return document_table(
        corpus,
        classifier.count_known_words(documents),
        classifier.topic_weights(documents),
        prediction=predictions.where(classifier.has_evidence(documents)),
        **results,
    )
