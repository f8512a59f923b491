import pytest

from simkit import InputError
from simkit.runner.study import load_study
from tests.tiny import tiny_calls, write_calls


def share(genotypes):
    scenario = {
        "design": "mr-apss",
        "engine": "summary",
        "genotypes": genotypes,
        "parameters": {"genome_share": None, "n_foreground": 5},
        "methods": ["ivw"],
    }
    return load_study(scenario).settings[0].design.genome_share


def test_the_share_of_the_genome_goes_by_the_panels_length(tmp_path):
    spread = {"chromosome": ["1", "1", "2", "2"], "position": [n * 10**6 for n in (1, 101, 5, 45)]}
    path = str(write_calls(tmp_path / "four", tiny_calls(50, 4), **spread))
    assert share({"path": path}) == 140 / 2800
    assert share({"path": path, "copies": 4}) == 560 / 2800
    assert share({"path": path, "copies": 30}) == 1
    assert share("biobank") == 2 * 245 / 2800
    assert share("genome") == 1


def test_a_sliver_of_the_genome_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"genome_share: the panel spans under 0\.001"):
        share(str(write_calls(tmp_path / "short", tiny_calls(50, 10))))
