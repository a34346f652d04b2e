"""Every later version must open these runs of the four document jobs, which an earlier one wrote.

The archive has a finished run of each job, one that a budget of units stopped, the JSON that was reported
for each, and their documents. A scripted model gave the replies.
"""

import hashlib
import html
import json
import re
import shutil
import sqlite3
import tarfile
import zlib
from contextlib import closing
from pathlib import Path

import pytest

import factwalk
from factwalk.cli import main
from factwalk.researching import tree
from factwalk.researching.concept_map import build_map, map_report, read_map
from factwalk.researching.extraction import extract
from factwalk.researching.matrix import build_matrix, matrix_report, read_matrix
from factwalk.researching.runs import RunOptions
from factwalk.tasks import Budget, open_run
from factwalk.testing import ScriptedModel
from factwalk.text import search_key
from scripted_reader import ScriptedReader

MADE_IN = "/tmp/factwalk-jobs"
QUESTION = "Who is the spouse of the architect of Fenwick Mill?"
JOBS, STATES = ("research", "matrix", "map", "extract"), ("finished", "unfinished")

# The columns of format 3 that hold a document's path, or a digest of one.
_WITH_PATHS = {
    "claims": ("unit", "value"),
    "nodes": ("name",),
    "notes": ("value",),
    "origins": ("unit",),
    "run": ("value",),
    "sources": ("name", "digest"),
    "terms": ("text",),
    "texts": ("text", "key"),
    "unit_nodes": ("unit",),
    "units": ("key", "source"),
    "words": ("word",),
}
_DERIVED = """
UPDATE claims SET digest = crc32(value);
UPDATE texts SET key_hash = crc32(key);
INSERT INTO name_index (name_index) VALUES ('delete-all');
INSERT INTO name_index (rowid, key) SELECT id, key FROM texts WHERE role != 0;
"""
_HASHES = {
    "sha256": lambda data: hashlib.sha256(data).hexdigest()[:20],
    "blake2b": lambda data: hashlib.blake2b(data, digest_size=12).hexdigest(),
}


@pytest.fixture(autouse=True)
def unpacked(factwalk_home):
    """Unpacks the runs into the working folder, as they would be had they been made there.

    A run knows a document by its absolute path, from which it also derives ids, keys and the fingerprint of
    its sources. digests.json has the text behind each such digest, in the order in which they were taken.
    """
    with tarfile.open(Path(__file__).with_name("fixtures") / "jobs.tar.gz") as archive:
        archive.extractall(filter="data")
    digests = json.loads(Path("digests.json").read_text("utf-8"))
    new, old = {MADE_IN: str(Path.cwd())}, re.compile("|".join([MADE_IN, *digests]))

    def moved(text):
        return old.sub(lambda match: new[match[0]], text)

    for digest, (algorithm, text) in digests.items():
        new[digest] = _HASHES[algorithm](moved(text).encode())
    for path in Path().glob("*finished.json"):
        path.write_text(moved(path.read_text("utf-8")), "utf-8")
        with closing(sqlite3.connect(path.with_suffix(".db"))) as db:
            db.execute("PRAGMA synchronous = off")
            db.create_function("moved", 1, moved)
            db.create_function("crc32", 1, lambda text: zlib.crc32(text.encode()))
            for table, columns in _WITH_PATHS.items():
                db.execute(f"UPDATE {table} SET {', '.join(f'{name} = moved({name})' for name in columns)}")
            db.executescript(_DERIVED)


def run_again(job, run, model):
    """Repeats the call that made the run, without its budget."""
    docs = f"documents/{job}"
    if job == "research":
        return factwalk.research(QUESTION, docs=docs, model=model, run=run)
    if job == "extract":
        return extract(docs, model=model, run=run)
    with factwalk.open_sources(docs) as source:
        if job == "matrix":
            return build_matrix("camping stoves", source, model, RunOptions(Path(run)))
        return build_map(
            "salt marsh accretion", source, model, RunOptions(Path(run)), starts=["accretion.md"]
        )


def reader(*facts, **script):
    """It has the name of the model that the runs were begun with."""
    return ScriptedReader(*facts, name=ScriptedModel.name, **script)


def reported(name):
    """What was reported for the run, without what differs from call to call."""
    report = json.loads(Path(f"{name}.json").read_text("utf-8"))
    del report["run"], report["usage"]["seconds"]
    if name.startswith("extract"):
        del report["read"]
    return report


def assert_same(result, report):
    """A later version may add keys."""

    def narrowed(now, then):
        if isinstance(now, dict) and isinstance(then, dict):
            return {key: narrowed(now[key], then[key]) for key in then if key in now}
        if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
            return list(map(narrowed, now, then))
        return now

    assert narrowed(json.loads(json.dumps(result.to_json())), report) == report


@pytest.mark.parametrize("job", JOBS)
def test_a_finished_run_gives_its_result_again_without_the_model(job):
    model = ScriptedModel()
    assert_same(run_again(job, f"{job}-finished.db", model), reported(f"{job}-finished"))
    assert model.prompts == []


@pytest.mark.parametrize(("job", "read"), [("matrix", read_matrix), ("map", read_map)])
def test_a_finished_matrix_or_map_is_read_whole(job, read):
    assert_same(read(f"{job}-finished.db"), reported(f"{job}-finished"))


def quotes_in(report):
    """Every quote, at any depth."""
    if isinstance(report, dict):
        yield from filter(None, [report.get("quote")])
    if isinstance(report, dict | list):
        for part in report.values() if isinstance(report, dict) else report:
            yield from quotes_in(part)


def words_of(document):
    """Without what Markdown and HTML put between them."""
    return search_key(html.unescape(document))


@pytest.mark.parametrize("format", ["md", "html"])
@pytest.mark.parametrize("state", STATES)
@pytest.mark.parametrize("job", ["research", "matrix", "map"])
def test_a_report_needs_only_the_run(job, state, format):
    shutil.rmtree("documents")
    run, before = Path(f"{job}-{state}.db"), reported(f"{job}-{state}")
    if job == "research":
        report, shown = tree.report(run, format), [*before["values"], "Alma Rudd", *before["open_questions"]]
        shown += quotes_in(before)
    elif job == "matrix":
        report = matrix_report(read_matrix(run), format)
        shown = [*(cell["value"] for cell in filled(before).values()), *quotes_in(before["cells"])]
    else:
        report = map_report(read_map(run), format)
        shown = [*(concept["name"] for concept in before["concepts"]), *quotes_in(before["links"])]
    assert [text for text in shown if search_key(text) not in words_of(report.decode())] == []


@pytest.mark.parametrize(
    "command",
    [
        ("research", QUESTION),
        ("matrix", "camping stoves"),
        ("map", "salt marsh accretion", "--start", "accretion.md"),
        ("extract", "--no-prose"),
    ],
    ids=JOBS,
)
def test_the_command_writes_a_finished_run_s_report_again(command, use_model):
    job, model = command[0], use_model(reader())
    with pytest.raises(SystemExit) as exited:
        main([*command, "--docs", f"documents/{job}", "--run", f"{job}-finished.db", "--out", "report.md"])
    assert not exited.value.code and model.asked == []
    assert CHATS[job][-1].lower() in Path("report.md").read_text("utf-8").lower()


# A question that both runs have a fact for, the relation that it means, and the answer.
CHATS = {
    "research": ("Which architect has Fenwick Mill?", "architect", "Alma Rudd"),
    "matrix": ("What is the fuel of Fjellko?", "fuel", "paraffin"),
    "map": ("What does Salt marsh accretion under rising seas cite?", "cites", "Root mats of cordgrass"),
    "extract": ("Who is the director of Larkfield Press?", "director", "Nora Pell"),
}


@pytest.mark.parametrize("state", STATES)
@pytest.mark.parametrize("job", JOBS)
def test_a_chat_cites_the_run_s_facts(job, state, path_picker):
    shutil.rmtree("documents")
    question, relation, value = CHATS[job]
    answer = factwalk.ask(question, graph=f"{job}-{state}.db", model=path_picker(relation), strict=True)
    assert value in answer.values and answer.grounded and answer.evidence and answer.citations


@pytest.mark.parametrize("state", STATES)
@pytest.mark.parametrize(
    ("job", "question", "value"),
    [
        ("research", "When was Fenwick Mill begun?", "1884"),
        ("matrix", "What trips is Fjellko for?", "winter trips"),
        ("map", "At how many sites was accretion measured?", "twelve"),
        ("extract", "How often are proofs read?", "twice"),
    ],
    ids=JOBS,
)
def test_a_chat_falls_back_on_the_run_s_passages(job, question, value, state, path_picker):
    run, model = f"{job}-{state}.db", reader(answers={question: value})
    if job == "extract":  # A released one holds no passages until it is run again.
        run_again(job, run, model)
    answer = factwalk.ask(question, graph=run, model=path_picker("nothing", other=model), strict=True)
    assert (answer.values, answer.grounded) == ([value], True) and value in answer.citations[0].quote


def filled(report):
    return {(cell["solution"], cell["feature"]): cell for cell in report["cells"] if cell["value"]}


def test_an_unfinished_matrix_keeps_its_cells_and_reads_the_rest():
    before = filled(reported("matrix-unfinished")).items()
    assert before <= filled(read_matrix("matrix-unfinished.db").to_json()).items()
    model = reader(("Tindra", "price", "$35"), ("Tindra", "burn time", "25 minutes"))
    after = run_again("matrix", "matrix-unfinished.db", model)
    assert before <= filled(after.to_json()).items() and after.outcome.status.complete
    assert {cell.value for cell in after.row("Tindra")} >= {"$35", "25 minutes", "alcohol", "2 years"}
    assert len(model.calls("features")) == 1 and not model.calls("subject")
    for table in ("solution", "camping_stoves"):
        names = factwalk.query(f"SELECT name FROM {table} ORDER BY price", graph="matrix-unfinished.db")
        assert names.values == ["Tindra", "Emberlite", "Fjellko"]


def test_an_unfinished_map_keeps_what_it_had_found_and_reads_the_rest():
    def found(report):
        return {
            *(concept["name"] for concept in report["concepts"]),
            *(document["id"] for document in report["documents"]),
            *((link["source"], link["target"]) for link in report["references"]),
        }

    def linked(report):
        return {frozenset((link["source"], link["target"])) for link in report["links"]}

    before, opened = reported("map-unfinished"), read_map("map-unfinished.db").to_json()
    assert found(before) == found(opened) and linked(before) <= linked(opened)
    link = ("marsh accretion", "depends on", "sediment supply")
    model = reader(link, concepts=["cordgrass"])
    after = run_again("map", "map-unfinished.db", model)
    assert found(before) | {"cordgrass"} <= found(after.to_json()) and after.outcome.status.complete
    assert link in [(one.source, one.relation, one.target) for one in after.links]
    assert len(model.calls("concepts")) == len(after.documents) - 1 == 3


def test_an_unfinished_extraction_keeps_all_that_it_had_found():
    model, report = ScriptedModel(), reported("extract-unfinished")
    spent = Budget(model_calls=report["usage"]["model_calls"])
    assert_same(extract("documents/extract", model=model, run="extract-unfinished.db", budget=spent), report)
    assert model.prompts == []


def test_an_unfinished_extraction_reads_the_rest():
    model = reader(("Tern Mill", "supplies", "Larkfield Press", "supplies"))
    before, after = reported("extract-unfinished"), run_again("extract", "extract-unfinished.db", model)
    facts = after.to_json()["facts"]
    assert [fact for fact in before["facts"] if fact not in facts] == []
    assert [fact["subject"] for fact in facts if fact not in before["facts"]] == ["Tern Mill"]
    assert (after.status.complete, len(model.calls("facts"))) == (True, after.read)


def test_unfinished_research_goes_on_from_what_it_had_found():
    # Only the run knows the architect.
    model = reader(spots=["Tobias Quern"], fields={"Who is the spouse of Alma Rudd?": "Alma Rudd | spouse"})
    answer = run_again("research", "research-unfinished.db", model)
    [read], before = model.calls("answer"), reported("research-unfinished")
    assert before["open_questions"][0] in read["request"]
    assert answer.to_json()["read"] == before["read"]
    assert_same(
        answer, {key: value for key, value in reported("research-finished").items() if key != "usage"}
    )
    assert facts_of("research-unfinished.db") == facts_of("research-finished.db")


def facts_of(run):
    with open_run(Path(run)) as graph:
        return {(fact.subject, fact.relation, fact.object) for fact in graph.facts()}
