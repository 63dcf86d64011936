"""TopicMap: topics as communities in a graph of the documents' nearest neighbours."""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse, special
from sklearn.utils.validation import check_is_fitted

from topicbook.errors import InputError
from topicbook.models.base import check_topic_count
from topicbook.models.communities import Hierarchy, stability
from topicbook.models.neighbours import Vectors, VectorSpace, link, nearest_neighbours
from topicbook.models.structure import words_keep_together
from topicbook.models.text_model import TextModel
from topicbook.models.topic_tree import TopicTree
from topicbook.tasks import draw_seeds
from topicbook.text.passages import choose_encoder, embed_whole
from topicbook.text.recognise import check_english
from topicbook.text.terms import count_terms
from topicbook.text.vectorizer import TextVectorizer
from topicbook.text.words import LETTER
from topicbook.waits import waiting

FEWEST_TEXTS, N_REPEATS = 10, 4
#: The graph holds at most so many texts, drawn at random. All others join the nearest topic.
GRAPH_SIZE = 10_000
#: In ``transform``, a topic weighs e times less for every step of this size in similarity.
TEMPERATURE = 0.03


@dataclass(repr=False, eq=False)
class TopicMap(TextModel):
    """The topic model to start with. It finds the number of topics, and names them.

    Each text is linked to the 30 that are most like it, in meaning and in words. The topics are the
    densely linked communities of that graph. Every text then goes to the topic with the nearest
    centre, so ``predict`` agrees with the fit, and there is no class for noise. Only a text without
    words gets -1. Topics are numbered from the largest down.

    Parameters
    ----------
    n_components : int from 1 to 1,000, optional
        The number of topics. By default the model chooses it.
    language : str, a two-letter code, optional
        By default the texts are taken for English, and refused if they are not.
    stop_words : bool, collection of str or path
        As in :class:`TextVectorizer`. By default the language's own.
    embedding_model : str, a name or a folder or "auto", or None
        The encoder of meaning: a hub name or a folder. The default, "auto", is a small encoder for
        English that is fetched once, and otherwise a multilingual one, which needs the neural
        extra. ``None`` uses the words alone, and needs no connection.
    vectorizer : TextVectorizer, optional
        By default, all stems. One of your own replaces ``language`` and ``stop_words``.
    random_state : int, Generator or None
        Fixes every random step. By default each fit draws afresh.

    Attributes
    ----------
    names_ : list of str
        A short name for each topic. No two are the same.
    stability_ : ndarray, shape (n_topics,)
        From 0 to 1: how well each topic's documents stay together when the communities are found
        again in random three quarters of the graph.
    closeness_ : ndarray, shape (n_documents,)
        How well each document fits its topic: its similarity to the centre, at most 1.
    has_structure_ : bool
        False if words keep together no more than by chance. The topics are then arbitrary.
    levels_ : DataFrame
        Each training document's broad topic, topic and fine topic, with their names.
    scores_ : DataFrame
        How good each number of topics is.
    vocabulary_, components_ : ndarray
        The words and phrases as they are written, and how strongly each sets each topic apart.

    Examples
    --------
    >>> pets, laws = "cat dog fish bird mouse".split(), "tax vote law court senate".split()
    >>> texts = [f"{a} {b}" for theme in (pets, laws) for a in theme for b in theme if a < b]
    >>> model = TopicMap(embedding_model=None, random_state=0).fit(texts)
    >>> len(model.names_), model.predict(["my cat", "a dog", "the law"]).tolist()
    (2, [0, 0, 1])
    """

    n_components: int | None = None
    _: KW_ONLY
    language: str | None = None
    stop_words: Any = True
    embedding_model: str | None = "auto"

    @waiting("Finding the topics")
    def fit(self, X: Any, y: object = None) -> Self:
        """Fit to a collection of texts. Copies of a text count once toward the graph.

        Parameters
        ----------
        y : anything
            Ignored. It is there for scikit-learn's pipelines.
        """
        texts = self._check_texts(X)
        seed, *other_seeds = draw_seeds(self.random_state, 1 + N_REPEATS)
        counts, rows = self._prepare(texts)
        distinct = pd.Series(rows, [texts[row] for row in rows]).sort_index(kind="stable")
        distinct = distinct[~distinct.index.duplicated()].to_numpy()
        if len(distinct) < max(FEWEST_TEXTS, self.n_components or 0):
            raise InputError(
                f"TopicMap needs at least {max(FEWEST_TEXTS, self.n_components or 0)} different "
                f"texts with words, but there are {len(distinct)}."
            )
        chosen = distinct[
            np.sort(np.random.default_rng(seed).permutation(len(distinct))[:GRAPH_SIZE])
        ]
        embeddings, in_graph = self._embed(texts, rows), np.searchsorted(rows, chosen)
        self.space_ = VectorSpace().fit(
            counts[chosen], None if embeddings is None else embeddings[in_graph], seed
        )
        vectors = self.space_.transform(counts[rows], embeddings)

        neighbours = nearest_neighbours(vectors[in_graph])
        wanted = self.n_components or 2
        hierarchy = Hierarchy(vectors[in_graph], link(neighbours), seed, at_least=2 * wanted)
        scores = hierarchy.scores(neighbours, has_encoder=embeddings is not None)
        self._scores = scores.to_dict("tight")  # a saved model cannot hold a DataFrame
        terms, self.vocabulary_ = count_terms(self.vectorizer_, texts)
        self.tree_ = TopicTree().fit(hierarchy, scores["score"], self.n_components, vectors)
        self.doc_topics_, self.fine_labels_, self.closeness_ = self._place(
            len(texts), rows, vectors
        )
        self.labels_ = self.tree_.topic_of(self.fine_labels_)
        self.tree_.learn_words(terms, self.vocabulary_, self.fine_labels_)

        self.components_ = self.tree_.word_scores(self.tree_.topic_of_fine_)
        self.names_ = self.tree_.names_
        repeats = hierarchy.repeats(len(self.names_), other_seeds)
        self.stability_ = stability(self.labels_[chosen], len(self.names_), repeats)
        self.has_structure_ = words_keep_together(counts[chosen], seed)
        return self

    @property
    def scores_(self) -> pd.DataFrame:
        return pd.DataFrame.from_dict(self._scores, "tight")

    @property
    def levels_(self) -> pd.DataFrame:
        return self.levels()

    def levels(self, X: Any = None, names: Sequence[str] | None = None) -> pd.DataFrame:
        """Return each document's broad topic, topic and fine topic, their names, and its "fit".

        Parameters
        ----------
        X : collection of str, optional
            New texts. By default the table is of the training documents.
        names : list of str, optional
            Your own name for each topic. Topics that you give one name are merged.
        """
        check_is_fitted(self, "tree_")
        fine, fit = (self.fine_labels_, self.closeness_) if X is None else self._place_texts(X)[1:]
        table = self.tree_.table(names).reindex(fine).reset_index(drop=True)
        numbers = dict.fromkeys(["broad_topic", "topic", "fine_topic"], -1)
        table = table.fillna(numbers).astype(dict.fromkeys(numbers, int))
        return table.assign(fit=np.where(fine >= 0, fit, np.nan))

    def top_documents(self, n: int = 5) -> list[list[int]]:
        """Return the rows of the ``n`` training documents that are most typical of each topic.

        Parameters
        ----------
        n : int from 1
            How many to return for each topic.
        """
        check_is_fitted(self, "tree_")
        return [typical(self.labels_ == t, self.closeness_, n) for t in range(len(self.names_))]

    def vectors(self, X: Any) -> Vectors:
        """Return the vectors by which texts are compared. The texts must have words."""
        check_is_fitted(self, "space_")
        texts = self._check_texts(X)
        embeddings = self._embed(texts, range(len(texts)))
        return self.space_.transform(self.vectorizer_.transform(texts), embeddings)

    def _prepare(self, texts: list[str]) -> tuple[sparse.csr_matrix, np.ndarray]:
        """Check the settings, and return the word counts and the rows of the texts with words."""
        if self.language is None and self.vectorizer is None:
            check_english(texts)
        default = TextVectorizer(self.language or "en", stop_words=self.stop_words, stem=True)
        self.vectorizer_ = self._new_vectorizer(default)
        self.embedding_model_ = choose_encoder(self.embedding_model, self.vectorizer_.language)
        counts = self.vectorizer_.fit_transform(texts)
        if self.n_components is not None:
            check_topic_count(self.n_components, counts)
        return counts, self._with_words(texts, counts)

    def _with_words(self, texts: list[str], counts: sparse.csr_matrix) -> np.ndarray:
        """An encoder reads any word. Without one, a text needs a word of the vocabulary."""
        if self.embedding_model_ is None:
            return np.flatnonzero(counts.getnnz(axis=1))
        return np.flatnonzero([LETTER.search(text) is not None for text in texts])

    def _embed(self, texts: list[str], rows: Iterable[int]) -> np.ndarray | None:
        if self.embedding_model_ is None:
            return None
        return embed_whole([texts[row] for row in rows], self.embedding_model_)

    def _infer(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        weights, fine, _ = self._place_texts(X)
        return weights, self.tree_.topic_of(fine)

    @waiting("Placing the texts in the topics")
    def _place_texts(self, X: Any) -> tuple[np.ndarray, ...]:
        texts = self._check_texts(X)
        counts = self.vectorizer_.transform(texts)
        rows = self._with_words(texts, counts)
        vectors = (
            self.space_.transform(counts[rows], self._embed(texts, rows)) if len(rows) else None
        )
        return self._place(len(texts), rows, vectors)

    def _place(self, n: int, rows: np.ndarray, vectors: Vectors | None) -> tuple[np.ndarray, ...]:
        """Return the topic weights, fine topic and fit of n texts, of which ``rows`` have words."""
        weights = np.zeros((n, self.tree_.topic_of_fine_.max() + 1))
        fine, fit = np.full(n, -1), np.zeros(n)
        if vectors is not None:
            similarities, fine[rows] = self.tree_.place(vectors)
            weights[rows] = special.softmax(similarities / TEMPERATURE, axis=1)
            fit[rows] = similarities.max(axis=1)
        return weights, fine, fit


def typical(is_member: Any, fit: Any, n: int) -> list[int]:
    """Return the rows of the ``n`` members that fit best. Copies fit alike, and count once."""
    rows = np.flatnonzero(is_member)
    first_of_each = np.unique(-np.asarray(fit)[rows].round(9), return_index=True)[1]
    return rows[first_of_each[:n]].tolist()
