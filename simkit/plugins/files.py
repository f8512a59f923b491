"""Plugin files, as modules that a worker on any machine can make again."""

import linecache
import sys
import traceback
from contextlib import redirect_stdout
from dataclasses import dataclass
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType

from simkit.support.errors import InputError
from simkit.support.seeds import digest


@dataclass(frozen=True)
class PluginFile:
    """A file's text as it was when the run began."""

    path: Path
    text: str

    @classmethod
    def read(cls, path: Path) -> "PluginFile":
        try:
            return cls(path.absolute(), decode_source(path.read_bytes()))
        except OSError as error:
            raise InputError(f"plugin {path}: {error.strerror}") from None
        except (SyntaxError, UnicodeError):
            raise InputError(f"plugin {path}: this is not UTF-8 text; save it as such") from None

    def load(self) -> ModuleType:
        """Run the file, once. Its module has a name of its own, so it shadows no other."""
        name = f"simkit_plugin_{digest(self.path, self.text)}"
        if name in sys.modules:
            return sys.modules[name]
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = filename = str(self.path)
        linecache.cache[filename] = (len(self.text), None, self.text.splitlines(True), filename)
        if str(self.path.parent) not in sys.path:
            sys.path.append(str(self.path.parent))
        try:
            with redirect_stdout(sys.stderr):
                exec(compile(self.text, filename, "exec", dont_inherit=True), vars(module))
        except (Exception, SystemExit) as error:
            del sys.modules[name]
            raise InputError(f"plugin {filename}{_where(error, filename)}") from None
        return module


def _where(error: BaseException, filename: str) -> str:
    if isinstance(error, SyntaxError) and error.filename == filename:
        return f", line {error.lineno}: SyntaxError: {error.msg}"
    frames = [
        each for each in traceback.extract_tb(error.__traceback__) if each.filename == filename
    ]
    line = f", line {frames[-1].lineno}" if frames else ""
    kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
    mend = f". Install it for {sys.executable}" if isinstance(error, ModuleNotFoundError) else ""
    return f"{line}: {kind}{error}{mend}"
