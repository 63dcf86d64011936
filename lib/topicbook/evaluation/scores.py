"""How well predictions, or clusters, agree with the true classes."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment
from sklearn import metrics

from topicbook.errors import InputError


def classification_scores(
    truth: ArrayLike, predicted: ArrayLike, decision: ArrayLike | None = None
) -> dict[str, float]:
    """Return the scores that the papers use, in per cent.

    Precision, recall, specificity, F1 and AUC are those of the second class if there are two, and
    otherwise the mean over the classes. ``decision`` is as ``decision_function`` gives it.

    Parameters
    ----------
    truth : array-like, shape (n_documents,)
        The true class of each document.
    predicted : array-like, shape (n_documents,)
        The predicted class of each document.
    decision : array-like, shape (n_documents,) or (n_documents, n_classes), optional
        The classifier's scores. Without them there is no AUC.

    Examples
    --------
    >>> scores = classification_scores([0, 0, 1, 1], [0, 1, 1, 1])
    >>> scores["accuracy"], scores["recall"], scores["specificity"], scores["F1"]
    (75.0, 100.0, 50.0, 80.0)
    """
    *rates, sizes = metrics.precision_recall_fscore_support(truth, predicted, zero_division=0)
    per_class = dict(zip(["precision", "recall", "F1"], rates, strict=True))
    scores = {"accuracy": metrics.accuracy_score(truth, predicted)}
    scores |= {f"weighted {name}": np.average(v, weights=sizes) for name, v in per_class.items()}
    scores["macro F1"] = per_class["F1"].mean()
    scores["balanced accuracy"] = per_class["recall"][sizes > 0].mean()
    scores["kappa"] = metrics.cohen_kappa_score(truth, predicted) if len(sizes) > 1 else np.nan

    negatives = metrics.multilabel_confusion_matrix(truth, predicted)[:, 0]
    per_class["specificity"] = 1 - negatives[:, 1] / np.maximum(negatives.sum(axis=1), 1)
    is_binary = len(sizes) == 2 and np.asarray(decision).ndim < 2
    scores |= {name: v[1] if is_binary else v.mean() for name, v in per_class.items()}
    if decision is not None:
        members = np.asarray(truth)[:, None] == np.unique(truth)
        members = members[:, 1:].squeeze() if is_binary else members
        has_every_class = members.shape == np.shape(decision)
        scores["AUC"] = metrics.roc_auc_score(members, decision) if has_every_class else np.nan
    return {name: 100 * float(value) for name, value in scores.items()}


def macro_f1(truth: np.ndarray, predicted: np.ndarray) -> float:
    """Return the mean F1 of the classes, in per cent."""
    numbers, classes = pd.factorize(np.concatenate([truth, predicted]), sort=True)
    true, guessed = np.split(numbers, 2)
    hits = np.bincount(true[true == guessed], minlength=len(classes))
    return 100 * float(np.mean(2 * hits / np.bincount(numbers)))


def confusion(truth: ArrayLike, predicted: ArrayLike) -> pd.DataFrame:
    """Return how many documents of each true class (rows) went to each class (columns).

    Parameters
    ----------
    truth : array-like, shape (n_documents,)
        The true class of each document.
    predicted : array-like, shape (n_documents,)
        The predicted class of each document.
    """
    classes = pd.Index(np.union1d(truth, predicted), name="true class")
    table = metrics.confusion_matrix(truth, predicted, labels=classes)
    return pd.DataFrame(table, classes, classes.rename("predicted class"))


def clustering_scores(classes: ArrayLike, clusters: ArrayLike) -> dict[str, float]:
    """Return NMI, ARI and accuracy under the best one-to-one matching of clusters to classes.

    Documents with no class, or in cluster -1, are left out.

    Parameters
    ----------
    classes : array-like, shape (n_documents,)
        The true class of each document, or None.
    clusters : array-like of int, shape (n_documents,)
        The cluster of each document, such as a model's ``labels_``.

    Examples
    --------
    >>> clustering_scores(["a", "a", "b", "b"], [1, 1, 0, 1])["ACC"]
    0.75
    """
    truth, found = pd.factorize(np.asarray(classes, dtype=object))[0], np.asarray(clusters)
    if truth.shape != found.shape:
        raise InputError(f"Got {len(truth):,} classes and {len(found):,} cluster labels.")
    kept = (truth >= 0) & (found != -1)
    if not kept.any():
        raise InputError("No document has both a class and a cluster.")
    truth, found = truth[kept], found[kept]
    table = metrics.cluster.contingency_matrix(truth, found)
    return {
        "NMI": float(metrics.normalized_mutual_info_score(truth, found)),
        "ARI": float(metrics.adjusted_rand_score(truth, found)),
        "ACC": float(table[linear_sum_assignment(table, maximize=True)].sum() / len(truth)),
    }
