"""`simkit figures`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from simkit.cli import options

Names = Annotated[
    list[str] | None,
    Argument(metavar="ID|GROUP", help="See `simkit list figures`. [default: simulation]"),
]
NullReplicates = Annotated[
    int | None, Option(metavar="N", help="Replicates of the scenarios with no causal effect.")
]
Data = Annotated[
    Path | None,
    Option(metavar="DIR", help="Your downloads of Table S2's GWAS, in place of simulated traits."),
]
Publish = Annotated[
    Path | None, Option(metavar="DIR", help="Copy the PNGs and CSVs here, with a Markdown page.")
]


def command(
    names: Names = None,
    data: Data = None,
    out: options.Out = None,
    jobs: options.Jobs = None,
    replicates: options.Replicates = None,
    null_replicates: NullReplicates = None,
    methods: options.Methods = None,
    assignments: options.Set = None,
    genotypes: options.Genotypes = None,
    plugins: options.Plugins = None,
    publish: Publish = None,
    runner: options.Runner = "local",
    shard: options.Shard = None,
    dry_run: options.DryRun = False,
) -> None:
    """Regenerate the papers' figures and test their claims, by default in runs/figures."""
    from simkit.cli.printing import print_faults, print_plan, say
    from simkit.tasks.figures import prepare
    from simkit.tasks.run import Execution, compute

    overrides = options.overrides(replicates, methods, assignments, genotypes, plugins)
    job = prepare(names or [], overrides, null_replicates, out, publish, data)
    for note in job.notes:
        say(note)
    execution = Execution(jobs, runner, shard, dry_run)
    plan, store = compute(job.studies, job.out, execution)
    print_plan(plan, execution)
    if not execution.collects:
        return
    done = job.finish(store)
    for name, run in done.runs.items():
        if run.results["status"].isin(["failed", "timeout"]).any():
            say(f"\n{name}", style="bold underline")
            print_faults(run)
    for row in done.claims.itertuples():
        say(f"{row.figure:<9}{row.verdict:<16}{row.claim}")
    if len(done.claims):
        say(f"Of {len(done.claims)} claims: {done.tally}.", style="bold")
    say(f"Drew {', '.join(done.figures)}. Open {done.folder / 'index.html'}")
