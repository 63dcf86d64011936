import os
import subprocess
import sys
from pathlib import Path

import literal
import numpy as np
import pytest
from scipy import optimize, sparse
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import topicbook as tb
from topicbook.chapters.planted import planted_texts
from topicbook.models import simd
from topicbook.models.lda import fold_in
from topicbook.models.least_squares import multiply, project
from topicbook.models.seanmf import ppmi
from topicbook.models.simd import csr_arrays, pad
from topicbook.models.starts import rough_clusters
from topicbook.tasks import draw_seeds

BRIEF = {"SklearnLDA": {"max_iter": 10}, "TomotopyLDA": {"n_sweeps": 100}}
NAMES = ["LDA", "GSDMM", "NMF", "SeaNMF", "KMeans", "SklearnLDA", "GensimLDA", "TomotopyLDA"]


def make(name, k, seed=0):
    return tb.models.make_model(name, n_components=k, random_state=seed, **BRIEF.get(name, {}))


def random_counts(seed, shape=(30, 12)):
    return (
        np.random.default_rng(seed).poisson(0.8, shape)
        + np.eye(*shape, dtype=int)
        + (np.arange(shape[1]) == 0)
    )


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", NAMES)
def test_scikit_learns_checks(name):
    check_estimator(make(name, 2), on_skip=None)


@pytest.mark.parametrize("name", NAMES)
def test_planted_topics_are_recovered(name, planted):
    counts, vocabulary, topics = planted
    fits = [make(name, 4, seed).fit(counts, vocabulary=vocabulary) for seed in range(5)]
    scores = [tb.clustering_scores(topics, fit.labels_)["NMI"] for fit in fits]
    assert np.mean(scores) > 0.8
    best = fits[np.argmax(scores)]
    sources = sorted("".join({word[5] for word in words}) for words in best.top_words(5))
    assert sources == ["0", "1", "2", "3"]  # "topic2word7" comes from topic 2
    assert all(len(set(topics[rows])) == 1 for rows in best.top_documents(3))


@pytest.mark.parametrize("name", NAMES)
def test_empty_documents_keep_their_row_and_change_nothing(name, planted):
    counts = planted[0]
    padded = sparse.vstack([sparse.csr_matrix((1, counts.shape[1])), counts], format="csr")
    before, state = padded.copy(), np.random.get_state()[1].copy()  # noqa: NPY002
    model = make(name, 4)
    weights = model.fit_transform(padded)
    assert model.labels_[0] == -1 and np.isfinite(weights).all()
    assert np.array_equal(weights, model.transform(padded))
    assert np.array_equal(model.labels_, model.predict(padded))
    assert np.allclose(weights[1:], make(name, 4).fit_transform(counts))
    assert (before != padded).nnz == 0
    assert np.array_equal(state, np.random.get_state()[1])  # noqa: NPY002


@pytest.mark.parametrize(("seed", "k"), [(0, 3), (1, 8), (2, 11)])
def test_gsdmm_is_the_literal_sampler(seed, k):
    counts = random_counts(seed) * (1 + 20 * (seed == 1))  # the second needs logarithms
    model = tb.models.GSDMM(k, n_sweeps=4, random_state=seed).fit(counts)
    assert np.array_equal(model.components_, literal.gsdmm(counts, k, seed, 4))
    for document, weights in zip(counts, model.doc_topics_, strict=True):
        used = model.sizes_ > 0
        state = model.sizes_[used], model.components_[used]
        assert np.allclose(weights[used], literal.gsdmm_weights(document, *state, 0.1, 0.1))


def test_gsdmm_places_a_document_of_10000_words_whose_start_misleads(planted):
    counts, vocabulary, topics = planted
    model = tb.models.GSDMM(8, random_state=0).fit(counts)
    long = 200 * np.char.startswith(vocabulary.astype(str), "topic0") + 300 * np.char.startswith(
        vocabulary.astype(str), "topic3"
    )
    assert long.sum() == 10_000
    assert model.predict([long])[0] == np.bincount(model.labels_[topics == 3]).argmax()


@pytest.mark.parametrize(
    ("model", "setting"), [(tb.models.KMeans, "n_init"), (tb.models.SklearnLDA, "max_iter")]
)
def test_a_wrapped_model_names_a_bad_setting(planted, model, setting):
    with pytest.raises(ValueError, match=setting):
        model(3, **{setting: -1}).fit(planted[0])


def test_gsdmm_clusters_long_real_texts():
    corpus = tb.load_corpus("reuters-r4")
    counts = tb.TextVectorizer(min_df=3).fit_transform(corpus.texts)
    fits = [tb.models.GSDMM(4, random_state=seed).fit(counts) for seed in range(5)]
    assert np.mean([tb.clustering_scores(corpus.labels, fit.labels_)["NMI"] for fit in fits]) > 0.45


@pytest.mark.parametrize(("seed", "k"), [(0, 3), (1, 9)])
def test_lda_is_the_literal_update(seed, k):
    counts = random_counts(seed)
    start = (
        0.5
        * np.eye(k)[
            rough_clusters(sparse.csr_matrix(counts, dtype=float), k, draw_seeds(seed, 1)[0])
        ]
        + 0.5 / k
    )
    model = tb.models.LDA(k, alpha=0.3, beta=0.2, max_iter=5, tol=0, random_state=seed).fit(counts)
    assert np.allclose(model.components_, literal.cvb0(counts, start, 5, 0.3, 0.2), atol=1e-5)


def test_ldas_likelihood_rises(planted):
    trace = tb.models.LDA(4, random_state=0).fit(planted[0]).likelihood_
    assert len(trace) > 2 and (np.diff(trace) > -1e-4).all() and trace[-1] > trace[0]


def test_fold_in_reaches_the_fixed_point_of_em():
    topics, counts = np.array([[0.7, 0.2, 0.1], [0.1, 0.1, 0.8]]), np.array([[5.0, 1, 2]])
    (theta,) = fold_in(sparse.csr_matrix(counts), topics, 0.1)
    expected = theta * (topics @ (counts[0] / (theta @ topics))) + 0.1
    assert np.allclose(theta, expected / expected.sum(), atol=1e-3)


@pytest.mark.parametrize(("seed", "k"), [(0, 3), (1, 5)])
def test_seanmf_is_the_literal_descent(seed, k):
    counts = random_counts(seed)
    model = tb.models.SeaNMF(k, max_iter=15, random_state=seed).fit(counts)
    topics, objective = literal.seanmf(counts, k, seed, 15)
    assert np.allclose(model.components_, topics, atol=1e-3)
    assert model.objective_[-1] == pytest.approx(objective, rel=1e-4)
    assert (np.diff(model.objective_) < 1e-4).all()


def test_seanmf_does_not_pair_a_word_with_itself():
    # "a a b", "b c", "d d": a, b and c are in 2, 3 and 1 of the 6 ordered pairs, and d in none.
    counts = sparse.csr_matrix([[2.0, 1, 0, 0], [0, 1, 1, 0], [0, 0, 0, 2]])
    expected = np.zeros((4, 4))
    expected[[0, 1, 1, 2], [1, 0, 2, 1]] = np.log(2)
    assert np.allclose(ppmi(counts).toarray(), expected)


def test_seanmf_counts_pairs_alike_in_every_block_of_words():
    pairs = ppmi(sparse.kron(sparse.eye(600), [[1.0, 1.0]], format="csr"))
    assert np.allclose(pairs.toarray(), np.log(1200) * np.kron(np.eye(600), [[0, 1], [1, 0]]))


def test_seanmf_fits_documents_of_one_word():
    counts = sparse.csr_matrix(np.eye(2).repeat(3, axis=0))
    labels = tb.models.SeaNMF(2, random_state=0).fit(counts).labels_
    assert labels[0] == labels[2] != labels[3] == labels[5]


def test_seanmf_stays_sparse():
    rng, n = np.random.default_rng(0), 150_000  # one dense square of this size is 90 GB
    counts = sparse.csr_matrix(
        (np.ones(3 * n), (np.arange(n).repeat(3), rng.integers(n, size=3 * n)))
    )
    assert np.isfinite(tb.models.SeaNMF(2, max_iter=2, random_state=0).fit_transform(counts)).all()


def test_projection_is_non_negative_least_squares():
    rng = np.random.default_rng(0)
    topics, X = rng.random((4, 30)) ** 4, rng.random((6, 30)) ** 4
    assert np.allclose(
        project(sparse.csr_matrix(X), topics), [optimize.nnls(topics.T, x)[0] for x in X], atol=1e-5
    )


@pytest.mark.parametrize("width", [1, 8, 9, 33])
def test_the_product_at_any_width(width):
    X, dense = (
        sparse.random(20, 30, 0.2, "csr", rng=0),
        np.random.default_rng(0).normal(size=(30, width)),
    )
    assert np.allclose(
        multiply(csr_arrays(X), pad(dense))[:, : dense.shape[1]], X @ dense, atol=1e-5
    )


def test_an_edit_to_simd_reaches_a_cached_kernel(tmp_path):
    (tmp_path / "example.py").write_text(
        "import numpy as np\n"
        "from simd import kernel, load_row, pad, row_sum, row_width\n"
        "@kernel\n"
        "def f(matrix, width):\n"
        "    return row_sum(load_row(matrix, 0, width) * 3)\n"
        "print(f(pad(np.ones((1, 8))), row_width(8)), len(f.stats.cache_hits))\n"
    )

    def run(source):
        (tmp_path / "simd.py").write_text(source)
        return subprocess.check_output([sys.executable, "-B", "example.py"], cwd=tmp_path).split()

    source = Path(simd.__file__).read_text()
    assert run(source) == [b"24.0", b"0"]
    assert run(source) == [b"24.0", b"1"]
    assert run(source.replace('"fmul"', '"fadd"')) == [b"32.0", b"0"]


def test_a_model_in_a_pipeline_names_its_words():
    pipeline = make_pipeline(tb.TextVectorizer(), tb.models.NMF(4, random_state=0)).fit(
        planted_texts()[0]
    )
    assert pipeline[1].top_words(1, pipeline[0].vocabulary_)[0][0].endswith("word0")


def test_a_seed_gives_one_result_in_any_process():
    code = (
        "import topicbook as tb; from topicbook.chapters.planted import planted_texts;"
        "print(tb.choose_k(planted_texts()[0], range(2, 5), criterion='stability', "
        "n_jobs={}).curve.tolist())"
    )
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", code.format(n)],
            env=os.environ
            | {"PYTHONHASHSEED": str(n), "TOPICBOOK_FITS": f"{os.environ['TOPICBOOK_FITS']}/{n}"},
        )
        for n in (1, 2)
    }
    assert len(outputs) == 1


@pytest.mark.parametrize(
    ("model", "X", "message"),
    [
        (tb.models.LDA(5), np.ones((3, 9)), "5 topics to 3 non-empty documents and 9 words"),
        (tb.models.LDA(2), ["a text", "another"], "takes counts"),
        (tb.models.GSDMM(2, beta=0), np.ones((3, 3)), "beta must be"),
        (tb.models.NMF(2.5), np.ones((3, 3)), "whole number"),
        (tb.models.LDA(5000), np.ones((3, 3)), "limit is 1,000"),
    ],
)
def test_mistakes_are_named(model, X, message):
    with pytest.raises(tb.InputError, match=message):
        model.fit(X)


@pytest.mark.parametrize("name", ["LDA", "PLSA", "GSDMM", "NMF", "SeaNMF"])
@pytest.mark.parametrize("k", [3, 20])
def test_a_seed_gives_one_result_wherever_the_arrays_lie_in_memory(name, k):
    counts, clutter, results = random_counts(0, (60, 40)), [], set()
    for size in range(1, 31):
        clutter += [np.empty(size, np.float32) for _ in range(size % 7)]
        model = make(name, k).fit(counts)
        results.add(model.components_.tobytes() + model.transform(counts).tobytes())
    assert len(results) == 1
