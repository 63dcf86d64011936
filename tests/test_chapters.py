"""The replications' own code, against answers worked by hand and against the public estimators."""

import pandas as pd
import pytest

import topicbook as tb
from topicbook.chapters.age_classification import experiments as age
from topicbook.chapters.entm_ts import curves, topics
from topicbook.chapters.planted import planted_texts
from topicbook.evaluation import make_splits
from topicbook.tasks import draw_seeds


def planted(n_topics=2, n=120, **options):
    texts, y = planted_texts(n_topics, n, **options)
    return tb.Corpus.from_frame("my corpus", pd.DataFrame({"text": texts, "label": y}))


def test_the_age_grid_measures_the_public_classifier():
    corpus, model = planted(noise=0.85), tb.models.LDA(3)
    (split,), (seed,) = make_splits(corpus, 1, 0.5), draw_seeds(0, 1)
    grid = age.score_grid(corpus, {"LDA 3": model}, [split], mlp_layers=[4], seed=0, n_jobs=1)
    (row,) = grid.query("topics == 'LDA 3' and classifier == 'LR' and not shuffled").to_dict(
        "records"
    )
    public = tb.TopicInformedClassifier(tb.models.LDA(3, random_state=seed))
    train, test = map(corpus.take, split)
    scores = public.fit(train.texts, train.labels).decision_function(test.texts)
    expected = tb.evaluation.classification_scores(test.labels, public.predict(test.texts), scores)
    assert 50 < row["AUC"] == expected["AUC"] < 100 and row["accuracy"] == expected["accuracy"]


def test_the_entm_ts_curve_passes_through_the_public_classifier():
    corpus, (seed,) = planted(noise=0.85), draw_seeds(0, 1)
    (split,), models = make_splits(corpus, 1, 0.5), {"LSI": tb.models.LSI(), "NMF": tb.models.NMF()}
    found = topics.extract(corpus, [split.train], models, draw_seeds(seed, 1)[0], 1)
    experiment = curves.Experiment(corpus, [split], found, "out-of-bag", 0, 1)
    curve = experiment.ensembles({"both": list(models)}).set_index("groups")
    train, test = map(corpus.take, split)
    public = tb.EnsembleTopicClassifier(list(models), scoring="out-of-bag", random_state=seed).fit(
        train.texts, train.labels
    )
    step = curve.loc[public.n_groups_]
    assert step["accuracy"] == pytest.approx(100 * public.score(test.texts, test.labels))
    assert set(" ".join(curve.loc[: public.n_groups_, "added"]).split()) == set(public.words_)
