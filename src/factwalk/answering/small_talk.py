"""A short reply to a message that asks nothing of the graph."""

from factwalk.answering.choices import chosen
from factwalk.answering.fact_text import name_of
from factwalk.answering.question import Question
from factwalk.answering.replies import strangers
from factwalk.answering.survey import Survey
from factwalk.errors import InvalidReply
from factwalk.events import Answer
from factwalk.models.base import Model, Prompt
from factwalk.text import spoken
from factwalk.text.languages import languages
from factwalk.text.tokens import tokenize

_TOPICS_NAMED = 6
_TASK = (
    "You answer questions from a database, and can do nothing else. Reply to the message in one or two "
    "short sentences, in its language. State no facts."
)
_CHAT, _LOOK_UP = "chat", "look-up"
_SORTING_TASK = f"Say whether the message is {_CHAT} with the assistant, or a {_LOOK_UP} in its records."
_SORTING = "Records: {}\nMessage: {}"
_SORTED = tuple(
    (_SORTING.format(topics, message), reply)
    for topics, message, reply in (
        ("ferry, port, crossing", "morning! how are you today", _CHAT),
        ("ferry, port, crossing", "whats the next one out", _LOOK_UP),
        ("horse, race", "What can I ask you?", _CHAT),
        ("horse, race", "anything good coming up?", _LOOK_UP),
        ("garden, plant", "Danke, das war's", _CHAT),
    )
)


def is_small_talk(message: str, survey: Survey, model: Model) -> bool:
    """Asked again with the graph's topics in view, since a casual question sounds like chat without them."""
    prompt = Prompt(_SORTING.format(_topics(survey), message), _SORTING_TASK, _SORTED)
    return not survey.types or chosen(model, prompt, [_CHAT, _LOOK_UP]) != _LOOK_UP


def _topics(survey: Survey) -> str:
    largest = sorted(survey.types, key=lambda name: -survey.types[name])[:_TOPICS_NAMED]
    return name_of(", ".join(map(spoken, largest)), 200)


def small_talk(question: Question, survey: Survey, model: Model) -> Answer:
    """A reply with a name or a figure of its own could pass for a fact, so a stock one takes its place."""
    assistant = question.assistant
    language = next(
        (one for one in languages() if one.code == assistant.language), tokenize(question.text).language
    )
    about = [
        assistant.name and f"Your name is {assistant.name}.",
        survey.types and f"The database has records of: {_topics(survey)}.",
        assistant.examples and f"One can ask, for instance: {assistant.examples[0]}",
        assistant.language
        and f"Where a message shows no language, use the one whose code is {assistant.language}.",
        assistant.notes,
    ]
    system = " ".join([_TASK, *(str(part) for part in about if part)])
    try:
        text, cut = model.write(Prompt(question.text, system), 60)
    except InvalidReply:
        text, cut = "", True
    if cut or not text.strip() or strangers(text, f"{system} {question.text}"):
        text = assistant.greeting or language.phrases["hello"]
    return Answer(question.text, text.strip())
