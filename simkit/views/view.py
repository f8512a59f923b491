"""What all views have in common."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, ClassVar, NoReturn, Self, TypeVar

import numpy as np

from simkit.support.arrays import Names, read_only
from simkit.support.errors import Skip

Result = TypeVar("Result")


@dataclass(frozen=True, eq=False, kw_only=True)
class View:
    """Data that every method of a replicate shares, and that none can alter."""

    selects: ClassVar[bool] = True
    """Whether the view depends on the selection of instruments."""
    min_instruments: ClassVar[int] = 0
    """The fewest that a method on this view needs, unless it declares otherwise."""

    _shared: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if isinstance(value, np.ndarray):
                object.__setattr__(self, name, read_only(value))

    def shared(self, compute: Callable[[Self], Result]) -> Result:
        """``compute(self)``, worked out once for all the methods that ask for it."""
        if compute not in self._shared:
            self._shared[compute] = compute(self)
        return self._shared[compute]

    @property
    def n_instruments(self) -> int:
        """The count that a method's `min_instruments` is held against."""
        return 0

    @property
    def answer_labels(self) -> dict[str, Names]:
        """What each entry of an estimate is about, if an estimate is more than one number."""
        return {}

    @property
    def answer_shape(self) -> tuple[int, ...]:
        return next((labels.shape for labels in self.answer_labels.values()), ())

    @property
    def facts(self) -> dict[str, Any]:
        """Columns that describe these data, for the rows of each method that is given them."""
        return {}


Kind = TypeVar("Kind", bound=View)
"""The view that was asked for."""


def lacking(reason: str) -> Callable[..., NoReturn]:
    """A source of lazy data that a view does not have: asking for it skips the fit."""

    def decline(*_: object) -> NoReturn:
        raise Skip(reason)

    return decline
