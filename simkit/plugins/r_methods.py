"""An R file as a method: its tags say what Python's decorator would."""

import inspect
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from simkit.methods.contract import Method, method
from simkit.methods.estimate import Estimate
from simkit.plugins.r_frames import FRAMES, ON_DEMAND, truth_list
from simkit.plugins.r_session import RError, RSession, rscript
from simkit.support.errors import InputError, Skip, unknown
from simkit.support.yaml_files import parse_yaml
from simkit.views import View

NO_R = "needs R, and Rscript is not on the PATH. Install it (on Debian, r-base-core) and run again"
TEXT_TAGS = ("method", "view", "citation", "estimand")
YAML_TAGS = (
    "min_instruments",
    "instruments",
    "real_instruments",
    "one_sided",
    "oracle",
    "exceptions",
)
ROXYGEN_TAGS = ("param", "return", "export", "examples", "details", "references", "importFrom")
ALIASES = {"b": "estimate", "pval": "pvalue", "nsnp": "n_instruments"}
"""What TwoSampleMR's functions call the fields of an estimate."""

TAG = re.compile(r"^#'\s*@(\w+)[ \t]*(.*?)\s*$", re.MULTILINE)
PACKAGE = re.compile(r"\b(?:library|require|requireNamespace)\(\s*[\"']?([\w.]+)|([\w.]+)::")
SOURCED = re.compile(r"\bsource\(\s*[\"']([^\"']+)")


def view_named(name: str) -> type[View]:
    """A view by its name, in any letter case and with or without a hyphen."""
    known = {view.__name__.lower(): view for view in FRAMES}
    if (plain := re.sub(r"[-_ ]", "", name.lower())) not in known:
        raise InputError(unknown("view", name, (view.__name__ for view in FRAMES)))
    return known[plain]


def sourced_files(path: Path, text: str) -> dict[Path, str]:
    """The text of each file that this one reads with source(), directly or not."""
    found, texts = {}, [text]
    while texts:
        for other in (path.parent / name for name in SOURCED.findall(texts.pop())):
            if other not in found and other.is_file():
                found[other] = other.read_text(errors="replace")
                texts.append(found[other])
    return found


@dataclass(frozen=True)
class Unevaluated:
    """A default that only R can work out."""

    code: str

    def __repr__(self) -> str:
        return self.code


class RFunction:
    """The function of an R file, in an R process that is started again only if it has ended."""

    def __init__(self, path: Path, text: str, view: type[View]) -> None:
        self.path, self.text, self.view = path, text, view
        self.session: RSession | None = None
        self.snps: Any = None
        """The names that R holds. A genome's cost more to send than all its numbers."""
        self.arguments: dict[str, Any] = {}
        """The defaults of those after the first."""
        comments = re.findall(r"^#'?[ \t]*([^@!'\s].*)", text, re.MULTILINE)
        self.__doc__ = next(iter(comments), "")

    def started(self) -> RSession:
        if self.session is None or not self.session.alive:
            session = RSession()
            functions = session.ask("load", path=str(self.path), text=self.text)["functions"]
            name = self._chosen(functions)
            session.ask("choose", name=name)
            texts, values = functions[name]["texts"], functions[name]["values"]
            if not texts:
                raise InputError(f"give {name} an argument for the data frame")
            self.arguments = {
                key: values.get(key, Unevaluated(code) if code else inspect.Parameter.empty)
                for key, code in list(texts.items())[1:]
            }
            self.session, self.snps = session, None
        return self.session

    def _chosen(self, functions: dict[str, Any]) -> str:
        names = sorted(functions, key=lambda name: functions[name]["line"])
        if tag := next((each for each in TAG.finditer(self.text) if each[1] == "method"), None):
            line = self.text.count("\n", 0, tag.start(1)) + 1
            names = [name for name in names if functions[name]["line"] > line][:1]
        if not names:
            raise InputError("defines no method: write one as  my_method <- function(data) ...")
        if len(names) > 1:
            raise InputError(
                f"defines several functions ({', '.join(names)}). Put the line  #' @method NAME  "
                "above the one that is the method"
            )
        return names[0]

    def versions(self) -> str | None:
        """Those of R and of the packages that the code names, on which its results depend."""
        if not rscript():
            return None
        code = "\n".join([self.text, *sourced_files(self.path, self.text).values()])
        packages = sorted({"base", *map("".join, PACKAGE.findall(code))})
        return str(self.started().ask("versions", packages=packages)["versions"])

    def __call__(self, data: View, /, *, rng: Any, **options: Any) -> Estimate:
        if not rscript():
            raise Skip(NO_R)
        session = self.started()
        offers = ON_DEMAND[self.view]
        options |= {name: offer(data) for name, offer in offers.items() if name in self.arguments}
        if "truth" in options:
            options["truth"] = truth_list(options["truth"])
        columns = FRAMES[self.view](data)
        if "SNP" in columns:
            if not np.array_equal(columns["SNP"], self.snps):
                session.ask("name_snps", names=columns["SNP"])
            self.snps, columns["SNP"] = columns["SNP"], None
        seed = int(rng.integers(2**31 - 1))
        reply = session.ask("fit", columns=columns, arguments=options, seed=seed)
        if "skip" in reply:
            raise Skip(reply["skip"])
        return _estimate(reply)


def r_method(path: Path, text: str, home: str) -> Method:
    """The method of an R file. Without R it takes any option, and skips each fit."""
    tags = dict(_tags(text))
    name, view = tags.pop("method", "") or path.stem, view_named(tags.pop("view", "Instruments"))
    function = RFunction(path, text, view)
    if rscript():
        function.started()

    def declared(data: Any) -> Any:
        """Shows the decorator the view; the R function then takes its place."""

    declared.__annotations__["data"] = view
    made = method(name, **tags)(declared)
    if "truth" in function.arguments and not made.oracle:
        raise InputError("to be given the truth, add the line  #' @oracle")
    # R allows names that Python does not, such as k.max and lambda, so the keys alone hold them.
    keywords = {
        key: inspect.Parameter("option", inspect.Parameter.KEYWORD_ONLY, default=default)
        for key, default in (function.arguments | {"rng": None}).items()
        if key != "..." and key not in ON_DEMAND[view]
    }
    open_ended = "..." in function.arguments or not rscript()
    return replace(made, function=function, keywords=keywords, any_options=open_ended, home=home)


def _tags(text: str) -> Iterator[tuple[str, Any]]:
    seen = set()
    for tag, value in TAG.findall(text):
        if tag in ROXYGEN_TAGS:
            continue
        if tag not in (*TEXT_TAGS, *YAML_TAGS):
            raise InputError(unknown("tag", tag, (*TEXT_TAGS, *YAML_TAGS)))
        if tag in seen:
            raise InputError(f"@{tag} stands twice. An R file holds one method")
        seen.add(tag)
        yield tag, value if tag in TEXT_TAGS else parse_yaml(value or "true", where=f"@{tag}")


def _estimate(reply: dict[str, Any]) -> Estimate:
    mend = "return list(estimate = ..., se = ...)"
    if "unnamed" in reply:
        raise RError(f"the R function returned {reply['unnamed']} without names; {mend}")
    given = reply["fields"]
    renamed = {theirs: ours for theirs, ours in ALIASES.items() if ours not in given}
    fields = {renamed.get(name, name): value for name, value in given.items()}
    if "estimate" not in fields:
        raise RError(f"the R function returned {', '.join(fields):.80} and no estimate; {mend}")
    for key, value in fields.items():
        if isinstance(value, dict):
            raise RError(
                f"the R function returned a {value['class']} as {key}; a field is one number, "
                "flag or text"
            )
    return Estimate(message=fields.pop("message", None) or "", **fields)
