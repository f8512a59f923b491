"""Products of genotypes with many columns at once, without decoding them.

People who share a pattern in a run of SNPs are treated together, so a person costs one addition to
a run, in place of a multiply-add to each SNP. Columns never meet, and are summed in a fixed order,
so a column's result does not depend on its batch.
"""

from collections.abc import Callable

import numpy as np

from simkit.genotypes.lanes import (
    TABLE_ROWS,
    WIDTH,
    add_to_each,
    load,
    plus,
    store,
    times,
    zero_rows,
)
from simkit.genotypes.patterns import GROUP, Patterns
from simkit.support.arrays import Floats, compiled

PRODUCTS_CODE = "genotypes/products.py", "genotypes/patterns.py", "genotypes/lanes.py"
"""For the keys of what is cached from products."""


def sum_over_people(patterns: Patterns, people: range, columns: Floats, levels: Floats) -> Floats:
    """Columns × SNPs: Σ over `people` of ``levels[snp, code] * column[person]``, in float32.

    `columns` is columns × people. One row of `levels` may stand for all SNPs.
    """
    _check(patterns, people, columns, len(people))
    return _in_passes(_over_people, patterns, people, columns, levels, patterns.n_snps)


def sum_over_snps(patterns: Patterns, people: range, columns: Floats, levels: Floats) -> Floats:
    """Columns × people: Σ over SNPs of ``levels[snp, code] * column[snp]``, in float32.

    `columns` is columns × SNPs.
    """
    _check(patterns, people, columns, patterns.n_snps)
    return _in_passes(_over_snps, patterns, people, columns, levels, len(people))


def _check(patterns: Patterns, people: range, columns: Floats, length: int) -> None:
    """The kernels check no bounds."""
    if people.start < 0 or people.stop > patterns.of_people.shape[1] or columns.shape[1] != length:
        raise ValueError(f"people {people} or columns {columns.shape} do not fit the panel")


def _in_passes(
    kernel: Callable[..., None],
    patterns: Patterns,
    people: range,
    columns: Floats,
    levels: Floats,
    length: int,
) -> Floats:
    """Take `WIDTH` columns at a time through a kernel, which gives `length` sums of each."""
    levels = np.broadcast_to(levels, (patterns.n_snps, 4)).astype(np.float32, order="C")
    weights, sums = zero_rows(columns.shape[1]), zero_rows(length)
    results = np.empty((len(columns), length), np.float32)
    for start in range(0, len(columns), WIDTH):
        some = columns[start : start + WIDTH]
        weights[:, : len(some)] = some.T
        sums.fill(0)
        kernel(patterns, people.start, levels, weights, zero_rows(GROUP, TABLE_ROWS), sums)
        results[start : start + WIDTH] = sums.T[: len(some)]
    return results


@compiled
def _over_people(
    patterns: Patterns, start: int, levels: Floats, weights: Floats, tables: Floats, sums: Floats
) -> None:
    """Sum people's weights by pattern, and then merge the patterns, from a run's last SNP back."""
    edges, starts, branches, of_people = patterns
    zero = load(tables, 0)
    for group in range(len(of_people)):
        tables[:, 0] = 0  # merging has cleared the other rows
        chosen = of_people[group, start:]
        for person in range(len(weights)):
            add_to_each(tables, chosen[person], GROUP, load(weights, person))
        for place in range(GROUP):
            run, table = GROUP * group + place, tables[place]
            for snp in range(edges[run + 1] - 1, edges[run] - 1, -1):
                total, level = zero, levels[snp]
                for pattern, branch in enumerate(branches[starts[snp] : starts[snp + 1]]):
                    weight = load(table, pattern)
                    total = plus(total, times(weight, level[branch & 3]))
                    store(table, pattern, zero)
                    store(table, branch >> 2, plus(load(table, branch >> 2), weight))
                store(sums, snp, total)


@compiled
def _over_snps(
    patterns: Patterns, start: int, levels: Floats, weights: Floats, tables: Floats, sums: Floats
) -> None:
    """Sum SNPs' weights along each pattern as it splits, and then give people their patterns'."""
    edges, starts, branches, of_people = patterns
    for group in range(len(of_people)):
        tables[:, 0] = 0
        for place in range(GROUP):
            run, table = GROUP * group + place, tables[place]
            for snp in range(edges[run], edges[run + 1]):
                weight, level = load(weights, snp), levels[snp]
                splits = branches[starts[snp] : starts[snp + 1]]
                for pattern in range(len(splits) - 1, -1, -1):
                    branch = splits[pattern]
                    step = times(weight, level[branch & 3])
                    store(table, pattern, plus(load(table, branch >> 2), step))
        chosen = of_people[group, start:]
        for person in range(len(sums)):
            total = load(sums, person)
            for place in range(GROUP):
                total = plus(total, load(tables, TABLE_ROWS * place + chosen[person, place]))
            store(sums, person, total)
