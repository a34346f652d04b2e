"""What the model is asked about a lesson."""

from factwalk.models.base import Prompt

SAME, DIFFERENT = VERDICTS = ("same", "different")

_TASK = "Do A and B ask for exactly the same information? Reply same or different."
_EXAMPLES = (
    ("Who composed Winter Harbour?", "Winter Harbour was written by whom?", SAME),
    ("When does the Elm Street pool open?", "When does the Elm Street pool close?", DIFFERENT),
    ("Which ferries stop at Norra?", "How many ferries stop at Norra?", DIFFERENT),
    ("What is the rent of Flat 4B?", "what would I pay a month for Flat 4B", SAME),
    ("Which dishes contain nuts?", "Which cold dishes contain nuts?", DIFFERENT),
    ("Are dogs allowed?", "Can I bring my dog?", SAME),
    ("Who does Ana Reyes report to?", "Who reports to Ana Reyes?", DIFFERENT),
)


def ask_the_same(one: str, other: str) -> Prompt:
    examples = tuple((_pair(a, b), verdict) for a, b, verdict in _EXAMPLES)
    return Prompt(_pair(one, other), _TASK, examples)


def _pair(one: str, other: str) -> str:
    return f"A: {' '.join(one.split())}\nB: {' '.join(other.split())}"
