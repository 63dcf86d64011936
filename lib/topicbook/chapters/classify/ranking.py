"""Learning from a random part of a corpus, and predicting the rest."""

import dataclasses
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfTransformer, TfidfVectorizer
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.svm import LinearSVC

from topicbook.classification.blend import BlendedClassifier
from topicbook.classification.calibration import calibration_error
from topicbook.classification.evaluation import fit_to_corpus
from topicbook.classification.topic_selection import EnsembleTopicClassifier
from topicbook.corpus.base import Corpus
from topicbook.evaluation.folds import inner_folds
from topicbook.evaluation.scores import macro_f1
from topicbook.evaluation.splits import Split, make_splits
from topicbook.tasks import run_tasks
from topicbook.text.vectorizer import TextVectorizer

TEST_SHARE, FEWEST = 0.7, 10


def draw_sample(corpus: Corpus, n_documents: int, seed: int) -> Corpus:
    """Return at most so many labelled documents, less any class that has under ten of them."""
    sample = corpus.select(corpus.classes).sample(n_documents, seed).without_split()
    labels = pd.Series(sample.labels)
    kept = sample.take((labels.map(labels.value_counts()) >= FEWEST).to_numpy())
    return dataclasses.replace(kept, columns=None)


def compare(corpora: list[Corpus], n_splits: int, seed: int, n_jobs: int) -> pd.DataFrame:
    """Return every method's scores on each random split of each corpus, with 30% labelled."""
    keys, tasks = [], []
    for corpus in corpora:
        for number, split in enumerate(make_splits(corpus, n_splits, TEST_SHARE, seed)):
            keys.append((corpus.name, number))
            tasks.append((corpus, split, seed + number))
    rows = run_tasks(_scores, tasks, label="Splits", n_jobs=n_jobs)
    return pd.DataFrame(rows, pd.MultiIndex.from_tuples(keys, names=["corpus", "split"]))


def _scores(corpus: Corpus, split: Split, seed: int) -> dict[str, float]:
    options: dict[str, Any] = {"language": corpus.language, "random_state": seed}
    train, test = corpus.take(split.train), corpus.take(split.test)
    known = np.where(np.isin(np.arange(len(corpus)), split.train), np.asarray(corpus.labels), "")
    blend = BlendedClassifier(**options).fit(corpus.texts, known, groups=corpus.groups)
    ensemble = fit_to_corpus(EnsembleTopicClassifier(n_jobs=1, **options), train)

    truth, probabilities = np.asarray(test.labels, dtype=str), blend.predict_proba(test.texts)
    y = np.searchsorted(blend.classes_, truth)
    row = {
        "calibration error": calibration_error(probabilities, y),
        "blend": macro_f1(truth, blend.classes_[probabilities.argmax(axis=1)]),
        "ENTM-TS": macro_f1(truth, ensemble.predict(test.texts)),
        "tuned SVM": macro_f1(truth, _tuned_svm(train, test, seed)),
        "ENTM-TS's words": len(ensemble.words_),
    }
    if len(blend.classes_) == 2:
        X = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True).fit_transform(corpus.texts)
        svm = LinearSVC(class_weight="balanced", random_state=seed).fit(
            X[split.train], train.labels
        )
        row["blend's AUC"] = roc_auc_score(y, probabilities[:, 1])
        row["SVM's AUC"] = roc_auc_score(y, svm.decision_function(X[split.test]))
    return row


def _tuned_svm(train: Corpus, test: Corpus, seed: int) -> np.ndarray:
    """Predict with a linear SVM on the TF-IDF of stems, at the best of six settings."""
    words, tfidf = TextVectorizer(train.language, stem=True), TfidfTransformer(sublinear_tf=True)
    X, labels = (
        tfidf.fit_transform(words.fit_transform(train.texts)),
        np.asarray(train.labels, dtype=str),
    )
    folds = inner_folds(pd.factorize(labels)[0], train.linked, 3, seed)
    grid = {"C": [1, 0.1, 10], "class_weight": [None, "balanced"]}
    search = GridSearchCV(
        LinearSVC(tol=1e-2, random_state=seed), grid, scoring="f1_macro", cv=folds
    )
    return search.fit(X, labels).predict(tfidf.transform(words.transform(test.texts)))
