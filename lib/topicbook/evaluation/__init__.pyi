from .folds import inner_folds as inner_folds
from .intervals import (
    corpora_needed as corpora_needed,
    paired_interval as paired_interval,
    pooled_interval as pooled_interval,
)
from .scores import (
    classification_scores as classification_scores,
    clustering_scores as clustering_scores,
    confusion as confusion,
)
from .splits import leaked as leaked, limit_training as limit_training, make_splits as make_splits
