"""What a store remembers of the tables that were imported."""

import pytest

import factwalk
from factwalk.formats.imports.importer import import_files
from factwalk.graphs.catalogue import ColumnEntry, TableEntry
from factwalk.graphs.store import Store
from factwalk.graphs.terms import Kind


def catalogue(files, **contents):
    import_files(files.tables(**contents), files.folder / "x.db")
    with Store(files.folder / "x.db") as store:
        return {t.name: (t, [node.name for node in store.members(t.type)]) for t in store.tables()}


def test_a_table_keeps_its_names_types_keys_and_links(files):
    tables = catalogue(
        files,
        Boats="Boat_ID,Name,Post Code,Remarks\n10,Tern,01067,\n9,Skua,10115,\n",
        Fees="BoatID,Paid\n9,€5\n9,€5\n10,€7\n",
        Wrecks="Wreck_ID,Found On\n",
    )
    boats = (
        ColumnEntry("Boat_ID", "boat id", Kind.NUMBER),
        ColumnEntry("Name", "name"),
        ColumnEntry("Post Code", "post code"),
        ColumnEntry("Remarks", "remarks"),
    )
    fees = (
        ColumnEntry("BoatID", "boat", Kind.NUMBER, "", "Boats", "Boat_ID"),
        ColumnEntry("Paid", "paid", Kind.NUMBER, "€"),
    )
    assert tables["Boats"] == (
        TableEntry("Boats", "boat", boats, ("Boat_ID",), 2, ("Name",)),
        ["Tern", "Skua"],
    )
    assert tables["Fees"] == (TableEntry("Fees", "fee", fees, (), 3), ["fee 1", "fee 2", "fee 3"])
    assert [column.name for column in tables["Wrecks"][0].columns] == ["Wreck_ID", "Found On"]


def test_tables_never_share_their_type(files):
    tables = catalogue(files, boat="id,size\na,1\n", boats="id,mast\nb,2\n", data="id,x\nc,3\n")
    assert [rows for _, rows in tables.values()] == [["a"], ["b"], ["c"]]


def test_a_table_goes_from_the_catalogue_with_its_source(files):
    catalogue(files, boats="id,size\na,1\n")
    [(table, _)] = catalogue(files, boats="id,length\na,1\n").values()
    assert table.columns[1].name == "length"


def test_nothing_is_summed_across_units(files):
    (path,) = files.tables(fees="boat,fee\nTern,5 €\nSkua,$7\n")
    with pytest.raises(factwalk.InputError, match="different units"):
        factwalk.query("SELECT sum(CAST(fee AS REAL)) FROM fees", graph=path)
    assert factwalk.query("SELECT sum(fee LIKE '%€') FROM fees", graph=path).rows == [["1"]]


def test_a_figure_that_leaves_out_unread_cells_says_so_and_is_not_complete(files):
    path = files.workbook({"Fees": [["boat", "fee"], ["Tern", 5], ["Skua", "=B2*2"]]})
    answer = factwalk.query("SELECT sum(fee) FROM fees", graph=path)
    assert (answer.values, answer.complete) == (["5"], False)
    assert "without a saved result" in answer.notes[0]
