import threading

import pytest

import factwalk
from factwalk import InputError, ServiceError
from factwalk.errors import Cancelled
from factwalk.researching import methods
from factwalk.researching.runs import RunOptions
from factwalk.researching.tree import investigate, view
from factwalk.researching.tree.steps import question_key
from factwalk.sources import Source, open_sources
from factwalk.tasks import Budget, open_run

TWO_HOPS = "Who is the spouse of the architect of Brightwater Mill?"


def test_a_child_uses_what_its_sibling_found(ask, run):
    answer = ask(TWO_HOPS)
    assert (answer.values, answer.grounded, answer.complete) == (["Paul Amsel"], True, True)
    assert [(c.title, c.quote) for c in answer.citations] == [
        ("Brightwater Mill", "The architect of Brightwater Mill was Ines Kovar."),
        ("Ines Kovar", "Her spouse was Paul Amsel."),
    ]
    tree = view(run)
    assert [(node["question"], node["answer"]) for node in tree["nodes"]] == [
        (TWO_HOPS, "Paul Amsel"),
        ("Who is the architect of Brightwater Mill?", "Ines Kovar"),
        ("Who is the spouse of Ines Kovar?", "Paul Amsel"),
    ]
    assert tree["budget"] == {"done": 3, "total": 8}
    assert tree["answer"] == answer.to_json()


def test_a_simple_question_is_read_once(ask, model, run):
    assert ask("When was Paul Amsel born?").values == ["1866"]
    assert (len(model.calls("reasoned")), len(view(run)["nodes"])) == (1, 1)


def test_a_larger_budget_goes_deeper_without_repeating_work(ask, model):
    short = ask(TWO_HOPS, budget=2)
    assert (short.grounded, short.complete) == (False, False)
    assert short.open_questions == ["Who is the spouse of Ines Kovar?"]
    model.asked.clear()
    assert ask(TWO_HOPS, budget=3).values == ["Paul Amsel"]
    [read] = model.calls("answer")
    assert read["request"].endswith("Who is the spouse of Ines Kovar?")
    model.asked.clear()
    assert (ask(TWO_HOPS).values, model.asked) == (["Paul Amsel"], [])


def test_a_limit_on_calls_stops_the_run_and_says_so(corpus, model, run):
    with open_sources(corpus()) as source:
        stopped = investigate(TWO_HOPS, source, model, RunOptions(run, Budget(model_calls=1)))
    assert (model.calls("answer"), stopped.complete, stopped.grounded) == ([], False, False)
    assert any("stopped before its end" in note for note in stopped.notes)


def test_an_answer_is_grounded_only_if_each_step_is(ask, model):
    model.doubts = ["Who is the architect of Brightwater Mill?"]
    answer = ask(TWO_HOPS)
    assert (answer.values, answer.grounded, answer.citations) == (["Paul Amsel"], False, [])


@pytest.mark.parametrize(
    "steps", [["Who built #2?", "Who wed #1?"], ["No idea.", "Sorry."], ["Who is {}?", "Who wed #1?"]]
)
def test_steps_that_cannot_be_followed_leave_the_question_whole(ask, model, run, steps):
    model.steps[TWO_HOPS], model.answers[TWO_HOPS] = steps, "Paul Amsel"
    assert (ask(TWO_HOPS).values, len(view(run)["nodes"])) == (["Paul Amsel"], 1)


def test_a_split_that_repeats_the_question_is_none(ask, model, run):
    model.steps[TWO_HOPS], model.answers[TWO_HOPS] = [TWO_HOPS, "What did #1 play?"], "Paul Amsel"
    assert (ask(TWO_HOPS).grounded, len(view(run)["nodes"])) == (True, 1)


def test_right_steps_of_a_wrong_split_are_not_grounded(ask, model):
    model.steps[TWO_HOPS] = ["Who is the architect of Brightwater Mill?", "When was #1 born?"]
    model.doubts = [f"{TWO_HOPS} Answer: 1871"]
    assert not ask(TWO_HOPS).grounded


def test_a_repeated_question_is_merged(ask, model, run):
    model.steps[TWO_HOPS] = [
        "Who is the architect of Brightwater Mill?",
        "Who was the architect of the Brightwater Mill?",
        "Who is the spouse of #2?",
    ]
    assert ask(TWO_HOPS).values == ["Paul Amsel"]
    nodes = view(run)["nodes"]
    [merged] = [node for node in nodes if node["status"] == "merged"]
    assert (merged["same_as"], merged["answer"]) == (nodes[1]["id"], "Ines Kovar")


def test_wordings_merge_but_roles_do_not():
    assert question_key("Which is the capital of Peru?") == question_key("Which was capital of PERU")
    assert question_key("Who taught Ada?") != question_key("Who did Ada teach?")
    assert question_key("When was Ada born?") != question_key("Where was Ada born?")


@pytest.mark.parametrize(("word", "winner"), [("first", "Paul Amsel"), ("last", "Ines Kovar")])
def test_code_compares_the_answers_of_two_sides(ask, model, word, winner):
    question = f"Who was born {word}, Ines Kovar or Paul Amsel?"
    model.steps[question] = ["When was Ines Kovar born?", "When was Paul Amsel born?"]
    model.answers[question], model.wants_most = "Ines Kovar", word == "last"
    answer = ask(question)
    assert answer.values == [winner]
    assert [c.quote for c in answer.citations] == [
        "Ines Kovar was born in 1871.",
        "Paul Amsel was born in 1866.",
    ]


def test_an_answer_that_is_in_no_passage_is_not_grounded(ask, model):
    model.answers["Who taught Paul Amsel?"] = "Clara Wieck"
    answer = ask("Who taught Paul Amsel?")
    assert (answer.values, answer.grounded, answer.citations) == (["Clara Wieck"], False, [])
    assert "not grounded" in answer.answer


def test_it_declines_what_the_sources_do_not_tell(ask):
    answer = ask("Who taught Paul Amsel?")
    assert (answer.values, answer.grounded, answer.citations) == ([], False, [])


def test_another_question_model_or_document_is_not_mixed_in(ask, model, corpus, run):
    ask(TWO_HOPS)
    before = view(run)
    with pytest.raises(InputError, match="another question"):
        ask("When was Paul Amsel born?")
    with pytest.raises(InputError, match="documents have changed"):
        ask(TWO_HOPS, docs=corpus(Voles="Voles dig."))
    model.name = "other"
    with pytest.raises(InputError, match=r"another model \(reader\)"):
        ask(TWO_HOPS)
    assert view(run) == before


def test_a_default_run_says_why_it_starts_over(corpus, model):
    first, heard = factwalk.research(TWO_HOPS, docs=corpus(), model=model), []
    second = factwalk.research(TWO_HOPS, docs=corpus(Voles="Voles dig."), model=model, progress=heard.append)
    assert first.run != second.run
    assert any("documents have changed" in progress.task for progress in heard)


class Flaky(Source):
    def __init__(self, inner):
        self.inner, self.failing = inner, "spouse of Ines"

    def search(self, query, limit=5):
        if self.failing and self.failing in query:
            raise ServiceError("The search server is down.")
        return self.inner.search(query, limit)


def test_a_failed_search_is_not_nothing_found_and_is_tried_again(corpus, model, run):
    with open_sources(corpus()) as inner:
        source = Flaky(inner)
        with pytest.raises(ServiceError, match=r"A search failed.*server is down"):
            investigate(TWO_HOPS, source, model, RunOptions(run))
        source.failing = None
        answer = investigate(TWO_HOPS, source, model, RunOptions(run))
    assert (answer.values, answer.complete, answer.notes) == (["Paul Amsel"], True, [])


def test_a_model_that_is_down_is_an_error(ask, model):
    model.down = True
    with pytest.raises(ServiceError, match="model is down"):
        ask(TWO_HOPS)


def test_a_cancelled_run_resumes(ask):
    cancel = threading.Event()
    with pytest.raises(Cancelled):
        ask(TWO_HOPS, cancel=cancel, progress=lambda progress: "1 result" in progress.task and cancel.set())
    assert ask(TWO_HOPS).values == ["Paul Amsel"]


def test_a_graph_is_asked_and_its_facts_are_cited(tmp_path, corpus, model, path_picker):
    model.steps["Who are the students of the architect of Brightwater Mill?"] = [
        "Who is the architect of Brightwater Mill?",
        "Who are the students of #1?",
    ]
    model = path_picker("student", other=model)
    graph = tmp_path / "people.tsv"
    graph.write_text(
        "Ines Kovar\tstudent\tRuth Bell\nInes Kovar\tstudent\tOtto Falk\nRuth Bell\tpet\tRex\n", "utf-8"
    )
    alone = factwalk.research("Who are the students of Ines Kovar?", graph=graph, model=model)
    assert sorted(alone.values) == ["Otto Falk", "Ruth Bell"]
    assert {(str(fact.relation), str(fact.object)) for fact in alone.evidence} == {
        ("student", "Ruth Bell"),
        ("student", "Otto Falk"),
    }
    mixed = factwalk.research(
        "Who are the students of the architect of Brightwater Mill?", docs=corpus(), graph=graph, model=model
    )
    assert sorted(mixed.values) == ["Otto Falk", "Ruth Bell"]
    assert len(mixed.evidence) == 2 and mixed.citations[0].title == "Brightwater Mill"


def test_both_methods_tell_what_they_read_and_cost(corpus, model):
    with open_sources(corpus()) as source:
        *remarks, tree = methods.research(TWO_HOPS, source, model)
        [single] = methods.rag("When was Paul Amsel born?", source, model)
    assert len(remarks) == 3
    assert (tree.values, single.values, tree.run) == (["Paul Amsel"], ["1866"], None)
    assert 0 < single.usage.model_calls == len(model.asked) - tree.usage.model_calls
    assert {passage.title for passage in tree.read} >= {"Brightwater Mill", "Ines Kovar"}
    assert "Otters" not in {passage.title for passage in single.read}


@pytest.mark.parametrize(
    ("field", "facts"),
    [
        ("brightwater mill | Architect", ["Brightwater Mill architect Ines Kovar"]),
        ("Holt Hall | architect", []),
        ("Brightwater Mill | name", []),
    ],
)
def test_an_answer_becomes_a_fact_about_what_the_question_names(ask, model, run, field, facts):
    question = "Who is the architect of Brightwater Mill?"
    model.fields[question] = field
    ask(question)
    with open_run(run) as graph:
        edges = [f for f in graph.facts() if f.is_edge]
        assert [f"{graph.get(f.subject)} {f.relation} {graph.get(f.object)}" for f in edges] == facts


def test_a_failed_unit_is_tried_again_unless_that_is_declined(ask, model):
    model.down = True
    with pytest.raises(ServiceError, match="down"):
        ask(TWO_HOPS)
    model.down = False
    with pytest.raises(ServiceError, match="down"):
        ask(TWO_HOPS, retry_failed=False)
    assert ask(TWO_HOPS).values == ["Paul Amsel"]
