"""A locus's tables of z-scores, matched to its genotypes by name and aligned by allele."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from simkit.gwas.sumstats.formats import formats
from simkit.support.errors import InputError
from simkit.support.tables import Table, key, open_table

SNP = ("SNP", "rsid", "rs_id", "variant_id", "variant", "MarkerName", "ID")
Z = ("z", "zscore", "z_score", "z-score", "z.score", "zstat", "z_stat", "t_stat")
BETA, SE = ("beta", "b", "slope"), ("se", "standard_error", "stderr", "slope_se")
GENE = ("gene", "gene_id", "phenotype_id")
EFFECT_ALLELE = ("effect_allele", "A1", "EA", "allele1", "allele_1", "ALT")
OTHER_ALLELE = (
    "other_allele",
    "A2",
    "NEA",
    "OA",
    "non_effect_allele",
    "allele2",
    "allele_2",
    "REF",
)
PLACES = ("chr", "chrom", "chromosome", "bp", "pos", "position", "base_pair_location", "cm")
NOT_GENES = {*map(key, (*SNP, *EFFECT_ALLELE, *OTHER_ALLELE, *PLACES)), "", "unnamed: 0", "n"}
FREQUENCIES = ("maf", "eaf", "af", "freq", "frq", "effect_allele_frequency")
FIELDS = {
    "snp": SNP,
    "effect_allele": EFFECT_ALLELE,
    "other_allele": OTHER_ALLELE,
    "z": Z,
    "beta": BETA,
    "se": SE,
}
LABELS = ("snp", "gene", "effect_allele", "other_allele", "test")
GTEX_NAME = r"_(?P<other_allele>[ACGT]+)_(?P<effect_allele>[ACGT]+)_b3[78]$"
COMPLEMENT = str.maketrans("ACGT", "TGCA")


@dataclass(frozen=True, eq=False)
class Scores:
    """The z-scores that a table has for the SNPs of a .bim, for its allele 1."""

    z: pd.DataFrame
    """Indexed by SNP, with a column for the trait or for each gene. NaN where there is none."""
    named: set[str]
    """All the SNPs that the table names."""
    flipped: set[str]
    mismatched: set[str]
    repeated: set[str]


def read_gwas(path: Path, variants: pd.DataFrame) -> Scores:
    table = open_table(path, [*SNP, *Z, *BETA, *SE])
    return _aligned(*_read(table), variants)


def read_eqtls(path: Path, variants: pd.DataFrame) -> Scores:
    """Read a column for each gene, or a row for each gene and SNP."""
    table = open_table(path, [*SNP, *GENE])
    if gene := first_of(table, GENE):
        return _aligned(*_read(table, gene=gene), variants)
    genes = [name for name in table.columns if _is_gene(table, name)]
    if not genes:
        raise InputError(f"{path}: add a column of z-scores for each gene")
    return _aligned(*_read(table, genes), variants)


def _is_gene(table: Table, name: str) -> bool:
    if key(name) in FREQUENCIES:
        # MAF is a gene too, and its z-scores do not all lie between 0 and 1.
        return not table.read(numbers=[name])[name].between(0, 1).all()
    return key(name) not in NOT_GENES


def first_of(table: Table, names: Sequence[str]) -> str | None:
    """The first of these columns that the table has."""
    return next((name for name in names if name in table), None)


def _layout(table: Table) -> dict[str, str]:
    """Which column holds what. A known program's own names come first: SAIGE counts Allele2."""
    found = {field: name for field, names in FIELDS.items() if (name := first_of(table, names))}
    if program := next((each for each in formats().values() if each.describes(table)), None):
        own = {field: names[0] for field, names in program.found_in(table).items()}
        if {"beta", "se"} <= own.keys():
            found.pop("z", None)
        found |= own
    elif found.get("effect_allele") == "allele1" and "allele2" in table:
        raise InputError(
            f"{table.source}: METAL's effects are for Allele1 and SAIGE's for Allele2. Rename the "
            "two columns to effect_allele and other_allele"
        )
    if "other_allele" in found and "effect_allele" not in found:
        other = found["other_allele"]
        raise InputError(f"{table.source}: has {other!r}, so add 'effect_allele' too")
    return {"snp": SNP[0]} | found


def _read(
    table: Table, genes: list[str] | None = None, *, gene: str | None = None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each row's labels, and its z-scores: the columns `genes`, or else z or beta/se."""
    layout = _layout(table) | ({"gene": gene} if gene else {})
    as_effects = not genes and "z" not in layout and {"beta", "se"} <= layout.keys()
    numbers = [layout["beta"], layout["se"]] if as_effects else genes or [layout.get("z", Z[0])]
    labels = {layout[field]: field for field in LABELS if field in layout}
    rows = table.read(numbers=numbers, text=list(labels))
    if rows.empty:
        raise InputError(f"{table.source}: has a header and no rows")
    # Real tables have variants without a name, which count as absent from the genotypes.
    unnamed = rows.index[rows[layout["snp"]].isna()]
    rows.loc[unnamed, layout["snp"]] = [f"{table.source}, {table.row(at)}" for at in unnamed]
    for column in labels:
        table.require(rows[column], rows[column].notna(), "must be given")
    if "test" in layout:
        # PLINK gives each covariate a row too.
        additive = rows[layout["test"]].str.upper() == "ADD"
        table.require(rows[layout["test"]], additive | additive.any(), "must be ADD in some rows")
        rows = rows[additive]
    for column in numbers:
        table.require(rows[column], ~(rows[column].abs() > 1e6), "must be a z-score, or NA")
    z = rows[numbers]
    if as_effects:
        beta, se = (rows[column] for column in numbers)
        table.require(se, ~(se <= 0), "must be above 0")
        z = (beta / se).to_frame("z")
    return _with_gtex_alleles(rows[list(labels)].rename(columns=labels), table).astype(object), z


def _with_gtex_alleles(rows: pd.DataFrame, table: Table) -> pd.DataFrame:
    """GTEx's slope is for the second allele of a name such as chr1_13550_G_A_b38."""
    if "slope" not in table or "effect_allele" in rows:
        return rows
    alleles = rows["snp"].str.extract(GTEX_NAME)
    return rows.join(alleles.fillna("")) if alleles.notna().any(axis=None) else rows


def _aligned(rows: pd.DataFrame, z: pd.DataFrame, variants: pd.DataFrame) -> Scores:
    known = rows[rows["snp"].isin(variants.index)]
    sign = _signs(known, variants.loc[known["snp"]])
    matched = known[sign != 0]
    keys = ["snp", "gene"] if "gene" in rows else ["snp"]
    z = z.loc[matched.index].mul(sign[sign != 0], axis=0)
    # A row that is there twice is one row; two that disagree leave no way to choose.
    index = pd.MultiIndex.from_frame(matched[keys])
    z = z.set_axis(index)[~pd.concat([matched[keys], z], axis=1).duplicated().to_numpy()]
    repeated = z.index.duplicated(keep=False)
    disputed, z = set(z.index[repeated].get_level_values("snp")), z[~repeated]
    if "gene" in rows:
        z = z.iloc[:, 0].unstack("gene").reindex(columns=rows["gene"].unique())
    else:
        z.index = z.index.get_level_values("snp")
    return Scores(
        z=z.dropna(how="all"),
        named=set(rows["snp"]),
        flipped=set(known["snp"][sign < 0]),
        mismatched=set(known["snp"]) - set(matched["snp"]),
        repeated=disputed,
    )


def _signs(rows: pd.DataFrame, variants: pd.DataFrame) -> np.ndarray:
    """1 where the effect allele is allele 1, −1 where it is allele 2, and 0 if the alleles differ.

    The other strand is tried only where the alleles do not match as written, so A/T and C/G
    variants are taken to be on the genotypes' strand.
    """
    if "effect_allele" not in rows:
        return np.ones(len(rows))
    first, second = (variants[name].str.upper().to_numpy() for name in ("allele_1", "allele_2"))
    effect = rows["effect_allele"].str.upper()
    alone = 1.0 * (effect.to_numpy() == first) - (effect.to_numpy() == second)
    if "other_allele" not in rows:
        return alone
    written = [effect.to_numpy(), rows["other_allele"].str.upper().to_numpy()]
    turned = [np.array([a.translate(COMPLEMENT)[::-1] for a in each], object) for each in written]
    signs = [
        1.0 * ((one == first) & (two == second)) - ((one == second) & (two == first))
        for one, two in (written, turned)
    ]
    # PLINK 2 writes A1 beside REF and ALT, and it may be either.
    return np.select([written[0] == written[1], signs[0] != 0], [alone, signs[0]], signs[1])
