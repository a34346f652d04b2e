"""Everything that the walk says to a model. Each is short, because on a CPU reading is the cost."""

from collections.abc import Sequence

from factwalk.models.base import Prompt

UNKNOWN = "unknown"


def name_the_answer(facts: Sequence[str], question: str) -> Prompt:
    """The reply is one plan's sample value, which identifies that plan."""
    return Prompt(
        f"{' '.join(facts)}\n{question}",
        system=f"Answer from the facts, or say {UNKNOWN}.",
        examples=(
            (
                "X's page count is 312. X's publisher is Harbor Press.\nWho brought out X?",
                "Answer: Harbor Press",
            ),
            ("X's architect is Mia Dorn.\nWho owns X?", f"Answer: {UNKNOWN}"),
        ),
        reply_start="Answer:",
    )


def answer_from(facts: Sequence[str], question: str, language: str) -> Prompt:
    return Prompt(
        f"Facts: {' '.join(facts)}\n{question}",
        system=f"Answer in {language}, in one to three short sentences. Use only the facts given.",
    )


def pronoun_for(name: str) -> Prompt:
    return Prompt(
        name,
        system="Give the pronoun for each name.",
        examples=(("Jane Austen", "she"), ("Mark Twain", "he")),
    )
