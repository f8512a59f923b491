"""`simkit run`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from simkit.cli import options


def command(
    scenario: Annotated[str, Argument(help="A bundled scenario's name, or a YAML file.")],
    out: options.Out = None,
    jobs: options.Jobs = None,
    replicates: options.Replicates = None,
    methods: options.Methods = None,
    assignments: options.Set = None,
    genotypes: options.Genotypes = None,
    plugins: options.Plugins = None,
    runner: options.Runner = "local",
    shard: options.Shard = None,
    dry_run: options.DryRun = False,
) -> None:
    """Run a scenario into tables, figures and a report, by default in runs/NAME."""
    from simkit.cli.printing import print_plan, print_run
    from simkit.runner.study import load_study
    from simkit.tasks.run import Execution, compute, publish

    study = load_study(
        scenario, options.overrides(replicates, methods, assignments, genotypes, plugins)
    )
    out = out or Path("runs", study.name)
    execution = Execution(jobs, runner, shard, dry_run)
    plan, store = compute([study], out, execution)
    print_plan(plan, execution)
    if execution.collects:
        print_run(publish(study, store, out, out))
