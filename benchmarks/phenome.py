"""Studies of many traits: a cohort's GWAS beside PLINK's, and all the real-data figures."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.harness import Timing, cpu_seconds
from simkit.designs.phenome import Phenome
from simkit.engines.phenome import PhenomeEngine
from simkit.gwas.association import associate
from simkit.gwas.components import principal_components
from simkit.scenario.genotypes import Genotypes


def measure() -> Iterator[Timing]:
    with TemporaryDirectory() as folder:
        for n_pcs in (0, 10):
            yield _gwas(Path(folder), n_pcs)
        command = [sys.executable, "-m", "simkit", "figures", "real-data", "--jobs", "1"]
        seconds = _once([*command, "--out", f"{folder}/figures"])
        yield Timing("simkit figures real-data", "14,950 fits, 23 figures", seconds)


def _gwas(folder: Path, n_pcs: int) -> Timing:
    """Each trait has its own people, so PLINK cannot take them as one batch."""
    made = PhenomeEngine(Genotypes(name="small")).phenotypes(Phenome(), seed=1)
    panel, traits = made.panel, np.array(list(made.values.values()))
    covariates = principal_components(panel)[:n_pcs]

    def ours() -> None:
        for table in associate(panel, range(panel.n_people), traits, covariates):
            table()

    command = ["plink2", "--bfile", str(panel.prefix), "--threads", "1", "--out", f"{folder}/glm"]
    command += ["--glm", "hide-covar", "allow-no-covars"]
    for option, rows in {"--pheno": traits, "--covar": covariates}.items():
        table = panel.people.rename(columns=str.upper)
        table = table.assign(**{f"{option[2:]}{n}": row for n, row in enumerate(rows)})
        table.to_csv(folder / option[2:], sep="\t", index=False, na_rep="NA")
        command += [option, str(folder / option[2:])] if len(rows) else []
    size = f"{panel.n_people:,} people, {panel.n_snps:,} SNPs, {n_pcs} covariates"
    peer = _once(command) if shutil.which("plink2") else None
    return Timing(f"GWAS of {len(traits)} traits", size, cpu_seconds(ours), "plink2 --glm", peer)


def _once(command: list[str]) -> float:
    call = partial(subprocess.run, command, check=True, capture_output=True)
    return cpu_seconds(call, warm_up=False, budget=0)
