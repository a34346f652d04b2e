import io

import openpyxl

from factwalk.server import schemas
from factwalk.server.schemas import MAX_BODY_BYTES
from factwalk.server.served import uploads

LOANS = b"loan,borrower,due\nL1,Ines,03/04/2031\nL2,Omar,05/06/2031\nL3,Tove,07/08/2031\n"
NOTES = b"# Tool shed\n\n- Keeper: Ines Brook\n- Opens: Saturdays\n"


def drop(client, files, **form):
    return client.post("/api/uploads", files=[("files", pair) for pair in files.items()], data=form)


def values(client, upload, sql):
    return client.post(f"/api/graphs/{upload['id']}/query", json={"sql": sql}).json()["values"]


def left_in(home):
    return [path.name for path in (home / "uploads").rglob("*")]


def test_files_become_a_graph_that_lasts_until_it_is_deleted(start, factwalk_home):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.active.title = "tools"
    for row in (["tool", "deposit (€)"], ["Ladder", 20], ["Drill", 35]):
        book.active.append(row)
    book.save(content)
    client = start()
    files = {"../../shed.xlsx": content.getvalue(), "loans.csv": LOANS + b"\n" * MAX_BODY_BYTES}
    upload = drop(client, files, dates="month-first").json()
    schemas.Upload.model_validate(upload)
    report = "\n".join(upload["report"])
    assert 'read as the table "tools" of 2 rows' in report and factwalk_home.name not in report
    assert upload["files"] == ["shed.xlsx", "loans.csv"]
    client.echo("hi", graph=upload["id"])
    client.stop_server()

    assert start(token="key").get("/api/uploads", headers={"Authorization": "Bearer key"}).json() == []
    client = start()
    assert client.json("/api/uploads") == [upload]
    assert values(client, upload, "SELECT min(due) FROM loans") == ["2031-03-04"]
    assert len(client.json("/api/conversations")) == 1
    assert client.delete(f"/api/uploads/{upload['id']}").status_code == 204
    assert (left_in(factwalk_home), len(client.json("/api/config")["graphs"])) == ([], 1)
    assert upload["id"].encode() not in (factwalk_home / "conversations.sqlite").read_bytes()
    assert client.delete("/api/uploads/%2e%2e").status_code == 404


def test_documents_are_read_with_the_tables_beside_them(client):
    prose = b"The shed is behind the old school and it opens when somebody has the key.\n"
    upload = drop(client, {"shed.md": NOTES, "about.txt": prose, "loans.csv": LOANS}).json()
    assert "documents." in "".join(upload["report"])
    for name in ("Tool shed", "Omar"):
        assert client.json(f"/api/graphs/{upload['id']}/search", q=name)


def test_the_import_does_not_start_over_for_each_text_file(client, monkeypatch):
    imports, import_files = [], uploads.import_files
    monkeypatch.setattr(uploads, "import_files", lambda *a, **k: imports.append(1) or import_files(*a, **k))
    notes = {f"{n}.txt": b"The shed number %d opens when somebody has the key.\n" % n for n in range(5)}
    upload = drop(client, notes | {"loans.txt": LOANS}).json()
    assert len(imports) == 2
    assert "documents." in "".join(upload["report"])
    assert client.json(f"/api/graphs/{upload['id']}/search", q="Omar")


def test_a_refused_file_leaves_nothing(client, factwalk_home):
    for files, form, cause in [
        ({"loans.csv": LOANS, "shed.xlsx": b"PK\3\4 cut off"}, {}, "shed.xlsx: the workbook is damaged"),
        ({"scan.pdf": b"%PDF-1.4 no more"}, {}, "scan.pdf"),
        ({"photo.png": b"\x89PNG\r\n\x1a\n\0\0"}, {}, "photo.png"),
        ({"loans.csv": LOANS}, {"dates": "sideways"}, "day-first"),
        ({"loans.csv": LOANS, "x/LOANS.csv": LOANS}, {}, "same name"),
        ({"..": LOANS}, {}, "no name"),
    ]:
        reply = drop(client, files, **form)
        assert (reply.status_code, cause in reply.text) == (400, True), reply.text
        assert factwalk_home.name not in reply.text
        assert (left_in(factwalk_home), client.json("/api/uploads")) == ([], [])
    assert [file.name for file in factwalk_home.rglob("*") if file.is_file()] == ["conversations.sqlite"]
