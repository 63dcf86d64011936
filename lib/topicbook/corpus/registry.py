"""The registered corpora: ``data/corpora.toml`` describes them, ``data/files.tsv`` pins them."""

import csv
import dataclasses
import fnmatch
import functools
import re
import tomllib
from typing import Any

import numpy as np
import pandas as pd

from topicbook.corpus import layouts
from topicbook.corpus.base import Corpus
from topicbook.corpus.download import Source
from topicbook.errors import unknown
from topicbook.paths import PROJECT
from topicbook.waits import waiting


@functools.cache
def entries() -> dict[str, dict[str, Any]]:
    """Return each corpus's entry, completed by the entry that it is ``like``."""
    listed = tomllib.loads((PROJECT / "data" / "corpora.toml").read_text("utf-8"))
    for name, entry in listed.items():
        listed[name] = listed.get(entry.get("like"), {}) | entry
    return listed


def sources(*patterns: str) -> list[Source]:
    """Return the pinned files whose paths match, in the order of the patterns."""
    lines = (PROJECT / "data" / "files.tsv").read_text("utf-8").splitlines()
    pinned = {
        row["path"]: Source(**row) for row in csv.DictReader(lines, delimiter="\t", restval="")
    }
    return [pinned[path] for pattern in patterns for path in fnmatch.filter(pinned, pattern)]


@waiting("Loading the corpus")
def load_corpus(name: str) -> Corpus:
    """Load a registered corpus, downloading it on first use. ``topicbook corpora`` lists them.

    Parameters
    ----------
    name : str, a name from list_corpora()
        The corpus, such as "reuters-r4".
    """
    if name not in entries():
        raise unknown("corpus", name, entries())
    entry = entries()[name]
    pinned = sources(*entry["files"])
    files = [source.fetch() for source in pinned]
    frame, attributes = getattr(layouts, entry["layout"])(files, **entry.get("options", {}))
    if "without" in entry:
        frame["text"] = [re.sub(entry["without"], "", text) for text in frame["text"]]
    checksums = {source.path: source.checksum for source in pinned}
    corpus = Corpus.from_frame(
        name, frame, language=entry.get("language", "en"), checksums=checksums, **attributes
    )
    if "classes" in entry:
        corpus = corpus.select(entry["classes"])
    if "sample" in entry:
        corpus = corpus.sample(entry["sample"]).without_split()
    if "screen_for" in entry:
        labels = np.where(corpus.labels == entry["screen_for"], "wanted", "other").astype(object)
        labels[np.random.default_rng(0).permutation(len(corpus))[entry["labelled"] :]] = None
        corpus = dataclasses.replace(corpus, labels=labels)
    return corpus


def authors_sheet(name: str, model: str = "") -> pd.DataFrame:
    """Return the AICDR authors' workbook of a corpus, or the one with their labels for a model."""
    path = entries()[name]["files"][0]
    (source,) = sources(path.replace(".xlsx", f"_{model.lower()}.xlsx") if model else path)
    return pd.read_excel(source.fetch(), engine="calamine", keep_default_na=False)


def list_corpora() -> pd.DataFrame:
    """Return the registry, one row a corpus, and whether its files are on disk."""
    rows = {}
    for name, entry in entries().items():
        pinned = sources(*entry["files"])
        rows[name] = {
            field: entry.get(field, "") for field in ("about", "credit", "terms", "differs")
        }
        rows[name] |= {"source": pinned[0].url, "on disk": all(file.find() for file in pinned)}
    return pd.DataFrame.from_dict(rows, orient="index")
