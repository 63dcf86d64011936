"""Arithmetic on whole matrix rows with SIMD (single instruction, multiple data) instructions.

A processor can add or multiply a vector of 8 or 16 numbers in one instruction. In a plain loop
over a few topics, numba makes poor use of that: it does not know the loop's length, and it keeps
running totals in memory. This module adds the type :class:`Row`, which has a fixed length and
stays in the processor's registers. With it, a compiled function (a kernel) needs no such loop::

    @kernel
    def normalise(matrix, width):
        for i in range(len(matrix)):
            row = load_row(matrix, i, width)
            store_row(matrix, i, row / row_sum(row))

    normalise(pad(matrix), row_width(matrix.shape[1]))

That is all you need to read the models. The code from ``Row`` on is written for numba's compiler:
each ``intrinsic`` returns its types, and a function that generates its LLVM instructions.
"""

import functools
import operator
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core.cgutils import get_or_insert_function, pack_array, unpack_tuple
from scipy import sparse

from topicbook.compiling import compiled

VECTOR_SIZE = 8
intrinsic: Any = extending.intrinsic  # callers leave out the first argument, which mypy cannot know


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that uses rows, and cache the result on disk."""
    # numba notices edits only to the function's own file, but it names the cache after the
    # function. With this file's checksum in the name, an edit here also compiles it again.
    function.__qualname__ += f"_{zlib.crc32(Path(__file__).read_bytes()):x}"
    return compiled()(function)


def row_width(n_columns: int) -> tuple[int, ...]:
    """Return a tuple with one item for each vector that a row of ``n_columns`` needs.

    A tuple's length is part of its numba type, so a kernel is compiled once for each width.
    """
    n = -(-n_columns // VECTOR_SIZE)
    return (0,) * (n + n % 2 if n > 4 else n)  # wide rows use vectors of 16


def zeros(n_rows: int, n_columns: int, dtype: type = np.float32) -> np.ndarray:
    """Return zeros, with columns added to fill whole vectors, aligned to 64 bytes."""
    width = VECTOR_SIZE * len(row_width(n_columns))
    buffer: np.ndarray = np.zeros(n_rows * width + 16, dtype)
    first = -buffer.ctypes.data % 64 // buffer.itemsize
    return buffer[first : first + n_rows * width].reshape(n_rows, width)


def pad(matrix: np.ndarray, dtype: type = np.float32) -> np.ndarray:
    """Return a copy of a matrix in the layout of :func:`zeros`."""
    wide = zeros(len(matrix), matrix.shape[1], dtype)
    wide[:, : matrix.shape[1]] = matrix
    return wide


def csr_arrays(X: sparse.csr_matrix) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return row starts, columns and values. Unsigned indices spare numba a test for negatives."""
    return X.indptr.astype(np.uint64), X.indices.astype(np.uint32), X.data.astype(np.float32)


class Row(types.Type):
    """The numba type of ``width`` floats, stored as several vectors of 8 or 16."""

    def __init__(self, dtype: types.Float, width: int) -> None:
        self.dtype, self.width = dtype, width
        super().__init__(f"Row({dtype}, {width})")


@extending.register_model(Row)
class _RowModel(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, row: Row) -> None:
        size = VECTOR_SIZE if row.width % (2 * VECTOR_SIZE) else 2 * VECTOR_SIZE
        vector = ir.VectorType(manager.lookup(row.dtype).get_value_type(), size)
        super().__init__(manager, row, ir.ArrayType(vector, row.width // size))


def _addresses(context: Any, builder: Any, signature: Any, arguments: Any, row: Row) -> list:
    """Return a pointer to each vector of a row. The arguments start with a matrix and an index."""
    matrix = context.make_array(signature.args[0])(context, builder, arguments[0])
    index = context.cast(builder, arguments[1], signature.args[1], types.intp)
    start = builder.gep(matrix.data, [builder.mul(index, index.type(row.width))])
    vectors = context.get_value_type(row)
    first = builder.bitcast(start, vectors.element.as_pointer())
    return [builder.gep(first, [index.type(i)]) for i in range(vectors.count)]


@intrinsic
def load_row(typing: Any, matrix: Any, index: Any, width: Any) -> Any:
    """Return a row of a matrix from :func:`pad`."""
    row = Row(matrix.dtype, VECTOR_SIZE * len(width))

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        addresses = _addresses(context, builder, signature, arguments, row)
        return pack_array(builder, [builder.load(address, align=4) for address in addresses])

    return row(matrix, index, width), generate


@intrinsic
def store_row(typing: Any, matrix: Any, index: Any, row: Any) -> Any:
    """Overwrite a row of a matrix from :func:`pad`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        addresses = _addresses(context, builder, signature, arguments, row)
        for vector, address in zip(unpack_tuple(builder, arguments[2]), addresses, strict=True):
            builder.store(vector, address, align=4)

    return types.void(matrix, index, row), generate


@intrinsic
def row_sum(typing: Any, row: Any) -> Any:
    """Return the sum of a row."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = functools.reduce(builder.fadd, unpack_tuple(builder, arguments[0]))
        number = vector.type.element
        name = f"llvm.vector.reduce.fadd.v{vector.type.count}f{row.dtype.bitwidth}"
        function = get_or_insert_function(
            builder.module, ir.FunctionType(number, [number, vector.type]), name
        )
        return builder.call(function, [number(-0.0), vector], fastmath=("reassoc",))

    return row.dtype(row), generate


def _elementwise(emit: Callable[..., Any]) -> Any:
    """Make an operation on two rows. A single number is repeated to fill a row, as in NumPy."""

    @intrinsic
    def operation(typing: Any, left: Any, right: Any) -> Any:
        row = left if isinstance(left, Row) else right

        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            def as_vectors(value: Any, kind: Any) -> list:
                if kind == row:
                    return unpack_tuple(builder, value)
                vectors, index = context.get_value_type(row), ir.IntType(32)
                number = context.cast(builder, value, kind, row.dtype)
                first = builder.insert_element(vectors.element(None), number, index(0))
                zeros = ir.VectorType(index, vectors.element.count)(None)
                return [builder.shuffle_vector(first, first, zeros)] * vectors.count

            pairs = zip(*map(as_vectors, arguments, signature.args), strict=True)
            return pack_array(builder, [emit(builder, *pair) for pair in pairs])

        return row(left, right), generate

    return operation


maximum = _elementwise(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))


def _define_operator(symbol: Callable[..., Any], instruction: str) -> None:
    operation = _elementwise(lambda builder, a, b: getattr(builder, instruction)(a, b))

    @extending.overload(symbol)
    def for_rows(left, right):  # type: ignore[no-untyped-def]  # must match the lambda's signature
        if isinstance(left, Row) or isinstance(right, Row):
            return lambda left, right: operation(left, right)


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")
