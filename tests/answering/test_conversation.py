import pytest

from factwalk import Question, ServiceError
from factwalk.answering.conversation import REMEMBERED_ANSWERS, Conversation


@pytest.fixture
def conversation(plugin):
    return Conversation(plugin.recite, plugin.TinyGraph(), plugin.ScriptedModel())


def history_seen(conversation, text):
    return list(conversation.ask(Question(text)))[-1].notes[0]


def test_last_few_answers_are_passed_oldest_first(conversation):
    questions = [f"q{number}" for number in range(REMEMBERED_ANSWERS + 2)]
    for question in questions:
        history_seen(conversation, question)
    assert history_seen(conversation, "next") == f"history={questions[2:]}"
    conversation.forget()
    assert history_seen(conversation, "next") == "history=[]"


def test_only_completed_questions_are_kept(conversation):
    history_seen(conversation, "first")
    with pytest.raises(ServiceError):
        history_seen(conversation, "fail")
    abandoned = conversation.ask(Question("abandoned"))
    next(abandoned)
    abandoned.close()
    assert history_seen(conversation, "next") == "history=['first']"
