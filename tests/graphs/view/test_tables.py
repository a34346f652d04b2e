import gc
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from factwalk import open_graph
from factwalk.formats.imports.importer import import_files
from factwalk.graphs.memory import MemoryGraph
from factwalk.graphs.overlay import OverlaidGraph, Overlay
from factwalk.graphs.terms import Fact, Kind, Literal, Node, Relation
from factwalk.graphs.view import OverLimit, TableView, UnknownColumn, engine
from factwalk.metering import Meter

ADA, BO, CY = (Node(name.lower(), name, ("Rower",)) for name in ("Ada", "Bo", "Cy"))
DEE = Node("dee", "Dee", ("Rower", "Coach"))
WEIGHT = Relation("weightInKg")
FACTS = [
    *(Fact(rower, WEIGHT, Literal(kg, Kind.NUMBER)) for rower, kg in ((ADA, "9"), (BO, "70"), (CY, "80"))),
    Fact(DEE, WEIGHT, Literal("n/a")),
    Fact(ADA, Relation("born"), Literal("1961", Kind.DATE)),
    Fact(ADA, Relation("trained by"), DEE),
    Fact(ADA, Relation("knows"), BO),
    Fact(ADA, Relation("knows"), CY),
]


def names(table):
    return [column.name for column in table.columns]


def test_a_type_is_a_table_and_a_relation_with_several_values_another(query):
    graph = MemoryGraph(FACTS)
    schema = TableView(graph).schema
    assert {table.name: (table.rows, names(table)) for table in schema.tables} == {
        "rower": (4, ["id", "name", "weight_in_kg", "born", "trained_by", "trained_by_id"]),
        "coach": (1, ["id", "name", "weight_in_kg"]),
        "knows": (2, ["subject", "subject_id", "object", "object_id"]),
    }
    assert str(schema.table("rower").column("trained_by_id").link) == "coach.id"
    assert query("SELECT strftime('%Y', born), trained_by FROM rower WHERE id = 'ada'", graph).rows == [
        ["1961", "Dee"]
    ]


def test_a_column_is_typed_by_its_values(query):
    answer = query("SELECT max(weightInKg), avg(weight_in_kg) FROM rower", MemoryGraph(FACTS))
    assert answer.values == ["80", "53"] and "1 of the values of rower.weight_in_kg" in answer.notes[0]


@pytest.mark.parametrize("stored", [False, True])
def test_texts_that_are_all_plain_numbers_are_numbers(query, graph_of, stored):
    cells = [(ADA, "seat", "9"), (BO, "seat", "10"), (ADA, "zip", "01067"), (BO, "zip", "9")]
    triples = "".join(f'<urn:{who.id}> a <urn:Rower>; <urn:{key}> "{text}" .\n' for who, key, text in cells)
    facts = [Fact(who, Relation(key), Literal(text)) for who, key, text in cells]
    graph = graph_of({"g.ttl": triples}) if stored else MemoryGraph(facts)
    assert query("SELECT max(seat), min(zip) FROM rower", graph).rows == [["10", "01067"]]


def test_bare_triples_need_no_ids(query, graph_of):
    graph = graph_of({"kb.txt": "Alien|directed_by|Scott\nHeat|directed_by|Mann\nAlien|year|1979\n"})
    assert {table.name: names(table) for table in TableView(graph).schema.tables} == {
        "directed_by": ["subject", "object"],
        "year": ["subject", "object"],
    }
    answer = query(
        "SELECT d.object FROM directed_by d JOIN year y USING (subject) WHERE y.object < 1980", graph
    )
    assert answer.values == ["Scott"] and len(answer.evidence) == 2


def test_an_undirected_relation_is_listed_both_ways(query, graph_of):
    edge = '<edge source="a" target="b" label="borders"/>'
    parts = f'<nodes><node id="a"/><node id="b"/></nodes><edges>{edge}</edges>'
    graph = graph_of({"g.gexf": f'<gexf><graph defaultedgetype="undirected">{parts}</graph></gexf>'})
    [table] = TableView(graph).schema.tables
    answer = query(f"SELECT object FROM {table.name} WHERE subject = 'b'", graph)
    assert (table.rows, answer.values, len(answer.evidence)) == (2, ["a"], 1)


def test_an_imported_table_knows_its_key_its_names_and_its_links(shop):
    view = TableView(shop)
    customers = view.schema.table("customers")
    assert [c.name for c in (*customers.key, *customers.naming)] == ["customer_id", "first_name", "last_name"]
    assert [tuple(map(str, link)) for link in view.schema.links] == [
        ("orders.customer_id", "customers.customer_id")
    ]
    city = customers.column("city")
    assert view.samples(city) == ["Évry", "Lyon"]
    assert [(h.column, h.value) for h in view.holders("EVRY")] == [(city, "Évry")]
    assert [(str(h.column), h.value) for h in view.holders("bo kim")][1:] == [
        ("customers.last_name", "Kim"),
        ("customers.customer_id", 2),
        ("orders.customer_id", 2),
    ]


def test_a_cell_that_lists_several_rows_can_be_joined(query, graph_of):
    files = {
        "tools.csv": "tool id,name,price,colour\nT1,Saw,5,red\nT2,Axe,7,red\n",
        "kits.csv": "kit id,name,tools,size\nK1,Big,T1; T2,3\nK2,Small,T1,1\n",
    }
    graph = graph_of(files)
    sql = "SELECT kit_id, sum(price) FROM kits_tools k JOIN tools t ON k.tools = t.tool_id GROUP BY 1"
    assert query(sql, graph).rows == [["K1", "12"], ["K2", "5"]]
    answer = query("SELECT tools FROM kits", graph)
    assert answer.values == ["T1; T2", "T1"] and "kits_tools" in answer.notes[0]


def test_text_in_a_header_or_a_cell_stays_text(query, graph_of):
    header, cell = 'x"; DROP TABLE t; --', "'); DELETE FROM t; --"
    quoted = header.replace('"', '""')
    graph = graph_of({"t.csv": f'id,"{quoted}",2nd,select,%,_rowid_\n1,{cell},5,a,7,9\n2,b,6,a,8,9\n'})
    answer = query("SELECT * FROM t LIMIT 1", graph)
    assert answer.columns == ["id", header, "2nd", "select", "%", "_rowid_"]
    assert answer.rows == [["1", cell, "5", "a", "7", "9"]]
    assert query(f'SELECT "{quoted}", "2nd" + "%" FROM t WHERE id = 2', graph).rows == [["b", "14"]]


@pytest.mark.parametrize("hidden", ["last name", "last_name"])
def test_no_query_reaches_a_hidden_column(query, shop, hidden):
    query("SELECT * FROM customers")
    graph = OverlaidGraph(shop, Overlay((hidden,)))
    for sql in (
        "SELECT * FROM customers",
        "SELECT c.*, o.* FROM orders o NATURAL JOIN (SELECT * FROM customers) c",
    ):
        shown = repr(query(sql, graph).to_json())
        assert "Ann" in shown and "Lee" not in shown and "Last" not in shown
    for sql in ('SELECT "Last Name" FROM customers', "SELECT 1 FROM customers WHERE last_name > 'K'"):
        with pytest.raises(UnknownColumn):
            query(sql, graph)
    assert TableView(graph).holders("Lee") == []


def test_a_hidden_key_does_not_show_through_a_link(query, graph_of):
    files = {
        "staff.csv": "badge no,name,desk,floor\nQX71,Ada,1,1\nQX72,Ada,2,1\n",
        "keys.csv": "key id,staff member,door,size\nK1,QX72,east,1\nK2,QX72,west,1\n",
    }
    graph = OverlaidGraph(graph_of(files), Overlay(("badge no",)))
    answer = query("SELECT * FROM keys k JOIN staff s ON k.staff_member = s.row_id", graph)
    assert [row[-2] for row in answer.rows] == ["2", "2"] and "QX" not in repr(answer.to_json())


def test_a_column_is_hidden_by_its_header_and_hiding_types_leaves_the_tables(query, shop):
    answer = query("SELECT * FROM orders", OverlaidGraph(shop, Overlay(("Customer ID", "type"))))
    assert len(answer.rows) == 4 and "Customer ID" not in answer.columns
    assert "customer" not in {str(fact.relation) for fact in answer.evidence}


def test_the_overlays_wording_names_a_column(query, shop):
    answer = query(
        "SELECT sum(pieces) FROM orders", OverlaidGraph(shop, Overlay(wording={"qty": ("pieces",)}))
    )
    assert (answer.values, answer.reading) == (["12"], "The total pieces in orders.")


def test_a_figure_from_a_cut_column_is_not_grounded(query):
    class Stingy(MemoryGraph):
        def column(self, rows, relation, qualified=False):
            return (replace(run, cut=True) for run in super().column(rows[:2], relation, qualified))

    answer = query("SELECT sum(weight_in_kg) FROM rower", Stingy(FACTS))
    assert (answer.grounded, answer.complete, answer.values) == (False, False, [])
    assert "79" not in answer.answer


def test_a_table_that_is_too_large_is_declined():
    graph = MemoryGraph(FACTS)
    graph.most_rows = 3
    view = TableView(graph)
    with pytest.raises(OverLimit, match="4 rows"):
        view.run("SELECT count(*) FROM rower")


def test_columns_are_kept_until_the_store_changes(query, tmp_path):
    file, path, sql = tmp_path / "laps.csv", tmp_path / "laps.db", "SELECT sum(seconds) FROM laps"

    def save(seconds):
        file.write_text(f"lap id,seconds\n1,{seconds}\n2,1\n")
        import_files([file], path)

    save(10)
    with open_graph(path) as store:
        assert query(sql, store).values == ["11"]
        with store.snapshot() as before:
            with Meter().running() as meter:
                TableView(before).run(sql)
            assert meter.usage.graph_calls == 0
            save(20)
            assert query(sql, store).values == ["21"]
            assert TableView(before).run(f"{sql} WHERE lap_id").rows == [(11,)]


def test_threads_share_columns_under_a_cap(query, monkeypatch):
    monkeypatch.setattr(engine, "MOST_BYTES_KEPT", 14_000)
    graphs = [MemoryGraph(FACTS) for _ in range(2)]
    asked = {"SELECT sum(weight_in_kg) FROM rower": ["159"], "SELECT min(object) FROM knows": ["Bo"]}
    work = [(sql, graph) for graph in graphs for sql in asked] * 6
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda job: query(*job).values, work)) == [asked[sql] for sql, _ in work]
    query(*work[0])
    assert sum(len(TableView(graph)._engine.tables) for graph in graphs) < 4
    monkeypatch.setattr(engine, "MOST_BYTES_KEPT", 100)
    with pytest.raises(OverLimit, match="memory"):
        query(*work[0])


def test_what_was_loaded_goes_with_its_graph(query):
    graph = OverlaidGraph(MemoryGraph(FACTS), Overlay(("born",)))
    query("SELECT * FROM rower", graph)
    loaded = weakref.ref(TableView(graph)._engine)
    assert loaded().tables
    del graph
    gc.collect()
    assert loaded() is None


def test_names_in_other_scripts_keep_their_letters(graph_of, query):
    graph = graph_of({"people.csv": "name,काम का दिन,好き な 色\nAnn,3,青\nBo,4,赤\n"})
    assert query("SELECT काम_का_दिन, 好き_な_色 FROM people WHERE name = 'Bo'", graph).rows == [["4", "赤"]]
