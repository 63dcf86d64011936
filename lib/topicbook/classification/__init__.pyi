from . import screening as screening, word_groups as word_groups
from .base import fit_topics as fit_topics
from .baselines import make_baseline as make_baseline
from .blend import (
    Blend as Blend,
    BlendedClassifier as BlendedClassifier,
    member_scores as member_scores,
)
from .evaluation import (
    classification_scores as classification_scores,
    evaluate as evaluate,
    fit_to_corpus as fit_to_corpus,
    gains as gains,
    headline as headline,
    make_splits as make_splits,
    mean_confusion as mean_confusion,
    mean_scores as mean_scores,
    paired_interval as paired_interval,
)
from .forest import Forest as Forest
from .latent_topics import (
    LatentTopicClassifier as LatentTopicClassifier,
    index_by_topics as index_by_topics,
)
from .lean import LeanTopicClassifier as LeanTopicClassifier
from .predictions import fit_and_predict as fit_and_predict
from .topic_informed import (
    TopicInformedClassifier as TopicInformedClassifier,
    topic_model_grid as topic_model_grid,
)
from .topic_selection import (
    EnsembleTopicClassifier as EnsembleTopicClassifier,
    TextNetTopicsClassifier as TextNetTopicsClassifier,
    stem_vectorizer as stem_vectorizer,
)
