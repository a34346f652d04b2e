"""Counts the requests that questions send to Wikidata, on a slice of it behind Oxigraph.

    python benchmarks/backends/wikidata.py SLICE.ttl.gz QUESTIONS.jsonl… [--model M]

The search API is a loopback server that finds the slice's labels and aliases by their start. Each question
opens the graph anew and there is no cache, so these are the counts of a first question.
"""

import argparse
import gzip
import json
import os
import runpy
import statistics
import threading
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from unittest.mock import patch
from urllib.parse import parse_qsl, urlsplit

import pyoxigraph as ox

import factwalk
from factwalk.graphs.wikidata.catalog import ALIAS, LABEL
from factwalk.graphs.wikidata.claims import ENTITY
from factwalk.settings import DEFAULT_MODEL

serve_file = runpy.run_path(str(Path(__file__).with_name("sparql.py")))["serve_file"]


@contextmanager
def serve_dump(dump: Path) -> Iterator[str]:
    """The address "wikidata". Meanwhile it leads to a copy on loopback, which is searched by its labels."""
    with serve_file(dump) as url, patch.dict(os.environ):
        os.environ |= {"FACTWALK_WIKIDATA_ENDPOINT": f"{url}/query", "FACTWALK_WIKIDATA_CACHE_HOURS": "0"}
        os.environ.pop("FACTWALK_WIKIDATA_API", None)
        yield "wikidata"


@contextmanager
def search_api(dump: Path) -> Iterator[str]:
    names, fame = [], Counter()
    with gzip.open(dump) as file:
        for triple in ox.parse(file, ox.RdfFormat.TURTLE):
            fame[item := triple.subject.value.removeprefix(ENTITY)] += 1
            if triple.predicate.value in (LABEL, ALIAS) and item.startswith("Q"):
                names.append((triple.object.value, item))

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            asked = dict(parse_qsl(urlsplit(self.path).query))
            typed, hits = asked["search"].casefold(), {}
            found = [(text, item) for text, item in names if text.casefold().startswith(typed)]
            for text, item in sorted(found, key=lambda hit: (hit[0].casefold() != typed, -fame[hit[1]])):
                hits.setdefault(item, {"id": item, "match": {"text": text}})
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"search": list(hits.values())[: int(asked["limit"])]}).encode())

        def log_message(self, *arguments: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/w/api.php"
        server.shutdown()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("dump", type=Path)
    parser.add_argument("questions", type=Path, nargs="+")
    parser.add_argument("--model", default=DEFAULT_MODEL)
    arguments = parser.parse_args()
    cases = [json.loads(line) for path in arguments.questions for line in path.read_bytes().splitlines()]
    counts = defaultdict(list)
    with (
        serve_dump(arguments.dump) as address,
        search_api(arguments.dump) as api,
        factwalk.open_model(arguments.model) as model,
    ):
        os.environ["FACTWALK_WIKIDATA_API"] = api
        for case in cases:
            answer = factwalk.ask(case["question"], graph=address, model=model)
            counts[case.get("kind", "")].append(answer.usage.graph_calls)
    print("| kind | questions | median requests | most |\n| --- | --- | --- | --- |")
    for kind, own in [*sorted(counts.items()), ("all", [n for some in counts.values() for n in some])]:
        print(f"| {kind} | {len(own)} | {statistics.median(own):g} | {max(own)} |")


if __name__ == "__main__":
    main()
