"""A TopicMap in a report: its table of topics, their tree, and the map of the documents."""

import json
from html import escape
from pathlib import Path

import numpy as np
import pandas as pd

from topicbook.corpus.base import Corpus, opening
from topicbook.models.topic_map import TopicMap, typical
from topicbook.report import show
from topicbook.report.layout import lay_out

#: A topic is called firm from this stability up, and shaky below the second (Hennig 2007).
FIRM, SHAKY = 0.75, 0.5
#: The map holds about so many characters of text in all, and between these limits of each.
TEXT_BUDGET, SHORTEST, LONGEST = 8_000_000, 100, 4000


def topics_table(model: TopicMap, corpus: Corpus, names: list[str], quote: bool) -> pd.DataFrame:
    """Return a row for each topic under the user's ``names``, the largest first.

    A merged topic has the mean stability of its documents' topics. With ``quote``, the typical
    documents come with their openings, and not only their ids.
    """
    tree, levels = model.tree_.table(names), model.levels(names=names)
    words, rows = model.tree_.top_words(tree["topic"].to_numpy(), 20), []
    for topic, parts in tree.groupby("topic"):
        is_member = (levels["topic"] == topic).to_numpy()
        best = typical(is_member, model.closeness_, 3)
        row = {"topic": topic, "name": parts["topic_name"].iloc[0], "documents": is_member.sum()}
        row |= {"share": is_member.mean(), "top_words": words[topic]}
        row["stability"] = model.stability_[model.labels_[is_member]].mean()
        row |= parts[["broad_topic", "broad_topic_name"]].iloc[0].to_dict()
        row["typical_ids"] = [corpus.ids[i] for i in best]
        for place, i in enumerate(best if quote else [], 1):
            row[f"typical_{place}"] = opening(corpus.texts[i], 220)
        rows.append(row)
    return pd.DataFrame(rows).sort_values("documents", ascending=False, kind="stable")


def summary(model: TopicMap, corpus: Corpus, topics: pd.DataFrame) -> str:
    """Return the answer: how many topics there are, the largest, and how firm they are."""
    if not model.has_structure_:
        return (
            f"{corpus.name} shows no clear topics: its words keep together no more than they would "
            f"by chance. It may have too few texts, or too short ones. The groups below may be "
            "arbitrary."
        )
    is_found = model.n_components is None and len(topics) == len(model.names_)
    count = f"{'about ' * is_found}{len(topics)} topic{'s' * (len(topics) > 1)}"
    largest = "; ".join(f"“{t.name}” ({t.share:.0%})" for t in topics.head(3).itertuples())
    sentence = f"The {len(corpus):,} documents of {corpus.name} fall into {count}. "
    sentence += f"The largest: {largest}. Of all topics, {(topics['stability'] >= FIRM).sum()} are "
    sentence += "firm: they come back much the same when a quarter of the documents is left out."
    if (topics["stability"] < FIRM).mean() > 0.5:
        sentence += " So the subjects shade into each other, and other divisions may be as good."
    if n_empty := int((model.labels_ < 0).sum()):
        sentence += f" Documents with no words, and so no topic: {n_empty:,}."
    return sentence


def show_tree(model: TopicMap, names: list[str], topics: pd.DataFrame) -> None:
    """Show the topics under their broad topics, each with its words, documents and finer topics."""
    fine = model.tree_.table(names).assign(documents=model.tree_.sizes_)
    has_broad, blocks = topics["broad_topic"].nunique() < len(topics), []
    for name, own in topics.groupby("broad_topic_name", sort=False):
        cards = "".join(
            _card(topic, fine[fine["topic"] == topic["topic"]]) for _, topic in own.iterrows()
        )
        blocks.append(
            f'<details class="broad" {"open" * (len(topics) <= 40)}><summary><b>{escape(name)}</b> '
            f"<small>broad topic, {own['documents'].sum():,} documents</small></summary>"
            f"{cards}</details>"
            if has_broad
            else cards
        )
    caption = (
        "Each topic, with the words that set it apart. Stability goes from 0 to 1, and says how "
        "well the topic comes back when a quarter of the documents is left out."
    )
    caption += " Its most typical documents follow." * ("typical_1" in topics)
    show.markup(f'<p class="table-caption">{caption}</p>{"".join(blocks)}')


def _card(topic: pd.Series, fine: pd.DataFrame) -> str:
    firmness = (
        "firm" if topic["stability"] >= FIRM else "shaky" if topic["stability"] < SHAKY else "fair"
    )
    quoted = zip(topic["typical_ids"], topic.filter(regex=r"typical_\d").dropna(), strict=False)
    passages = "".join(f"<li><b>{escape(id)}</b> {escape(text)}</li>" for id, text in quoted)
    parts = "".join(
        f"<div>{escape(part.fine_topic_name)} <small>{part.documents:,} documents</small></div>"
        for part in fine.itertuples()
    )
    words = escape(", ".join(topic["top_words"][:12]))
    finer = f"<details><summary>{len(fine)} finer topics</summary>{parts}</details>"
    return (
        f'<div class="topic-card"><b>{topic["topic"]}. {escape(topic["name"])}</b> <small>'
        f"{topic['documents']:,} documents ({topic['share']:.0%}), stability "
        f"{topic['stability']:.2f} ({firmness})</small><p>{words}"
        f"</p><ul>{passages}</ul>{finer * (len(fine) > 1)}</div>"
    )


def show_map(model: TopicMap, corpus: Corpus, names: list[str], quote: bool, seed: int) -> None:
    """Show every document as a point, with hover and search. Without ``quote`` it holds no text."""
    rows, tree = np.flatnonzero(model.labels_ >= 0), model.tree_.table(names)
    texts = [corpus.texts[row] for row in rows]
    points = lay_out(model.vectors(texts), model.labels_[rows], seed)
    length = int(np.clip(TEXT_BUDGET // len(rows), SHORTEST, LONGEST))
    data = {
        "points": (points * 4095).round().astype(int).ravel().tolist(),
        "fine": model.fine_labels_[rows].tolist(),
        "tree": tree[["topic", "topic_name", "fine_topic_name"]].to_numpy().tolist(),
        "ids": corpus.ids[rows].tolist(),
        "texts": [opening(text, length) for text in texts] if quote else [],
    }
    searched = "ids and names of topics"
    if quote:
        is_cut = any(len(text) > length for text in texts)
        searched = f"the first {length:,} characters of each text" if is_cut else "the texts"
    # With every < escaped, no text can end the script or open a tag.
    encoded = json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", r"\u003c")
    folder = Path(__file__).parent
    show.markup(
        f'<style>{(folder / "topic_map.css").read_text("utf-8")}</style><figure class="topic-map">'
        '<div class="controls"><label>Search <input type="search"></label>'
        '<label>Topic <select><option value="">All</option></select></label></div>'
        '<canvas role="img" aria-label="A map with a point for each document, coloured by topic">'
        '</canvas><p class="pointed">Point at a document, or tap it.</p><p role="status"></p>'
        '<div class="found"></div><figcaption>Each point is a document, and similar documents lie '
        "close together. Such a map makes groups look more distinct than they are, and its axes "
        "mean nothing. The search looks "
        f'in {searched}.</figcaption><script type="application/json">{encoded}</script></figure>'
        f"<script>{(folder / 'topic_map.js').read_text('utf-8')}</script>"
    )
