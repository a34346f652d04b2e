"""The embedded model beside llama.cpp and beside an earlier factwalk, in one run. Use an idle machine.

    python benchmarks/embedded_model.py DATA_DIR --gguf Q4_0.gguf --peer-python PYTHON --release SRC

PYTHON has llama-cpp-python, compiled for this machine. SRC is the `src` folder of the earlier factwalk. Each
contender runs in a process of its own, one after another, on the same prompts.
"""

import argparse
import json
import os
import resource
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

SMALLER = "local:HuggingFaceTB/SmolLM2-1.7B-Instruct"
FACTS = "List the facts that the passage states, one to a line, as: subject | relation | object"
EXAMPLE = (
    "The Orsk Ferry opened in 1911 and is run by Delta Lines.",
    "Orsk Ferry | opened in | 1911\nOrsk Ferry | run by | Delta Lines",
)
SQL = "Write one SQLite query that answers the question. Reply with the query alone.\n\n"
FACT_TOKENS, SQL_TOKENS, SCHEMA_TOKENS = 128, 130, 1400


def lines(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def schema_of(database: Path) -> str:
    with closing(sqlite3.connect(f"{database.resolve().as_uri()}?mode=ro", uri=True)) as db:
        tables = db.execute("SELECT sql FROM sqlite_master WHERE type = 'table'")
        return "\n".join(" ".join(sql.split()) for (sql,) in tables)


def inputs(data: Path, count: int) -> dict:
    """Evenly spaced, so that nothing is picked. The drafts were tuned on HotpotQA's passages."""
    passages = [row["text"] for row in lines(data / "musique/corpus.jsonl") if 300 < len(row["text"]) < 900]
    questions = lines(data / "spider/tune.jsonl")
    databases = data / "spider/databases"
    return {
        "passages": passages[:: len(passages) // count][:count],
        "long": " ".join(passages[1:6]),
        "questions": [
            (schema_of(databases / f"{row['database']}.sqlite"), row["question"])
            for row in questions[7 :: len(questions) // (2 * count)][: 2 * count]
        ],
        "tables": [
            table
            for name in dict.fromkeys(row["database"] for row in questions)
            for table in schema_of(databases / f"{name}.sqlite").splitlines()
        ],
    }


def timed(work) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def peer(job: dict) -> dict:
    from llama_cpp import Llama

    cores = len(os.sched_getaffinity(0))
    model = Llama(
        job["gguf"], n_ctx=2048, n_threads=cores, n_threads_batch=cores, flash_attn=True, verbose=False
    )
    model.eval(job["long tokens"][:8])
    model.reset()
    reading = len(job["long tokens"]) / timed(lambda: model.eval(job["long tokens"]))
    written, seconds = 0, 0.0
    for prompt in job["fact tokens"]:
        reply = model.generate(prompt, temp=0, repeat_penalty=1)
        next(reply)
        started = time.perf_counter()
        for _ in range(FACT_TOKENS - 1):
            if next(reply) == model.token_eos():
                break
            written += 1
        seconds += time.perf_counter() - started
    return {"reading": reading, "writing": written / seconds}


def write_facts(model, passages: list[str]) -> dict:
    """Timed from the first token on, as for the peer."""
    from factwalk.metering import Meter
    from factwalk.models.base import Prompt

    written, seconds, replies = 0, 0.0, []
    for passage in passages:
        with Meter().running() as meter:
            pieces = model.stream(Prompt(passage, FACTS, (EXAMPLE,)), FACT_TOKENS)
            first, before, started = next(pieces), meter.usage.output_tokens, time.perf_counter()
            replies.append(first + "".join(pieces))
        written, seconds = (
            written + meter.usage.output_tokens - before,
            seconds + time.perf_counter() - started,
        )
    return {"writing": written / seconds, "replies": replies}


def smaller(job: dict) -> dict:
    import factwalk

    return write_facts(factwalk.open_model(SMALLER), job["passages"])


def default(job: dict) -> dict:
    import factwalk
    from factwalk.models.base import Prompt

    model = factwalk.open_model()
    model.write(Prompt("Warm up, please. " * 16), 1)
    long = Prompt(job["long"], "Sum up.")
    found = {"long tokens": model._chat.encode(long).tokens}
    found["reading"] = len(found["long tokens"]) / timed(lambda: model.write(long, 1))
    found["fact tokens"] = [model._chat.encode(Prompt(p, FACTS, (EXAMPLE,))).tokens for p in job["passages"]]
    found |= write_facts(model, job["passages"])
    model.drafts = False
    plain = write_facts(model, job["passages"][:2])
    found |= {"plain writing": plain["writing"], "same": plain["replies"] == found["replies"][:2]}
    model.drafts = True
    found["one"], found["five"] = [0, 0], [0, 0]
    for schema, question in job["questions"]:
        prompt = Prompt(question, SQL + schema, reply_start="```sql\n", stop=("```", ";"))
        model.write(prompt, 1)  # so that only the writing is compared
        for name, temperatures in (("one", [0]), ("five", [1] * 5)):
            found[name][0] -= model.passes
            found[name][1] += timed(lambda: model.sample(prompt, temperatures, SQL_TOKENS))  # noqa: B023
            found[name][0] += model.passes
    found["cancelling"] = cancelling(model, replace(long, system="Translate."))
    tables = job["tables"]
    count = next(n for n in range(len(tables)) if model.count_tokens("\n".join(tables[:n])) >= SCHEMA_TOKENS)
    found["schema"] = "\n".join(tables[:count])
    if job["full context"]:
        while model.count_tokens(long.user) < model.context_size - 200:
            long = replace(long, user=long.user + job["passages"][0][:300])
        model.write(long, 8)
    return found | {"memory": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9}


def cancelling(model, prompt) -> float:
    """The longest wait, from the request to the end of the call."""
    from factwalk.errors import Cancelled
    from factwalk.metering import Meter

    waits = []
    for delay in (0.1, 0.7, 1.3):
        with Meter().running() as meter, suppress(Cancelled):
            threading.Timer(delay, meter.cancel.set).start()
            started = time.perf_counter()
            model.write(prompt)
        waits.append(time.perf_counter() - started - delay)
    return max(waits)


def first_token(job: dict) -> dict:
    """`ask` in a new process, with a method that shows the model a long schema."""
    import factwalk
    from factwalk.models.base import Prompt

    def method(question, graph, model):
        next(model.stream(Prompt(question.text, SQL + job["schema"])))
        yield factwalk.Answer(question.text, str(time.time() - job["started"]))

    return {"seconds": float(factwalk.ask(job["question"], graph=job["graph"], method=method).answer)}


def in_process(part, job: dict, python: str = sys.executable, **variables: str) -> dict:
    command = [python, __file__, "--part", part.__name__]
    given = json.dumps(job | {"started": time.time()})
    done = subprocess.run(
        command, input=given, stdout=subprocess.PIPE, text=True, check=True, env=os.environ | variables
    )
    return json.loads(done.stdout)


def two_asks(job: dict) -> list[float]:
    from factwalk.settings import load_settings

    with tempfile.TemporaryDirectory() as home:
        Path(home, "models").symlink_to(load_settings().home / "models")
        graph = shutil.copytree(Path(__file__).with_name("fresh") / "workshop", Path(home, "graph"))
        asks = [job | {"graph": str(graph), "question": question} for _, question in job["questions"][:2]]
        return [in_process(first_token, ask, FACTWALK_HOME=home)["seconds"] for ask in asks]


def compare(label: str, ours: float, theirs: float, unit: str) -> None:
    print(f"{label}: {ours:.1f} to {theirs:.1f} {unit}, {ours / theirs:.2f} times", flush=True)


def main() -> None:
    if sys.argv[1:2] == ["--part"]:
        print(json.dumps(globals()[sys.argv[2]](json.load(sys.stdin))))
        return
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--gguf")
    parser.add_argument("--peer-python", default=sys.executable)
    parser.add_argument("--release")
    parser.add_argument("--passages", type=int, default=6)
    parser.add_argument("--full-context", action="store_true", help="fill the context, for the peak memory")
    arguments = parser.parse_args()
    job = inputs(arguments.data, arguments.passages)
    job |= {"gguf": arguments.gguf, "full context": arguments.full_context}
    ours = in_process(default, job)
    compare("writing facts, with drafts and without", ours["writing"], ours["plain writing"], "tokens/s")
    print(f"the replies are the same: {ours['same']}")
    for index, unit in enumerate(("passes", "s")):
        compare("five SQL replies and one", ours["five"][index], ours["one"][index], unit)
    print(f"cancelling: {ours['cancelling']:.2f} s at most\npeak memory: {ours['memory']:.2f} GB")
    if arguments.gguf:
        theirs = in_process(peer, job | ours, arguments.peer_python)
        for measure in ("reading", "writing"):
            compare(f"{measure}, factwalk and llama.cpp", ours[measure], theirs[measure], "tokens/s")
    if arguments.release:
        now, then = in_process(smaller, job), in_process(smaller, job, PYTHONPATH=arguments.release)
        compare("writing with the 1.7B, now and in the release", now["writing"], then["writing"], "tokens/s")
    first, second = two_asks(job | ours)
    compare("to the first token, a second ask and the first", second, first, "s")


if __name__ == "__main__":
    main()
