"""What is said when the graph has no answer."""

from collections.abc import Iterator

from factwalk.answering.question import Question
from factwalk.events import Answer, Event, Remark
from factwalk.models.base import Model, Prompt
from factwalk.text.tokens import tokenize

_SYSTEM = 'Answer the question in a few words, in its own language. If you do not know, reply "unknown".'
_EXAMPLES = (
    ("Which gas do plants take in?", "carbon dioxide"),
    ("What did my neighbour cook yesterday?", "unknown"),
    ("Wie viele Beine hat eine Spinne?", "8"),
)


def from_memory(question: Question, model: Model, reason: str) -> Iterator[Event]:
    """The model's own answer, marked as such. Under `strict`, or if it does not know, a refusal."""
    phrases = tokenize(question.text).language.phrases
    recalled = ""
    if not question.strict:
        yield Remark(f"{reason} Asking the model's memory.")
        for piece in model.stream(Prompt(question.text, _SYSTEM, _EXAMPLES), max_tokens=40):
            recalled += piece
            if "\n" in recalled.strip():
                break
        recalled = recalled.strip().partition("\n")[0].rstrip(".")
    if not recalled or recalled.lower().startswith("unknown"):
        yield Answer(question.text, phrases["declined"], notes=[reason])
    else:
        yield Answer(question.text, f"{phrases['memory']} {recalled}.", [recalled], notes=[reason])
