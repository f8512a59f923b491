import sys

import pytest

from simkit.methods.contract import decorated


@pytest.fixture(autouse=True)
def own_plugins(monkeypatch):
    """What a test decorates, or puts on the path, ends with it."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    count = len(decorated)
    yield
    del decorated[count:]
