"""The prompts that a chat client sends for its own use: a title, tags, follow-ups, search queries."""

import json
import re

from factwalk.text import shorten

# Open WebUI starts each of its templates so.
_MARK = "### Task:"
_FIELD = re.compile(r'\{\s*"(\w+)"\s*:\s*(["\[])')
_FIRST_QUESTION = re.compile(r"^USER: *(.+)", re.MULTILINE)
_TITLE_LENGTH = 60


def unwrapped(message: str) -> str:
    """The user's question, out of the template in which a client puts passages before it."""
    if not _is_task(message) or "<chat_history>" in message or "</context>" not in message:
        return message
    after = message.rpartition("</context>")[2]
    return after.replace("<user_query>", "").replace("</user_query>", "").strip() or message


def housekeeping_reply(message: str) -> str | None:
    """An object with the fields that the prompt shows, empty but for a title. None for a question."""
    if not _is_task(message):
        return None
    # The instructions may name the tag too.
    task, _, history = message.rpartition("<chat_history>")
    asked = _FIRST_QUESTION.search(history)
    title = shorten(asked[1], _TITLE_LENGTH) if asked else "factwalk"
    fields = {
        name: [] if opening == "[" else title if name == "title" else ""
        for name, opening in _FIELD.findall(task or history)
    }
    return json.dumps(fields, ensure_ascii=False) if fields else title


def _is_task(message: str) -> bool:
    return message.lstrip().startswith(_MARK)
