"""Checked settings: loose input becomes a model once, at the edge."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, TypeVar, cast, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    model_validator,
    validate_call,
)

from simkit.support.errors import InputError, unknown


def _beside_its_file(path: Path, info: ValidationInfo) -> Path:
    return (info.context or {}).get("folder", Path.cwd()) / path.expanduser()


def _listed(given: Any) -> list[Any]:
    single = isinstance(given, str | bytes | Mapping | BaseModel) or not isinstance(given, Iterable)
    return [given] if single else list(given)


UserPath = Annotated[Path, AfterValidator(_beside_its_file)]
Share = Annotated[float, Field(ge=0, le=1)]
Correlation = Annotated[float, Field(ge=-1, le=1)]
Listed = BeforeValidator(_listed)
"""Lets one value stand for a list of one."""


class Model(BaseModel):
    """Frozen settings that refuse unknown keys. A field's docstring is its description."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        validate_default=True,
        defer_build=True,
    )

    @classmethod
    def tidied(cls, given: Any) -> Any:
        """The fields that a shorter spelling stands for, if the model has one."""
        return given

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        given = cls.tidied(given)
        for key, value in given.items() if isinstance(given, Mapping) else ():
            if key not in cls.model_fields:
                raise ValueError(unknown("key", key, cls.model_fields))
            if isinstance(value, bool) and _is_number(cls.model_fields[key].annotation):
                raise ValueError(f"{key} should be a number; got {value}")
        return given


def _is_number(annotation: Any) -> bool:
    """Whether a field takes numbers and no flags; pydantic would read `true` as 1."""
    kinds = get_args(annotation) or [annotation]
    return bool not in kinds and any(
        k in (int, float) or (get_args(k) and _is_number(k)) for k in kinds
    )


Checked = TypeVar("Checked", bound=BaseModel)


def checked(model: type[Checked], given: Any, *, where: str, folder: Path | None = None) -> Checked:
    """Build a model, or raise an `InputError` that names `where`, the field and the rule.

    Paths in `given` are relative to `folder`, by default the working one.
    """
    try:
        return model.model_validate(given, context={"folder": (folder or Path.cwd()).absolute()})
    except ValidationError as error:
        faults = [f"{where}: {_describe(fault)}" for fault in error.errors()[:10]]
        raise InputError("\n".join(faults)) from None


def _describe(fault: Mapping[str, Any]) -> str:
    field = ".".join(str(part) for part in fault["loc"])
    if fault["type"] == "missing":
        rule = "is required; add it"
    elif fault["type"] == "value_error":
        rule = str(fault["ctx"]["error"])
    else:
        rule = f"{fault['msg'].removeprefix('Input ')}; got {fault['input']!r:.80}"
    return f"{field}: {rule}" if field else rule


Function = TypeVar("Function", bound=Callable[..., Any])


def checked_call(function: Function) -> Function:
    """Convert a public function's arguments to their annotations, or raise an `InputError`."""
    signature = inspect.signature(function)
    positional = [p.name for p in signature.parameters.values() if p.kind != p.KEYWORD_ONLY]

    # Apart from the function, so that an error inside it is not blamed on its arguments.
    @validate_call(config=ConfigDict(arbitrary_types_allowed=True, defer_build=True))
    @wraps(function)
    def converted(*args: Any, **keywords: Any) -> tuple[tuple[Any, ...], dict[str, Any]]:
        return args, keywords

    @wraps(function)
    def call(*args: Any, **keywords: Any) -> Any:
        signature.bind(*args, **keywords)
        try:
            args, keywords = converted(*args, **keywords)
        except ValidationError as error:
            fault = _describe_argument(error.errors(), positional)
            raise InputError(f"simkit.{function.__name__}: {fault}") from None
        return function(*args, **keywords)

    return cast(Function, call)


def _describe_argument(faults: list[Any], positional: list[str]) -> str:
    """The first argument at fault, which has failed once for each type that it may have."""
    first = faults[0]
    place = first["loc"][0]
    name = positional[min(place, len(positional) - 1)] if isinstance(place, int) else place
    if first["type"] == "value_error":
        return f"{name}: {first['ctx']['error']}"
    kinds = dict.fromkeys(_expected(fault) for fault in faults if fault["loc"][0] == place)
    return f"{name}: should be {' or '.join(kinds)}; got {first['input']!r:.80}"


def _expected(fault: Mapping[str, Any]) -> str:
    words = {"path_type": "a path", "callable_type": "a function"}
    return words.get(fault["type"]) or fault["msg"].removeprefix("Input should be ").split(",")[0]
