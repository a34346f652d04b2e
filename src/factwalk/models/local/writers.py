"""Writes one or several replies to a prompt, checking drafted tokens in the same pass as the next one."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from factwalk.metering import current_meter
from factwalk.models.local.chat import ChatFormat
from factwalk.models.local.decoder import Branch
from factwalk.models.local.drafts import TokenCopies
from factwalk.models.local.guidance import Guide
from factwalk.models.local.network import Logits

# One more token makes a pass about this much dearer, so a guess must be at least so likely to be kept.
_WORTH_CHECKING = 0.25
_LONGEST_DRAFT = 15
# A token is drawn only if it is at least this likely beside the likeliest. The tail is mostly noise.
_LEAST_ODDS = 0.1


class ReplyWriter:
    """One reply. Each token depends only on the logits before it and the seed, and never on a draft."""

    def __init__(
        self,
        chat: ChatFormat,
        limit: int,
        stop: Sequence[str] = (),
        temperature: float = 0.0,
        seed: int = 0,
        guide: Guide | None = None,
    ) -> None:
        self.tokens: list[int] = []
        self.ended = False
        self._chat, self._limit, self._stop, self._guide = chat, limit, stop, guide
        self._temperature, self._random = temperature, np.random.default_rng(abs(seed))
        self._add_forced()

    @property
    def busy(self) -> bool:
        return not self.ended and len(self.tokens) < self._limit

    def draft(self, copies: TokenCopies, least: float) -> list[int]:
        """The tokens that follow with a chance of at least `least`."""
        guide = self._guide and self._guide.copy()
        most = min(_LONGEST_DRAFT, self._limit - len(self.tokens) - 1)
        draft: list[int] = []
        chance = 1.0
        while len(draft) < most and (guess := copies.next(self.tokens + draft)):
            token, share = guess
            chance *= share
            if chance < least or token in self._chat.end_tokens or (guide and not guide.allows(token)):
                break
            draft += guide.accept(token) if guide else [token]
        return draft[:most]

    def follow(self, draft: list[int], logits: Logits) -> None:
        """Write on while the reply agrees with `draft`. Row n of `logits` follows n of its tokens."""
        start = len(self.tokens)
        while self.busy and (added := self.tokens[start:]) == draft[: len(added)]:
            token = self._pick(logits[len(added)])
            self._add(self._guide.accept(token) if self._guide else [token])

    def _pick(self, logits: Logits) -> int:
        if self._guide:
            logits = self._guide.masked(logits)
        if self._temperature <= 0:
            return int(logits.argmax())
        odds = (logits - logits.max()) / self._temperature
        likely = np.flatnonzero(odds >= np.log(_LEAST_ODDS))
        shares = np.cumsum(np.exp(odds[likely]), dtype=np.float64)
        return int(likely[np.searchsorted(shares, self._random.random() * shares[-1], "right")])

    def _add_forced(self) -> None:
        if self._guide:
            self._add(self._guide.accept_forced())

    def _add(self, tokens: list[int]) -> None:
        for token in tokens:
            if not self.busy:
                return
            if token in self._chat.end_tokens:
                self.ended = True
                return
            self.tokens.append(token)
            current_meter().count_tokens(written=1)
            self.ended = bool(self._stop) and any(s in self._chat.decode(self.tokens) for s in self._stop)
        self.ended |= bool(self._guide and self._guide.finished)


def write_together(
    writers: Sequence[ReplyWriter], copies: TokenCopies | None, read: Callable[[list[Branch]], list[Logits]]
) -> Iterator[None]:
    """Yields after each pass. Replies that are the same so far share their branch."""
    while busy := [writer for writer in writers if writer.busy]:
        alike: dict[tuple[int, ...], list[ReplyWriter]] = {}
        for writer in busy:
            alike.setdefault(tuple(writer.tokens), []).append(writer)
        groups = list(alike.values())
        # With several branches a right guess saves a pass less often, and a wrong one costs as much.
        least = _WORTH_CHECKING ** (1 / min(len(groups), 3))
        drafts = [group[0].draft(copies, least) if copies else [] for group in groups]
        branches = [Branch(g[0].tokens + d, len(d) + 1) for g, d in zip(groups, drafts, strict=True)]
        for group, draft, logits in zip(groups, drafts, read(branches), strict=True):
            for writer in group:
                writer.follow(draft, logits)
        yield
