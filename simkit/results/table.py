"""The columns of `results`, in their order."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

EXTRA = "extra:"
"""Marks the stored columns that a method named itself."""
NUMBERS = ["truth", "estimate", "se", "pvalue", "ci_lower", "ci_upper", "n_instruments"]
LEADING = ["replicate", "method", "gene", "exposure", "outcome", *NUMBERS, "score"]
STATUS = ["status", "message", "seconds", "method_name", "oracle", "estimand", "one_sided", "seed"]


def arranged(rows: pd.DataFrame, varied: Sequence[str] = ()) -> pd.DataFrame:
    """Standard columns first, then what describes the data, then the methods' own.

    One of a method's own that is named like another column gets the prefix ``fit_``.
    """
    rows = rows.assign(**{name: np.nan for name in NUMBERS if name not in rows})
    rows = rows.astype(dict.fromkeys(NUMBERS[:-1], float))
    standard = [name for name in ("setting", *varied, *LEADING, *STATUS) if name in rows]
    others = sorted(set(rows) - set(standard), key=lambda name: (name.startswith(EXTRA), name))
    taken = {"setting", *rows, *LEADING, *STATUS}
    own = {name: name.removeprefix(EXTRA) for name in others if name.startswith(EXTRA)}
    renamed = {stored: f"fit_{name}" if name in taken else name for stored, name in own.items()}
    return rows[standard + others].rename(columns=renamed).reset_index(drop=True)
