import zipfile
from datetime import datetime, time

import pytest

from factwalk.formats.tables import workbook


def test_cells_mean_what_the_sheet_shows(files):
    def adjust(book):
        book["Parts"]["B2"].number_format = "00000"
        book["Parts"]["C2"].number_format = "0.0%"

    rows = [
        ["id", "area", "share", "sum", "made", "seen", "at", "ok", "weight"],
        [
            "a",
            1067,
            0.07,
            0.1 + 0.2,
            datetime(2025, 4, 3),
            datetime(2025, 4, 3, 9, 5),
            time(9, 5),
            True,
            1.234,
        ],
        ["b", *[None] * 7, "2,5"],
    ]
    files.give(decimal="comma")
    assert [fact[2] for fact in files.facts(files.workbook({"Parts": rows}, adjust=adjust))[1:]] == [
        ("01067", "text"),
        ("7", "number"),
        ("0.3", "number"),
        ("2025-04-03", "date"),
        ("2025-04-03 09:05:00", "date"),
        ("09:05", "text"),
        ("true", "boolean"),
        ("1.234", "number"),
        ("b", "text"),
        ("2.5", "number"),
    ]


def test_a_merged_cell_speaks_for_each_row(files):
    rows = [["city", "name"], ["Lyon", "Ada"], [None, "Bo"], [None, "Cy"]]
    path = files.workbook({"People": rows}, adjust=lambda book: book["People"].merge_cells("A2:A3"))
    assert [fact[0] for fact in files.facts(path) if fact[1] == "city"] == ["Ada", "Bo"]


def test_what_is_left_out_is_told(files):
    def adjust(book):
        book["Old"].sheet_state = "hidden"

    table = [["id", "price", "double"], ["a", 2, "=B2*2"], ["b", 3, 6]]
    sheets = {"Items": table, "Old": table, "About": [["This is the list that Ada keeps."]], "Empty": []}
    assert len(files.types(files.workbook(sheets, "no extension", adjust))) == 2
    assert len(files.notices) == 3
    assert "'Old' is hidden" in files.notices[0]
    assert "[About]: no table with a header" in files.notices[1]
    assert "[Items], row 2: the formula under 'double' has no saved result" in files.notices[2]


def test_a_workbook_without_a_table_or_cut_off_is_refused(files):
    path = files.workbook({"Numbers": [[1, 2], [3, 4]]})
    assert "no sheet holds a table" in files.refusal(path)
    assert "damaged or cut off" in files.refusal(files.write(path.read_bytes()[:-50], "cut.xlsx"))


def test_size_is_bounded(files, monkeypatch):
    path = files.workbook({"Items": [["id", "price"], *[["a", 1]] * 20]})
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding", bytes(8_000_000))
    monkeypatch.setattr(workbook, "_ALWAYS_UNPACKED", 10)
    assert "unpacks to over" in files.refusal(path)
    far = files.workbook(
        {"Items": [["id"], ["a"]]}, adjust=lambda book: book["Items"].cell(900_000, 9000, "x")
    )
    assert "spans too many cells" in files.refusal(far)


@pytest.mark.parametrize("table", ["Parts list", "Sheet1"])
def test_a_lone_sheet_without_a_name_of_its_own_goes_by_its_file(files, table):
    path = files.workbook({"Sheet1": [["id", "size"], ["a", 1], ["b", 2]]}, "Parts list.xlsx")
    files.give(map=f"{table}.size=text")
    assert files.values("size", path) == [("1", "text"), ("2", "text")]
    assert list(files.mappings) == ["Parts list"]
