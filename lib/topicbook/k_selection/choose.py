"""From texts to a number of topics in one call."""

import functools
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import clone

from topicbook.errors import InputError, unknown
from topicbook.k_selection.communities import topic_map
from topicbook.k_selection.consensus import consensus
from topicbook.k_selection.criteria import Choice, aicdr, aqdeb, elbow
from topicbook.k_selection.dbscan import dbscan
from topicbook.k_selection.stability import stability
from topicbook.k_selection.sweep import Sweep
from topicbook.limits import MAX_TOPICS
from topicbook.models.base import TopicModel, most_topics
from topicbook.tasks import Seed, draw_seeds
from topicbook.text.passages import choose_encoder, embed_whole
from topicbook.text.tokens import as_texts
from topicbook.text.vectorizer import TextVectorizer

CRITERIA: dict[str, Callable[[Sweep], Choice]] = {
    "consensus": consensus,
    "aicdr": aicdr,
    "elbow": elbow,
    "aqdeb": aqdeb,
    "stability": stability,
    "dbscan": dbscan,
    "topic_map": topic_map,
}


def choose_k(
    documents: Any,
    k_range: Iterable[int] | None = None,
    *,
    criterion: str = "consensus",
    **options: Any,
) -> Choice:
    """Choose the number of topics of a corpus.

    Parameters
    ----------
    documents : list of str, or sparse counts
        The texts, or their word counts with a row for each.
    k_range : iterable of int from 2 to 1,000, optional
        The K to choose from. By default 2 to 30, or to a fifth of the documents if that is less.
    criterion : {"consensus", "aicdr", "elbow", "aqdeb", "stability", "dbscan", "topic_map"}
        The first, which is the default, and the last are our own. The others are the papers'. Only
        "topic_map" uses an encoder, and so may need a connection once.
    **options : parameters of make_sweep
        ``model``, ``language``, ``random_state`` and the rest of :func:`make_sweep`.

    Examples
    --------
    >>> texts = ["cats dogs pets", "tax vote law", "rain wind storm"] * 10
    >>> choose_k(texts, random_state=0).best_k
    3
    """
    if criterion.lower() not in CRITERIA:
        raise unknown("criterion", criterion, CRITERIA)
    return CRITERIA[criterion.lower()](make_sweep(documents, k_range, **options))


def make_sweep(
    documents: Any,
    k_range: Iterable[int] | None = None,
    *,
    model: str | TopicModel = "lda",
    language: str = "en",
    vectorizer: TextVectorizer | None = None,
    vocabulary: ArrayLike | None = None,
    embedding_model: str | None = "auto",
    max_documents: int = 50_000,
    random_state: Seed = 0,
    n_jobs: int | None = -1,
) -> Sweep:
    """Prepare a sweep over K, which any number of criteria can then read.

    Parameters
    ----------
    documents : list of str, or sparse counts
        The texts, or their word counts with a row for each.
    k_range : iterable of int from 2 to 1,000, optional
        The K to choose from. By default 2 to 30, or to a fifth of the documents if that is less.
    model : str or count model
        The model to fit at each K. By default LDA.
    language : str, a two-letter code
        The language of the texts.
    vectorizer : TextVectorizer, optional
        By default, words of ``language`` that occur in two documents or more.
    vocabulary : array-like of str, optional
        The word of each column, when ``documents`` are counts.
    embedding_model : str, a name or a folder or "auto", or None
        The encoder for the criterion "topic_map", as in :class:`TopicMap`. Counts have none.
    max_documents : int from 1
        Of a larger corpus, the sweep holds a random sample of this size, and a choice says so.
    n_jobs : int from 1, or -1 for all cores
        Fits at once, all cores by default. The result does not depend on it.
    """
    words = TextVectorizer(language, min_df=2) if vectorizer is None else clone(vectorizer)
    is_counted = sparse.issparse(documents) or vocabulary is not None
    texts = documents if is_counted else as_texts(documents)
    counts = words.set_params(weighting="counts").fit_transform(texts, vocabulary=vocabulary)
    if k_range is None:
        k_range = range(2, 1 + min(30, max(4, counts.shape[0] // 5), most_topics(counts) - 1))
    sweep = Sweep(counts, model, k_range, words.vocabulary_, draw_seeds(random_state, 1)[0], n_jobs)
    encoder = choose_encoder(embedding_model, words.language)
    if encoder and not is_counted:
        sweep.embed = functools.partial(_embed_rows, texts, encoder)
    return sweep.subsample(min(1, max_documents / counts.shape[0]), sweep.seed)


def _embed_rows(texts: list[str], encoder: str, rows: np.ndarray) -> np.ndarray:
    return embed_whole([texts[row] for row in rows], encoder)


def range_of_k(counts: sparse.csr_matrix, k_min: int = 2, k_max: int = 0) -> range:
    """Return the K from ``k_min`` to ``k_max``, or refuse a range that the counts cannot carry.

    Without ``k_max`` the range ends at 20, or sooner for a small corpus.

    Parameters
    ----------
    k_min : int from 2
        The smallest K.
    k_max : int from k_min + 2, or 0
        The largest K. With 0 it is chosen to suit the corpus.
    """
    most = min(MAX_TOPICS, int(0.8 * most_topics(counts))) - 1  # samples are fitted too, and K + 1
    k_max = k_max or max(k_min + 2, min(20, most // 3))
    if k_max > most:
        raise InputError(
            f"The corpus is too small for k_max = {k_max:,}: its {counts.shape[0]:,} documents and "
            f"{counts.shape[1]:,} words allow {most:,}, and the limit is {MAX_TOPICS:,} topics. "
            "Lower k_max or min_count."
        )
    if k_max < k_min + 2:
        raise InputError("The criteria need three values of K or more: raise k_max.")
    return range(k_min, k_max + 1)
