"""What the model says a message asks for, before it has seen the graph."""

from collections import Counter
from collections.abc import Mapping
from enum import StrEnum
from functools import cached_property

from factwalk.answering.choices import next_in_list, shares
from factwalk.answering.fact_text import name_of
from factwalk.answering.periods import Period, period_in, with_part_of_day
from factwalk.answering.question import Question
from factwalk.errors import InvalidReply
from factwalk.models.base import Model, Prompt


class Ask(StrEnum):
    """A small model tells these apart best under the names that SQL has for them."""

    LOOK_UP = "SELECT"
    WHETHER = "EXISTS"
    COUNT = "COUNT"
    SUM = "SUM"
    AVERAGE = "AVG"
    RANK = "ORDER BY"
    EXCLUDE = "NOT"
    CALCULATE = "GROUP BY"
    DESCRIBE = "profile"
    CONNECT = "path"
    CHAT = "chat"


COMPUTED = (Ask.COUNT, Ask.SUM, Ask.AVERAGE, Ask.RANK, Ask.EXCLUDE, Ask.CALCULATE)

_TASK = """Name the SQL feature that the message needs most.
SELECT: it looks up names or values, with any joins or filters
EXISTS: its answer is yes or no
COUNT, SUM, AVG: it counts, adds up or averages
ORDER BY: it asks for the most, least, highest, first or latest, or the greater of two
NOT: it asks what lacks something
GROUP BY: it asks for a figure for each group, a share or a difference
profile: it asks for everything about one named thing
path: it asks how two named things are related
chat: it is a greeting, thanks, or a question about the assistant"""
_EXAMPLES = (
    ("What kind of wood is the Skua's mast made of?", Ask.LOOK_UP),
    ("Which ferry carries the most cars?", Ask.RANK),
    ("Did Comet win the Lakeside Cup?", Ask.WHETHER),
    ("How many recipes use saffron?", Ask.COUNT),
    ("thanks, that helps", Ask.CHAT),
    ("Tell me about Elm Court", Ask.DESCRIBE),
    ("Which bridges opened before 1900?", Ask.LOOK_UP),
    ("¿Qué jardines no tienen estanque?", Ask.EXCLUDE),
    ("What is Noor's oldest horse?", Ask.RANK),
    ("How much do Noor's horses weigh altogether?", Ask.SUM),
    ("Can you tell me who trains the winner of the Lakeside Cup?", Ask.LOOK_UP),
    ("What has Noor Aziz got to do with Elm Court?", Ask.CONNECT),
    ("How many horses does each stable have?", Ask.CALCULATE),
    ("Liegt Elm Court in Norwick?", Ask.WHETHER),
    ("Hallo! Was kannst du?", Ask.CHAT),
    ("what do i feed the horses that Noor looks after", Ask.LOOK_UP),
    ("Who is Ada Finch?", Ask.DESCRIBE),
    ("Worum geht es im Kurs „Töpfern“?", Ask.LOOK_UP),
    ("How old are the jockeys on average?", Ask.AVERAGE),
    ("Which stables own the horses that Noor rides?", Ask.LOOK_UP),
    ("Is Comet a mare or a stallion?", Ask.LOOK_UP),
)
_NEEDS_TASK = "List in English all the database fields that one must follow to answer the question, in order."
_NEEDS_EXAMPLES = (
    ("Who trained the horse that won the Lakeside Cup?", "winner, trainer"),
    ("Wann beginnt der Kurs „Töpfern“?", "start time"),
    ("what town does the boss of Noor's stable come from", "stable, manager, home town"),
    ("Which is the fastest ferry to Holm?", "destination, speed"),
    ("¿Dónde vive el dueño de Comet?", "owner, residence"),
    ("How many recipes use saffron?", "ingredient"),
    ("what else did the chap who laid out Elm Court design", "designer, designer"),
)
_KIND_TASK = "Write a question that someone asked of their records, and that got this kind of answer."
_CLOSED, _OPEN = "Answer: yes or no", "Answer: names or figures"
_KIND_EXAMPLES = (
    (_OPEN, "Which gardens have no pond?"),
    (_CLOSED, "Is Elm Court in Norwick?"),
    (_OPEN, "Can you list the ferries to Holm?"),
    (_CLOSED, "Wurde die Brücke schon repariert?"),
    (_OPEN, "Is the ferry or the bus cheaper?"),
    (_CLOSED, "do any horses weigh over 600 kg"),
    (_OPEN, "Wie viele Rezepte gibt es?"),
    (_CLOSED, "Did Comet win the Lakeside Cup?"),
)
_MOST_NEEDS = 5
_LONGEST_READ = 400
_WORTH_WEIGHING = 0.25


class Intent:
    """Each part costs a call, which is made when the part is first wanted."""

    def __init__(self, question: Question, model: Model) -> None:
        self._whole, self._text = question.text, name_of(question.text, _LONGEST_READ)
        self._today, self._model = question.today, model

    @cached_property
    def belief(self) -> Mapping[Ask, float]:
        prompt = next_in_list(_TASK, _EXAMPLES, self._text, self._model)
        if not any(found := shares(self._model, prompt, list(Ask))):
            return {ask: float(ask is Ask.LOOK_UP) for ask in Ask}
        # A kind is favoured as often as the examples show it.
        shown = Counter(ask for _, ask in _EXAMPLES)
        belief = {ask: share / shown[ask] for ask, share in zip(Ask, found, strict=True)}
        return {ask: share / sum(belief.values()) for ask, share in belief.items()}

    @property
    def ask(self) -> Ask:
        return max(Ask, key=self.belief.__getitem__)

    @cached_property
    def is_closed(self) -> bool:
        """Whether the answer is yes or no. A small model also says so of "which boat has never been out?"."""
        if self.belief[Ask.WHETHER] < _WORTH_WEIGHING or not self._model.profile.weighs:
            return self.ask is Ask.WHETHER
        return self.closedness > 0

    @cached_property
    def closedness(self) -> float:
        """The log-odds of the question, given yes or no as its answer, and given anything else."""
        if not self._model.profile.weighs:
            return 0.0
        kinds = [Prompt(kind, _KIND_TASK, _KIND_EXAMPLES) for kind in (_CLOSED, _OPEN)]
        closed, open_ = map(sum, self._model.weigh(kinds, self._text))
        return closed - open_

    @cached_property
    def period(self) -> Period | None:
        period = period_in(self._whole, self._today, self._model)
        return period and with_part_of_day(period, self._whole, self._model)

    @cached_property
    def needs(self) -> tuple[str, ...]:
        """The fields that the model would look up, in its own English words."""
        prompt = Prompt(self._text, _NEEDS_TASK, _NEEDS_EXAMPLES, stop=("\n",))
        try:
            line = self._model.write(prompt, 24).text.strip().partition("\n")[0]
        except InvalidReply:
            return ()
        return tuple(filter(None, (need.strip() for need in line.split(","))))[:_MOST_NEEDS]
