"""Our own times, with no peer: each feature, and the classic models on large corpora."""

import tempfile
from pathlib import Path

import pandas as pd
from harness import in_new_process, timed

import topicbook as tb

MODELS = ["LDA", "GSDMM", "SeaNMF", "PLSA", "NMF", "KMeans", "LSI", "FLSAW"]
CLASSIFIERS = [
    tb.LatentTopicClassifier(),
    tb.TopicInformedClassifier(),
    tb.TextNetTopicsClassifier(n_jobs=1),
    tb.EnsembleTopicClassifier(n_jobs=1),
    tb.LeanTopicClassifier(),
    tb.BlendedClassifier(None),
]


def _times(corpus, folder):
    texts, file = corpus.texts, Path(folder, f"{len(corpus)}.csv")
    pd.DataFrame({"text": texts, "label": corpus.labels}).to_csv(file, index=False)
    counts = tb.TextVectorizer(min_df=3).fit_transform(texts)
    work = {"read a CSV": lambda _: tb.read_corpus(file)}
    work["count English words"] = lambda _: tb.TextVectorizer().fit(texts)
    for name in MODELS:
        work[f"{name}, K = 20"] = lambda seed, name=name: tb.models.make_model(
            name, n_components=20, random_state=seed
        ).fit(counts)
    for name in tb.k_selection.CRITERIA:
        work[f"choose K by {name}, 2..20"] = lambda _, name=name: tb.choose_k(
            texts, range(2, 21), criterion=name, n_jobs=1
        )
    for classifier in CLASSIFIERS:
        work[type(classifier).__name__] = lambda _, c=classifier: c.fit(texts, corpus.labels)
    return {name: timed(function, 1, warm=len(corpus) < 1000)[0] for name, function in work.items()}


def features():
    corpus = tb.load_corpus("ag-news")
    with tempfile.TemporaryDirectory() as folder:
        small, large = (_times(corpus.sample(n), folder) for n in (700, 7000))
    for name in ["german-genres", "russian-by-grade", "thucnews"]:
        other = tb.load_corpus(name)
        for times, n in [(small, 700), (large, 7000)]:
            setup = (
                f"texts = (tb.load_corpus({name!r}).texts * 20)[:{n}]; words = "
                f"tb.TextVectorizer({other.language!r})"
            )
            times[f"count the words of {name}, first call"] = in_new_process(
                setup, "words.fit(texts)"
            )[0]
    return [
        {"Work": name, "700 documents": small[name], "7,000 documents": large[name]}
        for name in small
    ]


def scale():
    """AG News, repeated. 135 times is a million texts."""
    counted = (
        "counts = tb.TextVectorizer(min_df=2).fit_transform(texts); "
        "tb.models.LDA(20).fit(counts[:99]); tb.models.GSDMM(20).fit(counts[:99])"
    )
    work = {
        "count words": ("tb.TextVectorizer", "tb.TextVectorizer().fit(texts)", [1, 10, 100]),
        "LDA, K = 20, 20 sweeps": (
            counted,
            "tb.models.LDA(20, max_iter=20, tol=0).fit(counts)",
            [1, 10, 100],
        ),
        "GSDMM, K = 20": (counted, "tb.models.GSDMM(20).fit(counts)", [1, 10, 100]),
        "choose K, 2..30": ("tb.choose_k", "tb.choose_k(texts, n_jobs=2)", [1, 10, 135]),
    }
    for name, (setup, statement, factors) in work.items():
        for factor in factors:
            texts = f"texts = [t + ' ' for t in tb.load_corpus('ag-news').texts * {factor}]"
            seconds, peak = in_new_process(f"{texts}; {setup}", statement)
            yield {
                "Work": name,
                "Documents": f"{7409 * factor:,}",
                "Seconds": seconds,
                "Peak MB": peak,
            }
