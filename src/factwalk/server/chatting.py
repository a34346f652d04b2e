"""A question as a turn of a saved conversation."""

import asyncio
from contextlib import suppress

from factwalk.errors import ServiceError
from factwalk.server.conversations import Conversations
from factwalk.server.failures import Json, problem
from factwalk.server.jobs import Job
from factwalk.server.schemas import Ask
from factwalk.server.service import Order, Service


class TurnJob(Job):
    """Keeps the method's steps, so that the walk can be replayed."""

    def __init__(self, chat: "Chat", order: Order, ask: Ask, loop: asyncio.AbstractEventLoop) -> None:
        request = {"question": order.question.text, "seeds": order.seeds, **order.choices}
        conversation, self.turn = chat.conversations.begin(ask.conversation, request, ask.retry, ask.turn)
        super().__init__(loop, conversation)
        self._chat, self._order = chat, order
        self._ids = {"conversation": conversation, "turn": self.turn}
        self.steps: list[Json] = []
        super().emit({"event": "started", **self._ids})

    def emit(self, event: Json) -> None:
        if event["event"] == "wrote" and self.steps and self.steps[-1]["event"] == "wrote":
            self.steps[-1] = {**event, "text": self.steps[-1]["text"] + event["text"]}
        elif event["event"] not in ("queued", "progress", "answer", "error"):
            self.steps.append(event)
        super().emit({**event, **self._ids} if event["event"] == "error" else event)

    def work(self) -> Json:
        saved = self._chat.conversations
        try:
            history = saved.history(self.turn)
            answer, event = self._chat.service.answer(self._order, history, self)
        except Exception as error:
            failure = problem(error)
            with suppress(ServiceError):
                saved.ended(self.turn, self.steps, None if self.cancel.is_set() else failure)
            return {"event": "error", **failure}
        event.update(self._ids)
        if saved.unsaved and not history:
            event["notes"] = [*event["notes"], f"This conversation is not saved. {saved.unsaved}"]
        try:
            saved.answered(self.turn, self.steps, answer, {k: v for k, v in event.items() if k != "event"})
        except ServiceError as error:
            event["notes"] = [*event["notes"], f"This answer was not saved. {problem(error)['message']}"]
        return event


class Chat:
    def __init__(self, service: Service, conversations: Conversations) -> None:
        self.service, self.conversations = service, conversations

    def ask(self, ask: Ask, loop: asyncio.AbstractEventLoop) -> Job:
        if ask.conversation is not None and ask.graph is None:
            ask = ask.model_copy(update={"graph": self.conversations.last_graph(ask.conversation)})
        order = self.service.order(ask)
        return order.model.line.admit(lambda: TurnJob(self, order, ask, loop))

    def read(self, id: str) -> Json:
        """The conversation, with the turns that are under way."""
        live = {job.turn: job for job in self._jobs(id)}
        conversation = self.conversations.read(id)
        for turn in conversation["turns"]:
            if turn["status"] == "stopped" and (job := live.get(turn["id"])):
                turn.update(status="stopped" if job.cancel.is_set() else "running", events=list(job.steps))
        return conversation

    def stop(self, id: str) -> None:
        self.conversations.last_graph(id)
        for job in reversed(self._jobs(id)):
            job.stop()

    def _jobs(self, id: str) -> list[TurnJob]:
        jobs = (job for model in self.service.models.values() for job in model.line.jobs(id))
        return [job for job in jobs if isinstance(job, TurnJob)]
