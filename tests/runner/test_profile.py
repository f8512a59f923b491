import sys
from importlib.util import find_spec

import pytest

from simkit.runner.profile import Dask, Profile, Slurm, load_profile
from simkit.runner.remote import installed_code, run_batch_remotely
from simkit.runner.supervisor import Parcel
from simkit.support.errors import InputError, RunError


def test_the_bundled_profiles_stay_on_loopback():
    if not find_spec("dask_jobqueue"):
        pytest.skip("the dask extra is absent")
    local, dask, slurm = map(load_profile, ["local", "dask", "slurm"])
    assert (type(local), type(dask), type(slurm)) == (Profile, Dask, Slurm)
    assert (dask.address, slurm.interface, slurm.walltime) == (None, None, "01:00:00")
    assert dask.dashboard is slurm.dashboard is None


def test_only_a_runner_that_needs_the_extra_asks_for_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert load_profile("local").on_this_machine
    with pytest.raises(InputError, match=r"needs distributed.*\[dask\]"):
        load_profile("dask")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("kind: pbs", "unknown kind 'pbs'. Choose from: dask, local, slurm"),
        ("address: tcp://127.0.0.1:1", r"\(kind: local\): unknown key 'address'"),
        ("kind: slurm\ncores: 0", "cores: should be greater"),
    ],
)
def test_a_bad_profile_is_named(tmp_path, text, message):
    (tmp_path / "ours.yaml").write_text(text)
    with pytest.raises(InputError, match=f"ours.yaml.*{message}"):
        load_profile(tmp_path / "ours.yaml")


def test_a_node_with_another_simkit_or_no_view_of_the_folder_does_no_work(tmp_path):
    parcel = Parcel(tmp_path, 1, {}, b"")
    with pytest.raises(RunError, match="another version of simkit"):
        run_batch_remotely(parcel, "run", "other code")
    with pytest.raises(RunError, match="file system that all nodes share"):
        run_batch_remotely(parcel, "run", installed_code())
