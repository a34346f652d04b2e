from factwalk import Answer, Question
from factwalk.answering.conversation import Conversation
from factwalk.cli.display.steps import watch
from factwalk.events import Chosen, Offered, Option, Remark
from factwalk.graphs.memory import MemoryGraph


def test_a_choice_without_an_offer_is_not_listed_under_the_step_before_it(capsys):
    def method(question, graph, model):
        options = (Option("a → b"),)
        yield from (Offered(1, options), Remark("hm"), Chosen(1, options), Chosen(1, options))
        yield Answer(question.text, "b", ["b"])

    watch(Conversation(method, MemoryGraph([]), None), Question("q"))
    assert capsys.readouterr().err.splitlines()[2:4] == ["        ✓ a → b", "Choose  ✓ a → b"]
