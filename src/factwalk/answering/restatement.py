"""A follow-up or a correction as a whole question, in the model's words."""

from factwalk.answering.fact_text import name_of
from factwalk.answering.question import MAX_QUESTION_LENGTH, Question
from factwalk.answering.replies import strangers
from factwalk.errors import InvalidReply
from factwalk.events import Answer
from factwalk.models.base import Model, Prompt
from factwalk.text.tokens import stems

_TASK = (
    "Rewrite the last message as one whole question that can be understood without the conversation. Keep "
    "its language, its own words, and every condition that still holds. If it is whole already, or no "
    "question, repeat it."
)
_EXAMPLES = (
    ("Q: Who keeps Gull Rock?\nA: Ada Finch\nMessage: and where was she born?", "Where was Ada Finch born?"),
    (
        "Q: Which horses does Westfield have?\nA: (a list)\nMessage: which of those are grey?",
        "Which of the horses that Westfield has are grey?",
    ),
    ("Q: How many ferries call at Holm?\nA: 4\nMessage: name them", "Which ferries call at Holm?"),
    ("Q: How many ferries call at Holm?\nA: 4\nMessage: Who built Tarn Bridge?", "Who built Tarn Bridge?"),
    ("Q: Wann beginnt Töpfern?\nA: 18:30\nMessage: nein, ich meinte Weben", "Wann beginnt Weben?"),
    ("Q: How much toll did we take?\nA: 8120\nMessage: only in 2019", "How much toll did we take in 2019?"),
    (
        "Q: Who designed Elm Court?\nA: Ivo Lenz\nMessage: what else did he design?",
        "What did Ivo Lenz design besides Elm Court?",
    ),
    (
        "Q: How many crossings did the bridges of Norwick have in May?\nA: 310\nMessage: and their sum?",
        "What is the sum of the crossings that the bridges of Norwick had in May?",
    ),
    (
        "Q: How many grey horses did Westfield buy in 2019?\nA: 3\nMessage: sorry, I meant Eastfield",
        "How many grey horses did Eastfield buy in 2019?",
    ),
    ("Q: Which ferry is fastest?\nA: Skua\nMessage: thanks!", "thanks!"),
    ("Q: Which ferry is fastest?\nA: Skua\nMessage: and the slowest?", "Which ferry is slowest?"),
    (
        "Q: Which recipes use saffron?\nA: (a list)\nMessage: How long do they take?",
        "How long do the recipes that use saffron take?",
    ),
    ("Q: Who trains Comet?\nA: Noor Aziz\nMessage: what about Blaze?", "Who trains Blaze?"),
)


def restated(question: Question, model: Model) -> str:
    """The message itself if there is nothing before it, or if the model brings in a name of its own."""
    # The last question is whole, and beside an older one the model drops its newest condition.
    asked = (turn for turn in reversed(question.history) if turn.notes or turn.values or turn.alternatives)
    if not (last := next(asked, None)):
        return question.text
    conversation = f"{_turn(last)}\nMessage: {name_of(question.text, MAX_QUESTION_LENGTH)}"
    try:
        reply = model.write(Prompt(conversation, _TASK, _EXAMPLES, stop=("\n",)), 60 + len(conversation) // 3)
    except InvalidReply:
        return question.text
    whole = reply.text.strip().partition("\n")[0]
    usable = (
        whole and not reply.cut and len(whole) <= MAX_QUESTION_LENGTH and not strangers(whole, conversation)
    )
    return whole if usable else question.text


def carries_a_guess(whole: str, question: Question) -> bool:
    """Whether it keeps a word that only the model has said, from a restatement that led to no answer."""
    if (last := question.history[-1]).grounded or not last.restated:
        return False
    said = [question.text, *(text for turn in question.history for text in (turn.question, *turn.values[:1]))]
    return bool((stems(whole) & stems(last.restated)).difference(*map(stems, said)))


def _turn(answer: Answer) -> str:
    """A list is not spelled out, so that "those" becomes its description, which holds all of it."""
    values = answer.values
    said = "(a list)" if values[1:] else name_of(values[0], 200) if values else "(no answer)"
    return f"Q: {name_of(answer.restated or answer.question, 600)}\nA: {said}"
