"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

if TYPE_CHECKING:
    from simkit.scenario.overrides import Overrides

Out = Annotated[Path | None, Option(metavar="DIR", help="Output folder: new, empty or a run's.")]
Jobs = Annotated[
    int | None, Option(metavar="N", help="Workers. [default: as cores and memory allow]")
]
Replicates = Annotated[int | None, Option(metavar="N", help="Replicates of each setting.")]
Methods = Annotated[
    str | None, Option(metavar="A,B", help="Replace the methods, by label or registered name.")
]
Set = Annotated[
    list[str] | None,
    Option(
        "--set",
        metavar="KEY=VALUE",
        help="A design parameter (r_g=0.2; r_g=[0,0.2] sweeps) or scenario key (seed=2).",
    ),
]
MethodOptions = Annotated[
    list[str] | None,
    Option("--option", metavar="KEY=VALUE", help="An option, for the methods that take it."),
]
Genotypes = Annotated[
    str | None, Option(metavar="NAME|PREFIX", help="A built-in panel, or PLINK files.")
]
Plugins = Annotated[
    list[Path] | None,
    Option("--plugin", metavar="FILE", help="A file of methods, designs or metrics."),
]
Runner = Annotated[
    str, Option(metavar="NAME|FILE", help="local, dask, slurm, or a profile like them.")
]
Shard = Annotated[
    str | None, Option(metavar="I/N", help="Do part I of N (from 1); a plain run then collects.")
]
DryRun = Annotated[
    bool, Option("--dry-run", help="Show the settings, the fits and what is stored, and stop.")
]


def overrides(
    replicates: Replicates,
    methods: Methods,
    assignments: Set,
    genotypes: Genotypes,
    plugins: Plugins,
) -> "Overrides":
    from simkit.scenario.overrides import Overrides, parse_assignments
    from simkit.tasks.arguments import split_names

    changes = parse_assignments(assignments or [])
    return Overrides(replicates, split_names(methods), changes, genotypes, plugins or [])
