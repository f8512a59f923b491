"""`simkit simulate`."""

import faulthandler
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from simkit.cli import options
from simkit.cli.stdout import stdout_reserved


def command(
    source: Annotated[
        str, Argument(metavar="SCENARIO|RUN", help="A scenario's name or file, or a run's folder.")
    ],
    out: Annotated[Path, Option(metavar="DIR", help="Where the files go.")],
    setting: Annotated[str | None, Option(metavar="S", help="[default: the first]")] = None,
    replicate: Annotated[int, Option(metavar="R", help="Its number, from 0.")] = 0,
    method: Annotated[
        str | None, Option(metavar="M", help="Use this method's instruments, and fit it.")
    ] = None,
    assignments: options.Set = None,
    genotypes: options.Genotypes = None,
    plugins: options.Plugins = None,
) -> None:
    """Write one replicate as standard files. With --method, replay that fit too."""
    from simkit.cli.printing import print_fit, print_simulated, say
    from simkit.scenario.overrides import parse_assignments
    from simkit.tasks.simulate import simulate

    with stdout_reserved():
        simulated = simulate(
            source,
            setting=setting,
            replicate=replicate,
            method=method,
            out=out,
            plugins=plugins,
            set=parse_assignments(assignments or []),
            genotypes=genotypes,
        )
    print_simulated(simulated)
    if method and simulated.wanted.withheld:
        say(f"\nNot fitted: {simulated.wanted.withheld}")
    elif method:
        with stdout_reserved(), _watched(simulated.wanted.study.scenario.timeout_s):
            rows = simulated.fit()
        print_fit(rows)


@contextmanager
def _watched(timeout_s: float) -> Iterator[None]:
    """Show where a fit stood if it crashes, or outlasts the scenario's limit."""
    from numba.core.compiler_lock import global_compiler_lock

    def stop(*_: object) -> None:
        if not global_compiler_lock.is_locked():
            raise TimeoutError(f"stopped after {timeout_s:g} s; --set timeout_s=N sets this limit")

    faulthandler.enable(sys.__stderr__ or 2, all_threads=False)
    before = signal.signal(signal.SIGALRM, stop)
    signal.setitimer(signal.ITIMER_REAL, timeout_s, timeout_s)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
