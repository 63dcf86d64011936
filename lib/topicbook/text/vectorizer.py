"""From texts to a sparse documents-by-words matrix."""

import array
import collections
import itertools
import os
from collections.abc import Collection, Iterator
from dataclasses import KW_ONLY, dataclass, replace
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from topicbook.errors import InputError
from topicbook.text.collocations import find_collocations, join_collocations
from topicbook.text.languages import Language, get_language
from topicbook.text.recognise import check_script
from topicbook.text.saving import WordHolder
from topicbook.text.stop_words import read_stop_words, stop_list
from topicbook.text.tokens import as_texts, shared_tokenizer
from topicbook.text.weighting import make_weighting
from topicbook.waits import waiting

#: The lowest whole number that each limit on the words can take.
LOWEST = {"min_count": 0, "min_df": 0, "max_df": 1, "max_words": 1, "min_length": 1}


@dataclass(repr=False, eq=False)
class TextVectorizer(TransformerMixin, WordHolder):
    """Count the words of texts, one row per text.

    Words are lower-cased, and those without a letter are dropped. A text that loses all its words
    keeps its row, as zeros. Given sparse counts and their ``vocabulary`` in place of texts, only
    the frequency limits and the weighting apply.

    Parameters
    ----------
    language : str, a two-letter code
        The language of the texts, which decides the stop words and the stemming.
    stop_words : bool, collection of str or path
        ``True`` drops the language's stop words and ``False`` none. A collection, or a file with
        one word a line or commas between them, drops just those words. They are matched in any
        case on what was written, before stemming. A Russian lemma stands for all its forms.
    phrases : collection of str
        Retained phrases. Each becomes one word, joined by "_", even if it holds stop words.
    collocations : bool
        Learn pairs of words that keep together, and count each as one word.
    stem : bool, optional
        Reduce words to Snowball stems, or in Russian to lemmas. By default on, except in English.
    min_length : int from 1, optional
        The fewest characters in a word. By default 2, but 3 in Russian and 1 in Chinese.
        Chinese, Japanese and Korean words are exempt, unless the language is "zh".
    min_count : int from 0
        Keep words that occur at least this often in the corpus.
    min_df : int from 0, or float between 0 and 1
        Keep words that occur in at least this number, or this share, of the documents.
    max_df : int from 1, or float above 0 and at most 1
        Keep words that occur in at most this number (an int), or this share (a float), of the
        documents. The default keeps all.
    max_words : int from 1, optional
        Keep only this many of the most frequent words.
    weighting : {"counts", "one-hot", "relative", "tfidf"}
        What a cell of the matrix holds: how often the word occurs, 1 if it occurs at all, its share
        of the document's words, or its TF-IDF.

    Attributes
    ----------
    vocabulary_ : ndarray of str, shape (n_words,)
        The word of each column.
    stop_words_ : list of str
        The stop words as they were at ``fit``. New texts are tokenised with these.

    Examples
    --------
    >>> vectorizer = TextVectorizer(phrases=["give up"])
    >>> vectorizer.fit_transform(["Cats never give up.", "The cats, the cats!"]).toarray()
    array([[1, 1],
           [2, 0]])
    >>> vectorizer.vocabulary_.tolist()
    ['cats', 'give_up']
    """

    language: str = "en"
    _: KW_ONLY
    stop_words: bool | Collection[str] | os.PathLike = True
    phrases: Collection[str] = ()
    collocations: bool = False
    stem: bool | None = None
    min_length: int | None = None
    min_count: int = 1
    min_df: float = 1
    max_df: float = 1.0
    max_words: int | None = None
    weighting: str = "counts"

    def fit(self, X: Any, y: object = None, vocabulary: ArrayLike | None = None) -> Self:
        """Learn the vocabulary and the weighting.

        Parameters
        ----------
        y : anything
            Ignored. It is there for scikit-learn's pipelines.
        """
        self.fit_transform(X, vocabulary=vocabulary)
        return self

    def fit_transform(
        self, X: Any, y: object = None, vocabulary: ArrayLike | None = None
    ) -> sparse.csr_matrix:
        """Learn the vocabulary and the weighting, and return the matrix of ``X``.

        Parameters
        ----------
        y : anything
            Ignored. It is there for scikit-learn's pipelines.
        """
        weighting = make_weighting(self.weighting)
        self._check_limits()
        self.stop_words_ = self._choose_stop_words()
        self.counted_words_ = None
        self.collocations_: set[str] = set()
        if sparse.issparse(X) or vocabulary is not None:
            counts = sparse.csr_matrix(X)
            words = self.counted_words_ = name_columns(counts, vocabulary)
        else:
            texts = as_texts(X)
            check_script(texts, self.language)
            if self.collocations:
                self.collocations_ = find_collocations(self.tokenize(texts))
            counts, words = self._count(texts)
        kept = self._select_columns(counts, words)
        self.vocabulary_ = words[kept]
        counts = counts[:, kept].sorted_indices()
        self.weighting_ = weighting.fit(counts)
        return self.weighting_.transform(counts)

    def transform(self, X: Any) -> sparse.csr_matrix:
        """Return the matrix of new documents. Unknown words are left out."""
        check_is_fitted(self, "vocabulary_")
        if self.counted_words_ is None:
            counts, words = self._count(as_texts(X))
        else:
            counts = sparse.csr_matrix(X)
            words = name_columns(counts, self.counted_words_)
        column_of = {word: column for column, word in enumerate(words)}
        columns = [column_of.get(word, len(words)) for word in self.vocabulary_]
        padded = counts.copy()
        padded.resize(counts.shape[0], len(words) + 1)  # a column of zeros for the absent words
        return self.weighting_.transform(padded[:, columns].sorted_indices())

    def tokenize(self, texts: Any) -> Iterator[list[str]]:
        """Yield the words of each text in order, before the frequency limits.

        Parameters
        ----------
        texts : list, array or Series of str
            The texts to cut into words.
        """
        documents = self._split(as_texts(texts))
        pairs = getattr(self, "collocations_", None)
        return join_collocations(documents, pairs) if pairs else documents

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """Return the word of each column.

        Parameters
        ----------
        input_features : anything
            Ignored. It is there for scikit-learn's pipelines.
        """
        check_is_fitted(self, "vocabulary_")
        return self.vocabulary_

    def _split(self, texts: list[str]) -> Iterator[list[str]]:
        """Yield the words of each text, before collocations are joined."""
        if isinstance(self.phrases, str):
            raise InputError("phrases takes a list, not one string.")
        self._check_limits()
        stop_words = self.stop_words_ if hasattr(self, "stop_words_") else self._choose_stop_words()
        rules, lists = self._rules(), (tuple(stop_words), tuple(self.phrases))
        return shared_tokenizer(self.language, rules.stemmed, rules.min_length, *lists)(texts)

    def _check_limits(self) -> None:
        """Refuse a limit that makes no sense on any corpus."""
        for name, lowest in LOWEST.items():
            value, takes_share = getattr(self, name), name in ("min_df", "max_df")
            if value is None and name in ("max_words", "min_length"):
                continue
            is_number = isinstance(value, Real) and not isinstance(value, bool)
            number = float(value) if is_number else np.nan
            is_whole = number.is_integer() and number >= lowest
            if not is_whole and not (takes_share and 0 < number < 1):
                share = " or a share between 0 and 1" if takes_share else ""
                raise InputError(
                    f"{name} must be a whole number from {lowest} up{share}, not {value!r}."
                )

    def _rules(self) -> Language:
        """Return the language's rules, with this vectorizer's ``stem`` and ``min_length``."""
        rules = get_language(self.language)
        stemmed = rules.stemmed if self.stem is None else self.stem
        min_length = self.min_length or rules.min_length
        return replace(rules, stemmed=stemmed, min_length=min_length)

    def _choose_stop_words(self) -> list[str]:
        """Return the words that the parameter ``stop_words`` stands for now."""
        if isinstance(self.stop_words, bool | np.bool_):
            return sorted(stop_list(self.language)) if self.stop_words else []
        words, rules = set(read_stop_words(self.stop_words)), self._rules()
        if rules.stemmed and rules.inflect:
            for word in words - stop_list(self.language):  # that list has the forms that it needs
                words.update(rules.inflect(word.lower()))
        return sorted(words)

    def _count(self, texts: list[str]) -> tuple[sparse.csr_matrix, np.ndarray]:
        column_of: dict[str, int] = collections.defaultdict(itertools.count().__next__)
        columns, ends = array.array("i"), [0]
        with waiting("Counting words", len(texts)) as step:
            for words in self.tokenize(texts):
                columns.extend(map(column_of.__getitem__, words))
                ends.append(len(columns))
                step.done += 1
        ones = np.ones(len(columns), dtype=np.int64)
        counts = sparse.csr_matrix((ones, columns, ends), shape=(len(texts), len(column_of)))
        counts = counts.tocsc()  # groups the repeats in linear time, where sorting rows would not
        counts.sum_duplicates()
        return counts.tocsr(), np.array(list(column_of), dtype=object)

    def _select_columns(self, counts: sparse.csr_matrix, words: np.ndarray) -> np.ndarray:
        """Return the columns that pass the frequency limits, in alphabetical order."""
        totals = np.asarray(counts.sum(axis=0)).ravel()
        n_documents = counts.getnnz(axis=0)
        n_rows = counts.shape[0]
        max_is_share = self.max_df <= 1 and not isinstance(self.max_df, Integral)
        # Rounded, because 0.07 * 100 is a little more than 7.
        fewest = round(self.min_df * n_rows if self.min_df < 1 else self.min_df, 9)
        most = round(self.max_df * n_rows if max_is_share else self.max_df, 9)
        if most < min(fewest, n_rows):
            raise InputError(
                f"max_df ({self.max_df}) allows fewer of the {n_rows:,} documents than "
                f"min_df ({self.min_df}) asks for. Raise max_df or lower min_df."
            )
        in_range = (n_documents >= fewest) & (n_documents <= most)
        kept = np.flatnonzero((totals >= self.min_count) & in_range)
        if not len(kept):
            raise InputError(
                f"No word is left of {len(words):,} in {n_rows:,} documents. Check the "
                f"texts and language, lower min_count ({self.min_count}) "
                f"and min_df ({self.min_df}), or raise max_df ({self.max_df})."
            )
        kept = np.array(sorted(kept.tolist(), key=words.tolist().__getitem__))
        max_words = int(self.max_words or len(kept))
        most_frequent = np.argsort(-totals[kept], kind="stable")[:max_words]
        return kept[np.sort(most_frequent)]

    def __getstate__(self) -> dict[str, Any]:
        """Save ``stop_words`` as plain strings: skops cannot store a Series, nor trust a Path."""
        state = dict(super().__getstate__())
        if isinstance(self.stop_words, os.PathLike):
            state["stop_words"] = os.fspath(self.stop_words)
        elif isinstance(self.stop_words, Collection) and not isinstance(self.stop_words, str):
            state["stop_words"] = sorted(as_texts(list(self.stop_words)))
        return state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags


def name_columns(counts: sparse.csr_matrix, vocabulary: ArrayLike | None) -> np.ndarray:
    """Return the word of each column: the vocabulary, checked, or else "x0", "x1" and so on."""
    n_words = counts.shape[1]
    if vocabulary is None:
        return np.array([f"x{column}" for column in range(n_words)], dtype=object)
    words = np.asarray(vocabulary, dtype=object)
    if words.shape != (n_words,) or len(set(words)) < n_words:
        raise InputError(
            f"The counts have {n_words:,} columns, so the vocabulary must list {n_words:,} "
            f"different words; it has {len(set(map(str, words.flat))):,}."
        )
    return words
