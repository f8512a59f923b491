"""A run, as figures and claims read it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from simkit.results.run import Run
from simkit.scoring.fits import Fits, all_fits

Where = Mapping[str, Any]
"""Parameters, or ``setting``, each with the value or the list of values to keep."""


@dataclass(frozen=True, eq=False)
class Source:
    run: Run

    @cached_property
    def fits(self) -> list[Fits]:
        return list(all_fits(self.run.results, self.run.manifest))

    @cached_property
    def parameters(self) -> dict[str, dict[str, Any]]:
        """Each setting's parameters, with its name as ``setting``."""
        settings = self.run.manifest.settings
        return {each.name: {**each.parameters, "setting": each.name} for each in settings}

    def settings(self, where: Where) -> list[str]:
        """The names of the settings that match."""
        wanted = {key: v if isinstance(v, list) else [v] for key, v in where.items()}
        return [
            name
            for name, parameters in self.parameters.items()
            if all(parameters.get(key) in values for key, values in wanted.items())
        ]

    def select(self, where: Where, labels: Collection[str] | None = None) -> list[Fits]:
        """The fits of the settings that match: of all methods, or of those labelled so."""
        settings = set(self.settings(where))
        return [
            fits
            for fits in self.fits
            if fits.setting in settings and (labels is None or fits.method.label in labels)
        ]

    def settings_with(self, *metrics: str) -> list[str]:
        """The settings in which one of the metrics has a value."""
        summary = self.run.summary
        scored = summary["metric"].isin(metrics) & summary["value"].notna()
        return list(summary["setting"][scored].unique())


Sources = Mapping[str, Source]
"""Runs by the name of their scenario. A run's own report calls its one source ``""``."""
