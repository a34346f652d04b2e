"""Finds the runs that were begun while another model was the default, so that they resume with it."""

from contextlib import suppress
from pathlib import Path

from factwalk.errors import InputError
from factwalk.settings import SMALLER_MODEL, Settings
from factwalk.tasks import Status, default_run_path, open_run


def may_keep_its_model(named: object, settings: Settings) -> bool:
    """Whether the user has left the model open, so that a run's own may be used."""
    return named is None and "model" not in settings.sources


def status_of(path: Path) -> Status | None:
    if path.is_file():
        with suppress(InputError), open_run(path) as run:
            return run.status()
    return None


def begun_with_smaller_model(kind: str, topic: str, run: Path | None) -> list[Status]:
    """The run at `run` if it was, or else those on this topic in the home that were."""
    usual = default_run_path(kind, topic)
    paths = [run] if run else usual.parent.glob(f"{usual.stem.rpartition('-')[0]}-*.db")
    return [
        status
        for status in filter(None, map(status_of, paths))
        if (status.kind, status.title, status.inputs.get("model")) == (kind, topic, SMALLER_MODEL)
    ]
