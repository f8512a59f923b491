"""What every figure says of the data behind it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from simkit.figures.contract import Panel
from simkit.figures.source import Sources
from simkit.figures.style import scientific
from simkit.results.manifest import Manifest
from simkit.scoring.fits import Fits
from simkit.support.arrays import Floats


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
        alike[_selection(each), _people(each)][label] = each
    sentences = []
    for (selection, people), methods in alike.items():
        known = (_known(each, "n_instruments") for each in methods.values())
        counts = np.array([np.median(values) for values in known if len(values)])
        instruments = _span(counts) and f"median {_span(counts)} instruments"
        if facts := [fact for fact in (selection, instruments, people) if fact]:
            sentences.append(f"{', '.join(methods)}: {'; '.join(facts)}.")
    if oracles := [label for label, each in by_method.items() if each[0].method.oracle]:
        sentences.append(f"Told the truth (oracle): {', '.join(oracles)}.")
    return " ".join(sentences)


def _selection(settings: list[Fits]) -> str:
    method = settings[0].method
    # A method that counts no instruments, as LCV, uses all the SNPs.
    if method.view == "Locus" or not len(_known(settings, "n_instruments")):
        return ""
    chosen = method.instruments
    return f"p < {scientific(chosen['p_threshold'])}, r² < {chosen['r2']:g}" if chosen else ""


def _people(settings: list[Fits]) -> str:
    people, exposure, outcome = (
        _span(_known(settings, column))
        for column in ("n_people", "samplesize_exposure", "samplesize_outcome")
    )
    if people:
        return f"{people} people"
    return exposure and f"GWAS of {exposure} and {outcome} people"


def _known(settings: list[Fits], column: str) -> Floats:
    if column not in settings[0].columns.table:
        return np.empty(0)
    values = np.concatenate([fits[column] for fits in settings]).astype(float)
    return values[np.isfinite(values)]


def _span(values: Floats) -> str:
    ends = (values.min(), values.max()) if len(values) else ()
    return " to ".join(dict.fromkeys(f"{end:,.0f}" for end in ends))
