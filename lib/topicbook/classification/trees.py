"""Growing the trees of a random forest on binned features, and counting their votes."""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe import numbers

from topicbook.compiling import compiled, inlined

N_BINS = 64
trailing_zeros: Any = numbers.trailing_zeros
# The columns of a tree's nodes. A leaf has feature -1. The right child follows the left.
FEATURE, BIN, LEFT = range(3)


class Data(NamedTuple):
    """The training data: each feature's non-zero rows and bins, and each row's class and group."""

    starts: np.ndarray
    rows: np.ndarray
    bins: np.ndarray
    y: np.ndarray
    groups: np.ndarray


class Scratch(NamedTuple):
    """Working space for growing a tree."""

    times_drawn: np.ndarray  # for each group
    weights: np.ndarray  # for each row, how often it was drawn
    order: np.ndarray  # the rows that were drawn, with each node's together
    place: np.ndarray  # for each row, where it is in the order
    spans: np.ndarray  # for each node, where its rows start and end in the order
    found: np.ndarray  # what _non_zero lists
    features: np.ndarray
    histogram: np.ndarray  # the weight of each class in each bin
    right: np.ndarray  # the weight of each class to the right of a split


def grow(data: Data, seeds: list[int], votes: np.ndarray) -> tuple[np.ndarray, ...]:
    """Grow a tree per seed, adding to ``votes`` for the rows out of its bag."""
    n_rows, n_classes = votes.shape
    nodes, shares = (
        np.empty((4 * n_rows, 3), np.int32),
        np.empty((4 * n_rows, n_classes), np.float32),
    )
    order, place, found = np.empty((3, n_rows + 1), np.uint32)
    scratch = Scratch(
        times_drawn=np.empty(data.groups.max() + 1, np.float32),
        weights=np.empty(n_rows, np.float32),
        order=order,
        place=place,
        spans=np.empty((2 * n_rows, 2), np.int64),
        found=found,
        features=np.arange(len(data.bins)),
        histogram=np.zeros((N_BINS, n_classes), np.float32),
        right=np.zeros(n_classes),
    )
    pending, roots = np.empty((n_rows + 1, 3), np.int64), [0]
    for seed in seeds:
        if roots[-1] + 2 * n_rows > len(nodes):
            nodes, shares = np.vstack((nodes, nodes)), np.vstack((shares, shares))
        n_nodes, n_unseen = _grow_tree(data, scratch, np.uint64(seed), nodes, shares, roots[-1])
        _vote(
            nodes,
            shares,
            roots[-1],
            data.bins,
            order[n_rows - n_unseen : n_rows],
            found,
            pending,
            votes,
        )
        roots.append(n_nodes)
    return nodes[:n_nodes].copy(), shares[:n_nodes].copy(), np.array(roots[:-1])


def count_votes(
    nodes: np.ndarray, shares: np.ndarray, roots: np.ndarray, bins: np.ndarray
) -> np.ndarray:
    """Return the sum of the trees' class shares, for each row that ``bins`` describes."""
    votes = np.zeros((bins.shape[1], shares.shape[1]))
    rows, spare = np.arange(len(votes), dtype=np.uint32), np.empty(len(votes), np.uint32)
    pending = np.empty((len(votes) + 1, 3), np.int64)
    for root in roots:
        _vote(nodes, shares, root, bins, rows.copy(), spare, pending, votes)
    return votes


@inlined
def _draw(state: np.uint64, n: int) -> tuple[np.uint64, Any]:
    """Step Knuth's 64-bit congruential generator, and return a number below n from its top bits."""
    state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return state, np.int64((state >> np.uint64(32)) * np.uint64(n) >> np.uint64(32))


@compiled()
def _vote(
    nodes: np.ndarray,
    shares: np.ndarray,
    root: int,
    bins: np.ndarray,
    rows: np.ndarray,
    right: np.ndarray,
    pending: np.ndarray,
    votes: np.ndarray,
) -> None:
    """Add one tree's vote for these rows. They go down together, which beats one by one.

    ``right`` is working space, and so is ``pending``: a stack of nodes with their rows.
    """
    pending[0, 0], pending[0, 1], pending[0, 2], n = root, 0, len(rows), 1
    while n:
        n -= 1
        node, low, high = pending[n, 0], pending[n, 1], pending[n, 2]
        feature, edge, left = nodes[node, FEATURE], nodes[node, BIN], np.int64(nodes[node, LEFT])
        if feature < 0:
            for i in range(low, high):
                for c in range(shares.shape[1]):
                    votes[rows[i], c] += shares[node, c]
            continue
        middle, n_right = np.uint64(low), np.uint64(0)
        for i in range(np.uint64(low), np.uint64(high)):
            rows[middle] = right[n_right] = row = rows[i]
            middle += np.uint64(bins[feature, row] <= edge)
            n_right += np.uint64(bins[feature, row] > edge)
        for i in range(n_right):
            rows[middle + np.uint64(i)] = right[i]
        if n_right:
            pending[n, 0], pending[n, 1], pending[n, 2], n = left + 1, middle, high, n + 1
        if middle > low:
            pending[n, 0], pending[n, 1], pending[n, 2], n = left, low, middle, n + 1


@inlined
def _draw_sample(data: Data, scratch: Scratch, state: np.uint64) -> tuple[np.uint64, int]:
    """Draw a bootstrap sample of the groups. Return the generator's state, and the rows drawn.

    The other rows go to the end of the order.
    """
    times_drawn, weights, order, place = scratch[:4]
    for group in range(len(times_drawn)):
        times_drawn[group] = 0
    for _ in range(len(times_drawn)):
        state, group = _draw(state, len(times_drawn))
        times_drawn[group] += 1
    front, back = 0, len(weights)
    for row in range(len(weights)):
        weights[row] = times_drawn[data.groups[row]]
        back -= weights[row] == 0
        place[row] = front if weights[row] else back
        order[place[row]] = row
        front += weights[row] > 0
    return state, front


@compiled()
def _grow_tree(
    data: Data, scratch: Scratch, state: np.uint64, nodes: np.ndarray, shares: np.ndarray, root: int
) -> tuple[int, int]:
    """Write a tree from ``nodes[root]`` on. Return the next free node, and the rows not drawn.

    A node's rows are ``order[low:high]``. Until it is done, its ``shares`` are weights per class.
    """
    bins, y, n_features, n_classes = data.bins, data.y, len(data.bins), shares.shape[1]
    _, weights, order, place, spans, found, features, histogram, right = scratch
    state, n_drawn = _draw_sample(data, scratch, state)
    spans[0, 0], spans[0, 1] = 0, n_drawn
    for feature in range(n_features):
        features[feature] = feature
    for c in range(n_classes):
        shares[root, c] = 0
    for row in range(len(y)):
        shares[root, y[row]] += weights[row]

    node, n_nodes = root, root + 1
    while node < n_nodes:
        low, high = spans[node - root, 0], spans[node - root, 1]
        total = largest = 0.0
        for c in range(n_classes):
            total, largest = total + shares[node, c], max(largest, shares[node, c])
        best, best_feature, best_bin = 0.0, -1, 0
        for tried in range(n_features if largest < total else 0):
            if tried >= int(np.sqrt(n_features)) and best_feature >= 0:
                break
            state, other = _draw(state, n_features - tried)
            feature = features[tried + other]
            features[tried + other], features[tried] = features[tried], feature
            occupied = 0  # bit 63 - b stands for bin b, so the lowest bit is the top bin
            for i in range(_non_zero(data, scratch, feature, low, high)):
                histogram[bins[feature, found[i]], y[found[i]]] += weights[found[i]]
                occupied |= 1 << (N_BINS - 1 - bins[feature, found[i]])
            n_right = 0.0
            for c in range(n_classes):
                right[c] = 0
            while occupied:  # move one more bin to the right, and score that split
                b = N_BINS - 1 - trailing_zeros(occupied)
                occupied &= occupied - 1
                left_squares = right_squares = 0.0
                for c in range(n_classes):
                    right[c] += histogram[b, c]
                    n_right += histogram[b, c]
                    histogram[b, c] = 0
                    left_squares += (shares[node, c] - right[c]) ** 2
                    right_squares += right[c] ** 2
                purity = left_squares / (total - n_right) + right_squares / n_right  # less Gini
                if n_right < total and purity > best:
                    below = N_BINS - 1 - trailing_zeros(occupied) if occupied else 0
                    best, best_feature, best_bin = purity, feature, (below + b - 1) // 2

        nodes[node, FEATURE], nodes[node, BIN], nodes[node, LEFT] = best_feature, best_bin, n_nodes
        if best_feature >= 0:
            for c in range(n_classes):
                shares[n_nodes, c], shares[n_nodes + 1, c] = shares[node, c], 0
            middle = high
            for i in range(_non_zero(data, scratch, best_feature, low, high)):
                row = found[i]
                if bins[best_feature, row] > best_bin:  # swap it to the end of the node's rows
                    middle -= 1
                    swapped = order[middle]
                    order[place[row]], place[swapped] = swapped, place[row]
                    order[middle], place[row] = row, middle
                    shares[n_nodes, y[row]] -= weights[row]
                    shares[n_nodes + 1, y[row]] += weights[row]
            spans[n_nodes - root, 0], spans[n_nodes - root, 1] = low, middle
            spans[n_nodes + 1 - root, 0], spans[n_nodes + 1 - root, 1] = middle, high
            n_nodes += 2
        for c in range(n_classes):
            shares[node, c] /= total
        node += 1
    return n_nodes, len(y) - n_drawn


@inlined
def _non_zero(data: Data, scratch: Scratch, feature: int, low: int, high: int) -> Any:
    """List a node's rows where a feature is not zero, from the node or the column: the shorter."""
    (starts, rows, bins), n = data[:3], np.uint64(0)
    order, place, found = scratch.order, scratch.place, scratch.found
    if high - low < starts[feature + 1] - starts[feature]:
        for i in range(np.uint64(low), np.uint64(high)):
            found[n] = order[i]
            n += np.uint64(bins[feature, order[i]] > 0)
    else:
        for i in range(starts[feature], starts[feature + 1]):
            found[n] = rows[i]
            n += np.uint64((low <= place[rows[i]]) & (place[rows[i]] < high))
    return np.int64(n)
