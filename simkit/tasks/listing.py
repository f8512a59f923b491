"""`simkit list`: what can be named."""

from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd

from simkit.plugins.catalog import Catalog, Plugins
from simkit.support.discovery import bundled
from simkit.support.errors import InputError, unknown
from simkit.support.yaml_files import read_yaml

Rows = Iterator[dict[str, Any]]


def listing(kind: str, *, plugins: Plugins = ()) -> pd.DataFrame:
    """A row for each of the scenarios, designs, methods, metrics or figures that can be named."""
    if kind not in KINDS:
        raise InputError(unknown("kind", kind, KINDS))
    return pd.DataFrame(KINDS[kind](Catalog.load(plugins)))


def _scenarios(_: Catalog) -> Rows:
    for name, path in bundled("scenarios").items():
        keys = read_yaml(path)
        yield {
            "name": name,
            "description": keys["description"],
            "design": keys["design"],
            "file": path,
        }


def _designs(catalog: Catalog) -> Rows:
    for name, item in catalog.complete().items["design"].items():
        fields = item.value.model_fields.items()
        yield {
            "name": name,
            "description": (item.value.__doc__ or "").partition("\n")[0],
            "parameters": ", ".join(
                k if v.is_required() else f"{k}={v.default}" for k, v in fields
            ),
            "source": item.source,
        }


def _methods(catalog: Catalog) -> Rows:
    for name, item in sorted(catalog.complete().items["method"].items()):
        options = item.value.options.items()
        selection = item.value.instruments if item.value.view.selects else ()
        yield {
            "name": name,
            "description": item.value.description,
            "view": item.value.view.__name__,
            "options": ", ".join(
                k if v.default is v.empty else f"{k}={v.default}" for k, v in options
            ),
            "instruments": ", ".join(f"{key}={value:g}" for key, value in selection),
            "source": item.source,
            "citation": item.value.citation,
        }
    blank = dict.fromkeys(("view", "options", "instruments", "source", "citation"), "")
    for name, fault in catalog.broken.items():
        yield {"name": name, "description": f"cannot be used: {fault}"} | blank


def _metrics(catalog: Catalog) -> Rows:
    for name, item in catalog.items["metric"].items():
        yield {"name": name, "description": item.value.description, "source": item.source}


def _figures(_: Catalog) -> Rows:
    from simkit.tasks.figures import listed

    return listed()


KINDS: dict[str, Callable[[Catalog], Rows]] = {
    "scenarios": _scenarios,
    "designs": _designs,
    "methods": _methods,
    "metrics": _metrics,
    "figures": _figures,
}
