import json
import shutil
from pathlib import Path
from random import Random

import pytest

import factwalk
from factwalk import InputError, correct, open_graph
from factwalk.corrections import (
    AmbiguousName,
    add_synonym,
    list_corrections,
    list_synonyms,
    remove_synonym,
    undo_correction,
)
from factwalk.formats.exporter import export_graph
from factwalk.formats.imports.importer import import_files
from factwalk.graphs.curation.live import curated
from factwalk.graphs.curation.patch import is_same
from factwalk.graphs.curation_file import Curation
from factwalk.graphs.memory import MemoryGraph
from factwalk.graphs.plans import Direction, Follow, Start
from factwalk.graphs.store.undo import undo_import
from factwalk.graphs.terms import Fact, Node, Relation
from factwalk.testing.random_plans import RandomPlans, random_graph

BOATS = (
    "boat,port,berths,launched\nTern,Riga,4,2019-05-01\nSkua,Turku,6,2021-07-12\nFulmar,Riga,2,2016-03-30\n"
)
TWINS = "id,name,port,age\n1,Ada Berg,Riga,31\n2,Ada Berg,Turku,58\n3,Olle Vik,Riga,44\n"


def written(name, text):
    (path := Path(name)).parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def rows(sql, graph):
    return factwalk.query(sql, graph=graph).rows


def test_a_correction_holds_in_queries_paths_and_exports_with_its_own_origin():
    with open_graph(written("boats.csv", BOATS)) as graph:
        assert rows("SELECT sum(berths) FROM boats", graph) == [["12"]]
        correct("tern", "Berths", "1,200.5", graph="boats.csv")
        answer = factwalk.query("SELECT berths FROM boats WHERE boat = 'Tern'", graph=graph)
        [fact] = graph.facts(Follow(Start(tuple(graph.lookup("Tern"))), Relation("berths")))
        assert (answer.values, fact in answer.evidence) == (["1200.5"], True)
        assert graph.origins([fact])[0][0].source.startswith("Correction 1")
        export_graph(graph, Path("out.nt"))
        assert '"1200.5"' in Path("out.nt").read_text() and '"4"' not in Path("out.nt").read_text()
        undo_correction(1, graph)
        assert rows("SELECT sum(berths) FROM boats", graph) == [["12"]]
    assert Path("boats.csv").read_text() == BOATS


def test_the_progress_of_an_export_starts_at_nothing():
    correct("Skua", "berths", "7", graph=written("boats.csv", BOATS))
    heard = []
    with open_graph("boats.csv") as graph:
        export_graph(graph, Path("out.nt"), progress=heard.append)
    assert [(one.done, one.total) for one in heard] == [(0, 3)]


def test_it_outlives_the_home_an_edit_and_a_move(factwalk_home):
    correct("Skua", "port", "Visby", graph=written("boats.csv", BOATS))
    shutil.rmtree(factwalk_home)
    written("boats.csv", BOATS.replace("Turku", "Oulu"))
    assert rows("SELECT boat FROM boats WHERE port IN ('Visby', 'Oulu')", "boats.csv") == [["Skua"]]
    Path("away").mkdir()
    shutil.move("boats.csv", "away/boats.csv")
    assert rows("SELECT port FROM boats WHERE boat = 'Skua'", "away/boats.csv") == [["Visby"]]
    assert rows("SELECT count(*) FROM boats WHERE port = 'Visby'", written("boats.csv", BOATS)) == [["0"]]


def test_a_namesake_is_refused_with_choices_and_found_again_under_another_id():
    store, crew = Path("crew.db"), written("crew.csv", TWINS)
    import_files([crew], store)
    with pytest.raises(AmbiguousName) as refused:
        correct("Ada Berg", "age", "59", graph=store)
    [choice] = [choice for choice in refused.value.choices if "Turku" in choice.description]
    correct(choice.name, "age", "59", graph=store)
    ages = "SELECT port, age FROM crew WHERE name = 'Ada Berg' ORDER BY 1"
    written("crew.csv", "id,name,port,age\n1,Olle Vik,Riga,44\n2,Ada Berg,Riga,31\n3,Ada Berg,Turku,58\n")
    import_files([crew], store, earlier="replace")
    assert rows(ages, store) == [["Riga", "31"], ["Turku", "59"]]
    written("crew.csv", "id,name,port,age\n1,Olle Vik,Riga,44\n2,Ada Berg,Riga,31\n")
    import_files([crew], store, earlier="replace")
    assert (rows(ages, store), list_corrections(store)[0].applies) == ([["Riga", "31"]], False)
    undo_import(store)
    assert (rows(ages, store)[1], list_corrections(store)[0].applies) == (["Turku", "59"], True)


def test_a_row_without_a_name_is_followed_when_rows_shift():
    lines = ["2025-01-03,fuel,40\n", "2025-01-03,rope,15\n", "2025-01-09,fuel,40\n", "2025-01-09,rope,15\n"]
    with open_graph(written("costs.csv", "day,kind,amount\n" + "".join(lines))) as graph:
        name = str(graph.nodes_at(graph.subjects(Relation("day"), 9).rows)[1])
    correct(name, "amount", "99", graph="costs.csv")
    before = rows("SELECT day, kind FROM costs WHERE amount = 99", "costs.csv")
    written("costs.csv", "day,kind,amount\n" + "".join(reversed(lines)))
    assert rows("SELECT day, kind FROM costs WHERE amount = 99", "costs.csv") == before != []


def test_links_new_rows_names_and_unread_cells_of_tables():
    written("fleet/yards.csv", "yard_id,first name,last name\n7,Ines,Lund\n8,Otto,Falk\n")
    cells = "".join(f"{n},Hull {n},7,{cost}\n" for n, cost in enumerate([10, 20, 30, 40, 50, "tbc"], 1))
    written("fleet/hulls.csv", "hull_id,name,yard_id,cost\n" + cells)
    with open_graph("fleet") as graph:
        correct("Hull 2", "yard_id", "Otto Falk", graph=graph)
        correct("Hull 3", "yard_id", "8", graph=graph)
        correct("Hull 6", "cost", "60", graph=graph)
        correct("Hull 9", "cost", "5", new="hulls", graph=graph)
        correct("Hull 9", "yard_id", "8", graph=graph)
        correct("Otto Falk", "last name", "Quist", graph=graph)
        sql = "SELECT last_name, sum(cost), max(name) FROM hulls JOIN yards USING (yard_id) GROUP BY 1"
        answer = factwalk.query(sql, graph=graph)
        assert (answer.rows, answer.complete) == (
            [["Lund", "160", "Hull 6"], ["Quist", "55", "Hull 9"]],
            True,
        )
        assert str(graph.search("Otto Quist")[0].term) == "Otto Quist"
        assert [match for match in graph.search("Falk") if "Falk" in match.text] == []
        assert export_graph(graph, Path("out.graphml")).nodes == graph.stats().nodes == 9
        with open_graph("out.graphml") as copy:
            assert (copy.stats().edges, copy.stats().properties) == (7, graph.stats().properties)
            assert copy.lookup("Otto Quist")


def test_adding_and_removing_on_triples():
    graph = written("kin.tsv", "Ada\tchild\tBo\nAda\tchild\tCy\nBo\tlives in\tRiga\nCy\tlives in\tRiga\n")
    correct("Ada", "child", "Bo", action="remove", graph=graph)
    correct("Ada", "child", "Dag", action="add", graph=graph)
    correct("Dag", "shoe size", "41", action="add", graph=graph)
    correct("Cy", "lives in", action="remove", graph=graph)
    assert rows("SELECT object FROM child ORDER BY 1", graph) == [["Cy"], ["Dag"]]
    assert rows("SELECT subject, object + 1 FROM shoe_size", graph) == [["Dag", "42"]]
    assert rows("SELECT subject FROM lives_in", graph) == [["Bo"]]
    assert str(list_corrections(graph)[0]) == "Ada, child: not Bo"


def test_an_undirected_edge_is_replaced_from_either_end():
    edge = '<edge source="Ann" target="Bo"><data key="l">knows</data></edge>'
    nodes = "".join(f'<node id="{name}"/>' for name in ("Ann", "Bo", "Cy"))
    key = '<key id="l" for="edge" attr.name="label"/>'
    graph = written(
        "g.graphml", f'<graphml>{key}<graph edgedefault="undirected">{nodes}{edge}</graph></graphml>'
    )
    correct("Bo", "knows", "Cy", graph=graph)
    assert rows("SELECT subject, object FROM knows ORDER BY 1", graph) == [["Bo", "Cy"], ["Cy", "Bo"]]


@pytest.mark.parametrize(
    ("arguments", "action", "said"),
    [
        (("Turn", "port", "Oulu"), "replace", "nearest are 'Tern'"),
        (("Tern", "prot", "Oulu"), "replace", "no relation 'prot'"),
        (("Tern", "berths", "many"), "replace", "takes a number"),
        (("Tern", "launched", "03/04/2025"), "replace", "two ways"),
        (("Tern", "launched", "2025-02-30"), "replace", "takes a date"),
        (("Tern", "port", "Oulu"), "remove", "which has 'Riga'"),
        (("Tern", "port", " "), "add", "cannot be used"),
        (("Tern", "port"), "replace", "value is missing"),
    ],
)
def test_bad_input_is_refused_and_leaves_nothing(arguments, action, said):
    with pytest.raises(InputError, match=said):
        correct(*arguments, action=action, graph=written("boats.csv", BOATS))
    assert [path.name for path in Path().iterdir()] == ["boats.csv"]


@pytest.mark.parametrize(("height", "highest"), [("-2", "120"), ("007", "30")])
def test_texts_stay_a_column_of_numbers_while_each_is_a_plain_number(height, highest):
    lines = [
        f'<http://x/{town}> a <http://x/Town> ; <http://x/height> "{stored}" .\n'
        for town, stored in (("Aby", 9), ("Bro", 120), ("Dal", 30))
    ]
    correct("Aby", "height", height, graph=written("towns.ttl", "".join(lines)))
    assert rows("SELECT max(height) FROM town", "towns.ttl") == [[highest]]


def test_a_damaged_file_is_reported_and_left_alone():
    correct("Tern", "port", "Oulu", graph=written("boats.csv", BOATS))
    written("boats.csv.factwalk", '{"format": 1, "last"')
    with pytest.raises(InputError, match=r"boats\.csv\.factwalk is damaged"):
        correct("Skua", "port", "Oulu", graph="boats.csv")
    assert Path("boats.csv.factwalk").read_text() == '{"format": 1, "last"'


def test_the_overlay_hides_a_corrected_fact_too():
    correct("Tern", "port", "Oulu", graph=written("boats.csv", BOATS))
    written("factwalk.toml", '[overlay]\nhidden = ["port"]\n')
    with open_graph("boats.csv") as graph:
        assert (graph.search("Oulu"), list_corrections(graph)) == ([], [])


def test_a_graph_that_is_no_file_keeps_its_corrections_in_the_home(factwalk_home):
    correct("Barack Obama", "spouse", "Marie Curie", graph="demo")
    assert rows("SELECT object FROM spouse WHERE subject = 'Barack Obama'", "demo") == [["Marie Curie"]]
    places = [Curation.of_address(f"neo4j://{who}db.example/x", factwalk_home).path for who in ("", "a:b@")]
    assert places[0] == places[1] and len(list(places[0].parent.glob("*.factwalk"))) == 1


def test_synonyms_find_nodes_and_columns_until_removed():
    with open_graph(written("boats.csv", BOATS)) as graph:
        add_synonym("Fulmar", "the old lady", graph)
        add_synonym("berths", "bunks", graph)
        assert str(graph.search("The Old Lady")[0].term) == "Fulmar"
        assert rows("SELECT max(bunks) FROM boats", graph) == [["6"]]
        with pytest.raises(InputError, match="No relation, node or value"):
            add_synonym("Albatross", "big one", graph)
        remove_synonym(1, graph)
        assert (graph.search("old lady"), list(map(str, list_synonyms(graph)))) == (
            [],
            ["bunks means the relation berths"],
        )
    assert json.loads(Path("boats.csv.factwalk").read_text())["format"] == 1


@pytest.mark.parametrize("seed", range(2, 4))
def test_random_plans_give_what_a_graph_of_the_corrected_facts_gives(seed, factwalk_home):
    random = Random(seed)
    sample = random_graph(random)
    facts = list(sample.facts)
    graph = curated(MemoryGraph(facts, sample.nodes), Curation.of_address("memory", factwalk_home))

    def name(term):
        return f"id:{term.id}" if isinstance(term, Node) else term.text

    for action in ["replace", "add", "remove"] * 3:
        one = random.choice(facts)
        like = [f.object for f in facts if f.relation == one.relation]
        value = one.object if action == "remove" else random.choice(like)
        made = correct(name(one.subject), one.relation.id, name(value), action=action, graph=graph)
        value = value if isinstance(value, Node) else made.values[0]
        own = [f for f in facts if (f.subject, f.relation) == (one.subject, one.relation)]
        same = [f for f in own if is_same(f.object, value)]
        facts = [f for f in facts if f not in {"replace": own, "remove": same, "add": []}[action]]
        if action == "replace" or (action == "add" and not same):
            facts.append(Fact(one.subject, one.relation, value))
    expected = MemoryGraph(facts, sample.nodes)
    plans = RandomPlans(random, sample, lambda plan: expected.evaluate(plan).terms)
    for _ in range(60):
        plan, members = plans.plan(3), plans.set(2)
        assert set(graph.evaluate(plan).terms) == set(expected.evaluate(plan).terms), plan
        offers = [{(o.relation, o.direction, o.count) for o in g.offers(members)} for g in (graph, expected)]
        assert offers[0] ^ offers[1] == set(), members
        step = Follow(members, random.choice(facts).relation, random.choice(list(Direction)))
        assert set(graph.facts(step)) == set(expected.facts(step)), step
    assert graph.stats() == expected.stats()
