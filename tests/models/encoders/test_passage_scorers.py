import json

import numpy as np
import pytest
from safetensors.numpy import save
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from factwalk.errors import ServiceError
from factwalk.models.encoders.passage_scorers import Reranker, SpanReader

WORDS = ["[UNK]", "[CLS]", "[SEP]", *["who", "built", "the", "mill", "kovar", "in", "1871", "it", "burned"]]
WIDTH, INNER, HEADS = 32, 64, 2
QUESTION, TEXT = "who built the mill", "kovar built the mill in 1871 it burned"


def tokenizer():
    made = Tokenizer(models.WordLevel({word: number for number, word in enumerate(WORDS)}, "[UNK]"))
    made.pre_tokenizer = pre_tokenizers.Whitespace()
    made.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    return made


def publish(hub, kind):
    """Put a random one-layer checkpoint on the hub, and return its tensors."""
    root, head = ("bert", "SequenceClassification") if kind is Reranker else ("roberta", "QuestionAnswering")
    random, layer = np.random.default_rng(0), f"{root}.encoder.layer.0"
    sizes = {"word": len(WORDS), "token_type": 2, "position": 64}
    tensors = {
        f"{root}.embeddings.{n}_embeddings.weight": random.normal(size=(s, WIDTH)) for n, s in sizes.items()
    }
    shapes = {
        f"{layer}.attention.{n}": (WIDTH, WIDTH)
        for n in ("self.query", "self.key", "self.value", "output.dense")
    }
    shapes |= {f"{layer}.intermediate.dense": (INNER, WIDTH), f"{layer}.output.dense": (WIDTH, INNER)}
    shapes |= {f"{root}.pooler.dense": (WIDTH, WIDTH), "classifier": (1, WIDTH), "qa_outputs": (2, WIDTH)}
    shapes |= {
        f"{n}.LayerNorm": (WIDTH,)
        for n in (f"{root}.embeddings", f"{layer}.attention.output", f"{layer}.output")
    }
    for name, shape in shapes.items():
        tensors[f"{name}.weight"] = random.normal(len(shape) == 1, 0.2, shape)
        tensors[f"{name}.bias"] = random.normal(0, 0.2, shape[0])
    config = {
        "model_type": root,
        "architectures": [f"For{head}"],
        "hidden_size": WIDTH,
        "intermediate_size": INNER,
        "num_attention_heads": HEADS,
        "num_hidden_layers": 1,
        "vocab_size": len(WORDS),
        "type_vocab_size": 2,
        "max_position_embeddings": 64,
        "layer_norm_eps": 1e-5,
    }
    hub.repositories[kind.name] = {
        "config.json": json.dumps(config).encode(),
        "tokenizer.json": tokenizer().to_str().encode(),
        "model.safetensors": save({name: values.astype(np.float32) for name, values in tensors.items()}),
    }
    return {name.removeprefix(f"{root}.").removeprefix("encoder.layer.0."): v for name, v in tensors.items()}


def dense(tensors, name, state):
    return state @ tensors[f"{name}.weight"].T + tensors[f"{name}.bias"]


def states(tensors, first_position):
    """The encoder in plain NumPy, at full precision."""

    def normal(name, state):
        centred = (state - state.mean(-1, keepdims=True)) / state.std(-1, keepdims=True)
        return centred * tensors[f"{name}.LayerNorm.weight"] + tensors[f"{name}.LayerNorm.bias"]

    encoded = tokenizer().encode(QUESTION, TEXT)
    rows = {
        "word": encoded.ids,
        "token_type": encoded.type_ids,
        "position": first_position + np.arange(len(encoded)),
    }
    state = normal(
        "embeddings", sum(tensors[f"embeddings.{n}_embeddings.weight"][row] for n, row in rows.items())
    )
    query, key, value = (
        dense(tensors, f"attention.self.{name}", state).reshape(len(state), HEADS, -1).swapaxes(0, 1)
        for name in ("query", "key", "value")
    )
    weights = np.exp(query @ key.swapaxes(1, 2) / np.sqrt(WIDTH / HEADS))
    attended = (weights / weights.sum(-1, keepdims=True) @ value).swapaxes(0, 1).reshape(state.shape)
    state = normal("attention.output", state + dense(tensors, "attention.output.dense", attended))
    wide = dense(tensors, "intermediate.dense", state)
    wide = wide / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (wide + 0.044715 * wide**3)))
    return normal("output", state + dense(tensors, "output.dense", wide))


def test_the_reranker_scores_as_its_checkpoint_does_and_then_works_offline(hub, tmp_path):
    tensors, heard = publish(hub, Reranker), []
    expected = dense(tensors, "classifier", np.tanh(dense(tensors, "pooler.dense", states(tensors, 0)[0])))
    Reranker(tmp_path, heard.append)
    assert "First use: downloading" in heard[0].task
    hub.stop()
    assert Reranker(tmp_path).scores(QUESTION, [TEXT]) == pytest.approx(expected, abs=0.05)
    with pytest.raises(ServiceError, match="needs the network"):
        SpanReader(tmp_path)


def test_the_reader_points_at_the_likeliest_words_of_the_text(hub, tmp_path):
    tensors = publish(hub, SpanReader)
    logits, words = dense(tensors, "qa_outputs", states(tensors, 2)), TEXT.split()
    inside = logits[len(QUESTION.split()) + 2 : -1]
    pairs = [(first, last) for first in range(len(words)) for last in range(first, len(words))]
    first, last = max(pairs, key=lambda pair: inside[pair[0], 0] + inside[pair[1], 1])
    reader = SpanReader(tmp_path)
    best, *others = reader.spans(QUESTION, TEXT)
    assert TEXT[best.start : best.end] == " ".join(words[first : last + 1])
    assert best.score == pytest.approx(inside[first, 0] + inside[last, 1] - logits[0].sum(), abs=0.15)
    assert all(other.end <= best.start or other.start >= best.end for other in others)
    assert reader.spans(QUESTION, "") == []
