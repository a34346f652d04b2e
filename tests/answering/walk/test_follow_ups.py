import pytest


@pytest.fixture
def chat(ask, model):
    model.prefer = lambda prompt: ["he" if prompt.user.startswith("Barack") else "she"]

    def converse(*questions):
        history = ()
        for question in questions:
            history += (ask(question, history=history, strict=True),)
        return history[-1]

    return converse


@pytest.mark.parametrize(
    ("questions", "values"),
    [
        (["Who is Barack Obama's spouse?", "and where was she born?"], {"Chicago"}),
        (["Who is Barack Obama's spouse?", "and where was he born?"], {"Honolulu"}),
        (["Where did Barack Obama's spouse study?", "and where was she born?"], {"Chicago"}),
        (["Who are Barack Obama's children?", "which of them is the oldest?"], {"Malia Obama"}),
        (["Who are Barack Obama's children?", "How many are there?"], {"2"}),
        (["Where was Marie Curie born?", "What about Pablo Picasso?"], {"Málaga"}),
        (["Where was Marie Curie born?", "What about Pablo Picasso?", "And Barack Obama?"], {"Honolulu"}),
        (["Where was Marie Curie born?", "Which country is it in?"], {"Poland"}),
        (["Where was Marie Curie born?", "What is its motto?", "Which country is it in?"], {"Poland"}),
        (["Which country is it in?"], set()),
        (["Who is the father of Malia Obama?", "Who are his other children?"], {"Sasha Obama"}),
        (["Who is the father of Malia Obama?", "How many other children does he have?"], {"1"}),
        (["Who is the mother of Malia Obama?", "Does she have other children?"], {"yes"}),
        (["Who are Barack Obama's children?", "Does Barack Obama have any other children?"], {"no"}),
        (["Who won the Nobel Prize in Chemistry?", "When?"], set()),
        (["Tell me about Marie Curie", "When did she die?"], {"1934-07-04"}),
        (["Which rivers flow through Spain?", "which of those flow through Portugal?"], {"Tagus", "Douro"}),
        (["What did Picasso paint?", "Which of those are in New York?"], {"Les Demoiselles d'Avignon"}),
        (
            ["Who painted Guernica?", "What else did he paint?"],
            {"Les Demoiselles d'Avignon", "The Old Guitarist"},
        ),
    ],
)
def test_a_follow_up_builds_on_the_last_answer(chat, questions, values):
    answer = chat(*questions)
    assert set(answer.values) == values, answer.plan


@pytest.mark.parametrize(
    "question",
    ["Where was Pablo Picasso born?", "Which mountain is the highest?", "Where was Zebulon Quirk born?"],
)
def test_a_new_topic_does_not(chat, question):
    alone, after = chat(question), chat("Who are Barack Obama's children?", question)
    assert (after.values, after.plan) == (alone.values, alone.plan)
