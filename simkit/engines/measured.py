"""What `cohort` and `phenome` share: from many traits of a panel's people to pairs of GWAS."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from hashlib import sha256
from itertools import groupby
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from simkit.designs.many_traits import ManyTraits
from simkit.engines.contract import Cell, Engine, Replicate
from simkit.engines.pairs import TraitGwas, TraitPair
from simkit.engines.people_pair import net_of
from simkit.genotypes.lanes import WIDTH
from simkit.genotypes.ld import correlations, ld_scores
from simkit.genotypes.panel import Panel
from simkit.genotypes.products import PRODUCTS_CODE
from simkit.gwas.association import Gwas, associate
from simkit.gwas.sumstats.ld_scores import LdScores
from simkit.support.arrays import Flags, Floats, Integers, Names
from simkit.support.errors import Skip
from simkit.support.files import cache_folder, cached, source_digest
from simkit.support.seeds import digest
from simkit.views import GenomeWide, Individuals, Instruments

Setting = TypeVar("Setting", bound=ManyTraits)
MOST_OPEN = 4
CODE = "engines/measured.py", "gwas/association.py", "genotypes/counts.py", *PRODUCTS_CODE


@dataclass(frozen=True, eq=False)
class Phenotypes:
    """Traits of a panel's people. Each GWAS is run once, and cached by what went into it."""

    panel: Panel
    values: dict[str, Floats]
    """By trait; NaN for those who are not in its GWAS."""
    covariates: Floats
    usable: Flags
    """The SNPs to test."""
    facts: dict[tuple[str, str], dict[str, float]] = field(default_factory=dict)
    """What a simulation knows of each (exposure, outcome), with the total effect as `truth`."""

    @cached_property
    def gwas(self) -> dict[str, TraitGwas]:
        inputs = self.panel.prefix.parent.name, _hash(self.covariates), _hash(self.usable)
        shared = digest(inputs, source_digest(*CODE))
        keys = {name: digest(shared, _hash(values)) for name, values in self.values.items()}

        def stored(name: str, find: Callable[[], Gwas]) -> TraitGwas:
            return TraitGwas.stored(
                name, self.panel, keys[name], lambda _: self._tested(name, find())
            )

        def scan_absent(_: Path) -> None:
            absent = [name for name in keys if not (cache_folder() / "gwas" / keys[name]).is_dir()]
            # A pass through the genotypes costs the same for one trait as for `WIDTH`.
            for start in range(0, len(absent), WIDTH):
                names = absent[start : start + WIDTH]
                for name, find in zip(names, self._scan(names), strict=True):
                    stored(name, find)

        def scan_alone(name: str) -> Gwas:
            return self._scan([name])[0]()

        # One process scans, while any others wait. A GWAS that was damaged since is run alone.
        cached(f"scans/{digest(keys)}", scan_absent)
        return {name: stored(name, partial(scan_alone, name)) for name in keys}

    def _scan(self, names: list[str]) -> list[Callable[[], Gwas]]:
        traits = np.array([self.values[name] for name in names])
        return associate(self.panel, range(self.panel.n_people), traits, self.covariates)

    def _tested(self, name: str, gwas: Gwas) -> TraitGwas:
        rows = np.flatnonzero(self.usable & np.isfinite(gwas.se))
        z = gwas.beta[rows] / gwas.se[rows]
        return TraitGwas(name, self.panel, rows, z, gwas.n[rows], gwas.frequency[rows])

    def standardised(self, name: str) -> Floats:
        """A trait net of the covariates and in its own SDs, which is the scale of z/√N."""
        values = np.array(self.values[name])
        known = np.isfinite(values)
        net = net_of(self.covariates[:, known], values[None, known])[0]
        values[known] = (net - net.mean()) / net.std()
        return values


def _hash(array: Floats | Flags) -> str:
    return sha256(np.ascontiguousarray(array).tobytes()).hexdigest()


class MeasuredPair(TraitPair):
    """Two traits whose people are at hand."""

    def __init__(self, phenotypes: Phenotypes, pair: tuple[str, str], control: bool) -> None:
        self.phenotypes, self.known = phenotypes, dict(phenotypes.facts.get(pair, {}))
        super().__init__(
            phenotypes.gwas[pair[0]],
            phenotypes.gwas[pair[1]],
            LdScores(ld_scores(phenotypes.panel), phenotypes.panel.n_snps),
            negative_control=control,
            effect=self.known.pop("truth", np.nan),
        )

    @cached_property
    def shared(self) -> Integers:
        x, y = (self.phenotypes.values[each.name] for each in (self.exposure, self.outcome))
        return np.flatnonzero(np.isfinite(x + y))

    @cached_property
    def facts(self) -> dict[str, Any]:  # type: ignore[override]
        return super().facts | self.known | {"n_shared_people": len(self.shared)}

    def individuals(self, instruments: Integers) -> Individuals:
        if not len(self.shared):
            raise Skip("needs people who have both traits, and there are none")
        snps, traits = self.rows[instruments], (self.exposure, self.outcome)
        x, y = (self.phenotypes.standardised(each.name)[self.shared] for each in traits)
        dosages = self.panel.dosages(snps, self.shared)
        return Individuals(exposure=x, outcome=y, dosages=dosages, snp=self.panel.snp[snps])


@dataclass(frozen=True)
class MeasuredEngine(Engine[Setting]):
    """A subclass gives the `panel` and its people's `phenotypes`."""

    views = (Instruments, GenomeWide, Individuals)

    @abstractmethod
    def panel(self, design: Setting) -> Panel: ...

    @abstractmethod
    def phenotypes(self, design: Setting, seed: int) -> Phenotypes: ...

    @cached_property
    def _opened(self) -> dict[str, tuple[list[tuple[str, str]], Phenotypes]]:
        """The pairs and phenotypes of the latest settings, which each batch asks for again."""
        return {}

    def simulate(self, cells: Sequence[Cell[Setting]]) -> Iterator[Replicate]:
        for (design, seed), alike in groupby(cells, lambda cell: (cell.design, cell.seed)):
            key = digest(design.model_dump(), seed, self.fingerprint(design))
            if key not in self._opened:
                self._opened[key] = design.pairs, self.phenotypes(design, seed)
                if len(self._opened) > MOST_OPEN:
                    del self._opened[next(iter(self._opened))]
            pairs, phenotypes = self._opened[key]
            for pair in (pairs[cell.replicate] for cell in alike):
                yield MeasuredPair(phenotypes, pair, pair[1] in design.controls)

    def replicates(self, design: Setting, asked: int) -> int:
        return len(design.pairs)

    def batch_size(self, design: Setting) -> int:
        return 16

    def ld(self, design: Setting, snps: Names) -> Floats:
        return correlations(self.panel(design), snps)
