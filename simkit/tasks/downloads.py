"""`simkit figures --data`: the paper's real GWAS in place of the simulated traits."""

from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

from simkit.designs.cohort import Cohort
from simkit.figures.catalogue import Paper, PaperFigure
from simkit.scenario.model import Scenario
from simkit.support.discovery import bundled
from simkit.support.errors import InputError
from simkit.support.models import checked
from simkit.support.yaml_files import read_yaml

SIMULATED, REAL = "phenome", "real"
COHORT = "cohort.yaml"
"""A scenario of the `cohort` design, which the figures on people need."""
REFERENCES = {"ld_scores": "eur_w_ld_chr", "snps": "w_hm3.snplist"}


@cache
def table_s2() -> dict[str, Any]:
    return read_yaml(Path(__file__).with_suffix(".yaml"))


@dataclass(frozen=True)
class Downloads:
    """A folder with some or all of the files of Table S2."""

    folder: Path

    @cached_property
    def found(self) -> dict[str, Path]:
        """Each trait's file, in any letter case, and whether or not it is still gzipped."""
        if not self.folder.is_dir():
            raise InputError(f"--data {self.folder}: is not a folder")
        held = {_stem(path.name): path for path in sorted(self.folder.iterdir()) if path.is_file()}
        wanted = {name: _stem(each["file"]) for name, each in table_s2()["traits"].items()}
        return {name: held[stem] for name, stem in wanted.items() if stem in held}

    def scenario(self, simulated: str) -> dict[str, Any] | None:
        """The scenario that does on these files what a bundled one does, if they suffice."""
        own = read_yaml(bundled("scenarios")[simulated])
        kept = {key: own[key] for key in ("description", "methods")}
        if (roles := table_s2()["scenarios"].get(simulated)) is None:
            cohort = self._cohort()
            return cohort and cohort | kept
        controls = [name for name in table_s2()["negative_controls"] if name in self.found]
        exposures = set(roles.get("exposures", self.found)) - set(controls)
        outcomes = {*roles.get("outcomes", self.found), *controls}
        used = exposures | outcomes
        if not (exposures and len(used) > 1 and used <= self.found.keys()):
            return None
        traits = {name: self._source(name) for name in self.found if name in used}
        paths = {key: self.folder / name for key, name in REFERENCES.items()}
        parameters = {"traits": traits, "negative_controls": controls, **roles}
        parameters |= {key: str(path) for key, path in paths.items() if path.exists()}
        return kept | {
            "design": "gwas",
            "parameters": parameters | {"qc": {"drop_strongest": True}},
        }

    def _source(self, trait: str) -> dict[str, Any]:
        entry = table_s2()["traits"][trait] | {"file": str(self.found[trait])}
        return {key: value for key, value in entry.items() if key != "source"}

    def _cohort(self) -> dict[str, Any] | None:
        """The user's own keys, with paths that do not depend on the folder."""
        if not (path := self.folder / COHORT).is_file():
            return None
        beside = partial(checked, where=str(path), folder=self.folder)
        scenario = beside(Scenario, read_yaml(path) | {"methods": ["tsls"]})
        controls = scenario.parameters.get("negative_controls")
        if not (scenario.design == "cohort" and scenario.genotypes and controls):
            raise InputError(f"{path}: needs design: cohort, genotypes, and negative_controls")
        design = beside(Cohort, scenario.parameters | {"outcomes": []})
        keys = scenario.model_dump(mode="json", exclude_unset=True)
        return keys | {"parameters": design.model_dump(mode="json", exclude_unset=True)}

    def substituted(self, papers: list[Paper]) -> tuple[list[Paper], dict[str, Any], list[str]]:
        """The papers with the figures that these files allow, their scenarios, and any notes."""
        figures = [f for paper in papers for f in paper.figures if _is_stand_in(f)]
        if not figures:
            raise InputError("--data is for the real-data figures: run `simkit figures real-data`")
        scenarios = {name: self.scenario(name) for f in figures for name in f.scenarios()}
        left_out = [f.id for f in figures if not all(map(scenarios.get, f.scenarios()))]
        notes = self._notes(list(scenarios), left_out)
        if len(left_out) == len(figures):
            raise InputError("\n".join(notes))
        kept = [
            paper.model_copy(
                update={"figures": [_real(f) for f in paper.figures if f.id not in left_out]}
            )
            for paper in papers
        ]
        kept = [paper for paper in kept if paper.figures]
        return kept, {_renamed(name): keys for name, keys in scenarios.items() if keys}, notes

    def _notes(self, scenarios: list[str], left_out: list[str]) -> list[str]:
        traits, roles = table_s2()["traits"], table_s2()["scenarios"]
        needed = {
            name
            for each in scenarios
            if each in roles
            for name in (
                *roles[each].get("exposures", traits),
                *roles[each].get("outcomes", traits),
            )
        }
        notes = [
            f"Missing: {name}. Save {each['file']} in {self.folder}, from {each['source']}"
            for name, each in traits.items()
            if name in needed and name not in self.found
        ]
        if set(scenarios) - set(roles) and not (self.folder / COHORT).is_file():
            notes.append(
                f"Missing: people, for Figs S16 to S21. Write {self.folder / COHORT}, a scenario "
                "of the cohort design with your genotypes, phenotypes and negative controls"
            )
        absent = [name for name in REFERENCES.values() if not (self.folder / name).exists()]
        if absent and needed:
            notes.append(
                f"Not in {self.folder}: LDSC's {' and '.join(absent)}, which the paper used. The "
                "reference panel stands in, unless --set gives ld_scores or snps"
            )
        if left_out:
            notes.append(f"Left out for want of data: {', '.join(left_out)}")
        return notes


def _stem(name: str) -> str:
    return name.lower().removesuffix(".gz")


def _is_stand_in(figure: PaperFigure) -> bool:
    return all(name.startswith(SIMULATED) for name in figure.scenarios())


def _renamed(scenario: str) -> str:
    return scenario.replace(SIMULATED, REAL, 1)


def _real(figure: PaperFigure) -> PaperFigure:
    rows = [
        [panel.model_copy(update={"scenario": _renamed(panel.scenario)}) for panel in row]
        for row in figure.rows
    ]
    return figure.model_copy(update={"rows": rows})
