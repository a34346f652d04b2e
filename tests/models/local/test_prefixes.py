"""What the embedded model keeps of a prompt's fixed beginning, in memory and beside a graph's cache."""

import stat

import pytest

import factwalk
from factwalk.metering import Meter
from factwalk.models.base import Prompt
from factwalk.models.local import prefixes
from factwalk.models.local.model import LocalModel

ONE_PREFIX = 256 * 430


def kind(letter):
    return Prompt("Which?", letter * 400)


def cached(model, letter):
    with Meter().running() as meter:
        model.write(kind(letter), 1)
    return meter.usage.cached_tokens > 400


def test_the_least_recently_used_prefix_gives_way(tiny, monkeypatch):
    monkeypatch.setattr(prefixes, "_MEMORY_BYTES", 3 * ONE_PREFIX)
    assert [cached(tiny, letter) for letter in "ABCADAB"] == [False, False, False, True, False, True, False]


@pytest.fixture
def ask(checkpoint, hub, factwalk_home, tmp_path):
    """Each call loads the model anew, as a new process would."""
    source, facts = str(checkpoint()), tmp_path / "facts.tsv"
    facts.write_text("Ada\tlives in\tRiga\n")

    def once(letter="A"):
        def method(question, graph, model):
            yield factwalk.Answer(question.text, repr(model.weigh([kind(letter)], "text")))

        with LocalModel(source, factwalk_home) as model:
            answer = factwalk.ask("Which?", graph=facts, model=model, method=method)
        return answer.usage.cached_tokens > 400, answer.answer

    return once


def saved(home):
    return list(home.rglob("*.prefix"))


def test_a_new_process_does_not_read_a_prefix_again(ask, factwalk_home):
    first, second = ask(), ask()
    assert (first[0], second) == (False, (True, first[1]))
    (file,) = saved(factwalk_home)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600


def test_a_saved_prefix_goes_with_its_graphs_cache(ask, factwalk_home, tmp_path):
    ask()
    (tmp_path / "facts.tsv").write_text("Bo\tlives in\tOslo\n")
    factwalk.open_graph(tmp_path / "facts.tsv").close()
    assert saved(factwalk_home) == []


def test_saved_prefixes_stay_under_their_cap(ask, factwalk_home, monkeypatch):
    monkeypatch.setattr(prefixes, "_DISK_BYTES", 2 * ONE_PREFIX)
    assert [ask(letter)[0] for letter in "ABACAB"] == [False, False, True, False, True, False]
    assert len(saved(factwalk_home)) == 2


@pytest.mark.parametrize("length", [0, 50, 5000])
def test_a_damaged_prefix_is_read_again_and_replaced(ask, factwalk_home, length):
    _, expected = ask()
    (file,) = saved(factwalk_home)
    file.write_bytes(file.read_bytes()[:length])
    assert [ask(), ask()] == [(False, expected), (True, expected)]


def test_nothing_is_saved_outside_a_question_to_a_graph(tiny, tmp_path, factwalk_home):
    tiny.write(kind("A"), 1)
    assert saved(tmp_path) == saved(factwalk_home) == []
