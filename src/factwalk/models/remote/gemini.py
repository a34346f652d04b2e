"""`gemini:NAME`: a model of Google's Gemini API."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace

from google import genai
from google.genai import types

from factwalk.errors import InputError
from factwalk.models.profile import HOSTED, Thinking
from factwalk.models.remote.endpoint import ModelEndpoint
from factwalk.models.remote.exchange import http_options
from factwalk.models.remote.model import RemoteModel
from factwalk.models.remote.records import ModelRequest, ReplyForm, ReplyPart, Tokens
from factwalk.models.remote.schemas import for_gemini
from factwalk.progress import OnProgress, ignore_progress
from factwalk.settings import Settings

_URL = "https://generativelanguage.googleapis.com"
_DEFAULT_CONTEXT = 32_768
_THINKING = {
    "off": types.ThinkingConfig(thinking_budget=0),
    "minimal": types.ThinkingConfig(thinking_level=types.ThinkingLevel.MINIMAL),
    "low": types.ThinkingConfig(thinking_level=types.ThinkingLevel.LOW),
    "medium": types.ThinkingConfig(thinking_level=types.ThinkingLevel.MEDIUM),
    "high": types.ThinkingConfig(thinking_level=types.ThinkingLevel.HIGH),
    # For a model that has no levels and must think.
    "budget": types.ThinkingConfig(thinking_budget=128),
    "unset": None,
}
# The least thinking that these models take. Any other shows it in its replies and refusals.
_LEAST_THINKING: dict[str, Thinking] = {
    r"gemini-(?:[3-9][\d.]*-)?flash": "minimal",
    r"gemini-(?:[3-9][\d.]*-)?pro": "low",
    r"gemma-": "unset",
}
_NORMAL_ENDS = (types.FinishReason.STOP, types.FinishReason.MAX_TOKENS)


class GeminiModel(RemoteModel):
    """The key is in GEMINI_API_KEY. Opening asks about the model, so a wrong key or name fails at once."""

    where_models_are = "Check the name against the Gemini API's list of models."
    how_to_start = "Check the network connection, and GOOGLE_GEMINI_BASE_URL if it is set."
    thinking_ways = ("off", "minimal", "low", "budget", "unset")

    def __init__(self, model: str, settings: Settings, progress: OnProgress = ignore_progress) -> None:
        url = os.environ.get("GOOGLE_GEMINI_BASE_URL") or _URL
        endpoint = ModelEndpoint.of(
            "Gemini", url, "GOOGLE_GEMINI_BASE_URL", "GOOGLE_API_KEY", "GEMINI_API_KEY"
        )
        super().__init__("gemini", model, endpoint, settings, progress)
        # The name becomes part of a URL's path.
        if not re.fullmatch(r"(?:models/|tunedModels/)?\w+(?:[.-]\w+)*", model, re.ASCII):
            raise InputError(f"{model!r} is not the name of a Gemini model. {self.where_models_are}")
        endpoint.require_key()
        options = types.HttpOptions(
            base_url=endpoint.url, timeout=1000 * self._http_timeout, client_args=http_options(endpoint)
        )
        self._client = genai.Client(api_key=endpoint.key, vertexai=False, http_options=options)
        self._may_leave_thoughts, self._likeliest = False, (0,)
        about = self._look_up(lambda: self._client.models.get(model=model)) or types.Model()
        if about.supported_actions and "generateContent" not in about.supported_actions:
            self.close()
            raise InputError(f"{self.name} cannot write text. {self.where_models_are}")
        most = about.input_token_limit
        wanted = settings.model_context or most or _DEFAULT_CONTEXT
        self._most_output = about.output_token_limit or 0
        thinking: Thinking = next(
            (way for name, way in _LEAST_THINKING.items() if re.search(name, model)), "auto"
        )
        profile = replace(HOSTED, thinking="unset" if about.thinking is False else thinking)
        self._set_limits(context_size=min(wanted, most or wanted), concurrency=4, profile=profile)

    def close(self) -> None:
        self._client.close()

    def _send(self, request: ModelRequest) -> Iterator[ReplyPart]:
        system = [turn["content"] for turn in request.messages if turn["role"] == "system"]
        contents = [
            types.Content(
                role="user" if turn["role"] == "user" else "model", parts=[types.Part(text=turn["content"])]
            )
            for turn in request.messages[len(system) :]
        ]
        config = types.GenerateContentConfig(
            system_instruction=system[0] if system else None,
            temperature=request.temperature,
            max_output_tokens=request.max_tokens,
            thinking_config=_THINKING[request.thinking],
            response_mime_type=None if request.form is ReplyForm.TEXT else "application/json",
            response_json_schema=for_gemini(request.schema) if request.form is ReplyForm.SCHEMA else None,
            automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
        )
        for chunk in self._client.models.generate_content_stream(
            model=self._model, contents=contents, config=config
        ):
            yield _part(chunk)


def _part(chunk: types.GenerateContentResponse) -> ReplyPart:
    candidate = chunk.candidates[0] if chunk.candidates else types.Candidate()
    pieces = (candidate.content and candidate.content.parts) or []
    end = (chunk.prompt_feedback and chunk.prompt_feedback.block_reason) or candidate.finish_reason
    usage = chunk.usage_metadata or types.GenerateContentResponseUsageMetadata()
    thoughts = usage.thoughts_token_count or 0
    written = (usage.candidates_token_count or 0) + thoughts
    tokens = Tokens(usage.prompt_token_count or 0, written, usage.cached_content_token_count or 0)
    return ReplyPart(
        "".join(piece.text or "" for piece in pieces if not piece.thought),
        thinking=thoughts > 0 or any(piece.thought for piece in pieces),
        finished=end is not None,
        cut=end is types.FinishReason.MAX_TOKENS,
        blocked="" if end is None or end in _NORMAL_ENDS else end.value,
        tokens=tokens if tokens.read else None,
    )
