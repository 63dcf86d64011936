"""Plain classifiers without topics, to set every score beside."""

from dataclasses import dataclass
from typing import Any

from scipy import sparse
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from topicbook.classification.base import TextClassifier, TrainingSet
from topicbook.classification.topic_informed import seeded
from topicbook.errors import unknown
from topicbook.tasks import Seed
from topicbook.text.vectorizer import TextVectorizer

BASELINES = {
    "TF-IDF + linear SVM": lambda: make_pipeline(TfidfTransformer(), LinearSVC()),
    "naive Bayes": MultinomialNB,
    "largest class": DummyClassifier,
}


@dataclass(repr=False, eq=False)
class WordClassifier(TextClassifier):
    """Any scikit-learn classifier on the counts of all words."""

    classifier: Any

    def _default_vectorizer(self) -> TextVectorizer:
        return TextVectorizer(self.language, stop_words=self.stop_words)

    def _fit(self, train: TrainingSet) -> None:
        self.classifier_ = seeded(self.classifier, train.seed).fit(train.counts, train.y)

    def _features(self, documents: Any, counts: sparse.csr_matrix) -> sparse.csr_matrix:
        return counts


def make_baseline(name: str, language: str = "en", random_state: Seed = 0) -> WordClassifier:
    """Return "TF-IDF + linear SVM", "naive Bayes" or "largest class", untuned.

    Parameters
    ----------
    name : {"TF-IDF + linear SVM", "naive Bayes", "largest class"}
        The baseline. The last always predicts the class that has most training documents.
    """
    if name not in BASELINES:
        raise unknown("baseline", name, BASELINES)
    return WordClassifier(BASELINES[name](), language=language, random_state=random_state)
