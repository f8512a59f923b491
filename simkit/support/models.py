"""Checked settings: loose input becomes a model once, at the edge."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from simkit.support.errors import InputError, unknown


def _beside_its_file(path: Path, info: ValidationInfo) -> Path:
    return (info.context or {}).get("folder", Path.cwd()) / path.expanduser()


UserPath = Annotated[Path, AfterValidator(_beside_its_file)]
Share = Annotated[float, Field(ge=0, le=1)]
Correlation = Annotated[float, Field(ge=-1, le=1)]
Listed = BeforeValidator(lambda given: given if isinstance(given, list | tuple) else [given])
"""Lets one value stand for a list of one."""


class Model(BaseModel):
    """Frozen settings that refuse unknown keys. A field's docstring is its description."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        use_attribute_docstrings=True,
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
