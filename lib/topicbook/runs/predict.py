"""Applying the classifier or the topic model of a finished run to new documents."""

import ast
import re
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.pipeline import Pipeline

from topicbook.corpus.readers import read_corpus
from topicbook.errors import InputError
from topicbook.report.exports import placed_table, prediction_table
from topicbook.runs.folders import TOPIC_NAMES, checksum, read_results
from topicbook.runs.saved import load_classifier, load_model


def predict_file(folder: Path, source: Path, **options: Any) -> tuple[pd.DataFrame, list[str]]:
    """Return a table of predictions for a file or folder, and notes on how it was read."""
    results = read_results(folder) or {}
    if "topic_names" in results:
        return _find_topics(folder, results, source, options)
    classifier = load_classifier(folder)
    if classifier.vectorizer_.counted_words_ is not None:
        raise InputError(f"The classifier in {folder} was trained on counts and cannot read text.")
    corpus = read_corpus(source, expected_text=_text_columns(results), **options)
    table = prediction_table(classifier, corpus)
    if table["prediction"].isna().all():
        raise InputError(
            f"No word of {corpus.name} is known to the classifier. Check --text and the language."
        )
    if results["topicbook_format"] == 1:  # such runs predict every row, as they always did
        table["prediction"] = classifier.predict(corpus.documents)
    counts = (
        f"{len(table):,} documents, {(table['known_words'] == 0).sum():,} with no known word, "
        f"{table['prediction'].isna().sum():,} left without a prediction."
    )
    return table, [*corpus.notes, counts]


def _find_topics(
    folder: Path, results: dict[str, Any], source: Path, options: dict[str, Any]
) -> tuple[pd.DataFrame, list[str]]:
    model = load_model(folder)
    if isinstance(model, Pipeline) and model[0].counted_words_ is not None:
        raise InputError(f"The model in {folder} was fitted to counts and cannot read text.")
    corpus = read_corpus(source, expected_text=_text_columns(results), **options)
    table = placed_table(model, corpus, results["topic_names"])
    if not table["known_words"].any():
        raise InputError(
            f"No word of {corpus.name} is known to the model. Check --text and the language."
        )
    notes = [f"{len(table):,} documents, {(table['topic'] < 0).sum():,} left without a topic."]
    names = folder / TOPIC_NAMES
    if names.is_file() and checksum(names) != results["file_checksums"].get(TOPIC_NAMES):
        notes.append(f"{names} was edited after the run. Run it again to use the new names.")
    return table, [*corpus.notes, *notes]


def _text_columns(results: dict[str, Any]) -> list[str]:
    """Return the columns that a run was trained on. Format 1 has them only in a note."""
    if results["topicbook_format"] > 1:
        return results["text_columns"]
    notes = [note for note in results["notes"] if note.startswith("Text from column")]
    quoted = re.findall(r"""'(?:\\.|[^'])*'|".*?["]""", notes[0]) if notes else []
    return [ast.literal_eval(name) for name in quoted]
