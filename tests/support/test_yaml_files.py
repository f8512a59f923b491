from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simkit.support.errors import InputError
from simkit.support.yaml_files import MAX_BYTES, parse_yaml


def aliases(levels, template):
    lines = (f"a{n}: &a{n} " + template.replace("@", f"*a{n - 1}") for n in range(1, levels))
    return "a0: &a0 {x: 1}\n" + "\n".join(lines)


@pytest.mark.parametrize(
    "text",
    [
        "#" * (MAX_BYTES + 1),
        "[" * 30 + "]" * 30,
        "&itself [*itself]",
        aliases(15, "[@, @, @, @, @, @]"),
        aliases(40, "{<<: [@, @, @]}"),
        aliases(50, "[@]"),
    ],
    ids=["size", "depth", "cycle", "aliases", "merges", "depth by aliases"],
)
def test_what_is_past_a_limit_is_refused(text):
    with pytest.raises(InputError, match=r"^a\.yaml .* the limit of"):
        parse_yaml(text, where="a.yaml")


def test_merge_keys_work():
    assert parse_yaml(aliases(2, "{<<: @, y: 2}"), where="")["a1"] == {"x": 1, "y": 2}


def test_yaml_runs_no_code(tmp_path):
    with pytest.raises(InputError, match="line 1"):
        parse_yaml(f"a: !!python/object/apply:os.mkdir [{tmp_path}/ran]", where="a.yaml")
    assert not list(tmp_path.iterdir())


PIECES = [*"[]{}:,-'\"\n\t #?|%", "a", "1", ": ", "&a ", "*a", "<<: ", "!!bool ", "!!int ", "---"]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(PIECES)).map("".join) | st.binary())
def test_any_text_gives_values_or_a_message(text):
    with suppress(InputError):
        parse_yaml(text, where="a.yaml")


def test_a_thousands_separator_does_not_cut_a_number_in_a_list():
    with pytest.raises(InputError, match="a comma cuts 10,000 in two"):
        parse_yaml("grid: {n_overlap: [2500, 10,000]}", where="a.yaml")
    assert parse_yaml("[0,100,2500, 010,0.05]", where="a.yaml") == [0, 100, 2500, 10, 0.05]
