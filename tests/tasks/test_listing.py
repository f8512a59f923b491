import pytest

import simkit
from simkit.tasks.listing import KINDS, listing
from tests.plugins.tools import EXAMPLES, command


def test_a_method_is_listed_with_its_view_options_source_and_citation():
    plugin = EXAMPLES / "penalised_ivw.py"
    said = command(["simkit", "list", "methods", "--plugin", plugin])
    assert said.split("\npivw: ")[1].splitlines()[1:6] == [
        "    view: Instruments",
        "    options: penalty=1.0, pleiotropy=True",
        "    instruments: p_threshold=5e-06, r2=0.01, window_kb=1000",
        f"    source: {plugin}",
        "    citation: Xu, Wang, Fung and Liu (2023), Biometrics 79:2184",
    ]


def test_every_built_in_method_is_described_and_cited():
    methods = listing("methods").query("source == 'built-in'")
    assert len(methods) > 30 and methods[["description", "citation"]].map(len).min(axis=None) > 10


def test_all_kinds_are_listed_with_a_plugin_s_own():
    said = command(["simkit", "list", "--plugin", EXAMPLES / "design_and_metric.py"])
    for text in (*map(str.capitalize, KINDS), "newcomer: ", "few-loci: A few", "absolute_error: "):
        assert f"\n{text}" in said
    with pytest.raises(simkit.InputError, match="Did you mean 'methods'"):
        listing("method")
