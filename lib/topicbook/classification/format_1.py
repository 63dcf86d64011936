"""The blend as run folders of format 1 hold it, so that it predicts as it did then."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.preprocessing import normalize

from topicbook.classification.blend import BlendedClassifier
from topicbook.classification.latent_topics import index_by_topics
from topicbook.classification.views import first_characters
from topicbook.text.embeddings import embed


class Format1Blend(BlendedClassifier):
    """A fitted blend with that format's views. Its probabilities lean toward the rare classes."""

    is_calibrated = False
    tfidf_: Any
    letters_: Any

    def has_evidence(self, X: Any) -> np.ndarray:
        """It has a prediction for every document."""
        return np.ones(len(self.count_known_words(X)), dtype=bool)

    def _features(self, documents: Any, counts: sparse.csr_matrix) -> dict[str, Any]:
        views = dict.fromkeys(
            ["words", "telling words", "naive Bayes"], self.tfidf_.transform(counts)
        )
        views["topics"] = np.sqrt(index_by_topics(counts, self.topic_model_.components_))
        if self.letters_ is not None:
            views["letters"] = self.letters_.transform(first_characters(documents))
        if self.embedding_model_:
            views["embeddings"] = normalize(embed(documents, self.embedding_model_))
        return views

    def __sklearn_clone__(self) -> BlendedClassifier:
        return clone(BlendedClassifier(**self.get_params(deep=False)))
