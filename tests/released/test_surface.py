import runpy
from pathlib import Path


def test_the_public_surface_is_the_one_on_record():
    script = runpy.run_path(str(Path(__file__).with_name("surface.py")))
    recorded = set(script["SNAPSHOT"].read_text(encoding="utf-8").splitlines())
    current = set(script["surface"]())
    assert sorted(recorded - current) == [], "Programs rely on these. Keep them working."
    assert sorted(current - recorded) == [], "If these are here to stay, run tests/released/surface.py."
