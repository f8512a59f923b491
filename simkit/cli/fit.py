"""`simkit fit`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from simkit.cli import options
from simkit.cli.stdout import stdout_reserved


def command(
    data: Annotated[Path, Argument(help="Harmonised effects, people, or a locus folder.")],
    methods: Annotated[str, Option(metavar="A,B", help="The methods to fit.")],
    background: Annotated[
        str | None, Option(metavar="JSON", help='A file of {"C": ..., "Omega": ...}, for MR-APSS.')
    ] = None,
    p_threshold: Annotated[
        float | None, Option(metavar="P", help="Keep instruments whose p is at most this.")
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="Seeds the methods that draw.")] = 1,
    assignments: options.MethodOptions = None,
    plugins: options.Plugins = None,
) -> None:
    """Fit methods to your own data, and print CSV."""
    from simkit.scenario.overrides import parse_assignments
    from simkit.support.spreadsheet import as_text
    from simkit.tasks.fit import fit

    with stdout_reserved():
        rows = fit(
            data,
            methods,
            background=background,
            p_threshold=p_threshold,
            seed=seed,
            options=parse_assignments(assignments or [], option="--option"),
            plugins=plugins,
        )
    for traceback in rows.pop("traceback").dropna().unique() if "traceback" in rows else ():
        print(traceback, file=sys.stderr)
    as_text(rows).to_csv(sys.stdout, index=False)
