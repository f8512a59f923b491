"""A panel: a fileset that is ready for a study."""

from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path

import numpy as np
import pandas as pd

from simkit.genotypes.counts import DOSAGE, UNCALLED, Packed, count_codes
from simkit.genotypes.fileset import MAGIC, Fileset
from simkit.genotypes.patterns import Patterns, read_patterns, write_patterns
from simkit.genotypes.products import sum_over_people, sum_over_snps
from simkit.support.arrays import Flags, Floats, Integers, Names, read_only
from simkit.support.files import cached, source_digest
from simkit.support.seeds import digest

POPULATIONS = "populations.npy"


@dataclass(frozen=True)
class Panel(Fileset):
    """A fileset in the cache, as `sources.open_panel` leaves it.

    Its SNPs have distinct names, and stand in genome order. Its people stand in random order, so
    that any run of them is a random sample. Where people are drawn from founders or donors, a SNP
    may by chance be fixed; it then has no effect, and is not tested.
    """

    @cached_property
    def packed(self) -> Packed:
        """The .bed, mapped: workers share its pages, and none decodes it whole."""
        mapped = np.memmap(self.files[0], np.uint8, mode="r", offset=len(MAGIC))
        return np.asarray(mapped).reshape(self.n_snps, -1)

    @cached_property
    def patterns(self) -> Patterns:
        """The same calls in the form that products take, built on first use."""
        key = digest(self.prefix.parent.name, source_digest("genotypes/patterns.py"))
        build = partial(write_patterns, self.packed, self.n_people)
        return read_patterns(cached(f"patterns/{key}", build))

    @cached_property
    def snp(self) -> Names:
        return read_only(self.variants["snp"].to_numpy(object))

    @cached_property
    def chromosome(self) -> Names:
        return read_only(self.variants["chromosome"].to_numpy(object))

    @cached_property
    def position(self) -> Integers:
        return read_only(self.variants["position"].to_numpy())

    @cached_property
    def coordinate(self) -> Integers:
        """Positions on one line, with chromosomes too far apart for any window to span."""
        return read_only(pd.factorize(self.chromosome)[0] * 2**40 + self.position)

    @cached_property
    def population(self) -> Integers:
        """Each person's, numbered from 0; all 0 if the panel has no labels."""
        path = self.prefix.with_name(POPULATIONS)
        return read_only(np.load(path) if path.is_file() else np.zeros(self.n_people, int))

    @cached_property
    def _index(self) -> pd.Index:
        return pd.Index(self.snp, dtype=object)

    def rows(self, snps: Names) -> Integers:
        """Where the SNPs with these names stand; -1 for one that the panel lacks."""
        return self._index.get_indexer(pd.Index(snps, dtype=object))

    def sample(self, people: range | None = None) -> "Sample":
        """A run of people, by default everyone."""
        return _sample(self, range(self.n_people) if people is None else people)

    def samples(self, people: range, memberships: Flags) -> list["Sample"]:
        """Several subsets of a run of people, each a row of flags."""
        if memberships.all():
            return [self.sample(people)] * len(memberships)
        weights = memberships.astype(np.float32)
        others = [sum_over_people(self.patterns, people, weights, code) for code in np.eye(4)[1:]]
        counts = np.stack([memberships.sum(axis=1)[:, None] - sum(others), *others], axis=2)
        return [Sample.from_counts(each) for each in counts.astype(int)]

    def genetic_values(self, people: range, effects: Floats) -> Floats:
        """Traits × people, from traits × SNPs of effects per SD of genotype.

        Genotypes are standardised over the whole panel, and a missing call counts as the mean.
        """
        everyone = self.sample()
        levels = (DOSAGE - everyone.mean[:, None]) * (1 - UNCALLED) / everyone.divisor[:, None]
        return sum_over_snps(self.patterns, people, effects, levels)


@dataclass(frozen=True, eq=False)
class Sample:
    """Each SNP's dosage among those of some people who have a call for it."""

    n_called: Floats
    mean: Floats
    sd: Floats

    @classmethod
    def from_counts(cls, counts: Integers) -> "Sample":
        n_called = counts @ (1.0 - UNCALLED)
        mean = counts @ DOSAGE / np.maximum(n_called, 1)
        variance = counts @ DOSAGE**2 / np.maximum(n_called, 1) - mean**2
        return cls(*map(read_only, (n_called, mean, np.sqrt(np.maximum(variance, 0)))))

    @cached_property
    def divisor(self) -> Floats:
        """The SD to standardise by. It is infinite for a fixed SNP, which thus counts as 0."""
        return read_only(np.where(self.sd > 0, self.sd, np.inf))

    @cached_property
    def frequency(self) -> Floats:
        """That of allele 1."""
        return read_only(self.mean / 2)


@cache
def _sample(panel: Panel, people: range) -> Sample:
    return Sample.from_counts(count_codes(panel.packed, people.start, people.stop))


def write_populations(prefix: Path, labels: Names) -> None:
    np.save(prefix.with_name(POPULATIONS), np.unique(labels, return_inverse=True)[1])
