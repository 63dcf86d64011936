"""Checks that texts are in the language that was chosen for them."""

import regex

from topicbook.errors import InputError
from topicbook.text.languages import LANGUAGES
from topicbook.text.stop_words import stop_list
from topicbook.text.words import LETTER

ALPHANUMERIC = regex.compile(r"[\p{L}\p{M}\p{N}]+")
UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")


def _sample(texts: list[str]) -> str:
    return " ".join(text[:200] for text in texts[:: max(1, len(texts) // 200)]).lower()


def check_script(texts: list[str], language: str) -> None:
    """Refuse text without spaces between its words, unless the language can cut it."""
    sample = _sample(texts)
    if sample.isascii() or not (unspaced := "".join(UNSPACED.findall(sample))):
        return
    if language == "zh":
        unspaced = regex.sub(r"\p{Han}", "", unspaced)
    n_runs = sum(1 for run in ALPHANUMERIC.findall(sample) if UNSPACED.search(run))
    is_common = len(unspaced) > 0.3 * len(LETTER.findall(sample))
    is_segmented = language != "zh" and len(unspaced) <= 4 * n_runs  # words are short, clauses long
    if is_common and not is_segmented:
        raise InputError(
            f"These texts are in a script without spaces, which language {language!r} cannot cut "
            "into words. For Chinese, set the language to 'zh'. For another such language, put "
            "spaces between the words first and leave the language at 'en'."
        )


def check_english(texts: list[str]) -> None:
    """Refuse to assume English when another language's stop words are far more frequent."""
    check_script(texts, "en")
    runs = ALPHANUMERIC.findall(_sample(texts))
    words = [word for word in runs if len(word) > 1 and word.isalpha()]

    def share(code: str) -> float:
        return sum(word in stop_list(code) for word in words) / max(len(words), len(runs) / 2, 1)

    if share("en") < 0.15 and share(best := max(LANGUAGES, key=share)) > max(0.15, 3 * share("en")):
        raise InputError(
            f"These texts look {LANGUAGES[best]}, not English. Name their language: "
            f"--language {best}, or --language en to go on as English."
        )
