"""Genotypes as patterns: in LD, some ten adjacent SNPs show no more than a byte can number."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simkit.genotypes.counts import Packed
from simkit.support.arrays import Integers, compiled

MAX_PATTERNS = 256
PEOPLE_PER_PATTERN = 16
"""In a small panel, more patterns than this allows would cost more than they save."""
GROUP = 8
"""Runs come in whole groups of so many; the last few may be empty."""


class Patterns(NamedTuple):
    """All of a .bed's calls. Its SNPs are cut into runs, and a run's patterns form a tree.

    Everyone starts a run in pattern 0, and each SNP splits the patterns so far by its calls.
    """

    edges: Integers
    """The SNP at which each run starts, and the last one stops."""
    starts: Integers
    """Where each SNP's `branches` start, and the last one's stop."""
    branches: NDArray[np.uint16]
    """For each pattern after a SNP: 4 × the one it split from, which is no later, + its code."""
    of_people: NDArray[np.uint8]
    """Groups × people × `GROUP`: the pattern in which a person ends each run."""

    @property
    def n_snps(self) -> int:
        return len(self.starts) - 1


def read_patterns(folder: Path) -> Patterns:
    """Mapped, so that workers share the pages."""
    edges, starts, branches = (
        np.asarray(np.load(folder / f"{name}.npy", "r")) for name in Patterns._fields[:3]
    )
    of_people = np.asarray(np.memmap(folder / "of_people.u8", np.uint8, "r"))
    return Patterns(edges, starts, branches, of_people.reshape(len(edges) // GROUP, -1, GROUP))


def write_patterns(packed: Packed, n_people: int, folder: Path) -> None:
    limit = np.clip(n_people // PEOPLE_PER_PATTERN, 16, MAX_PATTERNS)
    edges, counts = [0], np.zeros(len(packed), int)
    branches = np.zeros((len(packed), limit), np.uint16)
    with (folder / "of_people.u8").open("wb") as file:
        while edges[-1] < len(packed):
            group = np.zeros((GROUP, n_people), np.uint8)
            for of_people in group:
                edges.append(_grow_run(packed, edges[-1], counts, branches, of_people))
            file.write(group.T.tobytes())
    np.save(folder / "edges.npy", edges)
    np.save(folder / "starts.npy", np.append(0, np.cumsum(counts)))
    np.save(folder / "branches.npy", branches[np.arange(limit) < counts[:, None]])


@compiled
def _grow_run(
    packed: Packed, start: int, counts: Integers, branches: Integers, of_people: Integers
) -> int:
    """Add SNPs to a run while their patterns fit in `branches`; gives the SNP at which it stops."""
    taken = np.empty(len(of_people), np.uint16)
    patterns = np.empty(4 * MAX_PATTERNS, np.uint8)
    for snp in range(start, len(packed)):
        calls, seen = packed[snp], np.zeros(4 * branches.shape[1], np.bool_)
        for person in range(len(of_people)):
            taken[person] = 4 * of_people[person] + (calls[person >> 2] >> 2 * (person & 3) & 3)
            seen[taken[person]] = True
        if seen.sum() > branches.shape[1]:
            return snp
        for branch in range(len(seen)):
            if seen[branch]:
                patterns[branch], branches[snp, counts[snp]] = counts[snp], branch
                counts[snp] += 1
        for person in range(len(of_people)):
            of_people[person] = patterns[taken[person]]
    return len(packed)
