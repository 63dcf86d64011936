"""Reading files and looking for near copies: growth with the input, and memory for a large CSV."""

import csv
import itertools
import re
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from harness import in_new_process

import topicbook as tb

SIZES = (5_000, 50_000)
LARGE = 200_000_000  # bytes
READY = "tb.read_corpus; import topicbook.corpus.copies"


def distinct_texts(texts):
    """Yield texts without end: each is a real one with three in ten of its words drawn anew."""
    rng = np.random.default_rng(0)
    texts = [words for text in texts if (words := text.split())]
    pool = np.array(list(itertools.chain(*texts)), dtype=object)
    ends = np.cumsum([0, *map(len, texts)]).tolist()
    while True:
        words = np.where(rng.random(len(pool)) < 0.3, rng.permutation(pool), pool).tolist()
        yield from (" ".join(words[start:end]) for start, end in itertools.pairwise(ends))


def papers():
    """Yield records without end, from the abstracts that were screened for a review."""
    real = [text.split("\n", 1) for text in tb.load_corpus("bannach-brown").texts]
    titles, abstracts = (distinct_texts(parts) for parts in zip(*real, strict=True))
    for n, (title, abstract) in enumerate(zip(titles, abstracts, strict=True)):
        year, label = str(1990 + n % 30), "included" if n % 7 == 0 else "excluded"
        yield {"id": f"p{n}", "title": title, "abstract": abstract, "year": year, "label": label}


def _tagged(layout, indent=None):
    """Return a writer of one export. Some wrap their abstracts, with an indent."""

    def write(frame, file):
        with file.open("w", encoding="utf-8") as out:
            for record in frame.to_dict("records"):
                text = re.sub(r"[{}\\]", "", record["abstract"])
                text = f"\n{indent}".join(re.findall(r"\S.{0,75}\S*", text)) if indent else text
                title = re.sub(r"[{}\\]", "", record["title"])
                out.write(layout.format_map(record | {"abstract": text, "title": title}))

    return write


def _table(**names):
    def write(frame, file):
        frame.rename(columns=names).to_csv(file, index=False, quoting=csv.QUOTE_ALL)

    return write


def _folder(frame, folder):
    for record in frame.itertuples():
        (folder / record.label).mkdir(parents=True, exist_ok=True)
        (folder / record.label / f"{record.id}.txt").write_text(record.abstract, "utf-8")


RIS = "TY  - JOUR\nAU  - Roe, A.\nTI  - {title}\nAB  - {abstract}\nPY  - {year}\nER  - \n\n"
MEDLINE = "PMID- {id}\nDP  - {year}\nTI  - {title}\nAB  - {abstract}\nFAU - Roe, A\n\n"
WOS = "PT J\nAU Roe, A\nTI {title}\nAB {abstract}\nPY {year}\nER\n\n"
BIBTEX = "@article{{{id},\n title = {{{title}}},\n abstract = {{{abstract}}},\n year = {year}\n}}\n"
WRITERS = {
    "CSV": (".csv", _table()),
    "Excel": (".xlsx", lambda frame, file: frame.to_excel(file, index=False)),
    "JSON Lines": (".jsonl", lambda frame, file: frame.to_json(file, orient="records", lines=True)),
    "Parquet": (".parquet", lambda frame, file: frame.to_parquet(file)),
    "A text per line": (".txt", lambda f, file: file.write_text("\n".join(f.abstract), "utf-8")),
    "A folder": ("", _folder),
    "RIS": (".ris", _tagged(RIS)),
    "MEDLINE": (".nbib", _tagged(MEDLINE, " " * 6)),
    "Web of Science": (".ciw", _tagged(WOS, " " * 3)),
    "BibTeX": (".bib", _tagged(BIBTEX)),
    "Scopus": (".csv", _table(label="Source title")),
    "Zotero": (".csv", _table(abstract="Abstract Note", label="Publication Title")),
}


def _inspect(file):
    """Return the seconds and the peak MB of the command, its imports included."""
    command = f"topicbook(['inspect', {str(file)!r}], standalone_mode=False)"
    return in_new_process("", f"from topicbook.cli import topicbook; {command}")


def _row(work, files, setup, statement):
    row = {"Work": work}
    for n, file in zip(SIZES, files, strict=True):
        seconds, peak = in_new_process(f"file = {str(file)!r}; {setup}", statement)
        row |= {f"Seconds, {n:,}": seconds, f"Peak MB, {n:,}": peak}
    return row | {f"Seconds of inspect, {SIZES[0]:,}": _inspect(files[0])[0]}


def reading():
    """Each reader, and the search for near copies, at a usual size and at ten times that."""
    frame = pd.DataFrame(itertools.islice(papers(), max(SIZES)))
    for name, (suffix, write) in WRITERS.items():
        with tempfile.TemporaryDirectory() as folder:
            files = [Path(folder, f"{n}{suffix}") for n in SIZES]
            for n, file in zip(SIZES, files, strict=True):
                write(frame.head(n), file)
            yield _row(name, files, "tb.read_corpus", "tb.read_corpus(file)")
    first = frame["abstract"][0]
    cases = {
        "Near copies": frame["abstract"],
        "Near copies, titles": frame["title"],
        "Near copies, one template": frame["title"] + " " + first,
        "Near copies, all the same": pd.Series([first] * len(frame)),
    }
    for name, texts in cases.items():
        with tempfile.TemporaryDirectory() as folder:
            files = [Path(folder, f"{n}.csv") for n in SIZES]
            for n, file in zip(SIZES, files, strict=True):
                texts.head(n).to_frame("text").to_csv(file, index=False)
            yield _row(name, files, f"{READY}; corpus = tb.read_corpus(file)", "corpus.linked")


def _rows_of(name):
    """Yield rows without end, with the texts and the classes of a corpus."""
    corpus = tb.load_corpus(name)
    for n, (text, label) in enumerate(
        zip(distinct_texts(corpus.texts), itertools.cycle(corpus.labels))
    ):
        date = f"{2000 + n % 20}-{1 + n % 12:02}-{1 + n % 28:02}"
        yield {"id": n, "date": date, "text": text, "label": label}


def write_large(file, rows, encoding):
    with file.open("w", encoding=encoding, errors="replace", newline="") as out:
        writer, first = csv.writer(out), next(rows)
        writer.writerows([first.keys(), first.values()])
        while out.tell() < LARGE:
            writer.writerows(row.values() for row in itertools.islice(rows, 100))


LARGE_FILES = {
    "English abstracts": (
        lambda: ({"id": p["id"], "text": p["abstract"]} for p in papers()),
        "utf-8",
    ),
    "English titles and abstracts": (papers, "utf-8"),
    "Headlines": (lambda: _rows_of("nyt-headlines"), "utf-8"),
    "Russian, UTF-8": (lambda: _rows_of("russian-blurbs"), "utf-8"),
    "Russian, Windows-1251": (lambda: _rows_of("russian-blurbs"), "cp1251"),
}


def csv_memory():
    """The peak of the whole process. The command also looks for near copies."""
    for name, (rows, encoding) in LARGE_FILES.items():
        with tempfile.TemporaryDirectory() as folder:
            write_large(file := Path(folder, "large.csv"), rows(), encoding)
            size = file.stat().st_size / 2**20
            seconds, peak = in_new_process("tb.read_corpus", f"tb.read_corpus({str(file)!r})")
            yield {
                "File": name,
                "MB": size,
                "Peak MB": peak,
                "Ratio": peak / size,
                "Seconds": seconds,
                "Ratio of inspect": _inspect(file)[1] / size,
            }
