"""Gives the logits after token sequences, and reads only what the network does not hold already."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from factwalk.metering import current_meter
from factwalk.models.local.chat import Encoded
from factwalk.models.local.network import Logits, Network
from factwalk.models.local.prefixes import Prefixes

# Cancellation is noticed between passes, so a pass reads as many tokens as take about this long.
_PASS_SECONDS = 1.0
_SMALLEST_PASS, _LARGEST_PASS = 16, 256
_ROOT = -1


class Branch(NamedTuple):
    """Tokens that follow a prompt. Logits are `wanted` after so many of the last, the prompt's included."""

    tokens: list[int]
    wanted: int = 1


class Decoder(ABC):
    """Not thread-safe."""

    context_size: int
    vocabulary_size: int
    # How many tokens a prompt and all its branches may have together. 0 if only one branch is cheap.
    capacity = 0
    passes = 0

    @abstractmethod
    def logits(self, prompt: Encoded, branches: Sequence[Branch]) -> tuple[list[Logits], int]:
        """Each branch's wanted logits, and how many of the prompt's tokens did not have to be read."""


class PassSize:
    """How many tokens this machine reads in a pass that cancelling can wait for."""

    def __init__(self) -> None:
        self._most, self._started = _SMALLEST_PASS, 0.0

    def begin(self, remaining: int) -> int:
        current_meter().check()
        self._started = time.perf_counter()
        return math.ceil(remaining / math.ceil(remaining / self._most))

    def end(self, size: int) -> None:
        if 2 * size >= self._most:
            affordable = int(_PASS_SECONDS * size / (time.perf_counter() - self._started))
            self._most = min(max(affordable, _SMALLEST_PASS), _LARGEST_PASS)


class _Slot(NamedTuple):
    parent: int
    token: int
    position: int


class TreeDecoder(Decoder):
    """The network's slots hold a tree of tokens, so that branches share a prompt and a pass."""

    def __init__(self, folder: Path) -> None:
        self._network = network = Network(folder)
        self.context_size, self.vocabulary_size = network.context_size, network.vocabulary_size
        self.capacity = network.capacity
        self._prefixes = Prefixes(folder)
        self._pass_size = PassSize()
        # A slot comes after its parent, and is listed only while the network's states for it are whole.
        self._slots: list[_Slot] = []

    def logits(self, prompt: Encoded, branches: Sequence[Branch]) -> tuple[list[Logits], int]:
        paths = [prompt.tokens + branch.tokens for branch in branches]
        # Logits are not kept, so the tokens that they follow are read again.
        reusable = [path[: -branch.wanted] for path, branch in zip(paths, branches, strict=True)]
        held = self._held(reusable)
        fixed = prompt.tokens[: min(prompt.fixed, *map(len, reusable))]
        if (states := self._prefixes.find(fixed, len(held[0]))) is not None:
            self._slots.clear()
            self._network.states[..., : states.shape[-2], :] = states
            self._slots += [_Slot(at - 1, token, at) for at, token in enumerate(fixed[: states.shape[-2]])]
            held = self._held(reusable)
        reused = min(len(held[0]), len(prompt.tokens))
        held = self._keep_only(held)
        new = self._extend(held, paths)
        wanted = [slots[-branch.wanted :] for slots, branch in zip(held, branches, strict=True)]
        found = self._read(new, {slot for slots in wanted for slot in slots}, held[0][-1])
        self._prefixes.keep(fixed, self._network.states[..., : len(fixed), :])
        return [np.array([found[slot] for slot in slots]) for slots in wanted], reused

    def _held(self, paths: list[list[int]]) -> list[list[int]]:
        """The slots of as much of each path as has been read."""
        children = {(slot.parent, slot.token): at for at, slot in enumerate(self._slots)}
        held: list[list[int]] = []
        for path in paths:
            held.append([])
            at: int | None = _ROOT
            for token in path:
                if at is None or (at := children.get((at, token))) is None:
                    break
                held[-1].append(at)
        return held

    def _keep_only(self, held: list[list[int]]) -> list[list[int]]:
        """Close the gaps that all other slots leave, and give the paths' new slots."""
        kept = sorted(set().union(*held))
        first = next((new for new, old in enumerate(kept) if new != old), len(kept))
        place = {_ROOT: _ROOT} | {old: new for new, old in enumerate(kept)}
        moved = [self._slots[old]._replace(parent=place[self._slots[old].parent]) for old in kept[first:]]
        del self._slots[first:]
        if moved:
            states = self._network.states
            states[..., first : len(kept), :] = states[..., kept[first:], :]
            self._slots += moved
        return [[place[old] for old in slots] for slots in held]

    def _extend(self, held: list[list[int]], paths: list[list[int]]) -> list[_Slot]:
        """The slots that the paths still need, to which `held` is extended."""
        new: dict[_Slot, int] = {}
        for slots, path in zip(held, paths, strict=True):
            for position in range(len(slots), len(path)):
                slot = _Slot(slots[-1] if slots else _ROOT, path[position], position)
                slots.append(new.setdefault(slot, len(self._slots) + len(new)))
        return list(new)

    def _read(self, new: list[_Slot], wanted: set[int], first_end: int) -> dict[int, Logits]:
        found: dict[int, Logits] = {}
        while new:
            start = len(self._slots)
            # In the pass that starts a sequence, the runtime takes the positions to be consecutive.
            size = self._pass_size.begin(len(new) if start else first_end + 1)
            batch, new = new[:size], new[size:]
            slots = self._slots + batch
            sees = np.zeros((size, start + size), bool)
            for row in range(size):
                at = start + row
                while slots[at].position != at:  # until the trunk, where a slot sees all before it
                    sees[row, at], at = True, slots[at].parent
                sees[row, : at + 1] = True
            rows = [row for row in range(size) if start + row in wanted]
            logits = self._network.read([s.token for s in batch], [s.position for s in batch], sees, rows)
            found.update(zip((start + row for row in rows), logits, strict=True))
            self._slots, self.passes = slots, self.passes + 1
            self._pass_size.end(size)
        return found
