import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

UNTIMED = {"deadline": None, "suppress_health_check": [HealthCheck.too_slow]}
settings.register_profile("seeded", derandomize=True, max_examples=25, database=None, **UNTIMED)
settings.load_profile("seeded")

ROOT = Path(__file__).parents[1]

# Tests leave the user's cache alone, and keep their own small panels between runs.
os.environ.setdefault("SIMKIT_CACHE", str(ROOT / ".test_cache"))
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# CI services set these, and tests read what simkit prints as plain text.
for name in "FORCE_COLOR", "TTY_COMPATIBLE":
    os.environ.pop(name, None)


@pytest.fixture(scope="session")
def real_data():
    """Real genotypes and GWAS, which are not ours to ship."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real data are absent")
    return folder
