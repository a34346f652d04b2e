"""One small graph, as each tool writes it, and seeded properties of those readers."""

import csv
import io
import json
import random
import sys
from xml.etree import ElementTree

import pyarrow
import pyarrow.parquet
import pytest

from factwalk.errors import InputError
from factwalk.formats.imports.importer import import_files
from factwalk.graphs.records import FactRecord, NodeRecord, Ref

PIECES = ["Zoë", "NA", "1984", ",", ";", "|", '"', "'", "\n", " ", "<&>", "€", "\\", "[", "a"]


def random_graph(rng):
    """Nodes as (id, label, size), and edges as (source, relation, target, weight, undirected)."""
    nodes = [
        (str(n), "x" + "".join(rng.choices(PIECES, k=rng.randint(0, 4))) + f"y{n}", rng.randint(-9, 5000))
        for n in range(rng.randint(2, 6))
    ]
    edges = [
        (
            rng.choice(nodes)[0],
            rng.choice(["knows", "part of"]),
            rng.choice(nodes)[0],
            n + 0.5,
            rng.random() < 0.5,
        )
        for n in range(rng.randint(1, 6))
    ]
    return nodes, edges


def table(rng, rows):
    text = io.StringIO()
    csv.writer(text, delimiter=rng.choice(",;\t"), lineterminator="\n").writerows(rows)
    return text.getvalue()


def as_gephi(rng, nodes, edges):
    links = [
        (s, t, "Undirected" if both else "Directed", n, r, "", w)
        for n, (s, r, t, w, both) in enumerate(edges)
    ]
    return [
        table(rng, [("Source", "Target", "Type", "Id", "Label", "timeset", "Weight"), *links]),
        table(rng, [("Id", "Label", "timeset", "size"), *((n, label, "", size) for n, label, size in nodes)]),
    ]


def as_gexf(rng, nodes, edges):
    add, root = ElementTree.SubElement, ElementTree.Element("gexf", xmlns="http://gexf.net/1.3")
    graph = add(root, "graph", defaultedgetype="directed")
    add(add(graph, "attributes", {"class": "node"}), "attribute", id="0", title="size", type="long")
    parent = add(graph, "nodes")
    for node, label, size in nodes:
        values = add(add(parent, "node", id=node, label=label), "attvalues")
        add(values, "attvalue", {"for": "0", "value": str(size)})
    parent = add(graph, "edges")
    for source, relation, target, weight, both in edges:
        edge = add(parent, "edge", source=source, target=target, label=relation, weight=str(weight))
        edge.attrib.update({"type": "undirected"} if both else {})
    return [ElementTree.tostring(root, "unicode")]


def as_node_link(rng, nodes, edges):
    wrap = rng.choice([dict, lambda item: {"data": item}])
    items = [wrap({"id": int(node), "label": label, "size": size}) for node, label, size in nodes]
    links = [
        wrap({"source": int(s), "target": int(t), "relation": r, "weight": w, "directed": not both, "key": 0})
        for s, r, t, w, both in edges
    ]
    return [
        json.dumps({"directed": True, "graph": {}, "nodes": items, rng.choice(["links", "edges"]): links})
    ]


def as_apoc_json(rng, nodes, edges):
    items = [
        {"type": "node", "id": n, "properties": {"label": label, "size": size}} for n, label, size in nodes
    ]
    links = [
        {
            "type": "relationship",
            "label": r,
            "properties": {"weight": w},
            "start": {"id": s},
            "end": {"id": t},
        }
        for s, r, t, w, _ in edges
    ]
    forms = ["\n".join(map(json.dumps, items + links)), items + links, {"nodes": items, "rels": links}]
    return [form if isinstance(form := rng.choice(forms), str) else json.dumps(form)]


def as_apoc_csv(rng, nodes, edges):
    header = ("_id", "_labels", "label", "size", "_start", "_end", "_type", "weight")
    items = [(node, ":Thing", label, size, "", "", "", "") for node, label, size in nodes]
    return [table(rng, [header, *items, *(("", "", "", "", s, t, r, w) for s, r, t, w, _ in edges)])]


WRITERS = [as_gephi, as_gexf, as_node_link, as_apoc_json, as_apoc_csv]


def saved(rng, text):
    return text.replace("\n", rng.choice(["\n", "\r\n"])).encode(
        rng.choice(["utf-8-sig", "utf-16", "cp1252"])
    )


@pytest.mark.parametrize("write", WRITERS)
def test_a_saved_graph_is_read_back_by_its_content_alone(files, write):
    for seed in range(40):
        rng = random.Random(seed)
        nodes, edges = random_graph(rng)
        records = files.records(*(saved(rng, text) for text in write(rng, nodes, edges)))
        declared = {r.ref: r.ref.id for r in records if isinstance(r, NodeRecord)}
        facts = [r for r in records if isinstance(r, FactRecord)]
        values = {(declared[f.subject], f.relation): f.object for f in facts if not isinstance(f.object, Ref)}
        found = [(n, values[n, "label"].text, values[n, "size"].magnitude) for n in declared.values()]
        assert found == nodes, f"seed {seed}"
        links = [
            (
                declared[f.subject],
                f.relation,
                declared[f.object],
                *(v.magnitude for _, v in f.qualifiers),
                f.undirected,
            )
            for f in facts
            if isinstance(f.object, Ref)
        ]
        assert links == [(*edge[:4], edge[4] and "apoc" not in write.__name__) for edge in edges], (
            f"seed {seed}"
        )


@pytest.mark.parametrize("write", WRITERS)
def test_a_damaged_graph_is_read_or_refused_by_name(files, write):
    refusals = []
    for seed in range(60):
        rng = random.Random(seed)
        content, *others = (text.encode() for text in write(rng, *random_graph(rng)))
        at = rng.randrange(len(content))
        rest = rng.choice([b"", rng.choice([b"[", b'"', b"7"]) + content[at + 1 :], content[at + 5 :]])
        try:
            files.records(content[:at] + rest, *others)
        except InputError as error:
            refusals.append(str(error))
    assert len(refusals) > 15
    assert all(refusal.startswith(str(files.folder)) for refusal in refusals)


def test_an_undirected_edge_counts_once_and_an_undeclared_end_is_reported(files):
    edges = "Source,Target,Type\n1,2,Undirected\n2,1,Undirected\n1,9,Directed\n"
    added = import_files(files.tables(nodes="Id,Label\n1,Ada\n2,Bo\n", edges=edges), files.folder / "g.db")
    assert (added.edges, added.undeclared.examples) == (2, (("9", "edges.csv", 4),))


def test_gephis_edges_alone_join_names(files):
    (edge,) = files.records("Source,Target,Type\nAda,Bo,Undirected\n")
    assert (edge.subject, edge.relation, edge.object, edge.undirected) == (
        Ref("Ada"),
        "related to",
        Ref("Bo"),
        True,
    )


def test_gexf_defaults_and_lists(files):
    content = """<gexf><graph><attributes class="node">
      <attribute id="0" title="tags" type="liststring"/>
      <attribute id="1" title="frog" type="boolean"><default>true</default></attribute></attributes>
      <nodes><node id="a"><attvalues><attvalue for="0" value="x|y"/></attvalues></node></nodes>
      <edges><edge source="a" target="a"/></edges></graph></gexf>"""
    assert [fact[2] for fact in files.facts(content)] == [
        ("true", "boolean"),
        ("x", "text"),
        ("y", "text"),
        "a",
    ]
    assert files.records(content)[-1].undirected


@pytest.mark.parametrize(
    "content",
    [
        '{"directed": true, "nodes": [{"id": "a"}, {"id": "b"}], "adjacency": [[{"id": "b"}], []]}',
        '{"elements": [{"data": {"id": "a"}}, {"data": {"id": "ab", "source": "a", "target": "b"}}]}',
    ],
)
def test_adjacency_lists_and_cytoscapes_one_list(files, content):
    assert files.facts(content) == [("a", "related to", "b")]


def test_d3_links_give_positions(files):
    content = '{"nodes": [{"name": "Ada"}, {"name": "Bo"}], "links": [{"source": 1, "target": 0}]}'
    assert files.edges(content) == [("Bo", "related to", "Ada")]


@pytest.mark.parametrize(
    "content",
    [
        '{"type":"node","id":"0","labels":["User","Admin"],"properties":{"kids":["Sam","Al"]}}',
        '"_id","_labels","kids"\n"0",":User:Admin","[""Sam"",""Al""]"\n',
    ],
)
def test_apocs_labels_and_lists(files, content):
    assert files.types(content) == {"0": ("User", "Admin")}
    assert files.values("kids", content) == [("Sam", "text"), ("Al", "text")]


def test_lightrags_graphml(files):
    content = """<graphml><graph edgedefault="undirected"><node id="Ada"><data key="entity_id">Ada</data>
      <data key="entity_type">person</data><data key="source_id">c1&lt;SEP&gt;c2</data></node><node id="Bo"/>
      <edge source="Ada" target="Bo"><data key="description">Friends.&lt;SEP&gt;Rivals.</data></edge>
      </graph></graphml>"""
    assert files.types(content)["Ada"] == ("person",)
    assert files.edges(content) == [("Ada", "related to", "Bo", ("description", "Friends. Rivals.", "text"))]


@pytest.fixture
def graphrag(files):
    common = {"id": ["u1", "u2"], "human_readable_id": [0, 1], "text_unit_ids": [["t"], ["t"]]}
    tables = {
        "entities": {
            **common,
            "title": ["ADA", "BO"],
            "type": ["PERSON", ""],
            "description": ["A coder", ""],
        },
        "relationships": {
            **common,
            "source": ["ADA", "ADA"],
            "target": ["BO", "CY"],
            "description": ["Friends", "Rivals"],
            "weight": [8.0, 1.5],
        },
        "text_units": {"id": ["t"], "text": ["Ada met Bo."]},
    }
    folder = files.write('{"total_runtime": 3}', "output/stats.json").parent
    files.write('<graphml><graph><edge source="ADA" target="BO"/></graph></graphml>', "output/graph.graphml")
    for name, columns in tables.items():
        pyarrow.parquet.write_table(pyarrow.table(columns), folder / f"{name}.parquet")
    return folder


def test_graphrags_output_folder(files, graphrag):
    assert files.types(graphrag) == {"ADA": ("PERSON",), "BO": ()}
    assert files.facts(graphrag)[:2] == [
        ("ADA", "description", ("A coder", "text")),
        ("ADA", "related to", "BO", ("description", "Friends", "text"), ("weight", "8", "number")),
    ]
    assert files.records(graphrag)[-1].undirected
    assert "graph.graphml, text_units.parquet" in files.notices[-1]
    added = import_files([graphrag], files.folder / "g.db")
    assert (added.edges, added.undeclared.examples) == (2, (("CY", "relationships.parquet", 2),))


def test_parquet_without_pyarrow_gives_the_install_command(files, graphrag, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    assert "pip install 'factwalk[parquet]'" in files.refusal(graphrag / "entities.parquet")
