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
from topicbook.classification.evaluation import fit_to_corpus
from topicbook.corpus.base import Corpus
from topicbook.corpus.registry import load_corpus
from topicbook.errors import InputError
from topicbook.evaluation.splits import leaked
from topicbook.extras import has_neural, how_to_install, package_versions
from topicbook.models.base import TopicModel
from topicbook.models.catalog import make_model
from topicbook.models.description import distinctive_words, name_topics
from topicbook.paths import names_a_file
from topicbook.report import show
from topicbook.report.exports import placed_table, prediction_table, topic_table
from topicbook.report.tables import write_csv
from topicbook.runs import folders
from topicbook.runs.corpora import open_corpora
from topicbook.runs.saved import save_classifier, save_model
from topicbook.tasks import use_scheduler
from topicbook.text.vectorizer import TextVectorizer


class Run:
    """One execution of a notebook.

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

    def __init__(
        self, name: str, settings: dict[str, Any], labels_may_change: bool = False
    ) -> None:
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
            "content": [
                cache.content_hash(c.documents, None if labels_may_change else c.labels)
                for c in self.corpora
            ],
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

    def load(self, name: str) -> Corpus:
        """Load a further registered corpus, and put its checksums on the record."""
        corpus = load_corpus(name)
        self.results["corpora"].setdefault(name, {"checksums": corpus.checksums})
        return corpus

    def topic_models(self, names: list[str]) -> dict[str, TopicModel]:
        """Return the named models, with the run's ``embedding_model`` where they take one.

        Those that need the missing neural extra are refused, or with ``skip_missing`` left out.
        """
        models = {type(model).__name__: model for model in map(make_model, names)}
        missing = [name for name in models if models[name].takes == "texts" and not has_neural()]
        if missing and not (self.settings["skip_missing"] and len(missing) < len(models)):
            raise InputError(
                f"{', '.join(missing)} cannot run without the neural extra. "
                f"{how_to_install('neural')}"
            )
        if missing:
            show.say(f"Left out, because the neural extra is not installed: {', '.join(missing)}.")
        for model in models.values():
            if hasattr(model, "embedding_model"):
                model.set_params(embedding_model=self.settings["embedding_model"])
        return {name: model for name, model in models.items() if name not in missing}

    def save_table(self, name: str, table: pd.DataFrame) -> pd.DataFrame:
        """Save a table as ``name.csv``, less any column whose cells are arrays, and return it."""
        if self.folder:
            has_arrays = table.head(1).map(lambda cell: isinstance(cell, np.ndarray)).any()
            write_csv(table.loc[:, ~has_arrays.to_numpy(bool)], self.folder / f"{name}.csv")
        return table

    def topics(
        self,
        model: TopicModel,
        corpus: Corpus,
        caption: str,
        documents: pd.DataFrame,
        top_words: list[list[str]] | None = None,
    ) -> None:
        """Show the topics of a model fitted to ``corpus``, and save them and ``documents``.

        ``top_words`` takes the place of the model's own.
        """
        top_words = top_words or model.top_words(20)
        show.topics(model, corpus, caption, 2 if self.settings["show_documents"] else 0, top_words)
        self.save_table("topics", topic_table(model, top_words))
        self.save_table("documents", documents)

    def save_topics(
        self, words: TextVectorizer, model: TopicModel, corpus: Corpus, caption: str
    ) -> None:
        """Show a count model's topics by their distinctive words, and save all for ``predict``.

        ``words`` is the fitted vectorizer that gave the counts of ``corpus``.
        """
        top_words = distinctive_words(words, corpus.documents, model.labels_, 20)
        top_words += [[]] * (len(model.components_) - len(top_words))  # those with no document
        self.results["topic_names"] = names = name_topics(top_words)
        pipeline = make_pipeline(words, model)
        self.topics(model, corpus, caption, placed_table(pipeline, corpus, names), top_words)
        if self.folder:
            save_model(pipeline, self.folder)

    def fit_and_save(self, classifier: TextClassifier, corpus: Corpus) -> TextClassifier:
        """Fit the classifier that the user keeps, save it and its predictions, and show its topics.

        It learns from every labelled document, except the test side of a corpus's own split.
        """
        unused = pd.isna(np.asarray(corpus.labels)) | leaked(corpus)
        held_out = np.zeros(len(corpus), bool) if corpus.split is None else corpus.split != "train"
        train = corpus.take(~unused & ~held_out)
        cores = {"n_jobs": self.n_jobs} if hasattr(classifier, "n_jobs") else {}
        classifier = fit_to_corpus(clone(classifier).set_params(**cores), train)
        used_for = np.select([unused, held_out], ["nothing", "test"], "training")
        documents = prediction_table(classifier, corpus, used_for=used_for)
        model = classifier.topic_model_
        caption = (
            f"{type(model).__name__}'s topics in the {len(train):,} training documents of "
            f"{corpus.name}. Documents that get no prediction, because the classifier recognises "
            f"nothing in them: {documents['prediction'].isna().sum():,}."
        )
        self.topics(model, train, caption, documents)
        if self.folder:
            save_classifier(classifier, self.folder)
        return classifier

    def answer(self, sentence: str, **figures: Any) -> None:
        """Show the sentence that the page leads with, and record it with its figures."""
        self.results["answer"] = {"text": sentence, **figures}
        show.say(sentence, lead=True)

    def show_data(self, more: pd.DataFrame | None = None) -> None:
        """Show what was read, with ``more`` columns of counts by the corpus's name."""
        table = pd.DataFrame({c.name: self.results["corpora"][c.name] for c in self.corpora}).T
        table = pd.concat([table.drop(columns="checksums"), more], axis=1)
        show.table(table.astype("Int64").rename_axis("corpus"), "The data as read.")
        for corpus in self.corpora:
            if corpus.notes:
                show.say(f"{corpus.name}: {' '.join(corpus.notes)}")

    def finish(self, **chosen: Any) -> None:
        """Show the settings, with those ``chosen`` to suit the corpus, and write the record."""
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


def _without_folders(value: Any) -> Any:
    """Shorten a local path to its last part, since a report gets passed on."""
    if isinstance(value, list):
        return [_without_folders(item) for item in value]
    return Path(value).name if names_a_file(value) and os.sep in value else value
