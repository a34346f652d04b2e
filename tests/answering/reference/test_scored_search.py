from factwalk.answering.reference import tog
from factwalk.events import Chosen

KEEPER = ["{HAS_KEEPER (Score: 1.0)}", "{Yes}", "It is {ingrid holm}."]


def test_two_hops_with_no_call_for_a_single_candidate(ask):
    replies = ["{has keeper (Score: 1)}", "{No}", "{Yes}", "She was born in {Tromso}."]
    answer, _, _ = ask(tog, "Where was the keeper of Skerry Light born?", replies)
    assert (answer.values, answer.answer) == (["Tromsø"], "She was born in Tromso.")
    assert answer.grounded and answer.complete
    assert answer.plan == "Skerry Light → HAS_KEEPER → born_in"
    assert [str(fact.object) for fact in answer.evidence] == ["Ingrid Holm", "Tromsø"]
    assert answer.usage.instruction_errors == 0


def test_the_best_products_go_on_across_lists(ask):
    replies = [
        "{height (Score: 0.7)} {colour (Score: 0.3)}",
        "{Puffin (Score: 8)} {Boat number 1 of the fleet (Score: 2)}",
        "{Yes}",
        "{Puffin}",
    ]
    answer, events, _ = ask(tog, "Is Puffin there?", replies, ["Skerry Light", "Great Harbour"], width=2)
    kept = [event for event in events if isinstance(event, Chosen)][-1]
    assert [(option.text, option.score) for option in kept.options] == [
        ("Puffin | moored_at | Great Harbour", 0.8),
        ("Skerry Light | height | 31", 0.7),
    ]
    assert answer.grounded and not answer.complete and answer.notes


def test_unusable_scores_become_uniform_and_count_as_an_error(ask):
    answer, events, _ = ask(tog, "Which colour?", ["Hm.", "{Yes}", "{white}"], ["Skerry Light"])
    chosen = next(event for event in events if isinstance(event, Chosen))
    assert [option.score for option in chosen.options] == [0.25] * 3
    assert (answer.values, answer.usage.instruction_errors) == (["white"], 1)


def test_at_the_last_depth_the_answer_is_from_memory(ask):
    answer, _, _ = ask(tog, "Who?", [KEEPER[0], "{No}", "Nansen"], ["Skerry Light"], depth=1)
    assert answer.values == ["Nansen"] and not answer.grounded and not answer.evidence


def test_a_dead_end_under_strict_declines(ask):
    answer, _, _ = ask(tog, "Who?", ["{height (Score: 1)}", "{No}"], ["Skerry Light"], strict=True)
    assert not answer.values and "dead end" in answer.notes[0]


def test_a_follow_up_starts_from_the_last_answer(ask):
    first, _, _ = ask(tog, "Who keeps Skerry Light?", KEEPER)
    replies = ["{born_in (Score: 1)}", "{Yes}", "{Tromsø}"]
    answer, _, prompts = ask(tog, "Where was she born?", replies, width=1, history=(first,))
    assert answer.values == ["Tromsø"] and "Who keeps Skerry Light?" in prompts[0].user
