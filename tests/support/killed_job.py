"""Runs a document job with a scripted model, in a process that is killed as soon as it has got further."""

import os
import signal
import sqlite3
from pathlib import Path

import factwalk
from factwalk.researching.concept_map import build_map
from factwalk.researching.extraction import extract
from factwalk.researching.matrix import build_matrix
from factwalk.researching.runs import RunOptions
from scripted_reader import ScriptedReader

MAKER, BORN = "Who designed Alder?", "Where was Mira Voss born?"
QUESTIONS = {"steps": "Where was the designer of Alder born?", "why": "Why do kettles sing?"}
PAGES = {
    "alder.md": "# Alder\n\nAlder is one of the kettles that sing. Mira Voss designed Alder. "
    "It is louder than [Birch](birch.md).\n\n- Price: $30\n",
    "birch.md": "# Birch\n\nBirch kettles sing as steam lifts the lid. Birch weighs 900 g. "
    "Ivo Dane drew Birch.\n\n- Price: $45\n",
    "voss.md": "# Mira Voss\n\nShe draws kettles. Mira Voss was born in Saltby. A lid holds the steam.\n",
}


def reader():
    return ScriptedReader(
        ("steam", "lifts", "lid"),
        ("Alder", "designer", "Mira Voss"),
        ("Birch", "drawn by", "Ivo Dane"),
        ("Birch", "weight", "900 g"),
        products=["Alder", "Birch"],
        concepts=["steam", "lid"],
        same=[{"designer", "drawn by"}],
        steps={QUESTIONS["steps"]: [MAKER, "Where was #1 born?"]},
        answers={MAKER: "Mira Voss", BORN: "Saltby"},
        fields={MAKER: "Alder | designer"},
        accounts={QUESTIONS["why"]: "Steam lifts the lid.", "What does a lid do?": "A lid holds the steam."},
        further={QUESTIONS["why"]: ["What does a lid do?"]},
    )


def run(job, docs, path):
    if job in QUESTIONS:
        return factwalk.research(QUESTIONS[job], docs=docs, model=reader(), run=path)
    if job == "extract":
        return extract(docs, model=reader(), run=path)
    with factwalk.open_sources(docs) as source:
        build = build_matrix if job == "matrix" else build_map
        return build("kettles", source, reader(), RunOptions(Path(path)))


def run_until_killed(job, docs, path, home):
    """The kill comes while a unit is being written, once an earlier one has been committed."""
    os.environ["FACTWALK_HOME"] = str(home)
    connect, awaited = sqlite3.connect, ["INSERT INTO units ", "COMMIT", "INSERT INTO units "]

    def trace(sql):
        if awaited and sql.startswith(awaited[0]):
            del awaited[0]
        if not awaited:
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))

    def traced(*args, **options):
        db = connect(*args, **options)
        db.set_trace_callback(trace)
        return db

    sqlite3.connect = traced
    run(job, docs, path)
