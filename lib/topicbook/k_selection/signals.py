"""What our criterion measures at each K."""

import numpy as np
import pandas as pd
from scipy import sparse, special
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from topicbook.k_selection.sweep import Sweep
from topicbook.models.starts import spherical_kmeans
from topicbook.text.weighting import weigh
from topicbook.waits import progress

#: The most documents that the signals are measured on.
SAMPLE = 2400


def signals(sweep: Sweep) -> pd.DataFrame:
    """Return the signals at each K of a sweep, each scaled so that its best is 1.

    Besides the sweep's, two quick clusterings are made at each K: of the leading singular vectors,
    and of the leading eigenvectors of the graph that links each document to its 10 nearest. They
    cover K = 2 to 30 whatever the sweep's range, so that a narrow range magnifies no noise.

    tightness
        How closely documents gather around K directions in the graph's eigenvectors.
    surprise
        How unlikely it is that so many of the graph's links fall inside the singular clusters.
    likelihood
        How much better a document's words are predicted by the rest of its singular cluster than
        by the corpus.
    distinctness
        How far each of the sweep's clusters lies from its nearest.
    agreement
        The mean ARI of the sweep's clusters with the other two. It is not scaled.
    """
    fits, filled = sweep.fits(sweep.ks), np.flatnonzero(sweep.counts.getnnz(axis=1))
    rows = np.sort(np.random.default_rng(sweep.seed).permutation(filled)[:SAMPLE])
    counts = sweep.counts[rows]
    counts = counts[:, counts.getnnz(axis=0) > 0]
    ks = sorted({*range(2, 1 + min(30, len(rows) // 5, counts.shape[1])), *sweep.ks})
    tfidf, width = weigh(counts.sqrt()), max(30, ks[-1]) + 4
    vectors, strengths, _ = randomized_svd(tfidf, width, n_iter=5, random_state=sweep.seed)
    graph = _neighbour_graph(tfidf)
    communities = _leading_vectors(graph, width, sweep.seed)
    table = {}
    for k in progress(ks, "Weighing each K"):
        rng = np.random.default_rng([sweep.seed, k])
        tightness, by_graph = spherical_kmeans(communities[:, :k], k, rng, 3)
        _, by_vectors = spherical_kmeans((vectors * strengths)[:, :k], k, rng, 3)
        table[k] = {
            "tightness": tightness,
            "surprise": surprise(graph, by_vectors),
            "likelihood": left_out_gain(counts, by_vectors),
        }
        if k in fits:
            labels = fits[k].labels[rows]
            scores = [adjusted_rand_score(labels, other) for other in (by_graph, by_vectors)]
            table[k] |= {"distinctness": distinctness(tfidf, labels), "agreement": np.mean(scores)}
    found = pd.DataFrame.from_dict(table, orient="index").rename_axis("K")
    found[["tightness", "distinctness"]] -= found[["tightness", "distinctness"]].min()
    largest = found.abs().max().clip(lower=1e-9).mask(found.columns == "agreement", 1)
    return (found / largest).loc[sweep.ks]


def _neighbour_graph(tfidf: sparse.csr_matrix) -> sparse.coo_matrix:
    n = min(10, 1 + tfidf.shape[0] // 5)  # or else a tiny corpus would be one clique
    graph = kneighbors_graph(tfidf, n, mode="distance", metric="cosine", n_jobs=1)
    graph.data = (graph.data < 1 - 1e-9).astype(float)  # neighbours must share a word
    return (graph + graph.T).tocoo()


def _leading_vectors(graph: sparse.coo_matrix, width: int, seed: int) -> np.ndarray:
    scale = sparse.diags((np.asarray(graph.sum(axis=1)).ravel() + 2) ** -0.5)
    shifted = scale @ graph @ scale + 0.3 * sparse.identity(graph.shape[0])  # positive ones lead
    return randomized_svd(shifted, width, n_iter=14, random_state=seed)[0]


def _sums(X: sparse.csr_matrix, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the summed rows of each cluster that has any, and each document's row in those."""
    clusters, own = np.unique(labels, return_inverse=True)
    return (sparse.identity(len(clusters), format="csr")[own].T @ X).toarray(), own


def surprise(graph: sparse.coo_matrix, labels: np.ndarray) -> float:
    """Return the divergence of the share of links inside clusters from that of all pairs.

    Traag, Aldecoa and Delvenne (2015), Detecting communities using asymptotical surprise.
    """
    inside = graph.data[labels[graph.row] == labels[graph.col]].sum() / max(graph.data.sum(), 1)
    chance = ((np.bincount(labels) / len(labels)) ** 2).sum()
    if chance == 1:
        return 0
    return float(special.rel_entr([inside, 1 - inside], [chance, 1 - chance]).sum())


def left_out_gain(counts: sparse.csr_matrix, labels: np.ndarray) -> float:
    """Return the gain in log-likelihood per word, each document left out of its own cluster."""
    cells, lengths = counts.tocoo(), np.asarray(counts.sum(axis=1)).ravel()
    clusters, own = _sums(counts, labels)
    overall, prior = clusters.sum(axis=0) / clusters.sum(), 0.1 * counts.shape[1]
    others = clusters[own[cells.row], cells.col] - cells.data + prior * overall[cells.col]
    sizes = (clusters.sum(axis=1)[own] - lengths + prior)[cells.row]
    return float(cells.data @ np.log(others / sizes / overall[cells.col]) / lengths.sum())


def distinctness(X: sparse.csr_matrix, labels: np.ndarray) -> float:
    """Return the mean cosine distance from a cluster's centre to the nearest other."""
    centres = normalize(_sums(X, labels)[0])
    cosines = centres @ centres.T - np.eye(len(centres))
    return float(1 - cosines.max(axis=1).mean()) if len(centres) > 1 else 0
