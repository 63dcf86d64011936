"""A run's TopicMap, fitted just once, and the names that the user gives its topics."""

import pandas as pd

from topicbook import cache
from topicbook.corpus.base import Corpus
from topicbook.errors import InputError
from topicbook.models.topic_map import TopicMap
from topicbook.report import show
from topicbook.report.tables import write_csv
from topicbook.runs.edits import Edits, earlier_record
from topicbook.runs.folders import TOPIC_NAMES, checksum
from topicbook.runs.run import Run
from topicbook.runs.saved import MODEL, load_model, save_model


def fit_or_reuse(run: Run, model: TopicMap, corpus: Corpus) -> tuple[TopicMap, list[str]]:
    """Return the fitted model and the names of its topics, and save both.

    If the run's folder holds a fit of the same texts and settings, that is loaded, with the names
    in its ``topic-names.csv``. Edited names belong to that fit, so no other replaces it unasked.

    Parameters
    ----------
    run : Run
        The run, whose folder may hold an earlier fit.
    model : TopicMap
        The unfitted model.
    """
    earlier, edits = earlier_record(run), Edits.find(run, TOPIC_NAMES)
    run.results["fit"] = cache.content_hash(corpus.texts, repr(sorted(model.get_params().items())))
    is_edited = edits is not None and edits.checksum != earlier.get("unedited_names")
    is_same = earlier.get("fit") == run.results["fit"]
    if run.earlier and is_same and (run.earlier / MODEL).is_file():
        model = load_model(run.earlier)
        show.say("The texts and settings are those of the last run, so its topics are used again.")
    elif is_edited and not is_same and not run.overwrite:
        raise InputError(
            f"You have edited {TOPIC_NAMES}, and these settings would give other topics. Choose "
            "another --out, or add --overwrite, which keeps your file under another name."
        )
    else:
        model.fit(corpus.texts)

    keeps_edits = is_edited and is_same
    names = _read_names(edits, model.names_) if edits and keeps_edits else model.names_
    run.results["topic_names"] = names
    if run.folder:
        save_model(model, run.folder)
        write_csv(_names_table(model), run.folder / TOPIC_NAMES)
        run.results["unedited_names"] = checksum(run.folder / TOPIC_NAMES)
        if edits and keeps_edits:  # byte for byte, with any notes of the user's
            (run.folder / TOPIC_NAMES).write_bytes(edits.content)
        if edits and (keeps_edits or not is_edited):
            edits.carry_over()
    return model, names


def _names_table(model: TopicMap) -> pd.DataFrame:
    sizes = pd.Series(model.labels_).value_counts().drop(-1, errors="ignore").sort_index()
    columns = {"name": model.names_, "documents": sizes, "top_words": model.top_words()}
    return pd.DataFrame(columns).rename_axis("topic")


def _read_names(edits: Edits, own: list[str]) -> list[str]:
    """Return the user's name for each topic, or the model's where a row or a name is missing."""
    table = edits.table("topic", "name").query("topic != '' or name != ''")
    numbers = pd.to_numeric(table["topic"], errors="coerce")
    if len(wrong := table["topic"][~numbers.isin(range(len(own)))]):
        raise edits.error(f"{wrong.iloc[0]!r} is no topic. They go from 0 to {len(own) - 1}.")
    if numbers.duplicated().any():
        raise edits.error(f"Topic {numbers[numbers.duplicated()].iloc[0]:.0f} has two rows.")
    given = dict(zip(numbers, table["name"], strict=True))
    return [" ".join(given.get(topic, "").split()) or name for topic, name in enumerate(own)]
