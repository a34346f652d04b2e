import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

script = SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("surface.py"))))


def test_nothing_on_record_is_gone_or_changed():
    assert script.broken(script.recorded(), script.surface()) == [], "Programs rely on these."


@pytest.mark.parametrize(
    ("now", "holds"),
    [
        (["f(a, b=…, *, c=…)", "g"], True),
        (["f(a=…, b=…, d=…, *, c=…, e=…)"], True),
        (["f(a, b=…, c=…)"], True),
        ([], False),
        (["f"], False),
        (["f(a, b=…)"], False),
        (["f(a, b, *, c=…)"], False),
        (["f(a, d=…, b=…, *, c=…)"], False),
        (["f(a, *, b=…, c=…)"], False),
        (["f(a, b=…, *, c=…, d)"], False),
    ],
)
def test_an_addition_passes_and_a_change_does_not(now, holds):
    assert (script.broken(["f(a, b=…, *, c=…)"], now) == []) is holds
