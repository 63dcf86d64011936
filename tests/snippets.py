"""Finding the snippets of the README and the guide, and supplying what they take for granted."""

import re
import textwrap
from typing import NamedTuple

import pandas as pd

import topicbook as tb
from topicbook.paths import PROJECT

PAGES = [
    PROJECT / "README.md",
    PROJECT / "book" / "index.md",
    *sorted(PROJECT.glob("book/guide/*.md")),
]
FENCE = re.compile(r"^( *)```(\S*)[^\n]*\n(.*?)^\1```$", re.M | re.S)
FILE_NAME = re.compile(r"(?<![\w/.*-])[\w-]+\.(?:csv|tsv|xlsx|jsonl|parquet|ris|txt)\b")
N_DOCUMENTS = 150


class Snippet(NamedTuple):
    """One command of a shell block, or a whole block in another language."""

    language: str
    code: str


def find(text):
    """Return the snippets of a page in order. A fence such as {include} is a directive."""
    found = []
    for _, language, code in FENCE.findall(text):
        code = textwrap.dedent(code).strip()
        if language in ("bash", "sh", "shell"):
            lines = (re.sub(r"(^|\s+)#.*", "", s) for s in code.replace("\\\n", " ").splitlines())
            found += [Snippet("bash", line) for line in lines if line]
        elif not language.startswith("{"):
            found.append(Snippet(language, code))
    return found


def starter_table():
    """Return a small table of posts on two subjects, with the columns that examples may name."""
    corpus = tb.load_corpus("20-newsgroups-2").sample(N_DOCUMENTS)
    words = [text.split() for text in corpus.texts]
    return pd.DataFrame(
        {
            "title": [" ".join(post[:6]) for post in words],
            "abstract": [" ".join(post[6:100]) for post in words],
            "label": corpus.labels,
            "author": [f"author {row // 3}" for row in range(len(corpus))],
        }
    )


def variables(table):
    """Return the names that a Python snippet may use without defining them."""
    texts = (table["title"] + " " + table["abstract"]).tolist()
    return {
        "tb": tb,
        "texts": texts,
        "new_texts": texts[:10],
        "labels": table["label"].tolist(),
        "authors": table["author"].tolist(),
        "polish_stop_words": ["i", "w", "na"],
    }


def supply_files(code, table, folder, supplied):
    """Write the files and folders that a snippet reads, unless an earlier snippet made them.

    Files in the set ``supplied`` are ours, and are written again with the columns named this time.
    """
    code = re.sub(r"""(--out |to_csv\(|to_excel\()\S+""", "", code)
    table = table.copy()
    for option, column in {"label": "label", "text": "abstract", "group": "author"}.items():
        for name in re.findall(rf"""(?:--{option} |-p {option} |\b{option}=["'])(\w+)""", code):
            table[name] = table.get(name, table[column])
    if "classify" in code:  # it predicts the rows that have no label
        labels = [name for name in table if table[name].equals(table["label"])]
        table.loc[::4, labels] = None
    for name in FILE_NAME.findall(code):
        if name in supplied or not (folder / name).exists():
            supplied.add(name)
            _write(table, folder / name)
    for name in re.findall(r"(?:inspect|--corpus) ([a-z_]+)/?(?:\s|$)", code):
        if name not in tb.corpus.list_corpora().index and not (folder / name).exists():
            for row, post in table.iterrows():
                file = folder / name / post["label"] / f"{post['author']}_{row}.txt"
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_text(post["abstract"], "utf-8")


def _write(table, file):
    if "stop" in file.stem:
        file.write_text("people\nthanks\n", "utf-8")
    elif file.suffix == ".txt":
        file.write_text("\n".join(table["abstract"]), "utf-8")
    elif file.suffix == ".ris":
        records = "TY  - JOUR\nTI  - " + table["title"] + "\nAB  - " + table["abstract"]
        file.write_text("".join(records + "\nER  - \n\n"), "utf-8")
    elif file.suffix == ".jsonl":
        table.to_json(file, orient="records", lines=True)
    elif file.suffix == ".xlsx":
        table.to_excel(file, index=False)
    elif file.suffix == ".parquet":
        table.to_parquet(file)
    else:
        table.to_csv(file, sep="\t" if file.suffix == ".tsv" else ",", index=False)
