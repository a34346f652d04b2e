"""The prompt that holds a claim against its quotes."""

from factwalk.models.base import Prompt

_TASK = (
    "Say whether the text states the claim. Reply no if it says that of someone or something else, gives "
    "another value, says the opposite, or is silent on it."
)
_REQUEST = "{text}\nClaim: {claim}\nDoes the text state this?"
_DORN = "# Mia Dorn\nShe was born in Basel in 1950, and married Ole Lund."
_EXAMPLES = tuple(
    (_REQUEST.format(text=text, claim=claim), reply)
    for text, claim, reply in (
        (_DORN, "Where does Mia Dorn come from? Answer: Basel", "yes"),
        (_DORN, "When was Ole Lund born? Answer: 1950", "no"),
        ("# Tarn Bridge\nThe bridge was built by Haldor & Sons.", "Tarn Bridge | designer | Haldor & Sons", "no"),
        ("# Elm Court\nAlder Books bought the house in 1962.", "Elm Court | sold in | 1962", "yes"),
        ("# Skua › Rigging\nUnlike the Tern, which needs a crew, it can be sailed alone.", "Does Skua need a crew? Answer: yes", "no"),
        ("# Skua › Rigging\nShe carries:\na folding mast", "Can Skua lower its mast? Answer: yes", "yes"),
        ("# Tarn Bridge\nIts piers were hollow, and gave way in the storm.", "The bridge fell because its piers were hollow.", "yes"),
        ("# Tarn Bridge\nLund inspected the piers in 1878.", "The bridge fell because Lund ignored its piers.", "no"),
    )
)  # fmt: skip


def check(text: str, claim: str) -> tuple[Prompt, list[str]]:
    return Prompt(_REQUEST.format(text=text, claim=claim), _TASK, _EXAMPLES), ["yes", "no"]


def answering(question: str, value: str) -> str:
    """The claim that `value` answers a question."""
    return f"{question} Answer: {value}"
