import numpy as np
import pytest

import simkit
from simkit.methods.contract import builtin_methods
from simkit.tasks.conformance import CHECKS, MAX_NULLS
from tests.plugins.tools import command, needs_r, one_liner, write

VIEWS = ["Instruments", "genome-wide", "individuals", "Locus"]
calls = iter(range(10**6))


def ivw(data, weight=1.0):
    x, y = data.beta_exposure / data.se_outcome, data.beta_outcome / data.se_outcome
    return (weight * x) @ y / ((weight * x) @ x), (x @ x) ** -0.5


def overwriting(data):
    data.frequency.base[:] = 0.5
    return ivw(data)


FLAWS = {
    "sane output": lambda data: (ivw(data)[0] / data.standardised.to_trait_units, ivw(data)[1]),
    "input unchanged": overwriting,
    "same result twice": lambda data: np.add(ivw(data), (1e-9 * next(calls), 0)),
    "row order": lambda data: ivw(data, np.linspace(1, 1.5, len(data))),
    "allele coding": lambda data: ivw(data, 1 + 0.5 * (data.beta_exposure > 0)),
    "few instruments": lambda data: ivw(data) if data.beta_exposure[2] else None,
    "calibration": lambda data: np.multiply(ivw(data), (1, 0.6)),
}


def failures(method, nulls=MAX_NULLS, **keywords):
    # Left to itself, the count of nulls falls with the machine's speed.
    checks = simkit.check_method(method, nulls=nulls, **keywords)
    failed = checks[checks["verdict"] == "failed"]
    return dict(zip(failed["check"], failed["detail"], strict=True))


def as_method(function, **declared):
    @simkit.method("flawed", **declared)
    def flawed(data: simkit.Instruments):
        return simkit.Estimate(*function(data))

    return flawed


@pytest.mark.parametrize("name", builtin_methods())
def test_every_built_in_method_conforms(name):
    assert failures(name, nulls=100) == {}


@pytest.mark.parametrize("check", CHECKS)
def test_each_check_catches_its_own_flaw_alone(check):
    assert list(failures(as_method(FLAWS[check]))) == [check]


def test_the_mend_that_is_named_works():
    assert (
        "min_instruments of 3" in failures(as_method(FLAWS["few instruments"]))["few instruments"]
    )
    assert not failures(as_method(FLAWS["few instruments"], min_instruments=3))
    assert not failures(as_method(FLAWS["row order"], exceptions={"row order": "by design"}))
    assert not failures(as_method(ivw, min_instruments=100))


def test_draws_are_allowed_their_noise_but_must_be_seeded():
    def noisy(draw):
        return as_method(lambda data: np.add(ivw(data), (0.002 * draw(), 0)))

    assert not failures(noisy(np.random.normal))
    assert "same result twice" in failures(noisy(lambda: np.random.default_rng().normal()))


def test_the_command_shows_the_traceback_and_exits_with_1(tmp_path):
    plugin = write(tmp_path / "sorts.py", one_liner("sorts", "data.beta_outcome.sort()"))
    said = command(["simkit", "check-method", plugin], status=1)
    assert 'sorts.py", line 5' in said and ".copy()" in said and "1 to mend" in said


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("language", ["python", pytest.param("r", marks=needs_r)])
def test_a_new_method_conforms_as_it_stands(tmp_path, monkeypatch, view, language):
    monkeypatch.chdir(tmp_path)
    said = command(f"simkit new-method my-own --view {view} --language {language}")
    report = command(f"{said.splitlines()[1]} --nulls 30")
    assert report.startswith("my-own\n") and "Nothing to mend" in report
    assert failures(next(tmp_path.iterdir()), options={"inflation": 0.3}, nulls=30)


def test_new_method_harms_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mine = write(tmp_path / "mine.py", "kept")
    refused = {"mine": "left as it is", "ivw": "is taken", "../up": "will not do", "1a": "will not"}
    for name, message in refused.items():
        with pytest.raises(simkit.InputError, match=message):
            command(["simkit", "new-method", name])
    assert mine.read_text() == "kept"
    for name in ("random", "numpy", "lambda"):
        assert f"Wrote {name}_method.py" in command(["simkit", "new-method", name])
