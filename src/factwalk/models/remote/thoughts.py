"""Takes a model's thoughts out of its reply, where the server leaves them in."""

import re

_OPENING = ("<think>", "<thinking>", "<thought>", "[THINK]")
_CLOSING = re.compile(r"</think(?:ing)?>|</thought>|\[/THINK\]")
_JSON_OPENING = ("{", "[")


class Thoughts:
    """Reads one reply. Thoughts come first, and end in a closing tag.

    Where a chat template writes the opening tag, nothing marks their start. So with `wary`, text is held
    back until the closing tag or the end. A reply that is asked for as JSON and starts as JSON is not.
    """

    def __init__(self, *, wary: bool, json: bool) -> None:
        self._wary, self._json = wary, json
        self.held = ""
        self.opened = self.closed = False
        self._passing = False

    def without(self, piece: str) -> str:
        """The part of the reply that is now known to be no thought."""
        if self._passing:
            return piece
        self.held = (self.held + piece).lstrip()
        self.opened = self.opened or self.held.startswith(_OPENING)
        if not self.opened:
            if any(tag.startswith(self.held) for tag in _OPENING):
                return ""
            if self._json and self.held.startswith(_JSON_OPENING):
                return self._released(0)
        if closing := _CLOSING.search(self.held, max(len(self.held) - len(piece) - 12, 0)):
            self.closed = True
            return self._released(closing.end())
        return "" if self.opened or self._wary else self._released(0)

    def _released(self, start: int) -> str:
        text, self.held, self._passing = self.held[start:], "", True
        return text
