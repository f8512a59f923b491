"""Products of packed genotypes with many columns at once, without decoding them.

A byte of a .bed holds four calls. The 256 sums that four weighted calls can give are tabulated
once; after that each byte costs one row look-up in place of four multiply-adds. Columns never
meet, and are summed in a fixed order, so a column's result does not depend on its batch.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from simkit.support.arrays import Floats, aligned_zeros, compiled

Packed = NDArray[np.uint8]
"""SNPs × bytes, as in a .bed."""

# What each 2-bit code of a .bed stands for: two copies of allele 1, no call, one copy, none.
DOSAGE = np.array([2, 0, 1, 0])
UNCALLED = np.array([0, 1, 0, 0])

WIDTH = 32  # columns to a pass: eight tables of them stay in the processor's cache
GROUP = 32  # calls to a step: four to each of eight tables
STRIP = 512  # bytes of a SNP that are fetched together
ROWS = 10_240  # rows of the result that share a set of tables


def sum_over_people(packed: Packed, people: range, columns: Floats, levels: Floats) -> Floats:
    """Columns × SNPs: Σ over `people` of ``levels[code] * column[person]``, in float32.

    `columns` is columns × people.
    """
    first, lead = divmod(people.start, 4)
    weights = _in_passes(columns, lead)
    per_person = np.tile(np.float32(levels), (weights.shape[1], 1))
    sums, tables = _aligned(len(weights), len(packed)), _aligned(8 * 256)
    _over_people(packed, first, -(-people.stop // 4), per_person, weights, tables, sums)
    return _by_column(sums, len(columns))


def sum_over_snps(packed: Packed, people: range, columns: Floats, levels: Floats) -> Floats:
    """Columns × people: Σ over SNPs of ``levels[snp, code] * column[snp]``, in float32.

    `columns` is columns × SNPs.
    """
    weights = _in_passes(columns, 0)
    per_snp = np.zeros((weights.shape[1], 4), np.float32)
    per_snp[: len(packed)] = levels
    first, lead = divmod(people.start, 4)
    end = -(-people.stop // 4)
    edges = np.linspace(first, end, -(-4 * (end - first) // ROWS) + 1).astype(int).tolist()
    tiles = []
    for left, right in pairwise(edges):
        sums = _aligned(len(weights), 4 * (right - left))
        _over_snps(packed, left, right, per_snp, weights, _aligned(8 * 256), sums)
        by_place = _by_column(sums, len(columns)).reshape(len(columns), 4, right - left)
        tiles.append(by_place.transpose(0, 2, 1).reshape(len(columns), 4 * (right - left)))
    return np.hstack(tiles)[:, lead : lead + len(people)]


def _in_passes(columns: Floats, lead: int) -> Floats:
    """Passes × items × `WIDTH`, after `lead` items of zeros, and padded to whole groups."""
    count, items = columns.shape
    weights = _aligned(-(-count // WIDTH), -(-(lead + items) // GROUP) * GROUP)
    for one_pass, start in zip(weights, range(0, count, WIDTH), strict=True):
        some = columns[start : start + WIDTH]
        one_pass[lead : lead + items, : len(some)] = some.T
    return weights


def _by_column(sums: Floats, count: int) -> Floats:
    return np.ascontiguousarray(sums.transpose(0, 2, 1)).reshape(-1, sums.shape[1])[:count]


def _aligned(*shape: int) -> Floats:
    return aligned_zeros((*shape, WIDTH), np.float32)


@compiled
def _over_people(
    packed: Packed,
    first: int,
    end: int,
    levels: Floats,
    weights: Floats,
    tables: Floats,
    sums: Floats,
) -> None:
    # A strip of the .bed is turned, so that each step's eight bytes of all SNPs lie in a row.
    height = min(ROWS, len(packed)) | 8
    words = np.zeros((STRIP // 8, height), np.uint64)
    codes = words.view(np.uint8).reshape(STRIP // 8, height, 8)
    for top in range(0, len(packed), ROWS):
        rows = min(ROWS, len(packed) - top)
        for left in range(first, end, STRIP):
            whole, rest = divmod(min(STRIP, end - left), 8)
            for row in range(rows):
                source = packed[top + row, left:]
                for step in range(whole):
                    word = np.uint64(0)
                    for byte in range(8):
                        word |= np.uint64(source[np.uint64(8 * step + byte)]) << np.uint64(8 * byte)
                    words[step, row] = word
                for byte in range(rest):
                    codes[whole, row, byte] = source[8 * whole + byte]
            for one_pass in range(len(weights)):
                for step in range(whole + (rest > 0)):
                    person = 4 * (left - first) + GROUP * step
                    _tabulate(levels[person:], weights[one_pass, person:], tables)
                    _look_up(codes[step, :rows], tables, sums[one_pass, top:])


@compiled
def _over_snps(
    packed: Packed,
    left: int,
    right: int,
    levels: Floats,
    weights: Floats,
    tables: Floats,
    sums: Floats,
) -> None:
    # Bytes are regrouped from four people at one SNP to four SNPs of one person. People then
    # stand in four runs, by their place in the byte, which keeps that step in SIMD registers.
    width, last = right - left, len(packed) - 1
    codes = np.zeros((8, 4 * width), np.uint8)
    for snp in range(0, len(packed), GROUP):
        for table in range(8):
            at = snp + 4 * table
            a, b = packed[min(at, last), left:], packed[min(at + 1, last), left:]
            c, d = packed[min(at + 2, last), left:], packed[min(at + 3, last), left:]
            for place in range(4):
                run, shift = codes[table, place * width :], 2 * place
                for byte in range(width):
                    low = (a[byte] >> shift & 3) | (b[byte] >> shift & 3) << 2
                    run[byte] = low | (c[byte] >> shift & 3) << 4 | (d[byte] >> shift & 3) << 6
        for one_pass in range(len(weights)):
            _tabulate(levels[snp:], weights[one_pass, snp:], tables)
            _look_up(codes.T, tables, sums[one_pass])


@compiled
def _tabulate(levels: Floats, weights: Floats, tables: Floats) -> None:
    """Fill row ``256 * table + byte`` with the weighted sum of that byte's four calls."""
    halves = np.empty((32, WIDTH), np.float32)
    for table in range(8):
        for half in range(32):
            item = 4 * table + half // 16 * 2
            first, second = levels[item, half & 3], levels[item + 1, half >> 2 & 3]
            for column in range(WIDTH):
                halves[half, column] = (
                    first * weights[item, column] + second * weights[item + 1, column]
                )
        for byte in range(256):
            _add_rows(tables, 256 * table + byte, halves, byte & 15, halves, (16 + (byte >> 4),))


@compiled
def _look_up(codes: Packed, tables: Floats, sums: Floats) -> None:
    for row in range(len(codes)):
        low = 0 + codes[row, 0], 256 + codes[row, 1], 512 + codes[row, 2], 768 + codes[row, 3]
        high = (
            1024 + codes[row, 4],
            1280 + codes[row, 5],
            1536 + codes[row, 6],
            1792 + codes[row, 7],
        )
        _add_rows(sums, row, sums, row, tables, low + high)


def _row_adder(
    _: Any, target: Any, row: Any, base: Any, base_row: Any, source: Any, picks: Any
) -> Any:
    """``target[row] = base[base_row] + sum(source[pick] for pick in picks)``, a row to a vector.

    Written as a loop, this runs at under half the speed: the compiler cannot rule out that the
    arrays overlap.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def address(argument: int, index: Any) -> Any:
            array = context.make_array(signature.args[argument])(
                context, builder, arguments[argument]
            )
            rows = builder.bitcast(array.data, ir.VectorType(ir.FloatType(), WIDTH).as_pointer())
            return builder.gep(rows, [index])

        total = builder.load(address(2, arguments[3]), align=4)
        for pick in range(len(picks)):
            index = builder.extract_value(arguments[5], pick)
            total = builder.fadd(total, builder.load(address(4, index), align=4))
        builder.store(total, address(0, arguments[1]), align=4)

    return types.void(target, row, base, base_row, source, picks), emit


_add_rows: Callable[..., None] = intrinsic(_row_adder)
