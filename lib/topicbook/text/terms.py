"""The terms that a reader is shown: words as people write them, not stems, and frequent phrases."""

import collections
import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import regex
from scipy import sparse
from sklearn.base import clone

from topicbook.text.languages import get_language
from topicbook.text.markup import remove_html
from topicbook.text.tokens import as_texts
from topicbook.text.vectorizer import TextVectorizer

#: Two adjacent words are a phrase if they occur together this often, if that is this share of all
#: uses of the rarer one, and if it is this many times what chance would give.
MIN_COUNT, MIN_SHARE, MIN_LIFT = 4, 0.3, 15
#: No phrase reaches across punctuation, or across a number that stands alone.
CLAUSE_END = regex.compile(r"[,;:.!?] |[，。；：！？、]|(?<=[ \p{Han}])\d++(?=[ \p{Han}])")


def count_terms(vectorizer: TextVectorizer, documents: Any) -> tuple[sparse.csr_matrix, np.ndarray]:
    """Return the counts of words and phrases in each document, and their readable forms.

    The words are those of a fitted vectorizer. A word that is part of a phrase counts only toward
    the phrase. Documents that come as counts have no phrases.

    >>> texts = ["The prime minister, Ann", "A prime minister", "Ministers have met"] * 4
    >>> texts += [f"word{number}" for number in range(300)]
    >>> count_terms(TextVectorizer(stem=True, min_df=2).fit(texts), texts)[1].tolist()
    ['ann', 'met', 'minister', 'prime minister']
    """
    if sparse.issparse(documents):
        return vectorizer.transform(documents), vectorizer.vocabulary_
    written, tokens, clauses, rows = _read_in_order(vectorizer, documents)
    column_of = _columns(vectorizer, written)
    words, columns = _spell(vectorizer, written, tokens, column_of), column_of[tokens]
    starts, phrases = _find_phrases(columns, clauses)

    pairs = pd.Series(tokens[starts] * len(written) + tokens[starts + 1])
    usual = pairs.groupby(phrases).agg(lambda own: collections.Counter(own).most_common(1)[0][0])
    gap = "" if vectorizer.language == "zh" else " "
    spelt = [gap.join(written[list(divmod(pair, len(written)))]) for pair in usual]
    columns[starts], columns[starts + 1] = len(words) + phrases, -1

    numbers, terms = pd.factorize(np.array([*words, *spelt], dtype=object))  # two may read alike
    cells = rows[columns >= 0], numbers[columns[columns >= 0]]
    counts = sparse.csr_matrix((np.ones(len(cells[0])), cells), (len(documents), len(terms)))
    used = counts.getnnz(axis=0) > 0
    return counts[:, used], terms[used]


def as_written(
    lists: Iterable[Iterable[str]], vectorizer: TextVectorizer, documents: Any
) -> list[list[str]]:
    """Return lists of a fitted vectorizer's stems, each stem in its most usual written form.

    Parameters
    ----------
    lists : lists of str
        The stems.
    vectorizer : TextVectorizer
        The fitted vectorizer that made them.
    documents : list of str, or sparse counts
        The texts in which to look for the written forms.

    Examples
    --------
    >>> texts = ["Studies of studies", "A study"]
    >>> as_written([["studi", "studi_studi"]], TextVectorizer(stem=True).fit(texts), texts)
    [['studies', 'studies_studies']]
    """
    forms = {}
    if not sparse.issparse(documents):
        written, tokens, *_ = _read_in_order(vectorizer, documents)
        words = _spell(vectorizer, written, tokens, _columns(vectorizer, written))
        forms = dict(zip(vectorizer.vocabulary_, words, strict=True))
    return [["_".join(forms.get(s, s) for s in stem.split("_")) for stem in own] for own in lists]


def _read_in_order(vectorizer: TextVectorizer, texts: Any) -> tuple[np.ndarray, ...]:
    """Return the distinct written words, and each token's number among them, clause and document.

    Stop words stay, so that two words are adjacent only if they were written so.
    """
    stop_phrases = [entry for entry in vectorizer.stop_words_ if " " in entry]
    reader = clone(vectorizer).set_params(stem=False, min_length=1, stop_words=stop_phrases)
    clauses = [CLAUSE_END.split(remove_html(text)) for text in as_texts(texts)]
    words = list(reader.tokenize(itertools.chain(*clauses)))
    tokens, written = pd.factorize(np.array(list(itertools.chain(*words)), dtype=object))
    clause = np.repeat(np.arange(len(words)), list(map(len, words)))
    return written, tokens, clause, np.repeat(range(len(clauses)), list(map(len, clauses)))[clause]


def _columns(vectorizer: TextVectorizer, written: np.ndarray) -> np.ndarray:
    """Return the vectorizer's column for each written word, or -1 if it has none."""
    stems = [" ".join(tokens) for tokens in vectorizer.tokenize(written)]
    return pd.Index(vectorizer.vocabulary_, dtype=object).get_indexer(stems)


def _spell(
    vectorizer: TextVectorizer, written: np.ndarray, tokens: np.ndarray, column_of: np.ndarray
) -> np.ndarray:
    """Return the most used of the written words that each of the vectorizer's stands for."""
    words = vectorizer.vocabulary_.copy()
    if get_language(vectorizer.language).inflect is None:  # a lemma is a word already
        most_used_first = np.argsort(-np.bincount(tokens), kind="stable")
        columns, first = np.unique(column_of[most_used_first], return_index=True)
        words[columns[columns >= 0]] = written[most_used_first[first[columns >= 0]]]
    return words


def _find_phrases(columns: np.ndarray, clauses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the positions at which phrases start, and the number of the phrase at each."""
    first, second = columns[:-1], columns[1:]
    starts = np.flatnonzero((np.minimum(first, second) >= 0) & (clauses[:-1] == clauses[1:]))
    starts = starts[first[starts] != second[starts]]
    pairs = pd.factorize(first[starts] * (columns.max(initial=0) + 1) + second[starts])[0]
    together, uses = np.bincount(pairs)[pairs], np.bincount(columns[columns >= 0])
    a, b = uses[first[starts]], uses[second[starts]]
    is_phrase = (together >= MIN_COUNT) & (together >= MIN_SHARE * np.minimum(a, b))
    is_phrase &= together * len(columns) >= MIN_LIFT * a * b
    # Where two phrases overlap, the one whose words are more tightly bound wins.
    strength = np.zeros(len(columns) + 1)
    strength[starts] = is_phrase * together / np.sqrt(a * b)
    wins = (strength[starts] > strength[starts - 1]) & (strength[starts] >= strength[starts + 1])
    return starts[wins], pd.factorize(pairs[wins])[0]
