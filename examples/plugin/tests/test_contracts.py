"""factwalk's own suites, run on this package through its entry points. Install it first."""

import json

import pytest

import factwalk
from factwalk.graphs.terms import Node
from factwalk.testing.graph_contract import GraphContract
from factwalk.testing.model_contract import ModelContract


class TestJsonGraph(GraphContract):
    has_qualifiers = False

    @pytest.fixture
    def make_graph(self, tmp_path):
        def end(term):
            return [term.id] if isinstance(term, Node) else [term.text, term.kind]

        def make(facts, nodes):
            data = {
                "nodes": [{"id": node.id, "name": node.name, "types": node.types} for node in nodes],
                "facts": [[fact.subject.id, fact.relation.id, *end(fact.object)] for fact in facts],
            }
            (tmp_path / "graph.json").write_text(json.dumps(data), encoding="utf-8")
            return factwalk.open_graph(f"json:{tmp_path / 'graph.json'}")

        return make


class TestOverlapModel(ModelContract):
    @pytest.fixture(scope="class")
    def model(self):
        with factwalk.open_model("overlap:toy") as model:
            yield model
