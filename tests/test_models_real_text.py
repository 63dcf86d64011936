"""Each of the eleven models of the ENTM-TS paper finds topics in real text."""

import numpy as np
import pytest

import topicbook as tb
from topicbook.extras import has_neural
from topicbook.models import make_model, npmi

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
BRIEF = {
    "LSI": {},
    "NMF": {},
    "FLSAW": {},
    "PLSA": {},
    "TomotopyLDA": {"n_sweeps": 100},
    "CTM": {"n_sweeps": 50},
    "LDA2Vec": {"max_epochs": 50},
    "Top2Vec": {"speed": "deep-learn", "min_topic_size": 5},
    "BERTopic": {"embedding_model": MINILM, "min_topic_size": 5},
    "CombinedTM": {"embedding_model": MINILM, "n_epochs": 30},
    "ETM": {"word_epochs": 10},
}


@pytest.fixture(scope="module")
def texts():
    posts = tb.load_corpus("20-newsgroups").texts
    rows = np.random.default_rng(0).choice(len(posts), 400, replace=False)
    return [" ".join(posts[row].split()[:80]) for row in rows]


@pytest.mark.parametrize("name", BRIEF)
def test_topics_beat_random_word_lists(name, texts):
    vectorizer = tb.TextVectorizer(min_df=0.01, min_length=3)
    counts, words = vectorizer.fit_transform(texts), vectorizer.vocabulary_
    model = make_model(name, n_components=10, random_state=0, **BRIEF[name])
    if model.takes == "counts":
        model.fit(counts, vocabulary=words)
    elif has_neural():
        model.set_params(vectorizer=vectorizer).fit(texts)
    else:
        pytest.skip("needs the neural extra")

    rng, tokens = np.random.default_rng(0), list(vectorizer.tokenize(texts))
    chance = npmi([rng.choice(words, 10, replace=False) for _ in range(200)], tokens)
    found = npmi(model.top_words(10), tokens)
    assert found.mean() > chance.mean() + 3 * chance.std() / np.sqrt(len(found))
