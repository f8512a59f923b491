"""A row of `WIDTH` float32 as one value of a compiled loop, which stays in SIMD registers.

A loop over the row's elements runs at under half the speed, since the compiler cannot rule out
that the arrays overlap. numba has no vector type, so this defines one.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

from simkit.support.arrays import Floats, aligned_zeros

WIDTH = 32
TABLE_ROWS = 256
"""One to each value of a byte."""
VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
INDEX = ir.IntType(64)


def zero_rows(*shape: int) -> Floats:
    """An array of the kind that `load` and `store` take."""
    return aligned_zeros((*shape, WIDTH), np.float32)


class _Row(types.Type):
    pass


ROW = _Row("simkit.row")
register_model(_Row)(lambda manager, kind: models.PrimitiveModel(manager, kind, VECTOR))

# An operation takes its arguments' types, and gives its signature and what emits its code.
_operation: Callable[[Any], Callable[..., Any]] = intrinsic(prefer_literal=True)


def _address(context: Any, builder: Any, kind: Any, rows: Any, *offsets: Any) -> Any:
    data = context.make_array(kind)(context, builder, rows).data
    address = builder.bitcast(data, VECTOR.as_pointer())
    for offset in offsets:
        address = builder.gep(address, [offset])
    return address


@_operation
def load(_: Any, rows: Any, index: Any) -> Any:
    """``rows[index]``."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, rows, *values), align=4)

    return ROW(rows, types.int64), emit


@_operation
def store(_: Any, rows: Any, index: Any, row: Any) -> Any:
    """``rows[index] = row``."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, rows, *values[:2]), align=4)

    return types.void(rows, types.int64, ROW), emit


@_operation
def plus(_: Any, first: Any, second: Any) -> Any:
    return ROW(ROW, ROW), lambda context, builder, _, values: builder.fadd(*values)


@_operation
def times(_: Any, row: Any, factor: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        first = builder.insert_element(VECTOR(None), values[1], INDEX(0))
        everywhere = ir.VectorType(ir.IntType(32), WIDTH)(None)
        return builder.fmul(values[0], builder.shuffle_vector(first, first, everywhere))

    return ROW(ROW, types.float32), emit


@_operation
def add_to_each(_: Any, tables: Any, picks: Any, count: Any, row: Any) -> Any:
    """``tables[n, picks[n]] += row`` for n below the constant `count`; picks are bytes.

    All loads come before any store, so that none waits to learn whether it overlaps one.
    """

    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        data = context.make_array(picks)(context, builder, values[1]).data
        addresses = []
        for n in range(count.literal_value):
            pick = builder.zext(builder.load(builder.gep(data, [INDEX(n)])), INDEX)
            table = INDEX(TABLE_ROWS * n)
            addresses.append(_address(context, builder, tables, values[0], pick, table))
        sums = [builder.fadd(builder.load(each, align=4), values[3]) for each in addresses]
        for address, total in zip(addresses, sums, strict=True):
            builder.store(total, address, align=4)

    return types.void(tables, picks, count, ROW), emit
