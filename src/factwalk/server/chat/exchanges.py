"""Questions from clients that keep the conversation themselves, and send it back as text."""

import asyncio
import threading
from collections import OrderedDict
from collections.abc import Sequence

from factwalk.answering.conversation import REMEMBERED_ANSWERS
from factwalk.events import Answer
from factwalk.server.chat.memories import inferred, memory_of, recalled
from factwalk.server.chat.transcripts import reply_text
from factwalk.server.failures import Json
from factwalk.server.jobs import Job
from factwalk.server.served.graphs import opaque_id
from factwalk.server.served.service import Order, Service

_REPLIES_KEPT = 200


class Replies:
    """The plans behind the latest replies, which their text does not hold. Nothing is saved to disk."""

    def __init__(self) -> None:
        self._memories = OrderedDict[str, Json]()
        self._lock = threading.Lock()

    def keep(self, graph: str, reply: str, answer: Answer) -> None:
        key, memory = opaque_id(graph, answer.question.strip(), reply.strip()), memory_of(answer)
        with self._lock:
            self._memories[key] = memory
            self._memories.move_to_end(key)
            if len(self._memories) > _REPLIES_KEPT:
                self._memories.popitem(last=False)

    def find(self, graph: str, question: str, reply: str) -> Answer | None:
        memory = self._memories.get(opaque_id(graph, question.strip(), reply.strip()))
        return recalled(memory) if memory else None


class ExchangeJob(Job):
    """Its last event holds the reply under `text`, and the answer's JSON under `answer`."""

    def __init__(
        self,
        service: Service,
        order: Order,
        loop: asyncio.AbstractEventLoop,
        earlier: Sequence[tuple[str, str]],
        replies: Replies,
    ) -> None:
        super().__init__(loop)
        self._service, self._order, self._earlier, self._replies = service, order, earlier, replies

    def work(self) -> Json:
        graph = self._order.graph
        history = [
            self._replies.find(graph.id, question, reply) or inferred(question, reply, graph.current())
            for question, reply in self._earlier[-REMEMBERED_ANSWERS:]
        ]
        answer, shown = self._service.answer(self._order, history, self)
        text = reply_text(shown)
        self._replies.keep(graph.id, text, answer)
        return {"event": shown.pop("event"), "text": text, "answer": shown}
