"""What a scenario might hold, rightly or not."""

from hypothesis import strategies as st

from simkit.scenario.model import Scenario

SMALLEST = {"design": "mr-apss", "methods": ["ivw"]}
WORDS = ["beta", "h2", "name", "label", "options", "r2", "path", "people", "ivw", "small", ""]
KEYS = st.sampled_from([*WORDS, *Scenario.model_fields])
SCALARS = st.none() | st.booleans() | st.integers(-1, 3) | st.floats() | KEYS
ANYTHING = st.recursive(
    SCALARS,
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(KEYS | st.integers(0, 1), inner, max_size=2)
    ),
    max_leaves=4,
)
