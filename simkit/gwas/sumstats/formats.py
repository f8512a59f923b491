"""Which column of a GWAS file holds what, told from its whole header."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from ruamel.yaml import YAML

from simkit.support.errors import InputError
from simkit.support.tables import Table, key

PLAIN = "plain"
EFFECTS = {"beta", "odds_ratio", "z"}
P_VALUES = {"p", "minus_log10_p"}
SIZES = {"n", "n_cases", "n_controls"}
ALLELES = {"effect_allele", "other_allele"}
UNSIGNED = {"chromosome", "position", "maf", "info", "n", "n_cases", "n_controls"}
"""Fields that do not depend on the effect allele, which any format may have under plain names."""


@dataclass(frozen=True)
class Format:
    """An entry of formats.yaml."""

    name: str
    marks: list[str]
    columns: dict[str, str | list[str]]
    unless: list[str] = field(default_factory=list)
    packed: dict[str, str] = field(default_factory=dict)

    def names(self, column: str) -> list[str]:
        names = self.columns[column]
        return [names] if isinstance(names, str) else names

    def describes(self, table: Table) -> bool:
        marked = bool(self.marks) and all(name in table for name in self.marks)
        return marked and not any(name in table for name in self.unless)

    def found_in(self, table: Table) -> dict[str, list[str]]:
        found = {each: [n for n in self.names(each) if n in table] for each in self.columns}
        return {each: names for each, names in found.items() if names}


@dataclass(frozen=True)
class Layout:
    """Where one file's fields are."""

    format: str
    columns: dict[str, str]
    packed: dict[str, str]
    """The fields that are inside the `sample` column, with their keys in FORMAT."""

    def has(self, *fields: str) -> bool:
        return all(each in self.columns or each in self.packed for each in fields)


@cache
def formats() -> dict[str, Format]:
    entries = YAML(typ="safe").load(Path(__file__).with_suffix(".yaml"))
    return {name: Format(name, **entry) for name, entry in entries.items()}


def header_marks() -> list[str]:
    """The names by which a header is told from the lines above it."""
    plain = formats()[PLAIN]
    usual = [name for column in plain.columns for name in plain.names(column)]
    marks = [mark for each in formats().values() for mark in each.marks]
    return ["SNP", "effect_allele", "other_allele", "beta", "se", "p", "n", *marks, *usual]


def find_layout(table: Table, given: Mapping[str, str]) -> Layout:
    """The layout of a known format or of plain names, overridden by the user's `columns`."""
    known = [each for each in formats().values() if each.describes(table)]
    readings = {str([each.columns.get(allele) for allele in sorted(ALLELES)]) for each in known}
    if len(readings) > 1 and not given.keys() >= ALLELES:
        rivals = " and ".join(each.name for each in known)
        raise _refusal(table, f"fits {rivals}, which differ on the effect allele", *ALLELES)
    chosen = plain = formats()[PLAIN]
    if len(readings) == 1:
        chosen = max(known, key=lambda each: len(each.marks))

    # What the user names replaces every other source of the same thing.
    replaced = set(given).union(*(kind for kind in (EFFECTS, P_VALUES, SIZES) if kind & set(given)))
    taken = {key(table.columns[table.place(name)]) for name in given.values()}
    columns = dict(given)
    besides = UNSIGNED - set(chosen.packed)
    found = {each: names for each, names in plain.found_in(table).items() if each in besides}
    for each, names in (found | chosen.found_in(table)).items():
        names = [name for name in names if key(name) not in taken]
        if names and each not in replaced:
            if chosen is plain and each != "snp" and len(names) > 1:
                raise _refusal(table, f"has both {names[0]!r} and {names[1]!r}", each)
            columns[each] = names[0]
    packed = {each: name for each, name in chosen.packed.items() if each not in replaced}
    layout = Layout(chosen.name, columns, packed)
    if chosen.packed and "sample" not in columns:
        samples = table.columns[table.place("FORMAT") + 1 :]
        if len(samples) != 1:
            raise _refusal(table, f"has {len(samples)} studies after FORMAT", "sample")
        layout = replace(layout, columns=columns | {"sample": samples[0]})
    _check_complete(table, layout)
    return layout


def _check_complete(table: Table, layout: Layout) -> None:
    has = layout.has
    if not has("variant"):
        if not has("effect_allele"):
            cause = (
                "is of no known format and does not say which allele the effect is of (A1, "
                "Allele1 and ALT mean different things in different programs)"
            )
            raise _refusal(table, cause, *ALLELES)
        if not (has("other_allele") or has("ref", "alt")):
            raise _refusal(table, "lacks the second allele, which aligning needs", "other_allele")
        if not (has("snp") or has("chromosome", "position")):
            raise _refusal(table, "has neither the SNPs' names nor their positions", "snp")
    if not any(map(has, EFFECTS)):
        raise _refusal(table, "has no signed effect (beta, odds_ratio or z)", "beta")
    if not any(map(has, {"z", "se", *P_VALUES})):
        raise _refusal(table, "has neither a standard error nor a p-value", "se")


def _refusal(table: Table, cause: str, *fields: str) -> InputError:
    example = ", ".join(f"{each}: COLUMN" for each in sorted(fields))
    return InputError(
        f"{table.source}: the header {cause}. Give the trait `columns: {{{example}}}`, "
        f"choosing from: {', '.join(table.columns):.600}"
    )
