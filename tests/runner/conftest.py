import shutil

import pytest

from tests.runner.runs import run, write_study


@pytest.fixture(scope="session")
def unbroken(tmp_path_factory):
    """The study of `scenario`, run at one go by one worker."""
    folder = tmp_path_factory.mktemp("unbroken")
    return run(write_study(folder), folder / "out")


@pytest.fixture
def scenario(tmp_path):
    return write_study(tmp_path)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def done(unbroken, out):
    """A copy of the unbroken run's folder."""
    return shutil.copytree(unbroken.folder, out)


@pytest.fixture
def hold(scenario):
    """While this file exists, each worker stands still in its second fit of `untidy`."""
    path = scenario.with_name("hold")
    path.touch()
    yield path
    path.unlink(missing_ok=True)


@pytest.fixture
def no_workers(monkeypatch):
    monkeypatch.setattr("simkit.runner.processes.Worker", lambda: pytest.fail("a worker started"))
