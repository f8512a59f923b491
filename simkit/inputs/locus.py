"""A user's locus: a folder of genotypes, z-scores and, if there are any, observed phenotypes."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from simkit.genotypes.fileset import Calls, Fileset
from simkit.genotypes.scaling import moments
from simkit.genotypes.spectrum import MAX_DECOMPOSED, LDBlock, to_snps
from simkit.inputs.people import require_measured
from simkit.inputs.z_scores import Scores, first_of, read_eqtls, read_gwas
from simkit.support.arrays import Floats, Names
from simkit.support.errors import InputError
from simkit.support.tables import Table, key, open_table
from simkit.views import Locus
from simkit.views.locus import NO_INDEPENDENT_BLOCK, NOT_OBSERVED
from simkit.views.view import lacking

SUFFIXES = (".tsv", ".csv", ".txt", ".tsv.gz", ".csv.gz", ".txt.gz")
PERSON = ("IID", "ID", "sample", "sample_id")
CONTENTS = "locus.bed, locus.bim, locus.fam, gwas.tsv and eqtl.tsv"


def read_locus(folder: Path) -> Locus:
    """Read a locus folder. The view's `facts` count the SNPs that were left out, by reason."""
    paths = {name: _find(folder, name) for name in ("gwas", "eqtl")}
    for path in *Fileset(folder / "locus").files, *paths.values():
        if not path.is_file():
            raise InputError(f"{path} does not exist. A locus folder holds {CONTENTS}")
    files = _fileset(folder / "locus")
    variants = files.variants.assign(row=np.arange(files.n_snps)).set_index("snp")
    ambiguous = variants.index.duplicated(keep=False)
    named, repeated, variants = set(variants.index), variants.index[ambiguous], variants[~ambiguous]
    gwas, eqtl = read_gwas(paths["gwas"], variants), read_eqtls(paths["eqtl"], variants)
    for path, scores in zip(paths.values(), (gwas, eqtl), strict=True):
        _require_some(path, scores, files)

    shared = variants[variants.index.isin(gwas.z.index) & variants.index.isin(eqtl.z.index)]
    calls = np.ascontiguousarray(files.calls(shared["row"].to_numpy()))
    varies = moments(calls)[1] > 0
    snp, calls = shared.index[varies], calls[varies]
    if not len(snp):
        raise InputError(
            f"{paths['gwas']} and {paths['eqtl']} have z-scores for no SNP in common that varies "
            f"in {files.files[0]}. Check that all three cover the same region"
        )
    z = np.column_stack([gwas.z.loc[snp], eqtl.z.loc[snp]])
    genes = eqtl.z.columns.to_numpy(object)
    mismatched = gwas.mismatched | eqtl.mismatched
    disputed = set(repeated) | gwas.repeated | eqtl.repeated
    everywhere = named | gwas.named | eqtl.named
    return Locus(
        genes=genes,
        snp=snp.to_numpy(object),
        find_block=partial(LDBlock.decompose, calls),
        find_z=partial(_imputed, z, calls),
        find_independent=_independent(folder, files),
        find_observed=_observed(folder, genes),
        counts={
            "n_snps_absent": len(everywhere - set(shared.index) - mismatched - disputed),
            "n_snps_mismatched": len(mismatched),
            "n_snps_repeated": len(disputed - set(shared.index)),
            "n_snps_fixed": int(np.sum(~varies)),
            "n_snps_flipped": len((gwas.flipped | eqtl.flipped) & set(snp)),
            "n_z_imputed": int(np.isnan(z[:, ~np.isnan(z).all(axis=0)]).sum()),
        },
    )


def _find(folder: Path, name: str) -> Path:
    paths = [folder / f"{name}{suffix}" for suffix in SUFFIXES]
    return next((path for path in paths if path.is_file()), paths[0])


def _fileset(prefix: Path) -> Fileset:
    files = Fileset(prefix)
    files.check()
    if min(files.n_people, files.n_snps) > MAX_DECOMPOSED:
        raise InputError(
            f"{files.files[0]} has {files.n_snps:,} SNPs in {files.n_people:,} people, and one of "
            f"the two must be at most {MAX_DECOMPOSED:,}. Keep one LD block, or fewer people"
        )
    return files


def _require_some(path: Path, scores: Scores, files: Fileset) -> None:
    if len(scores.z):
        return
    bim = files.files[1]
    if scores.mismatched:
        raise InputError(f"{path}: no SNP has the alleles of {bim}. Check the allele columns")
    if scores.named.isdisjoint(files.variants["snp"]):
        raise InputError(
            f"{path}: none of its SNPs, such as {min(scores.named)!r}, is in {bim}, which has "
            f"names such as {files.variants['snp'].iloc[0]!r}. Name the SNPs alike in both"
        )
    raise InputError(f"{path}: no SNP of {bim} has exactly one z-score. Give each one row")


def _imputed(z: Floats, calls: Calls) -> Floats:
    """A gene's absent z-scores, as LD predicts them from its others.

    Zeros would contradict the LD, and whitening would blow the contradiction up.
    """
    absent = np.isnan(z)
    filled = np.nan_to_num(z)
    patterns: dict[bytes, list[int]] = {}
    for column in np.flatnonzero(absent.any(axis=0) & ~absent.all(axis=0)):
        patterns.setdefault(absent[:, column].tobytes(), []).append(int(column))
    for columns in patterns.values():
        gap = absent[:, columns[0]]
        known = LDBlock.decompose(calls[~gap])
        phenotypes = known.combine(known.whiten(z[:, columns][~gap]))
        filled[np.flatnonzero(gap)[:, None], columns] = to_snps(calls[gap], phenotypes)
    return filled


def _independent(folder: Path, locus: Fileset) -> Callable[[], LDBlock]:
    if not any(path.exists() for path in Fileset(folder / "independent").files):
        return lacking(f"{NO_INDEPENDENT_BLOCK}: add {folder / 'independent.bed'}, .bim and .fam")
    files = _fileset(folder / "independent")
    order = np.arange(files.n_people)
    if not files.people.equals(locus.people):
        theirs, ours = (_people(each) for each in (files, locus))
        if theirs.nlevels != ours.nlevels or not theirs.is_unique or not ours.isin(theirs).all():
            return lacking(
                f"{NO_INDEPENDENT_BLOCK}: {files.files[2]} must list each person of "
                f"{locus.files[2]} once"
            )
        order = theirs.get_indexer(ours)
    return lambda: LDBlock.decompose(files.calls(slice(None), order))


def _people(files: Fileset) -> pd.Index:
    """People by IID, with the family only where IIDs repeat."""
    iid = pd.Index(files.people["iid"])
    return iid if iid.is_unique else pd.MultiIndex.from_frame(files.people)


def _observed(folder: Path, genes: Names) -> Callable[[], Floats]:
    paths = [_find(folder, name) for name in ("trait", "expression")]
    if absent := [str(path) for path in paths if not path.is_file()]:
        return lacking(f"{NOT_OBSERVED}: add {' and '.join(absent)}")
    table = open_table(paths[0], [*PERSON, "trait"])
    others = [name for name in table.columns if key(name) not in {"", "fid", *map(key, PERSON)}]
    trait = _by_person(table, others if len(others) == 1 else ["trait"]).dropna()
    table = open_table(paths[1], [*PERSON, *genes[:10]])
    measured = [gene for gene in genes if gene in table]
    if not measured:
        return lacking(f"{NOT_OBSERVED}: {paths[1]} has no column for a gene such as {genes[0]!r}")
    expression = _by_person(table, measured).dropna(how="all")
    both = trait.index.intersection(expression.index)
    if both.empty:
        return lacking(f"{NOT_OBSERVED}: {paths[0]} and {paths[1]} have no IID in common")
    expression = expression.loc[both].reindex(columns=genes)
    observed = np.column_stack([trait.loc[both], expression.fillna(expression.mean()).fillna(0)])
    return lambda: observed


def _by_person(table: Table, columns: list[str]) -> pd.DataFrame:
    person = first_of(table, PERSON) or PERSON[0]
    rows = table.read(numbers=columns, text=[person]).drop_duplicates()
    once = rows[person].notna() & ~rows[person].duplicated()
    table.require(rows[person], once, "must name each person once")
    for column in columns:
        require_measured(table, rows[column])
    return rows.set_index(person)
