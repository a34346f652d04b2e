"""Puts load on a public server, which runs as a process of its own on the demo graph.

python benchmarks/server.py                      # 200 visitors, a scripted model: isolation, memory, health
python benchmarks/server.py --model local:REPO   # a real model: the first step, and stopping
"""

import argparse
import http.client
import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import httpx2
import psutil

import factwalk
from factwalk.graphs.plans import OfType
from factwalk.models.base import Choice
from factwalk.settings import Settings
from factwalk.testing import ScriptedMethod

TOKEN = "benchmark"
FORMS = {"Where was {} born?": "place of birth", "What is the occupation of {}?": "occupation"}
# These differ from one asking to the next.
VARYING = ("conversation", "turn", "usage")


class Scripted(factwalk.Model):
    """Keeps the interpreter busy for a while, as a method's own work does, and then waits as for a model."""

    wants_embedder = False
    concurrency = 4

    def generate(self, prompt, max_tokens, schema):
        yield "unknown"

    def choose(self, prompt, options):
        until = time.thread_time() + 0.02
        while time.thread_time() < until:
            sum(range(2000))
        time.sleep(0.02)
        return Choice(0)


def paths():
    with factwalk.open_graph("demo") as graph:
        people = list(map(str, graph.evaluate(OfType("person")).terms))
    return {form.format(name): [name, relation] for form, relation in FORMS.items() for name in people}


def script(visitors):
    """A question for each visitor, which no other asks."""
    known = list(paths().items())
    return {f"{known[n % len(known)][0]} ({n})": known[n % len(known)][1] for n in range(visitors)}


def serve(model, visitors):
    """A child process: serves until its standard input closes."""
    from factwalk.server import Public, create_app, serving

    with tempfile.TemporaryDirectory() as folder:
        app = create_app(
            graphs=["demo"],
            models=[model or Scripted()],
            methods={} if model else {"walk": ScriptedMethod(script(visitors))},
            token=TOKEN,
            public=Public(rate=1000),
            queue=2 * visitors,
            # The models stay where they are, but the user's conversations are left alone.
            settings=Settings(home=Path(folder)),
        )
        with serving(app) as url:
            print(url, flush=True)
            sys.stdin.read()


def probe(url):
    """A child process, since among the visitors' threads it would time their interpreter, not the server."""
    seconds, done = [], threading.Thread(target=sys.stdin.read)
    with closing(http.client.HTTPConnection(url.removeprefix("http://"))) as connection:
        done.start()
        print(flush=True)
        while done.join(0.05) or done.is_alive():
            began = time.perf_counter()
            connection.request("GET", "/api/health")
            connection.getresponse().read()
            seconds.append(1000 * (time.perf_counter() - began))
    slow = statistics.quantiles(seconds, n=100, method="inclusive")[98]
    print(f"health under load: median {statistics.median(seconds):.0f} ms, 99% {slow:.0f} ms")


def child(*flags):
    command = [sys.executable, __file__, *sys.argv[1:], *flags]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def client_of(url, headers):
    return httpx2.Client(base_url=url, headers=headers, timeout=600, trust_env=False, verify=False)


@contextmanager
def server():
    with child("--serve") as process:
        url = process.stdout.readline().strip() or sys.exit("The server did not start.")
        with client_of(url, {"Authorization": f"Bearer {TOKEN}"}) as operator:
            yield operator, psutil.Process(process.pid)


def events(client, question, **options):
    body, headers = {"question": question, **options}, {"Accept": "text/event-stream"}
    with client.stream("POST", "/api/ask", json=body, headers=headers) as reply:
        reply.raise_for_status()
        yield from (json.loads(line[6:]) for line in reply.iter_lines() if line.startswith("data: "))


def walk_of(client, question, **options):
    steps = [event for event in events(client, question, **options) if event["event"] != "queued"]
    if steps[-1]["event"] != "answer":
        sys.exit(f"{question} failed: {steps[-1]}")
    return [{key: value for key, value in step.items() if key not in VARYING} for step in steps]


def model_status(client):
    return client.get("/api/status").json()["models"][0]


def wait_until_idle(client):
    while (status := model_status(client))["running"] or status["waiting"] or status["state"] == "loading":
        time.sleep(0.02)


def under_load(operator, process, visitors, rounds):
    url, asked = str(operator.base_url).rstrip("/"), list(script(visitors))
    alone = [walk_of(operator, question, strict=True) for question in asked]
    together = threading.Barrier(visitors)

    def visit(number, round):
        """Whether all that the visitor got, and all that is kept for them, is their own."""
        client, question = clients[number], asked[number]
        together.wait()
        if (number + round) % 10 == 0:
            with closing(events(client, question)) as stream:
                next(stream)
        elif walk_of(client, question) != alone[number]:
            return False
        return [saved["title"] for saved in client.get("/api/conversations").json()] == [question] * round

    with ExitStack() as stack, ThreadPoolExecutor(visitors) as pool, child("--probe", url) as health:
        addresses = (f"10.0.{number // 250}.{number % 250}" for number in range(visitors))
        clients = [stack.enter_context(client_of(url, {"X-Forwarded-For": one})) for one in addresses]
        health.stdout.readline()
        print(f"{'questions':>9} {'only their own':>15} {'RSS MB':>7} {'threads':>8} {'open files':>11}")
        for round in range(1, rounds + 1):
            own = sum(pool.map(visit, range(visitors), [round] * visitors))
            wait_until_idle(operator)
            files = process.num_handles() if os.name == "nt" else process.num_fds()
            memory, threads = process.memory_info().rss / 1e6, process.num_threads()
            print(
                f"{round * visitors:>9} {f'{own} of {visitors}':>15} {memory:>7.1f} {threads:>8} {files:>11}"
            )
        print(health.communicate()[0], end="")


def with_model(client, count):
    wait_until_idle(client)
    firsts, stops = [], []
    for question in list(paths())[:count]:
        began = time.perf_counter()
        stream = events(client, question)
        next(event for event in stream if event["event"] not in ("started", "queued"))
        firsts.append(time.perf_counter() - began)
        list(stream)
    for question in list(paths())[:count]:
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
    parser.add_argument("--visitors", type=int, default=200)
    parser.add_argument("--rounds", type=int, default=10, help="how many questions each of them asks")
    parser.add_argument("--model")
    parser.add_argument("--serve", action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("--probe", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.serve:
        serve(arguments.model, arguments.visitors)
    elif arguments.probe:
        probe(arguments.probe)
    else:
        with server() as (operator, process):
            if arguments.model:
                with_model(operator, arguments.rounds)
            else:
                under_load(operator, process, arguments.visitors, arguments.rounds)


if __name__ == "__main__":
    main()
