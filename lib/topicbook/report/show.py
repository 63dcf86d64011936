"""Sentences, tables and figures as notebook output.

Everything is HTML with its text escaped, so it renders alike in JupyterLab, the book and a report,
and a user's text can become neither markup nor maths.
"""

from html import escape

import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure

from topicbook.corpus.base import Corpus, opening
from topicbook.models.base import TopicModel
from topicbook.report.exports import topic_table
from topicbook.report.images import image_html
from topicbook.report.tables import spell, table_html

OUTPUT_CLASSES = "topicbook tex2jax_ignore mathjax_ignore"


def say(sentence: str, *, lead: bool = False, anchor: str = "") -> None:
    """Show a computed sentence. A lead is the answer that a page opens with.

    Parameters
    ----------
    sentence : str, any text
        What to show. It is never read as markup.
    lead : bool
        Whether to set it off as the page's answer.
    anchor : str, an HTML id
        A name by which a link can point to the sentence.
    """
    target = f' id="{escape(anchor)}"' if anchor else ""
    markup(f'<p class="{"lead-answer" if lead else "finding"}"{target}>{escape(sentence)}</p>')


def verdicts(claims: list[dict]) -> None:
    """Show each claim with its verdict, as a link to the sentence that gives the evidence.

    Parameters
    ----------
    claims : list of dict
        Each claim's "number", "claim", "verdict" and "caveat", as a replication records them.
    """
    items = "".join(
        f'<li value="{claim["number"]}">{escape(claim["claim"])} '
        f'<a href="#claim-{claim["number"]}">{escape(claim["verdict"].capitalize())}</a>. '
        f"<small>{escape(claim['caveat'].capitalize())}</small></li>"
        for claim in claims
    )
    markup(f'<ol class="verdicts">{items}</ol>')


def estimate(mean: float, low: float, high: float, digits: int = 1) -> str:
    """Write a mean with its interval, for a sentence.

    Parameters
    ----------
    mean : float, any number
        The estimate.
    low : float, any number
        The lower end of its interval.
    high : float, any number
        The upper end of its interval.
    digits : int from 0
        The decimal places.

    Examples
    --------
    >>> estimate(0.52, -0.31, 1.35)
    '0.5 (-0.3 to 1.4)'
    """
    return f"{spell(mean, digits)} ({spell(low, digits)} to {spell(high, digits)})"


def table(frame: pd.DataFrame, caption: str, digits: int = 3) -> None:
    """Show a table under its caption. A named index becomes the first columns.

    Parameters
    ----------
    frame : DataFrame
        The table, with one or two levels of column names.
    caption : str, any text
        What the reader should see in it.
    digits : int from 0
        The decimal places of numbers that are not whole.
    """
    markup(table_html(frame, caption, digits))


def figure(drawing: Figure, caption: str) -> None:
    """Show a figure from :mod:`topicbook.report.plots` over a caption that states its finding.

    Parameters
    ----------
    drawing : matplotlib Figure
        The figure. Its label becomes the alt text.
    caption : str, any text
        What the reader should see in it.
    """
    markup(f"<figure>{image_html(drawing)}<figcaption>{escape(caption)}</figcaption></figure>")


def confusion(matrix: pd.DataFrame, caption: str) -> None:
    """Show a confusion matrix as a table: class names in any script stay readable there.

    Parameters
    ----------
    matrix : DataFrame
        The documents of each true class (rows) that went to each class (columns).
    caption : str, any text
        What the reader should see in it.
    """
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
    """Show each topic's size, top words and the openings of its top documents in ``corpus``.

    Parameters
    ----------
    model : topic model
        A model that was fitted to the corpus.
    caption : str, any text
        What the reader should see in it.
    n_documents : int from 0
        The documents to quote under each topic.
    top_words : list of lists of str, optional
        The words to show for each topic, in place of the model's own.
    """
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
    """Show HTML. Any text of a user's in it must be escaped already.

    Parameters
    ----------
    html : str of HTML
        What to show.
    """
    display({"text/html": f'<div class="{OUTPUT_CLASSES}">{html}</div>'}, raw=True)
