"""Plugin files, as modules that a worker on any machine can make again."""

import linecache
import sys
import traceback
import warnings
from contextlib import redirect_stdout
from dataclasses import dataclass
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType

import numpy as np

from simkit.methods.contract import PLUGIN_MODULE
from simkit.plugins.r_methods import r_method, sourced_files
from simkit.plugins.r_session import RError, rscript
from simkit.plugins.sources import imports_digest
from simkit.support.errors import InputError
from simkit.support.seeds import digest


@dataclass(frozen=True)
class PluginFile:
    """A Python or R file's text as it was when the run began."""

    path: Path
    text: str
    code: str
    """A digest of the text, and of the user's other files that it draws on."""

    @classmethod
    def read(cls, path: Path) -> "PluginFile":
        try:
            text = decode_source(path.read_bytes())
        except OSError as error:
            raise InputError(f"plugin {path}: {error.strerror}") from None
        except (SyntaxError, UnicodeError):
            raise InputError(f"plugin {path}: this is not UTF-8 text; save it as such") from None
        if _is_r(path):
            others = digest(list(sourced_files(path, text).values()), bool(rscript()))
        else:
            others = imports_digest([path])
        return cls(path.absolute(), text, digest(text, others))

    def load(self) -> ModuleType:
        """Run the file, once. Its module has a name of its own, so it shadows no other."""
        name = f"{PLUGIN_MODULE}{digest(self.path, self.code)}"
        if name in sys.modules:
            return sys.modules[name]
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = filename = str(self.path)
        try:
            if _is_r(self.path):
                vars(module)["method"] = r_method(self.path, self.text, name)
            else:
                self._execute(module)
        except BaseException as error:
            del sys.modules[name]
            if not isinstance(error, Exception | SystemExit):
                raise
            raise InputError(f"plugin {filename}{explained(error, filename)}") from None
        return module

    def _execute(self, module: ModuleType) -> None:
        filename = str(self.path)
        linecache.cache[filename] = (len(self.text), None, self.text.splitlines(True), filename)
        if str(self.path.parent) not in sys.path:
            sys.path.append(str(self.path.parent))
        # What the file sets for numpy's errors and for warnings must not reach other methods.
        with redirect_stdout(sys.stderr), np.errstate(), warnings.catch_warnings():
            exec(compile(self.text, filename, "exec", dont_inherit=True), vars(module))


def _is_r(path: Path) -> bool:
    return path.suffix.lower() == ".r"


def explained(error: BaseException, filename: str = "") -> str:
    """Why a plugin could not be loaded, in words that follow its name."""
    if isinstance(error, SyntaxError) and error.filename == filename:
        return f", line {error.lineno}: SyntaxError: {error.msg}"
    frames = [
        each for each in traceback.extract_tb(error.__traceback__) if each.filename == filename
    ]
    line = f", line {frames[-1].lineno}" if frames else ""
    kind = "" if isinstance(error, InputError | RError) else f"{type(error).__name__}: "
    mend = f". Install it for {sys.executable}" if isinstance(error, ModuleNotFoundError) else ""
    if isinstance(error, RError) and "there is no package called" in str(error):
        mend = ". Install it with R's install.packages()"
    return f"{line}: {kind}{error}{mend}"
