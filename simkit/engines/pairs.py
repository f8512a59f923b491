"""From one GWAS for each of many traits to the views of each pair of them."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from simkit.engines.two_sample import TwoSample
from simkit.genotypes.ld import correlations
from simkit.genotypes.panel import Panel
from simkit.gwas.clumping import CLUMPING_CODE, Clumps, clump
from simkit.gwas.ldsc import Regression, chi2_limit
from simkit.gwas.sumstats.ld_scores import LdScores
from simkit.support.arrays import Floats, Integers
from simkit.support.errors import Skip
from simkit.support.files import cached, source_digest
from simkit.support.seeds import digest
from simkit.support.selection import Selection
from simkit.views import GenomeWide, Truth

ARRAYS = ("rows", "z", "n", "frequency")


@dataclass(frozen=True, eq=False)
class TraitGwas:
    """One trait's association with allele 1 of some of a panel's SNPs."""

    name: str
    panel: Panel
    rows: Integers
    """The SNPs' places in the panel, ascending."""
    z: Floats
    n: Floats
    frequency: Floats
    folder: Path | None = None
    """Where the cache keeps it. Its clumps are then kept too, for other processes and runs."""
    _clumps: dict[Selection, Clumps] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def stored(
        cls, name: str, panel: Panel, key: str, make: Callable[[Path], "TraitGwas"]
    ) -> "TraitGwas":
        """The GWAS that `key` digests, mapped from the cache. `make` may add files beside it."""

        def build(folder: Path) -> None:
            made = make(folder)
            for array in ARRAYS:
                np.save(folder / f"{array}.npy", getattr(made, array))

        folder = cached(f"gwas/{key}", build)
        arrays = {each: np.load(folder / f"{each}.npy", mmap_mode="r") for each in ARRAYS}
        return cls(name, panel, **{k: np.asarray(v) for k, v in arrays.items()}, folder=folder)

    def clumps(self, selection: Selection) -> Clumps:
        """The trait's instruments, found once for all outcomes."""
        if selection not in self._clumps:
            find = partial(clump, self.panel, self.z, selection, self.rows)
            self._clumps[selection] = self._kept(find, selection) if self.folder else find()
        return self._clumps[selection]

    def _kept(self, find: Callable[[], Clumps], selection: Selection) -> Clumps:
        def build(folder: Path) -> None:
            (folder / "clumps.json").write_text(json.dumps(asdict(find()), default=_plain))

        code = source_digest(*CLUMPING_CODE)
        key = digest(self.folder and self.folder.name, selection.model_dump(), code)
        fields = json.loads((cached(f"clumps/{key}", build) / "clumps.json").read_text())
        return Clumps(**fields | {"index": np.array(fields["index"], int)})

    @cached_property
    def place(self) -> Integers:
        """For each SNP of the panel, its place in this GWAS, or -1."""
        place = np.full(self.panel.n_snps, -1, np.int32)
        place[self.rows] = np.arange(len(self.rows))
        return place


def _plain(numbers: Any) -> Any:
    return numbers.tolist()


class TraitPair(TwoSample):
    """Two traits on the SNPs that both have. Effects are z/√N, in SDs of each trait.

    `effect` is the true causal effect: by default 0 on a negative control, and otherwise unknown.
    """

    def __init__(
        self,
        exposure: TraitGwas,
        outcome: TraitGwas,
        ld_scores: LdScores,
        *,
        negative_control: bool,
        effect: float = np.nan,
    ) -> None:
        self.panel, self.exposure, self.outcome = exposure.panel, exposure, outcome
        self.ld_scores, self.negative_control = ld_scores, negative_control
        self.truth = Truth(0.0 if negative_control else effect)

    @cached_property
    def rows(self) -> Integers:
        """The panel's SNPs that both traits have."""
        return self.exposure.rows[self.outcome.place[self.exposure.rows] >= 0]

    @cached_property
    def snps(self) -> GenomeWide:
        panel, rows = self.panel, self.rows
        columns: dict[str, Any] = {}
        for role, trait in (("exposure", self.exposure), ("outcome", self.outcome)):
            at = trait.place[rows]
            n = trait.n[at]
            se = 1 / np.sqrt(n)
            columns |= {f"beta_{role}": trait.z[at] * se, f"se_{role}": se, f"n_{role}": n}
        return GenomeWide(
            **columns,
            snp=panel.snp[rows],
            chromosome=panel.chromosome[rows],
            position=panel.position[rows],
            frequency=self.exposure.frequency[self.exposure.place[rows]],
            ld_score=self.ld_scores.scores[rows],
            n_snps=self.ld_scores.n_snps,
            chi2_limits=(chi2_limit(self.exposure.n), chi2_limit(self.outcome.n)),
            find_ld=partial(correlations, panel),
            find_background=lambda: self.regression.background,
        )

    @cached_property
    def regression(self) -> Regression:
        return self.snps.regression()

    @cached_property
    def facts(self) -> dict[str, Any]:  # type: ignore[override]
        facts = {
            "exposure": self.exposure.name,
            "outcome": self.outcome.name,
            "negative_control": self.negative_control,
            "n_shared_snps": len(self.rows),
        }
        try:
            fit = self.regression
        except Skip:
            return facts
        estimates = {
            "r_g": (fit.r_g, fit.r_g_se),
            "h2_exposure": (fit.h2[0], fit.h2_se[0]),
            "h2_outcome": (fit.h2[1], fit.h2_se[1]),
            "c1": (fit.intercepts[0, 0], fit.intercepts_se[0, 0]),
            "c2": (fit.intercepts[1, 1], fit.intercepts_se[1, 1]),
            "c12": (fit.intercepts[0, 1], fit.intercepts_se[0, 1]),
        }
        for name, (estimate, se) in estimates.items():
            facts |= {f"ldsc_{name}": float(estimate), f"ldsc_{name}_se": float(se)}
        return facts

    def clumps(self, selection: Selection) -> Clumps:
        """The exposure's instruments, less those that the outcome lacks."""
        own = self.exposure.clumps(selection)
        leads = self.exposure.rows[own.index]
        index = np.searchsorted(self.rows, leads[self.outcome.place[leads] >= 0])
        return replace(own, index=index)

    def annotated(self, harmonised: pd.DataFrame) -> pd.DataFrame:
        variants = self.panel.variants.iloc[self.rows].reset_index(drop=True)
        names = {"chromosome": "CHR", "position": "BP"}
        names |= {"allele_1": "effect_allele.exposure", "allele_2": "other_allele.exposure"}
        return super().annotated(harmonised).join(variants[list(names)].rename(columns=names))
