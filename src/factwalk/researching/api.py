"""`factwalk.research`."""

import threading
from collections.abc import Sequence

from factwalk.addresses import Address
from factwalk.files.paths import user_path
from factwalk.graphs.base import Graph
from factwalk.models.base import Model
from factwalk.outputs import check_output, write_output
from factwalk.progress import OnProgress, print_notice
from factwalk.researching.answers import ResearchAnswer
from factwalk.researching.opening import input_files, open_materials
from factwalk.researching.pages import report_format
from factwalk.researching.runs import RunOptions, checked_topic
from factwalk.researching.tree.job import checked_budget, investigate
from factwalk.researching.tree.views import report
from factwalk.sources import Source


def research(
    question: str,
    *,
    docs: Address | Sequence[Address] | None = None,
    web: bool | None = None,
    searxng: str | None = None,
    allow_hosts: Sequence[str] | None = None,
    graph: Graph | Address | None = None,
    name: str | None = None,
    sources: Source | Sequence[Source] = (),
    model: Model | Address | None = None,
    run: Address | None = None,
    budget: int | None = None,
    out: Address | None = None,
    force: bool = False,
    cancel: threading.Event | None = None,
    progress: OnProgress | None = None,
) -> ResearchAnswer:
    """Answer a question from documents, the web, a graph and sources of your own, in any mix.

        answer = research("Who founded the firm that built the bridge?", docs="archive/")
        print(answer.values, answer.citations)

    `budget` is how many questions may be looked up. The work is kept in the store `run`, by default under
    FACTWALK_HOME, and the same call resumes it. `out` is a report to write, as .md or .html. With
    `force`, it may replace a file that factwalk did not write.
    """
    question, budget = checked_topic(question, "question"), checked_budget(budget)
    path, target = (None if given is None else user_path(given) for given in (run, out))
    format = report_format(target) if target else ""
    progress = progress or print_notice
    with open_materials(
        docs=docs,
        web=web,
        searxng=searxng,
        allow_hosts=allow_hosts,
        graph=graph,
        name=name,
        sources=[sources] if isinstance(sources, Source) else sources,
        model=model,
        run=path,
        job=("research", question),
        progress=progress,
    ) as (source, opened):
        inputs = input_files(source, graph) if target else []
        if target:
            check_output(target, inputs, force=force)
        options = RunOptions(path, threads=opened.concurrency, cancel=cancel, progress=progress)
        answer = investigate(question, source, opened, options, budget)
    if target and answer.run:
        write_output(target, report(answer.run, format), inputs, force=force)
    return answer
