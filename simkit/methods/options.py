"""A scenario's options for a method, checked against the function's own signature."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import ConfigDict, Field, create_model

from simkit.methods.contract import Method
from simkit.support.errors import InputError, unknown
from simkit.support.models import checked


def checked_options(method: Method, given: Mapping[str, Any]) -> dict[str, Any]:
    """The options that differ from the defaults, so that stating a default changes no key."""
    for name in given:
        if not method.takes(name):
            raise InputError(f"{method.name}: {unknown('option', name, method.options)}")
    # Fields are numbered, since an option may be named like one of a model's own attributes.
    fields: dict[str, Any] = {
        f"option_{number}": (
            Any if option.annotation is option.empty else option.annotation,
            Field(alias=name),
        )
        for number, (name, option) in enumerate(method.options.items())
        if name in given or option.default is option.empty
    }
    unnamed = {name: value for name, value in given.items() if name not in method.options}
    if not fields:
        return unnamed
    model = create_model("Options", __config__=ConfigDict(arbitrary_types_allowed=True), **fields)
    values = checked(model, given, where=method.name).model_dump(by_alias=True)
    return unnamed | {k: v for k, v in values.items() if not _same(v, method.options[k].default)}


def options_for_each(methods: Sequence[Method], given: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Each option goes to the methods that take it. One that none takes is refused."""
    unused = {name for name in given if not any(method.takes(name) for method in methods)}
    return [
        checked_options(method, {k: v for k, v in given.items() if method.takes(k) or k in unused})
        for method in methods
    ]


def _same(value: Any, default: Any) -> bool:
    # Arrays compare entry by entry, and count as different.
    return (value == default) is True
