"""The classifiers that take part, and the settings that each may try."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

from topicbook.chapters.classifier_contest.tuning import ByGroups, ByTopics, ByWeights, Contestant
from topicbook.classification.base import TextClassifier, TrainingSet
from topicbook.classification.blend import BlendedClassifier, chi_squared
from topicbook.classification.latent_topics import LatentTopicClassifier
from topicbook.classification.lean import LeanTopicClassifier, fit_linear
from topicbook.classification.topic_informed import TopicInformedClassifier, seeded
from topicbook.classification.topic_selection import (
    PAPER_SIZES,
    EnsembleTopicClassifier,
    TextNetTopicsClassifier,
)
from topicbook.errors import NoClustersError
from topicbook.text.passages import embed_whole
from topicbook.text.vectorizer import TextVectorizer

SVM, BOTH, LEAN = "TF-IDF + SVM", "TF-IDF and embeddings + SVM", "lean selector"
BASELINES = [SVM, "naive Bayes", "chi-squared", "embeddings + LR", BOTH]
PAPERS = ["indexing by LDA", "words + GSDMM", "words + LDA", "TextNetTopics", "ENTM-TS"]


@dataclass(repr=False, eq=False)
class Baseline(TextClassifier):
    """A classifier on the blend's stems, on its embeddings, or on both side by side.

    ``words`` is "tfidf", "counts", or None to leave the stems out.
    """

    classifier: Any
    words: str | None = "tfidf"
    embedding_model: str | None = None

    def transform(self, X: Any) -> Any:
        """Return what the classifier sees."""
        return self._features_of(X)

    def _default_vectorizer(self) -> TextVectorizer:
        return TextVectorizer(self.language, stop_words=self.stop_words, stem=True)

    def _fit(self, train: TrainingSet) -> None:
        self.tfidf_ = TfidfTransformer(sublinear_tf=True).fit(train.counts)
        features = self._features(train.documents, train.counts)
        self.classifier_ = seeded(self.classifier, train.seed).fit(features, train.y)

    def _features(self, documents: Any, counts: sparse.csr_matrix) -> Any:
        words = self.tfidf_.transform(counts) if self.words == "tfidf" else counts
        if not self.embedding_model:
            return words
        vectors = embed_whole(documents, self.embedding_model)
        return sparse.hstack([words, vectors], format="csr") if self.words else vectors


class ChiSquared(LeanTopicClassifier):
    """The lean selector's stems and classifier, with the words ranked by chi-squared."""

    def _fit(self, train: TrainingSet) -> None:
        counts, y = train.counts, train.y
        self.columns_ = np.argsort(-chi_squared(counts, y), kind="stable")[: self.n_words].tolist()
        self.words_ = self.vectorizer_.vocabulary_[self.columns_]
        self.classifier_ = fit_linear(self._scaled(counts, fit=True)[:, self.columns_], y)


class IndexingOrGuess(LatentTopicClassifier):
    """Indexing by LDA, which guesses the largest class if DBSCAN finds no cluster."""

    def _fit(self, train: TrainingSet) -> None:
        try:
            super()._fit(train)
        except NoClustersError:
            self.words_: list[str] = []
            self.classifier_ = DummyClassifier().fit(train.counts, train.y)

    def _features(self, documents: Any, counts: sparse.csr_matrix) -> Any:
        return counts if hasattr(self, "words_") else super()._features(documents, counts)


def contestants(embedding_model: str) -> dict[str, Contestant]:
    """Return the baselines, the papers' methods and ours, each with nine candidates."""
    svm, regression = LinearSVC(tol=1e-2), LogisticRegression(C=10, max_iter=500)
    costs, shares, parts, halfway = (1, 0.1, 10), (None, 0.5, 1), (0, 0.5, 1), (0.5, 0, 1)
    methods = {
        SVM: Contestant(Baseline(svm), "C", costs),
        "naive Bayes": Contestant(Baseline(MultinomialNB(), "counts"), "alpha", (1, 0.3, 0.1)),
        "chi-squared": Contestant(ChiSquared(150), "C", costs, halfway),
        "embeddings + LR": Contestant(
            Baseline(regression, None, embedding_model), "C", (10, 1, 100)
        ),
        BOTH: Contestant(Baseline(svm, "tfidf", embedding_model), "C", costs),
        "indexing by LDA": ByTopics(IndexingOrGuess(), "topics", (None, 50, 100)),
        "words + GSDMM": Contestant(TopicInformedClassifier("gsdmm"), "C", costs),
        "words + LDA": Contestant(TopicInformedClassifier("lda"), "C", costs),
        "TextNetTopics": ByGroups(TextNetTopicsClassifier(), "share of groups", shares),
        "ENTM-TS": ByGroups(
            EnsembleTopicClassifier(scoring="out-of-bag", **PAPER_SIZES), "share of groups", shares
        ),
        LEAN: Contestant(LeanTopicClassifier(), "C", costs, halfway),
        "blend without embeddings": ByWeights(BlendedClassifier(None), "evenness", parts),
        "blend": ByWeights(BlendedClassifier(embedding_model), "evenness", parts),
    }
    if not embedding_model:
        del methods["embeddings + LR"], methods[BOTH], methods["blend"]
    return methods
