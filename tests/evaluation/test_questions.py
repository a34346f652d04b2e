import json
from pathlib import Path

import openpyxl
import pytest

from factwalk.errors import InputError
from factwalk.evaluation.questions import Case, read_cases


def read(name, text, encoding="utf-8"):
    Path(name).write_text(text, encoding=encoding)
    return read_cases(Path(name))


def test_json_lines():
    text = (
        '{"id": 7, "question": "Price\u2028?", "answers": [1.50, true], "seeds": ["s"], "kind": "k"}\n\n'
        '{"question": "Who?", "answers": [], "support": ["Emma"]}\n{"id": "c", "question": "Why?"}'
    )
    assert read("q.jsonl", text) == [
        Case("7", "Price\u2028?", ("1.50", "yes"), seeds=("s",), kind="k"),
        Case("2", "Who?", (), support=("Emma",)),
        Case("c", "Why?"),
    ]


def test_a_spreadsheet():
    text = 'ID;Question;Answers\na;Wo, bitte?;Köln | Bonn\nb;Wer?;[]\nc;Was?;\nd;Wie?;"[""x; y""]"\n'
    assert [case.answers for case in read("q.csv", text, "utf-16")] == [("Köln", "Bonn"), (), None, ("x; y",)]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("q.csv", 'My questions\r\n\r\n ID ; QUESTION ;Answers;;\r\na;"Ou\u0300 ?";Ko\u0308ln;;\r\n;;;;\r\n'),
        ("q.csv", "sep=,\nid,question,answers\na,Où ?,Köln\n"),
        ("q.txt", "[draft]\nid\tquestion\tanswers\na\tOù ?\tKöln"),
        ("q.jsonl", '{\n "ID": "a",\n "Question ": "Ou\\u0300 ?",\n "Answers": [" Köln"]\n}\r\n\r\n'),
    ],
)
def test_questions_as_people_save_them(name, text):
    Path(name).write_bytes(text.encode("utf-16"))
    assert read_cases(Path(name)) == [Case("a", "Où ?", ("Köln",))]


def test_a_workbook():
    book = openpyxl.Workbook()
    for row in [["Quiz"], [], ["Id", "Question", "Answers"], [7, "When?", 1815]]:
        book.active.append(row)
    book.save("q.xlsx")
    assert read_cases(Path("q.xlsx")) == [Case("7", "When?", ("1815",))]


def test_qald_and_cwq():
    records = [
        {"question": "Which?", "answer": {"Q1": "tin", "+5": "+5"}, "qid_topic_entity": {"Q2": "metal"}},
        {"question": "Lost?", "answer": {}, "qid_topic_entity": {}},
        {
            "ID": "w",
            "question": "Who?",
            "answer": "Ada",
            "topic_entity": {"m.1": "x"},
            "qid_topic_entity": {},
        },
    ]
    assert read("q.json", json.dumps(records, indent=1)) == [
        Case("1", "Which?", ("tin", "+5"), seeds=("Q2",)),
        Case("2", "Lost?"),
        Case("w", "Who?", ("Ada",)),
    ]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("q.jsonl", '{"question": "a"}\n{"question": ', "line 2: this is not JSON"),
        (
            "q.jsonl",
            '{"id": 1, "question": "a"}\n{"id": "1", "question": "b"}',
            "line 2: the id '1' is used twice",
        ),
        ("q.jsonl", '{"id": "a"}', 'line 1: "question" is missing'),
        ("q.jsonl", '{"question": "a", "answers": [{}]}', '"answers" has an item'),
        ("q.jsonl", '{"question": "a", "answers": ["x", "y"], "aliases": ["z"]}', "the one answer"),
        ("q.json", "[3]", "question 1: this is not a JSON object"),
        ("q.json", "[]", "no questions"),
        ("q.csv", "id,text\n1,a", "no column named question"),
        ("q.csv", "question,answers\nWho, then?,Ada", "line 2: the row has 3 cells where 2"),
    ],
)
def test_a_fault_is_named_with_its_place(name, text, message):
    with pytest.raises(InputError, match=message):
        read(name, text)
