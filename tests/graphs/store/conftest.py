import hashlib

import pytest

from factwalk.graphs.store import Store
from factwalk.graphs.store.transaction import importing


@pytest.fixture
def path(tmp_path):
    folder = tmp_path / "stores"
    folder.mkdir()
    return folder / "a #1? 50% é.db"


@pytest.fixture
def add(path):
    """Imports records as one file, and returns what was added."""

    def add(records, scope="s", name_property=None):
        records = list(records)
        with importing(path, scope, name_property) as batch:
            batch.add("things.csv", hashlib.sha256(ascii(records).encode()).hexdigest(), records)
        return batch.added

    return add


@pytest.fixture
def store_of(path, add):
    """Imports records, and opens the store."""
    opened = []

    def store_of(records, **options):
        add(records, **options)
        opened.append(Store(path))
        return opened[-1]

    yield store_of
    for store in opened:
        store.close()
