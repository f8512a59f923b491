"""Files that are whole or absent, and the cache of what is slow to build."""

import hashlib
import json
import os
import shutil
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from simkit.support.errors import InputError
from simkit.support.seeds import digest

PACKAGE = Path(__file__).parents[1]
CONTENTS = "contents.json"
DRAFT = ".draft-"


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Give a draft to write, which takes the place of `path` only once it is complete."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{DRAFT}{uuid.uuid4().hex}{path.suffix}")
    try:
        with _naming(path):
            yield draft
            draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()


def sweep_drafts(folder: Path, *, older_than_s: float = 0) -> None:
    """Remove the drafts that a killed process left. A young one may still have its writer."""
    for draft in folder.glob(f"{DRAFT}*"):
        with suppress(OSError):
            if not older_than_s or time.time() - draft.stat().st_mtime > older_than_s:
                draft.unlink()


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    """A write that fails, on a full disk say, does not tell which file it was for."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        # A library that cleans up after such a write may raise something else on top of it.
        for cause in error, error.__context__:
            unnamed = isinstance(cause, OSError) and DRAFT in str(cause.filename or DRAFT)
            if unnamed and (number := getattr(cause, "errno", None)):
                raise OSError(number, os.strerror(number), str(path)) from None
        raise


def cache_folder() -> Path:
    """Where built panels and their LD live."""
    return Path(os.environ.get("SIMKIT_CACHE") or user_cache_path("simkit")).expanduser().absolute()


def cached(name: str, build: Callable[[Path], None]) -> Path:
    """The cache's folder `name`, which `build` fills if it is absent or damaged.

    `name` must hold a digest of all that decides the contents. Of several processes one builds
    while the others wait; a folder counts only once the sizes of its files are on record.
    """
    folder = cache_folder() / name
    if _intact(folder):
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"), _naming(folder):
        if not _intact(folder):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            try:
                build(folder)
            except Exception:
                shutil.rmtree(folder, ignore_errors=True)
                raise
            sizes = {path.name: path.stat().st_size for path in folder.iterdir()}
            with whole_file(folder / CONTENTS) as draft:
                draft.write_text(json.dumps(sizes))
    return folder


def _intact(folder: Path) -> bool:
    with suppress(OSError, ValueError):
        sizes = json.loads((folder / CONTENTS).read_text())
        return all((folder / name).stat().st_size == size for name, size in sizes.items())
    return False


def file_digest(path: Path) -> str:
    """A hash of a file's contents. A large file is read again only after it was touched."""

    def read() -> str:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:24]

    def remember(folder: Path) -> None:
        (folder / "digest").write_text(read())

    stat = path.stat()
    if stat.st_size < 50e6:
        return read()
    # Unlike the time of modification, that of the last change cannot be set back.
    state = digest(path.resolve(), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
    with suppress(OSError):
        return (cached(f"digests/{state}", remember) / "digest").read_text()
    # The cache may be read-only, and yet hold all else that the run needs.
    return read()


@cache
def source_digest(*patterns: str) -> str:
    """A hash of simkit's own files that match the patterns, such as ``gwas/*.py``."""
    paths = sorted(path for pattern in patterns for path in PACKAGE.glob(pattern))
    return digest([file_digest(path) for path in paths])
