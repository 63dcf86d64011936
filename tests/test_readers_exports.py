"""Exports of reference managers and databases are read as they come, and lose no record."""

import pytest
import reading

from topicbook.corpus.readers import read_corpus
from topicbook.errors import InputError

read, CASES = reading.read, reading.CASES
TEXTS = [
    "Sediment in braided rivers\n"
    "We measured how gravel moves through three braided rivers during spring floods.",
    "Nesting of coastal terns",
    "Soil carbon after fire\n"
    "Plots burned ten years ago hold less carbon near the surface, and more below it.",
]
RECORDS = ["export.ris", "export-ris.txt", "export.bib", "pubmed.txt"]
RECORDS += ["web-of-science.ciw", "endnote.enw"]
YEARS = dict.fromkeys(RECORDS, "year")
YEARS |= {"web-of-science.txt": "PY", "scopus.csv": "Year", "zotero.csv": "Publication Year"}


@pytest.mark.parametrize("name", YEARS)
def test_the_text_is_the_title_and_then_the_abstract(name):
    corpus = read_corpus(CASES / name)
    assert (corpus.texts, corpus.ids.tolist()) == (TEXTS, ["1", "2", "3"])
    assert corpus.columns[YEARS[name]].tolist() == ["2019", "2021", "2020"]


@pytest.mark.parametrize("name", RECORDS)
@pytest.mark.parametrize("saved_as", ["a", "a.txt", "a.nbib", "a.isi"])
def test_any_ending_a_heading_and_joined_files(read, name, saved_as):
    content = (CASES / name).read_bytes()
    assert read(b"Provider: A library\n\n" + content * 2, saved_as).texts == TEXTS * 2


@pytest.mark.parametrize("name", ["export.ris", "pubmed.txt"])
def test_a_dash_that_a_word_processor_put_after_a_tag(read, name):
    content = (CASES / name).read_text("utf-8-sig")
    assert " - " in content and read(content.replace(" - ", " – "), "a.txt").texts == TEXTS


def test_wrapped_repeated_and_unclosed_ris(read):
    corpus = read(
        "TY  - JOUR\nT1  - On\n cats\nAU  - Lee\nAU  - Kim\nKW  - pets\nfur\nN2  - One.\n"
        "N2  - Two\nlines.\nPY  - 2019/03//\nDO  - 10.1/a\n"
        "TY  - JOUR\nTI  - On dogs\nAB  - [No abstract available]\nER  -\nLink to the text\n"
        "TY  - JOUR\nTI  - On mice\nAB  - Cut sho",
        "a.ris",
    )
    assert corpus.texts == ["On cats\nOne. Two lines.", "On dogs", "On mice\nCut sho"]
    first = corpus.columns.loc[0, ["authors", "keywords", "year", "doi"]]
    assert first.tolist() == ["Lee; Kim", "pets; fur", "2019", "10.1/a"]
    assert "'Link to the text'" in corpus.notes[1] and corpus.notes[2].endswith("lines: 1, 18.")


@pytest.mark.parametrize(
    ("content", "name", "texts"),
    [
        ("TY - JOUR\nTI - On cats\nER -\n", "a.txt", ["On cats"]),
        ("TY  - JOUR\nTI  - On cats\nER  -\n", "a.csv", ["On cats"]),
        ("TY \xa0- JOUR\nTI \xa0- On cats\nER \xa0-\n", "a.txt", ["On cats"]),
        ("OWN - ERIC\nTI  - On cats\n\nOWN - ERIC\nTI  - On dogs\n", "a", ["On cats", "On dogs"]),
        ('text\n"See\n@book{a,\n title={B}}"\n', "a.csv", ["See\n@book{a,\n title={B}}"]),
        ("@ann (hi), x = 1\nTY for that\n", "a.txt", ["@ann (hi), x = 1", "TY for that"]),
        ('PT\tTI\tID\tAB\nJ\t"No" vote\tA B C D\tOn it\t\n', "a.txt", ['"No" vote\nOn it']),
        ("Authors,Title,Source title\nA B C D E F G,On cats,Pets\n", "a.csv", ["On cats"]),
        (
            "Article Title,Source Title,Abstract,Addresses\nCats,Pets,On fur," + "Road " * 30,
            "a.csv",
            ["Cats\nOn fur"],
        ),
    ],
)
def test_other_forms(read, content, name, texts):
    corpus = read(content, name)
    assert (corpus.texts, corpus.ids[0]) == (texts, "1")


def test_medline_has_its_doi_among_other_identifiers(read):
    corpus = read("PMID- 1\nTI  - On cats\nAID - S01 [pii]\nAID - 10.1/a [doi]\n", "a.nbib")
    assert corpus.columns.loc[0, ["doi", "PMID"]].tolist() == ["10.1/a", "1"]


def test_bibtex_with_latex_and_repeats(read):
    corpus = read(
        r"""% Saved by a reference manager
        @string{fn = "Field Notes"}
        @ARTICLE{Lee 2019, Title = {{\"U}ber {DNA} in Fran\c{c}ois's na\"{\i}ve {\L}\'od\'z},
          author = {Lee, A. and M{\"u}ller, B.}, journal = fn, date = {2019-03},
          abstract = {50% \& more cost $5 or $6,
             \texttt{p}{\textless}1 in \emph{CO$_2$} and $\alpha$ \href{}{rays}}}
        @article{Lee 2019, title = "On dogs", note = {a}, note = {b}}
        @article{Lee 2019, title = "On mice"}""",
        "a.bib",
    )
    first = "Über DNA in François's naïve Łódź\n50% & more cost $5 or $6, p<1 in CO2 and α rays"
    assert corpus.texts == [first, "On dogs", "On mice"]
    row = corpus.columns.loc[0, ["authors", "journal", "year"]]
    assert row.tolist() == ["Lee, A.; Müller, B.", "Field Notes", "2019"]


@pytest.mark.parametrize(
    "entry",
    [
        "@article{b, title = {Cut sho",
        "@arti",
        "@article{b, title = {One { too many}}\n@article{c, title = {C}}",
        "@article{b, title = {One } too many},\n abstract = {Lost}}",
    ],
)
def test_a_broken_bibtex_entry_is_named(read, entry):
    with pytest.raises(InputError, match="entry at line 2 is broken"):
        read("@article{a, title = {A}}\n" + entry, "a.bib")


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("Some words\n", "a.ris", "no RIS records"),
        ("Scopus\nEXPORT DATE: 4 May 2020\n\nLee A.\n", "a.txt", "Export as CSV or RIS"),
    ],
)
def test_what_is_no_export_is_refused(read, content, name, message):
    with pytest.raises(InputError, match=message):
        read(content, name)


@pytest.mark.parametrize("name", ["export-ris.txt", "pubmed.txt", "web-of-science.txt"])
def test_an_export_in_a_folder_is_not_one_document(tmp_path, name):
    (tmp_path / name).write_bytes((CASES / name).read_bytes())
    with pytest.raises(InputError, match=f"{name} holds .* records"):
        read_corpus(tmp_path)
