"""A run as its notebook sees it: checked settings and corpora come in, and results go out."""

import datetime
import importlib.metadata
import os
import platform
import time
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from topicbook import cache
from topicbook.classification.base import TextClassifier
from topicbook.classification.predictions import Predictions, fit_and_predict
from topicbook.corpus.base import Corpus
from topicbook.corpus.registry import load_corpus
from topicbook.errors import InputError
from topicbook.extras import has_neural, how_to_install, package_versions
from topicbook.models.base import TopicModel
from topicbook.models.catalog import make_model, needs_torch
from topicbook.models.description import distinctive_words, name_topics
from topicbook.paths import names_a_file
from topicbook.report import show
from topicbook.report.exports import placed_table, prediction_table, topic_table
from topicbook.report.tables import write_csv
from topicbook.runs import folders
from topicbook.runs.corpora import open_corpora
from topicbook.runs.saved import save_classifier, save_model
from topicbook.tasks import use_scheduler
from topicbook.text.terms import as_written
from topicbook.text.vectorizer import TextVectorizer


class Run:
    """One execution of a notebook.

    Parameters
    ----------
    name : str, a path under notebooks without its ending
        The notebook, such as "aicdr".
    settings : dict
        The value of each of its parameters.
    may_change : {"nothing", "labels", "rows"}
        What of the corpus may differ from the earlier run's, if this one is to replace it unasked.

    Attributes
    ----------
    corpora : list of Corpus
        What the parameter ``corpus`` names.
    seed, n_jobs : int
        The shared parameters of those names.
    folder : Path or None
        Where results go: ``topicbook run`` sets it through the variable ``TOPICBOOK_OUTPUT``.
    earlier : Path or None
        The folder that they will move to, which may hold an earlier run.
    """

    is_replication = False

    def __init__(self, name: str, settings: dict[str, Any], may_change: str = "nothing") -> None:
        self.began = time.monotonic()
        self.name, self.settings = name, settings
        self.seed, self.n_jobs = settings["seed"], settings["n_jobs"]
        self.corpora = open_corpora(self._sources(), settings)
        self.folder = Path(path) if (path := os.environ.get(folders.OUTPUT_VARIABLE)) else None
        self.results: dict[str, Any] = {
            "topicbook_format": folders.FORMAT,
            "notebook": name,
            "replication": self.is_replication,
            "names": [corpus.name for corpus in self.corpora],
            "notes": [note for corpus in self.corpora for note in corpus.notes],
            "text_columns": self.corpora[0].text_columns,
            "content": [_identity(corpus, may_change) for corpus in self.corpora],
            "answer": {},
            "claims": [],
            "corpora": {c.name: c.summary() | {"checksums": c.checksums} for c in self.corpora},
        }
        self.earlier = Path(path) if (path := os.environ.get(folders.EARLIER_VARIABLE)) else None
        self.overwrite = bool(os.environ.get(folders.OVERWRITE_VARIABLE))
        if self.earlier and not self.overwrite:  # refuse before all the work
            folders.check_replaceable(self.earlier, self.results)
        if settings["scheduler"]:
            use_scheduler(settings["scheduler"])

    def _sources(self) -> list[str]:
        named = self.settings["corpus"]
        return [named] if isinstance(named, str) else named

    def only_corpus(self) -> Corpus:
        """Return the corpus of a notebook that takes just one."""
        if len(self.corpora) > 1:
            raise InputError(f"This notebook takes one corpus, not {len(self.corpora)}.")
        return self.corpora[0]

    def replace_corpus(self, corpus: Corpus) -> None:
        """Put the run's only corpus on the record again, after labels or notes were added to it."""
        self.corpora, self.results["notes"] = [corpus], list(corpus.notes)
        self.results["corpora"][corpus.name] |= corpus.summary()

    def load(self, name: str) -> Corpus:
        """Load a further registered corpus, and put its checksums on the record.

        Parameters
        ----------
        name : str, a name from list_corpora()
            The corpus.
        """
        corpus = load_corpus(name)
        self.results["corpora"].setdefault(name, {"checksums": corpus.checksums})
        return corpus

    def topic_models(self, names: list[str]) -> dict[str, TopicModel]:
        """Return the named models, with the run's ``embedding_model`` where they take one.

        Those that need the missing neural extra are refused, or with ``skip_missing`` left out.

        Parameters
        ----------
        names : list of names from model_names()
            The models.
        """
        models = {type(model).__name__: model for model in map(make_model, names)}
        for model in models.values():
            if hasattr(model, "embedding_model"):
                model.set_params(embedding_model=self.settings["embedding_model"])
        languages = {corpus.language for corpus in self.corpora}
        missing = [n for n in models if not has_neural() and needs_torch(models[n], languages)]
        if missing and not (self.settings["skip_missing"] and len(missing) < len(models)):
            raise InputError(
                f"{', '.join(missing)} cannot run without the neural extra. "
                f"{how_to_install('neural')}"
            )
        if missing:
            show.say(f"Left out, because the neural extra is not installed: {', '.join(missing)}.")
        return {name: model for name, model in models.items() if name not in missing}

    def save_table(self, name: str, table: pd.DataFrame) -> pd.DataFrame:
        """Save a table as ``name.csv``, less any column whose cells are arrays, and return it.

        Parameters
        ----------
        name : str, a file name without its ending
            What the table is called in the run's folder.
        table : DataFrame
            The table.
        """
        if self.folder:
            has_arrays = table.head(1).map(lambda cell: isinstance(cell, np.ndarray)).any()
            write_csv(table.loc[:, ~has_arrays.to_numpy(bool)], self.folder / f"{name}.csv")
        return table

    def _topics(
        self, model: TopicModel, corpus: Corpus, caption: str, top_words: list[list[str]]
    ) -> None:
        show.topics(model, corpus, caption, 2 if self.settings["show_documents"] else 0, top_words)
        self.save_table("topics", topic_table(model, top_words))

    def save_topics(
        self, words: TextVectorizer, model: TopicModel, corpus: Corpus, caption: str
    ) -> None:
        """Show a count model's topics by their distinctive words, and save all for ``predict``.

        ``words`` is the fitted vectorizer that gave the counts of ``corpus``.

        Parameters
        ----------
        words : TextVectorizer
            The fitted vectorizer that gave the counts.
        model : topic model
            A model that was fitted to the corpus.
        caption : str, any text
            What the reader should see in the topics.
        """
        top_words = distinctive_words(words, corpus.documents, model.labels_, 20)
        top_words += [[]] * (len(model.components_) - len(top_words))  # those with no document
        self.results["topic_names"] = names = name_topics(top_words)
        pipeline = make_pipeline(words, model)
        self._topics(model, corpus, caption, top_words)
        self.save_table("documents", placed_table(pipeline, corpus, names))
        if self.folder:
            save_model(pipeline, self.folder)

    def fit_and_check(
        self, classifier: TextClassifier, corpus: Corpus, with_topics: bool = False
    ) -> Predictions:
        """Fit the classifier that the user keeps, and save it and a prediction for every document.

        Those of the labelled documents are out of fold. ``with_topics`` also shows and saves the
        classifier's topics.

        Parameters
        ----------
        classifier : text classifier
            The unfitted classifier.
        with_topics : bool
            Whether to show and save its topics too.
        """
        cores = {"n_jobs": self.n_jobs} if hasattr(classifier, "n_jobs") else {}
        found = fit_and_predict(
            clone(classifier).set_params(**cores), corpus, self.seed, self.n_jobs
        )
        fitted, self.results["with_topics"] = found.classifier, with_topics
        documents = prediction_table(
            fitted, corpus, found.probabilities, with_topics, used_for=found.used_for
        )
        self.save_table("documents", documents)
        if self.folder:
            save_classifier(fitted, self.folder)
        if with_topics:
            model, train = fitted.topic_model_, found.folds.corpus
            caption = (
                f"{type(model).__name__}'s topics in the {len(train):,} training documents of "
                f"{corpus.name}. Documents that get no prediction, because the classifier "
                f"recognises nothing in them: {documents['prediction'].isna().sum():,}."
            )
            top_words = as_written(model.top_words(20), fitted.vectorizer_, train.documents)
            self._topics(model, train, caption, top_words)
        return found

    def fit_and_save(self, classifier: TextClassifier, corpus: Corpus) -> TextClassifier:
        """Do :meth:`fit_and_check` with the topics, and return just the fitted classifier.

        Parameters
        ----------
        classifier : text classifier
            The unfitted classifier.
        """
        return self.fit_and_check(classifier, corpus, with_topics=True).classifier

    def answer(self, sentence: str, **figures: Any) -> None:
        """Show the sentence that the page leads with, and record it with its figures.

        Parameters
        ----------
        sentence : str, any text
            The answer in words.
        **figures : values that JSON can hold
            The numbers behind the answer, by name.
        """
        self.results["answer"] = {"text": sentence, **figures}
        show.say(sentence, lead=True)

    def show_data(self, more: pd.DataFrame | None = None) -> None:
        """Show what was read, with ``more`` columns of counts by the corpus's name.

        Parameters
        ----------
        more : DataFrame, optional
            Further facts about the corpora.
        """
        table = pd.DataFrame({c.name: self.results["corpora"][c.name] for c in self.corpora}).T
        table = pd.concat([table.drop(columns="checksums"), more], axis=1)
        show.table(table.astype("Int64").rename_axis("corpus"), "The data as read.")
        for corpus in self.corpora:
            if corpus.notes:
                show.say(f"{corpus.name}: {' '.join(corpus.notes)}")

    def finish(self, **chosen: Any) -> None:
        """Show the settings, with those ``chosen`` to suit the corpus, and write the record.

        Parameters
        ----------
        **chosen : values of parameters
            What the run chose for parameters that were left open.
        """
        settings = {key: _without_folders(v) for key, v in (self.settings | chosen).items()}
        versions = {"topicbook": importlib.metadata.version("topicbook")}
        versions |= {"python": platform.python_version()} | package_versions()
        self.results |= {
            "parameters": settings,
            "versions": versions,
            "finished": datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
            "seconds": round(time.monotonic() - self.began, 1),
            "cores": joblib.cpu_count(),
            "results_from_cache": len(cache.loaded - cache.stored),
        }
        shown = [(key, str(value)) for key, value in settings.items() if value not in ("", [])]
        show.table(pd.DataFrame(shown, columns=["parameter", "value"]), "The settings of this run.")
        show.say("Run with " + ", ".join(f"{name} {v}" for name, v in versions.items()) + ".")
        if self.folder:
            folders.write_results(self.folder, self.results)


def _identity(corpus: Corpus, may_change: str) -> str:
    """Return a hash of what must stay the same for two runs to count as runs of one corpus."""
    if may_change == "rows":
        return cache.content_hash(corpus.name)
    return cache.content_hash(corpus.documents, None if may_change == "labels" else corpus.labels)


def _without_folders(value: Any) -> Any:
    """Shorten a local path to its last part, since a report gets passed on."""
    if isinstance(value, list):
        return [_without_folders(item) for item in value]
    return Path(value).name if names_a_file(value) and os.sep in value else value
