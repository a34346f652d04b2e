"""A person in the loop: a unit asks, the run waits, and someone replies."""

import json
import os
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, TypeVar, overload

from factwalk.errors import InputError
from factwalk.files.paths import user_path
from factwalk.graphs.store.database import begin_writing, explained, open_store
from factwalk.tasks.run_files import open_requests, open_run
from factwalk.tasks.run_graph.values import label
from factwalk.tasks.shapes import adapter_for, outline_of, problems
from factwalk.tasks.status import Request
from factwalk.tasks.workers.traces import OpenCall, Waiting
from factwalk.tasks.workers.worker import AskedPerson, current_work
from factwalk.text import shorten

_T = TypeVar("_T")


@overload
def ask_person(question: str) -> str: ...
@overload
def ask_person(question: str, result: type[_T]) -> _T: ...
def ask_person(question: str, result: Any = str) -> Any:
    """A person's reply, from within a worker, a step or a tool. `result` is any type that pydantic knows.

    if ask_person(f"Send this letter?\\n{letter}", bool): ...

    Until there is a reply the unit waits, which needs no process. It then starts over. Its model and tool
    calls are not made again but remembered, so only the worker's own code runs twice.
    """
    from pydantic import ValidationError

    if (work := current_work()) is None:
        raise InputError("Only a unit of a run can wait for a person. Call this from a task or a step.")
    adapter, asked = adapter_for(result), label(question, "A question")
    while True:
        entry = OpenCall("person", "person", {"question": asked})
        if (reply := work.trace.memory.get(f"reply {entry.slot}")) is None:
            if not entry.known:
                entry.fail(Waiting())
            work.asked = work.asked or AskedPerson(f"reply {entry.slot}", asked, adapter.json_schema())
            raise Waiting
        if not entry.known:
            entry.end(True, reply)
        try:
            return adapter.validate_json(reply)
        except ValidationError as error:
            asked = f"{question}\n\nThe last reply was sent back: {problems(error)}"


def reply(path: str | os.PathLike[str], value: Any, *, to: Request | int | None = None) -> Request:
    """Give a waiting unit its reply. `to` is one of `status.requests` or its id, if there are several.

    A run that is under way takes it up at once, and any other when it is next run.
    """
    import jsonschema
    from pydantic_core import PydanticSerializationError, to_jsonable_python

    store = user_path(path)
    with closing(open_store(store, writing=True)) as db, explained(store):
        begin_writing(db)
        id = to.id if isinstance(to, Request) else to
        # The others are read only for an error to name them.
        request = _chosen((isinstance(id, int) and open_requests(db, id)) or open_requests(db), id)
        try:
            plain = to_jsonable_python(value)
            jsonschema.validate(plain, request.schema)
        except (PydanticSerializationError, jsonschema.ValidationError) as error:
            problem = shorten(getattr(error, "message", str(error)), 200)
            raise InputError(
                f"That reply does not fit the question: {problem}. Give {wanted(request)}."
            ) from None
        db.execute("UPDATE waits SET reply = ? WHERE id = ?", (json.dumps(plain), request.id))
        db.execute("COMMIT")
    return request


def reply_as_typed(path: Path, text: str, to: int | None) -> None:
    """`reply` with what someone means by typing `text`."""
    with open_run(path) as graph:
        request = _chosen(graph.status().requests, to)
    reply(path, _meaning(text, request), to=request)


def _chosen(requests: tuple[Request, ...], id: int | None) -> Request:
    found = [request for request in requests if id in (None, request.id)]
    ids = shorten(", ".join(str(request.id) for request in requests), 200)
    if not requests:
        raise InputError("Nothing in this run waits for a reply.")
    if not found:
        raise InputError(f"Question {id} waits for no reply. Those that do are: {ids}.")
    if len(found) > 1:
        raise InputError(f"Several questions wait for a reply. Say which of them this is to: {ids}.")
    return found[0]


def _meaning(text: str, request: Request) -> Any:
    import jsonschema
    from pydantic import TypeAdapter

    readings: list[Any] = [text]
    for read in (json.loads, TypeAdapter(bool).validate_python):
        with suppress(ValueError):
            readings.append(read(text.strip()))
    fits = jsonschema.Draft202012Validator(request.schema).is_valid
    return next(filter(fits, readings), readings[min(1, len(readings) - 1)])


def wanted(request: Request) -> str:
    """The form of a reply, in words."""
    outline = outline_of(request.schema)
    return {"boolean": "true or false", "string": "text", "integer": "a whole number"}.get(outline, outline)
