from types import SimpleNamespace

import pytest

from simkit.engines.contract import Needs
from simkit.results.store import FitStore
from simkit.runner import capacity
from simkit.runner.plan import Shard, plan
from simkit.runner.profile import Dask, Profile, Slurm
from simkit.runner.study import load_study
from simkit.support.errors import InputError

GB = 2**30


@pytest.fixture
def jobs(monkeypatch, out):
    """A study's workers, given 8 cores, 16 GB of memory with 7 free, and 9 GB of disk."""
    monkeypatch.setattr(capacity, "cpu_count", lambda: 8)
    monkeypatch.setattr(capacity, "memory_limit", lambda: 16 * GB)
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=7 * GB))
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=9 * GB))

    def checked(memory=0, cache=0, asked=None, profile=None, replicates=50):
        study = load_study({"design": "mr-apss", "methods": ["ivw"], "replicates": replicates})
        monkeypatch.setattr(type(study.engine), "needs", lambda *_: Needs(memory * GB, cache * GB))
        planned = plan([study], FitStore(out), Shard())
        return capacity.checked_jobs(planned, profile or Profile(), asked, out)

    return checked


def test_workers_are_as_many_as_cores_memory_and_work_allow(jobs):
    assert [jobs(), jobs(memory=2), jobs(memory=10), jobs(replicates=2)] == [8, 3, 1, 2]
    assert [jobs(memory=2, asked=6), jobs(profile=Profile(jobs=5))] == [6, 5]
    assert jobs(memory=100, profile=Dask(address="elsewhere")) is None


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ({"memory": 20}, "1 × 20.3 GB of memory .* 16.0 GB. Use fewer people"),
        ({"memory": 2, "asked": 8}, "Use --jobs 7"),
        ({"memory": 5, "profile": Slurm()}, "memory_gb: a worker needs about 5.3 GB"),
        ({"cache": 10}, "10.0 GB on the disk .* 9.0 GB free.*SIMKIT_CACHE"),
        ({"cache": 9}, "point --out at another disk"),
    ],
)
def test_a_run_that_cannot_fit_is_refused(jobs, case, message):
    with pytest.raises(InputError, match=message):
        jobs(**case)


def test_tables_that_cannot_be_held_are_refused(jobs, monkeypatch):
    monkeypatch.setattr(capacity, "memory_limit", lambda: 10_000)
    with pytest.raises(InputError, match=r"the tables of 50 fits.*Lower replicates"):
        jobs()
