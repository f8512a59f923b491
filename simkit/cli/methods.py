"""`simkit new-method` and `simkit check-method`."""

import shlex
from typing import Annotated

from typer import Argument, Exit, Option

from simkit.cli import options
from simkit.cli.stdout import stdout_reserved


def new(
    name: Annotated[str, Argument(help="What scenarios will call it, such as my-ivw.")],
    view: Annotated[
        str, Option(help="Instruments, GenomeWide, Individuals or Locus.")
    ] = "Instruments",
    language: Annotated[str, Option(help="python or r.")] = "python",
) -> None:
    """Write a commented method that runs as it stands, in the working folder."""
    from simkit.plugins.r_methods import view_named
    from simkit.tasks.new_method import new_method

    file = shlex.quote(str(new_method(name, view=view, language=language)))
    scenario = "newcomer" if view_named(view).selects else "cammel-fig3 --replicates 2"
    print(f"Wrote {file}. Put your estimator in it, then:")
    print(f"  simkit check-method {file}\n  simkit run {scenario} --plugin {file}")


def check(
    method: Annotated[str, Argument(metavar="FILE|NAME", help="A plugin file, or a method.")],
    assignments: options.MethodOptions = None,
    plugins: options.Plugins = None,
    nulls: Annotated[
        int | None,
        Option(metavar="N", help="Null data sets. [default: 200, or what takes 3 s]"),
    ] = None,
) -> None:
    """Check a method on small simulated data, and say what to mend. Exit 1 if a check fails."""
    from simkit.cli.printing import print_checks
    from simkit.scenario.overrides import parse_assignments
    from simkit.tasks.check import check_method

    values = parse_assignments(assignments or [], option="--option")
    with stdout_reserved():
        checks = check_method(method, options=values, plugins=plugins, nulls=nulls)
    print_checks(checks)
    raise Exit(int((checks["verdict"] == "failed").any()))
