import json

from factwalk.graphs.saved_facts import restored_fact, saved_fact
from factwalk.graphs.terms import Fact, Kind, Literal, Node, Relation

ADA = Node("q1", "Ada", ("person",))
QUALIFIERS = (("in", Node("q2", "Oslo")), ("since", Literal("1901", Kind.DATE)))
FACT = Fact(ADA, Relation("p7", "salary"), Literal("70", Kind.NUMBER), QUALIFIERS)


def test_a_fact_comes_back_whole():
    # Equality ignores names and types.
    assert repr(restored_fact(json.loads(json.dumps(saved_fact(FACT))))) == repr(FACT)
