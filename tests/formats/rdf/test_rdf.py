import json
from random import Random

import pytest

from factwalk.formats.rdf import reader
from factwalk.formats.rdf.iris import JSON_LD_START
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
    content = PREFIXES + "<#me> :p [ :q _:x ], [], _:y ."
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
        (":a :p <<( :b :q 1 )>> .", "RDF-star"),
        ("", "no nodes and no facts"),
    ],
)
def test_refusals(files, body, message):
    assert message in files.refusal(PREFIXES + body)


RDF_XML = """<?xml version="1.0" encoding="{encoding}"?>
<!-- <graphml> -->
<!DOCTYPE rdf:RDF [ {entities} ]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://example.org/">
  <rdf:Description rdf:about="&e;a"><p>Köln</p></rdf:Description>
</rdf:RDF>"""
ENTITY = '<!ENTITY e "http://example.org/">'
A, P = "http://example.org/a", "http://example.org/p"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("g.nq", f'<{A}> <{P}> "Köln" <http://example.org/g> .'),
        ("g.trig", PREFIXES + ':g { :a :p "Köln" }'),
        ("g.jsonld", f'{{"@id": "{A}", "p": "Köln", "@context": {{"@vocab": "http://example.org/"}}}}'),
        ("g.rdf", RDF_XML.format(encoding="UTF-8", entities=ENTITY)),
        ("g.owl", RDF_XML.format(encoding="ISO-8859-1", entities=ENTITY).encode("latin-1")),
        ("g.rdf", RDF_XML.format(encoding="UTF-16", entities=ENTITY).encode("utf-16")),
    ],
    ids=lambda value: value if len(value) < 9 else "",
)
def test_each_syntax_is_known_by_its_name_and_by_its_content(files, name, content):
    assert files.facts(files.write(content, name)) == files.facts(content) == [(A, P, ("Köln", "text"))]


def test_json_ld_keeps_what_a_strict_reader_would_drop(files):
    facts = files.facts('{"@id": "Ada Lovelace", "born": 1815}')
    assert facts == [("Ada Lovelace", "born", ("1815", "number"))]


def test_schema_org_needs_no_network(files):
    event = {"@context": "https://schema.org", "id": A, "@type": "Event", "startDate": "2025-06-14T18:00"}
    assert {fact[1:] for fact in files.facts(json.dumps([event]))} == {
        ("http://schema.org/startDate", ("2025-06-14T18:00", "date")),
        ("http://www.w3.org/1999/02/22-rdf-syntax-ns#type", "http://schema.org/Event"),
    }


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("g.jsonld", '{"@context": ["context.jsonld"], "a": 1}', "fetches no context"),
        ("g.jsonld", '{"@context": {"@import": "context.jsonld"}, "a": 1}', "fetches no context"),
        ("g.jsonld", '{"@id": "x",\n"a": ', "line 2: this is not valid JSON"),
        ("g.jsonld", f'{{"{P}":' * 200 + "1" + "}" * 200, "nested beyond the limit"),
        ("g.jsonld", JSON_LD_START + f'{{"{P}":' * 200 + "1" + "}" * 200 + "]}", "nested beyond the limit"),
        ("g.rdf", RDF_XML.format(encoding="UTF-8", entities='<!ENTITY e SYSTEM "other.xml">'), "not fetched"),
        (
            "g.rdf",
            RDF_XML.format(encoding="UTF-8", entities=f'{ENTITY} <!ENTITY f "{"&e;" * 40}">'),
            "longer than",
        ),
        ("g.rdf", RDF_XML.format(encoding="UTF-8", entities=ENTITY)[:-11], "cut off"),
    ],
    ids=lambda value: value if len(value) < 30 else "",
)
def test_refusals_of_documents(files, name, content, message):
    assert message in files.refusal(files.write(content, name))


@pytest.mark.parametrize("quads", [False, True])
def test_the_fast_way_agrees_with_the_parser(files, quads, monkeypatch):
    random = Random(quads)
    pieces = [
        "a",
        "é",
        "e\u0301",
        "\U0001f600",
        " ",
        ".",
        ">",
        "\\n",
        '\\"',
        "\\\\",
        "\\u00e9",
        "\\U0001F600",
        "1",
    ]
    tags = ["", "@de", "@en-GB", f"^^<{XSD}integer>", f"^^<{XSD}string>"]

    def line():
        literal = f'"{"".join(random.choices(pieces, k=random.randrange(5)))}"{random.choice(tags)}'
        subject, end = random.choice([f"<{A}>", "_:b1"]), random.choice([f"<{A}é>", "_:b2", literal, literal])
        return random.choice([f"{subject} <{P}> {end}{f' <{A}>' * quads} .\n"] * 9 + ["# note\n", "\n"])

    path = files.write("".join(line() for _ in range(300)), "g.nq" if quads else "g.nt")
    fast = [record for record in files.records(path) if isinstance(record, FactRecord)]
    assert all(fact.line for fact in fast)
    monkeypatch.setattr(reader, "plain_statements", lambda *_, **__: None)
    assert [fact._replace(line=0) for fact in fast] == [
        r for r in files.records(path) if isinstance(r, FactRecord)
    ]
