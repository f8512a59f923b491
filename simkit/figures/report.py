"""A run's own figures and its `report.html`."""

from pathlib import Path

from simkit.figures.contract import Plan, builtin_kinds
from simkit.figures.drawing import draw, styles_for
from simkit.figures.page import RunSection, write_page
from simkit.figures.source import Source
from simkit.results.run import Run
from simkit.support.files import whole_file

FIRST = (
    "negative-controls",
    "causal-map",
    "qq",
    "estimates",
    "type1-error",
    "bias",
    "power",
    "auprc",
    "precision-recall",
)
DRAWN = ".drawn"
"""Lists the figures in a folder that are ours, so that a user's own are never removed."""


def write_report(run: Run) -> None:
    """Draw the figures that suit a run into its ``figures/``, and write its ``report.html``."""
    sources = {"": Source(run)}
    plans = plans_for(sources[""])
    styles = styles_for(plans, sources)
    folder = run.folder / "figures"
    _remove_stale(folder, [plan.id for plan in plans])
    write_page(
        "report.html.jinja",
        run.folder / "report.html",
        title=run.manifest.name,
        section=RunSection(run),
        figures=[draw(plan, sources, styles, folder) for plan in plans],
    )


def plans_for(source: Source) -> list[Plan]:
    """The figures that the kinds propose for a run."""
    plans = [plan for kind in builtin_kinds().values() for plan in kind.for_run(source)]
    return sorted(plans, key=lambda plan: FIRST.index(plan.id) if plan.id in FIRST else len(FIRST))


def _remove_stale(folder: Path, current: list[str]) -> None:
    record = folder / DRAWN
    if record.is_file():
        stale = set(record.read_text(errors="replace").split()) - set(current)
        for path in folder.iterdir():
            if path.stem in stale and path.suffix in (".png", ".pdf", ".csv"):
                path.unlink()
    with whole_file(record) as draft:
        draft.write_text("\n".join(current))
