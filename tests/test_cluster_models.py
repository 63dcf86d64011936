"""The parts of BERTopic and Top2Vec: neighbours, UMAP, c-TF-IDF and the merging of topics."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.cluster import AgglomerativeClustering
from sklearn.datasets import load_digits, make_blobs
from sklearn.manifold import trustworthiness
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import NearestNeighbors

from topicbook.models import manifold, nearest
from topicbook.models.bertopic import class_tfidf, largest_first, merge_similar
from topicbook.models.top2vec import distinct_centres, merge_smallest


def at_angles(*degrees):
    return np.column_stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


def test_a_small_collection_is_searched_exactly():
    new, known = np.split(np.random.default_rng(0).normal(size=(600, 8)), 2)
    distances, rows = NearestNeighbors(metric="cosine").fit(known).kneighbors(new)
    found = nearest.nearest(new, known, 5, nearest.cell_centres(known, 0), others_only=False)
    assert (found[0] == rows).all()
    np.testing.assert_allclose(found[1], distances, atol=1e-9)


def test_cells_find_nearly_all_neighbours_in_any_batch(monkeypatch):
    monkeypatch.setattr(nearest, "MAX_EXACT", 100)
    monkeypatch.setattr(nearest, "CELL_SIZE", 20)
    digits = load_digits().data
    centres = nearest.cell_centres(digits, 0)
    assert len(centres) > 4 * nearest.N_PROBES
    exact = NearestNeighbors(n_neighbors=15, metric="cosine").fit(digits).kneighbors()[1]
    rows = nearest.nearest(digits, digits, 15, centres, others_only=True)[0]
    assert (rows[:, :, None] == exact[:, None, :]).any(axis=2).mean() > 0.99
    assert (nearest.nearest(digits[7:8], digits, 15, centres, others_only=True)[0] == rows[7]).all()


def test_memberships_decay_from_the_nearest_and_reach_their_total():
    # With x = exp(-0.1 / sigma), 1 + x + x^2 = 1.75 gives x = 1/2.
    weights = manifold.memberships(np.array([[0.2, 0.3, 0.4]]), 1.75)
    np.testing.assert_allclose(weights, [[1, 0.5, 0.25]])


def test_graph_and_kernel_are_those_of_umap_learn():
    package = pytest.importorskip("umap.umap_")
    vectors = np.random.default_rng(0).normal(size=(80, 6))
    distances, rows = NearestNeighbors(metric="cosine").fit(vectors).kneighbors(vectors, 15)
    distances[:, 0] = 0
    graph = package.fuzzy_simplicial_set(vectors, 15, None, "cosine", {}, rows, distances)[0]
    np.testing.assert_allclose(
        manifold.fuzzy_graph(vectors, 0).toarray(), graph.toarray(), atol=1e-4
    )
    for min_dist in (0.0, 0.1):
        assert manifold.kernel_shape(min_dist) == pytest.approx(package.find_ab_params(1, min_dist))


@pytest.mark.parametrize("is_neighbour", [True, False])
def test_a_step_follows_the_gradient_of_the_cross_entropy(is_neighbour):
    def objective(x):
        closeness = 1 / (1 + 1.5 * ((x - [2.0, 1.0]) ** 2).sum() ** 0.8)
        return np.log(closeness if is_neighbour else 1 - closeness)

    gradient = [(objective(h) - objective(-h)) / 2e-6 for h in 1e-6 * np.eye(2)]
    points, partners = np.array([[0.0, 0.0], [2.0, 1.0]]), [[1, 0] if is_neighbour else [0, 1]]
    manifold._move(points, np.array([0], np.int32), np.array(partners), 1.5, 0.8, 0.1)
    np.testing.assert_allclose(points[0], 0.1 * np.array(gradient), rtol=1e-3)


def test_umap_keeps_neighbours_better_than_its_start_and_repeats():
    digits = load_digits().data[:500]
    points, start = manifold.umap(digits, 0.0, 0), manifold._principal_components(digits, 0)
    kept = trustworthiness(digits, points, metric="cosine")
    assert kept > max(0.985, trustworthiness(digits, start, metric="cosine"))
    assert (manifold.umap(digits, 0.0, 0) == points).all()
    assert (manifold.umap(digits, 0.0, 1) != points).any()


def test_umap_places_equal_vectors():
    assert np.isfinite(manifold.umap(np.ones((30, 8)), 0.0, 0)).all()


def test_class_tfidf_by_hand():
    counts = sparse.csr_matrix([[2.0, 0], [1, 1], [0, 3], [0, 3]])
    idf = np.log(1 + 3 / np.array([3, 7]))  # 10 words in 3 classes, noise included
    expected = np.array([[0.75, 0.25], [0, 1]]) * idf
    np.testing.assert_allclose(class_tfidf(counts, np.array([0, 0, 1, -1])), expected)


@pytest.mark.parametrize("lowest", [-1, 0])
def test_class_tfidf_is_the_packages(lowest):
    package, rng = pytest.importorskip("bertopic.vectorizers"), np.random.default_rng(0)
    counts, clusters = rng.poisson(1.0, (40, 9)).astype(float), rng.integers(lowest, 3, 40)
    classes = sparse.csr_matrix([counts[clusters == c].sum(axis=0) for c in range(lowest, 3)])
    expected = package.ClassTfidfTransformer().fit_transform(classes).toarray()[-3:]
    np.testing.assert_allclose(class_tfidf(sparse.csr_matrix(counts), clusters), expected)


def test_bertopic_merges_by_average_linkage_and_leaves_noise():
    vectors, clusters = make_blobs(200, 6, centers=13, random_state=0)
    clusters -= 1
    means = [vectors[clusters == c].mean(axis=0) for c in range(12)]
    groups = AgglomerativeClustering(4, metric="cosine", linkage="average").fit_predict(means)
    merged = merge_similar(vectors, clusters, 4)
    assert ((merged < 0) == (clusters < 0)).all()
    assert adjusted_rand_score(np.append(groups, -1)[clusters], merged) == 1


def test_clusters_are_numbered_by_size():
    assert largest_first(np.array([0, 1, 1, -1, 2, 2, 2])).tolist() == [2, 1, 1, -1, 0, 0, 0]


def test_top2vec_joins_centres_that_nearly_coincide():
    centres = distinct_centres(at_angles(-2, 2, 10, 90, 200), np.array([0, 0, 1, 2, -1]))
    np.testing.assert_allclose(centres, at_angles(5, 90), atol=1e-9)


def test_top2vec_merges_the_smallest_topic_and_not_the_closest_pair():
    vectors = at_angles(0, 0, 0, 20, 20, 20, 100, 100, 160)
    joined = vectors[6:].sum(axis=0)
    expected = [*at_angles(0, 20), joined / np.linalg.norm(joined)]
    merged = merge_smallest(vectors, at_angles(0, 20, 100, 160), 3)
    np.testing.assert_allclose(merged, expected, atol=1e-9)
