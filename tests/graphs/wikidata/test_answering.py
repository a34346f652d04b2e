import json

import pytest

import factwalk
from factwalk.models.base import Choice, Model

QUESTION = "What is the place of birth of the head of government of Lakeport?"


class Scripted(Model):
    """Takes the walk's first option, and the rows that have one of the wanted relations."""

    def __init__(self, term, relations, answer):
        self.term, self.relations, self.answer = term, list(relations), answer

    def choose(self, prompt, options):
        return Choice(0)

    def generate(self, prompt, max_tokens, schema):
        keys = schema["properties"] if schema else ()
        if "terms" in keys:
            reply = {"terms": [self.term]}
        elif "picks" in keys:
            rows = [
                line for line in prompt.user.splitlines() if " | " in line and not line.startswith("Rows")
            ]
            reply = {"picks": ([row for row in rows if self.relations[0] in row] or rows)[:1]}
        elif keys:
            self.relations.pop(0)
            reply = {"sufficient": not self.relations, "machine_answer": [self.answer], "human_answer": "So."}
        yield json.dumps({"reason": "So.", **reply}) if keys else "."


@pytest.mark.parametrize("method", ["walk", "formatog"])
def test_a_two_hop_question_is_answered_with_its_facts(wikibase, monkeypatch, method):
    monkeypatch.delenv("FACTWALK_WIKIDATA_API")
    graph = wikibase.open('wd:Q9 rdfs:label "Northgate"@en ; wdt:P6 wd:Q2 .')
    model = Scripted("Northgate", ["head of government", "place of birth"], "Lakeport")
    answer = factwalk.ask(QUESTION.replace("Lakeport", "Northgate"), graph=graph, model=model, method=method)
    assert (list(answer.values), answer.grounded) == (["Lakeport"], True)
    assert {"head of government", "place of birth"} <= {fact.relation.name for fact in answer.evidence}
    queries = [request.parameters["query"][0] for request in wikibase.endpoint.requests]
    assert len(queries) <= 15
    assert all("LIMIT" in query or "VALUES" in query for query in queries)


@pytest.mark.parametrize("method", ["walk", "formatog"])
def test_an_endpoint_that_fails_midway_fails_the_question(
    wikibase, oxigraph, web_server, monkeypatch, method
):
    def fail_at_the_steps(request):
        return (502, {}, "gone") if "?near" in request.parameters["query"][0] else oxigraph.relay(request)

    monkeypatch.delenv("FACTWALK_WIKIDATA_API")
    monkeypatch.setenv("FACTWALK_WIKIDATA_ENDPOINT", web_server(fail_at_the_steps).url)
    model = Scripted("Lakeport", ["head of government"], "")
    with pytest.raises(factwalk.ServiceError, match=r"Wikidata's query service .*HTTP 502"):
        factwalk.ask(QUESTION, graph=wikibase.open(), model=model, method=method)
