"""PLINK, as independent truth."""

import shutil
import subprocess

import pandas as pd
import pytest


def plink(program, *arguments):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    done = subprocess.run(
        [program, *map(str, arguments), "--threads", "1", "--memory", "1000"],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr


def glm(panel, folder, trait, covariates=(), kind="linear"):
    """`plink2 --glm`, with `beta`, `se` and `n` for allele 1 of the .bim."""
    table = panel.people.rename(columns=str.upper)
    table.assign(y=trait).to_csv(folder / "y.tsv", sep="\t", index=False, na_rep="NA")
    options = ["allow-no-covars"]
    if len(covariates):
        table = table.assign(**{f"c{n}": values for n, values in enumerate(covariates)})
        table.to_csv(folder / "c.tsv", sep="\t", index=False, na_rep="NA")
        options = ["--covar", folder / "c.tsv", "--covar-variance-standardize"]
    common = "--bfile", panel.prefix, "--pheno", folder / "y.tsv", "--out", folder / "glm"
    plink("plink2", *common, "--glm", "hide-covar", "omit-ref", "cols=+beta", *options)
    result = pd.read_csv(next(folder.glob(f"glm.y.glm.{kind}*")), sep="\t")
    assert (result["A1"] == panel.variants["allele_1"]).all()
    return result.rename(columns={"BETA": "beta", "SE": "se", "OBS_CT": "n"})
