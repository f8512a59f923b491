"""Runner profiles: where a run's batches go."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, ClassVar

from pydantic import Field

from simkit.support.discovery import bundled
from simkit.support.errors import InputError, unknown
from simkit.support.models import Listed, Model, checked
from simkit.support.yaml_files import read_yaml

MAX_JOBS = 10_000
Word = Annotated[str, Field(pattern=r"^\S+$", coerce_numbers_to_str=True)]


class Profile(Model):
    """Worker processes on this machine."""

    needs: ClassVar[tuple[str, ...]] = ()
    """The modules of an extra."""

    description: str = ""
    jobs: int | None = Field(None, ge=1, le=MAX_JOBS)
    """Workers, unless `--jobs` is given."""

    @property
    def on_this_machine(self) -> bool:
        return True


class Cluster(Profile):
    """What the runners on Dask share."""

    dashboard: Annotated[str, Field(pattern=r"^\S+:\d+$")] | None = None
    """Where a scheduler that simkit starts serves Dask's dashboard, as HOST:PORT."""
    wait_s: float = Field(60, gt=0)
    """How long to wait for the first worker."""


class Dask(Cluster):
    """A Dask cluster that is running, or else one on this machine."""

    needs = ("distributed", "cryptography")

    address: Word | None = None
    """The scheduler to join."""

    @property
    def on_this_machine(self) -> bool:
        return self.address is None


class Slurm(Cluster):
    """Dask workers in Slurm jobs."""

    needs = ("distributed", "cryptography", "dask_jobqueue")

    interface: Word | None = None
    """The network that the nodes share. Without it all stays on this node, on loopback."""
    cores: int = Field(1, ge=1, le=MAX_JOBS)
    """Workers in each Slurm job."""
    memory_gb: float = Field(4, gt=0)
    """For each worker."""
    walltime: Word = "01:00:00"
    partition: Word | None = None
    account: Word | None = None
    directives: Annotated[list[str], Listed] = Field(default_factory=list)
    """Further options of sbatch."""
    prologue: Annotated[list[str], Listed] = Field(default_factory=list)
    """Shell commands that a job runs first."""
    wait_s: float = Field(86_400, gt=0)

    @property
    def on_this_machine(self) -> bool:
        return False


KINDS = {"local": Profile, "dask": Dask, "slurm": Slurm}


def load_profile(source: str | Path) -> Profile:
    """The profile of a bundled runner's name, or of a YAML file."""
    path, known = Path(source).expanduser(), bundled("runners")
    if not (str(source) in known or path.is_file()):
        problem = unknown("runner", str(source), known)
        raise InputError(f"--runner {source} is not a file, and is an {problem}")
    given = read_yaml(known.get(str(source), path))
    kind = str(given.pop("kind", "local"))
    if kind not in KINDS:
        raise InputError(f"{source}: kind: {unknown('kind', kind, KINDS)}")
    stated = {key: value for key, value in given.items() if value is not None}
    profile = checked(KINDS[kind], stated, where=f"{source} (kind: {kind})")
    if missing := [name for name in profile.needs if not find_spec(name)]:
        raise InputError(
            f"--runner {source} needs {missing[0]}, which is not installed. Install simkit again "
            "with its dask extra, as in: pip install '.[dask]'"
        )
    return profile
