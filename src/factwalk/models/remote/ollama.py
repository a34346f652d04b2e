"""`ollama:NAME`: a model on an Ollama server, through its native API."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from shlex import quote
from typing import Any

import jsonschema
import ollama

from factwalk.errors import InputError
from factwalk.models.profile import SMALL, Profile
from factwalk.models.remote.endpoint import ModelEndpoint
from factwalk.models.remote.exchange import http_options
from factwalk.models.remote.model import RemoteModel
from factwalk.models.remote.records import ModelRequest, ReplyForm, ReplyPart, Tokens
from factwalk.models.remote.schemas import for_ollama
from factwalk.models.remote.shares import Place
from factwalk.models.replies import parse
from factwalk.progress import OnProgress, ignore_progress
from factwalk.settings import Settings

# The server takes memory for the whole context, so a model's own limit is often too much to ask for.
_DEFAULT_CONTEXT = 8192
_SMALL_MODEL_PARAMETERS = 3.5e9
_STEERING_PARAMETERS = 7e9


class _Client(ollama.Client):
    def chat_untruncated(self, **body: Any) -> Iterator[ollama.ChatResponse]:
        """`chat` has no way to say that a prompt which is too long must fail instead of being cut."""
        body |= {"stream": True, "truncate": False, "shift": False}
        return self._request(ollama.ChatResponse, "POST", "/api/chat", json=body, stream=True)


class OllamaModel(RemoteModel):
    """The server is at OLLAMA_HOST. Opening asks it about the model, so that a wrong name fails at once."""

    how_to_start = "Start it with `ollama serve`, or set OLLAMA_HOST."
    thinking_ways = ("off", "low", "unset")

    def __init__(self, model: str, settings: Settings, progress: OnProgress = ignore_progress) -> None:
        endpoint = ModelEndpoint.of(
            "Ollama", _url(os.environ.get("OLLAMA_HOST", "")), "OLLAMA_HOST", "OLLAMA_API_KEY"
        )
        super().__init__("ollama", model, endpoint, settings, progress)
        self.where_models_are = f"Fetch it with `ollama pull {quote(model)}`, or pick one from `ollama list`."
        headers = {"authorization": f"Bearer {endpoint.key}"} if endpoint.key else {}
        self._client = _Client(
            endpoint.url, timeout=self._http_timeout, headers=headers, **http_options(endpoint)
        )
        shown = self._look_up(lambda: self._client.show(model)) or ollama.ShowResponse(model_info={})
        if shown.capabilities and "completion" not in shown.capabilities:
            self.close()
            raise InputError(f"{self.name} cannot write text. Pick a chat model from `ollama list`.")
        facts = shown.modelinfo or {}
        in_modelfile = re.search(r"^num_ctx\s+(\d+)", shown.parameters or "", re.MULTILINE)
        wanted = settings.model_context or (int(in_modelfile[1]) if in_modelfile else _DEFAULT_CONTEXT)
        most = facts.get(f"{facts.get('general.architecture')}.context_length") or wanted
        size = facts.get("general.parameter_count") or _STEERING_PARAMETERS
        profile = SMALL if size < _SMALL_MODEL_PARAMETERS else Profile(steers=size >= _STEERING_PARAMETERS)
        # It ignores `false`.
        if facts.get("general.architecture") in ("gptoss", "gpt-oss") or "gpt-oss" in model:
            profile = replace(profile, thinking="low")
        self._can_think = "thinking" in (shown.capabilities or ["thinking"]) or "<think>" in (
            shown.template or ""
        )
        self._unmarked_thoughts = None if self._can_think else False
        self._schema_needs_thinking = False
        self._set_limits(context_size=min(wanted, most), concurrency=1, profile=profile)

    def close(self) -> None:
        self._client.close()  # type: ignore[no-untyped-call]

    def _check_reply(self, request: ModelRequest, text: str, cut: bool) -> None:
        """Some versions apply a schema only once the thoughts have ended, and so never without any."""
        if self._can_think and request.form is ReplyForm.SCHEMA and request.thinking == "off":
            try:
                jsonschema.validate(parse(text), for_ollama(request.schema))
            except (ValueError, jsonschema.ValidationError):
                if not (cut and text.startswith(("{", "["))):
                    self._schema_needs_thinking = self._thinks = True

    def _send(self, request: ModelRequest) -> Iterator[ReplyPart]:
        extras: dict[str, Any] = {}
        if request.form is not ReplyForm.TEXT:
            extras["format"] = for_ollama(request.schema) if request.form is ReplyForm.SCHEMA else "json"
        if request.thinking == "off":
            extras["think"] = self._schema_needs_thinking and request.form is not ReplyForm.TEXT
        elif request.thinking != "unset":
            extras["think"] = "low" if request.thinking == "minimal" else request.thinking
        if request.likeliest:
            extras |= {"logprobs": True, "top_logprobs": request.likeliest}
        chunks = self._client.chat_untruncated(
            model=self._model,
            messages=request.messages,
            options={
                "num_ctx": self.context_size,
                "num_predict": request.max_tokens,
                "temperature": request.temperature,
                # The default penalty works against copying a name from the prompt.
                "repeat_penalty": 1,
            },
            **extras,
        )
        for chunk in chunks:
            counted = chunk.done and chunk.prompt_eval_count
            yield ReplyPart(
                chunk.message.content or "",
                thinking=bool(chunk.message.thinking),
                finished=bool(chunk.done),
                cut=chunk.done_reason == "length",
                tokens=Tokens(chunk.prompt_eval_count or 0, chunk.eval_count or 0) if counted else None,
                places=[Place.of(entry) for entry in chunk.logprobs or ()],
            )


def _url(host: str) -> str:
    """OLLAMA_HOST as Ollama's own programs read it. It may be the address that the server listens on."""
    scheme, _, rest = host.strip().rpartition("://")
    place, slash, path = rest.partition("/")
    if not scheme and not re.search(r":\d+$", place):
        place += ":11434"
    place = re.sub(r"^(?:0\.0\.0\.0|\[::\]|)(?=:\d+$|$)", "127.0.0.1", place)
    return f"{scheme or 'http'}://{place}{slash}{path}"
