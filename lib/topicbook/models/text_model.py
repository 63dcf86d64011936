"""Base classes for the models that are fitted to texts instead of word counts."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.utils import Tags

from topicbook.errors import InputError
from topicbook.models.base import TopicModel, check_topic_count, closeness
from topicbook.tasks import Seed, draw_seeds
from topicbook.text.embeddings import embed
from topicbook.text.passages import choose_encoder
from topicbook.text.recognise import check_english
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
    #: The size of the vocabulary when no ``vectorizer`` is given.
    _max_words: ClassVar[int | None] = None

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
        self.vectorizer_ = self._new_vectorizer(TextVectorizer(max_words=self._max_words))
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


class EncoderModel(TextModel):
    """A text model that reads sentence embeddings.

    Attributes
    ----------
    embedding_model_ : str
        The encoder that ``embedding_model`` stood for.
    """

    embedding_model: str

    def _choose_encoder(self, documents: Documents) -> None:
        # A vectorizer's language is also "en" by default, and for a language without rules.
        is_english = self.vectorizer_.language == "en" and _looks_english(documents.texts)
        encoder = choose_encoder(self.embedding_model, "en" if is_english else "other")
        if encoder is None:
            raise InputError(f"{type(self).__name__} needs an embedding_model, such as 'auto'.")
        self.embedding_model_ = encoder

    def _embed(self, texts: list[str]) -> np.ndarray:
        # A model saved by version 0.1 has only the parameter.
        return embed(texts, getattr(self, "embedding_model_", self.embedding_model))


def _looks_english(texts: list[str]) -> bool:
    try:
        check_english(texts)
    except InputError:
        return False
    return sum(len(text.encode("ascii", "ignore")) for text in texts) > 0.9 * sum(map(len, texts))


def _non_empty(texts: list[str], counts: sparse.csr_matrix) -> tuple[np.ndarray, Documents]:
    rows = np.flatnonzero(counts.getnnz(axis=1))
    return rows, Documents([texts[row] for row in rows], counts[rows].astype(np.float64))
