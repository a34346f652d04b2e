"""From the flags that the research commands share to open sources, a model and a run's options."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from factwalk.api import Opener
from factwalk.cli.display.progress import showing_progress
from factwalk.cli.jobs.report_files import Reports
from factwalk.cli.options import run_options
from factwalk.models.base import Model
from factwalk.researching.opening import input_files
from factwalk.researching.runs import RunOptions
from factwalk.settings import SMALLER_MODEL, load_settings
from factwalk.sources import Source


def run_options_from(flags: Mapping[str, Any]) -> RunOptions:
    """Where --threads is not given, the caller replaces them with what the model takes."""
    limits = (flags[name] for name in ("max_units", "max_calls", "max_tokens", "max_seconds"))
    return RunOptions(
        flags["run"],
        run_options.budget_from(*limits),
        RunOptions.threads if flags["threads"] is None else flags["threads"],
        flags["cluster"],
        load_settings(model=flags["model"]).model,
        retry_failed=flags["retry_failed"] is not False,
    )


@contextmanager
def opening(
    flags: Mapping[str, Any], reports: Reports, job: tuple[str, str]
) -> Iterator[tuple[Source, Model, RunOptions]]:
    how = run_options_from(flags)
    named = {name: value for name, value in flags.items() if name not in run_options.RUNNING}
    with (
        showing_progress() as progress,
        Opener(load_settings(model=flags["model"]), progress).materials(**named, run=how.path, job=job) as (
            source,
            model,
        ),
    ):
        reports.check(lambda: input_files(source, flags["graph"]))
        threads = model.concurrency if flags["threads"] is None else how.threads
        address = model.name if model.name == SMALLER_MODEL else how.model_address
        yield source, model, replace(how, model_address=address, threads=threads, progress=progress)
