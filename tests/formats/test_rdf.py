import pytest

from factwalk.graphs.records import FactRecord, Ref

XSD = "http://www.w3.org/2001/XMLSchema#"
PREFIXES = f"@prefix : <http://example.org/> .\n@prefix xsd: <{XSD}> .\n"


@pytest.mark.parametrize(
    ("written", "text", "kind", "tag"),
    [
        ('"1984"', "1984", "text", ""),
        ('"Köln"@de', "Köln", "text", "@de"),
        ("1.50", "1.50", "number", XSD + "decimal"),
        ('"1815"^^xsd:gYear', "1815", "date", XSD + "gYear"),
        ('"1"^^xsd:boolean', "true", "boolean", XSD + "boolean"),
        ('"many"^^xsd:integer', "many", "text", XSD + "integer"),
        ('"5"^^:own', "5", "text", "http://example.org/own"),
    ],
)
def test_literals(files, written, text, kind, tag):
    (fact,) = files.records(f"{PREFIXES}:a :p {written} .")
    assert (fact.object.text, fact.object.kind, fact.tag) == (text, kind, tag)


def test_n_triples_are_known_by_content(files):
    (fact,) = files.records("# dump\n<http://e.org/a>\t<http://e.org/p>\t<http://e.org/b> .\n")
    assert fact[:3] == (Ref("http://e.org/a"), "http://e.org/p", Ref("http://e.org/b"))


def test_blank_nodes_and_relative_iris_are_local_and_the_same_on_every_read(files):
    content = PREFIXES + "<#me> :p [ :q _:x ], [], (1 2) ."
    records = files.records(content)
    assert records == files.records(content)
    facts = [record for record in records if isinstance(record, FactRecord)]
    assert all(fact.subject.local for fact in facts)
    assert len({fact.object for fact in facts if fact.subject.id == "#me"}) == 3


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (':a :p :b .\n:a :p "cut', "line 4: this is not valid Turtle"),
        (":a :p :b .\n:a :p :c", "line 4: this is not valid Turtle"),
        (":a other:p :b .", "line 3: this is not valid Turtle"),
        (":a :p :b {| :since 1 |} .", "RDF-star"),
        ("", "no nodes and no facts"),
    ],
)
def test_refusals(files, body, message):
    assert message in files.refusal(PREFIXES + body)
