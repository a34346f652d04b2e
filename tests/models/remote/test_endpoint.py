import pytest

from factwalk import InputError
from factwalk.models.remote.endpoint import ModelEndpoint


@pytest.mark.parametrize(
    "url",
    [
        "host/v1",
        "ftp://host",
        "http://host:sesame",
        "http://host/?key=sesame",
        "http://a:1/sesame@host",
        "http://[",
    ],
)
def test_an_unusable_url_is_named_by_its_variable_only(url):
    with pytest.raises(InputError, match=r"^SOME_URL is not") as caught:
        ModelEndpoint.of("Some", url, "SOME_URL", "SOME_KEY")
    assert "sesame" not in str(caught.value)


@pytest.mark.parametrize("key", ["open\nsesame", "«sesame»"])
def test_a_key_that_no_header_can_carry_is_refused_unseen(key, monkeypatch):
    monkeypatch.setenv("SOME_KEY", key)
    with pytest.raises(InputError, match=r"^SOME_KEY holds") as caught:
        ModelEndpoint.of("Some", "http://host", "SOME_URL", "SOME_KEY")
    assert "sesame" not in str(caught.value)


def test_a_placeholder_key_does_not_riddle_messages(monkeypatch):
    monkeypatch.setenv("SOME_KEY", "x\n")
    endpoint = ModelEndpoint.of("Some", "http://ada:sesame@host/v1/", "SOME_URL", "SOME_KEY")
    assert endpoint.redact("x exceeds the context, sk-ab****wxyz") == "… exceeds the context, …"
    assert (str(endpoint), "sesame" in repr(endpoint)) == ("Some at http://host/v1", False)
