"""A short reply to a message that asks nothing of the graph."""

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


def small_talk(question: Question, survey: Survey, model: Model) -> Answer:
    """A reply with a name or a figure of its own could pass for a fact, so a stock one takes its place."""
    assistant = question.assistant
    language = next(
        (one for one in languages() if one.code == assistant.language), tokenize(question.text).language
    )
    topics = sorted(survey.types, key=lambda name: -survey.types[name])[:_TOPICS_NAMED]
    about = [
        assistant.name and f"Your name is {assistant.name}.",
        topics and f"The database has records of: {name_of(', '.join(map(spoken, topics)), 200)}.",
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
