"""What an orchestrator yields while it works."""

from dataclasses import dataclass

from factwalk.metering import Usage
from factwalk.tasks.run_graph.changes import Changes
from factwalk.tasks.status import Call, Request, Status
from factwalk.tasks.task import Unit


@dataclass(frozen=True)
class UnitStarted:
    task: str
    unit: Unit
    attempt: int


@dataclass(frozen=True)
class Called:
    """A unit's call of a model or a tool has ended. On a cluster, these come when the attempt has."""

    task: str
    unit: Unit
    call: Call


@dataclass(frozen=True)
class UnitWaiting:
    """The unit needs a person. It goes on once `request` has a reply, in this call or a later one."""

    task: str
    unit: Unit
    request: Request


@dataclass(frozen=True)
class UnitDone:
    """The unit's changes are committed, so any reader sees them."""

    task: str
    unit: Unit
    changes: Changes
    usage: Usage


@dataclass(frozen=True)
class UnitFailed:
    """An attempt failed. Unless `retrying`, the unit is now on record as failed."""

    task: str
    unit: Unit
    error: str
    retrying: bool


@dataclass(frozen=True)
class Progressed:
    """The first event, and then one several times a second, even while nothing finishes."""

    status: Status


@dataclass(frozen=True)
class Finished:
    """The last event."""

    status: Status


RunEvent = UnitStarted | Called | UnitWaiting | UnitDone | UnitFailed | Progressed | Finished
