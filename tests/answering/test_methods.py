import pytest

from factwalk.answering.methods import find_method
from factwalk.errors import InputError


@pytest.mark.parametrize("name", ["walk", "io", "cot", "tog", "formatog"])
def test_built_in(name):
    method = find_method(name)
    assert callable(method)
    assert method.__name__ == name


def test_plugin(plugin):
    assert find_method("recite") is plugin.recite


def test_unknown_method_lists_the_known(plugin):
    with pytest.raises(InputError, match=r"Unknown method 'run'.*walk, io, cot, tog, formatog.*recite"):
        find_method("run")
