"""The converted network against a plain numpy forward pass."""

import numpy as np
import pytest
from safetensors.numpy import load_file

from factwalk.errors import InputError
from factwalk.models import convert
from factwalk.models.decoder import Decoder
from factwalk.models.install import install
from factwalk.progress import ignore_progress

# With the end token in it, which doubles as padding and must not be masked.
TOKENS = [0, 1, *np.random.default_rng(3).integers(0, 260, 20).tolist(), 1, 1, 7, 200]


def reference_logits(folder, tokens):
    tensors = {}
    for file in folder.glob("*.safetensors"):
        tensors |= {
            name.removesuffix(".weight"): value.astype(float) for name, value in load_file(file).items()
        }
    count = len(tokens)
    turns = np.exp(1j * np.outer(np.arange(count), 500.0 ** -(np.arange(8) / 8)))

    def norm(state, name):
        return state / np.sqrt((state**2).mean(-1, keepdims=True) + 1e-5) * tensors[name]

    def heads(state, name):
        split = (state @ tensors[name].T).reshape(count, -1, 16).transpose(1, 0, 2)
        return split.repeat(4 // len(split), axis=0)

    def rotate(vectors):
        turned = (vectors[..., :8] + 1j * vectors[..., 8:]) * turns
        return np.concatenate([turned.real, turned.imag], -1)

    state = tensors["model.embed_tokens"][tokens]
    for layer in ("model.layers.0", "model.layers.1"):
        normal = norm(state, f"{layer}.input_layernorm")
        query, key, value = (heads(normal, f"{layer}.self_attn.{part}_proj") for part in "qkv")
        attention = np.tril(np.exp(rotate(query) @ rotate(key).transpose(0, 2, 1) / 4))
        mixed = (attention / attention.sum(-1, keepdims=True) @ value).transpose(1, 0, 2).reshape(count, -1)
        state = state + mixed @ tensors[f"{layer}.self_attn.o_proj"].T
        normal = norm(state, f"{layer}.post_attention_layernorm")
        gate, up = (normal @ tensors[f"{layer}.mlp.{part}_proj"].T for part in ("gate", "up"))
        state = state + (gate / (1 + np.exp(-gate)) * up) @ tensors[f"{layer}.mlp.down_proj"].T
    return norm(state, "model.norm") @ tensors.get("lm_head", tensors["model.embed_tokens"]).T


def errors(folder, home, lengths):
    """The relative error of the logits after each of these many tokens."""
    decoder, expected = Decoder(install(str(folder), home, ignore_progress)), reference_logits(folder, TOKENS)
    actual = np.array([decoder.next_logits(TOKENS[:length], 0, 40)[0] for length in lengths])
    wanted = expected[[length - 1 for length in lengths]]
    return np.linalg.norm(actual - wanted, axis=1) / np.linalg.norm(wanted, axis=1)


@pytest.mark.parametrize(
    "variant", [{}, {"tie_word_embeddings": False, "shards": 3}], ids=["tied", "sharded"]
)
@pytest.mark.parametrize(
    "lengths",
    [[26], range(1, 27), range(26, 0, -1), [2, 24, 5, 23, 26]],
    ids=["at once", "token by token", "rewinding", "passes that end in the end token"],
)
def test_logits_match_the_reference(checkpoint, tmp_path, variant, lengths):
    assert errors(checkpoint(**variant), tmp_path, lengths).max() < 0.06


def test_the_comparison_notices_a_wrong_rope_base(checkpoint, tmp_path):
    assert errors(checkpoint(rope_theta=10000), tmp_path, [26])[0] > 0.15


@pytest.mark.parametrize("signed", [False, True])
def test_both_kinds_of_weights_work(checkpoint, tmp_path, monkeypatch, signed):
    monkeypatch.setattr(convert, "_WEIGHT_PEAK", 63)  # too small to overflow on any CPU
    monkeypatch.setattr(convert, "signed_weights_are_exact", lambda: signed)
    assert np.median(errors(checkpoint(), tmp_path, range(1, 27))) < 0.06


@pytest.mark.parametrize(
    ("changes", "message"),
    [({"num_hidden_layers": 3}, r"layers\.2.* is missing"), ({"intermediate_size": 128}, "has shape")],
)
def test_weights_that_contradict_the_config_are_refused(checkpoint, tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        install(str(checkpoint(**changes)), tmp_path, ignore_progress)


@pytest.mark.parametrize("name", ["model.safetensors", "config.json", "tokenizer.json"])
def test_a_cut_off_file_is_named(checkpoint, tmp_path, name):
    file = checkpoint() / name
    file.write_bytes(file.read_bytes()[:-20])
    with pytest.raises(InputError, match=name):
        install(str(file.parent), tmp_path, ignore_progress)
