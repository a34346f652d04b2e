import numpy as np
import pytest

from factwalk.errors import Cancelled, ServiceError
from factwalk.metering import Meter
from factwalk.models.encoders import embedder
from factwalk.models.encoders.embedder import MiniLM


def test_likeness_follows_meaning(smol):
    question, *relations = smol.embedder.embed(
        ["Who is her husband?", "population", "spouse", "runway length"]
    )
    assert np.argmax(np.array(relations) @ question) == 1


def test_any_text_gives_a_unit_row_in_its_place(smol):
    texts = ["word " * 100_000, "", "a\udc80", "[SEP]", "river", "東京", "river"]
    rows = smol.embedder.embed(texts)
    assert (rows.shape, rows.dtype) == ((7, 384), np.float32)
    assert np.linalg.norm(rows, axis=1) == pytest.approx(1, abs=1e-5)
    assert (rows[4] == rows[6]).all()
    assert smol.embedder.embed([]).shape == (0, 384)


def test_padding_does_not_change_a_vector(smol):
    padded = smol.embedder.embed(["one small stone bridge", "two very long steel bridges"])[0]
    # Another text to the cache, the same to this uncased model.
    assert smol.embedder.embed(["ONE SMALL STONE BRIDGE"])[0] == pytest.approx(padded, abs=1e-5)


def test_only_recent_texts_are_remembered(hub, tmp_path, monkeypatch):
    monkeypatch.setattr(embedder, "_REMEMBERED_TEXTS", 2)
    model = MiniLM(tmp_path)
    first = model.embed(["a", "b", "c"])
    expected = first.copy()
    first[:] = 0
    with Meter().running() as meter:
        meter.cancel.set()  # only new work notices this
        assert (model.embed(["b", "c"]) == expected[1:]).all()
        with pytest.raises(Cancelled):
            model.embed(["a"])


def test_it_announces_its_download_and_then_works_offline(hub, tmp_path):
    seen = []
    first = MiniLM(tmp_path, seen.append).embed(["river"])
    assert "downloading 0.4 MB" in seen[0].task
    hub.stop()
    assert (MiniLM(tmp_path).embed(["river"]) == first).all()
    with pytest.raises(ServiceError, match="needs the network"):
        MiniLM(tmp_path / "other")
