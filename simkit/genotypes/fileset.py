"""PLINK 1 filesets: checked, read and written through bed-reader."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from bed_reader import create_bed, open_bed
from numpy.typing import NDArray

from simkit.support.arrays import Floats, Integers
from simkit.support.errors import InputError

Calls = NDArray[np.int8]
"""SNPs × people: copies of allele 1, or `MISSING`."""
MISSING = -127
MAGIC = b"\x6c\x1b\x01"
TILE_CALLS = 2**24
BIM = ["chromosome", "snp", "cm", "position", "allele_1", "allele_2"]
FAM = ["fid", "iid", "father", "mother", "sex", "phenotype"]
CHROMOSOME_NUMBERS = {"X": "23", "Y": "24", "XY": "25", "M": "26", "MT": "26"}


@dataclass(frozen=True)
class Fileset:
    """A .bed, .bim and .fam with one prefix. Dosages count allele 1, the .bim's fifth column."""

    prefix: Path

    @property
    def files(self) -> list[Path]:
        return [Path(f"{self.prefix}.{suffix}") for suffix in ("bed", "bim", "fam")]

    @cached_property
    def variants(self) -> pd.DataFrame:
        """A row for each SNP: chromosome, snp, cm (unused, so 0), position, allele_1, allele_2."""
        # One byte of cm is read, which is as quick as a number and may be anything.
        return _read_columns(self.files[1], BIM, cm="S1", position="int64").assign(cm=0.0)

    @cached_property
    def people(self) -> pd.DataFrame:
        """A row for each person: fid and iid."""
        return _read_columns(self.files[2], FAM)[["fid", "iid"]]

    @property
    def n_snps(self) -> int:
        return len(self.variants)

    @property
    def n_people(self) -> int:
        return len(self.people)

    @cached_property
    def _bed(self) -> open_bed:
        return open_bed(self.files[0], self.n_people, self.n_snps, num_threads=1)

    def calls(self, snps: Integers | slice, people: Integers | slice = slice(None)) -> Calls:
        """SNPs × people."""
        return self._bed.read((people, snps), dtype="int8").T

    def dosages(self, snps: Integers | slice, people: Integers | slice = slice(None)) -> Floats:
        """People × SNPs in float64, a missing call being the SNP's mean among these people."""
        calls = self.calls(snps, people)
        dosages = calls.astype(float)
        for row in np.flatnonzero(calls.min(axis=1, initial=0) == MISSING):
            missing = calls[row] == MISSING
            dosages[row, missing] = dosages[row, ~missing].sum() / max(1, np.sum(~missing))
        return dosages.T

    def check_present(self) -> None:
        for path in self.files:
            if not path.is_file():
                raise InputError(
                    f"{path} does not exist. Give the prefix that a .bed, .bim and .fam share"
                )

    def check(self) -> None:
        """Refuse files that are missing, cut short or do not belong together."""
        self.check_present()
        bed = self.files[0]
        with bed.open("rb") as file:
            if file.read(3) != MAGIC:
                raise InputError(
                    f"{bed} is not a SNP-major PLINK .bed. Write it again with plink2 --make-bed"
                )
        size, expected = bed.stat().st_size, 3 + self.n_snps * -(-self.n_people // 4)
        if size != expected:
            raise InputError(
                f"{bed} has {size:,} bytes, but the {self.n_snps:,} variants of its .bim and the "
                f"{self.n_people:,} people of its .fam need {expected:,}. One of the three files "
                "is cut short or belongs to another fileset; copy them again"
            )


def _read_columns(path: Path, names: list[str], **types: object) -> pd.DataFrame:
    mend = f"It needs {len(names)} columns on each line and no header; copy or write it again"
    dtype = {place: types.get(name, object) for place, name in enumerate(names)}
    try:
        table = pd.read_csv(path, sep=r"\s+", header=None, dtype=dtype, na_filter=False, quoting=3)
    except ValueError as error:
        raise InputError(f"{path}: {str(error).strip()}. {mend}") from None
    if table.shape[1] != len(names) or (table.iloc[:, -1] == "").any():
        raise InputError(f"{path} is cut short or is not a PLINK {path.suffix}. {mend}")
    return table.set_axis(names, axis=1)


def plain_chromosome(name: str) -> str:
    """One spelling for chr1, Chr01 and 1, and for chrX and 23: PLINK's number, if it has one."""
    name = name.upper().removeprefix("CHR").removesuffix(".0")
    return CHROMOSOME_NUMBERS.get(name, name.lstrip("0") or "0")


def tiles(snps: Integers, n_people: int) -> Iterator[Integers]:
    """The SNPs in runs whose calls are small enough to hold."""
    step = max(1, TILE_CALLS // n_people)
    return (snps[start : start + step] for start in range(0, len(snps), step))


def write_fileset(
    prefix: Path, variants: pd.DataFrame, people: pd.DataFrame, calls: Iterable[Calls]
) -> Fileset:
    """Write tiles of calls as they come. The tables have the columns that `Fileset` gives."""
    renamed = {"snp": "sid", "cm": "cm_position", "position": "bp_position"}
    properties = {renamed.get(name, name): variants[name].to_numpy() for name in BIM}
    properties |= {name: people[name].to_numpy() for name in ("fid", "iid")}
    fileset = Fileset(prefix)
    with create_bed(fileset.files[0], len(people), len(variants), properties, num_threads=1) as bed:
        for tile in calls:
            for row in np.ascontiguousarray(tile):
                bed.write(row)
    return fileset


def numbered_people(count: int) -> pd.DataFrame:
    """Names for people who are made up."""
    names = [f"p{number}" for number in range(1, count + 1)]
    return pd.DataFrame({"fid": names, "iid": names})
