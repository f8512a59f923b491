"""The background matrices, as a user gives them."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict

from simkit.support.errors import InputError
from simkit.support.models import checked
from simkit.views import Background

Row = tuple[float, float]


def _symmetric(matrix: tuple[Row, Row]) -> tuple[Row, Row]:
    if not np.isclose(matrix[0][1], matrix[1][0], rtol=1e-6, atol=0):
        raise ValueError(f"must be symmetric; got {matrix}")
    return matrix


class Matrices(BaseModel):
    """Other keys may stand beside these, and are ignored."""

    model_config = ConfigDict(allow_inf_nan=False, defer_build=True)

    C: Annotated[tuple[Row, Row], AfterValidator(_symmetric)]
    Omega: Annotated[tuple[Row, Row], AfterValidator(_symmetric)]


def read_background(source: Path | str | Mapping[str, Any]) -> Background:
    """C and Omega from a mapping, a JSON file, or JSON text."""
    where, given = "--background", source
    if not isinstance(source, Mapping):
        inline = str(source).lstrip().startswith("{")
        where = where if inline else str(source)
        try:
            given = json.loads(str(source) if inline else Path(source).read_bytes())
        except (OSError, ValueError) as error:
            raise InputError(
                f"{where}: {getattr(error, 'strerror', error)}. It must be JSON such as "
                '{"C": [[1, 0], [0, 1]], "Omega": [[2e-7, 0], [0, 1e-7]]}'
            ) from None
    matrices = checked(Matrices, given, where=where)
    return Background(C=np.array(matrices.C), Omega=np.array(matrices.Omega))
