"""Base classes for the models that are fitted to texts instead of word counts."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.utils import Tags

from topicbook.errors import InputError, NoClustersError
from topicbook.models.base import TopicModel, check_topic_count, check_whole, closeness
from topicbook.tasks import Seed, draw_seeds
from topicbook.text.tokens import as_texts
from topicbook.text.vectorizer import TextVectorizer


@dataclass(frozen=True)
class Documents:
    """The texts and the word counts of some non-empty documents."""

    texts: list[str]
    counts: sparse.csr_matrix


@dataclass(repr=False, eq=False, kw_only=True)
class TextModel(TopicModel):
    """A topic model of texts, whose topics are over the vocabulary of its ``vectorizer``.

    A text with no word of the vocabulary is empty: its weights are zeros and its label is -1. A
    subclass implements ``_fit``, which sets ``components_``, and ``_transform``. Neither is given
    an empty text. A fitted model stores no object of a neural package, so it is easy to save.

    Parameters
    ----------
    vectorizer : TextVectorizer, optional
        It supplies the words of the topics.

    Attributes
    ----------
    vectorizer_ : TextVectorizer
        A fitted copy of ``vectorizer``, set to return raw counts.
    """

    takes = "texts"

    vectorizer: TextVectorizer | None = None
    random_state: Seed = None

    def fit(self, X: Any, y: object = None) -> Self:
        """Fit to a collection of texts.

        Parameters
        ----------
        y : anything
            Ignored. It is there for scikit-learn's pipelines.
        """
        texts = self._check_texts(X)
        self.vectorizer_ = self._new_vectorizer(TextVectorizer())
        counts = self.vectorizer_.fit_transform(texts)
        self.vocabulary_ = self.vectorizer_.vocabulary_
        self._check_size(counts)
        self._fit(_non_empty(texts, counts)[1], draw_seeds(self.random_state, 1)[0])
        self.doc_topics_, self.labels_ = self._assign(texts, counts)
        self.closeness_ = closeness(counts, self.components_, self.labels_)
        return self

    def _new_vectorizer(self, default: TextVectorizer) -> TextVectorizer:
        """Return an unfitted copy of ``vectorizer``, or else of ``default``, that gives counts."""
        if not isinstance(self.vectorizer, TextVectorizer | None):
            raise InputError(f"vectorizer must be a TextVectorizer, not {self.vectorizer!r}.")
        return clone(self.vectorizer or default).set_params(weighting="counts")

    def _label(self, documents: Documents, doc_topics: np.ndarray) -> np.ndarray:
        return doc_topics.argmax(axis=1)

    def _check_size(self, counts: sparse.csr_matrix) -> None:
        check_topic_count(self.n_components, counts)

    def _check_texts(self, X: Any) -> list[str]:
        if sparse.issparse(X):
            raise InputError(f"{type(self).__name__} takes the texts themselves, not counts.")
        return as_texts(X)

    def _infer(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        texts = self._check_texts(X)
        return self._assign(texts, self.vectorizer_.transform(texts))

    def _assign(self, texts: list[str], counts: sparse.csr_matrix) -> tuple[np.ndarray, np.ndarray]:
        doc_topics, labels = np.zeros((len(texts), len(self.components_))), np.full(len(texts), -1)
        rows, documents = _non_empty(texts, counts)
        if len(rows):
            doc_topics[rows] = self._transform(documents)
            labels[rows] = self._label(documents, doc_topics[rows])
        return doc_topics, labels

    def _sequences(self, documents: Documents) -> list[list[str]]:
        """Return each document's words in order, as column numbers that no tokeniser will alter."""
        column_of = {word: str(column) for column, word in enumerate(self.vocabulary_)}
        tokenized = self.vectorizer_.tokenize(documents.texts)
        return [[column_of[word] for word in words if word in column_of] for words in tokenized]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags


class ClusterModel(TextModel):
    """A text model whose topics are clusters of document embeddings, found by UMAP and HDBSCAN.

    It finds their number itself. ``n_components`` is only an upper limit, or ``None``.

    Attributes
    ----------
    n_found_ : int
        The number of topics before any were merged.
    """

    min_topic_size: int

    def _check_size(self, counts: sparse.csr_matrix) -> None:
        if self.n_components is not None:
            check_whole(self, 1, "n_components")
        check_whole(self, 2, "min_topic_size")
        n_documents, needed = np.count_nonzero(counts.getnnz(axis=1)), 2 * self.min_topic_size
        if n_documents < max(needed, 16):  # UMAP looks at 15 neighbours
            raise InputError(
                f"{type(self).__name__} needs at least 16 non-empty documents, and twice "
                f"min_topic_size ({self.min_topic_size}), but there are {n_documents}."
            )

    def _no_clusters(self, documents: Documents) -> NoClustersError:
        return NoClustersError(
            f"{type(self).__name__} found no clusters: all {len(documents.texts):,} documents are "
            f"noise. Lower min_topic_size ({self.min_topic_size}), or give more documents."
        )


def _non_empty(texts: list[str], counts: sparse.csr_matrix) -> tuple[np.ndarray, Documents]:
    rows = np.flatnonzero(counts.getnnz(axis=1))
    return rows, Documents([texts[row] for row in rows], counts[rows].astype(np.float64))
