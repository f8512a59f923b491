"""What the terminal shows."""

import shlex
from itertools import islice
from typing import TYPE_CHECKING, Any

import pandas as pd
from rich.console import Console

from simkit.designs.many_traits import ManyTraits
from simkit.plugins.catalog import SCRIPT
from simkit.results.run import Run
from simkit.runner.plan import Plan
from simkit.scoring.discoveries import MAX_GENETIC_CORRELATION, MIN_INSTRUMENTS
from simkit.tasks.run import Execution

if TYPE_CHECKING:
    from simkit.tasks.simulate import Simulated

HEADLINE = {
    "type1_error": "type I error",
    "power": "power",
    "auprc": "AUPRC",
    "discoveries": "discoveries",
    "false_discoveries": "false",
    "edge_auprc": "AUPRC",
    "bias": "bias",
    "coverage": "coverage",
}
ESTIMATES = [
    "exposure",
    "outcome",
    "method",
    "gene",
    "rank",
    "truth",
    "estimate",
    "se",
    "pvalue",
    "n_instruments",
]
COUNTS = ("discoveries", "false_discoveries")
MAX_ROWS, MAX_ESTIMATES, MAX_FAULTS = 120, 40, 8


def console() -> Console:
    # Users' text stays text: brackets in a label are not styles.
    return Console(markup=False, emoji=False, highlight=False)


def say(text: str = "", **style: Any) -> None:
    console().print(text, soft_wrap=True, **style)


def print_listing(kind: str, table: pd.DataFrame) -> None:
    say(f"\n{kind.capitalize()}", style="bold underline")
    for row in table.to_dict("records"):
        say(f"{row.pop('name')}: {row.pop('description')}", style="bold" if row else "")
        if details := [f"{key}: {value}" for key, value in row.items() if value]:
            say("\n".join(f"    {detail}" for detail in details))


def print_plan(plan: Plan, execution: Execution) -> None:
    for study in plan.studies if execution.dry_run else ():
        say(
            f"{study.name}: design {study.scenario.design} on {study.engine.genotypes}",
            style="bold",
        )
        say(f"  methods: {', '.join(entry.label for entry in study.entries)}")
        for setting in study.settings[:MAX_ROWS]:
            unit = "pairs of traits" if isinstance(setting.design, ManyTraits) else "replicates"
            say(f"  setting {setting.name}: {setting.replicates:,} {unit}")
        if len(study.settings) > MAX_ROWS:
            say(f"  and {len(study.settings) - MAX_ROWS:,} more settings")
    rest = f"{plan.n_fits - plan.n_stored:,} {'to compute' if execution.dry_run else 'computed'}"
    say(f"{plan.n_fits:,} fits: {plan.n_stored:,} already stored, {rest}.")
    if execution.shard and not execution.dry_run:
        say("When all shards are done, run the same command without --shard to collect them.")


def print_run(run: Run) -> None:
    manifest = run.manifest
    summary = run.summary[run.summary["metric"].isin(HEADLINE)]
    causation = {each.parameters.get("causation") for each in manifest.settings} - {None}
    about = [f"{manifest.replicates:,} {run.unit}", *(f"causation: {c}" for c in causation)]
    errors = "; Monte Carlo SEs in brackets" if summary["mcse"].notna().any() else ""
    say(f"\n{manifest.name}: {', '.join(sorted(about))}{errors}", style="bold")
    _print_scores(summary, {each.label for each in manifest.methods if each.oracle})
    if (summary["metric"] == "discoveries").any():
        say(
            f"\nA discovery passes Bonferroni's correction, on {MIN_INSTRUMENTS} or more "
            f"instruments, at a genetic correlation under {MAX_GENETIC_CORRELATION}."
        )
    if summary.empty:
        _print_estimates(run.results)
    elif run.many_traits and not manifest.simulated:
        _print_strongest(run.results)
    say()
    print_faults(run)
    say(f"Tables, figures and report.html are in {run.folder}")


def _print_scores(summary: pd.DataFrame, oracles: set[str]) -> None:
    shown = 0
    for setting, block in summary.groupby("setting", sort=False):
        if shown > MAX_ROWS:
            say("\nThe other settings are in summary.csv.")
            break
        metrics = [metric for metric in HEADLINE if metric in set(block["metric"])]
        lines = [["method", *(HEADLINE[metric] for metric in metrics), "no answer"]]
        for method, rows in block.groupby("method", sort=False):
            cells = {row.metric: _with_error(row.value, row.mcse) for row in rows.itertuples()}
            cells |= {metric: cells[metric].removesuffix(".00") for metric in cells.keys() & COUNTS}
            name = f"{method}{' (oracle)' if method in oracles else ''}"
            lines.append([name, *(cells.get(m, "-") for m in metrics), str(rows["n_failed"].max())])
        say(f"\n{setting}", style="bold")
        first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
        for name, *values in lines:
            say("  ".join(["", name.ljust(first), *map(str.rjust, values, widths)]))
        shown += len(lines)


def _print_strongest(rows: pd.DataFrame) -> None:
    """Every method's estimate for the pairs of traits with the least median p-value."""
    median = rows.groupby(["setting", "replicate"])["pvalue"].transform("median")
    whole_pairs = max(1, MAX_ESTIMATES // rows["method"].nunique()) * rows["method"].nunique()
    shown = rows.loc[median.sort_values(kind="stable").index[:whole_pairs]]
    say("\nThe strongest pairs first; effects are in SDs", style="bold")
    _print_estimates(shown.drop(columns="truth"))
    if len(rows) > len(shown):
        say(f"and {len(rows) - len(shown):,} more rows in results.csv")


def _print_estimates(rows: pd.DataFrame) -> None:
    shown = rows.filter(ESTIMATES).dropna(axis="columns", how="all").head(MAX_ROWS)
    say(shown.to_string(index=False, na_rep="-", float_format="{:.6g}".format))
    if len(rows) > MAX_ROWS:
        say(f"and {len(rows) - MAX_ROWS:,} more rows")


def _with_error(value: Any, mcse: Any) -> str:
    if pd.isna(value):
        return "-"
    digits = 3 if 0 < mcse < 0.01 else 2
    return f"{value:z.2f}" if pd.isna(mcse) else f"{value:z.{digits}f} ({mcse:.{digits}f})"


def print_faults(run: Run) -> None:
    """Count the fits that gave no answer, and show the first of each method with its replay."""
    fits = run.results.drop_duplicates(["setting", "replicate", "method"])
    faults = fits[fits["status"] != "ok"]
    if faults.empty:
        return
    counts = ", ".join(f"{n:,} {status}" for status, n in faults["status"].value_counts().items())
    say(f"Of {len(fits):,} fits: {counts}.", style="bold")
    # Failures come first: they have a traceback to show, and a skip is no fault.
    groups = faults.sort_values("status", key=lambda s: s == "skipped", kind="stable").groupby(
        ["status", "method"], sort=False
    )
    for (status, method), rows in islice(groups, MAX_FAULTS):
        first = rows.iloc[0]
        where = (
            f"setting '{first['setting']}', replicate {first['replicate']}, seed {first['seed']}"
        )
        say(f"\n{method}: {len(rows):,} {status}, first in {where}:\n  {first['message']}")
        if status != "skipped":
            if isinstance(first.get("traceback"), str):
                say(first["traceback"].rstrip())
            say(f"Replay it with:\n  {_replay(run, first)}")
    if groups.ngroups > MAX_FAULTS:
        say("\nThe others are in the columns status and message of results.csv.")
    say()


def _replay(run: Run, row: pd.Series) -> str:
    setting, replicate, label = str(row["setting"]), int(row["replicate"]), str(row["method"])
    record = next(each for each in run.manifest.methods if each.label == label)
    if record.source == SCRIPT:
        cell = f"setting={setting!r}, replicate={replicate}, method={label!r}"
        return f"simkit.simulate({str(run.folder)!r}, {cell}).fit()"
    words = ["simkit", "simulate", str(run.folder), "--setting", setting]
    words += ["--replicate", str(replicate), "--method", label]
    for plugin in run.manifest.scenario.get("plugins", []):
        words += ["--plugin", plugin]
    return shlex.join([*words, "--out", str(run.folder / "replay")])


def print_simulated(simulated: "Simulated") -> None:
    record, doubt = simulated.wanted.record, simulated.wanted.doubt
    chosen = ", ".join(f"{key} {value:g}" for key, value in (record.instruments or {}).items())
    selection = f", with the instruments of {record.label} ({chosen})" if chosen else ""
    say(f"Setting '{simulated.setting}', replicate {simulated.replicate}{selection}", style="bold")
    for title, path in simulated.files.items():
        say(f"{title[0].upper()}{title[1:]}: {path}")
    if doubt:
        say(f"Note: {doubt}.")
    if simulated.fit_command:
        say(f"\nTo fit {record.label} to these files, as a run does:\n  {simulated.fit_command}")


def print_fit(rows: pd.DataFrame) -> None:
    first = rows.iloc[0]
    outcome = ": ".join(filter(None, first[["method", "status", "message"]]))
    say(f"\n{outcome}", style="bold")
    if isinstance(first.get("traceback"), str):
        say(first["traceback"].rstrip())
    if first["status"] == "ok":
        _print_estimates(rows)


def print_checks(checks: pd.DataFrame) -> None:
    for method, rows in checks.groupby("method", sort=False):
        say(str(method), style="bold")
        for row in rows.to_dict("records"):
            failed = row["verdict"] == "failed"
            detail = f": {row['detail']}".replace("\n", "\n" + " " * 12) if row["detail"] else ""
            verdict = "FAILED" if failed else row["verdict"]
            say(f"  {verdict:<10}{row['check']}{detail}", style="red" if failed else "")
    failures = int((checks["verdict"] == "failed").sum())
    say(f"{failures} to mend." if failures else "Nothing to mend.", style="bold")
