"""One shape for what the providers' clients raise, and what each failure means to the user."""

import json
import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import Any

from factwalk.errors import FactwalkError, InputError, ServiceError
from factwalk.external.retries import seconds_to_wait
from factwalk.models.remote.endpoint import ModelEndpoint
from factwalk.text import shorten

_BAD_KEY = re.compile(r"API_KEY_INVALID|API key (?:not valid|expired)|(?:incorrect|invalid) API key", re.I)
_NO_SUCH_MODEL = re.compile(
    r"model_not_found|invalid model|not a valid model|unknown model|model name format"
    r"|\bmodels?\b.{0,200}(?:not found|not exist|no longer available)",
    re.I,
)
_TOO_LONG = re.compile(r"context[ _](?:length|size|window)|input token count|prompt is too long", re.I)
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504, 529)


class Cause(Enum):
    UNREACHABLE = auto()
    SILENT = auto()
    DROPPED = auto()
    UNREADABLE = auto()
    KEY = auto()
    MODEL = auto()
    TOO_LONG = auto()
    NO_CREDIT = auto()
    BUSY = auto()
    REFUSED = auto()


class FailedRequest(Exception):
    """A request that failed. `detail` holds no secret. `delay` is how long the server asked us to wait."""

    def __init__(self, cause: Cause, detail: str = "", status: int = 0, delay: float | None = None) -> None:
        super().__init__(detail)
        self.cause, self.detail, self.status, self.delay = cause, detail, status, delay

    @classmethod
    def of(cls, error: Exception, response: Any, endpoint: ModelEndpoint) -> "FailedRequest":
        """From a client's exception and the HTTP response that it got, if any."""
        # The clients are built on different HTTP libraries, whose errors share their names only.
        kinds = {kind.__name__ for link in _chain(error) for kind in type(link).__mro__}
        said = shorten(endpoint.redact(str(list(_chain(error))[-1]) or type(error).__name__), 300)
        if response is not None and response.status_code >= 300:
            body = "" if kinds & {"TransportError", "DecodingError"} else endpoint.redact(response.text)
            return cls._of_reply(response.status_code, body, _delay(response.headers, body))
        if kinds & {"ConnectError", "ConnectTimeout", "ProxyError"}:
            return cls(Cause.UNREACHABLE, said)
        if "TimeoutException" in kinds:
            return cls(Cause.SILENT)
        if "TransportError" in kinds:
            return cls(Cause.DROPPED, said)
        if kinds & {"APIError", "ResponseError"}:  # an error inside a stream that began well
            details = getattr(error, "details", None) or getattr(error, "body", None)
            code = details.get("code") if isinstance(details, dict) else None
            code = code or getattr(error, "code", None)
            body = endpoint.redact(json.dumps(details or str(error)))
            return cls._of_reply(code if isinstance(code, int) else 500, body, _delay({}, body))
        return cls(Cause.UNREADABLE, type(error).__name__)

    @classmethod
    def _of_reply(cls, status: int, body: str, delay: float | None) -> "FailedRequest":
        if status == 403 and "logprobs" in body:  # OpenAI's way to say that a model has none
            cause = Cause.REFUSED
        elif status in (401, 403) or _BAD_KEY.search(body):
            cause = Cause.MODEL if "model_not_found" in body else Cause.KEY
        elif status in (400, 404) and _NO_SUCH_MODEL.search(body):
            cause = Cause.MODEL
        elif status == 413 or (status != 429 and _TOO_LONG.search(body)):
            cause = Cause.TOO_LONG
        elif status == 402 or "insufficient_quota" in body:
            cause = Cause.NO_CREDIT
        else:
            cause = Cause.BUSY if status in _PASSING_STATUSES else Cause.REFUSED
        return cls(cause, shorten(_message(body), 300), status, delay)

    def explain(
        self, endpoint: ModelEndpoint, model: str, timeout: int, where_models_are: str, how_to_start: str
    ) -> FactwalkError:
        """The error that the user sees."""
        facts = [f"HTTP {self.status}" if self.status else "", self.detail.rstrip(".")]
        why = f" ({': '.join(filter(None, facts))})" if any(facts) else ""
        hint = ", which usually ends in /v1" if endpoint.url_variable == "OPENAI_BASE_URL" else ""
        check_url = f"Check {endpoint.url_variable}{hint}."
        match self.cause:
            case Cause.UNREACHABLE:
                return ServiceError(f"Cannot reach {endpoint}{why}. {how_to_start}")
            case Cause.SILENT:
                return ServiceError(
                    f"{endpoint} timed out: it sent nothing for {timeout} s. If it is only slow, raise "
                    "FACTWALK_MODEL_TIMEOUT."
                )
            case Cause.DROPPED:
                return ServiceError(f"{endpoint} broke off its reply{why}. Check the server and try again.")
            case Cause.UNREADABLE:
                return ServiceError(f"{endpoint} sent a reply that its client cannot read{why}. {check_url}")
            case Cause.KEY:
                why = f" {endpoint.without_key_parts(why)}".rstrip()
                what = "did not accept the key" if endpoint.key or endpoint.login else "wants a key"
                return InputError(f"{endpoint} {what}{why}. Put a valid one in {endpoint.key_variable}.")
            case Cause.MODEL:
                return InputError(f"{endpoint} has no model {model!r}{why}. {where_models_are}")
            case Cause.TOO_LONG:
                return InputError(
                    f"The prompt is too long for {model} on {endpoint}{why}. Shorten it, or set "
                    "FACTWALK_MODEL_CONTEXT to the number of tokens that the server reads."
                )
            case Cause.NO_CREDIT:
                return ServiceError(
                    f"{endpoint} says that the quota is used up{why}. Check the account's plan."
                )
            case Cause.BUSY:
                what = "is limiting the rate of requests" if self.status == 429 else "keeps failing"
                when = f"in {self.delay:,.0f} s" if self.delay and self.delay >= 1 else "later"
                return ServiceError(f"{endpoint} {what}{why}. Try again {when}.")
            case Cause.REFUSED:
                advice = "Check that the model is one for chat." if self.status in (400, 422) else check_url
                return ServiceError(f"{endpoint} refused the request{why}. {advice}")


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__


def _message(body: str) -> str:
    """The sentence in an error's body, wherever this provider nests it."""
    try:
        value = json.loads(body)
    except ValueError:
        return "" if body.lstrip().startswith("<") else body
    while isinstance(value, dict | list) and value:
        if isinstance(value, list):
            value = value[0]
        elif isinstance(notes := value.get("metadata"), dict) and (raw := notes.get("raw")):
            # OpenRouter passes on the reply of the provider behind it.
            return _message(raw if isinstance(raw, str) else json.dumps(raw)) or str(value.get("message", ""))
        elif inner := value.get("error") or value.get("message") or value.get("detail"):
            value = inner
        else:
            break
    return str(value or "")


def _delay(headers: Any, body: str) -> float | None:
    if in_body := re.search(r'"retryDelay":\s*"(\d+(?:\.\d+)?)s"', body):
        return float(in_body[1])
    if re.fullmatch(r"\d+(?:\.\d+)?", milliseconds := headers.get("retry-after-ms", "")):
        return float(milliseconds) / 1000
    return seconds_to_wait(headers.get("retry-after", ""))
