"""Tries the settings, the graph and the model, and says what is wrong with each."""

import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from factwalk.addresses.graph_paths import graph_path
from factwalk.answering.inputs import make_question
from factwalk.api import Opener
from factwalk.errors import Cancelled, FactwalkError, ServiceError
from factwalk.files.permissions import private_home
from factwalk.metering import Meter
from factwalk.models.base import Model, Prompt
from factwalk.progress import OnProgress, ignore_progress
from factwalk.settings import SETTINGS_FILE, Settings, load_settings

_CHOICE = Prompt(
    "Which of these is a fruit: granite, copper, banana or denim?",
    system="Answer with one of the words offered.",
    examples=(("Which of these is a bird: oak, sparrow or chalk?", "sparrow"),),
)
_OPTIONS = ("granite", "copper", "banana", "denim")
_SMALL_CONTEXT = 2048
_SLOW_SECONDS = 10

# What was found, and what could be better.
_Finding = tuple[str, list[str]]


@dataclass(frozen=True)
class Check:
    """A failed check's `detail` is its error, which says how to mend it. `advice` makes a warning."""

    name: str
    detail: str
    advice: list[str] = field(default_factory=list)
    error: Exception | None = None

    @property
    def status(self) -> Literal["ok", "warning", "failed"]:
        return "failed" if self.error else "warning" if self.advice else "ok"

    @property
    def exit_status(self) -> int:
        return getattr(self.error, "exit_status", ServiceError.exit_status) if self.error else 0


def diagnose(progress: OnProgress = ignore_progress, **flags: object) -> Iterator[Check]:
    """Each check as it ends. One that fails does not stop the others, unless the settings cannot be read."""
    try:
        settings = load_settings(**flags)
    except FactwalkError as error:
        yield Check("settings", str(error), error=error)
        return
    yield _run("settings", lambda: _settings(settings))
    yield _run("home", lambda: _home(settings))
    yield _run("graph", lambda: _graph(settings, progress))
    yield _run("model", lambda: _model(settings, progress))


def _run(name: str, check: Callable[[], _Finding]) -> Check:
    try:
        return Check(name, *check())
    except Cancelled:
        raise
    except FactwalkError as error:
        return Check(name, str(error), error=error)
    except Exception as error:  # a plugin's, most likely
        detail = f"Unexpected {type(error).__name__}: {error}. Run again with --debug to see where."
        return Check(name, detail, error=error)


def _settings(settings: Settings) -> _Finding:
    make_question("Are the depth and the width in range?", settings)
    Opener(settings).method()
    sources = list(dict.fromkeys(settings.sources.values()))
    return f"from {', '.join(sources)}" if sources else f"no {SETTINGS_FILE} or FACTWALK_* variable", []


def _home(settings: Settings) -> _Finding:
    try:
        private_home(settings.home).mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=settings.home, buffering=0) as probe:
            probe.write(b"factwalk")
    except OSError as error:
        raise ServiceError(
            f"Cannot write to {settings.home}: {error.strerror}. Set FACTWALK_HOME to a folder of your own."
        ) from error
    return str(settings.home), []


def _graph(settings: Settings, progress: OnProgress) -> _Finding:
    with Opener(settings, progress).graph() as graph, graph.snapshot() as view:
        began = time.perf_counter()
        view.search("factwalk", 1)
        seconds = time.perf_counter() - began
        detail, advice = f"{graph.name} answered a search in {seconds:.2f} s", list(graph.advice())
        # Counting what a server holds can take it minutes.
        if graph_path(settings.graph):
            stats = view.stats()
            detail += (
                f". It has {stats.nodes:,} nodes, {stats.edges:,} edges and {stats.properties:,} properties"
            )
            if not stats.edges + stats.properties:
                advice.append("The graph has no facts. Add some with `factwalk import`.")
    return detail, advice


def _model(settings: Settings, progress: OnProgress) -> _Finding:
    scheme, _, source = settings.model.partition(":")
    with settings.naming_source("model"):
        if scheme.lower() == "local":
            from factwalk.models.local.installation import awaits_download

            if awaits_download(source, settings.home):
                advice = "The first question downloads it."
                return f"{settings.model} is on the hub but not on this machine yet, so it was not tried", [
                    advice
                ]
    with Opener(settings, progress).model() as model:
        return _try_model(model)


def _try_model(model: Model) -> _Finding:
    # The first call may have to load the model, so the second is the one to time.
    "".join(model.stream(Prompt("Say hello."), 8))
    began = time.perf_counter()
    with Meter().running() as meter:
        chosen = _OPTIONS[model.choose(_CHOICE, _OPTIONS).index]
    seconds = time.perf_counter() - began
    problems = {
        f"It took {chosen} for a fruit. Expect wrong answers, or choose a stronger model.": chosen
        != "banana",
        "Its first reply was not in the form asked for. Check that its server applies JSON schemas.": (
            meter.usage.instruction_errors > 0
        ),
        "It is slow, and a question takes several such calls. Choose a smaller model or a faster machine.": (
            seconds > _SLOW_SECONDS
        ),
        "Its context is small, so it sees few options. Raise FACTWALK_MODEL_CONTEXT if it reads more.": (
            model.context_size < _SMALL_CONTEXT
        ),
        "The embedder could not be fetched from the model hub, so relations are ranked by shared words only. "
        "Run this command once with a network connection.": model.embedder is None and model.wants_embedder,
    }
    detail = f"{model.name} made a choice in {seconds:.2f} s. It reads {model.context_size:,} tokens"
    return detail, [advice for advice, applies in problems.items() if applies]
