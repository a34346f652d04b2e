import pytest

from factwalk.errors import InputError
from factwalk.graphs.records import FactRecord, NodeRecord, Ref
from factwalk.graphs.store import Store
from factwalk.graphs.terms import Kind, Literal

EX = "http://example.org/"
LABEL = "http://www.w3.org/2000/01/rdf-schema#label"
ALT_LABEL = "http://www.w3.org/2004/02/skos/core#altLabel"
TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"


def node(id, *types, **properties):
    facts = [FactRecord(Ref(id), key, Literal(value)) for key, value in properties.items()]
    return [NodeRecord(Ref(id), types), *facts]


def label(name, text, tag="", relation=LABEL):
    return FactRecord(Ref(EX + name), relation, Literal(text), tag=tag)


def names(store):
    return [node.name for node in store.all_nodes()]


def test_names_fall_through_for_each_node(store_of):
    records = node("a", NAME="Ann", title="Dr") + node("b", Title="Dune") + node("c", label="Oslo", name=" ")
    store = store_of(records + node("d"))
    assert names(store) == ["Ann", "Dune", "Oslo", "d"]
    assert store.stats().relations["NAME"] == 1


def test_namesakes_keep_their_name(store_of):
    assert (
        names(store_of(node("a", name="Springfield") + node("b", name="Springfield"))) == ["Springfield"] * 2
    )


def test_a_label_that_is_a_type_is_no_name(store_of):
    kinds = ["Person", "Person", "Person", "City", "City"]
    records = [record for n, kind in enumerate(kinds) for record in node(f"n{n}", label=kind)]
    assert names(store_of(records)) == ["n0", "n1", "n2", "n3", "n4"]
    assert names(store_of(node("n0", age="41")))[0] == "n0"
    assert names(store_of(node("solo", "Ship", label="ship")))[-1] == "solo"


def test_a_property_is_judged_for_each_type(store_of):
    staff = [record for n in range(9) for record in node(f"p{n}", "Person", title="Dr", label=f"Person {n}")]
    store = store_of(staff + node("b", "Book", title="Emma"))
    assert names(store) == [f"Person {n}" for n in range(9)] + ["Emma"]


def test_ids_read_well(store_of):
    store = store_of(
        node('"SCROOGE"', entity_type='"PERSON"') + node(EX + "page#S%C3%A3o_Paulo") + node("a_b/c")
    )
    assert names(store) == ["SCROOGE", "São Paulo", "a_b/c"]
    assert store.types() == {"PERSON": 1}


def test_a_type_property_serves_only_where_there_is_no_type(store_of):
    store = store_of(node("a", "Port", "Town", type="big") + node("b", Type="Farm"))
    assert [node.types for node in store.all_nodes()] == [("Port", "Town"), ("Farm",)]


def test_rdf_labels_give_names_aliases_types_and_relation_names(store_of):
    store = store_of(
        [
            label("q1", "Wien", "@de"),
            label("q1", "Vindobona"),
            label("q1", "Vienna", "@en"),
            label("q1", "Danube Pearl", "@en", ALT_LABEL),
            FactRecord(Ref(EX + "q1"), TYPE, Ref(EX + "q2")),
            FactRecord(Ref(EX + "q1"), EX + "direct/p1", Ref(EX + "q3")),
            label("q2", "capital", "@mul"),
            label("p1", "twinned with", "@en"),
            label("p1", "sister city", "@en", ALT_LABEL),
            FactRecord(Ref(EX + "p1"), "http://wikiba.se/ontology#directClaim", Ref(EX + "direct/p1")),
        ]
    )
    [vienna] = store.nodes([EX + "q1"])
    assert (vienna.name, vienna.types) == ("Vienna", ("capital",))
    for alias in ("Wien", "Vindobona", "Danube Pearl"):
        assert [(match.term, match.text) for match in store.search(alias)] == [(vienna, alias)]
    relations = {relation.name: relation.aliases for relation, _ in store.relations([vienna])}
    assert relations == {"label": (), "altLabel": (), "type": (), "twinned with": ("sister city",)}


def test_a_later_import_renames_a_class_and_its_members_follow(store_of, add):
    store = store_of([FactRecord(Ref(EX + "rex"), TYPE, Ref(EX + "c9"))])
    add([label("c9", "Hund", "@de")])
    add([label("c9", "dog", "@en")])
    assert store.types() == {"dog": 1}
    assert store.word_counts(["c9", "hund", "dog"]) == {"c9": 0, "hund": 1, "dog": 1}
    assert store.search("c9") == []


def test_a_name_chosen_at_import_is_remembered(store_of, add):
    store = store_of(node("a", name="AMS", city="Amsterdam"))
    add([], name_property="City")
    add(node("b", name="BER", city="Berlin") + node("c", name="CDG"))
    assert names(store) == ["Amsterdam", "Berlin", "CDG"]
    assert [match.term for match in store.search("amsterdam")] == store.nodes(["a"])
    assert [match.term for match in store.search("ams")] == [Literal("AMS")]


def test_a_name_chosen_at_opening_is_shown_and_found(add, path):
    number = FactRecord(Ref("a"), "gate", Literal("17", Kind.NUMBER))
    add([*node("a", name="AMS", city="Amsterdam"), *node("b", name="BER"), number])
    with Store(path, "city") as store:
        assert names(store) == ["Amsterdam", "BER"]
        assert [(match.term, match.text) for match in store.search("amsterdm")] == [
            (*store.nodes(["a"]), "Amsterdam")
        ]
    with Store(path, "gate") as store:
        assert [match.term.name for match in store.find("Where is 17?", ["17"])] == ["17"]


def test_an_unknown_name_property_lists_the_candidates(add, path):
    records = node("a", code="AMS", city="Amsterdam")
    with pytest.raises(InputError, match=r"'town'.*code, city"):
        add(records, name_property="town")
    assert not path.exists()
    add(records)
    with pytest.raises(InputError, match=r"'town'.*code, city"):
        Store(path, "town")
