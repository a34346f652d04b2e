import csv
import errno
import io

import pytest

from factwalk.errors import InputError, ServiceError
from factwalk.outputs import check_output, replacing_all, write_output
from factwalk.outputs.spreadsheets import set_xlsx_text, spreadsheet_csv


def test_a_file_is_replaced_whole_and_its_folder_is_made(tmp_path):
    path = tmp_path / "new" / "report.md"
    write_output(path, "first")
    with replacing_all([path]) as (file,):
        file.write(b"second")
        assert path.read_text("utf-8") == "first"
    assert [(p.name, p.read_bytes()) for p in path.parent.iterdir()] == [("report.md", b"second")]


def test_a_failed_write_leaves_every_old_file(tmp_path):
    paths = [tmp_path / "nodes.csv", tmp_path / "edges.csv"]
    for path in paths:
        path.write_bytes(b"old")

    def fill_the_disk():
        with replacing_all(paths, force=True) as files:
            files[0].write(b"new")
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(ServiceError, match="No space left"):
        fill_the_disk()
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old", b"old"]


def test_the_draft_of_a_killed_writer_is_cleared_but_not_that_of_a_live_one(tmp_path):
    path = tmp_path / "report [1].md"
    (tmp_path / ".report [1].md.0123abcd.partial").write_bytes(b"half")
    with replacing_all([path]) as (file,):
        file.write(b"slow")
        write_output(path, "quick")
    assert [(p.name, p.read_bytes()) for p in tmp_path.iterdir()] == [(path.name, b"slow")]


def test_inputs_databases_and_folders_are_refused(tmp_path):
    source, alias, store = tmp_path / "in.csv", tmp_path / "alias.csv", tmp_path / "x.db"
    source.write_bytes(b"data")
    alias.hardlink_to(source)
    store.write_bytes(b"SQLite format 3\0...")
    causes = {alias: "is an input", store: "is a database", tmp_path: "is a folder"}
    for path, cause in {**causes, source / "x": "not a folder"}.items():
        with pytest.raises(InputError, match=cause):
            check_output(path, [tmp_path / "missing", source])


def test_cells_stay_text():
    from openpyxl import Workbook, load_workbook

    text = spreadsheet_csv([["=1+1", " @a", "-2+3", "-2.5", "a;=b", None, "\x1b[2J\r=1\x00"]]).decode(
        "utf-8-sig"
    )
    assert next(csv.reader([text])) == [
        "'=1+1",
        "' @a",
        "'-2+3",
        "-2.5",
        "a;=b",
        "",
        "\ufffd[2J\ufffd=1\ufffd",
    ]
    book, saved = Workbook(), io.BytesIO()
    set_xlsx_text(book.active["A1"], "=1+1\x00")
    book.save(saved)
    cell = load_workbook(saved).active["A1"]
    assert (cell.value, cell.data_type) == ("=1+1\ufffd", "s")
