"""Three nested levels of topics, broad to fine: their centres, their words and their names."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from topicbook.errors import InputError
from topicbook.models.base import highest_words
from topicbook.models.communities import Hierarchy, similarity
from topicbook.models.description import count_users, distinctiveness, name_topics
from topicbook.models.neighbours import Vectors, membership
from topicbook.text.saving import WordHolder
from topicbook.text.tokens import as_texts

#: Each level has about this many times the topics of the one above it.
BRANCHING = 3
BLOCK = 10_000  # documents that are placed at once


class TopicTree(WordHolder):
    """The fitted topics of a :class:`TopicMap`.

    Each fine topic lies in one topic, and each topic in one broad topic.

    Attributes
    ----------
    topic_of_fine_, broad_of_fine_ : ndarray of int, shape (n_fine_topics,)
    sizes_ : ndarray of int, shape (n_fine_topics,)
    names_, fine_names_ : list of str
    """

    def fit(self, hierarchy: Hierarchy, scores: pd.Series, k: int | None, vectors: Vectors) -> Self:
        """Cut a hierarchy at ``k`` topics or at its best score, and above and below that.

        Topics are numbered by how many of ``vectors`` they get. Any that gets none is dropped.
        """
        k = int(scores.idxmax()) if k is None else _cut_that_gives(hierarchy, k)
        broader = scores.loc[: max(2, k // BRANCHING)]
        n_broad = int(broader.idxmax()) if k > BRANCHING else k
        n_fine = max(k, min(BRANCHING * k, hierarchy.most, len(hierarchy.vectors) // 10))
        broad, topic, fine = (hierarchy.groups[n] for n in (n_broad, k, n_fine))
        a_piece_of_each = np.unique(fine, return_index=True)[1]
        self.topic_of_fine_ = topic[a_piece_of_each]
        self.centres_ = hierarchy.vectors.centres(topic[hierarchy.pieces])
        self.fine_centres_ = hierarchy.vectors.centres(fine[hierarchy.pieces])

        found = self.place(vectors)[1]
        kept_fine, kept = _largest_first(found), _largest_first(self.topic_of_fine_[found])
        kept_broad = _largest_first(broad[a_piece_of_each][found])
        self.centres_, self.fine_centres_ = self.centres_[kept], self.fine_centres_[kept_fine]
        self.topic_of_fine_ = kept.get_indexer(self.topic_of_fine_[kept_fine])
        self.broad_of_fine_ = kept_broad.get_indexer(broad[a_piece_of_each][kept_fine])
        return self

    def place(self, vectors: Vectors) -> tuple[np.ndarray, np.ndarray]:
        """Return each document's similarity to each topic, and its fine topic in the nearest."""
        similarities, fine = [], []
        for start in range(0, len(vectors), BLOCK):
            block = vectors[start : start + BLOCK]
            block = Vectors(block.meaning.astype(float), block.words)  # no batch can tip a near tie
            similarities.append(similarity(block, self.centres_))
            is_inside = self.topic_of_fine_ == similarities[-1].argmax(axis=1)[:, None]
            fine.append(
                np.where(is_inside, similarity(block, self.fine_centres_), -2).argmax(axis=1)
            )
        return np.vstack(similarities), np.concatenate(fine)

    def topic_of(self, fine: np.ndarray) -> np.ndarray:
        """Return the topic that holds each of these fine topics, and -1 for -1."""
        return np.where(fine >= 0, self.topic_of_fine_[fine], -1)

    def learn_words(self, counts: sparse.csr_matrix, terms: np.ndarray, fine: np.ndarray) -> None:
        """Count the terms of each fine topic, and name the topics of every level."""
        self.terms_, self.users_ = terms, count_users(counts, fine)
        self.sizes_ = np.bincount(fine[fine >= 0])
        self.names_ = name_topics(self.top_words(self.topic_of_fine_))
        self.fine_names_ = name_topics(self.top_words(np.arange(len(self.sizes_))))

    def word_scores(self, groups: np.ndarray) -> np.ndarray:
        """Return how strongly each term sets apart each of these groups of fine topics."""
        members = membership(groups)
        return distinctiveness(members @ self.users_, members @ self.sizes_)

    def top_words(self, groups: np.ndarray, n: int = 10) -> list[list[str]]:
        """Return the ``n`` most distinctive terms of each of these groups of fine topics."""
        return highest_words(self.word_scores(groups), self.terms_, n)

    def table(self, names: Sequence[str] | None = None) -> pd.DataFrame:
        """Return a row for each fine topic, with its number and name at each level.

        ``names`` replaces the names of the topics. Those that then share a name, in any case, are
        merged into the largest of them, and take its number and its broad topic.
        """
        own = pd.Series(self.names_ if names is None else as_texts(names), dtype=str)
        if len(own) != len(self.names_):
            raise InputError(f"Got {len(own)} names for {len(self.names_)} topics.")
        merged_into = own.index.to_series().groupby(own.str.casefold()).transform("min").to_numpy()
        topic = merged_into[self.topic_of_fine_]
        broad = self.broad_of_fine_[np.unique(self.topic_of_fine_, return_index=True)[1]][topic]
        table = pd.DataFrame({"topic": topic, "topic_name": own.to_numpy()[topic]})
        table["broad_topic"] = broad
        table["broad_topic_name"] = np.array(name_topics(self.top_words(broad)))[broad]
        table["fine_topic"], table["fine_topic_name"] = table.index, self.fine_names_
        return table


def _largest_first(labels: np.ndarray) -> pd.Index:
    sizes = np.bincount(labels)
    return pd.Index(np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)])


def _cut_that_gives(hierarchy: Hierarchy, k: int) -> int:
    """Return the first cut at which exactly ``k`` centres are the nearest to some document."""
    for cut in range(k, hierarchy.most + 1):
        if len(np.unique(hierarchy.labels(cut))) == k:
            return cut
    raise InputError(f"These texts are too much alike to make {k} topics. Ask for fewer.")
