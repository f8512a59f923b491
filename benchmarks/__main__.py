"""`python -m benchmarks [AREA]...` times the areas named, or all of them, on one thread."""

import os
import pkgutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

from benchmarks.harness import show

for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[variable] = "1"

found = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
areas = sys.argv[1:] or [name for name in found if name != "__main__"]
if len(areas) > 1:
    # A process to each, or one area's peak memory would count against the next.
    for area in areas:
        subprocess.run([sys.executable, "-m", "benchmarks", area], check=True)
elif measure := getattr(import_module(f"benchmarks.{areas[0]}"), "measure", None):
    print(f"\n## {areas[0]}\n")
    show(measure())
