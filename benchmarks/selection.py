"""ENTM-TS beside scikit-learn's forests: the paper's protocol, and our default as a whole."""

import itertools

import numpy as np
from harness import row, timed
from scipy.stats import spearmanr
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import f1_score
from sklearn.model_selection import StratifiedShuffleSplit, cross_val_score

import topicbook as tb
from topicbook.classification import word_groups
from topicbook.classification.topic_selection import stem_vectorizer
from topicbook.text import weigh


def forests():
    part, large = tb.load_corpus("wos-5736-part"), tb.load_corpus("wos-11967")
    yield _forests(part, (part.labels == "positive").astype(int))
    yield _forests(large, (large.labels.astype(int) >= 18).astype(int))  # three fields against four


def _forests(corpus, y):
    words = stem_vectorizer("en")
    counts = words.fit_transform(corpus.documents, vocabulary=corpus.vocabulary)
    model = tb.models.LDA(20, random_state=0).fit(counts, vocabulary=words.vocabulary_)
    groups, X = (
        word_groups.as_groups(word_groups.topic_lists([model]), words.vocabulary_),
        weigh(counts, "relative").tocsc(),
    )
    train, test = next(StratifiedShuffleSplit(1, test_size=0.1, random_state=0).split(y, y))
    dense, X_train, X_test = X.toarray(), X[train], X[test]

    def fast(seed):
        ranked = word_groups.rank(X_train, y[train], train, groups, "out-of-bag", seed)
        steps = word_groups.accumulate(X_train, y[train], train, ranked, seed)
        curve = [f1_score(y[test], forest.predict(X_test[:, kept])) for kept, forest, _ in steps]
        return [next(r.score for r in ranked if r.sources == g.sources) for g in groups], curve

    def plain(seed):
        forest = RandomForestClassifier(random_state=seed)
        folds = StratifiedShuffleSplit(5, test_size=0.1, random_state=seed)
        scores = [
            cross_val_score(
                forest, dense[np.ix_(train, g.columns)], y[train], cv=folds, scoring="f1_macro"
            ).mean()
            for g in groups
        ]
        kept, curve = [], []
        for best in np.argsort(scores)[::-1]:
            kept = sorted({*kept, *groups[best].columns})
            forest.fit(dense[np.ix_(train, kept)], y[train])
            curve.append(f1_score(y[test], forest.predict(dense[np.ix_(test, kept)])))
        return scores, curve

    (ours, a), (theirs, b) = timed(fast, warm=True), timed(plain)
    across = np.mean([spearmanr(i[0], j[0]).statistic for i, j in itertools.product(a, b)])
    within = np.mean([spearmanr(i[0], j[0]).statistic for i, j in itertools.combinations(b, 2)])
    f1 = [100 * np.mean([curve[-1] for _, curve in runs]) for runs in (a, b)]
    quality = (
        f"final F1 {f1[0]:.1f}; peer {f1[1]:.1f}. Rank correlation with the peer {across:.3f}; "
        f"between its seeds {within:.3f}"
    )
    return row(
        "Score and accumulate 20 groups",
        corpus.name,
        "a scikit-learn loop",
        10,
        ours,
        theirs,
        quality,
        abs(f1[0] - f1[1]) <= 0.5 and across >= within,
    )


def ensemble():
    """The default classifier may take three times as long as one forest on the same counts."""
    for name in ["biomedical", "clinc150"]:
        corpus = tb.load_corpus(name)
        corpus = corpus.take(np.isin(corpus.labels, corpus.classes[:20]))
        (split,) = tb.evaluation.make_splits(corpus, 1)
        yield _ensemble(corpus.take(split.train).sample(5000), corpus.take(split.test), name)


def _ensemble(train, test, name):
    ours, ensembles = timed(
        lambda seed: tb.EnsembleTopicClassifier(random_state=seed).fit(train.texts, train.labels),
        warm=True,
    )
    counts, new = (ensembles[0].vectorizer_.transform(side.texts) for side in (train, test))
    theirs, forests = timed(
        lambda seed: RandomForestClassifier(random_state=seed).fit(counts, train.labels)
    )
    f1 = [
        100 * np.mean([f1_score(test.labels, fit.predict(X), average="macro") for fit in fits])
        for fits, X in [(ensembles, test.texts), (forests, new)]
    ]
    return row(
        f"ENTM-TS from text to classifier, {len(train):,} texts in 20 classes",
        name,
        "one scikit-learn forest",
        0.33,
        ours,
        theirs,
        f"macro F1 {f1[0]:.1f}; peer {f1[1]:.1f}",
        f1[0] >= f1[1],
    )
