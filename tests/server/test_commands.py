"""`factwalk serve` and `factwalk mcp` as processes, the latter with MCP's own client."""

import asyncio
import os
import re
import signal
import socket
import subprocess
import sys
from pathlib import Path

import httpx2
import pytest
from mcp import ClientSession, StdioServerParameters, stdio_client

from factwalk import InputError
from factwalk.cli import main

SPOUSE = "Who is Ada Lindqvist's spouse?"
WITH_PUPPET = f"""
import runpy, factwalk.addresses.models, factwalk.answering.methods, factwalk.cli
fixtures = runpy.run_path({str(Path(__file__).with_name("conftest.py"))!r})
factwalk.addresses.models.MODEL_OPENERS["puppet"] = fixtures["Puppet"]
factwalk.answering.methods.find_method = lambda name: fixtures["walk"]
factwalk.cli.main()
"""


@pytest.mark.skipif(os.name == "nt", reason="sends SIGINT")
def test_serve_prints_its_address_and_ends_on_ctrl_c(scripted):
    flags = ["serve", "--port", "0", "--no-browser", "--public-host", "graph.example"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-m", "factwalk", *flags], **pipes) as server:
        try:
            link = re.search(r"http://127\.0\.0\.1:\d+/\?token=\S+", server.stdout.readline())[0]
            with httpx2.Client(base_url=link.partition("/?")[0], timeout=60, trust_env=False) as client:
                assert client.post("/api/ask", json={"question": "Where?"}).status_code == 401
                client.get(link)
                assert client.post("/api/ask", json={"question": "Where?"}).json()["values"] == ["Zürich"]
            server.send_signal(signal.SIGINT)
            _, errors = server.communicate(timeout=60)
        finally:
            server.kill()
    assert server.returncode == 0
    assert "Traceback" not in errors


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--graph", "missing.db"], "does not exist"),
        (["--model", "nothing:x"], "Unknown kind of model"),
        (["--method", "guess"], "Unknown method"),
        (["--depth", "0"], "depth"),
        (["--embed", "https://a.example"], "Add --public"),
        (["--public", "--rate", "0"], "at least one"),
        (["--port", "TAKEN"], "in use"),
    ],
)
def test_serve_refuses_bad_flags_before_it_listens(scripted, capsys, flags, cause):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(SystemExit) as done:
        main(["serve", "--port", "0", *(f.replace("TAKEN", str(taken.getsockname()[1])) for f in flags)])
    assert done.value.code == 2
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize("given", [None, "from-the-variable"])
def test_an_address_other_than_loopback_gets_a_token(monkeypatch, given):
    received = {}

    def note(**options):
        received.update(options)
        raise InputError("Far enough.")

    monkeypatch.setenv("FACTWALK_TOKEN", given or "")
    monkeypatch.setattr("factwalk.server.web.access.is_loopback", lambda host: False)
    monkeypatch.setattr("factwalk.server.app.create_app", note)
    with pytest.raises(SystemExit):
        main(["serve", "--port", "0"])
    assert received["hosts"] == ["*"]
    assert received["token"] == given if given else len(received["token"]) >= 32


def test_mcp_tools(people_folder, tmp_path):
    arguments = ["-c", WITH_PUPPET, "mcp", "--graph", str(people_folder), "--model", "puppet:one"]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))

    async def use(session):
        async def call(tool, fails=False, **arguments):
            result = await session.call_tool(tool, arguments)
            assert result.is_error == fails, result
            return result.content[0].text

        await session.initialize()
        assert {tool.name for tool in (await session.list_tools()).tools} == {
            "ask",
            "search_nodes",
            "node_facts",
            "schema",
            "query",
        }
        assert "Ada Lindqvist → spouse → Bruno Keller" in await call("ask", question=SPOUSE)
        assert "Zürich" in await call("ask", question="What is his place of birth?", follow_up=True)
        assert "United States" in await call(
            "ask", question="What is the country of Paris?", seeds=["paris-tx"]
        )
        assert "NOT GROUNDED" in await call("ask", question="Where is Mordor?")
        assert "Atlantis" not in await call("ask", question="Where is Mordor?", strict=True)
        assert "empty" in await call("ask", True, question=" ")

        assert "Paris (id: paris-tx, city): country: United States" in await call(
            "search_nodes", query="paris"
        )
        assert "- Bruno Keller → born → 1901" in await call("node_facts", node="Bruno Keller")
        assert "born" not in await call("node_facts", node="bruno", relation="spouse")
        assert "→ city.id" in await call("schema")
        assert "| Bruno Keller | 1901 |" in await call("query", sql="SELECT name, born FROM person")
        assert "no table 'people'" in await call("query", True, sql="SELECT * FROM people")
        assert "id: paris-fr" in await call("node_facts", True, node="Paris")
        assert "search_nodes" in await call("node_facts", True, node="nobody")

    async def connect():
        with (tmp_path / "errors").open("w") as errors:
            async with stdio_client(server, errors) as streams, ClientSession(*streams) as session:
                await use(session)

    asyncio.run(connect())
    assert "Traceback" not in (tmp_path / "errors").read_text("utf-8")
