"""An import loses nothing that the user did not mean to lose."""

import gzip
import json
from pathlib import Path

import pytest

BOATS = "boat id,name\n1,Tern\n2,Skua\n"
TRIPS = "trip id,boat id,sailed,miles\nT1,1,2025-05-01,10\nT2,2,2025-05-02,20\nT3,1,2025-05-03,30\n"
JUNE = "trip id,boat id,sailed,miles\nT4,1,2025-06-01,1\nT5,2,2025-06-02,2\n"


@pytest.fixture
def load(cli):
    def run(*flags, **contents):
        for name, content in contents.items():
            Path(f"{name}.csv").write_text(content, encoding="utf-8")
        return cli("import", *(f"{name}.csv" for name in contents), *flags, "--graph", "s.db")

    return run


@pytest.fixture
def rows(cli):
    return lambda sql: json.loads(cli("query", sql, "--graph", "s.db", "--json").out)["rows"]


@pytest.fixture
def trips(rows):
    return lambda: rows("SELECT count(*), sum(miles) FROM trips")[0]


def edges(cli):
    return json.loads(cli("info", "--graph", "s.db", "--json").out)["edges"]


@pytest.mark.parametrize(
    "june", [JUNE, TRIPS.replace("-05-", "-06-"), "trip id,boat id,sailed,miles\nT1,2,2025-06-01,1\n"]
)
def test_other_rows_under_the_same_name_are_refused(load, trips, june):
    load(trips=TRIPS)
    done = load(trips=june)
    assert (done.status, "--add" in done.err, "--replace" in done.err) == (2, True, True)
    assert trips() == ["3", "60"]


@pytest.mark.parametrize("keyless", [False, True])
def test_corrections_and_a_few_deleted_rows_go_through(load, trips, keyless):
    def saved(text):
        return "".join(line.partition(",")[2] for line in text.splitlines(True)) if keyless else text

    load(trips=saved(TRIPS))
    assert load(trips=saved(TRIPS.replace(",20\n", ",25\n").replace("T1,1,2025-05-01,10\n", ""))).status == 0
    assert trips() == ["2", "55"]


def test_added_rows_outlive_corrections_until_they_are_replaced(load, trips):
    load(trips=TRIPS)
    load("--add", trips=JUNE)
    assert trips() == ["5", "63"]
    load(trips=JUNE.replace(",2\n", ",9\n"))
    assert trips() == ["5", "70"]
    load("--replace", trips=JUNE)
    assert trips() == ["2", "3"]


def test_other_facts_under_the_same_name_are_refused_too(cli, load):
    load(facts="Tern|calls at|Oslo\nSkua|calls at|Riga\nAuk|calls at|Kiel\n")
    assert load(facts="Tern|calls at|Oslo\nSkua|calls at|Riga\nAuk|calls at|Bergen\n").status == 0
    assert "3 of the 3 facts" in load(facts="Gull|calls at|Hull\n").err
    load("--add", facts="Gull|calls at|Hull\n")
    assert edges(cli) == 4


def test_the_last_import_is_undone_once(cli, load, trips):
    load(trips=TRIPS)
    load("--replace", trips=JUNE)
    load(trips=JUNE)  # changes nothing, so it is not the one to undo
    assert "before the import of trips.csv" in load("--undo").out
    assert trips() == ["3", "60"]
    load("--undo")
    assert json.loads(cli("info", "--graph", "s.db", "--json").out)["nodes"] == 0
    assert "no import to undo" in load("--undo").err


def test_undo_does_not_take_later_changes_with_it(cli, load):
    load(trips=TRIPS, boats=BOATS)
    cli("sources", "--graph", "s.db", "--remove", "boats.csv")
    assert "has changed since" in load("--undo").err


def test_a_file_that_is_not_named_loses_nothing(cli, load, trips):
    load(boats=BOATS, trips=TRIPS)
    Path("trips.csv").write_text(JUNE, encoding="utf-8")
    load(boats=BOATS + "3,Auk\n")
    assert (trips(), edges(cli)) == (["3", "60"], 3)


def test_links_are_made_against_what_is_stored(cli, load, rows):
    load(boats=BOATS, trips=TRIPS)
    Path("boats.csv").unlink()
    load(trips=TRIPS + "T4,2,2025-05-04,5\n")
    assert rows("SELECT sum(miles) FROM trips JOIN boats USING (boat_id) WHERE name = 'Skua'") == [["25"]]
    assert edges(cli) == 4


def test_links_are_made_against_a_released_store_whose_files_are_gone(cli, load, rows):
    packed = Path(__file__).parents[2] / "released" / "fixtures" / "tables-3.db.gz"
    Path("s.db").write_bytes(gzip.decompress(packed.read_bytes()))
    done = load(visits="visit id,customer id\nV1,9\nV2,10\n")
    assert (edges(cli), "no file declares" in done.err) == (5, False)
    assert rows("SELECT customer FROM visit") == [["Ada"], ["Bo"]]


@pytest.mark.parametrize("name", ["trips (1)", "trips May"])
def test_the_same_key_is_one_row_and_a_conflict_is_reported(cli, load, trips, name):
    load(boats=BOATS, trips=TRIPS)
    later = (TRIPS.replace(",20\n", ',"21,5"\n') + "T4,2,2025-05-04,5\n").replace("2025-05-01", "1 May 2025")
    done = load(**{name: later})
    assert "the key 'T2' conflicts with trips.csv: 'miles' is '21,5' here and '20' there" in done.err
    assert (trips(), edges(cli)) == (["4", "66.5"], 4)
    cli("sources", "--graph", "s.db", "--remove", f"{name}.csv")
    assert (trips(), edges(cli)) == (["3", "60"], 3)


def test_a_name_that_is_unique_by_chance_is_no_key_across_files(load, rows):
    load(fees="payer,paid\nAda,5\nBo,6\n")
    load("--add", fees="payer,paid\nAda,7\nBo,8\n")
    assert rows("SELECT count(*), sum(paid) FROM fees") == [["4", "26"]]


def test_a_copy_adds_nothing(load):
    load(trips=TRIPS)
    assert "Added nothing" in load(**{"trips (1)": TRIPS}).out


def test_the_store_keeps_no_skipped_cell(load):
    from factwalk.formats.plain.stored_cells import unpacked
    from factwalk.graphs.store.transaction import importing

    load("--map", "boats.name=skip", boats=BOATS)
    with importing(Path("s.db"), "") as batch:
        [body] = (unpacked(*saved) for saved in batch.stored_cells().items())
    assert [cells.values for cells in body.grid.columns] == [["1", "2"], []]
