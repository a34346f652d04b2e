"""Opens the model at an address."""

from collections.abc import Callable
from pathlib import Path

from factwalk.addresses import Address, scheme_of
from factwalk.errors import InputError
from factwalk.external.plugins import call_opener, load_plugin, plugin_names
from factwalk.external.secrets import without_secrets
from factwalk.files.approvals import refuse_withheld
from factwalk.models.base import Model
from factwalk.progress import OnProgress, ignore_progress
from factwalk.settings import DEFAULT_MODEL, load_settings


def open_model(address: Address = DEFAULT_MODEL, *, progress: OnProgress = ignore_progress) -> Model:
    """Open "local:REPO_OR_FOLDER", or a provider's or plugin's "SCHEME:NAME". A `Path` is a local folder."""
    opener, source = _model_opener(address)
    settings = load_settings()
    model = call_opener(opener, source, Model, home=settings.home, progress=progress)
    if settings.model_profile:
        with settings.naming_source("model_profile"):
            model.profile = model.profile.overridden(settings.model_profile)
    if model.embedder is None and model.wants_embedder:
        from factwalk.models.encoders.embedder import embedder_if_available

        model.embedder = embedder_if_available(settings.home, progress)
    return model


def check_model(address: Address) -> None:
    """Raise `InputError` for an address that no back end takes, without loading anything."""
    _model_opener(address)


def _open_local_model(source: str, home: Path, progress: OnProgress) -> Model:
    from factwalk.models.local.model import LocalModel

    return LocalModel(source, home, progress)


def _open_ollama(name: str, progress: OnProgress) -> Model:
    from factwalk.models.remote.ollama import OllamaModel

    return OllamaModel(name, load_settings(), progress)


def _open_gemini(name: str, progress: OnProgress) -> Model:
    from factwalk.models.remote.gemini import GeminiModel

    return GeminiModel(name, load_settings(), progress)


def _open_openai(name: str, progress: OnProgress) -> Model:
    from factwalk.models.remote.openai import OpenAIModel

    return OpenAIModel(name, load_settings(), progress)


# Each gets the part after the scheme.
MODEL_OPENERS: dict[str, Callable[..., Model]] = {
    "local": _open_local_model,
    "ollama": _open_ollama,
    "gemini": _open_gemini,
    "openai": _open_openai,
}


def _model_opener(address: Address) -> tuple[Callable[..., Model], str]:
    if not isinstance(address, str):
        return _open_local_model, str(Path(address).absolute())
    refuse_withheld(address, "model")
    scheme, source = scheme_of(address), address.partition(":")[2]
    opener = scheme and (MODEL_OPENERS.get(scheme) or load_plugin("factwalk.models", scheme))
    if not opener:
        choices = ["local:REPO_OR_FOLDER"]
        choices += [f"{s}:NAME" for s in [*MODEL_OPENERS, *plugin_names("factwalk.models")] if s != "local"]
        what = f"kind of model {scheme!r}" if scheme and source else f"model {without_secrets(address)!r}"
        raise InputError(f"Unknown {what}. Give {' or '.join(choices)}, such as {DEFAULT_MODEL}.")
    if not source.strip():
        raise InputError(f"The model's name is missing after '{scheme}:'. Give one, as in {DEFAULT_MODEL}.")
    return opener, source
