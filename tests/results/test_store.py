import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from hypothesis import assume, given
from hypothesis import strategies as st

from simkit.results.store import FitStore

VALUES = (
    st.none() | st.booleans() | st.integers(-(2**63), 2**64 - 1) | st.floats() | st.text(max_size=5)
)


def fit(key="a", replicate=0, **columns):
    return {"key": key, "replicate": replicate, "status": "ok", "seconds": 0.1} | columns


FITS = st.lists(
    st.builds(fit, st.sampled_from("abc"), st.integers(0, 3), estimate=st.floats(), extra=VALUES),
    min_size=1,
    max_size=12,
)


def stored(folder, *files):
    for fits in files:
        FitStore(folder).add(fits)
    return FitStore(folder)


def listed(*names):
    return pd.DataFrame(names, columns=["key", "replicate"])


@given(FITS, st.integers(1, 5))
def test_rows_depend_on_nothing_but_the_newest_wanted_fits(fits, size):
    wanted = {"a": 4, "b": 2}
    newest = {
        (f["key"], f["replicate"]): f for f in fits if f["replicate"] < wanted.get(f["key"], 0)
    }
    assume(newest)
    asked = listed(*sorted(newest))
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as other:
        piecemeal = stored(Path(one), *(fits[at : at + size] for at in range(0, len(fits), size)))
        rows = piecemeal.rows(asked)
        expected = stored(Path(other), list(newest.values())).rows(asked)
        finished = piecemeal.finished(wanted, 1)
    pd.testing.assert_frame_equal(rows, expected, check_exact=True, check_like=True)
    np.testing.assert_array_equal(
        rows.get("estimate", []), [newest[name]["estimate"] for name in sorted(newest)]
    )
    assert {(key, r) for key, replicates in finished.items() for r in replicates} == set(newest)


@given(st.floats(0, 1, exclude_max=True), st.booleans())
def test_a_file_that_is_cut_or_altered_anywhere_holds_no_fit(place, cut):
    with tempfile.TemporaryDirectory() as folder:
        store = stored(Path(folder), [fit(estimate=1.0)], [fit(replicate=1, estimate=2.0)])
        path = min(store.folder.iterdir())
        content = bytearray(path.read_bytes())
        at = int(place * len(content))
        content[at] ^= 1
        path.write_bytes(content[:at] if cut else content)
        assert store.finished({"a": 2}, 1) == {"a": {1}}
        assert store.rows(listed(("a", 1)))["estimate"].tolist() == [2.0]


def test_arrays_give_a_row_to_each_gene(tmp_path):
    genes = np.array(["g1", "g2"], dtype=object)
    rows = stored(tmp_path, [fit(gene=genes, estimate=np.array([1.0, 2.0]), rank=3)]).rows(
        listed(("a", 0))
    )
    assert rows[["gene", "estimate", "rank"]].to_numpy().tolist() == [["g1", 1, 3], ["g2", 2, 3]]


def test_a_timeout_is_finished_until_time_is_added(tmp_path):
    store = stored(tmp_path, [fit(status="timeout", seconds=5.0), fit("b", status="failed")])
    assert store.finished({"a": 1, "b": 1}, 5) == {"a": {0}, "b": {0}}
    assert store.finished({"a": 1, "b": 1}, 6) == {"b": {0}}
