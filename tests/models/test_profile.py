import pytest

from factwalk.addresses.models import MODEL_OPENERS, open_model
from factwalk.errors import InputError
from factwalk.models.base import Model
from factwalk.models.profile import SMALL, Profile


class PlugIn(Model):
    wants_embedder = False

    def generate(self, prompt, max_tokens, schema):
        yield "text"


@pytest.fixture
def opened(monkeypatch):
    def with_setting(setting):
        monkeypatch.setitem(MODEL_OPENERS, "own", lambda name: PlugIn())
        monkeypatch.setenv("FACTWALK_MODEL_PROFILE", setting)
        return open_model("own:any")

    return with_setting


def test_a_plug_in_may_state_only_its_budget():
    class Small(PlugIn):
        reading_budget = 350

    assert (PlugIn().profile, Small().profile) == (Profile(), SMALL)


def test_the_user_overrides_single_fields(opened):
    model = opened("steers=no, reading_budget = 900")
    assert (model.profile, model.reading_budget) == (Profile(steers=False, reading_budget=900), 900)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("stears=true", "no 'stears'. Use one of"),
        ("steers", "true or false"),
        ("reading_budget=-1", "a whole number"),
        ("weighs=true", "no likelihoods"),
    ],
)
def test_a_wrong_entry_is_named_with_its_source(opened, setting, message):
    with pytest.raises(InputError, match=f"{message}.*FACTWALK_MODEL_PROFILE"):
        opened(setting)
