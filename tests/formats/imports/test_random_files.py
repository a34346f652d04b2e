"""Seeded properties: what a standard writer saves is read back, and damage never escapes as a crash."""

import csv
import gzip
import io
import random
from xml.etree import ElementTree

import pyoxigraph as ox
import pytest

from factwalk.errors import InputError

PIECES = ["Zoë", "NA", "1984", "007", ",", ";", "|", "\t", '"', "'", "\n", " ", "<&>", "€", "\\", "#", "a"]


def random_text(rng):
    return "x" + "".join(rng.choices(PIECES, k=rng.randint(0, 4))) + "y"


def random_graph(rng):
    names = list(dict.fromkeys(random_text(rng) for _ in range(rng.randint(1, 8))))
    sizes = {name: str(rng.randint(-50, 5000)) for name in names}
    edges = [(rng.choice(names), rng.choice(["knows", "part of"]), rng.choice(names)) for _ in range(12)]
    return sizes, edges


def table(rng, rows):
    text = io.StringIO()
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    writer = csv.writer(text, delimiter=rng.choice(",;|\t"), quoting=quoting, lineterminator="\n")
    padding = [""] * rng.randint(0, 2)
    for row in rows:
        writer.writerow([*row, *padding])
        if rng.random() < 0.1:
            writer.writerow([""] * rng.choice([0, len(row)]))
    return text.getvalue()


def as_triples(rng, sizes, edges):
    header = rng.choice([[], [("Subject", "Relation", "Object")]])
    return [table(rng, [*header, *edges, *((name, "size", size) for name, size in sizes.items())])]


def as_tables(rng, sizes, edges):
    nodes, links = rng.choice(
        [
            (("~id", "size"), ("~from", "~label", "~to")),
            ((":ID", "size:int"), (":START_ID", ":TYPE", ":END_ID")),
        ]
    )
    return rng.sample([table(rng, [nodes, *sizes.items()]), table(rng, [links, *edges])], 2)


def as_graphml(rng, sizes, edges):
    add, root = ElementTree.SubElement, ElementTree.Element("graphml")
    add(root, "key", {"id": "s", "for": "node", "attr.name": "size", "attr.type": "int"})
    graph = add(root, "graph")
    for name, size in sizes.items():
        add(add(graph, "node", id=name), "data", key="s").text = size
    for source, relation, target in edges:
        add(add(graph, "edge", source=source, target=target), "data", key="label").text = relation
    if rng.random() < 0.5:
        ElementTree.indent(root)
    return [ElementTree.tostring(root, "unicode")]


def as_rdf(rng, sizes, edges):
    triples = [
        ox.Triple(ox.BlankNode("b"), ox.NamedNode("http://e.org/p"), ox.Literal(name)) for name in sizes
    ]
    return [ox.serialize(triples, format=rng.choice([ox.RdfFormat.TURTLE, ox.RdfFormat.N_TRIPLES])).decode()]


def saved(rng, text):
    content = text.replace("\n", rng.choice(["\n", "\r\n"])).encode(
        rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
    )
    return gzip.compress(content) if rng.random() < 0.3 else content


@pytest.mark.parametrize("write", [as_triples, as_tables, as_graphml, as_rdf])
def test_a_saved_graph_is_read_back(files, write):
    for seed in range(100):
        rng = random.Random(seed)
        sizes, edges = random_graph(rng)
        expected = [*edges, *((name, "size", (size, "number")) for name, size in sizes.items())]
        if write is as_rdf:
            expected = [("_:b", "http://e.org/p", (name, "text")) for name in sizes]
        facts = files.facts(*(saved(rng, text) for text in write(rng, sizes, edges)))
        assert sorted(facts, key=repr) == sorted(expected, key=repr), f"seed {seed}"


@pytest.mark.parametrize("write", [as_triples, as_tables, as_graphml, as_rdf])
def test_a_damaged_file_is_read_or_refused_by_name(files, write):
    refusals = []
    for seed in range(100):
        rng = random.Random(seed)
        content, *others = (saved(rng, text) for text in write(rng, *random_graph(rng)))
        at = rng.randrange(len(content))
        damaged = content[:at] + rng.choice([b"", rng.randbytes(2) + content[at + 1 :], content[at + 5 :]])
        try:
            files.records(damaged, *others)
        except InputError as error:
            refusals.append(str(error))
    assert len(refusals) > 30
    assert all(refusal.startswith(str(files.folder)) for refusal in refusals)


def test_graphml_cut_anywhere_is_refused(files):
    rng = random.Random(0)
    content = as_graphml(rng, *random_graph(rng))[0].encode()
    for length in rng.sample(range(len(content)), 100):
        files.refusal(files.write(content[:length], "cut.graphml"))
