"""A help desk: it sorts the tickets in a mail, answers each, and asks a person before any refund.

python examples/help_desk.py MODEL          runs until it needs a person
factwalk runs desk.db --reply yes           approves, and then the same command goes on
"""

import sys
from typing import Literal

from pydantic import BaseModel

from factwalk.tasks import Agent, ModelCall, Orchestrator, ask_person, step

MAIL = "Order 17 came in pieces, and I want my money back. Also, are you open on Sundays?"
Mood = Literal["calm", "upset"]


class Mail(BaseModel):
    tickets: list[str]


def opening_hours() -> str:
    """When the shop is open."""
    return "Monday to Saturday, 9 to 18."


def refund(order: int) -> str:
    """Pay an order back."""
    if not ask_person(f"Refund order {order}?", bool):
        return "The refund was declined."
    print(f"Paid back order {order}.")
    return "The order is refunded."


clerk = Agent([opening_hours, refund], str, "Answer the customer's ticket, in a tone that suits their mood.")


@step
def sorted_mail(mail: str) -> Mail:
    return ModelCall(Mail, "Split the mail into separate tickets.")(mail)


@step(each="sorted_mail.tickets")
def moods(ticket: str) -> Mood:
    return ModelCall(Mood, "What is the writer's mood?")(ticket)


@step(each=["sorted_mail.tickets", "moods"])
def answers(ticket: str, mood: Mood) -> str:
    return clerk({"ticket": ticket, "mood": mood})


def main(model):
    status = Orchestrator([sorted_mail, moods, answers], "desk.db", inputs={"mail": MAIL}, model=model).run()
    for request in status.requests:
        print(request.question)
    if not status.requests:
        print(*status.output(answers), sep="\n")


if __name__ == "__main__":
    main(sys.argv[1])
