"""Whether the words of a corpus keep together at all, or fall into documents at random."""

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

MOST_DOCUMENTS, MOST_WORDS, N_MISMATCHES = 1500, 2000, 12
#: The real association must exceed that of the mismatched halves by this many standard deviations,
#: and by this share. Shuffled words stayed below both on the development corpora.
DEVIATIONS, MARGIN = 4, 0.025
#: Of texts whose words have a higher cosine only one counts, since copies are not topics.
NEAR_COPY = 0.8


def words_keep_together(counts: sparse.csr_matrix, seed: int = 0) -> bool:
    """Tell whether some of a document's words say anything about its other words.

    The vocabulary is dealt into two halves. If there are topics, the words that a document has from
    one half go with those that it has from the other. They should do so more strongly than when its
    second half is swapped for that of another document of about the same length.
    """
    counts = counts[np.random.default_rng(seed).permutation(counts.shape[0])[:MOST_DOCUMENTS]]
    unit = normalize((counts > 0).astype(np.float32))
    is_near_copy = sparse.triu(unit @ unit.T > NEAR_COPY, 1).getnnz(axis=0) > 0
    if (~is_near_copy).mean() > 0.5:  # or else so few words are in use that all texts look alike
        counts = counts[~is_near_copy]
    counts = counts[np.argsort(counts.getnnz(axis=1), kind="stable")]
    users = counts.getnnz(axis=0)
    common = np.argsort(-users, kind="stable")[: min(MOST_WORDS, np.count_nonzero(users > 1))]
    if len(common) < 2:
        return False
    present = (counts[:, common] > 0).multiply(users[common] ** -0.25).tocsr()
    first, second = normalize(present[:, ::2]).T.tocsr(), normalize(present[:, 1::2])

    def association(shift: int) -> float:
        return ((first @ second[np.roll(np.arange(second.shape[0]), shift)]).data ** 2).sum()

    reach = min(N_MISMATCHES, second.shape[0] - 1) // 2
    by_chance = np.array([association(shift) for shift in range(-reach, reach + 1) if shift])
    excess = association(0) - by_chance.mean()
    return bool(excess > max(DEVIATIONS * by_chance.std(ddof=1), MARGIN * by_chance.mean()))
