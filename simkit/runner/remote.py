"""What runs in a Dask worker: it supervises worker processes of its own, as a local run does."""

import platform
from collections import defaultdict

from simkit.results.folder import MARK
from simkit.runner.processes import Workers
from simkit.runner.supervisor import Parcel, run_batch
from simkit.support.errors import RunError
from simkit.support.files import source_digest

# No process serves two runs, for it would remember the first one's files and plugins.
_workers: defaultdict[str, Workers] = defaultdict(Workers)


def installed_code() -> str:
    return source_digest("**/*.py")


def run_batch_remotely(parcel: Parcel, run: str, code: str) -> int:
    """Store a batch's fits, and count them."""
    if code != installed_code():
        raise RunError(
            f"the Dask worker on {platform.node()} has another version of simkit. "
            "Install the same one there, and start the worker again"
        )
    if not (parcel.store / MARK).is_dir():
        raise RunError(
            f"the Dask worker on {platform.node()} cannot see {parcel.store}. "
            "Put --out and SIMKIT_CACHE on a file system that all nodes share"
        )
    run_batch(parcel, _workers[run], lambda: None)
    return len(parcel.methods)


def stop_workers(run: str) -> None:
    _workers[run].stop()
