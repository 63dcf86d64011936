"""One model fitted at many K, once, for every criterion to read."""

from __future__ import annotations

import dataclasses
import functools
import itertools
import numbers
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from topicbook.errors import InputError
from topicbook.limits import MAX_TOPICS
from topicbook.models.base import TopicModel, check_topic_count
from topicbook.models.catalog import make_model
from topicbook.tasks import draw_seeds, run_tasks
from topicbook.text.weighting import weigh


class Fit(NamedTuple):
    """What the criteria need of one fit."""

    labels: np.ndarray
    top_words: list[list[str]]


@dataclasses.dataclass(repr=False, eq=False)
class Sweep:
    """Fits of one count model to one corpus. Each K is fitted when first asked for, and cached.

    Parameters
    ----------
    counts : sparse matrix, shape (n_documents, n_words)
        How often each word occurs in each document.
    model : a name from model_names(), or a count model
        The model to fit at each K. It must be one that takes counts.
    k_range : iterable of int, from 2 to 1,000
        The K that a criterion may choose.
    seed : int from 0
        The fit at a given K depends on this alone, not on the range or on ``n_jobs``.
    rows : ndarray of int, or None
        If ``counts`` is a sample, the rows of the corpus that it holds.
    n_documents : int from 1, or None
        If ``counts`` is a sample, the number of documents in the corpus.
    known : dict of int to fit
        The fits that have been made already, by their K. The sweep fills it as it goes.
    embed : callable, optional
        From rows of the corpus to their embeddings. Only the criterion "topic_map" calls it.
    """

    counts: sparse.csr_matrix
    model: str | TopicModel = "lda"
    k_range: Iterable[int] = range(2, 21)
    vocabulary: np.ndarray | None = None
    seed: int = 0
    n_jobs: int | None = -1
    known: dict[int, Fit] = dataclasses.field(default_factory=dict)
    rows: np.ndarray | None = None
    n_documents: int | None = None
    embed: Callable[[np.ndarray], np.ndarray] | None = None

    @classmethod
    def from_labels(cls, counts: sparse.csr_matrix, labels: Mapping[int, ArrayLike]) -> Sweep:
        """Wrap clusterings made elsewhere, one per K. The largest K serves only as K + 1.

        Parameters
        ----------
        labels : dict of int to array-like
            For each K, the cluster of each document.
        """
        known = {k: Fit(np.asarray(column), []) for k, column in labels.items()}
        return cls(counts, k_range=sorted(known)[:-1], known=known)

    @functools.cached_property
    def ks(self) -> list[int]:
        """The K to choose from: checked, and in order."""
        if not isinstance(self.k_range, Iterable):
            raise InputError(f"k_range takes several K, such as range(2, 21), not {self.k_range}.")
        ks = sorted(set(itertools.islice(self.k_range, 2 * MAX_TOPICS)))
        if not ks or not all(isinstance(k, numbers.Integral) and 2 <= k <= MAX_TOPICS for k in ks):
            found = f"is {self.k_range}" if ks else "is empty"
            raise InputError(
                f"K must be whole numbers from 2 to {MAX_TOPICS:,}; the range {found}."
            )
        return [int(k) for k in ks]

    @functools.cached_property
    def tfidf(self) -> sparse.csr_matrix:
        """The matrix that distances are taken on."""
        return weigh(self.counts)

    def fits(self, ks: Iterable[int]) -> dict[int, Fit]:
        """Return the fit at each of these K.

        Parameters
        ----------
        ks : iterable of int from 1
            The numbers of topics. They need not be in ``k_range``.
        """
        ks = list(ks)
        if missing := sorted(set(ks) - set(self.known), reverse=True):  # the longest fits first
            check_topic_count(missing[0], self.counts)
            models = [self.unfitted(k) for k in missing]
            fits = run_tasks(
                _fit,
                [(model,) for model in models],
                shared=(self.counts, self.vocabulary),
                label=f"{type(models[0]).__name__} at each K",
                n_jobs=self.n_jobs,
                threads=models[0].threaded,
            )
            self.known.update(zip(missing, fits, strict=True))
        return {k: self.known[k] for k in ks}

    def model_at(self, k: int) -> TopicModel:
        """Return the whole fitted model behind the fit at ``k``.

        Parameters
        ----------
        k : int from 1
            The number of topics.
        """
        return self.unfitted(k).fit(self.counts, vocabulary=self.vocabulary)

    def subsample(self, share: float, seed: int) -> Sweep:
        """Return a sweep over a random share of the documents. Given labels stay, fits do not.

        Parameters
        ----------
        share : float, above 0 and at most 1
            The share of the documents to keep.
        """
        n = self.counts.shape[0]
        rows = np.sort(np.random.default_rng(seed).permutation(n)[: round(share * n)])
        given = {k: Fit(fit.labels[rows], []) for k, fit in self.known.items() if not fit.top_words}
        part = dataclasses.replace(
            self, counts=self.counts[rows], k_range=self.ks, seed=seed, known=given
        )
        if len(rows) < n:
            part.rows = rows if self.rows is None else self.rows[rows]
            part.n_documents = self.n_documents or n
        return part

    def unfitted(self, k: int) -> TopicModel:
        """Return the model for ``k``, with its seed, before it is fitted.

        Parameters
        ----------
        k : int from 1
            The number of topics.
        """
        model = make_model(self.model)
        if model.takes != "counts":
            raise InputError(
                f"A sweep over K needs a count model; {type(model).__name__} takes texts."
            )
        return model.set_params(n_components=k, random_state=draw_seeds(self.seed, k)[-1])


def _fit(counts: sparse.csr_matrix, vocabulary: np.ndarray | None, model: TopicModel) -> Fit:
    model = make_model(model).fit(counts, vocabulary=vocabulary)
    return Fit(model.labels_.astype(np.int16), model.top_words(10))
