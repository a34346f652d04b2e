"""A tiny random checkpoint, a hub on loopback that serves it, and the real 135M model."""

import hashlib
import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub.constants  # noqa: F401 (on import it keeps HF_ENDPOINT, which must not be `hub`'s)
import ml_dtypes
import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import save_file
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from factwalk.models.encoders.embedder import MiniLMFiles
from factwalk.models.local.model import LocalModel
from factwalk.models.weights.onnx_graph import save

TEMPLATE = (
    "{% for message in messages %}<|im_start|>{{ message.role }}\n{{ message.content }}<|im_end|>\n"
    "{% endfor %}<|im_start|>assistant\n"
)
CONFIG = {
    "model_type": "llama",
    "hidden_size": 64,
    "intermediate_size": 96,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "vocab_size": 260,
    "max_position_embeddings": 8192,
    "rope_theta": 500,
    "rms_norm_eps": 1e-5,
    "tie_word_embeddings": True,
    "eos_token_id": 1,
}


def byte_tokenizer():
    """A token for each byte, one merge (a space and "a"), and three control tokens."""
    controls = ["<|im_start|>", "<|im_end|>", "<|pad|>"]
    names = [*controls, *sorted(pre_tokenizers.ByteLevel.alphabet()), "Ġa"]
    tokenizer = Tokenizer(models.BPE({name: index for index, name in enumerate(names)}, [("Ġ", "a")]))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.add_special_tokens(controls)
    return tokenizer


def random_weights(tied):
    random = np.random.default_rng(1)
    shapes = {"model.embed_tokens": (260, 64), "model.norm": (64,)} | ({} if tied else {"lm_head": (260, 64)})
    layer = {
        "input_layernorm": (64,),
        "post_attention_layernorm": (64,),
        "self_attn.q_proj": (64, 64),
        "self_attn.k_proj": (32, 64),
        "self_attn.v_proj": (32, 64),
        "self_attn.o_proj": (64, 64),
        "mlp.gate_proj": (96, 64),
        "mlp.up_proj": (96, 64),
        "mlp.down_proj": (64, 96),
    }
    shapes |= {f"model.layers.{index}.{name}": shape for index in (0, 1) for name, shape in layer.items()}
    return {
        f"{name}.weight": random.normal(len(shape) == 1, 0.125, shape).astype(ml_dtypes.bfloat16)
        for name, shape in shapes.items()
    }


@pytest.fixture
def checkpoint(tmp_path):
    """Writes a checkpoint with some changes to its config, and returns its folder."""

    def write(*, shards=1, template=TEMPLATE, **changes):
        folder = tmp_path / "checkpoint"
        folder.mkdir(exist_ok=True)
        config = CONFIG | changes
        weights = random_weights(config["tie_word_embeddings"])
        settings = {
            "config": config,
            "tokenizer_config": {"chat_template": template, "eos_token": "<|im_end|>"},
        }
        if shards == 1:
            save_file(weights, folder / "model.safetensors")
        else:
            files = {name: f"model-{index % shards}.safetensors" for index, name in enumerate(weights)}
            settings["model.safetensors.index"] = {"weight_map": files}
            for file in set(files.values()):
                save_file({name: weights[name] for name in weights if files[name] == file}, folder / file)
        for name, value in settings.items():
            (folder / f"{name}.json").write_text(json.dumps(value))
        byte_tokenizer().save(str(folder / "tokenizer.json"))
        return folder

    return write


@pytest.fixture
def ready_made(checkpoint, tmp_path):
    """An ONNX GenAI build of one layer of attention, in which each token sees all before it."""
    folder, random, value = tmp_path / "ready", np.random.default_rng(5), helper.make_tensor_value_info
    shutil.copytree(checkpoint(), folder, ignore=shutil.ignore_patterns("*.safetensors", "config.json"))
    constants = {"table": random.normal(size=(260, 48)).astype("f"), "one": np.array([1])}
    constants["head"] = random.normal(size=(16, 260)).astype("f")
    past, present = (
        [f"{time}.0.{part}" for part in ("key", "value")] for time in ("past_key_values", "present")
    )
    nodes = [
        helper.make_node("Gather", ["table", "input_ids"], ["packed"]),
        helper.make_node("ReduceSum", ["attention_mask", "one"], ["count"], keepdims=0),
        helper.make_node("Sub", ["count", "one"], ["end"]),
        helper.make_node("Cast", ["end"], ["last"], to=TensorProto.INT32),
        helper.make_node("Cast", ["count"], ["total"], to=TensorProto.INT32),
        helper.make_node(
            "GroupQueryAttention",
            ["packed", "", "", *past, "last", "total"],
            ["mixed", *present],
            domain="com.microsoft",
            num_heads=1,
            kv_num_heads=1,
        ),
        helper.make_node("MatMul", ["mixed", "head"], ["logits"]),
    ]
    inputs = [value(name, TensorProto.INT64, [1, name]) for name in ("input_ids", "attention_mask")]
    inputs += [value(name, TensorProto.FLOAT, [1, 1, "past", 16]) for name in past]
    outputs = [value("logits", TensorProto.FLOAT, [1, "input_ids", 260])]
    outputs += [value(name, TensorProto.FLOAT, [1, 1, "present", 16]) for name in present]
    tensors = [numpy_helper.from_array(array, name) for name, array in constants.items()]
    save(helper.make_graph(nodes, "ready", inputs, outputs, tensors), folder)
    sizes = {"head_size": 16, "hidden_size": 16, "num_attention_heads": 1, "num_key_value_heads": 1}
    decoder = {"filename": "model.onnx", "num_hidden_layers": 1, **sizes}
    model = {"type": "llama", "context_length": 512, "vocab_size": 260, "eos_token_id": 1, "pad_token_id": 2}
    settings = {"model": model | {"decoder": decoder}, "search": {"past_present_share_buffer": True}}
    (folder / "genai_config.json").write_text(json.dumps(settings))
    return folder


def tiny_embedder():
    table = numpy_helper.from_array(np.random.default_rng(2).normal(size=(260, 384)).astype("f"), "table")
    names = ("input_ids", "attention_mask", "token_type_ids")
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["states"])],
        "embedder",
        [helper.make_tensor_value_info(name, TensorProto.INT64, ["texts", "tokens"]) for name in names],
        [helper.make_tensor_value_info("states", TensorProto.FLOAT, ["texts", "tokens", 384])],
        [table],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)], ir_version=10)
    return {
        "onnx/model.onnx": model.SerializeToString(),
        "tokenizer.json": byte_tokenizer().to_str().encode(),
    }


class Hub(ThreadingHTTPServer):
    """Serves `repositories`. `tamper(file, body)` may change or cut what a download sends."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), HubHandler)
        self.repositories = {MiniLMFiles.name: tiny_embedder()}
        self.requests = []
        self.downloads = []
        self.status = None
        self.tamper = lambda file, body: body

    def publish(self, name, folder, prefix=""):
        files = self.repositories.setdefault(name, {})
        files.update({prefix + path.name: path.read_bytes() for path in folder.iterdir()})

    def stop(self):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients hang up on purpose here."""


def described(name, body):
    large = {"size": len(body), "sha256": hashlib.sha256(body).hexdigest(), "pointerSize": 130}
    return {"rfilename": name, "size": len(body), "lfs": None if name.endswith(".json") else large}


class HubHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        hub.requests.append(self.path)
        name, _, rest = self.path.removeprefix("/api/models").partition("?")[0][1:].partition("/resolve/")
        files, file = hub.repositories.get(name), rest.partition("/")[2]
        if hub.status or files is None or (file and file not in files):
            return self.reply(hub.status or 404, b"")
        if not file:
            listing = {"id": name, "sha": "c" * 40, "siblings": [described(*file) for file in files.items()]}
            return self.reply(200, json.dumps(listing).encode())
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        body = sent = files[file][start:]
        if self.command == "GET":
            hub.downloads.append((file, start))
            sent = hub.tamper(file, body)
        etag = hashlib.sha256(files[file]).hexdigest()
        return self.reply(206 if start else 200, sent, len(body), etag)

    do_HEAD = do_GET

    def reply(self, status, body, length=None, etag="none"):
        self.send_response(status)
        self.send_header("Content-Length", str(length or len(body)))
        self.send_header("ETag", f'"{etag}"')
        self.send_header("X-Repo-Commit", "c" * 40)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    server = Hub()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "user-cache"))
    yield server
    server.stop()


@pytest.fixture
def tiny(checkpoint, hub, tmp_path):
    with LocalModel(str(checkpoint()), tmp_path / "home") as model:
        yield model


@pytest.fixture(scope="session")
def smol(tmp_path_factory):
    with LocalModel("HuggingFaceTB/SmolLM2-135M-Instruct", tmp_path_factory.mktemp("smol")) as model:
        yield model
