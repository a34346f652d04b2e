import pytest

from factwalk.formats.property_graphs import xml_stream


def graphml(body, keys="", direction="directed"):
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
        f'{keys}<graph edgedefault="{direction}">\n{body}</graph></graphml>\n'
    )


def key(id, owner, name, type="string", inner=""):
    return f'<key id="{id}" for="{owner}" attr.name="{name}" attr.type="{type}">{inner}</key>'


def test_typed_keys_and_defaults(files):
    keys = (
        key("d0", "node", "zip")
        + key("d1", "node", "age", "int", "<default>0</default>")
        + key("d2", "all", "born")
        + key("d3", "edge", "relation", inner="<default>knows</default>")
        + key("d4", "edge", "sure", "boolean")
    )
    body = (
        '<node id="a"><data key="d0">10115</data><data key="d1">36</data>'
        '<data key="d2">1815-12-10</data></node>'
        '<node id="b"><data key="d0"/></node><edge source="a" target="b"><data key="d4">True</data></edge>'
    )
    assert set(files.facts(graphml(body, keys))) == {
        ("a", "zip", ("10115", "text")),
        ("a", "age", ("36", "number")),
        ("a", "born", ("1815-12-10", "date")),
        ("b", "age", ("0", "number")),
        ("a", "knows", "b", ("sure", "true", "boolean")),
    }


def test_neo4j_export(files):
    keys = '<key id="label" for="edge" attr.name="label"/><key id="tags" for="node" attr.list="string"/>'
    body = (
        '<node id="n0" labels=":Person:Author"><data key="labels">:Person:Author</data>'
        '<data key="label">Ada</data><data key="age">36</data><data key="tags">["a","b"]</data></node>'
        '<edge source="n0" target="n0" label="CITES">'
        '<data key="label">CITES</data><data key="type">x</data></edge>'
    )
    assert files.types(graphml(body, keys)) == {"n0": ("Person", "Author")}
    assert files.facts(graphml(body, keys)) == [
        ("n0", "label", ("Ada", "text")),
        ("n0", "age", ("36", "number")),
        ("n0", "tags", ("a", "text")),
        ("n0", "tags", ("b", "text")),
        ("n0", "CITES", "n0", ("type", "x", "text")),
    ]


def test_graphrag_export(files):
    keys = key("t", "node", "entity_type") + key("s", "node", "source_id") + key("d", "all", "description")
    body = (
        """<node id='"ADA"'><data key="t">"PERSON"</data><data key="s">c1</data>"""
        '<data key="d">"A writer."&lt;SEP&gt;"A writer."&lt;SEP&gt;"A countess."</data></node>'
        """<edge source='"ADA"' target='"MARY"'><data key="d">"Taught."&lt;SEP&gt;"Met."</data></edge>"""
    )
    content = graphml(body, keys, "undirected")
    assert files.types(content) == {"ADA": ("PERSON",)}
    assert files.facts(content)[1:] == [
        ("ADA", "description", ("A writer.", "text")),
        ("ADA", "description", ("A countess.", "text")),
        ("ADA", "related to", "MARY", ("description", "Taught. Met.", "text")),
    ]


def test_yed_labels_and_nested_graphs(files):
    keys = '<key id="g" for="node" yfiles.type="nodegraphics"/>'
    drawing = '<data key="g"><y:Fill xmlns:y="y">red</y:Fill><y:NodeLabel>{}</y:NodeLabel></data>'
    inner = f'<graph><node id="n0::n0">{drawing.format("In")}</node></graph>'
    body = f'<node id="n0">{inner}{drawing.format("Out")}</node>'
    assert files.facts(graphml(body, keys)) == [
        ("n0::n0", "label", ("In", "text")),
        ("n0", "label", ("Out", "text")),
    ]


def test_direction_follows_the_graph_unless_the_edge_says_otherwise(files):
    body = '<edge source="a" target="b"/><edge source="a" target="b" directed="true"/>'
    assert [edge.undirected for edge in files.records(graphml(body, direction="undirected"))] == [True, False]


def test_serial_ids_are_local_and_names_are_global(files):
    ids = ["n0", "1", "node_12", "Ada Lovelace", "http://example.org/1"]
    records = files.records(graphml("".join(f'<node id="{id}"/>' for id in ids)))
    assert [record.ref.local for record in records] == [True, True, True, False, False]
    assert files.records(graphml('<node id="boss"><data key="name">Ada</data></node>'))[0].ref.local


def test_the_bytes_outrank_a_wrong_declaration(files):
    for encoding in ("cp1252", "utf-16"):
        assert files.types(graphml('<node id="Zoë"/>').encode(encoding)) == {"Zoë": ()}


def test_entities_are_never_expanded(files):
    secret = files.write("secret", "secret.txt")
    body = '<graphml><graph><node id="a"><data key="k">&e;</data></node></graph></graphml>'
    for doctype in (
        '[<!ENTITY e "text">]',
        f'[<!ENTITY e SYSTEM "{secret.as_uri()}">]',
        'SYSTEM "graph.dtd"',
    ):
        assert "entity 'e' is not expanded" in files.refusal(f"<!DOCTYPE graphml {doctype}>{body}")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (graphml('<node id="a"/>\n<node id="b"/>')[:-25], "line 5: the XML is cut off"),
        (graphml('<node id="a">\n</edge>'), "line 5: the XML is malformed (mismatched tag)"),
        (graphml("<node/>"), "line 4: the node has no id"),
        (graphml('<edge source="a"/>'), "line 4: the edge has no target"),
        (graphml("<hyperedge/>"), "<hyperedge> cannot be read"),
        (graphml("<x>" * 300), "nested beyond the limit of 200"),
        (graphml(""), "no nodes and no facts"),
        (graphml('<node id="a"><data key="k">x</data></node>', key("k", "node", "n", "int")), "not a number"),
        ('<?xml version="1.0"?><svg/>', "this XML is <svg>, not GraphML"),
    ],
    ids=lambda value: value[-30:],
)
def test_refusals(files, content, message):
    assert message in files.refusal(content)


def test_a_value_is_bounded_but_a_line_is_not(files, monkeypatch):
    monkeypatch.setattr(xml_stream, "MAX_LINE", 1000)
    monkeypatch.setattr(xml_stream, "_CHUNK", 100)
    assert len(files.records(graphml('<node id="a"/>' * 500))) == 500
    assert "limit of 1,000" in files.refusal(
        graphml(f'<node id="a"><data key="k">{"x" * 2000}</data></node>')
    )
