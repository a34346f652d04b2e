"""What the model makes of a few options. An invalid reply, counted as an instruction error, is no choice."""

from collections.abc import Iterable, Sequence

from factwalk.errors import InvalidReply
from factwalk.models.base import Choice, Model, Prompt


def shares(model: Model, prompt: Prompt, options: Sequence[str]) -> tuple[float, ...]:
    """Each option's probability. A model that gives none is taken at its word."""
    try:
        return _shares(model.choose(prompt, options), options)
    except InvalidReply:
        return (0.0,) * len(options)


def chosen(model: Model, prompt: Prompt, options: Sequence[str], least: float = 0.0) -> str | None:
    """The option that the model picks, if it gives that at least this probability."""
    try:
        choice = model.choose(prompt, options)
    except InvalidReply:
        return None
    return options[choice.index] if _shares(choice, options)[choice.index] >= least else None


def _shares(choice: Choice, options: Sequence[str]) -> tuple[float, ...]:
    return choice.probabilities or tuple(float(index == choice.index) for index in range(len(options)))


def next_in_list(task: str, examples: Iterable[tuple[str, str]], item: str, model: Model) -> Prompt:
    """The embedded model does better when it goes on with a list than when it is asked."""
    system, line = "\n".join([task, "", *(f"{one} => {kind}" for one, kind in examples)]), f"{item} =>"
    return Prompt("Go on.", system, reply_start=line) if model.profile.weighs else Prompt(line, system)
