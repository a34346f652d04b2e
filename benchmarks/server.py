"""Puts load on a server, which runs as a process of its own on the demo graph.

python benchmarks/server.py --requests 1000      # a scripted model: isolation, memory, threads, health
python benchmarks/server.py --model local:REPO   # a real model: the first step, and stopping
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import httpx2
import psutil

import factwalk
from factwalk.graphs.plans import OfType
from factwalk.models.base import Choice
from factwalk.settings import Settings

CLIENTS = 50
FORMS = ("Where was {} born?", "What is the occupation of {}?", "When was {} born?")
# These differ from one asking to the next.
VARYING = ("conversation", "turn", "usage")


class Scripted(factwalk.Model):
    """Takes the first option after a short wait, so that requests overlap."""

    wants_embedder = False
    concurrency = 4

    def generate(self, prompt, max_tokens, schema):
        yield "unknown"

    def choose(self, prompt, options):
        time.sleep(0.02)
        return Choice(0)


def serve(model):
    """The child process: serves until its standard input closes."""
    from factwalk.server import create_app, serving

    with tempfile.TemporaryDirectory() as folder:
        # The models stay where they are, but the user's conversations are left alone.
        app = create_app(graphs=["demo"], models=[model or Scripted()], settings=Settings(home=Path(folder)))
        with serving(app) as url:
            print(url, flush=True)
            sys.stdin.read()


@contextmanager
def server(model):
    command = [sys.executable, __file__, "--child", *(["--model", model] if model else [])]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:
        url = child.stdout.readline().strip() or sys.exit("The server did not start.")
        with httpx2.Client(base_url=url, timeout=600, trust_env=False) as client:
            yield client, psutil.Process(child.pid)


def events(client, question, **options):
    body, headers = {"question": question, **options}, {"Accept": "text/event-stream"}
    with client.stream("POST", "/api/ask", json=body, headers=headers) as reply:
        reply.raise_for_status()
        yield from (json.loads(line[6:]) for line in reply.iter_lines() if line.startswith("data: "))


def walk_of(client, question):
    steps = [event for event in events(client, question) if event["event"] != "queued"]
    if steps[-1]["event"] != "answer":
        sys.exit(f"{question} failed: {steps[-1]}")
    return [{key: value for key, value in step.items() if key not in VARYING} for step in steps]


def questions(count):
    with factwalk.open_graph("demo") as graph:
        people = graph.evaluate(OfType("person")).terms
    return [form.format(person) for form in FORMS for person in people][:count]


def model_status(client):
    return client.get("/api/status").json()["models"][0]


def wait_until_idle(client):
    while (status := model_status(client))["running"] or status["waiting"] or status["state"] == "loading":
        time.sleep(0.02)


@contextmanager
def timing_health(client):
    seconds, done = [], threading.Event()

    def poll():
        while not done.wait(0.05):
            began = time.perf_counter()
            client.get("/api/health").raise_for_status()
            seconds.append(time.perf_counter() - began)

    with ThreadPoolExecutor(1) as pool:
        polling = pool.submit(poll)
        try:
            yield seconds
        finally:
            done.set()
        polling.result()


def under_load(client, process, requests):
    asked = questions(CLIENTS)
    alone = [walk_of(client, question) for question in asked]
    together = threading.Barrier(len(asked))

    def at_once(question):
        together.wait()
        return walk_of(client, question)

    def request(number):
        question = asked[number % len(asked)]
        if number % 10 == 0:
            with closing(events(client, question)) as stream:
                next(stream)
        elif number % 10 == 1:
            message = {"role": "user", "content": question}
            client.post("/v1/chat/completions", json={"messages": [message]}).raise_for_status()
        elif walk_of(client, question) != alone[number % len(asked)]:
            sys.exit(f"Request {number} got other events than its question gets alone.")

    with ThreadPoolExecutor(CLIENTS) as pool, timing_health(client) as health:
        same = sum(walk == own for walk, own in zip(pool.map(at_once, asked), alone, strict=True))
        print(f"{same} of {len(asked)} clients at once got exactly the events that their question gets alone")
        print(f"{'requests':>9} {'RSS MB':>7} {'threads':>8} {'open files':>11}")
        for fifth in range(5):
            list(pool.map(request, range(requests * fifth // 5, done := requests * (fifth + 1) // 5)))
            wait_until_idle(client)
            files = process.num_handles() if os.name == "nt" else process.num_fds()
            print(f"{done:>9} {process.memory_info().rss / 1e6:>7.1f} {process.num_threads():>8} {files:>11}")
    slow = statistics.quantiles(health, n=100, method="inclusive")[98]
    print(f"health under load: median {statistics.median(health) * 1000:.0f} ms, 99% {slow * 1000:.0f} ms")


def with_model(client, count):
    wait_until_idle(client)
    firsts, stops = [], []
    for question in questions(count):
        began = time.perf_counter()
        stream = events(client, question)
        next(event for event in stream if event["event"] == "linked")
        firsts.append(time.perf_counter() - began)
        list(stream)
    for question in questions(count):
        # `cot` spends all its time in the model.
        with closing(events(client, question, method="cot")) as stream:
            next(stream)
            time.sleep(0.5)
            was_busy = model_status(client)["running"]
        began = time.perf_counter()
        wait_until_idle(client)
        stops += [time.perf_counter() - began] if was_busy else []
    for what, seconds in (("to the first step", firsts), ("from hanging up to a free model", stops)):
        figures = f"median {statistics.median(seconds):.2f} s, worst {max(seconds):.2f} s" if seconds else ""
        print(f"{what}, {len(seconds)} questions: {figures}")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--requests", type=int, help="1,000 by default, or 10 with --model")
    parser.add_argument("--model")
    parser.add_argument("--child", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.child:
        serve(arguments.model)
        return
    with server(arguments.model) as (client, process):
        if arguments.model:
            with_model(client, arguments.requests or 10)
        else:
            under_load(client, process, arguments.requests or 1000)


if __name__ == "__main__":
    main()
