"""A classifier in a report: how often it is right, what it misses, and what to do about it."""

import numpy as np
import pandas as pd

from topicbook.classification.calibration import calibration_error
from topicbook.classification.predictions import Predictions
from topicbook.corpus.base import opening
from topicbook.evaluation.intervals import clustered_share
from topicbook.evaluation.scores import confusion
from topicbook.models.description import distinctive_words
from topicbook.report import plots, show

#: A label is doubted if a fit that never saw it gives another class at least this probability.
DOUBT = 0.75
N_LISTED, MOST_IN_A_MATRIX, FEW = 8, 12, 50


def _outcomes(found: Predictions) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the true class, the predicted class and the linked set of each checked row."""
    rows = found.checked
    return found.y[rows], found.probabilities[rows].argmax(axis=1), found.corpus.linked[rows]


def accuracy(found: Predictions) -> tuple[float, float, float]:
    """Return how many checked rows are predicted rightly, in per cent, with a 95% interval."""
    truth, predicted, sets = _outcomes(found)
    return clustered_share(truth == predicted, sets)


def errors_by_class(found: Predictions) -> pd.DataFrame:
    """Return how much of each class is missed, in per cent with a 95% interval, and for what."""
    (truth, predicted, sets), rows = _outcomes(found), {}
    for number in np.unique(truth):
        own, is_missed = truth == number, predicted != number
        row = {"checked": own.sum()}
        row |= zip(
            ["missed, %", "low", "high"], clustered_share(is_missed[own], sets[own]), strict=True
        )
        taken_for = np.bincount(predicted[own & is_missed], minlength=1)
        row["mostly taken for"] = found.classes[taken_for.argmax()] if taken_for.any() else None
        row["so taken"] = taken_for.max()
        row["wrong when predicted, %"] = (
            100 * (~own[~is_missed]).mean() if not is_missed.all() else np.nan
        )
        rows[found.classes[number]] = row
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("class")


def answer(found: Predictions) -> dict:
    """Return the plain answer and its figures, as ``Run.answer`` takes them."""
    truth = found.y[found.checked]
    if not len(truth):
        return {
            "sentence": "There are too few labels to tell how often the classifier is right, so do "
            "not rely on its predictions yet. Label more rows of each class, from several groups."
        }
    right, low, high = accuracy(found)
    sizes, errors = np.bincount(truth), errors_by_class(found)
    parts = [
        f"On {len(truth):,} labelled rows of {found.corpus.name} that it had not seen, the "
        f"classifier is right {right:.0f}% of the time ({low:.0f}% to {high:.0f}%, a 95% "
        f"interval). Always answering “{found.classes[sizes.argmax()]}” would be right "
        f"{sizes.max() / len(truth):.0%} of the time."
    ]
    worst = errors.sort_values("low", ascending=False, kind="stable").head(3)
    listed = "; ".join(
        f"{row['missed, %']:.0f}% of “{name}” ({row['low']:.0f}% to {row['high']:.0f}%)"
        for name, row in worst.iterrows()
    )
    parts.append(f"{'At worst, it' if len(errors) > 3 else 'It'} misses {listed}.")
    if len(found.classes) > 2 and errors["so taken"].any():
        name = errors["so taken"].idxmax()
        parts.append(
            f"Its commonest mistake is to take “{name}” for “{errors['mostly taken for'][name]}”."
        )
    if len(truth) < FEW:
        parts.append("With so few labels, these figures and the probabilities are rough.")
    if unchecked := [name for name in found.classes if name not in errors.index]:
        parts.append(f"Too few independent labels to check: {', '.join(unchecked[:5])}.")
    if len(marks := found.giveaways):
        first = marks.iloc[0]
        parts.append(
            f"Take care: {first['in the class, %']:.0f}% of “{first['class']}” {first['mark']}, "
            "and hardly any other text does. If new texts will lack that, remove it and run again."
        )
    return {"sentence": " ".join(parts), "accuracy": right, "accuracy_interval": (low, high)}


def show_errors(found: Predictions) -> pd.DataFrame:
    """Show what each class loses, the confusions, and how true the probabilities are."""
    if (errors := errors_by_class(found)).empty:
        return errors
    caption = "What is missed of each class. “Low” and “high” are the ends of a 95% interval."
    show.table(errors.drop(columns="so taken"), caption, digits=0)
    truth, predicted, _ = _outcomes(found)
    if len(found.classes) <= MOST_IN_A_MATRIX:
        names = np.array(found.classes)
        caption = "The checked rows by their true and their predicted class. The diagonal is right."
        show.confusion(confusion(names[truth], names[predicted]), caption)
    gap = 100 * calibration_error(found.probabilities[found.checked], truth)
    show.say(
        "A probability of 0.8 should come true about 8 times in 10. On the checked rows, the "
        f"stated and the observed chances differ by {gap:.0f} in 100 on average. All these figures "
        "carry over to other rows only if those are like the labelled ones."
    )
    return errors


def show_learning_curve(curve: pd.DataFrame) -> None:
    """Say whether more labels would help, and draw the accuracy against their number."""
    if len(curve) < 2 or curve.index[-1] < 1.5 * curve.index[-2]:
        return show.say("There are too few labels for a learning curve. More will surely help.")
    gain, reach = curve["gain"].iloc[-1], 1.96 * curve["error of the gain"].iloc[-1]
    advice = "These labels cannot tell whether more would help."
    if gain - reach > 0:
        advice = "More labels would probably help, though each doubling tends to give less."
    elif gain + reach < 2:
        advice = "More labels of the same kind would probably add little."
    show.say(
        f"{advice} Going from {curve.index[-2]:,} labels to {curve.index[-1]:,} changed the "
        f"accuracy by {show.estimate(gain, gain - reach, gain + reach)} points."
    )
    drawing = plots.line(curve["accuracy"], "labelled rows", "right, %")
    drawing.axes[0].fill_between(curve.index, curve["low"], curve["high"], alpha=0.2, linewidth=0)
    show.figure(drawing, "How often the classifier is right with fewer labels, in a 95% band.")


def show_words(found: Predictions) -> pd.DataFrame:
    """Show the words that set each class apart, and any that give it away."""
    labelled = found.corpus.take(found.y >= 0)
    tops = distinctive_words(
        found.classifier.vectorizer_, labelled.documents, found.y[found.y >= 0]
    )
    table = pd.DataFrame({"words": tops}, pd.Index(found.classes, name="class"))
    show.table(table, "The words and phrases that best set each class apart, in the labelled rows.")
    if len(marks := found.giveaways):
        caption = (
            "These give the label away. That is fine if they are part of what you mean by the "
            "class. If they were added with the label, such as a heading, the scores are too good."
        )
        show.table(marks.reset_index(drop=True), caption, digits=0)
    return table


def rows_table(found: Predictions, rows: np.ndarray, wanted: str | None = None) -> pd.DataFrame:
    """Return some rows with their number from 1, label, prediction, its probability and text.

    With a ``wanted`` class, that one's probability takes the place of the prediction.
    """
    corpus, shares = found.corpus.take(rows), found.probabilities[rows]
    columns = {"row": rows + 1, "id": corpus.ids, "label": corpus.labels}
    if wanted:
        columns[f"probability_{wanted}"] = shares[:, found.classes.index(wanted)]
        return pd.DataFrame(columns | {"text": corpus.texts})
    columns["prediction"] = np.array(found.classes)[shares.argmax(axis=1)]
    return pd.DataFrame(columns | {"probability": shares.max(axis=1), "text": corpus.texts})


def probably_mislabelled(found: Predictions) -> pd.DataFrame:
    """Return the labelled rows that are firmly predicted otherwise, the surest first."""
    labelled = np.flatnonzero((found.y >= 0) & ~np.isnan(found.probabilities[:, 0]))
    table = rows_table(found, labelled).query("label != prediction and probability >= @DOUBT")
    return table.sort_values("probability", ascending=False, kind="stable")


def least_sure(found: Predictions) -> np.ndarray:
    """Return the unlabelled rows, those whose two likeliest classes are closest first.

    Of several copies only one is listed, and no empty text is.
    """
    rows = found.unlabelled
    second, first = np.sort(found.probabilities[rows], axis=1)[:, -2:].T
    rows = rows[np.argsort(first - second, kind="stable")]
    copies = pd.Series(found.corpus.fingerprints()).iloc[rows]
    return rows[(copies.notna() & ~copies.duplicated()).to_numpy()]


def show_rows(table: pd.DataFrame, caption: str, quote: bool) -> None:
    """Show the first of some rows, with the opening of each text if ``quote``."""
    if len(table):
        shown = table.head(N_LISTED).drop(columns="row").dropna(axis=1, how="all")
        shown = shown.assign(text=[opening(text, 110) for text in shown["text"]])
        show.table(shown if quote else shown.drop(columns="text"), caption, digits=2)
