"""How a path and a query are weighed together."""

import pytest

from factwalk.answering.endings import Proposal, ending, weighed_together
from factwalk.events import Alternative, Answer


def finding(confidence, *results, **more):
    def settle():
        return Answer("?", "", list(results[0]), grounded=True)
        yield

    readings = [Alternative(f"reading of {values}", list(values), ["value"], []) for values in results]
    return Proposal(lambda: "lacking", lambda: readings, confidence, settle, **more)


def ended(path, query):
    with pytest.raises(StopIteration) as end:
        events = ending("?", *weighed_together(path, query))
        while True:
            next(events)
    found = end.value.value
    return found if isinstance(found, str) else found.values or [one.values for one in found.alternatives]


@pytest.mark.parametrize(
    ("path", "query", "outcome"),
    [
        pytest.param(finding(0.55, "a"), finding(0.1, "b", "a"), ["a"], id="one query backs the path"),
        pytest.param(finding(0.5, "a", ceiling=0.5), finding(0.3, "a"), [["a"]], id="it passes over a name"),
        pytest.param(finding(0.05, "a"), finding(0.1, "a"), "lacking", id="two poor guesses agree"),
        pytest.param(finding(0.8, "a"), finding(0.0, lacking=1.0), [["a"]], id="the queries invent a column"),
        pytest.param(finding(0.3, "a"), finding(0.0, lacking=1.0), [["a"]], id="the path stays on offer"),
        pytest.param(finding(0.82, "a"), finding(0.8, "b"), [["b"], ["a"]], id="two good rivals"),
        pytest.param(finding(0.3, "a"), finding(0.9, "b"), ["b"], id="a poor rival"),
        pytest.param(finding(0.0), finding(0.9, "b"), ["b"], id="no path"),
    ],
)
def test_the_ending(path, query, outcome):
    assert ended(path, query) == outcome
