"""Which tasks come before which, and whether they can run together at all."""

from collections import Counter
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
    names = Counter(map(name_of, tasks))
    for task in tasks:
        name = name_of(task)
        if name == START or ":" in name or not name.isprintable():
            raise InputError(
                f"A task cannot be called {name!r}. Give it a name without ':', and not {START}."
            )
        if names[name] > 1:
            raise InputError(f"Two tasks are called {name}. Give each a name of its own.")
        if unknown := [other for other in before(task) if other not in names]:
            raise InputError(
                f"The task {name} comes after {unknown[0]}, which is none of: {', '.join(names)}."
            )
        for setting, least in (("attempts", 1), ("concurrency", 1), ("max_units", 0), ("backoff", 0)):
            if (value := getattr(task, setting)) is not None and value < least:
                raise InputError(f"The task {name} has {setting} = {value}. Give at least {least}.")
    try:
        in_order(tasks)
    except CycleError as error:
        raise InputError(f"These tasks wait for each other: {' → '.join(error.args[1])}.") from None


def before(task: Task) -> list[str]:
    """`task.after` as names. One name alone, and tasks in place of names, are understood too."""
    others: Collection[object] = task.after if isinstance(task.after, Collection) else [task.after]
    others = [task.after] if isinstance(task.after, str) else others
    return [
        name_of(other) if isinstance(other, Task) else str(getattr(other, "name", other)) for other in others
    ]


def in_order(tasks: Sequence[Task]) -> list[str]:
    """Their names, each after those that it waits for."""
    return list(TopologicalSorter({name_of(task): before(task) for task in tasks}).static_order())
