"""Sentences, tables and figures as notebook output.

Everything is HTML with its text escaped, so it renders alike in JupyterLab, the book and a report,
and a user's text can become neither markup nor maths.
"""

import base64
import io
import warnings
from html import escape

import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure
from PIL import Image

from topicbook.corpus.base import Corpus, opening
from topicbook.models.base import TopicModel
from topicbook.report.exports import topic_table
from topicbook.report.tables import spell, table_html

OUTPUT_CLASSES = "topicbook tex2jax_ignore mathjax_ignore"


def say(sentence: str, *, lead: bool = False, anchor: str = "") -> None:
    """Show a computed sentence. A lead is the answer that a page opens with."""
    target = f' id="{escape(anchor)}"' if anchor else ""
    markup(f'<p class="{"lead-answer" if lead else "finding"}"{target}>{escape(sentence)}</p>')


def verdicts(claims: list[dict]) -> None:
    """Show each claim with its verdict, as a link to the sentence that gives the evidence."""
    items = "".join(
        f'<li value="{claim["number"]}">{escape(claim["claim"])} '
        f'<a href="#claim-{claim["number"]}">{escape(claim["verdict"].capitalize())}</a>. '
        f"<small>{escape(claim['caveat'].capitalize())}</small></li>"
        for claim in claims
    )
    markup(f'<ol class="verdicts">{items}</ol>')


def estimate(mean: float, low: float, high: float, digits: int = 1) -> str:
    """Write a mean with its interval, for a sentence.

    >>> estimate(0.52, -0.31, 1.35)
    '0.5 (-0.3 to 1.4)'
    """
    return f"{spell(mean, digits)} ({spell(low, digits)} to {spell(high, digits)})"


def table(frame: pd.DataFrame, caption: str, digits: int = 3) -> None:
    """Show a table under its caption. A named index becomes the first columns."""
    markup(table_html(frame, caption, digits))


def figure(drawing: Figure, caption: str) -> None:
    """Show a figure from :mod:`topicbook.report.plots` over a caption that states its finding."""
    png = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        drawing.savefig(png, format="png", dpi=140, facecolor="white")
    small = io.BytesIO()
    Image.open(png).convert("RGB").quantize(256, Image.Quantize.MEDIANCUT).save(small, "png")
    source = "data:image/png;base64," + base64.b64encode(small.getvalue()).decode()
    markup(
        f'<figure><img src="{source}" alt="{escape(str(drawing.get_label()))}" '
        f'width="{round(100 * drawing.get_figwidth())}">'
        f"<figcaption>{escape(caption)}</figcaption></figure>"
    )


def confusion(matrix: pd.DataFrame, caption: str) -> None:
    """Show a confusion matrix as a table: class names in any script stay readable there."""
    numbered = matrix.set_axis(range(1, len(matrix) + 1), axis=1)
    numbered.index = pd.Index(
        [f"{i}. {name}" for i, name in enumerate(matrix.index, 1)], name="true class"
    )
    table(pd.concat({"predicted class": numbered}, axis=1), caption, digits=0)


def topics(
    model: TopicModel,
    corpus: Corpus,
    caption: str,
    n_documents: int = 2,
    top_words: list[list[str]] | None = None,
) -> None:
    """Show each topic's size, top words and the openings of its top documents in ``corpus``."""
    rows = zip(top_words or model.top_words(10), model.top_documents(n_documents), strict=True)
    sizes, items = topic_table(model)["documents"], []
    for topic, (words, documents) in sorted(enumerate(rows), key=lambda row: -sizes[row[0]]):
        passages = "".join(
            f"<li><b>{escape(corpus.ids[row])}</b> {escape(opening(corpus.texts[row]))}</li>"
            for row in documents
        )
        items.append(
            f'<div class="topic-card"><b>Topic {topic}</b> <small>{sizes[topic]:,} '
            f"documents</small><p>{escape(spell(words[:10]))}</p><ul>{passages}</ul></div>"
        )
    more = (
        f"<details><summary>{len(items) - 8} smaller topics</summary>{''.join(items[8:])}</details>"
    )
    cards = "".join(items[:8]) + more if len(items) > 10 else "".join(items)
    markup(f'<p class="table-caption">{escape(caption)}</p>{cards}')


def markup(html: str) -> None:
    """Show HTML. Any text of a user's in it must be escaped already."""
    display({"text/html": f'<div class="{OUTPUT_CLASSES}">{html}</div>'}, raw=True)
