import inspect
import typing

import mexlab
import pytest
from mexlab import _options

FUNCTIONS = [
    "compare",
    "count",
    "mum_positions",
    "mum_solve",
    "pattern",
    "period",
    "sequence",
    "solve",
    "stats",
    "table",
]
# Those of the command line that are about its output.
OUTPUT = {"output", "format", "where", "with", "columns"}


@pytest.mark.parametrize("name", [*FUNCTIONS, "survey_holds", "verify"])
def test_a_function_takes_just_the_options_of_its_command(name):
    parameters = dict(inspect.signature(getattr(mexlab, name)).parameters)
    group = getattr(_options, parameters.pop("options").annotation.split(".")[-1].rstrip("]"))
    keys = {key.rstrip("_").replace("_", "-") for key in [*parameters, *typing.get_type_hints(group)]}
    own = set(mexlab._native.option_names(name.removesuffix("_holds")))
    assert keys - {"threads"} <= own
    assert own - keys <= OUTPUT


def test_an_option_that_a_function_lacks_is_refused():
    with pytest.raises(ValueError, match="a call gives its table"):
        mexlab.sequence("nim", 3, output="t.csv")
    with pytest.raises(ValueError, match="did you mean 'misere'"):
        mexlab.sequence("nim", 3, miser=True)
