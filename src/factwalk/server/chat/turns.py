"""A question as a turn of a saved conversation."""

import asyncio
import threading
from contextlib import suppress

from factwalk.errors import Cancelled, ServiceError
from factwalk.server.chat.conversations import Conversations
from factwalk.server.failures import INTERRUPTED, Busy, Forbidden, Json, problem
from factwalk.server.jobs import Job
from factwalk.server.schemas import Ask
from factwalk.server.served.service import Order, Service
from factwalk.server.web.visitors import Public, Rate, Visitor, for_visitors

_OPEN_QUESTIONS = 2
_CHANGES_A_MINUTE = 60


class TurnJob(Job):
    """Keeps the method's steps, so that the walk can be replayed."""

    def __init__(
        self, chat: "Chat", order: Order, ask: Ask, visitor: Visitor | None, loop: asyncio.AbstractEventLoop
    ) -> None:
        request = {"question": order.question.text, "seeds": order.seeds, **order.choices}
        request["today"] = order.question.today.isoformat()
        self._saved = chat.saved(visitor)
        conversation, self.turn = self._saved.begin(ask.conversation, request, ask.retry, ask.turn)
        super().__init__(loop, conversation)
        self._chat, self._order, self.visitor = chat, order, visitor
        self._ids = {"conversation": conversation, "turn": self.turn}
        self.steps: list[Json] = []
        chat.unrecorded[self.turn] = self
        super().emit({"event": "started", **self._ids})

    def emit(self, event: Json) -> None:
        if event["event"] == "wrote" and self.steps and self.steps[-1]["event"] == "wrote":
            self.steps[-1] = {**event, "text": self.steps[-1]["text"] + event["text"]}
        elif event["event"] not in ("queued", "progress", "answer", "error"):
            self.steps.append(event)
        event = for_visitors(event) if self.visitor else event
        super().emit({**event, **self._ids} if event["event"] == "error" else event)

    def run(self) -> Json:
        try:
            last = super().run()
            if last["event"] == "error":
                self._record(
                    problem(self.ending) if self.ending else {k: last[k] for k in ("message", "type")}
                )
            return last
        finally:
            self._chat.unrecorded.pop(self.turn, None)

    def dropped(self) -> None:
        # It ends at once, and records why.
        threading.Thread(target=self.run, name="factwalk-job", daemon=True).start()

    def work(self) -> Json:
        if self.ending:
            raise self.ending
        history = self._saved.history(self.turn)
        answer, event = self._chat.service.answer(self._order, history, self)
        event.update(self._ids)
        if self._saved.unsaved and not history:
            self._note(event, "This conversation is not saved.", self._saved.unsaved)
        try:
            self._saved.answered(self.turn, self.steps, answer, {k: event[k] for k in event if k != "event"})
        except ServiceError as error:
            self._note(event, "This answer was not saved.", problem(error)["message"])
        return event

    def _note(self, answer: Json, what: str, why: str) -> None:
        answer["notes"] = [*answer["notes"], what if self.visitor else f"{what} {why}"]

    def _record(self, error: Json) -> None:
        with suppress(ServiceError):
            self._saved.ended(self.turn, self.steps, None if error["type"] == "stopped" else error)


class Chat:
    """In each method, `visitor` is None for the operator. Each has only their own conversations."""

    def __init__(self, service: Service, conversations: Conversations, public: Public | None = None) -> None:
        self.service, self._conversations, self.public = service, conversations, public
        # The turns whose end is not yet on record. Any other turn without one was cut off by a crash.
        self.unrecorded: dict[int, TurnJob] = {}
        self._questions = Rate(public.rate if public else 0, "questions")
        self.changes = Rate(_CHANGES_A_MINUTE, "changes")

    def saved(self, visitor: Visitor | None) -> Conversations:
        if visitor and self.public:
            return self._conversations.of(visitor.id, self.public.seconds)
        return self._conversations

    def order(self, ask: Ask, visitor: Visitor | None) -> Order:
        if not (visitor and self.public):
            return self.service.order(ask)
        strict = True if ask.strict or not self.public.memory else None
        order = self.service.order(Ask(question=ask.question, seeds=ask.seeds, strict=strict))
        settled = {"prompts": False, **order.choices, "strict": ask.strict}
        for key, value in settled.items():
            if getattr(ask, key) not in (None, value):
                raise Forbidden(f"Only the operator can set `{key}`. Leave it out.")
        return order

    def ask(self, ask: Ask, visitor: Visitor | None, loop: asyncio.AbstractEventLoop) -> Job:
        if ask.conversation is not None:
            graph = self.saved(visitor).last_graph(ask.conversation)
            ask = ask if visitor or ask.graph is not None else ask.model_copy(update={"graph": graph})
        order = self.order(ask, visitor)

        def begin() -> Job:
            if visitor:
                self._admit(visitor)
            return TurnJob(self, order, ask, visitor, loop)

        return order.model.line.admit(begin, visitor.address if visitor else None)

    def read(self, id: str, visitor: Visitor | None) -> Json:
        """The conversation, with the turns that are under way."""
        # Both before and after, since a turn may end or begin meanwhile.
        live = self.unrecorded.copy()
        conversation = self.saved(visitor).read(id)
        live |= self.unrecorded.copy()
        for turn in conversation["turns"]:
            if turn["status"] == "running":
                job = live.get(turn["id"])
                ending = job.ending if job else ServiceError(INTERRUPTED)
                turn["events"] = list(job.steps) if job else []
                if isinstance(ending, Cancelled):
                    turn["status"] = "stopped"
                elif ending:
                    turn.update(status="failed", error=problem(ending))
            if visitor:
                turn.update({key: turn[key] and for_visitors(turn[key]) for key in ("answer", "error")})
        return conversation

    def stop(self, id: str, visitor: Visitor | None) -> None:
        self.saved(visitor).last_graph(id)
        for job in reversed(self.unrecorded.copy().values()):
            if job.key == id:
                job.stop()

    def _admit(self, visitor: Visitor) -> None:
        jobs = self.unrecorded.copy().values()
        if (
            sum(job.visitor is not None and job.visitor.id == visitor.id and not job.ending for job in jobs)
            >= _OPEN_QUESTIONS
        ):
            raise Busy("Your earlier questions are still being answered. Ask again when they are.", 5)
        self._questions.take(visitor)
