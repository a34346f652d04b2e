"""What graph files say in roundabout ways, and the bad items in them."""

import json

import pytest

from factwalk.formats.imports.importer import import_files
from factwalk.graphs.store import Store

PREFIXES = "".join(
    f"@prefix {prefix}: <{iri}> .\n"
    for prefix, iri in {
        "": "http://example.org/",
        "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
        "owl": "http://www.w3.org/2002/07/owl#",
        "xl": "http://www.w3.org/2008/05/skos-xl#",
        "xsd": "http://www.w3.org/2001/XMLSchema#",
        "wb": "http://wikiba.se/ontology#",
        **{f"p{way[:1]}": f"http://example.org/prop/{way}" for way in ("", "direct/", "statement/")},
        "pv": "http://example.org/prop/statement/value/",
    }.items()
)


def short(files, turtle):
    def local(part):
        return part.rpartition("/")[2].rpartition("#")[2] if isinstance(part, str) else part

    return [tuple(map(local, fact)) for fact in files.facts(files.write(PREFIXES + turtle, "g.ttl"))]


def stored(files, content, name):
    import_files([files.write(content, name)], files.folder / "s.db")
    return Store(files.folder / "s.db")


def test_a_list_gives_its_members_with_their_positions(files):
    assert short(files, ":route :stops (:kiel :oslo :kiel) ; :tolls () .") == [
        ("route", "stops", port, ("position", str(at), "number"))
        for at, port in enumerate(["kiel", "oslo", "kiel"], 1)
    ]


def test_a_list_without_an_end_stays_as_it_is(files):
    rdf = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
    assert len(short(files, f":a :p _:x . _:x <{rdf}first> 1 ; <{rdf}rest> _:x .")) == 3


def test_a_restriction_is_no_superclass(files):
    facts = short(
        files,
        ":Tug rdfs:subClassOf :Boat, [a owl:Restriction; owl:onProperty :tows; owl:allValuesFrom :Barge].",
    )
    assert facts == [
        ("Tug", "subClassOf", "Boat"),
        ("Tug", "tows", "Barge", ("restriction", "allValuesFrom", "text")),
    ]


def test_labels_are_found_wherever_they_are(files):
    turtle = ':k7 xl:prefLabel :x . :x xl:literalForm "rope"@en . :PilotBoat rdfs:label "Lotsenboot"@de .'
    with stored(files, PREFIXES + turtle, "g.ttl") as store:
        assert store.nodes(["http://example.org/k7"])[0].name == "rope"
        assert {store.search(text)[0].term.name for text in ("pilot boat", "PilotBoat")} == {"Lotsenboot"}


def test_a_deprecated_statement_goes_and_a_date_keeps_its_precision(files):
    day = '"1864-03-01T00:00:00Z"^^xsd:dateTime'
    facts = short(
        files,
        f""":Q1 pd:P5 {day} ; pd:P6 {day} ; p:P5 :s1 ; p:P7 :s2 .
        :s1 ps:P5 {day} ; pv:P5 :v . :v wb:timeValue {day} ; wb:timePrecision 10 .
        :s2 ps:P7 :Q2 ; wb:rank wb:DeprecatedRank .""",
    )
    assert [fact[2][0] for fact in facts[:2]] == ["1864-03", "1864-03-01T00:00:00Z"]
    assert not [fact for fact in facts if "P7" in fact]


def graphml(body, keys=""):
    return f'<graphml xmlns:y="y">{keys}<graph>{body}</graph></graphml>'


def test_a_node_with_an_opaque_id_is_named_by_whatever_holds_its_name(files):
    nodes = [
        {"id": f"x{n}f3", "first_name": f"f{n}", "vessel_name": name}
        for n, name in enumerate(["Tern", "Auk"])
    ]
    with stored(
        files, json.dumps({"nodes": [*nodes, {"id": "Kiel", "pilot_name": "Jon"}], "links": []}), "g.json"
    ) as store:
        assert [node.name for node in store.all_nodes()] == ["Tern", "Auk", "Kiel"]


def test_nan_is_no_value_and_a_group_has_the_label_that_it_shows(files):
    keys = '<key id="d" attr.name="draught" attr.type="double"/><key id="g" yfiles.type="nodegraphics"/>'
    looks = "".join(
        f"<y:GroupNode><y:NodeLabel>{text}</y:NodeLabel></y:GroupNode>" for text in ("Open", "Shut")
    )
    drawing = f'<data key="g"><y:Realizers active="1">{looks}</y:Realizers></data>'
    node = f'<node id="n0"><data key="d">NaN</data>{drawing}</node>'
    assert files.facts(graphml(node, keys)) == [("n0", "label", ("Shut", "text"))]


@pytest.mark.parametrize("identity", [lambda n: n, lambda n: {"low": n, "high": 0}])
def test_the_result_of_a_neo4j_query_is_its_graph(files, identity):
    def node(number, name):
        return {"identity": identity(number), "labels": ["Port"], "properties": {"name": name}}

    def leg(number, end):
        ends = {"start": identity(1), "end": identity(end)}
        return {"identity": identity(number), **ends, "type": "FERRY", "properties": {"hours": identity(9)}}

    kiel = node(1, "Kiel")
    path = {"segments": [{"start": kiel, "relationship": leg(2, 3), "end": node(3, "Oslo")}]}
    content = json.dumps(
        [{"a": kiel, "r": leg(1, 2), "b": node(2, "Riga")}, {"p": path}, {"again": [leg(1, 2)]}]
    )
    assert files.types(content) == dict.fromkeys("123", ("Port",))
    assert files.edges(content) == [("1", "FERRY", end, ("hours", "9", "number")) for end in "23"]


def test_an_address_in_triples_is_a_value_and_a_no_break_space_is_a_space(files):
    facts = files.facts("Old\xa0Quay|page|https://example.org/about\nOld Quay|lies\xa0in|Kiel\n")
    assert facts == [
        ("Old Quay", "page", ("https://example.org/about", "text")),
        ("Old Quay", "lies in", "Kiel"),
    ]


def test_a_tag_and_an_iri_that_other_readers_take_are_taken(files):
    assert len(short(files, ':a rdfs:label "x"@roa-tarantino ; :p <http://example.org/a|b> .')) == 2


@pytest.mark.parametrize(
    ("name", "whole", "good", "bad"),
    [
        ("g.nt", "{}", "<a:s> <a:p> <a:o{}> .\n", "<a:s> <a:p> oops .\n"),
        ("g.ttl", PREFIXES + "{}", ":s :p :o{} .\n", ":s no:p :o .\n"),
        ("g.csv", "subject,relation,object\n{}", "s,p,o{}\n", "s,,o\n"),
        ("g.csv", "subject,relation,object\n{}", "s,p,o{}\n", "s,p\n"),
        ("g.graphml", graphml("{}"), '<edge source="s" target="o{}"/>', '<edge source="s" target=""/>'),
        ("g.gexf", "<gexf><graph>{}</graph></gexf>", '<edge source="s" target="o{}"/>', '<edge source="s"/>'),
        ("g.json", '{{"nodes": [], "links": [{}[]]}}', '["s", "o{}"],', ""),
    ],
)
def test_a_bad_item_is_skipped_and_counted_but_a_file_of_them_is_refused(files, name, whole, good, bad):
    items = [good.format(1), bad, good.format(2), good.format(3)]
    assert len(files.edges(files.write(whole.format("".join(items)), name))) == 3
    assert "skipped 1 bad item" in files.notices[0]
    mostly_bad = whole.format((bad or "[],") * 4 + good.format(1))
    assert "more items are bad too" in files.refusal(files.write(mostly_bad, name))
