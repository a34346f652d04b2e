"""From the flags that the research commands share to open sources, a model and a run's options."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from factwalk.api import Opener
from factwalk.cli.display.progress import showing_progress
from factwalk.cli.jobs.live_result import Draw, showing_job
from factwalk.cli.jobs.report_files import Reports
from factwalk.cli.options import run_options
from factwalk.models.base import Model
from factwalk.researching.opening import input_files
from factwalk.researching.runs import OnEvent, RunOptions
from factwalk.settings import SMALLER_MODEL, load_settings
from factwalk.sources import Source
from factwalk.tasks import Budget


def run_options_from(flags: Mapping[str, Any]) -> RunOptions:
    """Where --threads is not given, the caller replaces them with what the model takes."""
    units = Budget.units if flags["max_units"] is None else flags["max_units"]
    return RunOptions(
        flags["run"],
        Budget(units, flags["max_calls"], flags["max_tokens"], flags["max_seconds"]),
        RunOptions.threads if flags["threads"] is None else flags["threads"],
        flags["cluster"],
        load_settings(model=flags["model"]).model,
        retry_failed=flags["retry_failed"] is not False,
    )


@contextmanager
def running(
    flags: Mapping[str, Any], reports: Reports, job: tuple[str, str], draw: Draw
) -> Iterator[tuple[Source, Model, RunOptions, OnEvent]]:
    how, settings = run_options_from(flags), load_settings(model=flags["model"])
    named = {name: value for name, value in flags.items() if name not in run_options.RUNNING}
    with (
        showing_progress() as progress,
        Opener(settings, progress).materials(**named, run=how.path, job=job) as (source, model),
    ):
        reports.check(lambda: input_files(source, flags["graph"]))
        threads = model.concurrency if flags["threads"] is None else how.threads
        address = model.name if model.name == SMALLER_MODEL else how.model_address
        how = replace(how, model_address=address, threads=threads, progress=progress)
        with showing_job(how, draw) as (shown, listen):
            yield source, model, shown, listen
