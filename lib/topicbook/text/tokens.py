"""From texts to lists of tokens: words, less the stop words, as stems or retained phrases."""

import functools
import itertools
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd
import regex

from topicbook.errors import InputError
from topicbook.text.languages import Language, get_language
from topicbook.text.markup import rejoin_lines, remove_html, remove_links
from topicbook.text.words import LETTER, NAME_SIGN, normalize, split_words

#: In these scripts one character is a whole syllable, and often a whole word.
SYLLABIC = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]")
#: "won't" after its apostrophe was replaced. No stop list can hold this stub, which is also a verb.
SPLIT_WONT = regex.compile(r"\bwon t(?![\w-])")
#: Some stemmers take quadratic time in the length of a word.
LONGEST_STEMMED = 100
#: A tokenizer forgets all that it has read once that is more than this.
REMEMBERED_CHARACTERS = 20_000_000


def as_texts(texts: Any) -> list[str]:
    """Return any one-dimensional collection as a list of strings; a missing value is ``""``.

    >>> as_texts(pd.Series(["one", None, 3], index=[7, 8, 9]))
    ['one', '', '3']
    """
    if isinstance(texts, str | bytes | Mapping) or not isinstance(texts, Iterable):
        raise InputError(f"Expected a list of texts, not one {type(texts).__name__}.")
    if getattr(texts, "ndim", 1) != 1:
        raise InputError("Expected one column of texts, not a whole table.")
    return [text if isinstance(text, str) else _as_text(text) for text in texts]


def _as_text(value: Any) -> str:
    if isinstance(value, bytes) or not pd.api.types.is_scalar(value):
        raise InputError(f"Each text must be a string, not a {type(value).__name__}.")
    return "" if pd.isna(value) else str(value)


class StopWordFilter:
    """Stop words, split by the same rules as the texts so that they match however they are typed.

    An entry of several words, such as "et al.", matches only where those words follow each other.
    """

    def __init__(self, entries: Iterable[str], language: Language) -> None:
        self.words: set[str] = set()
        self.sequences: dict[str, list[list[str]]] = {}  # by their first word
        for entry in entries:
            self.words.add(_without_yo(normalize(entry, language)))
            words = [_without_yo(word) for word in split_words(entry, language)]
            if len(words) == 1:
                self.words.add(words[0])
            elif words:
                self.sequences.setdefault(words[0], []).append(words)

    def __contains__(self, word: str) -> bool:
        return _without_yo(word) in self.words

    def remove_sequences(self, words: list[str]) -> list[str]:
        """Return the words that are no part of an entry of several words."""
        plain = [_without_yo(word) for word in words]
        removed: set[int] = set()
        for start, word in enumerate(plain):
            for sequence in self.sequences.get(word, ()):
                end = start + len(sequence)
                if plain[start:end] == sequence:
                    removed.update(range(start, end))
        return [word for position, word in enumerate(words) if position not in removed]


def _without_yo(word: str) -> str:
    """Write ё as е, since Russian texts and stop lists use either."""
    return word.replace("ё", "е")


class Tokenizer:
    """Turn texts into tokens. Each distinct word, and each run between spaces, is analysed once.

    A run fits many classifiers to the same texts, so it remembers the latest texts' tokens too.
    """

    def __init__(
        self, language: Language, stop_words: Iterable[str], phrases: Collection[str]
    ) -> None:
        self.language, self.stopped = language, StopWordFilter(stop_words, language)
        self.retained = {"_".join(normalize(phrase, language).split()) for phrase in phrases} - {""}
        self.join_phrases = _phrase_joiner(self.retained, language) if self.retained else str
        self.lock = threading.Lock()  # a stemmer serves one thread at a time
        self.forget()

    def forget(self) -> None:
        """Empty the memory of texts, runs and words."""
        self.known: dict[str, tuple[str, ...]] = {}
        self.n_characters = 0
        self.words_of = functools.cache(self._words_of)
        self.token_of = functools.cache(self._token_of)
        self.tokens_of = functools.cache(lambda run: self._tokens(self._words_of(run)))

    def __call__(self, texts: list[str]) -> Iterator[list[str]]:
        """Yield the tokens of each text."""
        fits_in_memory = sum(map(len, texts)) <= REMEMBERED_CHARACTERS
        for text in texts:
            if (tokens := self.known.get(text)) is None:
                with self.lock:
                    tokens = self._read(text)
                self.n_characters += len(text)
                if fits_in_memory:
                    self.known[text] = tokens
            yield list(tokens)
        if self.n_characters > REMEMBERED_CHARACTERS:
            self.forget()

    def _read(self, text: str) -> tuple[str, ...]:
        runs = self.join_phrases(_clean(text)).split()
        if not self.stopped.sequences:
            return tuple(itertools.chain.from_iterable(map(self.tokens_of, runs)))
        words = list(itertools.chain.from_iterable(map(self.words_of, runs)))
        return self._tokens(self.stopped.remove_sequences(words))  # these can span runs

    def _words_of(self, run: str) -> list[str]:
        return [run] if run in self.retained else split_words(run, self.language)

    def _tokens(self, words: list[str]) -> tuple[str, ...]:
        return tuple(filter(None, map(self.token_of, words)))

    def _token_of(self, word: str) -> str:
        """Return the word or its stem, or an empty string if the word is dropped."""
        language = self.language
        if word in self.retained:
            return word
        if word in self.stopped or not _is_long_enough(word, language):
            return ""
        if not language.stemmed or not _has_stem(word):
            return word
        stem = language.stem(word)
        return stem if _is_long_enough(stem, language) else ""


@functools.lru_cache(maxsize=6)
def shared_tokenizer(
    code: str,
    stemmed: bool,
    min_length: int,
    stop_words: tuple[str, ...],
    phrases: tuple[str, ...],
) -> Tokenizer:
    """Return the one tokenizer that serves all vectorizers with these settings."""
    language = replace(get_language(code), stemmed=stemmed, min_length=min_length)
    return Tokenizer(language, stop_words, phrases)


def _clean(text: str) -> str:
    """Make the changes that reach across spaces, before the text is split at them."""
    text = rejoin_lines(remove_html(text))
    return SPLIT_WONT.sub("won't", text) if "won t" in text else text


def _has_stem(word: str) -> bool:
    """Tell an ordinary word from a name, or from a string too long to be a word."""
    return len(word) <= LONGEST_STEMMED and (word.isalpha() or not NAME_SIGN.search(word))


def _is_long_enough(word: str, language: Language) -> bool:
    """Tell whether a word has a letter and the minimum length."""
    if len(word) < language.min_length:
        return language.keeps_syllables and SYLLABIC.match(word) is not None
    return word.isalpha() or LETTER.search(word) is not None


def _phrase_joiner(retained: Collection[str], language: Language) -> Callable[[str], str]:
    """Return a function that sets each retained phrase apart as one run, longest first."""
    longest_first = sorted(retained, key=len, reverse=True)
    choices = "|".join(regex.escape(phrase).replace("_", r"\s+") for phrase in longest_first)
    inside = r"[\w--\p{Han}]"
    edge = rf"(?:(?<!{inside})|(?!{inside}))"
    pattern = regex.compile(f"{edge}(?:{choices}){edge}", regex.VERSION1)

    def join_phrases(text: str) -> str:
        text = remove_links(normalize(text, language))  # or a phrase would break a link apart
        return pattern.sub(lambda match: f" {'_'.join(match[0].split())} ", text)

    return join_phrases
