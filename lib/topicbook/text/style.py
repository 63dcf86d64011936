"""Plain measures of how a text is written, whatever it is about."""

from statistics import fmean

import numpy as np
import regex

SENTENCE_END = regex.compile(r"[.!?…]+(?:\s|$)|[。！？]")
WORD = regex.compile(r"\p{Han}|\p{L}+")
#: Each of these is counted for every hundred words.
MARKS = [
    regex.compile(p)
    for p in ("[,，]", "[;:(；：（]", "[?？]", "[!！]", '["«“„—]', r"\d+", r"\p{Lu}")
]
LONG_WORD, MOST_CHARACTERS = 7, 20_000


def measure_style(texts: list[str]) -> np.ndarray:
    """Return a row for each text: its length, that of its words and sentences, and its punctuation.

    >>> np.expm1(measure_style(["A cat sat. It ran."])[0, :3]).round(1).tolist()
    [18.0, 2.4, 2.5]
    """
    return np.log1p(
        np.array([_measures(text) for text in texts]).reshape(len(texts), 6 + len(MARKS))
    )


def _measures(whole: str) -> list[float]:
    text = whole[:MOST_CHARACTERS]
    words = WORD.findall(text.lower()) or [""]
    lengths, parts = list(map(len, words)), filter(str.strip, SENTENCE_END.split(text))
    sentences = [len(WORD.findall(part)) for part in parts] or [0]
    usual = fmean(sentences)
    return [
        len(whole),
        fmean(lengths),
        usual,
        fmean([(length - usual) ** 2 for length in sentences]) ** 0.5,
        100 * fmean([length >= LONG_WORD for length in lengths]),
        100 * len(set(words[:100])) / len(words[:100]),
        *(100 * len(mark.findall(text)) / len(words) for mark in MARKS),
    ]
