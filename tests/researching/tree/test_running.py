import threading

import pytest

import factwalk
from factwalk import InputError, ServiceError
from factwalk.errors import Cancelled
from factwalk.researching import methods
from factwalk.researching.runs import RunOptions
from factwalk.researching.tree import investigate, view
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


def test_an_established_answer_ends_the_run(ask, model):
    assert ask("When was Paul Amsel born?").values == ["1866"]
    assert len(model.asked) == 1


def test_a_larger_budget_goes_deeper_without_repeating_work(ask, model):
    short = ask(TWO_HOPS, budget=2)
    assert (short.grounded, short.complete) == (False, False)
    assert short.open_questions == ["Who is the spouse of Ines Kovar?"]
    before = len(model.asked)
    assert ask(TWO_HOPS, budget=3).values == ["Paul Amsel"]
    assert model.asked[before:] == [("Answer:", "Who is the spouse of Ines Kovar?")]
    assert ask(TWO_HOPS).values == ["Paul Amsel"]
    assert len(model.asked) == before + 1


def test_a_limit_on_calls_stops_the_run_and_says_so(corpus, model, run):
    with open_sources(corpus()) as source:
        stopped = investigate(TWO_HOPS, source, model, RunOptions(run, Budget(model_calls=1)))
    assert (len(model.asked), stopped.complete, stopped.grounded) == (1, False, False)
    assert any("stopped before its end" in note for note in stopped.notes)


def test_the_model_splits_what_the_rules_cannot(ask, model):
    question = "Whom did the Brightwater Mill designer marry?"
    model.lists[question] = "Who is the architect of Brightwater Mill?\n2. Who is the spouse of #1?"
    assert ask(question).values == ["Paul Amsel"]


def test_a_repeated_question_is_merged(ask, model, run):
    model.reading_budget = 1500  # so the model's split comes first, and then that of the rules
    model.lists[TWO_HOPS] = "Who was the architect of the Brightwater Mill?\n2. Who wed #1?"
    model.answers["Who was the architect of the Brightwater Mill?"] = "Ines Kovar"
    assert ask(TWO_HOPS).values == ["Paul Amsel"]
    nodes = view(run)["nodes"]
    [merged] = [node for node in nodes if node["status"] == "merged"]
    assert (merged["same_as"], merged["answer"]) == (nodes[1]["id"], "Ines Kovar")


def test_a_comparison_asks_about_each_side(ask):
    answer = ask("Who was born first, Ines Kovar or Paul Amsel?")
    assert answer.values == ["Paul Amsel"]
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
    with pytest.raises(InputError, match=r"another model \(script\)"):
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
        ask(TWO_HOPS, cancel=cancel, progress=lambda progress: progress.done == 1 and cancel.set())
    assert ask(TWO_HOPS).values == ["Paul Amsel"]


def test_a_graph_is_asked_and_its_facts_are_cited(tmp_path, corpus, model, path_picker):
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
    assert (tree.values, tree.usage.model_calls, tree.run) == (["Paul Amsel"], 3, None)
    assert (single.values, single.usage.model_calls) == (["1866"], 1)
    assert {passage.title for passage in tree.read} >= {"Brightwater Mill", "Ines Kovar"}
    assert "Otters" not in {passage.title for passage in single.read}


@pytest.mark.parametrize(
    ("question", "fact"),
    [
        ("Who designed Brightwater Mill?", "Ines Kovar designed Brightwater Mill"),
        ("Which architect designed the Brightwater Mill?", "Ines Kovar designed Brightwater Mill"),
        ("Who is the architect of Brightwater Mill?", "Brightwater Mill architect Ines Kovar"),
    ],
)
def test_an_answer_becomes_a_fact_that_reads_the_right_way_round(ask, model, run, question, fact):
    model.answers[question] = "Ines Kovar"
    ask(question)
    with open_run(run) as graph:
        assert [
            f"{graph.get(f.subject)} {f.relation} {graph.get(f.object)}" for f in graph.facts() if f.is_edge
        ] == [fact]


def test_a_failed_unit_is_tried_again_unless_that_is_declined(ask, model):
    model.down = True
    with pytest.raises(ServiceError, match="down"):
        ask(TWO_HOPS)
    model.down = False
    with pytest.raises(ServiceError, match="down"):
        ask(TWO_HOPS, retry_failed=False)
    assert ask(TWO_HOPS).values == ["Paul Amsel"]
