"""A running Rscript, and the values that pass to it and back.

They pass through two pipes of their own, so nothing that R prints can be taken for one. A value
is three int32 (kind, length, and a matrix's rows or a text's bytes) and then its contents.
``bridge.R`` is the other end.
"""

import os
import shutil
import signal
import subprocess
import weakref
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import numpy as np

BRIDGE = Path(__file__).with_name("bridge.R")
NOTHING, NUMBERS, FLAGS, TEXTS, LIST = range(1, 6)


class RError(Exception):
    """An error in R, or its end, with the calls that led to it."""

    def __init__(self, message: str, calls: str | None = None) -> None:
        super().__init__(message)
        self.calls = calls


def rscript() -> str | None:
    return shutil.which("Rscript")


class RSession:
    """An R process, which ends when this object or this process does."""

    def __init__(self) -> None:
        (their_in, our_out), (our_in, their_out) = os.pipe(), os.pipe()
        self.requests, self.replies = os.fdopen(our_out, "wb"), os.fdopen(our_in, "rb")
        try:
            self.process = subprocess.Popen(
                [str(rscript()), str(BRIDGE), str(their_in), str(their_out)],
                stdin=subprocess.DEVNULL,
                stdout=2,
                pass_fds=(their_in, their_out),
            )
        finally:
            os.close(their_in)
            os.close(their_out)
        self.close = weakref.finalize(self, _end, self.process, self.requests, self.replies)

    @property
    def alive(self) -> bool:
        return self.close.alive and self.process.poll() is None

    def ask(self, action: str, **arguments: Any) -> dict[str, Any]:
        """Call one of the bridge's actions. Raises `RError` if it fails, or if R ends."""
        request = list(_encoded({"action": action, "arguments": arguments}))
        try:
            self.requests.writelines(request)
            self.requests.flush()
            reply: dict[str, Any] = _decoded(self.replies)
        except (EOFError, BrokenPipeError):
            self.close()
            raise RError(_ending(self.process.returncode)) from None
        except BaseException:
            # Its late reply would be taken for that of the next request.
            self.process.kill()
            self.close()
            raise
        if "error" in reply:
            raise RError(reply["error"], reply["calls"])
        return reply


def _end(process: "subprocess.Popen[bytes]", *pipes: IO[bytes]) -> None:
    for pipe in pipes:
        with suppress(OSError):
            pipe.close()
    with suppress(subprocess.TimeoutExpired):
        process.wait(5)
    process.kill()
    process.wait()


def _ending(status: int) -> str:
    if status < 0:
        return f"R crashed ({signal.Signals(-status).name})"
    return f"R ended with exit status {status}; call skip() or stop() in place of quit()"


def _encoded(value: Any) -> Iterator[Any]:
    def head(*numbers: int) -> bytes:
        return np.array(numbers, np.int32).tobytes()

    if value is None:
        yield head(NOTHING, 0, 0)
    elif isinstance(value, Mapping) or _mixed(value):
        named = isinstance(value, Mapping)
        yield head(LIST, len(value), 0)
        for each in (list(map(str, value)) or None, *value.values()) if named else (None, *value):
            yield from _encoded(each)
    elif (array := np.asarray(value)).dtype.kind in "fiub":
        flags = array.dtype.kind == "b"
        yield head(FLAGS if flags else NUMBERS, array.size, len(array) if array.ndim == 2 else 0)
        yield np.ravel(array.astype(np.int32 if flags else float, copy=False), order="F").data
    else:
        text = "\0".join([*map(str, array.ravel().tolist()), ""]).encode()
        yield head(TEXTS, array.size, len(text))
        yield text


def _mixed(value: Any) -> bool:
    """Whether a sequence must be a list in R, since no vector holds it."""
    if not isinstance(value, list | tuple):
        return False
    kinds = {float if type(each) is int else type(each) for each in value}
    return len(kinds) > 1 or not kinds <= {float, bool, str}


def _decoded(pipe: IO[bytes]) -> Any:
    """The next value. A vector of one entry is a scalar, as in R."""

    def read(size: int) -> bytes:
        if len(content := pipe.read(size)) < size:
            raise EOFError
        return content

    kind, length, size = np.frombuffer(read(12), np.int32).tolist()
    if kind == NOTHING:
        return None
    if kind == LIST:
        names = np.atleast_1d(_decoded(pipe)).tolist()
        return {name: _decoded(pipe) for name in names}
    if kind == TEXTS:
        values = np.array(read(size).decode(errors="replace").split("\0")[:length], str)
    else:
        values = np.frombuffer(read(8 * length)).astype(bool if kind == FLAGS else float)
    return values.item() if length == 1 else values
