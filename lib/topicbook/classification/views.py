"""The ways in which the blend's members see a document. None of them depends on the labels."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.feature_extraction.text import TfidfTransformer, TfidfVectorizer
from sklearn.preprocessing import StandardScaler, normalize

from topicbook.classification.latent_topics import index_by_topics
from topicbook.text.passages import embed_whole
from topicbook.text.style import measure_style

#: Each part's share of the view "together". They were set on the development reviews.
SHARES = {"words": 0.15, "pairs": 0.45, "letters": 0.28, "embeddings": 0.1, "style": 0.02}


class CompactTfidf(TfidfVectorizer):
    """TF-IDF that saves its vocabulary as one string. Entry by entry, skops would take minutes."""

    def __getstate__(self) -> dict[str, Any]:
        in_order = sorted(self.vocabulary_, key=self.vocabulary_.__getitem__)
        return dict(super().__getstate__()) | {"vocabulary_": "\n".join(in_order)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        columns = {term: n for n, term in enumerate(state["vocabulary_"].split("\n"))}
        super().__setstate__(state | {"vocabulary_": columns})


@dataclass(repr=False, eq=False)
class Views(BaseEstimator):
    """Turn documents into a matrix for each of the blend's members.

    Documents that come as counts have only their words and topics.

    Parameters
    ----------
    together : bool
        Give all the views side by side in one matrix, and the style alone in another.
    """

    language: str
    embedding_model: str | None
    together: bool

    def fit_transform(
        self, documents: Any, counts: sparse.csr_matrix, topics: np.ndarray
    ) -> dict[str, Any]:
        """Learn how rare each word and run of letters is, and the usual meaning and style."""
        self.topics_, self.tfidf_ = topics, TfidfTransformer(sublinear_tf=True).fit(counts)
        self.readers_: dict[str, TfidfVectorizer] = {}
        if sparse.issparse(documents):
            return self._combine({}, counts)
        lengths = (1, 2) if self.language == "zh" else (4, 4)
        self.readers_["letters"] = _reader(analyzer="char_wb", ngram_range=lengths)
        if self.together and self.language != "zh":
            self.readers_["pairs"] = _reader(ngram_range=(1, 2), token_pattern=r"\w+")
        raw = self._read(documents, TfidfVectorizer.fit_transform)
        self.style_ = StandardScaler().fit(raw["style"])
        if self.embedding_model:
            self.mean_ = raw["embeddings"].mean(axis=0)
        return self._combine(raw, counts)

    def transform(self, documents: Any, counts: sparse.csr_matrix) -> dict[str, Any]:
        """Return each view of these documents by its name."""
        raw = self._read(documents, TfidfVectorizer.transform) if self.readers_ else {}
        return self._combine(raw, counts)

    def _read(self, texts: list[str], apply: Callable) -> dict[str, Any]:
        """Return what comes from the texts themselves, with ``apply`` called on each reader."""
        openings = first_characters(texts)
        raw = {name: apply(r, openings).sorted_indices() for name, r in self.readers_.items()}
        raw["style"] = measure_style(texts)
        if self.embedding_model:
            raw["embeddings"] = embed_whole(texts, self.embedding_model)
        return raw

    def _combine(self, raw: dict[str, Any], counts: sparse.csr_matrix) -> dict[str, Any]:
        views = {"words": self.tfidf_.transform(counts)} | raw
        if "style" in raw:
            style = self.style_.transform(raw["style"]).clip(-3, 3)
            views["style"] = style / np.sqrt(style.shape[1])
        if "embeddings" in raw:
            views["embeddings"] = normalize(raw["embeddings"] - self.mean_)
        if not self.together:
            topics = np.sqrt(index_by_topics(counts, self.topics_))
            return views | {
                "telling words": views["words"],
                "naive Bayes": views["words"],
                "topics": topics,
            }
        total = sum(SHARES[name] for name in views)
        parts = [sparse.csr_matrix(np.sqrt(SHARES[n] / total) * view) for n, view in views.items()]
        style_alone = {"style": views["style"]} if "style" in views else {}
        return {"together": sparse.hstack(parts, format="csr")} | style_alone

    def knows_letters(self, texts: list[str]) -> np.ndarray:
        """Tell for each text whether it has a run of letters that was seen in ``fit``."""
        return self.readers_["letters"].transform(first_characters(texts)).getnnz(axis=1) > 0


def _reader(**settings: Any) -> TfidfVectorizer:
    return CompactTfidf(sublinear_tf=True, max_features=100_000, **settings)


def first_characters(texts: list[str]) -> list[str]:
    """Return the first 3,000 characters of each text, in one Unicode form."""
    return [unicodedata.normalize("NFKC", text)[:3000] for text in texts]
