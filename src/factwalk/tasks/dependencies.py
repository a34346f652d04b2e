"""Which tasks come before which, and whether they can run together at all."""

from collections.abc import Collection, Sequence
from graphlib import CycleError, TopologicalSorter

from factwalk.errors import InputError
from factwalk.tasks.run_graph.writer import START
from factwalk.tasks.task import Task, name_of


def check_tasks(tasks: Sequence[Task]) -> None:
    """Refuse tasks that could not be told apart, or could never start."""
    for task in tasks:
        if not isinstance(task, Task):
            raise InputError(
                f"{task!r:.80} is not an instance of Task. Subclass it, or use step or for_each."
            )
    names = [name_of(task) for task in tasks]
    for task, name in zip(tasks, names, strict=True):
        if name == START or ":" in name or not name.isprintable():
            raise InputError(
                f"A task cannot be called {name!r}. Give it a name without ':', and not {START}."
            )
        if names.count(name) > 1:
            raise InputError(f"Two tasks are called {name}. Give each a name of its own.")
        if unknown := [other for other in before(task) if other not in names]:
            raise InputError(
                f"The task {name} comes after {unknown[0]}, which is none of: {', '.join(names)}."
            )
        for setting, least in (("attempts", 1), ("concurrency", 1), ("max_units", 0), ("backoff", 0)):
            if (value := getattr(task, setting)) is not None and value < least:
                raise InputError(f"The task {name} has {setting} = {value}. Give at least {least}.")
    try:
        TopologicalSorter({name_of(task): before(task) for task in tasks}).prepare()
    except CycleError as error:
        raise InputError(f"These tasks wait for each other: {' → '.join(error.args[1])}.") from None


def before(task: Task) -> list[str]:
    """`task.after` as names. One name alone, and tasks in place of names, are understood too."""
    others: Collection[object] = task.after if isinstance(task.after, Collection) else [task.after]
    others = [task.after] if isinstance(task.after, str) else others
    return [
        name_of(other) if isinstance(other, Task) else str(getattr(other, "name", other)) for other in others
    ]


def ancestors(tasks: Sequence[Task]) -> dict[str, list[str]]:
    """For each task, all that come before it. Every task is listed after those that it waits for."""
    direct = {name_of(task): before(task) for task in tasks}
    found: dict[str, list[str]] = {}
    for name in TopologicalSorter(direct).static_order():
        found[name] = list(dict.fromkeys(one for other in direct[name] for one in (*found[other], other)))
    return found
