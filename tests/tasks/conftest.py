import sys
from pathlib import Path

import pytest

# Child processes and a cluster's workers import the same tasks, so they are a module and not a fixture.
sys.path.insert(0, str(Path(__file__).with_name("support")))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.db"
