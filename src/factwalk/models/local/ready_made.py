"""A ready-made ONNX GenAI build, which holds one sequence of tokens and gives the logits after its last."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from factwalk.models.local.chat import Encoded, common_length
from factwalk.models.local.decoder import Branch, Decoder, PassSize
from factwalk.models.local.network import Logits
from factwalk.models.weights import runtime
from factwalk.models.weights.checkpoint import read_json

SETTINGS_FILE = "genai_config.json"
# GenAI takes the memory for the whole context at once.
_LARGEST_CONTEXT = 4096


class ReadyMadeDecoder(Decoder):
    def __init__(self, folder: Path) -> None:
        genai, settings = runtime.imported("onnxruntime_genai"), read_json(folder / SETTINGS_FILE)["model"]
        self.context_size = min(int(settings["context_length"]), _LARGEST_CONTEXT)
        self.vocabulary_size = int(settings["vocab_size"])
        options = {
            "intra_op_num_threads": runtime.available_cores(),
            "session.intra_op.allow_spinning": "0",
            "log_severity_level": 4,
        }
        config = genai.Config(os.fsencode(folder))
        config.overlay(json.dumps({"model": {"decoder": {"session_options": options}}}))
        self._model = genai.Model(config)
        parameters = genai.GeneratorParams(self._model)
        parameters.set_search_options(
            max_length=self.context_size, do_sample=False, num_beams=1, batch_size=1
        )
        self._generator = genai.Generator(self._model, parameters)
        self._tokens: list[int] = []
        self._pass_size = PassSize()

    def logits(self, prompt: Encoded, branches: Sequence[Branch]) -> tuple[list[Logits], int]:
        reused = common_length(self._tokens, prompt.tokens[:-1])
        found = []
        for branch in branches:
            path = prompt.tokens + branch.tokens
            ends = range(len(path) - branch.wanted + 1, len(path) + 1)
            found.append(np.array([self._after(path[:end]) for end in ends]))
        return found, reused

    def _after(self, tokens: list[int]) -> Logits:
        # Recorded in this order, an interrupt at any point leaves `_tokens` true.
        del self._tokens[common_length(self._tokens, tokens[:-1]) :]
        if self._generator.token_count() != len(self._tokens):
            self._generator.rewind_to(len(self._tokens))
        while rest := tokens[len(self._tokens) :]:
            batch = rest[: self._pass_size.begin(len(rest))]
            self._generator.append_tokens(np.array(batch, np.int32))
            self._tokens += batch
            self.passes += 1
            self._pass_size.end(len(batch))
        return np.array(self._generator.get_logits(), np.float32).reshape(-1)
