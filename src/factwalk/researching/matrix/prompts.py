"""Everything that the matrix says to a model. X stands for the solution."""

from collections.abc import Sequence

from factwalk.models.base import Prompt

NONE = "none"
UNKNOWN = "unknown"
NAME, WORD = "name", "word"
OTHER = "something else"


def name_the_features(clause: str) -> Prompt:
    """The reply is "feature: value", several joined by semicolons. Brackets mark the value that is meant."""
    return Prompt(
        clause,
        system="Name the feature of X that the sentence gives, and its value.",
        examples=(
            ("X tips the scales at 40 tonnes and seats [180].", "seats: 180"),
            ("X was drawn up by Mia Dorn.", "designer: Mia Dorn"),
            ("Everyone we asked was fond of X.", NONE),
            ("Expect to wait [3 weeks] for X to arrive.", "delivery time: 3 weeks"),
            ("X can be folded flat.", "folding: yes"),
            ("X is steered by a tiller and its hull is oak.", "steering: tiller; hull material: oak"),
            ("X lacks a sunroof.", "sunroof: no"),
        ),
    )


def name_or_word(sentence: str, word: str) -> Prompt:
    return Prompt(
        f"{sentence}\n{word}",
        system=f"Is it a product's {NAME}, or an ordinary {WORD}?",
        examples=(
            ("Delivery takes a week.\nDelivery", WORD),
            ("Tessaro weighs 3 kg.\nTessaro", NAME),
            ("Latency is low.\nLatency", WORD),
            ("Kindle has a light.\nKindle", NAME),
        ),
    )


def name_the_value(clauses: Sequence[str], feature: str) -> Prompt:
    return Prompt(
        f"{' '.join(clauses)}\nWhat is X's {feature}?",
        system=f"Answer from the facts, or say {UNKNOWN}.",
        examples=(
            ("X was drawn up by Mia Dorn.\nWhat is X's designer?", "Answer: Mia Dorn"),
            ("X arrives in 3 weeks.\nWhat is X's shelf life?", f"Answer: {UNKNOWN}"),
        ),
        reply_start="Answer:",
    )


def sort_by_topic(description: str, topic: str) -> Prompt:
    """The reply is the topic, or `OTHER`."""
    return Prompt(
        f"{description}\nShelves: {topic}; {OTHER}",
        system="Say which shelf X belongs on.",
        examples=(
            (f"X is a two-wheeler with a motor.\nShelves: electric bikes; {OTHER}", "electric bikes"),
            (f"X is a desk lamp.\nShelves: office chairs; {OTHER}", OTHER),
            (f"X is a case for guitars.\nShelves: guitars; {OTHER}", OTHER),
            (f"X keeps your logins safe.\nShelves: password managers; {OTHER}", "password managers"),
        ),
    )
