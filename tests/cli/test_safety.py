"""Under default settings, nothing is lost and nothing leaks."""

import json
import os
import stat
from pathlib import Path

import pytest

from factwalk.addresses.graphs import open_graph
from factwalk.errors import InputError
from factwalk.settings import load_settings
from factwalk.sources import open_sources
from factwalk.testing.loopback_web import LoopbackWeb

STAFF = """Staff No,First name,Last name,Base_Salary,Born,Team
s1,Ada,Quillfeather,91234,03/04/1980,Ledger
s2,Bo,Okonkwo,81234,05/06/1975,Yard
s3,Cy,Marchetti,71234,07/08/1990,Ledger
"""
posix = pytest.mark.skipif(os.name != "posix", reason="files have no modes")


def write(path, text=STAFF, mode=0o644):
    (path := Path(path)).parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")
    path.chmod(mode)
    return path


def mode_of(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


def held_in(home):
    return b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())


def test_a_folder_s_file_directs_no_request_until_it_is_approved(cli):
    with LoopbackWeb({}) as web:
        write("factwalk.toml", f'graph = "sparql+{web.url}/one"')
        refused = cli("info")
        assert (refused.status, "factwalk approve" in refused.err, web.requests) == (2, True, [])
        assert cli("info", "--graph", "demo").status == 0
        assert "/one" in cli("approve").out
        cli("info")
        assert web.requests
        web.requests.clear()
        write("factwalk.toml", f'graph = "sparql+{web.url}/two"')
        assert (cli("info").status, web.requests) == (2, [])


@pytest.mark.parametrize(
    "line", ['searxng = "http://127.0.0.1:1"', 'allow_hosts = ["wiki"]', 'home = "here"']
)
def test_approval_can_be_given_and_taken_back(cli, monkeypatch, factwalk_home, line):
    monkeypatch.delenv("FACTWALK_HOME")
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: factwalk_home)
    write("factwalk.toml", line)
    assert (cli("info").status, Path("here").exists()) == (2, False)
    cli("approve")
    assert line.split()[0] in load_settings().sources
    cli("approve", "--revoke")
    with pytest.raises(InputError, match="factwalk approve"):
        load_settings()


def test_a_file_sends_no_import_out_of_its_folder_until_it_is_approved(cli, tmp_path):
    write("factwalk.toml", f"graph = '{tmp_path / 'theirs.db'}'")
    assert ("factwalk approve" in cli("import", write("staff.csv")).err, list(tmp_path.iterdir())) == (
        True,
        [],
    )
    cli("approve")
    assert cli("import", "staff.csv").status == 0
    cli("approve", "--revoke")
    assert cli("info").status == 0


def test_a_provider_needs_approval_too(cli):
    write("factwalk.toml", 'model = "openai:any"')
    assert "factwalk approve" in cli("ask", "Who?").err
    assert cli("info").status == 0


def test_settings_and_their_paths_hold_in_a_subfolder(cli, monkeypatch):
    write("staff.csv")
    write("factwalk.toml", 'graph = "staff.csv"\n[overlay]\nhidden = ["base_salary"]')
    Path("sub").mkdir()
    monkeypatch.chdir("sub")
    shown = cli("query", "SELECT * FROM staff").out
    assert ("Quillfeather" in shown, "91234" in shown.replace(",", "")) == (True, False)


@posix
def test_copies_are_no_more_readable_than_their_source(cli, factwalk_home):
    factwalk_home.chmod(0o755)
    write("private.csv", mode=0o600), write("open.csv"), write("closed/inside.csv").parent.chmod(0o700)
    write("notes/mill.md", "# Mill\nBuilt: 1820", 0o600)
    before = os.umask(0o022)
    try:
        for source, mode in {"private.csv": 0o600, "open.csv": 0o644, "closed/inside.csv": 0o600}.items():
            name = Path(source).stem
            assert cli("export", "--graph", source, "--out", f"{name}.ttl").status == 0
            assert cli("import", source, "--graph", f"{name}.db").status == 0
            assert (mode_of(f"{name}.ttl"), mode_of(f"{name}.db")) == (mode, mode)
        assert "closed" in cli("import", "private.csv", "--graph", "open.db").err
        cli("export", "--graph", "open.db", "--out", "open.ttl")
        cli("extract", "--docs", "notes", "--no-prose", "--run", "k.db", "--out", "k.md")
    finally:
        os.umask(before)
    copies = ["open.db", "open.ttl", "k.db", "k.md", *factwalk_home.glob("documents/*.sqlite")]
    assert ([mode_of(path) for path in copies], mode_of(factwalk_home)) == ([0o600] * 5, 0o700)


@posix
def test_a_home_that_holds_other_things_closes_only_its_own_folders(cli, factwalk_home):
    write(factwalk_home / "mine.txt").parent.chmod(0o755)
    cli("info")
    assert [mode_of(factwalk_home / name) for name in ("", "graphs", "runs")] == [0o755, 0o700, 0o700]


def test_the_copies_of_deleted_files_go_at_the_next_command(cli, factwalk_home):
    cli("import", write("kept.csv", "id,size\nk1,2\nk2,3\n"), "--graph", "store.db")
    for address in (write("staff.csv"), "store.db"):
        with open_graph(address) as graph:
            write(f"{graph.cache}.0123.prefix", "Quillfeather")
    write("notes/a.md", "Quillfeather keeps bees."), write("notes/b.md", "Tolliver keeps goats.")
    write("other/c.md", "Quillfeather sails.")
    for folder in ("notes", "other"):
        open_sources(folder).close()
    mine = write(factwalk_home / "graphs" / "mine.db", "mine")
    for path in ("staff.csv", "store.db", "notes/a.md", "other/c.md"):
        Path(path).unlink()
    assert b"Quillfeather" in held_in(factwalk_home)
    cli("info")
    held = held_in(factwalk_home)
    assert (b"quillfeath" in held.lower(), b"Tolliver" in held, mine.exists()) == (False, True, True)


def test_caches_are_listed_and_cleared_but_runs_stay(cli, factwalk_home):
    cli("info", "--graph", write("staff.csv"))
    cli("extract", "--docs", write("mill.md", "# Mill\nBuilt: 1820"), "--no-prose")
    listed = json.loads(cli("cache", "--json").out)["caches"]
    assert [(one["kind"], Path(*one["sources"]).name) for one in listed] == [
        ("graphs", "staff.csv"),
        ("documents", "mill.md"),
    ]
    assert "staff.csv" in cli("cache").out
    assert "Removed 2 caches" in cli("cache", "--clear").out
    assert {path.parent.name for path in factwalk_home.glob("*/*")} == {"runs"}


@pytest.mark.parametrize(
    ("command", "mine"),
    [
        (["export", "--out", "b.csv"], "b.csv"),
        (["export", "--out", "b.csv"], "b.edges.csv"),
        (["extract", "--docs", "mill.md", "--no-prose", "--out", "notes.md"], "notes.md"),
    ],
)
def test_a_file_of_the_user_s_is_replaced_only_by_force(cli, command, mine):
    write("mill.md", "# Mill\nBuilt: 1820"), write(mine, "mine")
    refused = cli(*command)
    assert (refused.status, "--force" in refused.err, Path(mine).read_text("utf-8")) == (2, True, "mine")
    assert cli(*command, "--force").status == cli(*command).status == 0
    write(mine, Path(mine).read_text("utf-8") + "my remark")
    assert "has changed" in cli(*command).err


@pytest.mark.parametrize(
    ("entry", "meant"), [("base_slary", "Base_Salary"), ("Tema", "Team"), ("last names", "Last name")]
)
def test_a_misspelt_entry_is_refused_with_the_name(cli, entry, meant):
    write("factwalk.toml", f'[overlay]\nhidden = ["{entry}"]')
    refused = cli("info", "--graph", write("staff.csv"))
    assert (refused.status, repr(meant) in refused.err) == (2, True)


def test_an_entry_for_another_graph_gets_a_notice(cli):
    write("factwalk.toml", '[overlay]\nhidden = ["diagnosis"]')
    done = cli("info", "--graph", write("staff.csv"))
    assert (done.status, "'diagnosis'" in done.err) == (0, True)


def test_no_command_shows_what_derives_from_a_hidden_column(cli):
    write("data/staff.csv")
    write(
        "data/shifts.csv",
        "Shift,Worker,Hours\nx1,Ada Quillfeather,4\nx2,Bo Okonkwo,5\nx3,Ada Quillfeather,6\n",
    )
    commands = [
        ["import", "data", "--graph", "s.db"],
        ["info", "--graph", "data"],
        ["schema", "--graph", "s.db", "--json"],
        ["query", "SELECT * FROM staff", "--graph", "s.db", "--json"],
        ["query", "SELECT * FROM shifts", "--graph", "s.db", "--json"],
        ["extract", "--graph", "s.db", "--no-prose", "--json"],
        *(["export", "--graph", "s.db", "--out", f"out.{end}"] for end in ("ttl", "graphml", "csv")),
    ]

    def shown():
        Path("s.db").unlink(missing_ok=True)
        results = [cli(*command) for command in commands]
        assert [result.err for result in results if result.status] == []
        return "".join(
            [*(r.out + r.err for r in results), *(p.read_text("utf-8") for p in Path().glob("out.*"))]
        )

    secrets = ["Quillfeather", "Okonkwo", "91234", "1980", "s1"]
    plain = shown()
    assert [secret for secret in secrets if secret not in plain] == []
    write("factwalk.toml", '[overlay]\nhidden = ["last name", "base_salary", "born", "staff no"]')
    hiding = shown()
    assert [line for line in hiding.splitlines() if any(secret in line for secret in secrets)] == []
    assert "Ada" in hiding
