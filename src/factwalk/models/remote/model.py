"""A model behind an HTTP API: budgets, retries, usage and errors, whoever the provider is."""

import re
import threading
from abc import abstractmethod
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from contextvars import ContextVar
from dataclasses import replace
from typing import TypeVar

from factwalk.errors import FactwalkError, InputError, InvalidReply
from factwalk.external.retries import Pace, PassingFailure
from factwalk.metering import current_meter
from factwalk.models.base import CUT, Choice, Model, Prompt, Schema, as_json_choice, asking_for
from factwalk.models.profile import Profile
from factwalk.models.remote.endpoint import ModelEndpoint
from factwalk.models.remote.exchange import exchange
from factwalk.models.remote.failures import Cause, FailedRequest
from factwalk.models.remote.records import ModelRequest, ReplyForm, ReplyPart, Tokens
from factwalk.models.remote.shares import Place, weighed
from factwalk.models.remote.thoughts import Thoughts
from factwalk.progress import OnProgress, Progress
from factwalk.settings import Settings

T = TypeVar("T")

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
_ABOUT_THINKING = re.compile(r"think|reasoning|budget", re.I)
_NO_REASON = re.compile(r"(?:request contains an )?invalid[ _]argument\W*", re.I)
_ABOUT_THE_LIMIT = re.compile(r"max_?(?:completion_|output_?)?tokens|output limit", re.I)
_TOO_FEW = re.compile(r"limit was reached|higher|below minimum|at least|greater than or equal", re.I)
_TOO_MANY = re.compile(r"too large|at most|less than|maximum|exceed|range|<=", re.I)
# The first of these that a server takes.
_LIKELIEST = (20, 5, 0)
_PROBE, _PROBE_TOKENS = Prompt("Reply with the word OK."), 512

# Where the reply to a choice leaves its tokens' probabilities.
_places: ContextVar[list[Place] | None] = ContextVar("places", default=None)


class _NeedsRoom(Exception):
    """The model spent its tokens on thoughts, for which the request had left none."""


class RemoteModel(Model):
    """A provider supplies `_send`, and `_concede` for the parameters that some of its models refuse."""

    where_models_are = "Check the name."
    how_to_start = "Check the network connection."
    # The provider's ways to set thinking, the least first. A refusal leads to the next.
    thinking_ways: tuple[str, ...] = ("off", "minimal", "low", "unset")

    def __init__(
        self, scheme: str, model: str, endpoint: ModelEndpoint, settings: Settings, progress: OnProgress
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
        self._pace = Pace(settings.model_timeout, self._announce)
        # What this server and model turned out to be like.
        self._best_form, self._has_system_role, self._thinks = ReplyForm.SCHEMA, True, False
        self._conceded_thinking, self._taken_thinking, self._most_output = "", "", 0
        self._likeliest: tuple[int, ...] = _LIKELIEST
        # Whether thoughts stand in its text without an opening tag. None until a reply shows.
        self._unmarked_thoughts: bool | None = None
        # A provider that always keeps thoughts apart sets this to false.
        self._may_leave_thoughts = True
        self._concessions, self._conceding = 0, threading.Lock()

    @abstractmethod
    def _send(self, request: ModelRequest) -> Iterator[ReplyPart]:
        """Make one request through the provider's client, which must not retry."""

    def _concede(self, complaint: str) -> bool:
        """Stop sending the parameter that the server complains of. False if that is none of ours."""
        return False

    def _check_read(self, request: ModelRequest, tokens: Tokens) -> None:
        """Raise a `FailedRequest` if the server read only a part of the prompt."""

    def _check_reply(self, request: ModelRequest, text: str, cut: bool) -> None:
        """Learn from a reply how to ask next time."""

    def choose(self, prompt: Prompt, options: Sequence[str]) -> Choice:
        places: list[Place] = []
        token = _places.set(places)
        try:
            chosen = super().choose(prompt, options).index
        finally:
            _places.reset(token)
        return weighed(chosen, as_json_choice(prompt, options)[1], places)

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
        form = ReplyForm.TEXT if schema is None else self._best_form

        def begin() -> tuple[str, Generator[str, None, None]]:
            """Until a piece has gone out, the request can be made again."""
            nonlocal form
            while True:
                concessions = self._concessions
                request = self._request(prompt, max_tokens, schema, form)
                pieces = self._reply(request)
                try:
                    return next(pieces), pieces
                except _NeedsRoom:
                    continue
                except FailedRequest as failure:
                    if failure.cause is not Cause.REFUSED or failure.status not in (400, 403, 422):
                        raise
                    if not self._concede_once(failure.detail, request, concessions):
                        form = self._looser(failure, request.form)

        try:
            first, rest = self._patiently(begin)
        except FailedRequest as failure:
            raise self._explain(failure) from None
        with closing(rest):
            yield first
            try:
                yield from rest
            except FailedRequest as failure:
                reported = failure.cause in (Cause.BUSY, Cause.REFUSED)
                raise self._explain(
                    FailedRequest(Cause.DROPPED, failure.detail) if reported else failure
                ) from None

    def _set_limits(self, *, context_size: int, concurrency: int, profile: Profile) -> None:
        self.context_size = context_size
        self.concurrency = self._settings.model_concurrency or concurrency
        self.profile = replace(profile, reading_budget=min(profile.reading_budget, context_size // 2))

    def _look_up(self, request: Callable[[], T], *, optional_key: bool = False) -> T | None:
        """What the server says about its models, or None from a gateway that passes only chats on."""
        timeout = self._settings.model_timeout
        try:
            (found,) = self._patiently(lambda: list(exchange(lambda: [request()], self._endpoint, timeout)))
        except FailedRequest as failure:
            # A key may be good for chats and not for listing.
            restricted = optional_key and (failure.status == 403 or "scope" in failure.detail)
            if restricted or failure.cause in (Cause.REFUSED, Cause.UNREADABLE):
                return None
            self.close()
            raise self._explain(failure) from None
        return found

    def _patiently(self, request: Callable[[], T]) -> T:
        def attempt() -> T:
            try:
                return request()
            except FailedRequest as failure:
                if failure.cause in (Cause.BUSY, Cause.DROPPED):
                    raise PassingFailure(failure.delay) from failure
                raise

        try:
            return self._pace.call(attempt)
        except PassingFailure as busy:
            raise busy.__cause__ or FailedRequest(Cause.BUSY, status=429, delay=busy.delay) from None

    def _thinking(self) -> str:
        wanted = self._conceded_thinking or self.profile.thinking
        return "off" if wanted == "auto" else wanted

    def _request(
        self, prompt: Prompt, max_tokens: int, schema: Schema | None, form: ReplyForm
    ) -> ModelRequest:
        if schema is not None and form < ReplyForm.SCHEMA:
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
        thinking = self._thinking()
        has_room = self._thinks or thinking not in ("off", "unset")
        wanted = max_tokens + (_THINKING_TOKENS if has_room else 0)
        limit = min(wanted, self.context_size - size, self._most_output or wanted)
        likeliest = 0 if _places.get() is None else self._likeliest[0]
        return ModelRequest(
            messages, limit, form, schema or {}, prompt.temperature, thinking, has_room, likeliest
        )

    def _size(self, messages: list[dict[str, str]]) -> int:
        return sum(self.count_tokens(message["content"]) + _TOKENS_PER_TURN for message in messages)

    def _reply(self, request: ModelRequest) -> Generator[str, None, None]:
        """The text of one request, without thoughts and the white space that it starts with."""
        text, end, apart = "", ReplyPart(), False
        thoughts = Thoughts(wary=self._unmarked_thoughts is not False, json=bool(request.schema))
        places: list[Place] = []
        with closing(self._parts(request)) as parts:
            for part in parts:
                end, apart = (part if part.finished else end), apart or part.thinking
                places += part.places
                piece = thoughts.without(part.text)
                if piece := piece if text else piece.lstrip():
                    text += piece
                    yield piece
        self._taken_thinking = request.thinking
        if end.blocked:
            reason = self._endpoint.redact(end.blocked)
            raise InvalidReply(f"{self.name} blocked the reply ({reason}). Reword it, or use another model.")
        self._note_thoughts(thoughts, apart, end.cut)
        unfinished = thoughts.opened or (end.cut and self._unmarked_thoughts)
        rest = "" if unfinished else thoughts.held
        thought = apart or unfinished or thoughts.closed or not rest
        if end.cut and not text and thought and not request.has_room:
            self._thinks = True
            raise _NeedsRoom
        if not text + rest:
            how = "used up its tokens before it replied" if end.cut else "gave an empty reply"
            raise InvalidReply(f"{self.name} {how}. Try again, or use another model.")
        self._check_reply(request, text + rest, end.cut)
        if (wanted := _places.get()) is not None:
            wanted[:] = places
        if rest:
            yield rest
        if end.cut:
            yield CUT

    def _parts(self, request: ModelRequest) -> Generator[ReplyPart, None, None]:
        """A whole reply, of which one part is `finished`. Its tokens are counted even if it is left early."""
        meter, text, tokens, finished = current_meter(), "", None, False
        received = blanks = 0
        parts = exchange(lambda: self._send(request), self._endpoint, self._settings.model_timeout)
        try:
            with closing(parts):
                for part in parts:
                    received += len(part.text) or 1
                    blanks = 0 if part.text.strip() else blanks + len(part.text)
                    text, tokens, finished = (
                        text + part.text,
                        part.tokens or tokens,
                        finished or part.finished,
                    )
                    yield part
                    if blanks > _MOST_BLANKS and not text.strip():
                        raise InvalidReply(f"{self.name} wrote only white space. Use another model.")
                    if blanks > _MOST_BLANKS or received > _CHARACTERS_PER_TOKEN * (request.max_tokens + 8):
                        yield ReplyPart(finished=True, cut=True)
                        return
        finally:
            if tokens:
                meter.count_tokens(read=tokens.read, cached=tokens.cached, written=tokens.written)
            elif received:  # the totals come last, and some servers give none
                written = min(self.count_tokens(text), request.max_tokens)
                meter.count_tokens(read=self._size(request.messages), written=written)
        if not finished:
            raise FailedRequest(Cause.DROPPED if received else Cause.UNREADABLE, "it has no end")
        if tokens:
            self._check_read(request, tokens)

    def _note_thoughts(self, thoughts: Thoughts, apart: bool, cut: bool) -> None:
        """Learn whether the model thinks, and where its server puts the thoughts."""
        self._thinks |= apart or thoughts.opened or thoughts.closed
        if thoughts.closed and not thoughts.opened:
            self._unmarked_thoughts = True
        elif self._unmarked_thoughts is None:
            if apart or thoughts.opened or not self._may_leave_thoughts:
                self._unmarked_thoughts = False
            elif thoughts.held and cut:
                self._unmarked_thoughts = self._shows_thoughts()
            elif thoughts.held:
                self._unmarked_thoughts = False

    def _shows_thoughts(self) -> bool:
        """A cut reply may be all thought. The reply to a simple request is short enough to show its end."""
        thoughts = Thoughts(wary=True, json=False)
        for part in self._parts(
            replace(self._request(_PROBE, _PROBE_TOKENS, None, ReplyForm.TEXT), likeliest=0)
        ):
            thoughts.without(part.text)
        return thoughts.closed and not thoughts.opened

    def _concede_once(self, complaint: str, request: ModelRequest, concessions_before: int) -> bool:
        """Whether the next request will differ. Threads that meet the same refusal concede it only once."""
        with self._conceding:
            if self._concessions == concessions_before:
                if self._has_system_role and _NO_SYSTEM_ROLE.search(complaint):
                    self._has_system_role = False
                elif request.likeliest and re.search("log.?prob", complaint, re.I):
                    self._likeliest = self._likeliest[1:] if "top_logprobs" in complaint else (0,)
                elif not (
                    self._concede(complaint)
                    or self._concede_limit(complaint, request)
                    or self._concede_thinking(complaint, request)
                ):
                    return False
                self._concessions += 1
            return True

    def _concede_limit(self, complaint: str, request: ModelRequest) -> bool:
        if not _ABOUT_THE_LIMIT.search(complaint):
            return False
        if _TOO_FEW.search(complaint):
            self._thinks = True
            return not request.has_room
        named = [n for n in map(int, re.findall(r"\b\d{3,9}\b", complaint)) if n < request.max_tokens]
        if named and _TOO_MANY.search(complaint):
            # A range's end may be exclusive.
            self._most_output = max(named) - 1
            return True
        return False

    def _concede_thinking(self, complaint: str, request: ModelRequest) -> bool:
        # A refusal without a reason may be about any way that has not worked yet.
        guess = bool(_NO_REASON.fullmatch(complaint)) and request.thinking != self._taken_thinking
        if not (guess or _ABOUT_THINKING.search(complaint)):
            return False
        ways = self.thinking_ways
        if request.thinking == "unset":
            if guess:  # it was about something else
                self._conceded_thinking = ""
            return False
        self._conceded_thinking = ways[ways.index(request.thinking) + 1 if request.thinking in ways else -1]
        return True

    def _looser(self, failure: FailedRequest, form: ReplyForm) -> ReplyForm:
        """The form to ask for after a refusal of `form`. Raises if the refusal is about something else."""
        if form is ReplyForm.TEXT or not _ABOUT_THE_FORMAT.search(failure.detail):
            raise failure
        # One schema that it dislikes says nothing about the next.
        if _LACKING.search(failure.detail) and "invalid schema" not in failure.detail.lower():
            self._best_form = ReplyForm(form - 1)
        return ReplyForm(form - 1)

    def _announce(self, delay: float) -> None:
        if delay >= 5:
            self._progress(Progress(f"{self._endpoint.service} is busy: waiting {delay:.0f} s, as it asked"))

    def _explain(self, failure: FailedRequest) -> FactwalkError:
        timeout = self._settings.model_timeout
        return failure.explain(self._endpoint, self._model, timeout, self.where_models_are, self.how_to_start)
