"""A run's folder: claiming it, writing its tables, and opening it again."""

import json
from contextlib import ExitStack
from pathlib import Path

import pandas as pd
import pyarrow as pa

from simkit.results.manifest import FORMAT_VERSION, Manifest
from simkit.results.run import Run
from simkit.support.errors import InputError
from simkit.support.files import whole_file
from simkit.support.models import checked, checked_call
from simkit.support.spreadsheet import write_csv
from simkit.support.yaml_files import write_yaml

STORE = "store"
MARK = "simkit-store"
MANIFEST = "manifest.json"
RESOLVED = "resolved-scenario.yaml"
TABLES = ("results", "summary")


def store_of(folder: Path) -> Path:
    """The store of an output folder, which must be new, empty or simkit's own."""
    store = folder / STORE
    if files := [each for each in (folder, *folder.parents) if each.is_file()]:
        raise InputError(f"--out {folder}: {files[0]} is a file. Choose a new or empty folder")
    # A run that was killed at its start may have got as far as an empty store.
    occupied = any(path != store for path in folder.rglob("*"))
    described = _check_version(folder)
    # A finished run's store may have been deleted, to save space.
    finished = described is not None and (folder / RESOLVED).is_file()
    if occupied and not (finished or (store / MARK).is_dir()):
        raise InputError(
            f"--out {folder} holds something that is not a simkit run, and is left as it is. "
            "Choose a new or empty folder"
        )
    return store


def claim(store: Path) -> None:
    (store / MARK).mkdir(parents=True, exist_ok=True)


def write_run(run: Run) -> None:
    """Replace a folder's tables together: it never opens as a mixture of two runs."""
    with ExitStack() as stack:

        def draft(name: str) -> Path:
            return stack.enter_context(whole_file(run.folder / name))

        # Drafts take their places in reverse, so the manifest comes back last.
        draft(MANIFEST).write_text(run.manifest.model_dump_json(indent=2), encoding="utf-8")
        write_yaml(run.manifest.scenario, draft(RESOLVED))
        for name in TABLES:
            table = getattr(run, name)
            table.to_parquet(draft(f"{name}.parquet"), index=False, write_page_checksum=True)
            write_csv(table, draft(f"{name}.csv"))
        (run.folder / MANIFEST).unlink(missing_ok=True)


@checked_call
def load(folder: str | Path) -> Run:
    """Open a finished run. Nothing in its folder is executed.

    Raises
    ------
    InputError
        If the folder holds no finished run, a damaged one, or one from a later simkit.
    """
    folder = Path(folder).expanduser()
    manifest = read_manifest(folder)
    tables = []
    for path in (folder / f"{name}.parquet" for name in TABLES):
        try:
            tables.append(pd.read_parquet(path, page_checksum_verification=True))
        except (OSError, ValueError, pa.ArrowException):
            raise InputError(
                f"{path} is missing or damaged. Mend it with: {manifest.command}"
            ) from None
    return Run(folder, manifest, *tables)


def read_manifest(folder: Path) -> Manifest:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Give a run's, such as runs/quickstart")
    path = folder / MANIFEST
    if (content := _check_version(folder)) is None:
        raise InputError(f"{path} is missing or damaged. Run the scenario again to finish it")
    return checked(Manifest, content, where=str(path))


def _check_version(folder: Path) -> object:
    try:
        content = json.loads((folder / MANIFEST).read_bytes())
        version = int(content["format_version"])
    except (OSError, ValueError, KeyError, TypeError):
        return None
    if version > FORMAT_VERSION:
        raise InputError(
            f"{folder} has format version {version}, and this simkit reads up to "
            f"{FORMAT_VERSION}. Upgrade simkit"
        )
    return content
