"""One fit: whatever a method does, its outcome is a row."""

import copy
import errno
import random
import traceback
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from simkit.methods.contract import Method
from simkit.methods.estimate import Estimate
from simkit.plugins.r_session import RError
from simkit.results.table import EXTRA
from simkit.support.errors import Skip
from simkit.support.files import PACKAGE
from simkit.support.seeds import seed_for
from simkit.views import Truth, View

FIELDS = ("estimate", "se", "pvalue", "ci_lower", "ci_upper")


class BadEstimate(Exception):
    """What a method returned is no result."""


def fit(
    method: Method, view: View, options: Mapping[str, Any], seed: int, truth: Truth | None = None
) -> dict[str, Any]:
    """The columns of a fit: `status`, `message`, the view's facts and any estimate."""
    try:
        # What a method changes in either setting ends with its fit.
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            answer = method(view, **copy.deepcopy(options), **_provided(method, seed, truth))
            outcome = _columns(answer, view)
    except Skip as reason:
        outcome = skipped(reason)
    except BadEstimate as fault:
        outcome = {"status": "failed", "message": f"{method.name} {fault}"}
    except RError as error:
        outcome = {"status": "failed", "message": str(error)[:1000], "traceback": error.calls}
    except BaseException as error:
        if _stops_the_run(error):
            raise
        outcome = _failed(method, error)
    return view.facts | outcome


def _stops_the_run(error: BaseException) -> bool:
    """An interruption or a full disk, neither of which is the method's fault."""
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT)
    return isinstance(error, KeyboardInterrupt) or (
        not isinstance(error, Exception) and type(error).__module__.startswith("simkit.")
    )


def skipped(reason: Skip) -> dict[str, Any]:
    return {"status": "skipped", "message": str(reason)}


@contextmanager
def generators_kept() -> Iterator[None]:
    """For fits in the user's own process, whose later draws must not follow from their seeds."""
    numpy_state, python_state = np.random.get_state(), random.getstate()  # noqa: NPY002
    try:
        yield
    finally:
        np.random.set_state(numpy_state)  # noqa: NPY002
        random.setstate(python_state)


def _provided(method: Method, seed: int, truth: Truth | None) -> dict[str, Any]:
    own_seed = seed_for(seed, method.name)
    # A plugin that draws from a global generator is then repeatable too.
    np.random.seed(own_seed)  # noqa: NPY002
    random.seed(own_seed)
    if method.oracle and truth is None:
        raise Skip("is an oracle, which needs the truth of a simulation")
    offers: dict[str, Callable[[], Any]] = {
        "rng": lambda: np.random.default_rng(own_seed),
        "truth": lambda: truth,
    }
    return {name: offer() for name, offer in offers.items() if name in method.keywords}


def _failed(method: Method, error: BaseException) -> dict[str, Any]:
    report = traceback.TracebackException.from_exception(error)
    plumbing = (__file__, str(PACKAGE / "methods" / "contract.py"), str(PACKAGE / "plugins" / "r_"))
    report.stack[:] = [
        _placed(f, method) for f in report.stack if not f.filename.startswith(plumbing)
    ]
    message = f"{type(error).__name__}: {error}"
    if isinstance(error, SystemExit):
        message = f"{method.name} called exit({error.code!r})"
    elif isinstance(error, ValueError) and "read-only" in message:
        message += ". Methods share their data: change a .copy() of it"
    return {"status": "failed", "message": message[:1000], "traceback": "".join(report.format())}


def _placed(frame: traceback.FrameSummary, method: Method) -> traceback.FrameSummary:
    """A script's frame, with the file and the text that pickling took from it."""
    file, lines = method.script
    above = "".join(lines[: frame.lineno])
    if frame.filename == "<dynamic-code>" and f"def {frame.name}(" in above:
        return traceback.FrameSummary(file, frame.lineno, frame.name, line=above.splitlines()[-1])
    return frame


def _columns(answer: object, view: View) -> dict[str, Any]:
    if not isinstance(answer, Estimate):
        raise BadEstimate(
            f"returned {type(answer).__name__}; return simkit.Estimate(estimate=..., se=...)"
        )
    shape = view.answer_shape
    # Checked first, since the defaults of the other fields are worked out from these two.
    columns = {name: _numbers(name, getattr(answer, name), shape) for name in FIELDS[:2]}
    if columns["estimate"] is None or not np.isfinite(columns["estimate"]).all():
        raise BadEstimate(
            f"returned no finite estimate ({answer.estimate!s:.40}); to decline a fit, "
            "raise simkit.Skip(why), or in R call skip(why)"
        )
    if columns["se"] is not None and not np.all(columns["se"] > 0):
        raise BadEstimate(
            f"returned an se that is not above 0 ({answer.se!s:.40}); leave it out if there is none"
        )
    columns |= {name: _numbers(name, getattr(answer, name), shape) for name in FIELDS[2:]}
    if (p := columns["pvalue"]) is not None and not np.all((p >= 0) & (p <= 1)):
        raise BadEstimate("returned a pvalue that is not between 0 and 1")
    lower, upper = columns["ci_lower"], columns["ci_upper"]
    if lower is not None and upper is not None and np.any(lower > upper):
        raise BadEstimate("returned a ci_lower above its ci_upper")

    extra = dict(answer.extra)
    if shape:
        strength = np.abs(columns["estimate"]) / (1 if columns["se"] is None else columns["se"])
        columns["score"] = _numbers("score", extra.pop("score", strength), shape)
    if "n_instruments" in extra:
        columns["n_instruments"] = _numbers("n_instruments", extra.pop("n_instruments"), ())
    columns |= {f"{EXTRA}{name}": _extra(name, value, shape) for name, value in extra.items()}
    return columns | {"status": "ok", "message": str(answer.message)}


def _numbers(name: str, value: Any, shape: tuple[int, ...]) -> Any:
    if value is None:
        return None
    array = np.asarray(value)
    if array.dtype.kind not in "fiu" or array.squeeze().shape != np.empty(shape).squeeze().shape:
        wanted = f"an array of {shape[0]} numbers, one for each gene" if shape else "one number"
        raise BadEstimate(f"returned {name}={value!r:.60}; it must be {wanted}")
    return array.astype(float).reshape(shape) if shape else float(array.item())


def _extra(name: str, value: Any, shape: tuple[int, ...]) -> Any:
    if value is None or isinstance(value, str):
        return value
    array = np.asarray(value)
    if array.dtype.kind not in "fiubU" or array.shape not in ((), shape):
        raise BadEstimate(f"returned {name}={value!r:.60}; an extra is one number, flag or text")
    # A method may go on to change the array that it returned.
    return array.copy() if array.shape else array.item()
