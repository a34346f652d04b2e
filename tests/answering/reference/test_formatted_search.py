import pytest

from factwalk.answering.question import Question
from factwalk.answering.reference import formatog, formatog_with_context
from factwalk.answering.reference.prompts import JUDGE_TRIPLES
from factwalk.answering.reference.trail import Trail
from factwalk.events import Offered
from factwalk.models.base import Prompt
from factwalk.testing import ScriptedModel

LIGHT = ["Skerry Light"]
NOT_YET = {"sufficient": False, "machine_answer": [], "human_answer": ""}


def picks(*rows):
    return {"picks": list(rows)}


def enough(*values, sentence="There it is."):
    return {"sufficient": True, "machine_answer": list(values), "human_answer": sentence}


def test_the_model_finds_its_seeds_and_short_lists_need_no_call(ask):
    replies = [{"terms": ["skerry light"]}, picks("Skerry Light | HAS_KEEPER"), NOT_YET, enough("tromso")]
    answer, _, prompts = ask(formatog, "Where was its keeper born?", replies)
    assert (answer.values, answer.answer, answer.grounded) == (["Tromsø"], "There it is.", True)
    assert "Ingrid Holm | since: 1961" in prompts[-1].user
    assert all(part in prompts[1].system for part in ("Role:", "Task:", "Constraints:", "Schema:"))


def test_a_pick_that_was_not_offered_is_counted_and_asked_for_again(ask):
    replies = [picks("Skerry Light | owner"), picks("Skerry Light | colour"), enough("white")]
    answer, _, _ = ask(formatog, "What colour is it?", replies, LIGHT)
    assert (answer.values, answer.grounded, answer.usage.instruction_errors) == (["white"], True, 1)


def test_evidence_keeps_its_stored_direction(ask):
    answer, _, _ = ask(formatog, "What does she keep?", [enough("Skerry Light")], ["Ingrid Holm"])
    assert answer.plan == "Ingrid Holm ← HAS_KEEPER"
    assert ("Skerry Light", "Ingrid Holm") in [(str(f.subject), str(f.object)) for f in answer.evidence]


@pytest.mark.parametrize("length", [60, 1000])
def test_a_long_text_is_read_whole_and_comes_back_whole(ask, long_text, length):
    replies = [picks("Skerry Light | history"), enough(long_text[:length], sentence=long_text)]
    answer, _, prompts = ask(formatog, "What is its story?", replies, LIGHT)
    assert long_text in prompts[-1].user and answer.values == [long_text]


def test_a_hub_is_shortlisted_by_the_question_and_says_so(ask):
    replies = [picks("Puffin | moored_at | Great Harbour"), enough("yes")]
    answer, events, _ = ask(formatog, "Is Puffin there?", replies, ["Great Harbour"])
    offered = [event for event in events if isinstance(event, Offered)][-1]
    assert len(offered.options) < 100 and offered.options[0].text.startswith("Puffin")
    assert answer.grounded and not answer.complete and "did not fit" in answer.notes[0]


@pytest.mark.parametrize(
    ("replies", "errors"),
    [
        ([picks("Skerry Light | owner")] * 2, 2),
        (["not JSON", "{}"], 2),
        ([picks("Skerry Light | height"), enough(sentence="")], 1),
    ],
)
def test_an_instruction_error_ends_in_a_marked_answer_from_memory(ask, replies, errors):
    answer, _, _ = ask(formatog, "Who owns it?", [*replies, "the state"], LIGHT)
    assert (answer.values, answer.grounded, answer.usage.instruction_errors) == (["the state"], False, errors)


@pytest.mark.parametrize(
    ("said", "values", "grounded"),
    [
        ("The tower is painted white all over", ["white"], True),
        ("white, 31", ["31", "white"], True),
        ("Yes, it is.", ["yes"], True),
        ("2", ["2"], True),
        ("1850", ["1850"], False),
        ("white gold", ["white gold"], False),
    ],
)
def test_only_what_the_triples_bear_out_is_grounded(ask, said, values, grounded):
    replies = [picks("Skerry Light | height", "Skerry Light | colour"), enough(said)]
    answer, _, _ = ask(formatog, "What is it like?", replies, LIGHT)
    assert (answer.values, answer.grounded, bool(answer.evidence)) == (values, grounded, grounded)


def test_strict_drops_a_value_from_memory(ask):
    replies = [picks("Skerry Light | colour"), enough("white", "red", sentence="White and red.")]
    answer, _, _ = ask(formatog, "Which colours?", replies, LIGHT, strict=True)
    assert (answer.values, answer.answer) == (["white"], "white")


def test_search_terms_without_hits_decline_under_strict(ask):
    answer, _, _ = ask(formatog, "Who is Zzyzx?", [{"terms": ["Zzyzx"]}], strict=True)
    assert not answer.values and not answer.grounded


def test_a_verdict_that_draws_on_memory_does_not_end_the_search(ask):
    early = enough("Ingrid Holm", sentence="She was born in Bergen.")
    replies = [picks("Skerry Light | HAS_KEEPER"), early, enough("Tromsø", sentence="It was in 1930.")]
    answer, _, _ = ask(formatog, "Where was its keeper born?", replies, LIGHT, depth=2)
    assert (answer.values, answer.answer, answer.grounded) == (["Tromsø"], "Tromsø", True)


@pytest.mark.parametrize(("method", "remembered"), [(formatog, 0), (formatog_with_context, 2)])
def test_only_with_context_does_a_call_see_the_earlier_ones(ask, method, remembered):
    replies = [picks("Skerry Light | HAS_KEEPER"), NOT_YET, enough("Tromsø")]
    answer, _, prompts = ask(method, "Where was its keeper born?", replies, LIGHT)
    earlier = prompts[-1].examples[len(JUDGE_TRIPLES.examples) :]
    assert answer.grounded and [request for request, _ in earlier] == [p.user for p in prompts[:remembered]]
    assert all("So it seems." in reply for _, reply in earlier)


def test_the_oldest_context_goes_when_there_is_no_room(graph):
    model = ScriptedModel(lambda prompt: {"reason": "", "terms": []})
    model.context_size = 1000
    trail = Trail(Question("Why?"), graph, model, exchanges=[("old " * 600, "a"), ("new", "b")])
    trail.fill(Prompt("Why?"), {"type": "object"}, 100)
    assert model.prompts[0].examples == (("new", "b"),)
