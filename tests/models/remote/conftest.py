"""A server on loopback that speaks each provider's documented protocol, with scripted replies and faults."""

import json
import math
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from factwalk import open_model
from factwalk.models.remote import model as remote

KEY = "correct-horse-battery-staple"
MODEL = "wren-2.5"
VARIABLES = {
    "ollama": ("OLLAMA_HOST", "", "OLLAMA_API_KEY"),
    "gemini": ("GOOGLE_GEMINI_BASE_URL", "", "GEMINI_API_KEY"),
    "openai": ("OPENAI_BASE_URL", "/v1", "OPENAI_API_KEY"),
}


@dataclass
class Reply:
    """`end` is "stop", "length", "blocked", or a fault: "drop", "vanish" (a clean close), "hang", "error"."""

    pieces: list
    end: str = "stop"
    read: int = 40
    thoughts: int = 0
    # For a piece, the probabilities of the tokens that might have stood in its place.
    rivals: dict = field(default_factory=dict)


@dataclass
class Refusal:
    status: int
    message: str
    headers: dict = field(default_factory=dict)
    extra: dict = field(default_factory=dict)


def logprobs(reply, piece):
    top = [{"token": t, "logprob": math.log(p)} for t, p in reply.rivals.get(piece, {piece: 1}).items()]
    return (
        [{**next(each for each in top if each["token"] == piece), "top_logprobs": top}]
        if reply.rivals
        else None
    )


def ollama_events(reply):
    if reply.thoughts:
        yield {"message": {"role": "assistant", "content": "", "thinking": "Hm."}, "done": False}
    for piece in reply.pieces:
        yield {
            "message": {"role": "assistant", "content": piece},
            "done": False,
            "logprobs": logprobs(reply, piece),
        }
    if reply.end == "error":
        yield {"error": "the runner has stopped"}
    elif reply.end in ("stop", "length"):
        counts = {"prompt_eval_count": reply.read, "eval_count": len(reply.pieces) + reply.thoughts}
        yield {
            "message": {"role": "assistant", "content": ""},
            "done": True,
            "done_reason": reply.end,
        } | counts


def gemini_events(reply):
    for piece in reply.pieces:
        yield {"candidates": [{"content": {"role": "model", "parts": [{"text": piece}]}}]}
    usage = {"promptTokenCount": reply.read, "cachedContentTokenCount": 10}
    usage |= {"candidatesTokenCount": len(reply.pieces), "thoughtsTokenCount": reply.thoughts}
    if reply.end == "error":
        yield {"error": {"code": 500, "message": "the runner has stopped", "status": "INTERNAL"}}
    elif reply.end == "prompt blocked":
        yield {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}, "usageMetadata": usage}
    elif reason := {"stop": "STOP", "length": "MAX_TOKENS", "blocked": "SAFETY"}.get(reply.end):
        yield {"candidates": [{"content": {"role": "model"}, "finishReason": reason}], "usageMetadata": usage}


def openai_events(reply):
    for piece in reply.pieces:
        scores = {"content": logprobs(reply, piece)}
        yield {
            "choices": [{"index": 0, "delta": {"content": piece}, "finish_reason": None, "logprobs": scores}]
        }
    if reply.end == "refusal":
        yield {"choices": [{"index": 0, "delta": {"refusal": "I cannot help."}, "finish_reason": None}]}
    ends = {"stop": "stop", "refusal": "stop", "length": "length", "blocked": "content_filter"}
    if reply.end == "error":
        yield {"error": {"message": "the runner has stopped", "type": "server_error"}}
    elif reply.end in ends:
        yield {"choices": [{"index": 0, "delta": {}, "finish_reason": ends[reply.end]}]}
        usage = {"prompt_tokens": reply.read, "completion_tokens": len(reply.pieces) + reply.thoughts}
        usage["prompt_tokens_details"] = {"cached_tokens": 10}
        usage["completion_tokens_details"] = {"reasoning_tokens": reply.thoughts}
        if reply.read:
            yield {"choices": [], "usage": usage}


def sample(schema):
    if "enum" in schema:
        return schema["enum"][-1]
    if schema["type"] == "object":
        return {name: sample(part) for name, part in schema["properties"].items()}
    if schema["type"] == "array":
        return [sample(schema["items"])]
    return {"boolean": True, "string": "text"}.get(schema["type"], schema.get("minimum", 0))


class Provider(ThreadingHTTPServer):
    """Answers chats from `script`, then by itself. `rule(chat)` may refuse one, `about` a look-up."""

    key, model = KEY, MODEL

    def __init__(self, scheme):
        super().__init__(("127.0.0.1", 0), Handler)
        self.scheme, self.url = scheme, f"http://127.0.0.1:{self.server_port}"
        self.script, self.chats, self.headers, self.opened = [], [], [], []
        self.rule = lambda chat: None
        self.about = {
            "ollama": {"model_info": {"general.architecture": "llama", "llama.context_length": 131072}},
            "gemini": {"name": f"models/{MODEL}", "inputTokenLimit": 1048576, "outputTokenLimit": 65536},
            "openai": {"object": "list", "data": [{"id": MODEL, "object": "model"}]},
        }[scheme]
        self.released, self.hanging = threading.Event(), threading.Event()

    def open(self, name=MODEL, **keywords):
        self.opened.append(open_model(f"{self.scheme}:{name}", **keywords))
        return self.opened[-1]

    def reply(self, *pieces, **how):
        self.script.append(Reply(list(pieces), **how))

    def refuse(self, *what, times=1, **how):
        self.script += [Refusal(*what, **how)] * times

    refusal = Refusal

    def handle_error(self, request, client_address):
        """Clients hang up on purpose here."""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        server.headers.append({name.lower(): value for name, value in self.headers.items()})
        sent = self.headers.get("x-goog-api-key") or self.headers.get("Authorization", "").partition(" ")[2]
        name = body.get("model") or self.path.partition("/models/")[2].partition(":")[0] or server.model
        if sent != server.key and server.scheme == "gemini":
            details = {"details": [{"reason": "API_KEY_INVALID"}], "status": "INVALID_ARGUMENT"}
            return self.refuse(Refusal(400, "API key not valid. Please pass a valid API key.", extra=details))
        if sent != server.key:
            return self.refuse(Refusal(401, f"Incorrect API key provided: {sent[:6]}***{sent[-4:]}."))
        if name != server.model:
            return self.refuse(Refusal(404, f"model '{name}' not found"))
        if not self.path.endswith(("/api/chat", "/chat/completions", ":streamGenerateContent?alt=sse")):
            about = server.about
            return self.refuse(about) if isinstance(about, Refusal) else self.send(200, about)
        chat = read_chat(server.scheme, body)
        server.chats.append(chat)
        reply = server.rule(chat) or (server.script.pop(0) if server.script else own_reply(chat))
        if isinstance(reply, bytes):
            return self.send(200, reply)
        return self.refuse(reply) if isinstance(reply, Refusal) else self.stream(reply)

    do_GET = do_POST

    def refuse(self, refusal):
        error = {"code": refusal.status, "message": refusal.message} | refusal.extra
        error = refusal.message if self.server.scheme == "ollama" else error
        self.send(refusal.status, {"error": error}, refusal.headers)

    def send(self, status, value, headers=None):
        body = value if isinstance(value, bytes) else json.dumps(value).encode()
        self.send_response(status)
        for header in {
            "Content-Type": "application/json",
            "Content-Length": len(body),
            **(headers or {}),
        }.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)

    def stream(self, reply):
        scheme = self.server.scheme
        self.send_response(200)
        self.send_header(
            "Content-Type", "application/x-ndjson" if scheme == "ollama" else "text/event-stream"
        )
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        events = {"ollama": ollama_events, "gemini": gemini_events, "openai": openai_events}[scheme](reply)
        for event in map(json.dumps, events):
            self.chunk(f"{event}\n" if scheme == "ollama" else f"data: {event}\r\n\r\n")
        if reply.end == "hang":
            self.server.hanging.set()
            self.server.released.wait(60)
        if reply.end in ("drop", "hang"):
            self.close_connection = True
            return
        if scheme == "openai" and reply.end != "vanish":
            self.chunk("data: [DONE]\n\n")
        self.chunk("")

    def chunk(self, text):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(text.encode()), text.encode()))

    def log_message(self, *arguments):
        pass


def read_chat(scheme, body):
    """What the protocols have in common: the turns' texts, the token limit and the schema."""
    if scheme == "gemini":
        config = body["generationConfig"]
        turns = [body["systemInstruction"]] if "systemInstruction" in body else []
        texts = [turn["parts"][0]["text"] for turn in turns + body["contents"]]
        limit, schema = config["maxOutputTokens"], config.get("responseJsonSchema")
    elif scheme == "ollama":
        texts, limit = [turn["content"] for turn in body["messages"]], body["options"]["num_predict"]
        schema = body["format"] if isinstance(body.get("format"), dict) else None
    else:
        texts = [turn["content"] for turn in body["messages"]]
        limit = body.get("max_tokens") or body["max_completion_tokens"]
        schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
    return SimpleNamespace(body=body, texts=texts, limit=limit, schema=schema, time=time.monotonic())


def own_reply(chat):
    if chat.schema:
        text = json.dumps(sample(chat.schema), ensure_ascii=False)
        return Reply([text[:3], text[3:]])
    if chat.texts == ["Reply with the word OK."]:
        return Reply(["OK"])
    return Reply([f"{chat.texts[-1].split()[0]} "] * chat.limit, "length", read=10 + len(str(chat.texts)))


@pytest.fixture(autouse=True)
def _quick(monkeypatch):
    monkeypatch.setattr(remote.RemoteModel, "wants_embedder", False)


@pytest.fixture(params=list(VARIABLES))
def scheme(request):
    return request.param


@pytest.fixture
def provider(scheme, monkeypatch):
    """The server, with the variables that lead the scheme's client to it."""
    server = Provider(scheme)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    server.url_variable, path, server.key_variable = VARIABLES[scheme]
    server.url += path
    monkeypatch.setenv(server.url_variable, server.url)
    monkeypatch.setenv(server.key_variable, KEY)
    yield server
    server.released.set()
    for model in server.opened:
        model.close()
    server.shutdown()
    server.server_close()
