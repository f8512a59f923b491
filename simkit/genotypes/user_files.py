"""A user's genotypes, as they have them: one fileset or many, and the part of it to use."""

import glob
import re
import shlex
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from simkit.genotypes.fileset import Calls, Fileset, plain_chromosome
from simkit.genotypes.people import kept_people, population_labels
from simkit.genotypes.pgen import PgenFileset
from simkit.scenario.genotypes import BUILT_IN, Genotypes, parse_region
from simkit.support.arrays import Integers
from simkit.support.errors import InputError
from simkit.support.files import file_digest
from simkit.support.seeds import digest

SUFFIX = re.compile(r"\.(bed|bim|fam|pgen|pvar|pvar\.zst|psam)$")


@dataclass(frozen=True, eq=False)
class UserFiles:
    """The filesets side by side, as if they were one."""

    genotypes: Genotypes
    filesets: tuple[Fileset, ...]
    digest: str
    """Of the contents of all files that decide the panel."""

    @cached_property
    def people(self) -> pd.DataFrame:
        """Those in use: fid, iid and, if there are labels, population."""
        for fileset in self.filesets:
            fileset.check()
        people = self.filesets[0].people
        if self.genotypes.keep:
            people = kept_people(people, self.genotypes.keep)
        if self.genotypes.populations:
            people = people.assign(population=population_labels(people, self.genotypes.populations))
        return people

    @cached_property
    def variants(self) -> pd.DataFrame:
        """Those with two alleles in the region, in genome order, each with its `file` and `row`."""
        parts = [
            each.variants.assign(file=n, row=each.variants.index)
            for n, each in enumerate(self.filesets)
        ]
        variants = pd.concat(parts, ignore_index=True)
        # Filesets may spell one chromosome in two ways, and the first stands for both.
        spellings: dict[str, str] = {}
        spelt = {
            name: spellings.setdefault(plain_chromosome(name), name)
            for name in variants["chromosome"].unique()
        }
        variants["chromosome"] = variants["chromosome"].map(spelt)
        used = np.array(["," not in allele for allele in variants["allele_1"]])
        if regions := self.genotypes.region:
            used &= np.any([_within(variants, each, spellings) for each in regions], axis=0)
        if not used.any():
            raise InputError(
                f"genotypes.region: no variant of {self.genotypes} lies there. Its chromosomes "
                f"are {', '.join(spellings.values())}; check them and the genome build"
            )
        order = np.lexsort((variants["position"], pd.factorize(variants["chromosome"])[0]))
        return variants.iloc[order[used[order]]].reset_index(drop=True)

    @cached_property
    def _columns(self) -> list[Integers]:
        """Where each fileset has the people in use."""
        first, wanted = self.filesets[0], pd.MultiIndex.from_frame(self.people[["fid", "iid"]])
        columns = []
        for fileset in self.filesets:
            if fileset.people.equals(first.people):
                columns.append(self.people.index.to_numpy())
                continue
            own = fileset.people.drop_duplicates()
            found = pd.MultiIndex.from_frame(own).get_indexer(wanted)
            if (found < 0).any():
                raise InputError(
                    f"{fileset.files[2]} lacks {wanted[found.argmin()][1]}, who is in "
                    f"{first.files[2]}. List the people of all filesets in genotypes.keep"
                )
            columns.append(own.index.to_numpy()[found])
        return columns

    def calls(self, snps: Integers, people: Integers) -> Calls:
        """SNPs × people, by their places in `variants` and `people`."""
        file, row = (self.variants[name].to_numpy()[snps] for name in ("file", "row"))
        calls = np.empty((len(snps), len(people)), np.int8)
        for number in np.unique(file):
            here = file == number
            calls[here] = self.filesets[number].calls(row[here], self._columns[number][people])
        return calls


def user_files(genotypes: Genotypes) -> UserFiles:
    """The files that `genotypes` names. They are parsed only when asked for, and then once."""
    filesets = tuple(fileset for path in genotypes.path or () for fileset in _filesets(path))
    lists = {key: getattr(genotypes, key) for key in ("keep", "populations")}
    for key, path in lists.items():
        if path and not path.is_file():
            raise InputError(f"genotypes.{key}: {path} does not exist")
    paths = [path for fileset in filesets for path in fileset.files] + list(lists.values())
    return _remembered(genotypes, filesets, digest([path and file_digest(path) for path in paths]))


_remembered = lru_cache(4)(UserFiles)


def _filesets(path: Path) -> list[Fileset]:
    """Those that one entry of `genotypes.path` stands for."""
    _refuse_vcf(path)
    prefix = SUFFIX.sub("", str(path))
    filesets = []
    for each in _by_chromosome(prefix) or [prefix]:
        bed, pgen = (Path(f"{each}.{suffix}").is_file() for suffix in ("bed", "pgen"))
        plink_2 = pgen and (path.suffix == ".pgen" or not bed)
        filesets.append((PgenFileset if plink_2 else Fileset)(Path(each)))
        if not any(file.is_file() for file in filesets[-1].files):
            raise InputError(
                f"{each}.bed does not exist. Give the prefix that PLINK files share, or the name "
                f"of a built-in panel: {', '.join(BUILT_IN)}"
            )
        filesets[-1].check_present()
    return filesets


def _refuse_vcf(path: Path) -> None:
    if vcf := re.fullmatch(r"(?i)(.*)\.(vcf|bcf)(\.b?gz)?", path.name):
        prefix, option = vcf[1], f"--{vcf[2].lower()}"
        words = ["plink2", option, str(path), "--max-alleles", "2", "--make-bed", "--out", prefix]
        raise InputError(
            f"genotypes: {path} is not PLINK files. Convert it, then give the prefix {prefix}:\n"
            f"  {shlex.join(words)}"
        )


def _by_chromosome(prefix: str) -> list[str]:
    """The prefixes that have a number in place of `{chr}`, in the order of those numbers."""
    if "{chr}" not in prefix:
        return []
    pattern = re.escape(prefix).replace(r"\{chr\}", r"(\d+)") + r"\.(bed|pgen)"
    candidates = glob.glob(glob.escape(prefix).replace("{chr}", "*") + ".*")  # noqa: PTH207
    matches = filter(None, (re.fullmatch(pattern, each) for each in candidates))
    found = {int(match[1]): SUFFIX.sub("", match[0]) for match in matches}
    return [found[number] for number in sorted(found)]


def _within(variants: pd.DataFrame, region: str, spellings: dict[str, str]) -> pd.Series:
    chromosome, start, stop = parse_region(region)
    on_it = variants["chromosome"] == spellings.get(plain_chromosome(chromosome))
    return on_it & variants["position"].between(start, stop)
