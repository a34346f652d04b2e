import csv
import json
from random import Random
from xml.etree import ElementTree

import pyoxigraph as ox
import pytest

from factwalk.errors import InputError
from factwalk.formats.exporter import export_store
from factwalk.formats.imports.importer import import_files
from factwalk.graphs.plans import Direction
from factwalk.graphs.records import FactRecord, NodeRecord, Ref
from factwalk.graphs.store import Store
from factwalk.graphs.store.contents import contents
from factwalk.graphs.store.transaction import importing
from factwalk.graphs.terms import Kind, Literal

NAMES = ("g.graphml", "g.ttl", "g.nt.gz", "g.jsonld", "g.csv")
PIECES = [
    *("a", "B", "label", "labels", "name", "type", "id", "factwalk", "factwalk~", "urn:factwalk:node:", "_:"),
    *(
        "1984",
        "007",
        "true",
        "NA",
        "2020-01-01",
        "é",
        "e\u0301",
        "\U0001f600",
        "\u2028",
        "\x85",
        "\ufeff",
        "\uffff",
    ),
    *(
        "http://e.org/x",
        "%20",
        "]]>",
        "&amp;",
        "<SEP>",
        ":int",
        "[]",
        '["',
        "@id",
        *" \t\n\r\0\x07\"'\\,;:|<>().",
    ),
]
VALUES = {
    Kind.NUMBER: ["1", "-0", "1.50", "1e3", "+5", ".5", "1" * 30, "nan", "1_0"],
    Kind.DATE: ["1961", "-0044-03", "2020-02-30", "2020-01-01T10:00", "2020-01-01 10:00:00 UTC", "soon"],
    Kind.BOOLEAN: ["true", "false"],
}


def random_graph(random):
    def text(least=1):
        return "".join(random.choices(PIECES, k=random.randint(least, 3)))

    def value():
        kind = random.choice([Kind.TEXT, Kind.TEXT, *Kind])
        return Literal(text(0) if kind is Kind.TEXT else random.choice(VALUES[kind]), kind)

    nodes = [Ref(text(), random.random() < 0.4, random.choice("xy")) for _ in range(20)]
    words = [text() for _ in range(9)]
    for node in nodes:
        yield NodeRecord(node, tuple(dict.fromkeys(random.choices(words, k=random.randrange(3)))))
    for _ in range(60):
        qualifiers = tuple((random.choice(words), value()) for _ in range(random.choice([0, 0, 1, 3])))
        end = random.choice([value(), random.choice(nodes[:17])])
        tag = (
            random.choice(["", "", "@de"])
            if isinstance(end, Literal)
            and end.text.isalpha()
            and end.text.isascii()
            and end.kind is Kind.TEXT
            else ""
        )
        fact = FactRecord(
            random.choice(nodes[:17]), random.choice(words), end, qualifiers, 0, random.random() < 0.2, tag
        )
        yield fact
        if random.random() < 0.2:
            yield fact._replace(qualifiers=())


def stored(path, records):
    with importing(path, "s") as batch:
        batch.add("records", "1", records)
    return path


def everything(path):
    """As questions see it, and then what only an export does: local ids, languages, undirected edges."""
    with Store(path) as store:
        nodes = list(store.all_nodes())
        outward = {relation for relation, _ in store.relations(nodes)}
        facts = {fact for relation in outward for fact in store.follow(nodes, relation, Direction.OUT)}
        seen = {(f.subject, f.relation, f.object, frozenset(f.qualifiers)) for f in facts}
    with contents(path) as graph:
        finer = {
            about.node: {(*s[:4], tuple(t for t in s.tags if t.startswith("@"))) for s in statements}
            for about, statements in graph.describe()
        }
    return {node.id: node.types for node in nodes}, seen, finer


@pytest.mark.parametrize("seed", range(6))
def test_importing_an_export_gives_the_same_graph(tmp_path, seed, monkeypatch):
    monkeypatch.setattr("factwalk.formats.rdf.documents._CHARACTERS_AT_ONCE", 1000)
    original = stored(tmp_path / "g.db", random_graph(Random(seed)))
    for name in NAMES:
        export_store(original, tmp_path / name)
        import_files([tmp_path / name], tmp_path / f"{name}.db")
        assert everything(tmp_path / f"{name}.db") == everything(original), name


@pytest.fixture
def films(tmp_path):
    film, ilsa = Ref("Casablanca"), Ref("Ingrid Bergman")
    records = [
        NodeRecord(film, ("Film", "Classic")),
        FactRecord(film, "year", Literal("1942", Kind.NUMBER)),
        FactRecord(film, "genre", Literal("drama")),
        FactRecord(film, "genre", Literal("war")),
        FactRecord(film, "motto", Literal("Spiel es"), tag="@de"),
        FactRecord(film, "starring", ilsa, (("role", Literal("Ilsa")),)),
    ]
    return stored(tmp_path / "films.db", records)


def test_other_tools_see_an_ordinary_graph(films, tmp_path):
    for name in ("g.graphml", "g.ttl", "g.jsonld", "g.csv"):
        export_store(films, tmp_path / name)

    root = ElementTree.parse(tmp_path / "g.graphml").getroot()
    keys = {key.get("id"): (key.get("attr.name"), key.get("attr.type")) for key in root.iterfind("{*}key")}
    data = {keys[data.get("key")]: data.text for data in root.iterfind(".//{*}data")}
    assert data[("year", "long")] == "1942"
    assert [data[name, "string"] for name in ("labels", "label", "role")] == [
        ":Film:Classic",
        "starring",
        "Ilsa",
    ]

    [film, _], [edge] = (
        csv.DictReader((tmp_path / name).read_text("utf-8").splitlines()) for name in ("g.csv", "g.edges.csv")
    )
    assert (film[":LABEL"], film["year:long"], film["genre:string[]"]) == (
        "Film;Classic",
        "1942",
        "drama;war",
    )
    assert (edge[":END_ID"], edge[":TYPE"], edge["role:string"]) == ("Ingrid Bergman", "starring", "Ilsa")

    assert json.loads((tmp_path / "g.jsonld").read_bytes())["@graph"]
    turtle, json_ld = (set(ox.parse(path=tmp_path / name)) for name in ("g.ttl", "g.jsonld"))
    assert turtle == json_ld
    assert ox.Literal(1942) in {quad.object for quad in turtle}


def test_rdf_comes_back_in_any_order(films, tmp_path):
    export_store(films, out := tmp_path / "g.nt")
    lines = out.read_bytes().splitlines(keepends=True)
    Random(0).shuffle(lines)
    out.write_bytes(b"".join(lines))
    import_files([out], tmp_path / "back.db")
    assert everything(tmp_path / "back.db")[1:] == everything(films)[1:]


def test_a_corrected_cell_wins_and_a_spoilt_one_is_refused(films, tmp_path):
    export_store(films, out := tmp_path / "g.csv")
    out.write_bytes(out.read_bytes().replace(b",Spiel es", b",Play it"))
    import_files([out], tmp_path / "back.db")
    with Store(tmp_path / "back.db") as store:
        assert (len(store.search("play")), len(store.search("spiel"))) == (1, 0)
    out.write_bytes(out.read_bytes().replace(b'""text""', b"1"))
    with pytest.raises(InputError, match="line 2: the factwalk cell"):
        import_files([out], tmp_path / "back.db")


@pytest.mark.parametrize("name", NAMES)
def test_a_graph_without_edges(tmp_path, name):
    original = stored(tmp_path / "g.db", [NodeRecord(Ref("alone"))])
    import_files(export_store(original, tmp_path / name).files, tmp_path / "back.db")
    assert everything(tmp_path / "back.db") == everything(original)
