"""Everything that the path way says to a model. Each is short, because on a CPU reading is the cost."""

from collections.abc import Sequence

from factwalk.answering.choices import next_in_list
from factwalk.models.base import Model, Prompt

_WEIGHING = """Each question was answered from the facts above it. It needs every one of them, and no others.

Emma (book) publisher: B (company).
B founder: Mia Dorn (person).
Answer: Mia Dorn
Question: who started the firm that brought out Emma?

Elm Court designed by: Ivo Lenz.
Answer: Elm Court
Question: What did Ivo Lenz design?

Töpfern (Kurs) beginnt um: 18:30.
Answer: 18:30
Question: Wann fängt Töpfern an?

Comet (horse) stable: Westfield (stable).
Comet colour: grey.
Answer: 4, the number of them
Question: How many grey horses does Westfield have?

Tarn Bridge built by: B.
C built by: B.
C material: granite.
Answer: granite
Question: what are the other things by the builder of Tarn Bridge made of

Noor Aziz (person) coaches: Ben Ruiz (person).
Answer: yes
Question: Is Noor Aziz the trainer of Ben Ruiz?

Skua (ferry) calls at: Holm (port).
Skua speed: 21, the highest.
Answer: Skua
Question: Which is the fastest ferry to Holm?

Paella (recipe) ingredient: saffron.
Paella ingredient: not rice.
Answer: Paella
Question: Which recipes have saffron but no rice?

Comet (horse) stable: Westfield (stable).
Answer: a table, with a figure for each
Question: How many horses are there per stable?

Wir formen Schalen und Becher… erläutert: Töpfern.
Answer: Wir formen Schalen und Becher…
Question: Was erwartet mich beim Kurs „Töpfern“?

Skua powered by: diesel, one of steam; diesel.
Answer: diesel
Question: Is the Skua a steam or a diesel boat?

Blaze trained by: B.
Comet trained by: B.
Answer: Comet
Question: which horses share a trainer with Blaze

All the facts about Elm Court.
Question: Tell me about Elm Court

Gull Rock (lighthouse) keeper: Ada Finch (person).
Answer: Ada Finch
Question: Who looks after Gull Rock?"""

UNKNOWN = "unknown"
_CHECK_TASK = f'Answer from the facts alone. Reply "{UNKNOWN}" unless they cover all that the question says.'
_CHECK_EXAMPLES = (
    ("Emma publisher: Harbor Press.\nWho brought out Emma?", "Harbor Press"),
    ("Emma publisher: Harbor Press.\nWho illustrated Emma?", UNKNOWN),
    ("Emma publisher: Harbor Press.\nHarbor Press city: Leeds.\nwhere's the firm behind Emma based", "Leeds"),
    ("Comet stable: Westfield.\nWhich of Westfield's horses are grey?", UNKNOWN),
    ("Elm Court designed by: Ivo Lenz.\nWas hat Ivo Lenz entworfen?", "Elm Court"),
    ("Skua launched: 1998.\nWhen was the Skua last repaired?", UNKNOWN),
    ("Skua calls at: Holm.\nIn all: 3.\nHow many boats go to Holm?", "3"),
    ("Gull Rock keeper: Ada Finch.\nWho looks after Gull Point?", UNKNOWN),
    ("Elm Court town: Norwick.\nIs Elm Court in Norwick?", "yes"),
    ("Comet owner: Noor Aziz.\nWho is the neighbour of Comet's owner?", UNKNOWN),
    ("Comet stable: Westfield.\nComet feed: oats.\nwhat do Westfield's animals eat", "oats"),
    ("Elm Court designed by: Ivo Lenz.\nwho laid out the gardens of Elm Court", UNKNOWN),
    (
        "“Alles fließt: Tusche und” ist Art: Abendkurs.\n"
        "“Alles fließt: Tusche und” liegt im Raum: Westflügel.\n"
        "Welchen Abendkurs gibt es im Westflügel?",
        "“Alles fließt: Tusche und”",
    ),
    ("Comet stable: Westfield.\nWho runs the stable that Comet is in?", UNKNOWN),
    (
        "Tarn Bridge built by: Velden.\nLow Weir built by: Velden.\nLow Weir year: 1871.\n"
        "what are the dates of the works that share builders with Tarn Bridge",
        "1871",
    ),
    ("Skua calls at: Holm, besides Tern.\nWhat goes to Holm apart from the Tern?", "Skua"),
)
YES = "yes"
_AFFIRMS_TASK = f"Answer from the facts alone: {YES}, no, or {UNKNOWN}."
_AFFIRMS_EXAMPLES = (
    ("Skua radio: VHF.\nDoes the Skua have a radio?", YES),
    ("Skua cars carried: 0.\nCan I take my car on the Skua?", "no"),
    ("Comet trainer: Noor Aziz.\nIs Comet's trainer French?", UNKNOWN),
    ("Comet won: Lakeside Cup.\nhas Comet ever won anything", YES),
    ("Elm Court open to visitors: no.\nKann man Elm Court besichtigen?", "no"),
    ("Elm Court soil: dry sand.\nIs Elm Court ok for plants that hate the wet?", YES),
)
NONE_FITS = "none"
# A small model tells these apart far better under their names in logic.
MUTUAL, PASSES_ON, NEITHER = "symmetric", "transitive", "neither"
_NATURE_TASK = f"Name the logical property of each relation: {MUTUAL}, {PASSES_ON} or {NEITHER}."
_NATURE_EXAMPLES = (
    ("twinned with", MUTUAL),
    ("coaches", NEITHER),
    ("lies in", PASSES_ON),
    ("sire", NEITHER),
    ("Nachbar von", MUTUAL),
    ("kind of", PASSES_ON),
    ("has colour", NEITHER),
    ("Teil von", PASSES_ON),
    ("engaged to", MUTUAL),
    ("answers to", NEITHER),
    ("cousin", MUTUAL),
    ("includes", PASSES_ON),
    ("sails to", NEITHER),
)
ONE, TWO = "one", "two"
_NUMBER_TASK = f"Say how many different things each question asks for: {ONE} or {TWO}."
_NUMBER_EXAMPLES = (
    ("When and where was Elm Court built?", TWO),
    ("Who owns and who trains Comet?", TWO),
    ("Which ferries call at Holm and Norwick?", ONE),
    ("Wie lautet die Kursgebühr von Töpfern?", ONE),
    ("what's the Skua's length and top speed", TWO),
    ("Who built the bridge by the mill?", ONE),
)
MORE, LESS, AT_LEAST, AT_MOST, EXACTLY, HOW_MANY = "above", "below", "from", "up to", "exactly", "top"
_FIGURE_TASK = (
    f'Say how the question uses the figure: "{MORE}" it, "{LESS}" it, "{AT_LEAST}" it on, "{AT_MOST}" it, '
    f'"{EXACTLY}" it, or as the length of a "{HOW_MANY}" list.'
)
_FIGURE_EXAMPLES = (
    ("Which bridges opened before 1900?", "1900", LESS),
    ("the three fastest ferries", "three", HOW_MANY),
    ("Who won the cup in 2019?", "2019", EXACTLY),
    ("Welche Pferde wiegen mindestens 500 kg?", "500", AT_LEAST),
    ("rooms between 40 and 60 euros", "60", AT_MOST),
    ("Any boats longer than 12 m?", "12", MORE),
    ("races since 2015", "2015", AT_LEAST),
)
_NAMESAKES_TASK = 'Several things fit the name. Say whether the question means "one" of them or "all".'
_NAMESAKES_EXAMPLES = (
    ("When was Ada Finch born?", "Ada Finch", "one"),
    ("Which towns have a street called Mill Lane?", "Mill Lane", "all"),
    ("Was findet im Westflügel statt?", "Westflügel", "all"),
    ("what does Noor earn", "Noor", "one"),
    ("Who sells saddles?", "saddles", "all"),
)
SAME, DIFFERENT = "list", "link"
_PARTS_TASK = (
    f'Reply "{SAME}" if the question asks the same about each of the two names, or compares them. Reply '
    f'"{DIFFERENT}" if it is about what leads from one to the other.'
)
_PARTS_EXAMPLES = (
    ("Which is older, Comet or Blaze?", "Comet; Blaze", SAME),
    ("What is the fare from Holm to Norwick?", "Holm; Norwick", DIFFERENT),
    ("Wer trainiert Comet und Blaze?", "Comet; Blaze", SAME),
    ("When did Ada Finch write to Ivo Lenz?", "Ada Finch; Ivo Lenz", DIFFERENT),
    ("Which ferries call at both Holm and Norwick?", "Holm; Norwick", SAME),
    ("Is there a bridge between Holm and Norwick?", "Holm; Norwick", DIFFERENT),
)
_FIELD_TASK = "Name the field that holds the answer to the question."
_HORSES = "born in, colour, home town, manager, owner, stable, trainer, winner"
_COURSES = "beginnt um, handelt von, ist Art, kostet, Kursleiter, liegt im Raum"
_BUILDINGS = "built by, designed by, material, opened, stands in"
_FIELD_EXAMPLES = (
    (_HORSES, "Who trained the horse that won the Lakeside Cup?", "trainer"),
    (_COURSES, "Wann fängt der Kurs „Töpfern“ an?", "beginnt um"),
    (_BUILDINGS, "what else did the chap who laid out Elm Court design", "designed by"),
    (_BUILDINGS, "Which bridges did Ivo Lenz put up?", "built by"),
    (_HORSES, "what town does the boss of Noor's stable come from", "home town"),
    (_COURSES, "Ist „Töpfern“ ein Seminar oder ein Ausflug?", "ist Art"),
    (_HORSES, "How many horses does Westfield have?", "stable"),
    (_BUILDINGS, "things that share a builder with Tarn Bridge are made of what", "material"),
    (_COURSES, "Was lernt man im Kurs „Weben“?", "handelt von"),
    (_COURSES, "Welchen Raum hat „Weben“?", "liegt im Raum"),
)


def field_with_answer(question: str, relations: Sequence[str]) -> tuple[Prompt, list[str]]:
    examples = tuple((f"Fields: {has}\n{asked}", field) for has, asked, field in _FIELD_EXAMPLES)
    return Prompt(f"Fields: {', '.join(relations)}\n{question}", _FIELD_TASK, examples), list(relations)


def question_after(sample: str) -> Prompt:
    """The likelier the user's question is as the reply, the better the sample fits it."""
    return Prompt("Go on.", _WEIGHING, reply_start=f"{sample}\nQuestion:")


def names_alone(name: str) -> Prompt:
    return question_after(f"Some facts about {name}.")


def all_about(name: str) -> Prompt:
    return question_after(f"All the facts about {name}.")


def check(question: str, facts: str) -> Prompt:
    """Weighing asks whether the facts explain the question. This asks whether they answer it."""
    return Prompt(f"{facts}\n{question}", _CHECK_TASK, _CHECK_EXAMPLES)


def affirms(question: str, facts: str) -> tuple[Prompt, list[str]]:
    return Prompt(f"{facts}\n{question}", _AFFIRMS_TASK, _AFFIRMS_EXAMPLES), [UNKNOWN, YES, "no"]


def pick(question: str, samples: Sequence[str]) -> tuple[Prompt, list[str]]:
    """For a model that gives no likelihoods."""
    numbers = [str(number) for number in range(1, len(samples) + 1)]
    listing = "\n\n".join(f"{number}.\n{sample}" for number, sample in zip(numbers, samples, strict=True))
    task = f'Give the number of the facts that answer the whole question, or "{NONE_FITS}".'
    return Prompt(f"{listing}\n\nQuestion: {question}", task), [*numbers, NONE_FITS]


def nature(relation: str, model: Model) -> tuple[Prompt, list[str]]:
    return next_in_list(_NATURE_TASK, _NATURE_EXAMPLES, relation, model), [NEITHER, MUTUAL, PASSES_ON]


def number_of_parts(question: str, model: Model) -> tuple[Prompt, list[str]]:
    return next_in_list(_NUMBER_TASK, _NUMBER_EXAMPLES, question, model), [ONE, TWO]


def use_of_figure(question: str, figure: str) -> tuple[Prompt, list[str]]:
    examples = tuple((f"{asked}\nFigure: {said}", reply) for asked, said, reply in _FIGURE_EXAMPLES)
    options = [EXACTLY, MORE, LESS, AT_LEAST, AT_MOST, HOW_MANY]
    return Prompt(f"{question}\nFigure: {figure}", _FIGURE_TASK, examples), options


def one_or_all(question: str, name: str) -> tuple[Prompt, list[str]]:
    examples = tuple((f"{asked}\nName: {said}", reply) for asked, said, reply in _NAMESAKES_EXAMPLES)
    return Prompt(f"{question}\nName: {name}", _NAMESAKES_TASK, examples), ["one", "all"]


def same_part(question: str, first: str, second: str) -> tuple[Prompt, list[str]]:
    examples = tuple((f"{asked}\nNames: {names}", reply) for asked, names, reply in _PARTS_EXAMPLES)
    return Prompt(f"{question}\nNames: {first}; {second}", _PARTS_TASK, examples), [SAME, DIFFERENT]
