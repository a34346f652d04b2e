"""The converted network against a plain numpy forward pass."""

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

from factwalk.errors import InputError
from factwalk.models.local.chat import Encoded
from factwalk.models.local.converter import signed_levels
from factwalk.models.local.decoder import Branch, TreeDecoder
from factwalk.models.local.installation import install
from factwalk.models.weights import runtime
from factwalk.progress import ignore_progress

# With the end token in it, which doubles as padding and must not be masked.
TOKENS = [0, 1, *np.random.default_rng(3).integers(0, 260, 20).tolist(), 1, 1, 7, 200]


def reference_logits(folder, tokens, rotary=(1, 1)):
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
    for layer, turned in zip(("model.layers.0", "model.layers.1"), rotary, strict=True):
        normal = norm(state, f"{layer}.input_layernorm")
        query, key, value = (heads(normal, f"{layer}.self_attn.{part}_proj") for part in "qkv")
        query, key = (rotate(query), rotate(key)) if turned else (query, key)
        attention = np.tril(np.exp(query @ key.transpose(0, 2, 1) / 4))
        mixed = (attention / attention.sum(-1, keepdims=True) @ value).transpose(1, 0, 2).reshape(count, -1)
        state = state + mixed @ tensors[f"{layer}.self_attn.o_proj"].T
        normal = norm(state, f"{layer}.post_attention_layernorm")
        gate, up = (normal @ tensors[f"{layer}.mlp.{part}_proj"].T for part in ("gate", "up"))
        state = state + (gate / (1 + np.exp(-gate)) * up) @ tensors[f"{layer}.mlp.down_proj"].T
    return norm(state, "model.norm") @ tensors.get("lm_head", tensors["model.embed_tokens"]).T


def errors(folder, home, lengths, rotary=(1, 1)):
    """The relative error of the logits after each of these many tokens."""
    decoder = TreeDecoder(install(str(folder), home, ignore_progress))
    expected = reference_logits(folder, TOKENS, rotary)
    actual = np.array(
        [decoder.logits(Encoded(TOKENS[:length], 0), [Branch([])])[0][0][0] for length in lengths]
    )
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
    assert errors(checkpoint(**variant), tmp_path, lengths).max() < 0.08


def test_the_comparison_notices_a_wrong_rope_base(checkpoint, tmp_path):
    assert errors(checkpoint(rope_theta=10000), tmp_path, [26])[0] > 0.15


@pytest.mark.parametrize("layers", [{"no_rope_layers": [1, 0]}, {"no_rope_layer_interval": 2}])
def test_a_layer_without_rotary_positions_has_none(checkpoint, tmp_path, layers):
    folder = checkpoint(model_type="smollm3", **layers)
    assert errors(folder, tmp_path, range(1, 27), rotary=(1, 0)).max() < 0.08
    assert errors(folder, tmp_path, range(1, 27), rotary=(1, 1)).max() > 0.2


def test_branches_in_one_pass_see_only_their_own_tokens(checkpoint, tmp_path):
    folder = checkpoint()
    decoder, prompt = TreeDecoder(install(str(folder), tmp_path, ignore_progress)), Encoded(TOKENS[:9], 0)
    rounds = [[[5, 6], [5, 7, 8], [9]], [[9, 10, 11], [5, 7, 8, 12]], [[5, 7, 8, 12, 13], [9, 10, 14]]]
    for branches in rounds:
        before = decoder.passes
        found, _ = decoder.logits(prompt, [Branch(tokens, 2) for tokens in branches])
        for tokens, actual in zip(branches, found, strict=True):
            wanted = reference_logits(folder, prompt.tokens + tokens)[-2:]
            assert np.linalg.norm(actual - wanted) / np.linalg.norm(wanted) < 0.08
    assert decoder.passes - before == 1


def test_logits_do_not_depend_on_how_the_tokens_were_split_into_passes(checkpoint, tmp_path):
    folder, tokens = install(str(checkpoint()), tmp_path, ignore_progress), TOKENS * 12
    (at_once,), _ = TreeDecoder(folder).logits(Encoded(tokens, 0), [Branch([], len(tokens))])
    decoder = TreeDecoder(folder)
    for length in range(1, len(tokens) + 1):
        (single,), _ = decoder.logits(Encoded(tokens[:length], 0), [Branch([])])
        assert (single[0] == at_once[length - 1]).all(), length


@pytest.mark.parametrize("rows", [1, 2, 40])
def test_the_runtime_multiplies_the_worst_weights_exactly(tmp_path, rows):
    weights = np.random.default_rng(4).choice([-1, 0, 0.5, 0.503, 1], (48, 256)).astype("f")
    levels, _ = signed_levels(np.vstack([weights, np.ones((16, 256), "f")]))
    value = helper.make_tensor_value_info
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger", ["a", "b"], ["product"])],
        "product",
        [value("a", TensorProto.UINT8, ["rows", 256])],
        [value("product", TensorProto.INT32, ["rows", 64])],
        [numpy_helper.from_array(levels.T.copy(), "b")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)], ir_version=10)
    (tmp_path / "model.onnx").write_bytes(model.SerializeToString())
    largest = np.full((rows, 256), 255, np.uint8)
    (product,) = runtime.session(tmp_path / "model.onnx").run(None, {"a": largest})
    assert (product == largest.astype(int) @ levels.T.astype(int)).all()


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
