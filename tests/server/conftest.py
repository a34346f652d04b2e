import json
import threading
import time
from contextlib import ExitStack

import httpx2
import pytest

from factwalk import Answer, Model, ServiceError, open_graph
from factwalk.events import Remark, Wrote
from factwalk.metering import current_meter
from factwalk.models.base import Choice, Prompt
from factwalk.server import create_app, serving
from factwalk.testing import ScriptedMethod

PATIENCE = 60

NODES = """\
~id,~label,name,born:int,salary:int
ada,person,Ada Lindqvist,1815,73519
bruno,person,Bruno Keller,1901,88421
paris-fr,city,Paris,,
paris-tx,city,Paris,,
zurich,city,Zürich,,
france,country,France,,
usa,country,United States,,
swiss,country,Switzerland,,
"""
EDGES = """\
~from,~to,~label
ada,bruno,spouse
ada,paris-fr,place of birth
bruno,zurich,place of birth
paris-fr,france,country
paris-tx,usa,country
zurich,swiss,country
"""

# It stands in for the default method, so that no test here rests on how that understands a question.
walk = ScriptedMethod(
    {
        "Who is Ada Lindqvist's spouse?": ["Ada Lindqvist", "spouse"],
        "What is Ada Lindqvist's salary?": ["Ada Lindqvist", "salary"],
        "When was Ada Lindqvist born?": ["Ada Lindqvist", "born"],
        "What is the place of birth of Ada Lindqvist's spouse?": [
            "Ada Lindqvist",
            "spouse",
            "place of birth",
        ],
        "What is his place of birth?": ["", "place of birth"],
        "What is the country of Paris?": ["Paris", "country"],
    }
)


class Puppet(Model):
    """Repeats its prompt. "wait …" holds it until `release` is set, and "deaf" ignores a stop meanwhile."""

    wants_embedder = False
    reading_budget = 350
    # What it replies to a method's prompt that holds one of these.
    looks_for = ()

    def __init__(self, name="puppet", concurrency=1):
        self.name, self.concurrency = name, concurrency
        self.release = threading.Event()
        self.busy = threading.Semaphore(0)

    def generate(self, prompt, max_tokens, schema):
        if prompt.user == "fail":
            raise ServiceError("The model is down.")
        if prompt.user == "crash":
            raise KeyError("secret detail")
        if prompt.user.startswith(("wait", "deaf")):
            self.busy.release()
            while not self.release.wait(0.01):
                if prompt.user != "deaf":
                    current_meter().check()
        current_meter().count_tokens(read=10, written=2)
        found = next((text for text in self.looks_for if text in prompt.user), "Atlantis")
        yield found if prompt.system else prompt.user

    def choose(self, prompt, options):
        return Choice(0)


def echo(question, graph, model):
    """Answers with what the model says, and tells in its notes what it was given."""
    yield Remark(question.text)
    said = "".join(model.stream(Prompt(question.text)))
    yield Wrote(said[:1])
    yield Wrote(said[1:])
    notes = [f"history={[a.question for a in question.history]}", f"graph={graph.name} model={model.name}"]
    notes.append(f"depth={question.depth} width={question.width} strict={question.strict}")
    yield Answer(question.text, said, said.split("|"), grounded=not said.startswith("guess"), notes=notes)


class Client(httpx2.Client):
    def ask(self, question, **options):
        reply = self.post("/api/ask", json={"question": question, **options})
        assert reply.status_code == 200, reply.text
        return reply.json()

    def echo(self, question, **options):
        return self.ask(question, method="echo", **options)

    def listen(self, question, **options):
        """An open stream, as an iterator of events. Closing it hangs up."""
        body = {"question": question, "method": "echo", **options}
        with self.stream("POST", "/api/ask", json=body, headers={"Accept": "text/event-stream"}) as reply:
            assert reply.headers["content-type"].startswith("text/event-stream")
            name = None
            for line in reply.iter_lines():
                if line.startswith("event: "):
                    name = line.removeprefix("event: ")
                elif line.startswith("data: "):
                    event = json.loads(line.removeprefix("data: "))
                    assert event["event"] == name
                    yield event

    def json(self, path, **params):
        reply = self.get(path, params=params)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def graph(self, route="", **params):
        return self.json(f"/api/graphs/{self.json('/api/config')['defaults']['graph']}{route}", **params)

    def until(self, path, holds):
        """The first reply of which `holds` is true."""
        deadline = time.monotonic() + PATIENCE
        while not holds(reply := self.json(path)):
            assert time.monotonic() < deadline, reply
            time.sleep(0.02)
        return reply

    def until_queue(self, running, waiting):
        wanted = {"running": running, "waiting": waiting}.items()
        self.until("/api/status", lambda status: wanted <= status["models"][0].items())

    def stop_server(self):
        self.stack.close()


def write_people(folder):
    (folder / "nodes.csv").write_text(NODES, "utf-8")
    (folder / "edges.csv").write_text(EDGES, "utf-8")
    return folder


@pytest.fixture
def people_folder(tmp_path_factory):
    return write_people(tmp_path_factory.mktemp("people"))


@pytest.fixture(scope="session")
def people(tmp_path_factory):
    with open_graph(write_people(tmp_path_factory.mktemp("people"))) as graph:
        graph.name = "people"
        yield graph


@pytest.fixture(scope="session")
def make_puppet():
    return Puppet


@pytest.fixture
def puppet():
    model = Puppet()
    yield model
    model.release.set()


@pytest.fixture
def start(people, puppet):
    """`start(**options)` is a client of a new server on loopback."""
    with ExitStack() as everything:

        def start_server(**options):
            stack = everything.enter_context(ExitStack())
            methods = {"walk": walk, "echo": echo} | options.pop("methods", {})
            app = create_app(**{"graphs": [people], "models": [puppet], "methods": methods, **options})
            url = stack.enter_context(serving(app))
            # Loading certificates would be most of a test's time.
            client = stack.enter_context(
                Client(base_url=url, timeout=PATIENCE, trust_env=False, verify=False)
            )
            client.stack = stack
            return client

        yield start_server


@pytest.fixture
def client(start):
    return start()
