"""Products of packed genotypes with many columns at once, without decoding them.

A byte of a .bed holds four calls. The 256 sums that four weighted calls can give are tabulated
once; after that each byte costs one row look-up in place of four multiply-adds. Columns never
meet, and are summed in a fixed order, so a column's result does not depend on its batch.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from simkit.support.arrays import Floats, compiled

Packed = NDArray[np.uint8]
"""SNPs × bytes, as in a .bed."""

# What each 2-bit code of a .bed stands for: two copies of allele 1, no call, one copy, none.
DOSAGE = np.array([2, 0, 1, 0])
UNCALLED = np.array([0, 1, 0, 0])

WIDTH = 32  # columns to a pass: eight tables of them stay in the processor's cache
GROUP = 32  # calls to a step: four to each of eight tables
STRIP = 64  # bytes of a SNP that are fetched together: one cache line
ROWS = 8192  # rows of the result that share a set of tables


def sum_over_people(packed: Packed, people: range, columns: Floats, levels: Floats) -> Floats:
    """Columns × SNPs: Σ over `people` of ``levels[code] * column[person]``, in float32.

    `columns` is columns × people.
    """
    first_byte, lead = divmod(people.start, 4)
    end_byte = -(-people.stop // 4)
    per_person = np.tile(np.float32(levels), (_padded(lead + len(people)), 1))

    def one_pass(weights: Floats) -> Floats:
        sums = _aligned(len(packed))
        _over_people(packed, first_byte, end_byte, per_person, weights, _aligned(8 * 256), sums)
        return sums

    return _in_passes(one_pass, columns, lead, len(packed))


def sum_over_snps(packed: Packed, people: range, columns: Floats, levels: Floats) -> Floats:
    """Columns × people: Σ over SNPs of ``levels[snp, code] * column[snp]``, in float32.

    `columns` is columns × SNPs.
    """
    first_byte, lead = divmod(people.start, 4)
    end_byte = -(-people.stop // 4)
    per_snp = np.zeros((_padded(len(packed)), 4), np.float32)
    per_snp[: len(packed)] = levels

    def one_pass(weights: Floats) -> Floats:
        sums = np.empty((4 * (end_byte - first_byte), WIDTH), np.float32)
        scratch = _aligned(8 * 256), _aligned(ROWS)
        _over_snps(packed, first_byte, end_byte, per_snp, weights, *scratch, sums)
        return sums[lead : lead + len(people)]

    return _in_passes(one_pass, columns, 0, len(people))


def _in_passes(
    one_pass: Callable[[Floats], Floats], columns: Floats, lead: int, size: int
) -> Floats:
    result = np.empty((len(columns), size), np.float32)
    for start in range(0, len(columns), WIDTH):
        some = columns[start : start + WIDTH]
        weights = _aligned(_padded(lead + some.shape[1]))
        weights[lead : lead + some.shape[1], : len(some)] = some.T
        result[start : start + WIDTH] = one_pass(weights)[:, : len(some)].T
    return result


def _padded(count: int) -> int:
    return -(-count // GROUP) * GROUP


def _aligned(rows: int) -> Floats:
    """Zeros whose rows start on cache lines; a row that straddles them is read at half speed."""
    memory = np.zeros(rows * WIDTH + 16, np.float32)
    skip = -memory.ctypes.data % 64 // 4
    return memory[skip : skip + rows * WIDTH].reshape(rows, WIDTH)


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
    strip = np.zeros((ROWS, STRIP), np.uint8)
    for top in range(0, len(packed), ROWS):
        rows = min(ROWS, len(packed) - top)
        for left in range(first, end, STRIP):
            width = min(STRIP, end - left)
            for row in range(rows):
                source, target = packed[top + row, left:], strip[row]
                for byte in range(width):
                    target[byte] = source[byte]
            for byte in range(0, width, 8):
                person = 4 * (left - first + byte)
                _tabulate(levels[person:], weights[person:], tables)
                _look_up(strip[:rows, byte:], tables, sums[top:])


@compiled
def _over_snps(
    packed: Packed,
    first: int,
    end: int,
    levels: Floats,
    weights: Floats,
    tables: Floats,
    tile: Floats,
    sums: Floats,
) -> None:
    # Bytes are regrouped from four people at one SNP to four SNPs of one person. People then
    # stand in four runs, by their place in the byte, which keeps that step in SIMD registers.
    codes = np.zeros((8, ROWS), np.uint8)
    last = len(packed) - 1
    for left in range(first, end, ROWS // 4):
        width = min(ROWS // 4, end - left)
        tile[:] = 0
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
            _tabulate(levels[snp:], weights[snp:], tables)
            _look_up(codes.T[: 4 * width], tables, tile)
        for person in range(4 * width):
            for column in range(WIDTH):
                sums[4 * (left - first) + person, column] = tile[
                    person % 4 * width + person // 4, column
                ]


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


@intrinsic
def _add_rows(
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
