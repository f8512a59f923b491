"""What the gene-ranking methods share: centring, and the handling of genes with no signal."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from simkit.methods.estimate import Estimate, doubts
from simkit.support.arrays import Flags, Floats, read_only
from simkit.support.errors import Skip
from simkit.views import Locus

CITATION = (
    "Park, Sarkar, Nguyen and Kellis, Causal mediation analysis leveraging multiple types of "
    "summary statistics data"
)
NEGLIGIBLE = 1e-16
"""A sum of squared z-scores below this is rounding error."""
MIN_RANK = 3


@dataclass(frozen=True, eq=False)
class Signals:
    """The whitened vectors of the trait and of the genes that have a signal."""

    vectors: Floats
    """Components × (1 + genes with a signal), the trait first."""
    present: Flags
    """Which of the locus's genes these are."""

    @classmethod
    def of(cls, vectors: Floats) -> Self:
        present = np.einsum("ij,ij->j", vectors, vectors)[1:] > NEGLIGIBLE
        if not present.any():
            raise Skip("no gene has any signal")
        return cls(read_only(vectors if present.all() else vectors[:, [True, *present]]), present)

    @property
    def trait(self) -> Floats:
        return self.vectors[:, 0]

    @property
    def genes(self) -> Floats:
        return self.vectors[:, 1:]


def signals(data: Locus, *, centre: bool) -> Signals:
    """The locus's whitened vectors, made once for all methods."""
    return data.shared(_centred if centre else _plain)


def _plain(data: Locus) -> Signals:
    if data.block.rank < MIN_RANK:
        raise Skip(f"needs an LD matrix of rank {MIN_RANK} or more, and has {data.block.rank}")
    return Signals.of(data.whitened)


def _centred(data: Locus) -> Signals:
    data.shared(_plain)
    return Signals.of(centred(data.whitened, data.block.burden))


def centred(vectors: Floats, direction: Floats) -> Floats:
    """Each column less its fit on `direction`."""
    size = direction @ direction
    return vectors - np.outer(direction, direction @ vectors / size) if size else vectors


def ranking(
    present: Flags,
    estimate: Floats,
    *,
    se: Floats | None = None,
    score: Floats | None = None,
    df: int | None = None,
    doubt: str = "",
    **extra: Any,
) -> Estimate:
    """An estimate for every gene, from those that are `present`. The others rank last."""

    def filled(values: Floats, otherwise: float) -> Floats:
        result = np.full(len(present), otherwise)
        result[present] = values
        return result

    if score is not None:
        score = filled(score, min(score.min(), 0.0) - 1)
    elif se is not None:
        score = filled(abs(estimate / se), 0.0)
    absent = int(np.sum(~present))
    return Estimate(
        filled(estimate, 0.0),
        None if se is None else filled(se, np.inf),
        df=df,
        message=doubts(doubt, f"genes with no signal, ranked last: {absent}" if absent else ""),
        score=score,
        n_no_signal=absent,
        **extra,
    )
