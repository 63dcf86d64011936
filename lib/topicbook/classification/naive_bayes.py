"""Scoring a set of words by naive Bayes. It is done for hundreds of sets, so all folds at once."""

import numpy as np
from scipy import sparse

from topicbook.evaluation.folds import inner_folds
from topicbook.evaluation.scores import macro_f1

SMOOTHING = 0.1


class NaiveBayesScore:
    """The macro F1 of naive Bayes on TF-IDF, over three folds, with every class equally likely.

    Documents with the same number in ``linked`` are held out together.
    """

    def __init__(self, y: np.ndarray, linked: np.ndarray, seed: int) -> None:
        folds = inner_folds(y, linked, 3, seed)
        self.y, self.n_folds = y, len(folds)
        self.fold = np.full(len(y), len(folds))  # rows that no fold holds out make one more
        for number, (_, test) in enumerate(folds):
            self.fold[test] = number

    def __call__(self, X: sparse.csc_matrix) -> float:
        """Score the words whose relative frequencies are the columns of X."""
        (n_documents, n_words), rows, users = X.shape, X.indices, np.diff(X.indptr)
        tfidf = X.data * (1 + np.log((1 + n_documents) / (1 + users))).repeat(users)
        tfidf /= np.sqrt(np.bincount(rows, tfidf**2))[rows]

        # Each fold gets its own copy of the words, so that one product serves them all.
        columns = self.fold[rows] * n_words + np.arange(n_words).repeat(users)
        shape = self.n_folds + 1, n_words, self.y.max() + 1
        in_fold = np.bincount(columns * shape[2] + self.y[rows], tfidf, np.prod(shape))
        in_others = in_fold.reshape(shape).sum(axis=0) - in_fold.reshape(shape) + SMOOTHING
        logs = np.log(in_others / in_others.sum(axis=1, keepdims=True)).reshape(-1, shape[2])
        scores = sparse.coo_matrix((tfidf, (rows, columns)), (n_documents, len(logs))) @ logs
        is_held_out = self.fold < self.n_folds
        return macro_f1(self.y[is_held_out], scores.argmax(axis=1)[is_held_out])
