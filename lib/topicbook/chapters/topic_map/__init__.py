"""TopicMap beside BERTopic, Topeax, LDA and NMF, on corpora that were set aside."""

import numpy as np

from topicbook.chapters.planted import planted_texts
from topicbook.models.topic_map import TopicMap


def fingerprint() -> dict[str, float]:
    """Return a summary of a fit to planted topics, from the words alone."""
    model = TopicMap(embedding_model=None, random_state=0).fit(planted_texts(5, 300, 12)[0])
    return {
        "topics": len(model.names_),
        "best score": model.scores_["score"].max(),
        "fit": model.closeness_.mean(),
        "top words": np.sort(model.components_)[:, -10:].mean(),
    }
