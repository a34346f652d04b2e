"""A model behind an HTTP API: budgets, retries, usage and errors, whoever the provider is."""

import re
import threading
import time
from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import TypeVar

from factwalk.errors import FactwalkError, InputError, InvalidReply
from factwalk.metering import current_meter
from factwalk.models.base import CUT, Model, Prompt, Schema
from factwalk.models.profile import Profile
from factwalk.models.remote.endpoint import Endpoint
from factwalk.models.remote.exchange import exchange
from factwalk.models.remote.failures import Cause, Failure
from factwalk.models.replies import asking_for
from factwalk.progress import OnProgress, Progress
from factwalk.settings import Settings

T = TypeVar("T")

# Seconds before each retry, where the server names no delay.
BACKOFF = (0.5, 1.5, 4.0)
_TOKENS_PER_TURN = 6
_THINKING_TOKENS = 4096
# Past this many characters for each token allowed, the server is ignoring the limit.
_CHARACTERS_PER_TOKEN = 32
# A schema allows white space without end, and some models take it up.
_MOST_BLANKS = 200
_OWN_TOKEN = re.compile(r"[!-@\[-`{-~\n]")
_ABOUT_THE_FORMAT = re.compile(r"schema|format|json|enum|grammar|constraint|invalid argument", re.I)
_LACKING = re.compile(r"not (?:supported|enabled)|unsupported|unavailable|must be|unrecognized|unknown", re.I)
_NO_SYSTEM_ROLE = re.compile(r"developer instruction|system (?:role|instruction)|support 'system'", re.I)


class Form(IntEnum):
    """How firmly the server is asked to hold a reply to a schema. Below `SCHEMA`, the prompt states it."""

    TEXT = 0
    JSON = 1
    SCHEMA = 2


@dataclass(frozen=True)
class Request:
    messages: list[dict[str, str]]
    max_tokens: int
    form: Form
    schema: Schema
    temperature: float = 0.0


@dataclass(frozen=True)
class Tokens:
    """A request's totals so far. `read` includes `cached`, and `written` includes thinking."""

    read: int
    written: int
    cached: int = 0


@dataclass(frozen=True)
class Part:
    """One event of a reply. A whole reply has one that is `finished`: by choice, `cut` or `blocked`."""

    text: str = ""
    thinking: bool = False
    finished: bool = False
    cut: bool = False
    blocked: str = ""
    tokens: Tokens | None = None


class RemoteModel(Model):
    """A provider supplies `_send`, and `_concede` for the parameters that some of its models refuse."""

    where_models_are = "Check the name."
    how_to_start = "Check the network connection."

    def __init__(
        self, scheme: str, model: str, endpoint: Endpoint, settings: Settings, progress: OnProgress
    ) -> None:
        if "://" in model:
            raise InputError(
                f"Give the model's name after '{scheme}:', and the server's URL in {endpoint.url_variable}."
            )
        if not model.isprintable():
            raise InputError(f"{model!r} is not the name of a model. Check it for stray characters.")
        for setting, least in (("model_timeout", 1), ("model_context", 256), ("model_concurrency", 1)):
            if (value := getattr(settings, setting)) is not None and value < least:
                with settings.naming_source(setting):
                    raise InputError(f"The {setting} setting is {value}. Give at least {least}.")
        self.name = f"{scheme}:{model}"
        self._model, self._endpoint, self._settings, self._progress = model, endpoint, settings, progress
        # The HTTP client's own limit comes just after ours, and ends a request that we have given up on.
        self._http_timeout = settings.model_timeout + 1
        self._quiet_until = 0.0
        # What this server and model turned out to be like.
        self._best_form, self._has_system_role, self._thinks = Form.SCHEMA, True, False
        self._concessions, self._conceding = 0, threading.Lock()

    @abstractmethod
    def _send(self, request: Request) -> Iterator[Part]:
        """Make one request through the provider's client, which must not retry."""

    def _concede(self, complaint: str) -> bool:
        """Stop sending the parameter that the server complains of. False if that is none of ours."""
        return False

    def _check_read(self, request: Request, tokens: Tokens) -> None:
        """Raise a `Failure` if the server read only a part of the prompt."""

    def count_tokens(self, text: str) -> int:
        # Many tokenizers give each digit and each mark a token.
        rest, marks = _OWN_TOKEN.subn("", text)
        return marks + super().count_tokens(rest)

    def _text(self, prompt: Prompt, max_tokens: int) -> Iterator[str]:
        """Free text. An empty or blocked reply is asked for once more, unless a part of it has gone out."""
        for last in (False, True):
            began = False
            try:
                for piece in super()._text(prompt, max_tokens):
                    began = True
                    yield piece
                return
            except InvalidReply:
                current_meter().usage.instruction_errors += 1
                if began or last:
                    raise

    def generate(self, prompt: Prompt, max_tokens: int, schema: Schema | None) -> Iterator[str]:
        form = Form.TEXT if schema is None else self._best_form
        failures = 0
        while True:
            self._wait_for_turn()
            concessions, began = self._concessions, False
            request = self._request(prompt, max_tokens, schema, form)
            try:
                for piece in self._reply(request):
                    began = True
                    yield piece
                return
            except Failure as failure:
                if began:
                    reported = failure.cause in (Cause.BUSY, Cause.REFUSED)
                    raise self._explain(
                        Failure(Cause.DROPPED, failure.detail) if reported else failure
                    ) from None
                if failure.cause is Cause.REFUSED and failure.status in (400, 422):
                    if not self._concede_once(failure.detail, concessions):
                        form = self._looser(failure, request.form)
                else:
                    self._back_off(failure, failures)
                    failures += 1

    def _set_limits(self, *, context_size: int, concurrency: int, profile: Profile) -> None:
        self.context_size = context_size
        self.concurrency = self._settings.model_concurrency or concurrency
        self.profile = replace(profile, reading_budget=min(profile.reading_budget, context_size // 2))

    def _look_up(self, request: Callable[[], T], *, optional_key: bool = False) -> T | None:
        """What the server says about its models, or None from a gateway that passes only chats on."""
        failures = 0
        while True:
            self._wait_for_turn()
            try:
                (found,) = exchange(lambda: [request()], self._endpoint, self._settings.model_timeout)
                return found
            except Failure as failure:
                # A key may be good for chats and not for listing.
                restricted = optional_key and (failure.status == 403 or "scope" in failure.detail)
                if restricted or failure.cause in (Cause.REFUSED, Cause.UNREADABLE):
                    return None
                try:
                    self._back_off(failure, failures)
                except FactwalkError:
                    self.close()
                    raise
                failures += 1

    def _request(self, prompt: Prompt, max_tokens: int, schema: Schema | None, form: Form) -> Request:
        if schema is not None and form < Form.SCHEMA:
            prompt = asking_for(prompt, schema)
        messages = prompt.messages()
        if prompt.system and not self._has_system_role:
            messages[:2] = [{"role": "user", "content": f"{prompt.system}\n\n{messages[1]['content']}"}]
        for message in messages:  # JSON cannot carry a lone surrogate
            message["content"] = message["content"].encode("utf-8", "replace").decode()
        size = self._size(messages)
        if size >= self.context_size:
            raise InputError(
                f"The prompt has about {size:,} tokens, which leaves no room for a reply in the "
                f"{self.context_size:,} that {self.name} is taken to read. Shorten it, or raise "
                "FACTWALK_MODEL_CONTEXT if the server reads more."
            )
        wanted = max_tokens + (_THINKING_TOKENS if self._thinks else 0)
        return Request(
            messages, min(wanted, self.context_size - size), form, schema or {}, prompt.temperature
        )

    def _size(self, messages: list[dict[str, str]]) -> int:
        return sum(self.count_tokens(message["content"]) + _TOKENS_PER_TURN for message in messages)

    def _reply(self, request: Request) -> Iterator[str]:
        """The text of one request, without the white space that it starts with."""
        meter, text, end, tokens = current_meter(), "", None, None
        received = blanks = 0
        parts = exchange(lambda: self._send(request), self._endpoint, self._settings.model_timeout)
        try:
            with closing(parts):
                for part in parts:
                    received += len(part.text) or 1
                    blanks = 0 if part.text.strip() else blanks + len(part.text)
                    end, tokens = (part if part.finished else end), part.tokens or tokens
                    self._thinks |= part.thinking
                    if piece := part.text if text else part.text.lstrip():
                        text += piece
                        yield piece
                    if blanks > _MOST_BLANKS or received > _CHARACTERS_PER_TOKEN * (request.max_tokens + 8):
                        end = Part(cut=True)
                        break
        finally:
            if tokens:
                meter.count_tokens(read=tokens.read, cached=tokens.cached, written=tokens.written)
            elif received:  # the totals come last, and some servers give none
                written = min(self.count_tokens(text), request.max_tokens)
                meter.count_tokens(read=self._size(request.messages), written=written)
        if end is None:
            raise Failure(Cause.DROPPED if received else Cause.UNREADABLE, "it has no end")
        if tokens:
            self._check_read(request, tokens)
        if end.blocked:
            reason = self._endpoint.redact(end.blocked)
            raise InvalidReply(f"{self.name} blocked the reply ({reason}). Reword it, or use another model.")
        if not text:
            self._thinks |= end.cut and not blanks
            how = "used up its tokens before it replied" if end.cut else "gave an empty reply"
            raise InvalidReply(f"{self.name} {how}. Try again, or use another model.")
        if end.cut:
            yield CUT

    def _concede_once(self, complaint: str, concessions_before: int) -> bool:
        """Whether the next request will differ. Threads that meet the same refusal concede it only once."""
        with self._conceding:
            if self._concessions == concessions_before:
                if self._has_system_role and _NO_SYSTEM_ROLE.search(complaint):
                    self._has_system_role = False
                elif not self._concede(complaint):
                    return False
                self._concessions += 1
            return True

    def _looser(self, failure: Failure, form: Form) -> Form:
        """The form to ask for after a refusal of `form`. Raises if the refusal is about something else."""
        if form is Form.TEXT or not _ABOUT_THE_FORMAT.search(failure.detail):
            raise self._explain(failure) from None
        # One schema that it dislikes says nothing about the next.
        if _LACKING.search(failure.detail) and "invalid schema" not in failure.detail.lower():
            self._best_form = Form(form - 1)
        return Form(form - 1)

    def _back_off(self, failure: Failure, failures: int) -> None:
        """Hold every thread's next request back, or raise if another try is of no use."""
        if failure.cause not in (Cause.BUSY, Cause.DROPPED) or failures >= len(BACKOFF):
            raise self._explain(failure) from None
        delay = BACKOFF[failures] if failure.delay is None else failure.delay
        if failure.delay is not None and delay > self._settings.model_timeout:
            raise self._explain(failure) from None
        if delay >= 5:
            self._progress(Progress(f"{self._endpoint.service} is busy: waiting {delay:.0f} s, as it asked"))
        self._quiet_until = max(self._quiet_until, time.monotonic() + delay)

    def _wait_for_turn(self) -> None:
        meter = current_meter()
        while (delay := self._quiet_until - time.monotonic()) > 0:
            meter.cancel.wait(delay)
            meter.check()

    def _explain(self, failure: Failure) -> FactwalkError:
        timeout = self._settings.model_timeout
        return failure.explain(self._endpoint, self._model, timeout, self.where_models_are, self.how_to_start)
