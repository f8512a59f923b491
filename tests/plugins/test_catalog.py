import importlib
import sys
import threading

import numpy as np
import pytest

import simkit
from simkit.plugins.catalog import Catalog
from simkit.tasks.listing import listing
from tests.plugins.tools import TABLE, changed, install, keys, one_liner, write
from tests.tiny import tiny_scenario

HEAD = "import simkit\n"
UNLOADABLE = {
    "syntax": (HEAD + "def f(:\n", r"bad\.py, line 2: SyntaxError"),
    "import": (HEAD + "import no_such_thing\n", r"line 2: ModuleNotFoundError.*Install it for"),
    "error": (HEAD + "\n1 / 0\n", "line 3: ZeroDivisionError"),
    "exit": ("raise SystemExit(0)\n", "line 1: SystemExit"),
    "empty": ("", "defines no method"),
    "taken": (one_liner("ivw"), r"bad\.py: the method name 'ivw' is taken \(built-in\)"),
    "twice": (one_liner("a") * 2, r"'a' is taken \(twice in this file\)"),
    "no name": (HEAD + "@simkit.method\ndef f(data): ...\n", "line 2: simkit.method needs a name"),
    "comma": (one_liner("a,b"), "a name has no comma"),
    "no view": (HEAD + "@simkit.method('a')\ndef f(data): ...\n", "annotate the first argument"),
    "excuse": (HEAD + "simkit.method('a', exceptions={'order': 'x'})", "Did you mean 'row order'"),
    "truth": (one_liner("a").replace("Instruments", "Instruments, truth"), "declare oracle=True"),
}


@pytest.mark.parametrize(("text", "message"), UNLOADABLE.values(), ids=UNLOADABLE)
def test_a_file_that_cannot_be_loaded_is_refused_plainly(tmp_path, text, message):
    with pytest.raises(simkit.InputError, match=message):
        Catalog.load(write(tmp_path / "bad.py", text))


def test_an_absent_file_and_a_name_that_two_files_take(tmp_path):
    with pytest.raises(simkit.InputError, match="No such file"):
        Catalog.load(tmp_path / "absent.py")
    files = [write(tmp_path / f"{name}.py", one_liner("same")) for name in "ab"]
    with pytest.raises(simkit.InputError, match=r"b\.py: .*'same' is taken \(.*a\.py\)"):
        Catalog.load(files)
    assert Catalog.load([files[0], files[0]]).defined_by("method", files[0]) == ["same"]


def test_functions_of_one_name_are_all_found(tmp_path):
    text = one_liner("first") + one_liner("second", "simkit.Estimate(2.0)")
    rows = simkit.fit(TABLE, "first,second", plugins=write(tmp_path / "two.py", text))
    assert rows["estimate"].tolist() == [1, 2]


def test_a_plugin_leaves_numpy_and_later_catalogs_as_they_were(tmp_path):
    before = np.geterr()
    Catalog.load(write(tmp_path / "strict.py", one_liner("strict") + "np.seterr(all='raise')"))
    assert np.geterr() == before
    with pytest.raises(simkit.InputError, match="unknown method 'strict'"):
        Catalog.load().find("method", "strict")


def test_a_decorated_function_is_found_by_its_name_and_the_latest_wins():
    for value in (1.0, 2.0):

        @simkit.method("cell")
        def cell(data: simkit.Instruments, value=value):
            return simkit.Estimate(value)

        assert simkit.fit(TABLE, "cell")["estimate"].item() == value
    with pytest.raises(simkit.InputError, match="'ivw' is taken"):
        simkit.method("ivw")
    with pytest.raises(simkit.InputError, match="decorate"):
        simkit.fit(TABLE, cell.function)


def test_installed_packages_are_found_and_a_broken_one_stops_only_its_own_studies(tmp_path):
    install(tmp_path, "sound_package", one_liner("sound"), sound="sound_package:fit")
    install(tmp_path, "module_package", one_liner("inside"), anything="module_package")
    install(tmp_path, "broken_package", "import no_such_thing", broken="broken_package:fit")
    install(tmp_path, "greedy_package", one_liner("ivw"), ivw="greedy_package:fit")

    assert simkit.fit(TABLE, "ivw,sound")["status"].tolist() == ["ok", "ok"]
    assert "module_package" not in sys.modules
    assert simkit.fit(TABLE, "inside")["estimate"].item() == 1
    with pytest.raises(simkit.InputError, match="installed package broken_package: ModuleNotFound"):
        simkit.fit(TABLE, "broken")
    listed = listing("methods").drop_duplicates("name").set_index("name")
    assert listed["source"][["inside", "ivw"]].tolist() == [
        "installed package module_package",
        "built-in",
    ]
    assert listed["description"]["broken"].startswith("cannot be used")

    install(tmp_path, "rival_package", one_liner("sound"), sound="rival_package:fit")
    with pytest.raises(simkit.InputError, match="'sound' is taken"):
        simkit.fit(TABLE, "sound")


def test_an_edit_makes_stale_only_the_methods_that_it_can_reach(tmp_path):
    scenario = tiny_scenario(tmp_path)
    deep = write(tmp_path / "deep_constants.py", "SCALE = 1")
    write(tmp_path / "near_helpers.py", "from deep_constants import SCALE")
    files = [
        write(tmp_path / "alone.py", one_liner("alone")),
        write(tmp_path / "leans.py", one_liner("leans") + "from near_helpers import SCALE"),
        write(tmp_path / "lazy.py", one_liner("lazy") + "    import installed_later"),
    ]
    edits = {
        "alone": lambda: write(files[0], one_liner("alone", "simkit.Estimate(2.0)")),
        "leans": lambda: write(deep, "SCALE = 2"),
        "lazy": lambda: write(tmp_path / "installed_later.py", ""),
    }
    before = keys(scenario, plugins=files)
    assert changed(keys(scenario), before) == set(edits)
    for name, edit in edits.items():
        edit()
        assert changed(before, before := keys(scenario, plugins=files)) == {name}


def test_a_script_s_function_is_stale_when_what_it_refers_to_changes(tmp_path):
    scenario = tiny_scenario(tmp_path)
    sys.path.append(str(tmp_path))

    def key(text, cell="<cell 1>"):
        names = {"__name__": "__main__"}
        exec(compile(text, cell, "exec"), names)
        return keys(scenario, methods=[names["fit"]])["mine"]

    text = one_liner("mine", "simkit.Estimate(helper())") + "def helper(): return SCALE\nSCALE = 1"
    assert key(text) == key("\n\n" + text, "<cell 7>")
    assert key(text) != key(text.replace("SCALE = 1", "SCALE = 2"))
    assert key(text) != key(text.replace("return SCALE", "return -SCALE"))
    assert key(text) != key(text.replace("'mine'", "'mine', min_instruments=9"))

    for number, use in enumerate(["\nimport {0}\nSCALE = {0}", "\ndef helper(): import {0}"]):
        module = write(tmp_path / f"script_helper_{number}.py", "A = 1")
        importlib.invalidate_caches()
        before = key(text + use.format(module.stem))
        write(module, "A = 2")
        assert key(text + use.format(module.stem)) != before


def test_a_function_that_cannot_reach_the_workers_is_refused(tmp_path):
    lock = threading.Lock()

    @simkit.method("locked")
    def locked(data: simkit.Instruments):
        return lock

    with pytest.raises(simkit.InputError, match="locked cannot be sent to the workers"):
        keys(tiny_scenario(tmp_path), methods=[locked])
