"""Everything that the path way says to a model. Each is short, because on a CPU reading is the cost."""

from collections.abc import Sequence

from factwalk.models.base import Prompt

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
)
NONE_FITS = "none"
MUTUAL, PASSES_ON, NEITHER = "both ways", "passes on", "neither"
_NATURE_TASK = (
    f'Reply "{MUTUAL}" if A’s having this relation to B means that B has it to A. Reply "{PASSES_ON}" if '
    f'A’s having it to B, and B’s to C, means that A has it to C. Otherwise reply "{NEITHER}".'
)
_NATURE_EXAMPLES = (
    ("twinned with", MUTUAL),
    ("coaches", NEITHER),
    ("lies within", PASSES_ON),
    ("sire", NEITHER),
    ("Nachbar von", MUTUAL),
    ("sails to", NEITHER),
    ("kind of", PASSES_ON),
    ("answers to", NEITHER),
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


def pick(question: str, samples: Sequence[str]) -> tuple[Prompt, list[str]]:
    """For a model that gives no likelihoods."""
    numbers = [str(number) for number in range(1, len(samples) + 1)]
    listing = "\n\n".join(f"{number}.\n{sample}" for number, sample in zip(numbers, samples, strict=True))
    task = f'Give the number of the facts that answer the whole question, or "{NONE_FITS}".'
    return Prompt(f"{listing}\n\nQuestion: {question}", task), [*numbers, NONE_FITS]


def nature(relation: str) -> tuple[Prompt, list[str]]:
    return Prompt(relation, _NATURE_TASK, _NATURE_EXAMPLES), [NEITHER, MUTUAL, PASSES_ON]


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
