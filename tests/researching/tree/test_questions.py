import pytest

from factwalk.researching.tree.comparing import comparison
from factwalk.researching.tree.kinds import fits, is_closed, is_open, question_key
from factwalk.researching.tree.names import names_in
from factwalk.researching.tree.splitting import splits


@pytest.mark.parametrize(
    ("question", "first", "second"),
    [
        (
            "Who founded the firm that makes the Zephyr?",
            "What is the firm that makes the Zephyr?",
            "Who founded {}?",
        ),
        (
            "Where was the sculptor of Blue Heron born?",
            "Who is the sculptor of Blue Heron?",
            "Where was {} born?",
        ),
        (
            "Where was the owner of the Holt mill born?",
            "Who is the owner of the Holt mill?",
            "Where was {} born?",
        ),
        ("Who rules Quillon's country?", "What is Quillon's country?", "Who rules {}?"),
        (
            "When did the town where Ines Kovar died get a tram?",
            "What is the town where Ines Kovar died?",
            "When did {} get a tram?",
        ),
        (
            "Ines Kovar worked for a studio based in what city?",
            "Ines Kovar worked for which studio?",
            "{} was based in what city?",
        ),
    ],
)
def test_a_question_splits_at_what_it_describes(question, first, second):
    split = splits(question)[0]
    assert (split.first, split.second) == (first, second)


@pytest.mark.parametrize(
    "question",
    [
        "Who is the mayor of Lyon?",
        "Is the mayor of Lyon a doctor?",
        "Wer ist der Sohn des Königs von Rom?",
        "the a ?",
    ],
)
def test_other_questions_do_not_split(question):
    assert splits(question) == []


def test_no_arrangement_of_words_breaks_the_rules():
    import random

    words = "who the a of in which where that is did Lyon Ada 's mayor city born or and , . ? \" same 1930"
    shuffle = random.Random(1)
    for _ in range(1500):
        question = "Lyon " * shuffle.randint(0, 1) + " ".join(
            shuffle.choices(words.split(), k=shuffle.randint(1, 10))
        )
        assert all(split.second.count("{}") == 1 for split in splits(question))
        plan = comparison(question)
        assert plan is None or all(subject in question for subject in plan.subjects)


@pytest.mark.parametrize(
    ("question", "kind"),
    [
        ("Why did the mill close?", "open"),
        ("How does a tide mill work?", "open"),
        ("the history of tide mills", "open"),
        ("Warum schloss die Mühle?", "open"),
        ("How many wheels has the mill?", "factual"),
        ("How did Ines Kovar die?", "factual"),
        ('Who sang "Tell Me Why"?', "factual"),
        ("Was Amsel or Kovar born first?", "factual"),
        ("Kovar built mills. Did Amsel?", "closed"),
    ],
)
def test_the_kind_of_a_question(question, kind):
    assert (is_open(question), is_closed(question)) == (kind == "open", kind == "closed")


def test_an_answer_must_be_of_the_kind_asked_for():
    assert fits("When was it built?", "May 1871") and not fits("When was it built?", "Ines Kovar")
    assert fits("How many wheels?", "three") and not fits("How many wheels?", "oak")
    assert fits("Who built it?", "Ines Kovar") and not fits("Who built it?", "in brick")


def test_wordings_merge_but_roles_do_not():
    assert question_key("Which is the capital of Peru?") == question_key("what was capital of PERU")
    assert question_key("Who taught Ada?") != question_key("Who did Ada teach?")
    assert question_key("When was Ada born?") != question_key("Where was Ada born?")


def test_names_keep_their_initials_and_small_words():
    text = "The mill was sold to J. R. van Amsel. In Bay of Reeds, it's Kovar's."
    assert names_in(text) == ["J. R. van Amsel", "Bay of Reeds", "Kovar"]


@pytest.mark.parametrize(
    ("question", "answers", "value"),
    [
        ("Who is older, Kovar or Amsel?", ("3 May 1871", "2 April 1871"), "Amsel"),
        ("Which was released more recently, Tides or Embers?", ("1999", "1984"), "Tides"),
        ("Which has more rooms, Holt Hall or Reed House?", ("twelve", "1,200"), "Reed House"),
        ("Which is taller, Holt Hall or Reed House?", ("90 feet", "40 metres"), None),
        ("Are Holt Hall and Reed House in the same county?", ("Kent", "Kent, England"), "yes"),
        ("Are Holt Hall and Reed House in the same county?", ("East Sussex", "West Sussex"), "no"),
    ],
)
def test_code_compares_the_two_answers(question, answers, value):
    assert comparison(question).decide(*answers) == value
