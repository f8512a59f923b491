"""`simkit fit`."""

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from simkit.cli import options

MethodOptions = Annotated[
    list[str] | None,
    Option("--option", metavar="KEY=VALUE", help="An option, for the methods that take it."),
]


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
    assignments: MethodOptions = None,
    plugins: options.Plugins = None,
) -> None:
    """Fit methods to your own data, and print CSV."""
    from simkit.scenario.overrides import parse_assignments
    from simkit.support.spreadsheet import as_text
    from simkit.tasks.fit import fit

    with stdout_reserved():
        rows = fit(
            data,
            options.names(methods),
            background=background,
            p_threshold=p_threshold,
            seed=seed,
            options=parse_assignments(assignments or []),
            plugins=plugins or [],
        )
    for traceback in rows.pop("traceback").dropna().unique() if "traceback" in rows else ():
        print(traceback, file=sys.stderr)
    as_text(rows).to_csv(sys.stdout, index=False)


@contextmanager
def stdout_reserved() -> Iterator[None]:
    """Send to standard error whatever a plugin prints, from Python, from C or from a program."""
    sys.stdout.flush()
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        ctypes.CDLL(None).fflush(None)
        os.dup2(kept, 1)
        os.close(kept)
