"""A prompt as a model's tokens. Only the chat template can produce control tokens, never the text."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NoReturn

from jinja2 import TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment
from tokenizers import Tokenizer

from factwalk.errors import InputError
from factwalk.models.base import Prompt
from factwalk.models.weights.checkpoint import read_json

# The template sees these in place of the messages, so it cannot mix their text with its own.
_SLOT = re.compile("\ue000(\\d+)\ue001")
# Marks the replies for training, and renders as its content.
_GENERATION_TAG = re.compile(r"(?<=\{%)([-+]?\s*)(end)?generation(?=\s*[-+]?%\})")
# With this in the system message, SmolLM3's template leaves out today's date, which would spoil a prefix.
_OVERRIDE = "/system_override"
_PLAIN_SYSTEM = "You are a helpful assistant."
# After these a reply goes on without a space.
_OPENERS = tuple("\"'([{“‘«„`/")


@dataclass(frozen=True)
class Encoded:
    """A prompt's tokens. The first `fixed` of them do not depend on its request."""

    tokens: list[int]
    fixed: int


class ChatFormat:
    """The tokenizer and chat template in a model's folder."""

    def __init__(self, folder: Path, source: str) -> None:
        self._source = source
        settings = read_json(folder / "tokenizer_config.json")
        definition = read_json(folder / "tokenizer.json")
        self.tokenizer_file = folder / "tokenizer.json"
        try:
            self._controls = {token["content"]: token["id"] for token in definition.get("added_tokens", [])}
            plain: dict[str, Any] = {**definition, "added_tokens": [], "truncation": None, "padding": None}
            self._tokenizer = Tokenizer.from_str(json.dumps(plain))
        except Exception as error:  # the library raises nothing narrower
            raise self._unusable(f"its tokenizer.json is malformed ({error})") from error
        self.control_tokens = frozenset(self._controls.values())
        longest_first = sorted(self._controls, key=len, reverse=True)
        self._control = re.compile(f"({'|'.join(map(re.escape, longest_first)) or '(?!)'})")
        self._names = {
            key: value.get("content") if isinstance(value, dict) else value
            for key, value in settings.items()
            if key.endswith("_token") and isinstance(value, str | dict)
        }
        self.end_tokens = self._end_tokens(folder)
        self._template = self._read_template(folder, settings)
        self.spelling = lru_cache(None)(self._spelling)
        self._layout = lru_cache(32)(self._render)
        self._layout(("user",))  # a broken template fails now, not in the middle of a question

    def encode_text(self, text: str) -> list[int]:
        clean = text.encode("utf-8", "replace").decode()  # without lone surrogates
        tokens: list[int] = self._tokenizer.encode(clean, add_special_tokens=False).ids
        if self.control_tokens.isdisjoint(tokens):
            return tokens
        # Some vocabularies can spell a control token from plain text. Halves of one cannot.
        if len(clean) == 1:
            return []
        return self.encode_text(clean[: len(clean) // 2]) + self.encode_text(clean[len(clean) // 2 :])

    def decode(self, tokens: Sequence[int]) -> str:
        text = [token for token in tokens if token not in self.control_tokens]
        return str(self._tokenizer.decode(text))

    def encode(self, prompt: Prompt) -> Encoded:
        head, tail = self._split(prompt)
        tokens = head + self.encode_text(tail)
        other, _ = self._split(replace(prompt, user="\ue002"))
        return Encoded(tokens, common_length(tokens, other))

    def encode_options(self, prompt: Prompt, options: Sequence[str]) -> tuple[Encoded, list[list[int]]]:
        """The prompt, and each option as it is tokenised after it.

        An option can merge with the prompt's last token, which then counts as part of every option.
        """
        encoded, (head, tail) = self.encode(prompt), self._split(prompt)
        start = prompt.reply_start
        gap = " " if start and not start[-1].isspace() and not start.endswith(_OPENERS) else ""
        endings = [self.encode_text(tail + gap * (not option[:1].isspace()) + option) for option in options]
        shared = min(common_length(encoded.tokens[len(head) :], ending) for ending in endings)
        context = Encoded(encoded.tokens[: len(head) + shared], encoded.fixed)
        return context, [ending[shared:] for ending in endings]

    def _spelling(self, token: int) -> str:
        """What a token has in common with itself at the start of a line or a sentence."""
        return self.decode([token]).strip(" ").lower() or str(token).join("\0\0")

    def _split(self, prompt: Prompt) -> tuple[list[int], str]:
        """The tokens up to the last control token, and the text after it."""
        messages = prompt.messages()
        *pieces, tail = [
            piece
            if isinstance(piece, int)
            else _SLOT.sub(lambda slot: messages[int(slot[1])]["content"], piece)
            for piece in self._layout(tuple(message["role"] for message in messages))
        ]
        head: list[int] = []
        for piece in pieces:
            head += [piece] if isinstance(piece, int) else self.encode_text(piece)
        return head, f"{tail}{prompt.reply_start}"

    def _render(self, roles: tuple[str, ...]) -> list[str | int]:
        """Text with slots, alternating with control tokens."""
        slots = [f"\ue000{index}\ue001" for index in range(len(roles))]
        messages = [{"role": role, "content": slot} for role, slot in zip(roles, slots, strict=True)]
        if self._overrides:
            system = messages.pop(0)["content"] if roles[0] == "system" else _PLAIN_SYSTEM
            messages.insert(0, {"role": "system", "content": system + _OVERRIDE})
        variants = [messages]
        if roles[0] == "system":  # some templates refuse or drop a system message
            variants.append([{"role": "user", "content": "\n\n".join(slots[:2])}, *messages[2:]])
        problem = "it leaves out messages"
        for variant in variants:
            try:
                text = self._template.render(
                    messages=variant, add_generation_prompt=True, enable_thinking=False, **self._names
                )
            except (TemplateError, TypeError) as error:
                problem = str(error)
                continue
            if all(slot in text for slot in slots):
                pieces = self._control.split(text)
                return [self._controls[piece] if index % 2 else piece for index, piece in enumerate(pieces)]
        raise self._unusable(f"its chat template fails ({problem})")

    def _read_template(self, folder: Path, settings: dict[str, Any]) -> Any:
        file = folder / "chat_template.jinja"
        text = file.read_text("utf-8", "replace") if file.is_file() else settings.get("chat_template")
        if isinstance(text, list):
            text = next((entry.get("template") for entry in text if entry.get("name") == "default"), None)
        if not text or not isinstance(text, str):
            raise self._unusable("it has no chat template")
        self._overrides = _OVERRIDE in text
        text = _GENERATION_TAG.sub(lambda tag: tag[1] + ("endif" if tag[2] else "if true"), text)
        environment = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        try:
            return environment.from_string(text, {"raise_exception": _refuse})
        except TemplateError as error:
            raise self._unusable(f"its chat template is malformed ({error})") from error

    def _end_tokens(self, folder: Path) -> frozenset[int]:
        found = [self._controls.get(self._names.get("eos_token"))]
        for name in ("genai_config.json", "generation_config.json", "config.json"):
            if (folder / name).is_file():
                settings = read_json(folder / name)
                ends = settings.get("model", settings).get("eos_token_id")
                found += ends if isinstance(ends, list) else [ends]
        if not (tokens := frozenset(token for token in found if isinstance(token, int))):
            raise self._unusable("it names no token that ends a reply")
        return tokens

    def _unusable(self, problem: str) -> InputError:
        return InputError(f"Cannot use {self._source}: {problem}. Choose an instruction-tuned model.")


def common_length(first: Sequence[int], second: Sequence[int]) -> int:
    """How many tokens two sequences share at their start."""
    differences = (
        index for index, (one, other) in enumerate(zip(first, second, strict=False)) if one != other
    )
    return next(differences, min(len(first), len(second)))


def _refuse(message: str) -> NoReturn:
    raise TemplateError(message)
