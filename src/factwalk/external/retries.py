"""The one policy for a busy service: a few more tries, each after the delay that it asks for."""

import re
import time
from collections.abc import Callable
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import TypeVar

from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt

from factwalk.metering import current_meter

T = TypeVar("T")

# Seconds before each retry, where the server names no delay.
BACKOFF = (0.5, 1.5, 4.0)
ATTEMPTS = len(BACKOFF) + 1


class PassingFailure(Exception):
    """A failure that may pass. `delay` is how long the server asked us to wait."""

    def __init__(self, delay: float | None = None) -> None:
        super().__init__()
        self.delay = delay


class Pace:
    """When a service may be asked next. A delay holds for every thread, and for every later call."""

    def __init__(self, longest_wait: float, announce: Callable[[float], None] = lambda delay: None) -> None:
        self.longest_wait, self._announce = longest_wait, announce
        self._not_before = 0.0

    def call(self, request: Callable[[], T]) -> T:
        """Tries again after a `PassingFailure`, which comes out if it lasts or the wait is too long."""

        def attempt() -> T:
            try:
                return request()
            except PassingFailure as busy:
                self.hold(busy.delay or 0)
                raise

        if (delay := self._remaining()) > self.longest_wait:
            raise PassingFailure(delay)
        pause(delay)
        return Retrying(
            retry=retry_if_exception_type(PassingFailure),
            wait=self._delay,
            stop=stop_after_attempt(ATTEMPTS) | (lambda state: self._remaining() > self.longest_wait),  # type: ignore[operator]
            sleep=self._sleep,
            reraise=True,
        )(attempt)

    def hold(self, seconds: float) -> None:
        self._not_before = max(self._not_before, time.monotonic() + seconds)

    def _remaining(self) -> float:
        return self._not_before - time.monotonic()

    def _delay(self, state: RetryCallState) -> float:
        busy = state.outcome and state.outcome.exception()
        if isinstance(busy, PassingFailure) and busy.delay is None and state.attempt_number < ATTEMPTS:
            self.hold(BACKOFF[state.attempt_number - 1])
        return self._remaining()

    def _sleep(self, seconds: float) -> None:
        self._announce(seconds)
        pause(seconds)


def pause(seconds: float) -> None:
    """A sleep that can be cancelled."""
    meter = current_meter()
    meter.cancel.wait(max(seconds, 0))
    meter.check()


def seconds_to_wait(header: str) -> float | None:
    """From a `Retry-After` header, which is a number of seconds or a date. None if it is neither."""
    if re.fullmatch(r"[0-9]+(?:\.[0-9]+)?", header.strip()):
        return float(header)
    try:
        date = parsedate_to_datetime(header)
    except (ValueError, OverflowError):
        return None
    # HTTP's dates are in GMT, also in the old form that does not say so.
    return max(date.replace(tzinfo=date.tzinfo or UTC).timestamp() - time.time(), 0)
