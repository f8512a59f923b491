import gc

import simkit
from tests.tiny import tiny_scenario


@simkit.method("replicates-alive")
def replicates_alive(data: simkit.GenomeWide) -> simkit.Estimate:
    len(data.instruments)
    return simkit.Estimate(sum(type(each).__name__ == "PeoplePair" for each in gc.get_objects()))


def test_a_worker_lets_go_of_each_replicate(tmp_path):
    methods = [replicates_alive, "ivw", "tsls"]
    run = simkit.run(
        tiny_scenario(tmp_path), methods=methods, replicates=20, jobs=1, out=tmp_path / "o"
    )
    alive = run.results.query("method == 'replicates-alive'")["estimate"]
    # The first may grow old while compiled code loads.
    assert 1 <= alive.min() <= alive.max() <= 2
