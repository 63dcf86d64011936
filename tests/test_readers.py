"""Users' files give the right corpus, or a short message."""

import csv
import hashlib
import json
import subprocess
import sys
import tracemalloc

import pandas as pd
import pytest
import reading

from topicbook import limits
from topicbook.corpus import decoding, headers, storage
from topicbook.corpus.readers import read_corpus
from topicbook.errors import InputError

read, CASES = reading.read, reading.CASES
IDS = ["007", "008", "010", "011"]
TEXTS = ['A café, a "bar"; a pub', "Two\nlines", "", "NA"]
FRAME = pd.DataFrame({"id": IDS, "text": TEXTS, "label": [1, None, 2, 1]})
WRITERS = {
    "a.csv": lambda path: FRAME.to_csv(path, index=False),
    "index.csv": lambda path: FRAME.to_csv(path),
    "windows.csv": lambda path: FRAME.to_csv(
        path, sep=";", encoding="utf-8-sig", lineterminator="\r\n", index=False
    ),
    "a.tsv": lambda path: FRAME.to_csv(path, sep="\t", index=False),
    "unicode.txt": lambda path: FRAME.to_csv(path, sep="\t", encoding="utf-16", index=False),
    "commas.txt": lambda path: FRAME.to_csv(path, index=False),
    "a.xlsx": lambda path: FRAME.to_excel(path, index=False, startrow=2, startcol=1),
    "records.json": lambda path: FRAME.to_json(path, orient="records", indent=2),
    "columns.json": lambda path: FRAME.to_json(path),
    "wrapped.json": lambda path: FRAME.to_json(path, orient="table"),
    "a.jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "a.parquet": lambda path: FRAME.set_index("id").to_parquet(path),
    "parquet.csv": lambda path: FRAME.to_parquet(path),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_corpus(tmp_path, name):
    WRITERS[name](tmp_path / name)
    corpus = read_corpus(tmp_path / name, language="de")
    assert (corpus.ids.tolist(), corpus.texts) == (IDS, TEXTS)
    assert corpus.labels.tolist() == ["1", None, "2", "1"]
    assert (corpus.name, corpus.language) == (name, "de")
    digest = hashlib.sha256((tmp_path / name).read_bytes()).hexdigest()
    assert corpus.checksums == {name: f"sha256:{digest}"}


def test_a_frame_keeps_every_row_and_is_left_alone():
    frame = pd.DataFrame({"Text ": ["a cat", None, 12]}, index=[5, 5, 1])
    before = frame.copy()
    assert read_corpus(frame).texts == ["a cat", "", "12"]
    assert frame.equals(before)


@pytest.mark.parametrize(
    ("sentence", "encoding"),
    [
        ("The café’s owner said “no” to the offer of £5 – twice.", "cp1252"),
        ("Die Bären fraßen süße Äpfel, während wir über die Brücke gingen.", "cp1252"),
        ("Мы долго шли по лесу и наконец вышли к широкой реке.", "cp1251"),
        ("今天上午，股票市场继续上涨，银行和地产板块表现较好。", "gbk"),
        ("A page that says charset=cp1251 about a café.", "utf-8"),
        ("Well done 👩\u200d🎨 ✅", "utf-8"),
        ("Мы долго шли по лесу.", "utf-16"),
        ("Мы долго шли по лесу и наконец вышли к широкой реке.", "koi8-r"),
        ("Die Bären fraßen süße Äpfel, während wir über die Brücke gingen.", "mac-roman"),
        ("Plain, although +AGEAYgBj- looks like UTF-7.", "utf-8"),
        ("%PDF-1.4 is a café's \x1b[0m\x01 format", "utf-8"),
    ],
)
def test_encodings(read, sentence, encoding):
    corpus = read(f"{sentence}\n".encode(encoding), "a.txt")
    assert corpus.texts == [sentence]
    assert any("--encoding" in note for note in corpus.notes) == (encoding != "utf-8")


def test_polish_is_not_taken_for_russian():
    corpus = read_corpus(CASES / "polish-cp1250.csv")
    assert corpus.texts[0] == "Żółta łódź płynęła wzdłuż brzegu rzeki pod mostem"


@pytest.mark.parametrize(
    ("sentence", "encoding"),
    [("café", "utf-8"), ("Мы долго шли по лесу и наконец вышли к широкой реке. " * 9, "cp1251")],
)
def test_the_first_telling_letter_may_come_late(read, sentence, encoding):
    content = ("plain words\n" * 50_000 + sentence).encode(encoding)
    assert read(content, "a.txt").texts[-1] == sentence.strip()


def test_a_stray_byte_in_utf8_is_named(read):
    with pytest.raises(InputError, match="line 22 has the byte 0xE9 after '21,caf'"):
        read_corpus(CASES / "stray-byte.csv")
    with pytest.raises(InputError, match="line 2 has"):
        read(b"text\ncaf\xe9 here\n" + "The owner’s answer was short.\n".encode() * 50)


def test_encoding_can_be_set(read):
    assert read("text\nŁódź\n".encode("cp1250"), encoding="cp1250").texts == ["Łódź"]


def test_an_untidy_file_is_read_and_every_choice_is_told(read):
    corpus = read(
        "Survey of 2024;;\n\n ID ;Text;CLASS\n1;a, b;Sport\n;;\n2;c;sport \n"
        " ID ;Text;CLASS\n3;d;Sport\n4;e;None\n5;f\n"
    )
    assert corpus.texts == ["a, b", "c", "d", "e", "f"]
    assert corpus.labels.tolist() == ["Sport", "Sport", "Sport", "None", None]
    assert corpus.notes == (
        "Left out above the table: 'Survey of 2024'.",
        "Header from row 3.",
        "Rows with too few cells, taken as empty at the end: 10.",
        "Repeats of the header left out: 1.",
        "Blank rows left out: 1.",
        "Text from column 'Text'.",
        "Merged with a label that differs in case or spaces: 'sport'.",
        "Label from column 'CLASS'.",
        "Id from column 'ID'.",
    )


@pytest.mark.parametrize(
    ("content", "name", "texts"),
    [
        ("title,abstract,authors\nT,On cats,Lee\nU,,Kim\n", "a.csv", ["T\nOn cats", "U"]),
        ("Export,2024\ntext,label\na,b\n", "a.csv", ["a"]),
        ("so so,no\nfine,yes\nbad,no\nfun,yes\n", "a.csv", ["so so", "fine", "bad", "fun"]),
        ("title,text\nT,On cats\n", "a.csv", ["On cats"]),
        ("who,answer\nAnn,It was a very good day\n", "a.csv", ["It was a very good day"]),
        ("text\nOne, two\nThree, four\n", "a.csv", ["One, two", "Three, four"]),
        ('text\tlabel\n"No" she said\ta\n"Open\tb\n', "a.tsv", ['"No" she said', '"Open']),
        ('text\tlabel\n"Open\ta\nshut"\tb\n', "a.tsv", ['"Open', 'shut"']),
        ('One, two\n\n"Three, four\n', "a.txt", ["One, two", '"Three, four']),
        ('["a cat", "half \\ud83d"]', "a.json", ["a cat", "half ?"]),
        ('{"a": {"text": "cat"}, "b": {"text": "dog"}}', "a.json", ["cat", "dog"]),
        ('{"text": "cat", "tags": [1]}\n', "a.jsonl", ["cat"]),
    ],
)
def test_the_obvious_text_is_taken(read, content, name, texts):
    assert read(content, name).texts == texts


def test_columns_go_by_number_when_there_is_no_header(read):
    content = "股市上涨\t2\n球队获胜\t7\n银行降息\t2\n比赛推迟\t7\n"
    for options in ({}, {"text": 1, "label": "2"}):
        corpus = read(content, "a.txt", **options)
        assert (corpus.texts[0], corpus.labels.tolist()) == ("股市上涨", ["2", "7", "2", "7"])


def test_named_columns(read):
    records = [
        {"q": "a", "r": "b", "meta": {"by": "Ann", "part": "Training"}, "label": "x"},
        {"q": None, "r": "c", "meta": {"part": "TEST "}, "label": "y"},
    ]
    options = {"text": ["Q", "r"], "group": "meta.by", "split": "meta.part", "label": ""}
    corpus = read(json.dumps(records), "a.json", **options)
    assert (corpus.texts, corpus.labels) == (["a\nb", "c"], None)
    assert corpus.groups.tolist() == ["Ann", "document 2"]
    assert corpus.split.tolist() == ["train", "test"]


def test_a_choice_can_be_switched_off(read):
    corpus = read("text,group,split\na,x,train\nb,y,test\n", group="none", split="none")
    assert corpus.groups is None and corpus.split is None


def test_an_automatic_choice_never_fails(read):
    corpus = read("id,text,split,label\n7,a,dev,\n7,b,test,\n")
    assert (corpus.ids.tolist(), corpus.split, corpus.labels) == (["1", "2"], None, None)
    assert "Column 'id' cannot be the id: it repeats '7'. It is not used." in corpus.notes


@pytest.mark.parametrize(
    ("content", "name", "options", "message"),
    [
        ("", "a.csv", {}, "empty"),
        ("\n \n", "a.csv", {}, "no rows"),
        ("text,label\n", "a.csv", {}, "no rows under the header 'text', 'label'"),
        (bytes(range(256)), "a.csv", {}, "--encoding"),
        (b"text\ncaf\xe9", "a.csv", {"encoding": "utf-8"}, "Not readable as utf-8"),
        ("text\na", "a.csv", {"encoding": "klingon"}, "klingon"),
        ("%PDF", "a.pdf", {}, "Cannot read .pdf"),
        ("text\na", "a.xlsx", {}, "workbook"),
        (b"PK\3\4cut", "a.xlsx", {}, "workbook"),
        (b"PAR1cut", "a.parquet", {}, "Parquet"),
        ('{"text": "a"}\n{"text": "b', "a.jsonl", {}, "line 2"),
        ('{"title": "Mine", "items": ["a", "b"]}', "a.json", {}, "list of texts"),
        ("[[1, 2]]", "a.json", {}, "list of texts"),
        ('[{"text": ["a"], "by": "Ann"}]', "a.json", {}, "lists or records"),
        ('{"train": [{"text": "a"}], "test": [{"text": "b"}]}', "a.json", {}, "'train', 'test'"),
        ("text,label\na,b\nc,d,e\nf,g\n", "a.csv", {}, "Row 3 has 3 cells"),
        ('text,label\na,b\n"c,d\ne,f\n', "a.csv", {}, "quote in row 3"),
        ('text,label\n"a,b\n"c",d\n', "a.csv", {}, "quote in row 2"),
        ("text,text\na,b\n", "a.csv", {"text": "text"}, "Columns 1, 2 are called"),
        ("q,r\na b,c d\n", "a.csv", {}, "any of 'q', 'r'.\n.*--text"),
        ("x,y\n1,2\n", "a.csv", {}, "No column is plainly the text"),
        ("text,kind\na,b\n", "a.csv", {"label": "sort"}, "'sort'.\n.*--label.*'text', 'kind'"),
        ("text,n\na,1\nb,1\n", "a.csv", {"id": "n"}, "repeats '1'"),
        ("text,part\na,dev\n", "a.csv", {"split": "part"}, "'dev', not train/test"),
        ("text\na\n", "a.csv", {"sheet": "One"}, "Only a workbook"),
    ],
)
def test_mistakes_get_a_short_message(read, content, name, options, message):
    with pytest.raises(InputError, match=message) as caught:
        read(content, name, **options)
    assert str(caught.value).startswith(name) and str(caught.value).count("\n") < 2


def test_a_source_that_is_not_there(tmp_path):
    for source, message in [(tmp_path / "a.csv", "a.csv"), (tmp_path, "no text"), (["a"], "path")]:
        with pytest.raises(InputError, match=message):
            read_corpus(source)


def test_sheets(tmp_path):
    path = tmp_path / "a.xlsx"
    with pd.ExcelWriter(path) as book:
        sheets = {"About": {"Made in": ["May"]}, "Old": {"text": ["a"]}, "New": {"text": ["b"]}}
        for name, texts in (sheets | {"Blank": {}}).items():
            pd.DataFrame(texts).to_excel(book, sheet_name=name, index=False)
    with pytest.raises(InputError, match=r"--sheet.* of 'Old', 'New'\."):
        read_corpus(path)
    assert read_corpus(path, sheet="new").texts == read_corpus(path, sheet=3).texts == ["b"]


def test_a_folder(tmp_path):
    kept = ["loose.txt", "pets/2.txt", "pets/10.TXT", "pets/old/3", "sport/1.md"]
    for name in [*kept, ".git/HEAD", "pets/cat.png"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"In {name}\n")
    corpus = read_corpus(tmp_path)
    assert (corpus.ids.tolist(), corpus.texts) == (kept, [f"In {name}" for name in kept])
    assert corpus.labels.tolist() == [None, "pets", "pets", "pets", "sport"]
    assert "'.git', 'pets/cat.png'" in corpus.notes[0]
    assert read_corpus(tmp_path / "sport").labels is None
    (tmp_path / "loose.txt").write_text("")
    changed = read_corpus(tmp_path)
    assert changed.texts[0] == "" and changed.checksums != corpus.checksums


@pytest.mark.parametrize("limit", ["MAX_DOCUMENTS", "MAX_CHARACTERS", "MAX_BYTES"])
def test_limits(tmp_path, monkeypatch, limit):
    for name in "abc":
        (tmp_path / f"{name}.txt").write_text("one\ntwo\nthree\n")
    monkeypatch.setattr(limits, limit, 2)
    for source in (tmp_path, tmp_path / "a.txt"):
        with pytest.raises(InputError, match="the limit is 2"):
            read_corpus(source)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "text\n" + "a cat\n" * 3),
        ("a.jsonl", '{"text": "a cat"}\n' * 3 + "never parsed"),
        ("a.json", '["a cat", "a dog", "a hen"]'),
        ("a.ris", "TY  - JOUR\nTI  - A cat\nER  - \n" * 3),
        ("a.bib", "@article{a,\ntitle={A cat}}\n" * 2 + "@article{never parsed"),
        ("a.parquet", pd.DataFrame({"text": ["a cat"] * 3}).to_parquet()),
    ],
    ids=lambda value: value if len(value) < 10 else "",
)
def test_each_reader_counts_documents_against_the_limit(read, monkeypatch, name, content):
    monkeypatch.setattr(limits, "MAX_DOCUMENTS", 2)
    with pytest.raises(InputError, match="Found 3 rows; the limit is 2"):
        read(content, name)


def test_lines_in_a_cell_and_repeated_headers_do_not_count_against_the_limit(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_DOCUMENTS", 2)
    assert read('text,id\n"a\nb\nc",1\ntext,id\nd,2\n').texts == ["a\nb\nc", "d"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1251"])
def test_a_file_is_the_same_in_pieces_of_any_size(read, monkeypatch, encoding):
    for module, size in [(decoding, "PIECE"), (headers, "BATCH"), (storage, "SLICE")]:
        monkeypatch.setattr(module, size, 3)
    texts = [f'Кошка номер {n} сказала "мяу",\nи ушла спать на тёплую печку' for n in range(20)]
    table = pd.DataFrame({"id": range(20), "text": texts, "label": ["кот ", "пёс"] * 10})
    corpus = read(table.to_csv(index=False).replace("\n", "\r\n").encode(encoding))
    assert (corpus.texts, corpus.classes) == (texts, ["кот", "пёс"])
    assert corpus.columns.to_dict("list") == table.astype(str).to_dict("list")


def test_a_large_csv_is_in_memory_once(tmp_path):
    file = tmp_path / "a.csv"
    file.write_text("text,label\n" + "".join(f"{'word ' * 400}{n},a\n" for n in range(10_000)))
    tracemalloc.start()
    try:
        corpus = read_corpus(file)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 1.5 * file.stat().st_size
    assert corpus.texts[-1] is corpus.columns["text"].iloc[-1]


def test_a_long_cell(read):
    before = csv.field_size_limit()
    assert len(read("text,label\n" + "word " * 100_000 + ",a\n").texts[0]) == 499_999
    assert csv.field_size_limit() == before


def test_importing_the_readers_loads_no_slow_package():
    slow = {"sklearn", "scipy", "chardet", "pooch", "dateparser", "bibtexparser", "python_calamine"}
    code = "import sys, topicbook.corpus.readers, topicbook.corpus.registry; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)
    assert not slow.intersection(loaded.stdout.decode().split())
