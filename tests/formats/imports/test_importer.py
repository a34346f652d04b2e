import gzip
import os
import subprocess
import sys

import pytest

from factwalk.errors import InputError, ServiceError
from factwalk.formats.imports import cached_stores
from factwalk.formats.imports.cached_stores import cached_store
from factwalk.formats.imports.importer import import_files
from factwalk.graphs.store import Store

NODES = "~id,~label,Name\n1,person,Ada\n2,city,London\n"
EDGES = "~from,~to,~label\n1,2,lives in\n"
TURTLE = "@prefix : <http://example.org/> .\n:a :p [ :q 1 ] .\n"


def graphml(name):
    return f'<graphml><graph><node id="n0"><data key="name">{name}</data></node></graph></graphml>'


def sizes(counts):
    return counts.nodes, counts.edges, counts.properties


def stored(path):
    with Store(path) as store:
        return sizes(store.stats())


@pytest.fixture
def store(tmp_path):
    return tmp_path / "stores" / "graph.db"


def test_the_same_content_adds_nothing_however_it_is_named_packed_or_grouped(files, store):
    sources = [EDGES, NODES, TURTLE, graphml("Mary"), "Ada|born|1815\n"]
    paths = [files.write(source, f"first{n}") for n, source in enumerate(sources)]
    added = import_files(paths, store)
    assert sizes(added) == stored(store) == (6, 2, 5)
    assert added.undeclared.count == 0

    again = [files.write(gzip.compress(s.encode("utf-16")), f"again{n}.gz") for n, s in enumerate(sources)]
    for group in (again[::-1], again[:2], again[1:2], again[2:3], again[3:]):
        assert sizes(import_files(group, store)) == (0, 0, 0)
    assert sizes(import_files([files.write("~id\n77\n"), *again], store)) == (1, 0, 0)


def test_two_files_that_both_have_n0_do_not_merge(files, store):
    import_files([files.write(graphml(name), f"{name}.graphml") for name in ("Ada", "Mary")], store)
    assert stored(store) == (2, 0, 2)


def test_bare_names_merge_across_files(files, store):
    import_files([files.write("Ada|knows|Mary\n", "a.txt")], store)
    assert sizes(import_files([files.write("Mary,knows,Ada\n", "b.csv")], store)) == (0, 1, 0)


def test_a_bad_file_leaves_the_store_as_it_was(files, store):
    good, bad = files.write("a|r|b\n", "good.txt"), files.write(TURTLE + ":cut :off", "bad.ttl")
    with pytest.raises(InputError, match=r"bad\.ttl, line 3"):
        import_files([good, bad], store)
    assert not store.exists()
    import_files([files.write(NODES)], store)
    with pytest.raises(InputError):
        import_files([good, bad], store)
    assert stored(store) == (2, 0, 2)


def test_edges_to_undeclared_nodes_are_reported(files, store):
    xml = '<graphml><graph><node id="Ada"/>\n<edge source="Ada" target="Marry"/></graph></graphml>'
    paths = [files.write(NODES), files.write(EDGES + "1,9,knows\n", "edges.csv"), files.write(xml, "a.xml")]
    assert set(import_files(paths, store).undeclared.examples) == {
        ("9", "edges.csv", 3),
        ("Marry", "a.xml", 2),
    }


def test_progress_counts_up_to_the_size_of_all_files(files, store):
    paths = [files.write("".join(f"{'n' * 80}{n}|r|b\n" for n in range(3000))), files.write(NODES, "n.csv")]
    seen = []
    import_files(paths, store, progress=seen.append)
    done = [progress.done for progress in seen]
    assert len(done) > 5
    assert done == sorted(done)
    assert done[-1] == seen[0].total == sum(path.stat().st_size for path in paths)


def test_a_folder_stands_for_its_graph_files(files, factwalk_home):
    for name, content in {
        "n.csv": NODES,
        "e.CSV": EDGES,
        "README.txt": "Hi",
        "._n.csv": "\0",
        "a.png": "x",
    }.items():
        folder = files.write(content, f"export/{name}").parent
    assert stored(cached_store(folder, factwalk_home)) == (2, 1, 2)
    with pytest.raises(InputError, match="holds no graph file"):
        cached_store(files.folder, factwalk_home)


def test_the_cache_follows_the_content(files, factwalk_home):
    path = files.write("a|r|b\n")
    first = cached_store(path, factwalk_home)
    seen = []
    assert cached_store(files.write("a|r|b\n"), factwalk_home, progress=seen.append) == first
    assert not seen

    before = path.stat()
    files.write("a|r|1\n")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    second = cached_store(path, factwalk_home)
    assert stored(second) == (1, 0, 1)
    assert list(second.parent.glob("*.db")) == [second]


def test_an_unchanged_file_is_not_read_again(files, factwalk_home, monkeypatch):
    path = files.write("a|r|b\n")
    os.utime(path, (1e9, 1e9))
    first = cached_store(path, factwalk_home)
    with monkeypatch.context() as patch:
        patch.delattr(cached_stores, "check_file")
        assert cached_store(path, factwalk_home) == first
    first.unlink()
    assert stored(cached_store(path, factwalk_home)) == (2, 1, 0)


def test_each_name_property_has_its_own_cache(files, factwalk_home):
    path = files.write("~id,Name,code\n1,Ada,AL\n")
    paths = [cached_store(path, factwalk_home, name_property=name) for name in (None, "code")]
    for cached, name in zip(paths, ("Ada", "AL"), strict=True):
        with Store(cached) as store:
            assert store.nodes(["1"])[0].name == name


def test_a_cache_that_cannot_be_written_is_a_service_error(files):
    with pytest.raises(ServiceError, match="FACTWALK_HOME"):
        cached_store(files.write("a|r|b\n"), files.write("x", "home"))


def test_a_read_only_cache_serves_a_file_that_was_only_touched(files, factwalk_home, monkeypatch):
    first = cached_store(files.write("a|r|b\n"), factwalk_home)
    monkeypatch.setattr(os, "access", lambda *_: False)
    monkeypatch.delattr(cached_stores, "taking_turns")
    assert cached_store(files.write("a|r|b\n"), factwalk_home) == first


def test_two_processes_import_once(files, factwalk_home):
    path = files.write("".join(f"n{n}|r|n{n + 1}\n" for n in range(3000)))
    program = (
        "import sys; from pathlib import Path; "
        "from factwalk.formats.imports.cached_stores import cached_store\n"
        "seen = []; cached_store(*map(Path, sys.argv[1:]), progress=seen.append)\n"
        "print(any(progress.unit for progress in seen))"
    )
    command = [sys.executable, "-c", program, path, factwalk_home]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    assert sorted(process.communicate()[0].strip() for process in processes) == ["False", "True"]
    assert stored(cached_store(path, factwalk_home)) == (3001, 3000, 0)


def test_what_lies_beside_a_graph_or_tables_is_left_out(files):
    files.write('{"id": "q", "question": "Who?", "answers": ["Ada"]}', "questions.jsonl")
    files.write('{"theme": "dark"}', "settings.json")
    files.write("Some remarks.\n", "notes.txt")
    files.write('[{"id": "x", "size": 1}]', "parts.json")
    assert set(files.types(files.folder)) == {"x"}
    files.write(NODES, "nodes.csv")
    assert set(files.types(files.folder)) == {"1", "2"}
    assert "parts.json" in files.notices[-1]


def test_a_damaged_table_in_a_folder_of_tables_stops_the_import(files):
    files.tables(parts="id,size\nx,1\n")
    files.write('[{"id": ', "more.json")
    assert "more.json, line 1" in files.refusal(files.folder)
