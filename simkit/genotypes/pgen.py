"""PLINK 2 filesets, through pgenlib. Hard calls are read, and dosages count the ALT allele."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from simkit.genotypes.fileset import BIM, MISSING, Calls, Fileset
from simkit.support.arrays import Integers
from simkit.support.errors import InputError
from simkit.support.tables import open_table


@dataclass(frozen=True)
class PgenFileset(Fileset):
    """A .pgen, .pvar (or .pvar.zst) and .psam with one prefix."""

    @property
    def files(self) -> list[Path]:
        compressed = Path(f"{self.prefix}.pvar.zst")
        pvar = compressed if compressed.is_file() else Path(f"{self.prefix}.pvar")
        return [Path(f"{self.prefix}.pgen"), pvar, Path(f"{self.prefix}.psam")]

    @cached_property
    def _pvar(self) -> Any:
        return self._opened("PvarReader", bytes(self.files[1]))

    @cached_property
    def variants(self) -> pd.DataFrame:
        pvar = self._pvar

        def row(at: int) -> tuple[Any, ...]:
            ref, *alt = (
                pvar.get_allele_code(at, n).decode() for n in range(pvar.get_allele_ct(at))
            )
            chromosome, snp = pvar.get_variant_chrom(at).decode(), pvar.get_variant_id(at).decode()
            return chromosome, snp, 0.0, pvar.get_variant_pos(at), ",".join(alt), ref

        return pd.DataFrame(map(row, range(pvar.get_variant_ct())), columns=BIM)

    @cached_property
    def people(self) -> pd.DataFrame:
        table = open_table(self.files[2], marks=["iid"])
        people = table.read(text=["fid", "iid"] if "fid" in table else ["iid"])
        return pd.DataFrame({"fid": "0"} | dict(people.astype(object))).reset_index(drop=True)

    @cached_property
    def _reader(self) -> Any:
        return self._opened("PgenReader", bytes(self.files[0]), self.n_people, pvar=self._pvar)

    def _opened(self, reader: str, *arguments: object, **options: object) -> Any:
        try:
            import pgenlib
        except ImportError:
            raise InputError(
                f"{self.files[0]} needs the extra 'pgen': pip install pgenlib, or convert it with "
                f"plink2 --pfile {self.prefix} --max-alleles 2 --make-bed"
            ) from None
        try:
            return getattr(pgenlib, reader)(*arguments, **options)
        except RuntimeError as error:
            raise self._damaged(error) from None

    def calls(self, snps: Integers | slice, people: Integers | slice = slice(None)) -> Calls:
        wanted = np.arange(self.n_snps, dtype=np.uint32)[snps]
        calls = np.empty((len(wanted), self.n_people), np.int8)
        try:
            self._reader.read_list(wanted, calls)
        except RuntimeError as error:
            raise self._damaged(error) from None
        return np.where(calls < 0, np.int8(MISSING), calls)[:, people]

    def check(self) -> None:
        self.check_present()
        self.calls(slice(-1, None))

    def _damaged(self, error: Exception) -> InputError:
        return InputError(
            f"{self.files[0]} is cut short, or does not belong with its .pvar and .psam "
            f"({str(error).strip()}). Copy the three files again"
        )
