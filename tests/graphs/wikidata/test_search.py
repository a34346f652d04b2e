import time

import pytest

from factwalk import ServiceError
from factwalk.answering.mentions import link
from factwalk.external import retries
from factwalk.graphs.wikidata import allowances, cache


def found(*hits):
    return 200, {}, {"searchinfo": {"search": "x"}, "search": list(hits), "success": 1}


def refused(code):
    return 200, {"Retry-After": 5}, {"error": {"code": code, "info": "Not now."}, "servedby": "mw1"}


MAYOR = found({"id": "Q1", "label": "Ilse Varga", "match": {"type": "alias", "text": "The Mayor"}})


def test_a_search_sends_the_documented_request_and_reads_hits_without_labels(wikibase, monkeypatch):
    monkeypatch.setenv("FACTWALK_WIKIDATA_CONTACT", "me@example.org")
    wikibase.api.replies += [found(*MAYOR[2]["search"], {"id": "Q3"})]
    matches = wikibase.open().search('the "mayor" &limit=1')
    assert [(m.term.name, m.text) for m in matches] == [("Ilse Varga", "The Mayor"), ("Lakeport", "Lakeport")]
    [request] = wikibase.api.requests
    wanted = {"action": ["wbsearchentities"], "search": ['the "mayor" &limit=1'], "language": ["en"]}
    assert request.parameters.items() >= wanted.items()
    for sent in (request, *wikibase.endpoint.requests):
        assert sent.headers["User-Agent"].startswith("factwalk/")
        assert "(me@example.org)" in sent.headers["User-Agent"]


def test_a_question_costs_few_searches_and_finds_a_name_typed_in_lower_case(wikibase):
    mentions = link("in which town on the northern coast was ilse varga born?", wikibase.open())
    assert [str(term) for term in mentions[0].terms] == ["Ilse Varga"]
    assert len(wikibase.api.requests) <= 3


@pytest.mark.parametrize(
    "busy", [refused("maxlag"), refused("ratelimited"), (429, {"Retry-After": 5}, "Slow")]
)
def test_a_busy_api_is_asked_again_after_its_delay(wikibase, monkeypatch, busy):
    pauses = []
    monkeypatch.setattr(retries, "pause", pauses.append)
    wikibase.api.replies += [busy, MAYOR]
    assert wikibase.open().search("mayor")[0].text == "The Mayor"
    assert max(pauses) == pytest.approx(5, abs=2)


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (refused("badvalue"), "badvalue: Not now"),
        ((403, {}, "Set a user agent"), "wikidata_contact"),
        ((500, {}, "oops"), "HTTP 500"),
        ((200, {}, '{"search": [{"id'), "broke off"),
    ],
)
def test_a_fault_is_neither_an_empty_result_nor_cached(wikibase, reply, message):
    wikibase.api.replies += [reply, MAYOR]
    graph = wikibase.open()
    with pytest.raises(ServiceError, match=f"Wikidata's search API .*{message}"):
        graph.search("mayor")
    assert graph.search("mayor")


def test_replies_are_kept_on_disk_until_they_expire(wikibase, monkeypatch):
    wikibase.api.replies += [MAYOR]
    first = wikibase.open().search("mayor")
    queries = len(wikibase.endpoint.requests)
    assert wikibase.open().search("mayor") == first != []
    assert (len(wikibase.api.requests), len(wikibase.endpoint.requests)) == (1, queries)
    graph, tomorrow = wikibase.open(), time.time() + 25 * 3600
    monkeypatch.setattr(cache.time, "time", lambda: tomorrow)
    assert graph.search("mayor") == []


def test_a_damaged_cache_is_passed_over(wikibase, factwalk_home):
    (factwalk_home / "wikidata").mkdir()
    (factwalk_home / "wikidata" / "replies.sqlite").write_text("not a database " * 100)
    wikibase.api.replies += [MAYOR]
    assert wikibase.open().search("mayor")


@pytest.mark.parametrize(("contact", "waits"), [("", 1), ("me@example.org", 0)])
def test_the_eleventh_search_in_a_minute_waits_unless_there_is_a_contact(
    wikibase, monkeypatch, contact, waits
):
    pauses = []
    monkeypatch.setattr(allowances, "pause", pauses.append)
    monkeypatch.setenv("FACTWALK_WIKIDATA_CONTACT", contact)
    graph = wikibase.open()
    for number in range(11):
        graph.search(f"name {number}")
    assert sum(seconds > 0 for seconds in pauses) == waits


def test_threads_that_use_up_the_servers_time_wait(monkeypatch):
    pauses, processing = [], allowances.Processing()
    monkeypatch.setattr(allowances, "pause", pauses.append)
    for _ in range(5):
        processing.spend(20)
        processing.wait()
    assert [max(round(seconds), 0) for seconds in pauses] == [0, 0, 10, 30, 50]


def test_a_mirror_without_an_api_is_searched_by_its_labels_and_nothing_public_is_contacted(
    wikibase, monkeypatch
):
    monkeypatch.delenv("FACTWALK_WIKIDATA_API")
    graph = wikibase.open()
    assert [str(m.terms[0]) for m in link("Was the mayor born in Lakeprot?", graph)] == [
        "Lakeport",
        "Ilse Varga",
    ]
    assert graph.search("father") == []
    assert wikibase.public.requests == wikibase.api.requests == []


def test_without_settings_the_public_services_are_used(wikibase, monkeypatch):
    monkeypatch.delenv("FACTWALK_WIKIDATA_API")
    monkeypatch.delenv("FACTWALK_WIKIDATA_ENDPOINT")
    with pytest.raises(ServiceError, match="stands in for the public"):
        wikibase.open().search("mayor")
    assert wikibase.public.requests[0].parameters["action"] == ["wbsearchentities"]
