"""The command line. It parses and prints; the work is in `simkit.tasks`.

A command imports what it needs when it is called, so that `--help` answers at once.
"""

import atexit
import errno
import gc
import os
import shlex
import signal
import sys
from typing import Annotated

import typer

import simkit
from simkit.cli import figures, fit, listing, methods, run, simulate
from simkit.support.errors import InputError, RunError

app = typer.Typer(
    help="Simulate genetic studies, run causal-inference methods on them, and score the methods.",
    no_args_is_help=True,
    add_completion=False,
    context_settings={"help_option_names": ["-h", "--help"]},
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("list")(listing.command)
app.command("run")(run.command)
app.command("fit")(fit.command)
app.command("simulate")(simulate.command)
app.command("figures")(figures.command)
app.command("new-method")(methods.new)
app.command("check-method")(methods.check)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"simkit {simkit.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


MENDS = {
    errno.ENOSPC: "Free some space",
    errno.EDQUOT: "Free some space",
    errno.EFBIG: "Raise the limit on file size",
}


def main() -> None:
    """Exit with 0 when done, 2 on bad input, and 1 on anything else."""
    for interruption in (signal.SIGINT, signal.SIGTERM):
        signal.signal(interruption, _interrupt)
    # Libraries make a million lasting objects as they load, which are not worth searching
    # again and again for garbage, nor at the exit.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        app()
    except InputError as error:
        _stop(2, f"Error: {error}")
    except RunError as error:
        _stop(1, f"Error: {error}")
    except OSError as error:
        mend = MENDS.get(error.errno or 0, "Check that --out and SIMKIT_CACHE can be written to")
        _stop(1, f"Error: {error}\n{mend}, then run the command again. Finished fits are kept.")
    except Interrupted:
        if sys.argv[1:2] not in (["run"], ["figures"]):
            _stop(1, "\nInterrupted.")
        again = shlex.join(["simkit", *sys.argv[1:]])
        _stop(1, f"\nInterrupted. Finished fits are kept; to resume, run again:\n  {again}")


class Interrupted(BaseException):
    """Ctrl-C, under a name that the parser does not turn into a silent exit."""


def _interrupt(number: int, _: object) -> None:
    # A second Ctrl-C does not wait for the cleaning up. Workers end when their run does.
    signal.signal(number, signal.SIG_DFL)
    raise Interrupted


def _stop(status: int, message: str) -> None:
    print(message, file=sys.stderr, flush=True)
    sys.stdout.flush()
    # Threads that are still building a panel must not hold up the exit.
    os._exit(status)
