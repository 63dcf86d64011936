"""Top2Vec on doc2vec, by the ``top2vec`` package.

Angelov (2020), Top2Vec: Distributed representations of topics, arXiv:2008.09470.
"""

from dataclasses import KW_ONLY, dataclass

import numpy as np
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import Ridge
from threadpoolctl import threadpool_limits

from topicbook.errors import unknown
from topicbook.extras import quiet, require
from topicbook.models.text_model import ClusterModel, Documents

SPEEDS = ("fast-learn", "learn", "deep-learn")


@dataclass(repr=False, eq=False)
class Top2Vec(ClusterModel):
    """Embed words and documents in one space. A topic is the centre of a dense group of documents.

    doc2vec's vector for a new document is random, and differs between Python processes. So
    ``transform`` instead predicts a document's cosine to each topic from its TF-IDF, by a ridge
    regression fitted to the training documents. As in the package, no document is noise.

    Parameters
    ----------
    n_components : int from 1, optional
        Merge the smallest topic into its nearest until this many are left. If fewer are found,
        they are kept as they are, and ``components_`` has fewer rows.
    min_topic_size : int from 2
        The minimum number of documents in a cluster.
    speed : {"fast-learn", "learn", "deep-learn"}
        40 epochs of negative sampling, or 40 or 400 of hierarchical softmax. A small corpus needs
        the most.
    vectorizer : TextVectorizer, optional
        It supplies the words. Set its ``min_df`` or ``min_count``, or the top words will be rare.

    Attributes
    ----------
    components_ : ndarray, shape (n_topics, n_words)
        The cosine between each topic's vector and each word's.
    """

    signed = True

    n_components: int | None = None
    _: KW_ONLY
    min_topic_size: int = 15
    speed: str = "deep-learn"

    def _fit(self, documents: Documents, seed: int) -> None:
        if self.speed not in SPEEDS:
            raise unknown("speed", self.speed, SPEEDS)
        package, sequences = require("top2vec"), self._sequences(documents)
        # The package fixes doc2vec's own seed, so ours acts through the order of the documents.
        order = np.random.default_rng(seed).permutation(len(sequences))
        umap = {"n_neighbors": 15, "n_components": 5, "metric": "cosine", "random_state": seed}
        with quiet(), threadpool_limits(1):
            try:
                model = package.Top2Vec(
                    [" ".join(sequences[row]) for row in order],
                    embedding_model="doc2vec",
                    speed=self.speed,
                    tokenizer=str.split,
                    min_count=1,
                    workers=1,  # more would not be reproducible
                    umap_args=umap,
                    hdbscan_args={"min_cluster_size": self.min_topic_size, "core_dist_n_jobs": 1},
                    keep_documents=False,
                    verbose=False,
                )
            except ValueError as error:
                if "at least one array" in str(error):  # it stacked the centres of no clusters
                    raise self._no_clusters(documents) from error
                raise
            topics, self.n_found_ = model.topic_vectors, len(model.topic_vectors)
            if self.n_components is not None and self.n_found_ > self.n_components:
                model.hierarchical_topic_reduction(self.n_components)
                topics = model.topic_vectors_reduced
            words = model.word_vectors[np.argsort([int(word) for word in model.vocab])]
            self.components_ = (topics @ words.T).astype(np.float64)
            self.weighting_ = TfidfTransformer(sublinear_tf=True).fit(documents.counts)
            tfidf = self.weighting_.transform(documents.counts[order])
            self.regression_ = Ridge(0.1).fit(tfidf, model.document_vectors @ topics.T)

    def _transform(self, documents: Documents) -> np.ndarray:
        cosines = self.regression_.predict(self.weighting_.transform(documents.counts))
        return cosines.reshape(len(cosines), -1)
