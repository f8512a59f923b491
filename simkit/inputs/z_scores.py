"""A locus's tables of z-scores, matched to its genotypes by name and aligned by allele."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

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
    rows, z = _read(table, None)
    return _aligned(rows, z, variants)


def read_eqtls(path: Path, variants: pd.DataFrame) -> Scores:
    """Read a column for each gene, or a row for each gene and SNP."""
    table = open_table(path, [*SNP, *GENE])
    if gene := first_of(table, GENE):
        rows, z = _read(table, None, gene)
    else:
        genes = [name for name in table.columns if key(name) not in NOT_GENES]
        # MAF is a gene too, and its z-scores do not all lie between 0 and 1.
        for name in [name for name in genes if key(name) in FREQUENCIES]:
            if table.read(numbers=[name])[name].between(0, 1).all():
                genes.remove(name)
        if not genes:
            raise InputError(f"{path}: add a column of z-scores for each gene")
        rows, z = _read(table, genes)
    return _aligned(rows, z, variants)


def first_of(table: Table, names: Sequence[str]) -> str | None:
    """The first of these columns that the table has."""
    return next((name for name in names if name in table), None)


def _read(
    table: Table, columns: list[str] | None, gene: str | None = None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each row's snp, gene and alleles, and its z-scores: the `columns`, or else z or beta/se."""
    labels = {
        "snp": first_of(table, SNP) or SNP[0],
        "gene": gene,
        "effect": first_of(table, EFFECT_ALLELE),
        "other": first_of(table, OTHER_ALLELE),
    }
    if labels["other"] and not labels["effect"]:
        raise InputError(f"{table.source}: has {labels['other']!r}, so add 'effect_allele' too")
    text = {column: label for label, column in labels.items() if column}
    z, beta, se = (first_of(table, names) for names in (Z, BETA, SE))
    numbers = columns or ([beta, se] if beta and se and not z else [z or Z[0]])
    rows = table.read(numbers=numbers, text=list(text))
    if rows.empty:
        raise InputError(f"{table.source}: has a header and no rows")
    for column, label in text.items():
        if label == "snp":
            # Real tables have variants without a name, which count as absent from the genotypes.
            unnamed = rows.index[rows[column].isna()]
            rows.loc[unnamed, column] = [f"{table.source}, {table.row(at)}" for at in unnamed]
        table.require(rows[column], rows[column].notna(), "must be given")
    for column in numbers:
        table.require(rows[column], ~(rows[column].abs() > 1e6), "must be a z-score, or NA")
    scores = rows[numbers]
    if not columns and len(numbers) == 2:
        table.require(rows[se], ~(rows[se] <= 0), "must be above 0")
        scores = (rows[beta] / rows[se]).to_frame("z")
    return rows[list(text)].rename(columns=text).astype(object), scores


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
    if "effect" not in rows:
        return np.ones(len(rows))
    first, second = (variants[name].str.upper().to_numpy() for name in ("allele_1", "allele_2"))
    effect = rows["effect"].str.upper()
    alone = 1.0 * (effect.to_numpy() == first) - (effect.to_numpy() == second)
    if "other" not in rows:
        return alone
    written = [effect.to_numpy(), rows["other"].str.upper().to_numpy()]
    turned = [np.array([a.translate(COMPLEMENT)[::-1] for a in each], object) for each in written]
    signs = [
        1.0 * ((one == first) & (two == second)) - ((one == second) & (two == first))
        for one, two in (written, turned)
    ]
    # PLINK 2 writes A1 beside REF and ALT, and it may be either.
    return np.select([written[0] == written[1], signs[0] != 0], [alone, signs[0]], signs[1])
