"""The replication of Voskergian et al. (2024), who select words by ensembles of topics."""

from topicbook.chapters.planted import planted_texts
from topicbook.classification.topic_selection import EnsembleTopicClassifier


def fingerprint() -> dict[str, float]:
    """Return a summary of the models' fits and of the ensemble's ranking, on planted topics."""
    texts, y = planted_texts(noise=0.7)
    models = ["LSI", "NMF", "FLSAW", "PLSA"]
    ensemble = EnsembleTopicClassifier(
        models, n_components=4, n_words=12, scoring="out-of-bag", random_state=0
    ).fit(texts, y % 2)
    figures = {
        name: float((model.doc_topics_**2).sum())
        for name, model in zip(models, ensemble.topic_models_, strict=True)
    }
    return figures | {"scores": ensemble.ranking_["score"].mean()}
