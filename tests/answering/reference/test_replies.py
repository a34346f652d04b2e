import pytest

from factwalk.answering.reference.replies import match_label, read_scores, read_verdict

LABELS = ["HAS_KEEPER", "inverse of moored_at", "Tower (1994)"]


@pytest.mark.parametrize(
    "reply",
    [
        "{HAS_KEEPER (Score: 0.6)}\n{Tower (1994) (Score: 0.2)}",
        "1. {has keeper (score: 0,6)}: unlike moored_at, it names someone.\n2. {tower 1994 (Score: .2)}",
        "HAS_KEEPER {0.75}\nTower (1994) {0.25}",
        '{"hasKeeper": 0.75, "Tower (1994)": 0.25}',
        "- **HAS_KEEPER** (Score: 75%)\n- **Tower (1994)** (Score: 25%)\n- invented (Score: 90%)",
        "HAS_KEEPER (Score: 3)} {inverse of moored_at (Score: 0)} {Tower (1994) (Score: 1)}",
        "0.75, 0.0, 0.25",
    ],
)
def test_scores_are_read_in_many_forms_and_normalised(reply):
    assert read_scores(reply, LABELS) == pytest.approx({0: 0.75, 2: 0.25})


@pytest.mark.parametrize(
    "reply", ["", "I like the keeper.", "{invented (Score: 1)}", "{HAS_KEEPER (Score: 0)}"]
)
def test_a_reply_without_a_usable_score_gives_none(reply):
    assert read_scores(reply, LABELS) == {}


HEAD = "The Northern Lighthouse Keepers' Benevolent Society"


@pytest.mark.parametrize(
    ("pick", "index"),
    [
        (f"({HEAD}, seat, Tromso)", 0),
        (f"Tromsø | seat | {HEAD}", 0),
        (f"{HEAD} | seat | Tromsø | since 1900", 0),
        (f"{HEAD.replace('Society', 'Socety')} | seat | Tromsø", 0),
        ("Tromsø", 0),
        (HEAD, None),
        (f"{HEAD} | seat | Bergen", None),
        (f"{HEAD} | invoice | INV-1048", None),
        ("", None),
    ],
)
def test_a_pick_may_slip_but_not_invent(pick, index):
    assert match_label(pick, [f"{HEAD} | seat | Tromsø", f"{HEAD} | invoice | INV-1043"]) == index


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [("No doubt: {Yes}", True), ("yes.", True), ("They are not enough.", False), ("Nothing", None)],
)
def test_verdicts(reply, verdict):
    assert read_verdict(reply) is verdict
