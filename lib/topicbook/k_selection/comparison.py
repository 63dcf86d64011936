"""How much the chosen K depends on the criterion and on the seed."""

import pandas as pd

from topicbook.k_selection.criteria import aicdr, aqdeb, elbow
from topicbook.k_selection.sweep import Sweep
from topicbook.models.catalog import make_model
from topicbook.models.nmf import NMF
from topicbook.tasks import draw_seeds


def compare_criteria(sweep: Sweep, n_seeds: int = 3) -> pd.DataFrame:
    """Repeat a sweep under several seeds, and return the curves of AICDR, the elbow and AQDEB.

    The table has the columns of :meth:`Choice.to_frame`, and "seed". NMF has no random step, so
    each of its repeats is fitted to a random 90% of the documents instead.

    Parameters
    ----------
    sweep : Sweep
        The counts, the model and the range of K.
    n_seeds : int from 1
        How often the sweep is repeated.
    """
    share = 0.9 if isinstance(make_model(sweep.model), NMF) else 1
    tables = []
    for number, seed in enumerate(draw_seeds(sweep.seed, n_seeds)):
        repeat = sweep.subsample(share, seed)
        tables += [rule(repeat).to_frame().assign(seed=number) for rule in (aicdr, elbow, aqdeb)]
    return pd.concat(tables, ignore_index=True)
