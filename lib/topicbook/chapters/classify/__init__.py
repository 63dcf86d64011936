"""The notebook classify beside a linear SVM and ASReview, on corpora that were set aside."""

import numpy as np

from topicbook.chapters.planted import planted_texts
from topicbook.classification.blend import BlendedClassifier
from topicbook.classification.screening import stopping_p_value
from topicbook.classification.topic_selection import EnsembleTopicClassifier


def fingerprint() -> dict[str, float]:
    """Return the classifiers' confidence on planted topics, and a p-value for stopping."""
    texts, y = planted_texts(4, 160, noise=0.75)
    blend, ensemble = (
        BlendedClassifier(None, random_state=0),
        EnsembleTopicClassifier(random_state=0),
    )
    fits = {"blend": (blend, y), "two classes": (blend, y == 0), "ENTM-TS": (ensemble, y)}
    figures = {
        name: float(model.fit(texts[:100], own[:100]).predict_proba(texts[100:]).max(axis=1).sum())
        for name, (model, own) in fits.items()
    }
    return figures | {"p": stopping_p_value(np.arange(300) % 100 < 10, 100, 20)}
