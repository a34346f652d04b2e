"""Tasks and a model for a cluster's workers to import."""

import os
import signal
from contextlib import suppress
from pathlib import Path

import sample_run
from pydantic import BaseModel

from factwalk.models.base import Choice, Model, Prompt
from factwalk.tasks import Changes, ModelCall, Task, Unit, ask_person, current_model, step


class FirstChoice(Model):
    """Leaves the walk's own ranking to decide."""

    wants_embedder = False

    def __init__(self, name):
        self.name = name

    def generate(self, prompt, max_tokens, schema):
        yield self.name

    def choose(self, prompt, options):
        return Choice(0)


class SplitAndDie(Task):
    """The sample's first task, whose worker is killed in the middle of one unit, once."""

    name = "split"

    def __init__(self, marker):
        self.marker = Path(marker)

    def due(self, graph):
        return sample_run.split.due(graph)

    def work(self, unit):
        if unit.key == "Part/part 12":
            with suppress(FileExistsError):
                self.marker.touch(exist_ok=False)
                self.marker.write_text(str(os.getpid()))
                os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
        return sample_run.split.work(unit)


class Report(Task):
    """Notes where each unit ran, and how many models that process has loaded."""

    def __init__(self, name, local=False):
        self.name, self.local = name, local

    def due(self, graph):
        return (Unit(str(number)) for number in range(6))

    def work(self, unit):
        import scripted_plugin

        model = current_model()
        said = "".join(model.stream(Prompt("Say it.")))
        loads = sum(getattr(part, "name", "") == model.name for part in scripted_plugin.opened)
        changes = Changes()
        changes.node(self.name, unit.key, pid=os.getpid(), said=said, loads=loads)
        return changes


class Place(BaseModel):
    name: str


@step
async def place(question: str) -> Place:
    return Place(name=await ModelCall(str).acall(question))


@step
def agreed(place: Place) -> bool:
    return ask_person(f"Shall we go to {place.name}?", bool)
