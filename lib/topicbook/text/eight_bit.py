"""The layers of a small BERT (Devlin et al. 2019), with its weights applied in 8-bit integers.

A token is a row. Each row is rounded to 8 bits on a scale of its own, and sums of integers are
exact. So the tokens of many texts can share one product, with no padding, and no text affects
another. torch multiplies the matrices. The steps between the products are compiled, since in torch
they would take longer than the products do.
"""

import itertools
from typing import Any

import numpy as np
from numpy import float32

from topicbook.compiling import compiled
from topicbook.text.torch_encoder import has_bfloat16, has_instructions

N_HEADS, HEAD_SIZE = 12, 32
#: For z from -4 to 4, (Φ(z) - 1/2) / z as a polynomial in z², highest power first. It is a least
#: squares fit, and gives Φ to within 0.00005.
NORMAL_CDF = (
    *(-1.5734914e-09, 1.2139283e-07, -4.0953565e-06, 8.0616622e-05),
    *(-0.0010479155, 0.0096638201, -0.066173336, 0.39884627),
)

# The flags let a loop take many numbers in one instruction. A sum has to be reordered for that.
kernel = compiled(makes_arrays=True, fastmath={"contract", "nnan", "nsz"})
summing_kernel = compiled(makes_arrays=True, fastmath={"contract", "reassoc"})


class Linear:
    """The map x Wᵀ + b, with each row of W rounded to 8 bits."""

    def __init__(self, weight: np.ndarray, bias: np.ndarray) -> None:
        import torch

        self.steps, self.bias = np.abs(weight).max(axis=1) / 127, bias
        integers = np.rint(weight / self.steps[:, None])
        self.totals = self.steps * integers.sum(axis=1)
        # Without these instructions torch multiplies integers slowly. Floats give the same sums.
        kind = torch.int8 if has_instructions("avx512_vnni") else torch.float32
        self.integers = torch.from_numpy(integers).to(kind).T.contiguous()

    def __call__(self, x: np.ndarray) -> np.ndarray:
        import torch

        integers, steps, middles = _round_rows(x)
        multiply = torch._int_mm if self.integers.dtype == torch.int8 else torch.mm
        sums = multiply(torch.from_numpy(integers).to(self.integers.dtype), self.integers)
        return _scale_back(sums.numpy(), steps, middles, self.steps, self.totals, self.bias)


class Layer:
    """One layer: attention, then a feed-forward network. ``weights`` has BERT's usual names."""

    def __init__(self, weights: dict[str, np.ndarray]) -> None:
        def pair(name: str) -> tuple[np.ndarray, np.ndarray]:
            return weights[f"{name}.weight"], weights[f"{name}.bias"]

        query = [part * HEAD_SIZE**-0.5 for part in pair("attention.self.query")]
        three = zip(query, pair("attention.self.key"), pair("attention.self.value"), strict=True)
        self.project = Linear(*map(np.concatenate, three))
        self.mix_heads = Linear(*pair("attention.output.dense"))
        self.first_norm = pair("attention.output.LayerNorm")
        self.widen = Linear(*pair("intermediate.dense"))
        self.narrow = Linear(*pair("output.dense"))
        self.second_norm = pair("output.LayerNorm")

    def __call__(self, x: np.ndarray, edges: list[int]) -> np.ndarray:
        """Return new vectors for the tokens. Each text lies between two of the ``edges``."""
        x = add_and_normalise(self.mix_heads(_attend(self.project(x), edges)), x, *self.first_norm)
        return add_and_normalise(self.narrow(_gelu(self.widen(x))), x, *self.second_norm)


def _attend(projected: np.ndarray, edges: list[int]) -> np.ndarray:
    """Return softmax(Q Kᵀ) V for each text and head. A row holds a token's Q, K and V."""
    import torch

    kind = torch.bfloat16 if has_bfloat16() else torch.float32
    heads = torch.from_numpy(projected).to(kind).view(-1, 3, N_HEADS, HEAD_SIZE)
    attended = torch.empty(len(heads), N_HEADS, HEAD_SIZE, dtype=torch.float32)
    for start, end in itertools.pairwise(edges):
        query, key, value = heads[start:end].permute(1, 2, 0, 3).contiguous().unbind()
        shares = key.bmm(query.mT).softmax(1)  # torch is quicker down columns than along rows
        attended[start:end] = shares.mT.bmm(value).transpose(0, 1)
    return attended.flatten(1).numpy()


@kernel
def _span(row: np.ndarray) -> tuple[Any, Any]:
    """Return the lowest and the highest of a row's numbers and zero.

    numba compares floats one by one, but integers many at once. When the bits of floats are read
    as signed integers, the highest positive one is the largest. Unsigned, the lowest negative is.
    """
    signed, unsigned = row.view(np.int32), row.view(np.uint32)
    low, high = np.uint32(2**31), np.int32(0)  # the bits of -0.0 and of 0.0
    for j in range(len(row)):
        low, high = max(low, unsigned[j]), max(high, signed[j])
    return np.uint32(low).view(float32), np.int32(high).view(float32)


@kernel
def _round_rows(x: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Write each row as middle + step * integers, with integers from -127 to 127."""
    integers = np.empty(x.shape, np.int8)
    steps, middles = np.empty(len(x), float32), np.empty(len(x), float32)
    for i in range(len(x)):
        low, high = _span(x[i])
        step, middle = max(high - low, float32(1e-6)) / float32(254), (high + low) / float32(2)
        steps[i], middles[i], per_step = step, middle, float32(1) / step
        for j in range(x.shape[1]):
            integers[i, j] = np.int32(np.rint((x[i, j] - middle) * per_step))
    return integers, steps, middles


@kernel
def _scale_back(
    sums: np.ndarray,
    steps: np.ndarray,
    middles: np.ndarray,
    weight_steps: np.ndarray,
    weight_totals: np.ndarray,
    bias: np.ndarray,
) -> np.ndarray:
    """Turn the products of the rounded rows and weights into x Wᵀ + b."""
    result = np.empty(sums.shape, float32)
    for i in range(len(sums)):
        step, middle = steps[i], middles[i]
        for j in range(sums.shape[1]):
            product = float32(sums[i, j]) * step * weight_steps[j]
            result[i, j] = product + middle * weight_totals[j] + bias[j]
    return result


@kernel
def _gelu(x: np.ndarray) -> np.ndarray:
    """Replace x by x Φ(x), where Φ is the normal distribution function."""
    for i in range(len(x)):
        for j in range(x.shape[1]):
            z, polynomial = min(max(x[i, j], float32(-4)), float32(4)), float32(0)
            for coefficient in NORMAL_CDF:
                polynomial = polynomial * (z * z) + float32(coefficient)
            x[i, j] *= float32(0.5) + z * polynomial
    return x


@summing_kernel
def add_and_normalise(
    x: np.ndarray, other: np.ndarray, weight: np.ndarray, bias: np.ndarray
) -> np.ndarray:
    """Replace x by the layer normalisation of x + other."""
    width = x.shape[1]
    for i in range(len(x)):
        mean = variance = float32(0)
        for j in range(width):
            x[i, j] += other[i, j]
            mean += x[i, j]
        mean /= float32(width)
        for j in range(width):
            variance += (x[i, j] - mean) ** 2
        scale = float32(1) / np.sqrt(variance / float32(width) + float32(1e-12))
        for j in range(width):
            x[i, j] = (x[i, j] - mean) * scale * weight[j] + bias[j]
    return x
