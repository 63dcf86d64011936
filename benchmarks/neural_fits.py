"""One fit for neural.py, as a process of its own: python neural_fits.py NAME SEED FOLDER.

It reads texts.json and writes fit.json. Each function imports only what its side needs, and returns
a label for each text and the top words of each topic.
"""

import json
import sys
import time
from pathlib import Path

K, MINILM = 10, "sentence-transformers/all-MiniLM-L6-v2"


def ours(name, texts, seed, **settings):
    import topicbook as tb

    model = getattr(tb.models, name)(random_state=seed, **settings).fit(texts)
    return model.labels_, model.top_words(10)


def bertopic(texts, seed):
    """Stop words are dropped, or they would be its top words. That changes no cluster."""
    import numpy as np
    from bertopic import BERTopic
    from sklearn.feature_extraction.text import CountVectorizer

    np.random.seed(seed)  # noqa: NPY002
    model = BERTopic(vectorizer_model=CountVectorizer(stop_words="english")).fit(texts)
    topics = [words for topic, words in model.get_topics().items() if topic >= 0]
    return model.topics_, [[word for word, _ in words] for words in topics]


def top2vec(texts, seed):
    import numpy as np
    from top2vec import Top2Vec

    np.random.seed(seed)  # noqa: NPY002
    model = Top2Vec(texts)
    return model.doc_top, model.topic_words


def combinedtm(texts, seed):
    """Follow the package's README. It has no default encoder, so it gets ours."""
    import numpy as np
    import torch
    from contextualized_topic_models.models.ctm import CombinedTM
    from contextualized_topic_models.utils.data_preparation import TopicModelDataPreparation
    from contextualized_topic_models.utils.preprocessing import WhiteSpacePreprocessingStopwords
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    torch.manual_seed(seed)
    bags, raw, _, rows = WhiteSpacePreprocessingStopwords(texts, ENGLISH_STOP_WORDS).preprocess()
    preparation = TopicModelDataPreparation(MINILM)
    dataset = preparation.fit(text_for_contextual=raw, text_for_bow=bags)
    model = CombinedTM(
        bow_size=len(preparation.vocab),
        contextual_size=384,
        n_components=K,
        num_data_loader_workers=0,  # so that all its work is in this process
    )
    model.fit(dataset)
    labels = np.full(len(texts), -1)
    labels[rows] = model.training_doc_topic_distributions.argmax(axis=1)
    return labels, model.get_topic_lists(10)


def etm(texts, seed):
    """The package's own preparation shuffles the texts, so scikit-learn's counts replace it.

    Its word2vec keeps its default of 25 threads, whose processor time is added up.
    """
    import numpy as np
    from embedded_topic_model.models.etm import ETM
    from embedded_topic_model.utils.embedding import create_word2vec_embedding_from_dataset
    from sklearn.feature_extraction.text import CountVectorizer

    words = CountVectorizer(stop_words="english")
    counts, split = words.fit_transform(texts), words.build_analyzer()
    rows = np.flatnonzero(counts.getnnz(axis=1))
    vectors = create_word2vec_embedding_from_dataset([" ".join(split(text)) for text in texts])
    bags = {
        "tokens": np.array([counts[row].indices for row in rows], object),
        "counts": np.array([counts[row].data for row in rows], object),
    }
    model = ETM(list(words.get_feature_names_out()), vectors, num_topics=K, seed=seed).fit(bags)
    labels = np.full(len(texts), -1)
    labels[rows] = model.get_document_topic_dist().argmax(1).numpy()
    return labels, model.get_topics(10)


def lda2vec(texts, seed):
    """Run our network as the paper does, on every pair of words in an epoch, for 20 epochs."""
    import topicbook as tb
    from topicbook.models.lda2vec import WINDOW

    n_pairs = 2 * WINDOW * tb.TextVectorizer().fit_transform(texts).sum()
    schedule = {"pairs_per_document": int(n_pairs) // len(texts), "max_epochs": 20}
    sizes = {"n_dimensions": 300, "batch_size": 4096, "word_epochs": 20}
    return ours("LDA2Vec", texts, seed, **schedule, **sizes)


if __name__ == "__main__":
    name, seed, folder = sys.argv[1], int(sys.argv[2]), Path(sys.argv[3])
    texts = json.loads((folder / "texts.json").read_text())
    peers = {fit.__name__: fit for fit in (bertopic, top2vec, combinedtm, etm, lda2vec)}
    labels, topics = peers[name](texts, seed) if name in peers else ours(name, texts, seed)
    fit = {
        "seconds": time.process_time(),
        "labels": [int(label) for label in labels],
        "topics": [[str(word) for word in words] for words in topics],
    }
    (folder / "fit.json").write_text(json.dumps(fit))
