"""Every way of choosing K that the contest compares, each applied to one task."""

import dataclasses
import importlib.util
import time
import warnings
from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import sparse, special
from sklearn.metrics import silhouette_score
from sklearn.metrics.pairwise import cosine_distances, cosine_similarity

from topicbook.corpus.base import Corpus
from topicbook.errors import NoClustersError
from topicbook.evaluation.scores import clustering_scores
from topicbook.extras import has_neural
from topicbook.k_selection import consensus
from topicbook.k_selection.choose import CRITERIA, make_sweep
from topicbook.k_selection.criteria import Choice
from topicbook.k_selection.signals import signals
from topicbook.k_selection.structure import has_structure, shuffled, structure_ratio
from topicbook.k_selection.sweep import Fit, Sweep
from topicbook.models.base import TopicModel, most_topics
from topicbook.models.bertopic import BERTopic
from topicbook.models.coherence import npmi
from topicbook.models.gsdmm import GSDMM
from topicbook.text.vectorizer import TextVectorizer
from topicbook.text.weighting import token_lists

#: Our criterion, and a yardstick that is no contestant: the K whose clusters best match the labels.
OURS, PEEK = "consensus", "peeking at the labels"
#: The K that slow contestants try.
COARSE = [2, 3, 4, 6, 8, 11, 15, 20, 25, 30]


def _sweep(task: Corpus, k_max: int, seed: int) -> Sweep:
    return make_sweep(
        task.documents,
        range(2, k_max + 1),
        vectorizer=TextVectorizer(task.language, stop_words=task.stop_words, min_df=2),
        vocabulary=task.vocabulary,
        random_state=seed,
        n_jobs=1,
    )


def _bags(sweep: Sweep) -> list[list[str]]:
    return [bag for bag in token_lists(sweep.counts, sweep.vocabulary) if bag]


def terms(k_max: int, seed: int, task: Corpus) -> pd.DataFrame:
    """Return what our weights multiply, at each K, and whether the task has any structure."""
    sweep = _sweep(task, k_max, seed)
    found = consensus.terms(signals(sweep)).reset_index()
    return found.assign(has_structure=has_structure(sweep.counts, sweep.seed))


def structure(seed: int, task: Corpus) -> pd.DataFrame:
    """Return whether we see structure in a task, and in the same with its words shuffled."""
    counts = _sweep(task, 2, seed).counts
    ratios = {"as written": counts, "words shuffled": shuffled(counts, seed + 1)}
    rows = [(name, structure_ratio(X, seed)) for name, X in ratios.items()]
    return pd.DataFrame(rows, columns=["text", "ratio"])


def _pairs(matrix: np.ndarray) -> float:
    return float(matrix[~np.eye(len(matrix), dtype=bool)].mean())


def _cao_juan(model: TopicModel) -> float:
    """Cao et al. (2009): topics should have a low mean cosine."""
    return -_pairs(cosine_similarity(model.components_))


def _deveaud(model: TopicModel) -> float:
    """Deveaud et al. (2014): topics should have a high mean symmetric divergence."""
    cross = model.components_ @ np.log(model.components_).T
    return _pairs(cross.diagonal()[:, None] - cross)


def _arun(model: TopicModel, lengths: np.ndarray) -> float:
    """Arun et al. (2010): the topics' singular values should be spread like their sizes."""
    values = np.sqrt(np.abs(np.linalg.eigvalsh(model.components_ @ model.components_.T)))
    p, q = (np.sort(v) / v.sum() + 1e-12 for v in (values, lengths @ model.doc_topics_))
    return -float(special.rel_entr(p, q).sum() + special.rel_entr(q, p).sum())


def _held_out(sweep: Sweep) -> int:
    """Fit to nine tenths of the tokens, and score the other tenth."""
    held = sweep.counts.tocoo(copy=True)
    held.data = np.random.default_rng(sweep.seed).binomial(held.data, 0.1)
    held.eliminate_zeros()
    rest = dataclasses.replace(sweep, counts=sparse.csr_matrix(sweep.counts - held), known={})

    def likelihood(k: int) -> float:
        model = rest.model_at(k)
        odds = np.einsum("ik,ki->i", model.doc_topics_[held.row], model.components_[:, held.col])
        return float(held.data @ np.log(odds))

    return max(sweep.ks, key=likelihood)


def _hdp(sweep: Sweep) -> int:
    import tomotopy

    sampler = tomotopy.HDPModel(seed=sweep.seed)
    for words in _bags(sweep):
        sampler.add_doc(words)
    sampler.train(300, workers=1)
    return sampler.live_k


def _topica(sweep: Sweep) -> int:
    import topica

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "best_k")  # it warns of an answer at the range's edge
        return int(topica.search_k(_bags(sweep), sweep.ks, iters=200, seed=sweep.seed).best_k())


def ours_and_aicdr(k_max: int, seed: int, task: Corpus) -> pd.DataFrame:
    """Return the choices of the two criteria that are compared on the AICDR paper's corpora."""
    sweep = _sweep(task, k_max, seed)
    choices = [CRITERIA[name](sweep) for name in (OURS, "aicdr")]
    return pd.DataFrame([(c.curve.name, c.best_k) for c in choices], columns=["method", "K"])


def contest(k_max: int, seed: int, slow: list[str], task: Corpus) -> pd.DataFrame:
    """Return each contestant's K, its time, and the NMI of LDA's clusters at that K.

    All that read a sweep read the same LDA fits, whose time is added to theirs. The slow ones run
    only on the tasks named in ``slow``. A count outside the range moves to its nearest end,
    so a contestant that finds no cluster answers 2, and is marked in the column "found no cluster".
    """
    sweep, start = _sweep(task, k_max, seed), time.thread_time()
    models = {k: sweep.model_at(k) for k in [*sweep.ks, k_max + 1]}  # past the cache, to time it
    sweep.known = {k: Fit(model.labels_, model.top_words(10)) for k, model in models.items()}
    fitting, lengths = time.thread_time() - start, np.asarray(sweep.counts.sum(axis=1)).ravel()

    def best(score: Callable[[TopicModel], float]) -> int:
        return max(sweep.ks, key=lambda k: score(models[k]))

    def silhouette() -> int:
        distances = cosine_distances(sweep.tfidf.astype(np.float32))
        return best(lambda model: silhouette_score(distances, model.labels_, metric="precomputed"))

    def coherence() -> int:  # within a document, since some tasks come as counts
        tops = [top for k in sweep.ks for top in sweep.known[k].top_words]
        values = npmi(tops, _bags(sweep), window=int(lengths.max()) + 2)
        return int(pd.Series(values).groupby(np.repeat(sweep.ks, sweep.ks)).mean().idxmax())

    def nmi(model: TopicModel) -> float:
        return clustering_scores(np.asarray(task.labels), model.labels_)["NMI"]

    readers: dict[str, Callable] = {
        OURS: lambda: consensus.consensus(sweep),
        PEEK: lambda: best(nmi),
        "AICDR": lambda: CRITERIA["aicdr"](sweep),
        "elbow": lambda: CRITERIA["elbow"](sweep),
        "AQDEB": lambda: CRITERIA["aqdeb"](sweep),
        "NPMI": coherence,
        "silhouette": silhouette,
        "Cao Juan": lambda: best(_cao_juan),
        "Arun": lambda: best(lambda model: _arun(model, lengths)),
        "Deveaud": lambda: best(_deveaud),
    }
    offline = dataclasses.replace(sweep, embed=None)
    room = min(2 * k_max, most_topics(sweep.counts))
    others: dict[str, Callable] = {
        "held-out likelihood": lambda: _held_out(sweep),
        "DBSCAN": lambda: CRITERIA["dbscan"](sweep),
        "TopicMap": lambda: CRITERIA["topic_map"](sweep),
        "TopicMap, words alone": lambda: CRITERIA["topic_map"](offline),
        "GSDMM's count": lambda: np.count_nonzero(
            GSDMM(room, random_state=seed).fit(sweep.counts).sizes_
        ),
    }
    if task.name in slow:
        coarse = dataclasses.replace(sweep, k_range=[k for k in COARSE if k <= k_max], known={})
        others |= {
            "stability": lambda: CRITERIA["stability"](coarse),
            "HDP's count": lambda: _hdp(sweep),
        }
        if importlib.util.find_spec("topica"):
            others["topica's search_k"] = lambda: _topica(coarse)
        if has_neural() and task.counts is None:
            bertopic = BERTopic(
                vectorizer=TextVectorizer(task.language, stop_words=task.stop_words),
                random_state=seed,
            )
            others["BERTopic's count"] = lambda: bertopic.fit(task.texts).n_found_

    rows = []
    for name, choose in (readers | others).items():
        start = time.thread_time() - fitting * (name in readers)
        try:
            found = choose()
        except NoClustersError:
            found = None
        k = int(np.clip(getattr(found, "best_k", found or 0), 2, k_max))
        row = {"method": name, "K": k, "seconds": time.thread_time() - start}
        row["found no cluster"] = found is None
        if isinstance(found, Choice) and found.likely:
            row |= {"low": found.likely[0], "high": found.likely[1], "confidence": found.confidence}
        rows.append(row | {"NMI": nmi(models[k])})
    return pd.DataFrame(rows)
