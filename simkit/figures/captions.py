"""What every figure says of the data behind it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from simkit.figures.contract import Panel
from simkit.figures.source import Sources
from simkit.results.manifest import Manifest
from simkit.scoring.fits import Fits


def provenance(panels: Sequence[Panel], sources: Sources) -> str:
    """The genotypes, the number of replicates and the kind of causation, on one line."""
    manifests = [sources[panel.scenario].run.manifest for panel in panels]
    counts: dict[int, list[str]] = defaultdict(list)
    letter = ""
    for panel, manifest in zip(panels, manifests, strict=True):
        letter = panel.letter or letter
        counts[manifest.replicates].append(letter)
    replicates = " and ".join(
        f"{count:,} ({', '.join(dict.fromkeys(letters))})"
        if len(counts) > 1 and all(letters)
        else f"{count:,}"
        for count, letters in counts.items()
    )
    simulated = all(each.simulated for each in manifests)
    # Unlike the others, a figure of many traits looks like one of real data.
    many_traits = any(sources[panel.scenario].run.many_traits for panel in panels)
    parts = [
        "SIMULATED DATA, no real traits" if simulated and many_traits else "",
        *dict.fromkeys(genotypes(manifest) for manifest in manifests),
        f"{replicates} replicates" if simulated and not many_traits else "",
        causation(manifests),
    ]
    return "; ".join(part for part in parts if part)


def genotypes(manifest: Manifest) -> str:
    panel = manifest.panel
    sizes = [
        f"{panel[key]:,} {unit}" if isinstance(panel[key], int) else f"{panel[key]} {unit}"
        for key, unit in {"people": "people", "snps": "SNPs"}.items()
        if panel.get(key)
    ]
    size = f" ({', '.join(sizes)})" if sizes else ""
    return f"Genotypes: {panel['name']}{size}" if panel.get("name") else ""


def causation(manifests: Iterable[Manifest]) -> str:
    """Rankings depend on how the effect was put in, so they always say which way it was."""
    settings = [setting for manifest in manifests for setting in manifest.settings]
    kinds = {str(s.parameters["causation"]) for s in settings if "causation" in s.parameters}
    return f"causation: {' and '.join(sorted(kinds))}" if kinds else ""


def samples(panels: Sequence[Panel], sources: Sources) -> str:
    """Each method's threshold, number of instruments and sample size."""
    by_method: dict[str, list[Fits]] = defaultdict(list)
    for panel in panels:
        for fits in panel.fits(sources):
            by_method[fits.method.label].append(fits)
    # Methods that were given the same data share a sentence.
    alike: dict[tuple[str, str], dict[str, list[Fits]]] = defaultdict(dict)
    for label, each in by_method.items():
        alike[_selection(each[0]), _people(each)][label] = each
    sentences = []
    for (selection, people), methods in alike.items():
        counts = [_typical(each, "n_instruments") for each in methods.values()]
        instruments = _span(counts) and f"median {_span(counts)} instruments"
        if facts := [fact for fact in (selection, instruments, people) if fact]:
            sentences.append(f"{', '.join(methods)}: {'; '.join(facts)}.")
    if oracles := [label for label, each in by_method.items() if each[0].method.oracle]:
        sentences.append(f"Told the truth (oracle): {', '.join(oracles)}.")
    return " ".join(sentences)


def _selection(fits: Fits) -> str:
    chosen = fits.method.instruments
    if not chosen or fits.method.view == "Locus":
        return ""
    threshold = np.format_float_scientific(chosen["p_threshold"], 2, trim="-", exp_digits=1)
    return f"p < {threshold}, r² < {chosen['r2']:g}"


def _people(settings: list[Fits]) -> str:
    people, exposure, outcome = (
        _span([_typical([fits], column) for fits in settings])
        for column in ("n_people", "samplesize_exposure", "samplesize_outcome")
    )
    if people:
        return f"{people} people"
    return exposure and f"GWAS of {exposure} and {outcome} people"


def _typical(settings: list[Fits], column: str) -> float:
    if column not in settings[0].columns.table:
        return np.nan
    values = np.concatenate([fits[column] for fits in settings]).astype(float)
    values = values[np.isfinite(values)]
    return float(np.median(values)) if len(values) else np.nan


def _span(values: list[float]) -> str:
    known = [round(value) for value in values if np.isfinite(value)]
    return " to ".join(dict.fromkeys([f"{min(known):,}", f"{max(known):,}"])) if known else ""
