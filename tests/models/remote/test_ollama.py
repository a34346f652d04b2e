import pytest

from factwalk import InputError
from factwalk.models.base import Prompt
from factwalk.models.profile import SMALL
from factwalk.models.remote.ollama import _url


@pytest.fixture
def scheme():
    return "ollama"


def test_the_request_forbids_cutting_and_thinking(provider):
    list(provider.open().stream(Prompt("Hello"), 5))
    body = provider.chats[0].body
    assert (body["truncate"], body["shift"], body["think"]) == (False, False, False)
    assert body["options"].items() >= {"num_ctx": 8192, "num_predict": 5, "temperature": 0}.items()


def test_the_context_is_the_settings_or_the_modelfiles_up_to_the_models_own(provider, monkeypatch):
    provider.about["parameters"] = 'stop     "<|end|>"\nnum_ctx     16384'
    assert provider.open().context_size == 16384
    monkeypatch.setenv("FACTWALK_MODEL_CONTEXT", "999999")
    monkeypatch.setenv("FACTWALK_MODEL_CONCURRENCY", "3")
    model = provider.open()
    assert (model.context_size, model.concurrency) == (131072, 3)


def test_a_small_model_is_given_less_to_read(provider):
    provider.about["model_info"]["general.parameter_count"] = 1_700_000_000
    assert provider.open().reading_budget == SMALL.reading_budget
    provider.about["model_info"]["general.parameter_count"] = 8_000_000_000
    assert provider.open().reading_budget > SMALL.reading_budget


def test_an_embedding_model_is_refused(provider):
    provider.about["capabilities"] = ["embedding"]
    with pytest.raises(InputError, match="cannot write text"):
        provider.open()


@pytest.mark.parametrize("variable", ["TIMEOUT", "CONTEXT", "CONCURRENCY"])
@pytest.mark.parametrize("value", ["0", "many"])
def test_an_unusable_setting_is_named(provider, monkeypatch, variable, value):
    monkeypatch.setenv(f"FACTWALK_MODEL_{variable}", value)
    with pytest.raises(InputError, match=f"FACTWALK_MODEL_{variable}"):
        provider.open()


def test_a_url_in_place_of_the_name_is_explained_and_not_repeated(provider):
    with pytest.raises(InputError, match="URL in OLLAMA_HOST") as caught:
        provider.open(provider.url.replace("//", "//ada:sesame@"))
    assert "sesame" not in str(caught.value)


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("", "http://127.0.0.1:11434"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        (":8080", "http://127.0.0.1:8080"),
        ("[::1]", "http://[::1]:11434"),
        ("gpu.example/ollama", "http://gpu.example:11434/ollama"),
        ("https://gpu.example", "https://gpu.example"),
    ],
)
def test_the_host_is_read_as_ollama_reads_it(host, url):
    assert _url(host) == url
