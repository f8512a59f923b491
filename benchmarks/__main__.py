"""`python -m benchmarks [AREA]...` times the areas named, or all of them, on one thread."""

import os
import pkgutil
import sys
from importlib import import_module
from pathlib import Path

from benchmarks.harness import show

for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[variable] = "1"

found = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
for area in sys.argv[1:] or [name for name in found if name != "__main__"]:
    if measure := getattr(import_module(f"benchmarks.{area}"), "measure", None):
        print(f"\n## {area}\n")
        show(measure())
