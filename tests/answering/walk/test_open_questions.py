import pytest


@pytest.mark.parametrize("question", ["Tell me about Marie Curie", "Who is Marie Curie?", "marie curie"])
def test_an_overview_gathers_the_facts_of_its_subject(ask, question):
    answer = ask(question)
    assert answer.grounded
    assert {"date of birth", "spouse", "award received"} <= {str(fact.relation) for fact in answer.evidence}
    assert all("Marie Curie" in (str(fact.subject), str(fact.object)) for fact in answer.evidence)


def test_an_overview_can_be_of_something_reached(ask):
    assert ask("Tell me about Barack Obama's mother").values == ["Ann Dunham"]


def test_only_sentences_that_keep_to_the_facts_are_kept(ask, model):
    model.reading_budget = 4000
    model.says = "Marie Curie was born in Warsaw. She was born in Berlin. "
    model.says += "She was not born in Warsaw. She loved skiing."
    assert ask("Tell me about Marie Curie").answer == "Marie Curie was born in Warsaw."


def test_a_connection_is_a_chain_of_facts(ask):
    answer = ask("How are Craig Robinson and Barack Obama related?")
    assert answer.values == ["Michelle Obama"]
    assert {str(fact.relation) for fact in answer.evidence} == {"sibling", "spouse"}
    assert "Michelle Obama" in answer.answer


def test_a_direct_connection_is_named_by_its_relation(ask):
    assert ask("How is Barack Obama related to Michelle Obama?").values == ["spouse"]


def test_sharing_a_type_is_no_connection(ask, model, triples):
    model.prefer = ["unknown"]
    graph = triples("Oak|type|Tree", "Elm|type|Tree")
    assert not ask("How are Oak and Elm related?", graph, strict=True).grounded
