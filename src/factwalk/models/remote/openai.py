"""`openai:NAME`: a model of OpenAI, or of any server that follows its chat completions API."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import openai
from openai.types.chat import ChatCompletionChunk

from factwalk.models.base import Prompt, Schema
from factwalk.models.profile import HOSTED, Profile, Thinking
from factwalk.models.remote.endpoint import ModelEndpoint
from factwalk.models.remote.exchange import http_options
from factwalk.models.remote.failures import Cause, FailedRequest
from factwalk.models.remote.model import RemoteModel
from factwalk.models.remote.records import ModelRequest, ReplyForm, ReplyPart, Tokens
from factwalk.models.remote.schemas import BOUNDS, for_openai
from factwalk.models.remote.shares import Place
from factwalk.progress import OnProgress, ignore_progress
from factwalk.settings import Settings
from factwalk.text import shorten

_URL = "https://api.openai.com/v1"
_HOSTED_CONTEXT = 128_000
# What Ollama reads by default on this route, where it cuts a longer prompt without a word.
_UNKNOWN_CONTEXT = 4096
_CONTEXT_KEYS = ("max_model_len", "context_length", "context_window", "max_context_length", "n_ctx")
# The least thinking that these models take. Any other shows it in its replies and refusals.
_LEAST_THINKING: dict[str, Thinking] = {
    r"gpt-oss|^(?:openai/)?o[134](?:-|$)": "low",
    r"^(?:openai/)?gpt-5(?:-mini|-nano)?(?:-[\d-]+)?$": "minimal",
    r"^(?:openai/)?gpt-5\.\d+(?:-mini|-nano)?(?:-[\d-]+)?$": "off",
}


class OpenAIModel(RemoteModel):
    """The server is at OPENAI_BASE_URL, and the key, where it wants one, in OPENAI_API_KEY."""

    how_to_start = "Check that it is running, and that OPENAI_BASE_URL is right."

    def __init__(self, model: str, settings: Settings, progress: OnProgress = ignore_progress) -> None:
        url = os.environ.get("OPENAI_BASE_URL") or _URL
        self._hosted = bool(re.match(r"https://(?:\w+\.)?api\.openai\.com(?:/|$)", url))
        service = "OpenAI" if self._hosted else "OpenAI-compatible server"
        endpoint = ModelEndpoint.of(service, url, "OPENAI_BASE_URL", "OPENAI_API_KEY")
        super().__init__("openai", model, endpoint, settings, progress)
        if self._hosted:
            endpoint.require_key()
        self._client = openai.OpenAI(
            api_key=endpoint.key or "none",  # the client insists on one
            base_url=endpoint.url,
            timeout=self._http_timeout,
            max_retries=0,
            http_client=openai.DefaultHttpxClient(**http_options(endpoint)),
        )
        self._limit_name = "max_completion_tokens" if self._hosted else "max_tokens"
        self._optional: dict[str, Any] = {"temperature": 0, "stream_options": {"include_usage": True}}
        self._takes_bounds, self._may_leave_thoughts = True, not self._hosted
        thinking: Thinking = next(
            (way for name, way in _LEAST_THINKING.items() if re.search(name, model)), "auto"
        )
        # Some servers answer to names that they do not list, so an absent name is left to the first call.
        listed = self._look_up(self._list_models, optional_key=True) or {}
        if listed:
            self.where_models_are = f"It lists {shorten(', '.join(sorted(listed)), 300).rstrip('.')}."
        stated = _stated_context(listed.get(model, {}))
        context = settings.model_context or stated or (_HOSTED_CONTEXT if self._hosted else _UNKNOWN_CONTEXT)
        self._set_limits(
            context_size=min(context, stated or context),
            concurrency=1 if endpoint.on_this_machine else 4,
            profile=replace(HOSTED if self._hosted else Profile(), thinking=thinking),
        )

    def close(self) -> None:
        self._client.close()

    def _list_models(self) -> dict[str, Mapping[str, Any]]:
        return {str(entry.id): entry.model_extra or {} for entry in self._client.models.list().data}

    def _concede(self, complaint: str) -> bool:
        if self._limit_name == "max_tokens" and "max_completion_tokens" in complaint:
            self._limit_name = "max_completion_tokens"
            return True
        if (
            self._takes_bounds
            and any(re.search(rf"\b{bound}\b", complaint) for bound in BOUNDS)
            and re.search("schema|response_format|propert", complaint, re.I)
        ):
            self._takes_bounds = False
            return True
        if refused := next((name for name in self._optional if name in complaint), None):
            self._optional = {name: value for name, value in self._optional.items() if name != refused}
            self._thinks |= refused == "temperature"  # only reasoning models refuse it
        return refused is not None

    def _thinking(self) -> str:
        # A model that cannot think may refuse the parameter.
        unseen = self.profile.thinking == "auto" and not self._thinks
        return "unset" if unseen else super()._thinking()

    def _request(
        self, prompt: Prompt, max_tokens: int, schema: Schema | None, form: ReplyForm
    ) -> ModelRequest:
        # Both of the JSON modes give objects only.
        fits = schema is not None and schema.get("type") == "object"
        return super()._request(prompt, max_tokens, schema, form if fits else ReplyForm.TEXT)

    def _check_read(self, request: ModelRequest, tokens: Tokens) -> None:
        # A word takes at least one token. No server cuts a prompt to much less than a thousand.
        words = sum(len(message["content"].split()) for message in request.messages)
        if 1000 <= tokens.read < 0.9 * words:
            raise FailedRequest(Cause.TOO_LONG, f"it read only {tokens.read:,} tokens of {words:,} words")

    def _send(self, request: ModelRequest) -> Iterator[ReplyPart]:
        options = {**self._optional, self._limit_name: request.max_tokens}
        if "temperature" in options:
            options["temperature"] = request.temperature
        if request.thinking != "unset":
            options["reasoning_effort"] = "none" if request.thinking == "off" else request.thinking
        if request.likeliest:
            options |= {"logprobs": True, "top_logprobs": request.likeliest}
        if request.form is ReplyForm.SCHEMA:
            schema, strict = for_openai(request.schema, bounds=self._takes_bounds)
            described = {"name": "reply", "schema": schema, "strict": strict}
            options["response_format"] = {"type": "json_schema", "json_schema": described}
        elif request.form is ReplyForm.JSON:
            options["response_format"] = {"type": "json_object"}
        messages: Any = request.messages
        chunks = self._client.chat.completions.create(
            model=self._model, messages=messages, stream=True, **options
        )
        refusal = ""
        for chunk in chunks:
            refusal += "".join(choice.delta.refusal or "" for choice in chunk.choices or () if choice.delta)
            yield _part(chunk, shorten(refusal, 200))


def _part(chunk: ChatCompletionChunk, refusal: str) -> ReplyPart:
    # The client does not validate, and compatible servers leave out what they like.
    choice = chunk.choices[0] if chunk.choices else None
    delta, end = choice and choice.delta, str((choice and choice.finish_reason) or "")
    if end == "error":
        raise openai.APIError("the reply ended in an error", None, body=getattr(choice, "error", None))  # type: ignore[arg-type]
    thinking = any(getattr(delta, name, None) for name in ("reasoning", "reasoning_content"))
    tokens = None
    if (usage := chunk.usage) and usage.prompt_tokens:
        cached = getattr(usage.prompt_tokens_details, "cached_tokens", 0) or 0
        tokens = Tokens(usage.prompt_tokens, usage.completion_tokens or 0, cached)
        thinking |= bool(getattr(usage.completion_tokens_details, "reasoning_tokens", 0))
    return ReplyPart(
        str(getattr(delta, "content", None) or ""),
        thinking=thinking,
        finished=bool(end),
        cut=end == "length",
        blocked=refusal or (end if end == "content_filter" else ""),
        tokens=tokens,
        places=[Place.of(entry) for entry in (choice and choice.logprobs and choice.logprobs.content) or ()],
    )


def _stated_context(entry: Mapping[str, Any]) -> int | None:
    """Where vLLM, OpenRouter, Groq, Mistral and llama.cpp put it in their lists of models."""
    facts = {**entry["meta"], **entry} if isinstance(entry.get("meta"), dict) else entry
    return next((size for key in _CONTEXT_KEYS if isinstance(size := facts.get(key), int) and size > 0), None)
