"""Word counts joined to a topic vector, under any classifier.

Glazkova (2021), Using topic modeling to improve the quality of age-based text classification.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import TransformerMixin, clone
from sklearn.linear_model import LogisticRegression
from sklearn.utils.metaestimators import available_if

from topicbook.classification.base import TextClassifier, TrainingSet, fit_topics
from topicbook.models.base import TopicModel, most_topics
from topicbook.models.bertopic import BERTopic
from topicbook.models.catalog import make_model
from topicbook.text.languages import min_letters
from topicbook.text.vectorizer import TextVectorizer


def seeded(classifier: Any, seed: int) -> Any:
    """Return a copy of any estimator, with ``seed`` for each random state that is unset."""
    unset = [
        k for k, v in classifier.get_params().items() if k.endswith("random_state") and v is None
    ]
    return clone(classifier).set_params(**dict.fromkeys(unset, seed))


def topic_model_grid(
    models: Mapping[str, TopicModel], ks: list[int], min_topic_sizes: list[int]
) -> dict[str, TopicModel]:
    """Return each model at each K, under names such as "LDA 25".

    BERTopic finds K itself, so it is varied by the size of its smallest topic instead.

    Parameters
    ----------
    models : dict of str to topic model
        The unfitted models, by name.
    ks : list of int from 1
        The numbers of topics to try.
    min_topic_sizes : list of int from 2
        The values of BERTopic's ``min_topic_size`` to try.
    """
    grid: dict[str, TopicModel] = {}
    for name, model in models.items():
        if isinstance(model, BERTopic):
            grid |= {f"{name} {n}": make_model(model, min_topic_size=n) for n in min_topic_sizes}
        else:
            grid |= {f"{name} {k}": make_model(model, n_components=k) for k in ks}
    return grid


@dataclass(repr=False, eq=False)
class TopicInformedClassifier(TransformerMixin, TextClassifier):
    """Classify documents by their most frequent words and their topic weights together.

    Parameters
    ----------
    topic_model : str, topic model or None
        A name gets 50 topics, or as many as a small corpus allows. An estimator keeps its own.
        With ``None`` the classifier sees the words alone, which shows what the topics add.
    classifier : estimator, optional
        Any scikit-learn classifier of sparse input; by default logistic regression.
    vectorizer : TextVectorizer, optional
        By default, the 5,000 most frequent words of ``language``, of three letters or more.

    Examples
    --------
    >>> texts, y = ["cats dogs pets", "tax vote law"] * 5, ["home", "state"] * 5
    >>> TopicInformedClassifier(random_state=0).fit(texts, y).predict(["a new tax"]).tolist()
    ['state']
    """

    topic_model: str | TopicModel | None = "gsdmm"
    classifier: Any = None

    @available_if(lambda self: self.classifier is None or hasattr(self.classifier, "predict_proba"))
    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probability of each class, if the classifier gives one."""
        features = self._features_of(X)
        return self.classifier_.predict_proba(features)

    def transform(self, X: Any) -> sparse.csr_matrix:
        """Return what the classifier sees: the word counts, and then the topic weights.

        Other classifiers can be trained on this matrix, without fitting the topics again.
        """
        return self._features_of(X)

    def _default_vectorizer(self) -> TextVectorizer:
        options: dict[str, Any] = {"min_length": min_letters(self.language), "max_words": 5000}
        return TextVectorizer(self.language, stop_words=self.stop_words, **options)

    def _fit(self, train: TrainingSet) -> None:
        self.topic_vectorizer_, topics = self.vectorizer_, np.empty((len(train.y), 0))
        if self.topic_model is not None:
            model = seeded(make_model(self.topic_model), train.seed)
            if isinstance(self.topic_model, str) and model.n_components:
                model.n_components = min(50, most_topics(train.counts))
            # The topic model sees all words, and a model of counts sees frequent pairs too.
            words = self.topic_vectorizer_ = clone(self.vectorizer_)
            words.set_params(max_words=None, collocations=model.takes == "counts")
            counts = words.fit_transform(
                train.documents, vocabulary=self.vectorizer_.counted_words_
            )
            self.topic_model_ = fit_topics(model, train.documents, counts, words)
            topics = self.topic_model_.doc_topics_
        default = LogisticRegression(solver="newton-cg", tol=1e-5)
        classifier = seeded(default if self.classifier is None else self.classifier, train.seed)
        self.classifier_ = classifier.fit(_side_by_side(train.counts, topics), train.y)

    def _topic_counts(self, X: Any) -> sparse.csr_matrix:
        return self.topic_vectorizer_.transform(X)

    def _features(self, documents: Any, counts: sparse.csr_matrix) -> sparse.csr_matrix:
        if self.topic_model is None:
            return counts.astype(np.float64)
        return _side_by_side(counts, self.topic_weights(documents))


def _side_by_side(counts: sparse.csr_matrix, topics: np.ndarray) -> sparse.csr_matrix:
    topics = np.where(np.abs(topics) < 1e-9, 0, topics)  # most of GSDMM's, which only cost time
    return sparse.hstack([counts, sparse.csr_matrix(topics)], format="csr", dtype=np.float64)
