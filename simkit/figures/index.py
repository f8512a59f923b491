"""The papers' figures and verdicts, as files and as pages."""

import shutil
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from simkit.figures.catalogue import Paper
from simkit.figures.claims import VERDICTS
from simkit.figures.drawing import Drawn, draw, styles_for
from simkit.figures.page import RunSection, write_page
from simkit.figures.source import Source, Sources
from simkit.results.run import Run
from simkit.support.errors import InputError
from simkit.support.files import whole_file
from simkit.support.spreadsheet import write_csv

CLAIM_COLUMNS = [
    *("figure", "claim", "verdict", "evidence", "criterion", "section"),
    *("verdict_with_defaults", "evidence_with_defaults"),
]
FINDINGS = "findings.md"
TITLE = "The papers' figures, regenerated"


@dataclass(frozen=True, eq=False)
class Reproduction:
    """Regenerated figures, and the verdicts on what the papers claim of them."""

    folder: Path
    claims: pd.DataFrame = field(repr=False)
    """A row for each claim, as in ``claims.csv``."""
    figures: dict[str, Drawn] = field(repr=False)
    runs: Mapping[str, Run] = field(repr=False)
    """By the name of their scenario."""
    papers: Sequence[Paper] = field(repr=False)
    command: str = field(repr=False)
    notes: Sequence[str] = field(repr=False)
    """What the user's data lack."""

    @property
    def tally(self) -> str:
        counts = Counter(self.claims["verdict"])
        return ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS.values())

    def claims_of(self, figure: str) -> list[dict[str, str]]:
        return list(self.claims[self.claims["figure"] == figure].to_dict("records"))

    def publish(self, folder: Path) -> None:
        """Copy the PNGs, numbers and verdicts into a folder, with a page for a git host.

        The page, ``README.md``, takes in the text of a ``findings.md`` that it finds there.
        """
        check_publishable(folder)
        names = [f"{name}.{suffix}" for name in self.figures for suffix in ("png", "csv")]
        for name in [*names, "claims.csv"]:
            with whole_file(folder / name) as draft:
                shutil.copyfile(self.folder / name, draft)
        written = folder / FINDINGS
        findings = written.read_text(encoding="utf-8") if written.is_file() else ""
        write_page(
            "index.md.jinja", folder / "README.md", title=TITLE, done=self, findings=findings
        )


def check_publishable(folder: Path) -> None:
    """Refuse a folder in which publishing would replace a page that is not ours."""
    page = folder / "README.md"
    foreign = page.exists() and not page.read_bytes().startswith(f"# {TITLE}".encode())
    if foreign or folder.is_file():
        raise InputError(
            f"--publish: {page if foreign else folder} was not written by simkit, and is left as "
            "it is. Choose another folder"
        )


def write_index(
    papers: Sequence[Paper],
    runs: Mapping[str, Run],
    folder: Path,
    command: str,
    notes: Sequence[str] = (),
) -> Reproduction:
    """Draw the papers' figures from finished runs, and write `claims.csv` and `index.html`."""
    sources = {name: Source(run) for name, run in runs.items()}
    plans = [figure for paper in papers for figure in paper.figures]
    styles = styles_for(plans, sources)
    figures = {plan.id: draw(plan, sources, styles, folder) for plan in plans}
    rows = [row for paper in papers for row in _verdicts(paper, sources)]
    claims = pd.DataFrame(rows, columns=CLAIM_COLUMNS)
    write_csv(claims, folder / "claims.csv")
    done = Reproduction(folder, claims, figures, runs, papers, command, notes)
    sections = {name: RunSection(run) for name, run in runs.items()}
    write_page("index.html.jinja", folder / "index.html", title=TITLE, done=done, sections=sections)
    return done


def _verdicts(paper: Paper, sources: Sources) -> Iterator[tuple[str, ...]]:
    for figure in paper.figures:
        for claim in figure.claims:
            source = sources[figure.scenario_of(claim)]
            ours = claim.renamed(paper.defaults)
            beside = ("", "") if ours == claim else ours.judge(source)
            words = claim.criterion, claim.section
            yield figure.id, claim.claim, *claim.judge(source), *words, *beside
