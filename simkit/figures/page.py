"""Self-contained pages, and the tables on them."""

import base64
import io
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd
from ruamel.yaml import YAML

from simkit.figures.captions import causation, genotypes
from simkit.results.run import Run
from simkit.scoring.ranking import rank_methods
from simkit.support.files import whole_file

MOST_FAILURES = 100
MARKUP = r"[\\`*\[\]|$~&]|<(?! )|(?<!\w)_|_(?!\w)"
"""What Markdown, as git hosts render it, would not leave as text."""


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: list[list[str]]


@dataclass(frozen=True)
class RunSection:
    """What a page says of one run."""

    run: Run

    @property
    def facts(self) -> str:
        manifest = self.run.manifest
        replicates = f"{manifest.replicates:,} {self.run.unit}"
        facts = f"Design: {manifest.design}", genotypes(manifest), replicates, causation([manifest])
        return "; ".join(fact for fact in facts if fact)

    def ranking(self) -> Table:
        ranking = rank_methods(self.run.results, self.run.manifest)
        merit = "Mean AUPRC" if (ranking["metric"] == "auprc").any() else "Mean power"
        shared = ranking["rank"].duplicated(keep=False)
        rows = [
            [
                "–" if pd.isna(row.rank) else f"{row.rank}{' (tie)' * tied}",
                _marked(row.method, row.oracle),
                row.calibration,
                with_error(row.type1_error, row.type1_mcse),
                with_error(row.value, row.mcse),
            ]
            for row, tied in zip(ranking.itertuples(), shared, strict=True)
        ]
        return Table(["Rank", "Method", "Calibration", "Mean type I error", merit], rows)

    def scores(self) -> dict[str, Table]:
        """For each setting, a row for each method and a column for each metric."""
        settings: dict[str, dict[str, dict[str, Any]]] = {}
        columns = ["setting", "method", "oracle", "metric", "value", "mcse", "n_used", "n_failed"]
        for row in self.run.summary[columns].itertuples():
            methods = settings.setdefault(row.setting, {})
            methods.setdefault(_marked(row.method, row.oracle), {})[row.metric] = row
        return {name: _scores(methods) for name, methods in settings.items()}

    def failures(self) -> Table:
        """The fits with no answer, those with one message together, the commonest first."""
        results = self.run.results
        failed = results[results["status"] != "ok"]
        header = ["Method", "Status", "Fits", "First in", "Message"]
        if failed.empty:
            return Table(header, [])
        failed = failed.drop_duplicates(["setting", "replicate", "method"])
        groups = failed.groupby(["method", "status", "message"], dropna=False, observed=True)
        counts = groups.agg(n=("setting", "size"), s=("setting", "first"), r=("replicate", "first"))
        counts = counts.sort_values("n", ascending=False, kind="stable").reset_index()
        rows = [
            [row.method, row.status, f"{row.n:,}", f"{row.s}, replicate {row.r}", row.message]
            for row in counts.head(MOST_FAILURES).itertuples()
        ]
        if rest := counts["n"].iloc[MOST_FAILURES:].sum():
            rows.append(["", "", f"{rest:,}", "", "with other messages: see results.csv"])
        return Table(header, rows)

    def scenario(self) -> str:
        text = io.StringIO()
        YAML().dump(self.run.manifest.scenario, text)
        return text.getvalue()


def _marked(label: str, oracle: bool) -> str:
    return f"{label} (oracle)" if oracle else label


def _scores(methods: dict[str, dict[str, Any]]) -> Table:
    metrics = list(dict.fromkeys(metric for scores in methods.values() for metric in scores))
    rows = []
    for label, scores in methods.items():
        used = sorted({score.n_used for score in scores.values()})
        failed = max(score.n_failed for score in scores.values())
        cells = [with_error(s.value, s.mcse) if (s := scores.get(m)) else "" for m in metrics]
        span = "–".join(dict.fromkeys([str(used[0]), str(used[-1])]))
        rows.append([label, span, str(failed), *cells])
    return Table(["Method", "Used", "Failed", *metrics], rows)


def with_error(value: float, mcse: float) -> str:
    """A value and, in brackets, its Monte Carlo SE."""
    if np.isnan(value):
        return "–"
    form = ".3f" if value == 0 or 0.001 <= abs(value) < 100 else ".3g"
    return f"{value:{form}} ({mcse:{form}})" if np.isfinite(mcse) else f"{value:{form}}"


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=jinja2.select_autoescape(["html.jinja"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["embedded"] = lambda png: base64.b64encode(png.read_bytes()).decode()
    environment.filters["markdown"] = lambda text: re.sub(MARKUP, r"\\\g<0>", text)
    return environment


def write_page(template: str, path: Path, **context: Any) -> None:
    with whole_file(path) as draft:
        draft.write_text(_templates().get_template(template).render(context), encoding="utf-8")
