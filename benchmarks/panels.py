"""What is built once for a panel. The peers, `ldsc.py` and PLINK 1.9, must be on the PATH."""

import shutil
import subprocess
from functools import partial

from benchmarks.harness import Timing, cpu_seconds, empty_cache
from simkit.genotypes.factors import ld_factors
from simkit.genotypes.fileset import tiles, write_fileset
from simkit.genotypes.ld import LD_PEOPLE, ld_scores
from simkit.genotypes.sources import open_panel
from simkit.gwas.components import principal_components
from simkit.scenario.genotypes import Genotypes

once = partial(cpu_seconds, warm_up=False, budget=0)
LD_PEERS = {
    "ldsc.py": "--l2 --ld-wind-kb 1000 --yes-really",
    "plink1.9": "--r2 --ld-window-kb 1000 --ld-window 99999 --ld-window-r2 0 --threads 1",
}


def measure():
    with empty_cache() as scratch:
        # A panel of few people loads the compiled loops.
        warm = open_panel(Genotypes(name="small", people=100))
        ld_scores(warm), ld_factors(warm), principal_components(warm)
        for name in ("biobank", "genome"):
            yield from _steps(Genotypes(name=name), scratch)


def _steps(genotypes, scratch):
    seconds = once(lambda: open_panel(genotypes))
    panel = open_panel(genotypes)
    size = f"{panel.n_people:,} × {panel.n_snps:,}"
    yield Timing(f"Building `{genotypes.name}`", size, seconds)
    yield Timing("Its patterns", size, once(lambda: panel.patterns))
    yield Timing("Its LD blocks' factors", size, once(lambda: ld_factors(panel)))
    yield Timing("Its principal components", size, once(lambda: principal_components(panel)))

    seconds, people = once(lambda: ld_scores(panel)), panel.people.head(LD_PEOPLE)
    runs = tiles(panel.variants.index.to_numpy(), len(people))
    calls = (panel.calls(snps, slice(len(people))) for snps in runs)
    write_fileset(scratch / "ld", panel.variants, people, calls)
    for peer, options in LD_PEERS.items():
        command = [peer, "--bfile", "ld", "--out", "ld", *options.split()]
        call = partial(subprocess.run, command, cwd=scratch, check=True, capture_output=True)
        # At a million SNPs PLINK would write some 30 GB of pairs.
        theirs = once(call) if shutil.which(peer) and panel.n_snps < 1e5 else None
        yield Timing("Its LD scores", size, seconds, peer, theirs)
