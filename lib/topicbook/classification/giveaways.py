"""Words and opening lines that give the label away, such as a level printed atop each text."""

import re

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer

from topicbook.models.description import count_users

#: A giveaway is in at least this share of one class's texts, and in at most this share of the rest.
IN_CLASS, OPENING_IN_CLASS, ELSEWHERE, FEWEST = 0.9, 0.5, 0.02, 5
OPENING = "starts with "


def find_giveaways(texts: list[str], labels: np.ndarray) -> pd.DataFrame:
    """Return for each class the opening, or else the word, that most nearly marks it alone.

    Numbers and stop words count too. A class with no such mark has no row.

    >>> texts = [f"Level {n % 2}\\nStory {n}" for n in range(20)]
    >>> find_giveaways(texts, np.array(["easy", "hard"] * 10))["mark"].tolist()
    ['starts with “level 0”', 'starts with “level 1”']
    """
    y, classes = pd.factorize(labels, sort=True)
    reader = CountVectorizer(analyzer=_marks, binary=True)
    users, marks = (
        count_users(reader.fit_transform(texts), y).tocoo(),
        reader.get_feature_names_out(),
    )
    sizes, everywhere = np.bincount(y)[users.row], np.ravel(users.sum(axis=0))[users.col]
    table = pd.DataFrame({"class": classes[users.row], "mark": marks[users.col]})
    table["in the class, %"] = 100 * users.data / sizes
    table["in the others, %"] = 100 * (everywhere - users.data) / (len(y) - sizes)
    is_opening = table["mark"].str.startswith(OPENING)
    is_common = table["in the class, %"] >= 100 * np.where(is_opening, OPENING_IN_CLASS, IN_CLASS)
    is_own = (table["in the others, %"] <= 100 * ELSEWHERE) & (users.data >= 0.9 * everywhere)
    found = table.assign(is_opening=is_opening)[is_common & is_own & (users.data >= FEWEST)]
    best_first = found.sort_values(
        ["is_opening", "in the class, %"], ascending=False, kind="stable"
    )
    return best_first.drop_duplicates("class").drop(columns="is_opening").sort_values("class")


def _marks(text: str) -> list[str]:
    first_line = re.findall(r"\w+", text.lstrip().partition("\n")[0][:200].lower())
    openings = [f"{OPENING}“{' '.join(first_line[:n])}”" for n in range(1, 7)]
    return openings + [f"has the word “{word}”" for word in set(re.findall(r"\w+", text.lower()))]
