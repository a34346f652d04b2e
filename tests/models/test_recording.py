import stat

import pytest

from factwalk.errors import InputError
from factwalk.metering import Meter, current_meter
from factwalk.models.base import CUT, Choice, Model, Prompt, Reply
from factwalk.models.profile import Profile
from factwalk.models.recording import RecordedModel


class Echo(Model):
    name, context_size = "echo", 999
    profile = Profile(weighs=True, reading_budget=77)
    calls = 0

    def generate(self, prompt, max_tokens, schema):
        self.calls += 1
        words = f"{prompt.user} {prompt.temperature}".split()
        current_meter().count_tokens(read=10, written=min(len(words), max_tokens))
        yield from ["true"] if schema else words[:max_tokens]
        if len(words) > max_tokens:
            yield CUT

    def choose(self, prompt, options):
        return Choice(1, (0.25, 0.75), 0.5)

    def weigh(self, prompts, text):
        return [[-len(prompt.user)] for prompt in prompts]

    def count_tokens(self, text):
        return len(text.split())


def every_call(model):
    prompt = Prompt("a b")
    with Meter().running() as meter:
        results = (
            list(model.stream(prompt)),
            model.write(prompt, 1),
            model.fill(prompt, {"type": "boolean"}),
            model.choose(prompt, ["x", "y"]),
            model.sample(prompt, [0, 1]),
            model.weigh([prompt, Prompt("c")], "text"),
            model.count_tokens("one two three"),
        )
    usage = meter.usage
    return results, usage.model_calls, usage.output_tokens, model.name, model.context_size, model.profile


def test_a_replay_gives_what_the_model_gave(tmp_path):
    expected = every_call(Echo())
    assert expected[0][1] == Reply("a", cut=True)
    assert every_call(RecordedModel(tmp_path / "replies", Echo())) == expected
    assert every_call(RecordedModel(tmp_path / "replies")) == expected
    assert stat.S_IMODE((tmp_path / "replies").stat().st_mode) == 0o600


def test_a_changed_prompt_names_the_command_that_records_it(tmp_path):
    RecordedModel(tmp_path / "replies", Echo()).write(Prompt("a"))
    with pytest.raises(InputError, match="Record it again with: make record"):
        RecordedModel(tmp_path / "replies", command="make record").write(Prompt("a", system="new"))


def test_the_model_is_opened_only_for_a_new_prompt(tmp_path):
    RecordedModel(tmp_path / "replies", Echo()).write(Prompt("a"))
    opened = []
    model = RecordedModel(tmp_path / "replies", lambda: opened.append(Echo()) or opened[0])
    model.write(Prompt("a"))
    assert not opened
    assert model.write(Prompt("b")) == model.write(Prompt("b")) == Reply("b0.0")
    assert opened[0].calls == 1


def test_another_model_does_not_get_these_replies(tmp_path):
    RecordedModel(tmp_path / "replies", Echo()).write(Prompt("a"))
    other = Echo()
    other.name = "other"
    RecordedModel(tmp_path / "replies", other).write(Prompt("a"))
    assert other.calls == 1


def test_a_line_cut_by_a_crash_costs_only_that_reply(tmp_path):
    path = tmp_path / "replies"
    model = RecordedModel(path, Echo())
    model.write(Prompt("a")), model.write(Prompt("b"))
    path.write_bytes(path.read_bytes()[:-9])
    RecordedModel(path, Echo()).write(Prompt("c"))
    assert [RecordedModel(path).write(Prompt(text)).text for text in "ac"] == ["a0.0", "c0.0"]


def test_a_file_of_something_else_is_left_alone(tmp_path):
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(InputError, match="not a file of recorded replies"):
        RecordedModel(tmp_path / "notes", Echo())
    assert (tmp_path / "notes").read_text() == "mine"
