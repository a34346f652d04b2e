"""Times the same work through the command line, Python, HTTP, MCP and the page. Use an idle machine.

    python benchmarks/interfaces.py GRAPH --sql "SELECT …" --question FIRST --question OTHER --question …

It uses the default model, and needs Chromium. "first answer" runs from starting the program to the first
question's answer. The other figures are medians, in seconds. The graph is imported before any of it.
"""

import argparse
import os
import shutil
import socket
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import ClientSession, StdioServerParameters, stdio_client
from playwright.sync_api import expect, sync_playwright
from tenacity import Retrying, stop_after_delay, wait_fixed

import factwalk
from factwalk.settings import load_settings

COMMAND = [sys.executable, "-m", "factwalk"]
PATIENCE, REPEATS = 300, 3


@contextmanager
def command_line(graph):
    def call(*arguments):
        done = subprocess.run([*COMMAND, *arguments, "--graph", graph], capture_output=True)
        assert done.stdout, done.stderr

    yield {"ask": lambda text: call("ask", text), "query": lambda sql: call("query", sql)}


@contextmanager
def python(graph):
    with factwalk.open_graph(graph) as opened, factwalk.open_model(load_settings().model) as model:
        yield {
            "ask": lambda text: factwalk.ask(text, graph=opened, model=model),
            "query": lambda sql: factwalk.query(sql, graph=opened),
        }


@contextmanager
def server(graph):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [*COMMAND, "serve", "--graph", graph, "--port", str(port), "--no-browser"]
    with (
        subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process,
        httpx2.Client(base_url=f"http://127.0.0.1:{port}", timeout=PATIENCE, trust_env=False) as client,
    ):
        try:
            Retrying(stop=stop_after_delay(PATIENCE), wait=wait_fixed(0.05))(client.get, "/api/health")
            yield client
        finally:
            process.terminate()


@contextmanager
def http(graph):
    with server(graph) as client:
        route = f"/api/graphs/{client.get('/api/config').json()['graphs'][0]['id']}/query"
        yield {
            "ask": lambda text: client.post("/api/ask", json={"question": text}).raise_for_status(),
            "query": lambda sql: client.post(route, json={"sql": sql}).raise_for_status(),
        }


@contextmanager
def mcp(graph):
    program = StdioServerParameters(
        command=COMMAND[0], args=[*COMMAND[1:], "mcp", "--graph", graph], env=dict(os.environ)
    )
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(stdio_client(program, subprocess.DEVNULL)) as streams,
        portal.wrap_async_context_manager(ClientSession(*streams)) as session,
    ):
        portal.call(session.initialize)

        def call(tool, **arguments):
            assert not portal.call(session.call_tool, tool, arguments).is_error

        yield {"ask": lambda text: call("ask", question=text), "query": lambda sql: call("query", sql=sql)}


@contextmanager
def page(graph):
    with (
        server(graph) as client,
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser,
    ):
        tab = browser.new_page()
        tab.goto(str(client.base_url))

        def ask(text):
            tab.get_by_text("New conversation").first.click()
            tab.get_by_role("textbox", name="Question").fill(text)
            tab.keyboard.press("Enter")
            turn = tab.get_by_role("article").filter(has_text=text)
            expect(turn).to_have_attribute("aria-busy", "false", timeout=1000 * PATIENCE)

        yield {"ask": ask}


def median_seconds(call, inputs):
    seconds = []
    for one in inputs:
        began = time.perf_counter()
        call(one)
        seconds.append(time.perf_counter() - began)
    return statistics.median(seconds)


def main():
    interfaces = {one.__name__: one for one in (command_line, python, http, mcp, page)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("graph")
    parser.add_argument("--sql", required=True)
    parser.add_argument("--question", action="append", required=True)
    parser.add_argument("--only", nargs="+", choices=interfaces, default=interfaces)
    arguments = parser.parse_args()
    first, *others = arguments.question
    # It fills the caches on disk, which would otherwise count against whichever interface came first.
    with command_line(arguments.graph) as calls:
        calls["ask"](first)
    print("| interface | first answer | `ask` | `query` |\n| --- | --- | --- | --- |")
    for name in arguments.only:
        began = time.perf_counter()
        with interfaces[name](arguments.graph) as calls:
            calls["ask"](first)
            cells = [f"{time.perf_counter() - began:.1f}", f"{median_seconds(calls['ask'], others):.1f}"]
            query = calls.get("query")
            cells.append(f"{median_seconds(query, [arguments.sql] * REPEATS):.2f}" if query else "")
        print(f"| {name.replace('_', ' ')} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
