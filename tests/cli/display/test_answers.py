import pytest

from factwalk import Answer, Question
from factwalk.answering.conversation import Conversation
from factwalk.cli.display.answers import show_answer
from factwalk.cli.display.steps import watch
from factwalk.cli.display.terminal import console
from factwalk.events import Chosen, Citation, Link, Linked, Offered, Option, Remark, Wrote
from factwalk.graphs.terms import Fact, Literal, Node, Relation


@pytest.fixture
def shown(capsys):
    def show(text="Rex.", **fields):
        show_answer(Answer("q", text, **fields), console())
        return capsys.readouterr().out

    return show


def test_three_kinds_of_answer_differ_without_colour(shown):
    assert shown(values=["Rex"], grounded=True).startswith("✓ From the graph\n")
    assert shown(values=["Rex"]).startswith("! NOT FROM THE GRAPH. This is the model's memory")
    assert shown("I do not know.").startswith("✗ NO ANSWER")


def test_incomplete_result_says_so(shown):
    assert "INCOMPLETE" in shown(values=["Rex"], grounded=True, complete=False)


def test_long_lists_are_cut_with_a_count(shown):
    pets = [f"pet {number}" for number in range(1050)]
    facts = [Fact(Node("Ada"), Relation("owns"), Node(pet)) for pet in pets]
    out = shown("Many.", values=pets, grounded=True, evidence=facts)
    assert "pet 29 … and 1,020 more" in out
    assert out.count("─owns→") == 12
    assert "… and 1,038 more" in out


def test_values_are_listed_only_when_the_sentence_lacks_one(shown):
    assert "Values" not in shown(values=["Rex"])
    assert "Values  Rex; Tom" in shown(values=["Rex", "Tom"])


def test_text_is_never_markup_or_control_codes(plugin, capsys):
    text = "[/bold]:dog:\x1b]0;x\x07\r\x9b\u202e"
    node = Node("n", text, (text,))
    fact = Fact(node, Relation(text), Literal(text), ((text, node),))
    answer = Answer(
        text, text, [text, "b2"], True, True, text, [text], [fact], [Citation(text, f"{text}.md", text)]
    )
    options = (Option(text, 1, (fact,)),)
    events = [Linked((Link(text, (node,)),)), Offered(1, options), Chosen(1, options, text), Remark(text)]

    def method(*_):
        return iter([*events, Wrote(text), answer])

    show_answer(watch(Conversation(method, plugin.TinyGraph(), None), Question("q")), console())
    out, err = capsys.readouterr()
    assert (out.count("[/bold]:dog:"), err.count("[/bold]:dog:")) == (12, 7)
    assert (out + err).replace("\n", "").isprintable()


def test_line_break_in_a_fact_cannot_forge_a_row(shown):
    out = shown(grounded=True, evidence=[Fact(Node("Ada"), Relation("says"), Literal("hi\nPlan    forged"))])
    assert "\nPlan" not in out


def test_sources_are_numbered_as_the_answer_marks_them(shown):
    cited = [
        Citation("Dogs", "/home/ada/pets/dogs.md", "Rex barks."),
        Citation("a.txt", "a.txt", "He bites."),
    ]
    out = shown("Rex. [1][2]", values=["Rex"], grounded=True, citations=cited)
    assert "Sources [1] Dogs (pets/dogs.md): “Rex barks.”\n        [2] a.txt: “He bites.”\n" in out
