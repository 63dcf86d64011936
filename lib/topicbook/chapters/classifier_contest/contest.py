"""Running every contestant on the same samples and splits."""

import dataclasses
import time
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from topicbook.chapters.classifier_contest.contestants import LEAN, ChiSquared, contestants
from topicbook.chapters.classifier_contest.tuning import Contestant, count_words
from topicbook.classification.evaluation import fit_to_corpus
from topicbook.classification.lean import LeanTopicClassifier
from topicbook.corpus.base import Corpus
from topicbook.evaluation.scores import macro_f1
from topicbook.evaluation.splits import Split, limit_training, make_splits
from topicbook.tasks import draw_seeds, progress, run_tasks
from topicbook.text.passages import embed_whole

F1, TEST_SHARE, FEWEST = "macro F1", 0.3, 5
COLUMNS = ["corpus", "method", "split", "tuned", F1, "words", "value", "power", "seconds"]


def draw_sample(corpus: Corpus, n_documents: int, seed: int) -> Corpus:
    """Cut a corpus down to ``n_documents``, less any class that the cut leaves under FEWEST."""
    sample = corpus.sample(n_documents, seed).without_split()
    if len(sample) == len(corpus) or sample.labels is None:
        return sample
    sizes = pd.Series(sample.labels).value_counts()
    return sample.take(np.flatnonzero(pd.Series(sample.labels).map(sizes) >= FEWEST))


def play(corpus: Corpus, contestant: Contestant, split: Split, seed: int) -> list[dict[str, Any]]:
    """Score a contestant as it comes, and then tuned if it has candidates. Both share one fit."""
    start, train, test = time.thread_time(), corpus.take(split.train), corpus.take(split.test)
    estimator = clone(contestant.estimator).set_params(
        language=corpus.language, stop_words=corpus.stop_words, random_state=seed
    )
    fitted, truth = fit_to_corpus(estimator, train), np.asarray(test.labels, dtype=str)

    def row(predicted: np.ndarray, words: int) -> dict[str, Any]:
        f1 = macro_f1(truth, predicted)
        return {F1: f1, "words": words, "seconds": time.thread_time() - start}

    rows = [row(fitted.predict(test.documents), count_words(fitted)) | {"tuned": False}]
    if contestant.candidates:
        value, power = contestant.choose(estimator, train, seed)
        ((numbers, words),) = contestant.predict(fitted, train, test.documents, [(value, power)])
        chosen = {"tuned": True, "value": value, "power": power}
        rows.append(row(fitted.classes_[numbers], words) | chosen)
    return rows


@dataclasses.dataclass(frozen=True)
class Contest:
    """Corpora, each with the splits that every method shares."""

    entries: list[tuple[Corpus, list[Split]]]
    embedding_model: str
    seed: int
    n_jobs: int

    @classmethod
    def on(
        cls,
        corpora: list[Corpus],
        n_documents: int,
        n_splits: int,
        embedding_model: str,
        seed: int,
        n_jobs: int,
    ) -> "Contest":
        """Sample each corpus, and split it at random whether or not it has a split of its own."""
        samples = [draw_sample(c, n_documents, seed) for c in corpora]
        entries = [(c, make_splits(c, n_splits, TEST_SHARE, seed)) for c in samples]
        for corpus in progress(samples if embedding_model else [], "Embedding"):
            embed_whole(corpus.texts, embedding_model)
        return cls(entries, embedding_model, seed, n_jobs)

    def scores(self) -> pd.DataFrame:
        """Score every contestant, as it comes and tuned."""
        methods, rows = contestants(self.embedding_model), []
        for corpus, splits in progress(self.entries, "With all labels"):
            rows += self._play(corpus, [(split, methods) for split in splits])
        return pd.DataFrame(rows, columns=COLUMNS)

    def learning_curves(self, label_counts: list[int]) -> pd.DataFrame:
        """Score every contestant with fewer labels, on the first two splits.

        A corpus takes part if the smallest count allows two labels for each of its classes.
        """
        methods, rows = contestants(self.embedding_model), []
        for corpus, splits in progress(self.entries, "With few labels"):
            for n in label_counts:
                if 2 * len(corpus.classes) <= min(label_counts) and n < len(splits[0].train):
                    fewer = [(limit_training(corpus, s, n, self.seed), methods) for s in splits[:2]]
                    rows += [row | {"labels": n} for row in self._play(corpus, fewer)]
        return pd.DataFrame(rows, columns=[*COLUMNS, "labels"])

    def at_half(self, scores: pd.DataFrame) -> pd.DataFrame:
        """Score untuned selectors with half the words that ENTM-TS keeps, beside ENTM-TS itself."""
        ensemble = scores[(scores["method"] == "ENTM-TS") & ~scores["tuned"]]
        rows = ensemble.to_dict("records")
        for corpus, splits in self.entries:
            words = ensemble.loc[ensemble["corpus"] == corpus.name, "words"]
            selectors = [_selectors(max(1, n // 2)) for n in words]
            rows += self._play(corpus, list(zip(splits, selectors, strict=True)))
        return pd.DataFrame(rows, columns=COLUMNS).drop(columns=["value", "power"])

    def _play(self, corpus: Corpus, rounds: list[tuple[Split, dict[str, Contestant]]]) -> list:
        """Play each split with its contestants, who all get the same seed."""
        keys, tasks, seeds = [], [], draw_seeds(self.seed, len(rounds))
        for number, (split, methods) in enumerate(rounds):
            keys += [{"corpus": corpus.name, "method": name, "split": number} for name in methods]
            tasks += [(method, split, seeds[number]) for method in methods.values()]
        shared = (dataclasses.replace(corpus, columns=None),)  # the workers need no other columns
        played = run_tasks(play, tasks, shared=shared, label="Classifiers", n_jobs=self.n_jobs)
        return [key | row for key, rows in zip(keys, played, strict=True) for row in rows]


def _selectors(n_words: int) -> dict[str, Contestant]:
    """Return the selectors that can be held to a number of words, with nothing to tune."""
    estimators = {
        LEAN: LeanTopicClassifier(n_words),
        "lean, no topics": LeanTopicClassifier(n_words, topic_models=()),
        "chi-squared": ChiSquared(n_words),
    }
    return {name: Contestant(estimator, "", ()) for name, estimator in estimators.items()}
