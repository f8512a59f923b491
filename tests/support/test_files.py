import errno
import os

import pytest

from simkit.support.files import cached, file_digest, whole_file


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SIMKIT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def fill_up(path):
    path.write_text("half")
    raise OSError(errno.ENOSPC, "full")


def test_a_failed_write_keeps_the_old_file_and_names_it(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("old")
    with pytest.raises(OSError, match=r"No space left.*table\.csv"), whole_file(path) as draft:
        fill_up(draft)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_a_full_disk_is_reported_though_a_library_raises_over_it():
    def build(folder):
        try:
            fill_up(folder / "panel.bed")
        finally:
            raise ValueError("fewer vectors than expected")  # as bed-reader does

    with pytest.raises(OSError, match=r"No space left.*panel"):
        cached("panel", build)


def test_the_cache_builds_once_and_again_after_a_failure_or_damage(cache):
    with pytest.raises(OSError, match=r"No space left.*panel"):
        cached("panel", lambda folder: fill_up(folder / "data"))
    assert not (cache / "panel").exists()
    built = []

    def read():
        return (
            cached("panel", lambda at: built.append((at / "data").write_text("whole"))) / "data"
        ).read_text()

    assert (read(), read(), len(built)) == ("whole", "whole", 1)
    for count, name in enumerate(["data", "contents.json"], 2):
        os.truncate(cache / "panel" / name, 2)
        assert (read(), len(built)) == ("whole", count)


def test_a_large_file_is_hashed_without_a_cache_and_again_once_it_changes(tmp_path, cache):
    path = tmp_path / "large"
    path.touch()
    os.truncate(path, 51_000_000)
    cache.write_text("not a folder")
    first, stat = file_digest(path), path.stat()
    cache.unlink()
    assert file_digest(path) == first
    with path.open("r+b") as file:
        file.write(b"x")
    os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert file_digest(path) != first
