"""TextNetTopics and ENTM-TS: classifiers that select whole topics of words.

Yousef and Voskergian (2022), TextNetTopics, Frontiers in Genetics 13; and the paper cited in
:mod:`topicbook.classification.word_groups`.
"""

import functools
import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from topicbook.classification import linear_groups, word_groups
from topicbook.classification.base import (
    TextClassifier,
    TrainingSet,
    default_topic_count,
    fit_topics,
)
from topicbook.errors import InputError
from topicbook.evaluation.folds import inner_folds
from topicbook.models.base import TopicModel, check_positive
from topicbook.text.languages import min_letters
from topicbook.text.vectorizer import TextVectorizer
from topicbook.text.weighting import weigh

WordLists = Mapping[str, Sequence[str]] | Sequence[Sequence[str]]
#: ENTM-TS's sizes where none is given: the paper's for its forests, and ours for linear scoring.
PAPER_SIZES: dict[str, Any] = {"n_words": 20, "group_size": 10, "max_groups": 10}
LINEAR_SIZES = {"n_words": 200, "group_size": 100, "max_groups": 1000}


def stem_vectorizer(language: str, stop_words: Any = True) -> TextVectorizer:
    """Return the paper's preprocessing: stems of three letters or more, in 1% of the documents."""
    return TextVectorizer(
        language, stop_words=stop_words, stem=True, min_length=min_letters(language), min_df=0.01
    )


class WordSelector(TransformerMixin, TextClassifier):
    """A classifier that keeps a few words, ``words_``, and can hand them to another."""

    words_: np.ndarray
    columns_: list[int]

    def transform(self, X: Any) -> sparse.csr_matrix:
        """Return the weight of each chosen word, as the classifier sees it."""
        return self._features_of(X)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probability of each class."""
        features = self._features_of(X)
        return self.classifier_.predict_proba(features)

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """Return the chosen words.

        Parameters
        ----------
        input_features : anything
            Ignored. It is there for scikit-learn's pipelines.
        """
        check_is_fitted(self, "classifier_")
        return self.words_

    def get_support(self, indices: bool = False) -> np.ndarray:
        """Return the chosen words as a mask or as positions.

        These refer to the columns given to ``fit``, or for texts to ``vectorizer_.vocabulary_``.

        Parameters
        ----------
        indices : bool
            Whether to return positions in place of a mask.
        """
        given = self.vectorizer_.counted_words_
        mask = pd.Index(self.vectorizer_.vocabulary_ if given is None else given).isin(self.words_)
        return np.flatnonzero(mask) if indices else mask

    def _used_counts(self, X: Any) -> sparse.csr_matrix:
        return self.vectorizer_.transform(X)[:, self.columns_]

    def _fit_models(self, models: Sequence[str | TopicModel], k: int, train: TrainingSet) -> None:
        if isinstance(models, str):
            raise InputError(f"topic_models takes a list of models, not {models!r}.")
        options = {"n_components": k, "random_state": train.seed}
        self.topic_models_ = [
            fit_topics(m, train.documents, train.counts, self.vectorizer_, **options)
            for m in models
        ]
        if models:
            self.topic_model_ = min(self.topic_models_, key=lambda model: model.signed)


@dataclass(repr=False, eq=False, kw_only=True)
class TopicSelector(WordSelector):
    """Rank groups of words, and classify with a forest on the words of the best few.

    How many groups to keep, up to ``max_groups``, is chosen out of bag, from training data alone.
    ``transform`` gives the relative frequencies of the chosen words, for any other classifier.

    Attributes
    ----------
    ranking_ : DataFrame
        One row per group, the best first: its score (macro F1, in per cent), its source topics,
        its words, the score of all groups down to it, and whether it was chosen.
    words_ : ndarray of str
        The chosen words.
    topic_models_ : list of TopicModel
        ``topic_model_`` is the first whose weights cannot be negative, if there is one.
    """

    n_components: int | None = None
    n_words: int | None = 20
    max_groups: int | None = 20
    groups: WordLists | None = None
    scoring: str = "out-of-bag"
    store_steps: bool = False
    n_jobs: int | None = -1

    @property
    def ranking_(self) -> pd.DataFrame:
        check_is_fitted(self, "classifier_")
        table = pd.DataFrame(self.ranked_groups_).rename(index=lambda row: row + 1)
        table["accumulated score"] = pd.Series(self.accumulated_scores_).rename(lambda row: row + 1)
        return table.assign(chosen=table.index <= self.n_groups_).rename_axis("rank")

    def staged_predict_proba(self, X: Any) -> Iterator[np.ndarray]:
        """Yield the class probabilities with the best group, with the best two, and so on."""
        check_is_fitted(self, "classifier_")
        if not self.store_steps:
            raise InputError("Only a classifier fitted with store_steps=True keeps every forest.")
        frequencies = weigh(self.vectorizer_.transform(X), "relative")
        for columns, forest in self.steps_:
            yield forest.predict_proba(frequencies[:, columns])

    def _default_vectorizer(self) -> TextVectorizer:
        words = stem_vectorizer(self.language, self.stop_words)
        return words.set_params(min_df=1, min_length=None) if self.scoring == "linear" else words

    def _size(self, name: str) -> int:
        if getattr(self, name) is None:
            return (LINEAR_SIZES if self.scoring == "linear" else PAPER_SIZES)[name]
        check_positive(self, name)
        return getattr(self, name)

    def _fit(self, train: TrainingSet) -> None:
        max_groups = self._size("max_groups")
        counts, y, linked, seed = train.counts, train.y, train.linked, train.seed
        if not inner_folds(y, linked, 2, seed):  # each class is one set, so none can be held out
            linked = np.arange(len(y))
        vocabulary, X = self.vectorizer_.vocabulary_, weigh(counts, "relative").tocsc()
        found = word_groups.as_groups(self._word_lists(train), vocabulary)
        refined = self._refine(X, y, found)
        ranked = word_groups.rank(X, y, linked, refined, self.scoring, seed, self.n_jobs)
        self.ranked_groups_ = [
            {
                "score": group.score,
                "sources": list(group.sources),
                "words": list(vocabulary[list(group.columns)]),
            }
            for group in ranked
        ]
        self.accumulated_scores_: list[float] = []
        self.steps_: list[tuple] = []
        way = linear_groups if self.scoring == "linear" else word_groups
        regression_on = functools.cache(lambda kept: linear_groups.fit_regression(X[:, kept], y))
        steps = way.accumulate(X, y, linked, ranked[:max_groups], seed)
        for n, (columns, forest, score) in enumerate(steps, 1):
            if self.store_steps:
                self.steps_.append((columns, forest or regression_on(tuple(columns))))
            if score > max(self.accumulated_scores_, default=-1):
                self.n_groups_, self.columns_, best_forest = n, columns, forest
            self.accumulated_scores_.append(score)
        self.classifier_ = best_forest or regression_on(tuple(self.columns_))
        self.words_ = vocabulary[self.columns_]

    def _word_lists(self, train: TrainingSet) -> Mapping[str, Sequence[str]]:
        n_words, k = self._size("n_words"), self.n_components
        if k is None:
            k = default_topic_count(train.y, train.counts)
            k = k if self.scoring == "linear" else min(20, k)
        self._fit_models(self._models() if self.groups is None else [], k, train)
        if self.groups is None:
            return word_groups.topic_lists(self.topic_models_, n_words)
        lists = self.groups
        if not isinstance(lists, Mapping):
            lists = {f"list {i}": words for i, words in enumerate(lists)}
        if self.vectorizer_.counted_words_ is not None:
            return lists
        tokenize = self.vectorizer_.tokenize  # the user's "cats" must find the stem "cat"
        return {name: [*words, *itertools.chain(*tokenize(words))] for name, words in lists.items()}

    def _features(self, documents: Any, counts: sparse.csr_matrix) -> sparse.csr_matrix:
        return weigh(counts, "relative")[:, self.columns_]

    def _models(self) -> Sequence[str | TopicModel]:
        raise NotImplementedError

    def _refine(
        self, X: sparse.csc_matrix, y: np.ndarray, found: list[word_groups.Group]
    ) -> list[word_groups.Group]:
        return found


@dataclass(repr=False, eq=False)
class TextNetTopicsClassifier(TopicSelector):
    """TextNetTopics: keep the topics of one model that best tell the classes apart.

    Parameters
    ----------
    topic_model : a name from model_names(), or a topic model
        The model whose topics are the groups of words.
    n_components : int from 1 to 1,000, optional
        The topics of each model. By default 20, or as many as a small corpus allows.
    n_words : int from 1
        The words to take from each topic.
    max_groups : int from 1
        The most topics to keep.
    groups : dict of name to words, or list of word lists, optional
        Your own groups, in place of topics.
    scoring : {"out-of-bag", "monte-carlo", "linear"}
        How a group is scored. The first two use forests. The second is the paper's, and takes five
        times as long as the first, which is the default. The third uses linear classifiers.
    store_steps : bool
        Keep the forest for every number of groups, for ``staged_predict_proba``.
    vectorizer : TextVectorizer, optional
        By default, stems of three letters or more that occur in 1% of the documents.
    n_jobs : int from 1, or -1 for all cores
        Groups at once, all cores by default. The result does not depend on it.

    Examples
    --------
    >>> texts, y = ["cats dogs today", "tax vote today"] * 5, ["home", "state"] * 5
    >>> own = {"time": ["today"], "pets": ["cats", "dogs"]}
    >>> TextNetTopicsClassifier(groups=own, random_state=0).fit(texts, y).words_.tolist()
    ['cat', 'dog']
    """

    topic_model: str | TopicModel = "lda"

    def _models(self) -> Sequence[str | TopicModel]:
        return [self.topic_model]


@dataclass(repr=False, eq=False)
class EnsembleTopicClassifier(TopicSelector):
    """ENTM-TS: pool the topics of several models, merge the similar, trim each, keep the best.

    The paper keeps at most a hundred words, for a forest, which is too few for short texts or many
    classes. So by default the groups are larger, there are more of them, and linear classifiers do
    the work. With any other ``scoring``, everything is as in the paper. The parameters not listed
    here are those of :class:`TextNetTopicsClassifier`.

    Parameters
    ----------
    topic_models : list of str or topic model
        The models whose topics are pooled.
    scoring : {"linear", "out-of-bag", "monte-carlo"}
        "linear", the default, chooses from all stems. It trims by chi-squared, scores by naive
        Bayes and classifies by logistic regression. The others use XGBoost and forests.
    threshold : float from 0 to 1
        The least Jaccard index at which two groups merge.
    n_rounds : int from 0
        The rounds of merging.
    n_words : int from 1, optional
        The words to take from each topic. By default 200 if linear, and otherwise 20.
    group_size : int from 1, optional
        The words that each group keeps. By default 100 if linear, and otherwise 10.
    max_groups : int from 1, optional
        The most groups to use. By default 1,000 if linear, and otherwise 10.

    Attributes
    ----------
    n_merges_ : int

    Examples
    --------
    >>> texts, y = ["cats dogs pets", "tax vote law"] * 5, ["home", "state"] * 5
    >>> EnsembleTopicClassifier(random_state=0).fit(texts, y).predict(["tax law vote"]).tolist()
    ['state']
    """

    topic_models: Sequence[str | TopicModel] = ("lsi", "nmf", "lda")
    _: KW_ONLY
    threshold: float = 0.7
    n_rounds: int = 3
    scoring: str = "linear"
    n_words: int | None = None
    group_size: int | None = None
    max_groups: int | None = None

    def _models(self) -> Sequence[str | TopicModel]:
        return self.topic_models

    def _refine(
        self, X: sparse.csc_matrix, y: np.ndarray, found: list[word_groups.Group]
    ) -> list[word_groups.Group]:
        check_positive(self, "threshold")
        merged = word_groups.merge(found, self.threshold, self.n_rounds)
        self.n_merges_ = len(found) - len(merged)
        if self.scoring == "linear":
            return linear_groups.trim(X, y, merged, self._size("group_size"))
        return word_groups.trim(X, y, merged, self._size("group_size"), self.n_jobs)
