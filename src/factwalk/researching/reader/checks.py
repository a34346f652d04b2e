"""The prompts that hold a claim, or an answer, against its quotes. Their first option is that it stands."""

from factwalk.models.base import Prompt

_OPTIONS = ["yes", "no"]
_DORN = "# Mia Dorn\nShe was born in Basel in 1950, and married Ole Lund."
_BUILT = "# Tarn Bridge\nThe bridge was built by Haldor & Sons."
_CREW = "# Skua › Rigging\nUnlike the Tern, which needs a crew, it can be sailed alone."
_MAST = "# Skua › Rigging\nShe carries:\na folding mast"

_CLAIM_TASK = (
    "Say whether the text states the claim. Reply no if it says that of someone or something else, gives "
    "another value, says the opposite, or is silent on it."
)
_CLAIM = "{}\nClaim: {}\nDoes the text state this?"
_CLAIMS = tuple(
    (_CLAIM.format(text, claim), reply)
    for text, claim, reply in (
        (_DORN, "Mia Dorn | birthplace | Basel", "yes"),
        (_DORN, "Ole Lund | born in | 1950", "no"),
        (_BUILT, "Tarn Bridge | designer | Haldor & Sons", "no"),
        ("# Elm Court\nAlder Books bought the house in 1962.", "Elm Court | sold in | 1962", "yes"),
        (_CREW, "Does Skua need a crew? Answer: yes", "no"),
        (_MAST, "Can Skua lower its mast? Answer: yes", "yes"),
        ("# Tarn Bridge\nIts piers were hollow, and gave way in the storm.", "The bridge fell because its piers were hollow.", "yes"),
        ("# Tarn Bridge\nLund inspected the piers in 1878.", "The bridge fell because Lund ignored its piers.", "no"),
    )
)  # fmt: skip

_ANSWER_TASK = (
    "Say whether the text supports the answer. A partial answer counts. Reply no if the text says that of "
    "someone or something else, or is silent on it."
)
_ANSWER = "{}\n\nQuestion: {}\nAnswer: {}\nDoes the text support this answer?"
_ANSWERS = tuple(
    (_ANSWER.format(text, question, answer), reply)
    for text, question, answer, reply in (
        (_DORN, "Where does Mia Dorn come from?", "Basel", "yes"),
        (_DORN, "When was Ole Lund born?", "1950", "no"),
        ("# ledgr › Features\nStatement sources\nHolm Bank, Tarnsparkasse, Velda", "Which banks does ledgr support?", "Holm Bank, Velda", "yes"),
        (_BUILT, "Who designed the Tarn Bridge?", "Haldor & Sons", "no"),
        ("# Clipso\nA quiet electric mower for small lawns.", "What powers Clipso?", "electric", "yes"),
        ("# Clipso\nIt is as quiet as the Greenway.", "Which engines does Clipso have?", "Greenway", "no"),
    )
)  # fmt: skip


def claim_check(text: str, claim: str) -> tuple[Prompt, list[str]]:
    return Prompt(_CLAIM.format(text, claim), _CLAIM_TASK, _CLAIMS), _OPTIONS


def answer_check(text: str, question: str, answer: str) -> tuple[Prompt, list[str]]:
    """Asked as a claim, part of a list fails. Asked as an answer, a yes passes too readily."""
    if answer in _OPTIONS:
        return claim_check(text, f"{question} Answer: {answer}")
    return Prompt(_ANSWER.format(text, question, answer), _ANSWER_TASK, _ANSWERS), _OPTIONS
