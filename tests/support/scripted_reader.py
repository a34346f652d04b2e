"""A model that reads documents as its script says. Only this file knows which prompt is which.

A prompt is recognised by what its own module makes of placeholders, so that rewording it breaks no test.
"""

import re

from factwalk import ServiceError
from factwalk.metering import current_meter
from factwalk.models.base import Choice, Model
from factwalk.researching import faqs
from factwalk.researching.concept_map import prompts as concept_map
from factwalk.researching.extraction import prompts as extraction
from factwalk.researching.matrix import prompts as matrix
from factwalk.researching.reader import checks
from factwalk.researching.reader.forms import NONE
from factwalk.researching.tree import prompts as tree

_FORMS = {
    "answer": tree.ANSWER,
    "reasoned": tree.REASONED,
    "subject": matrix.SUBJECT,
    "products": matrix.PRODUCTS,
    "features": matrix.FEATURES,
    "value": matrix.VALUE,
    "whether": matrix.WHETHER,
    "concepts": concept_map.CONCEPTS,
    "link": concept_map.LINK,
    "facts": extraction.FACTS,
    "overlooked": extraction.FURTHER_FACTS,
}
_SAMPLES = {
    "check": checks.claim_check("‹text›", "‹claim›")[0],
    "support": checks.answer_check("‹text›", "‹question›", "‹answer›")[0],
    "faq": faqs.covers("‹asked›", "‹answer›", "‹question›")[0],
    "section": tree.section("‹title›", ["‹headings›"], "‹question›")[0],
    "roll_up": tree.rolled_up("‹question›", ["‹points›"]),
    "enough": tree.enough("‹so_far›")[0],
    "first_row": matrix.first_row("‹line›", "‹below›")[0],
    "kind": tree.kind("‹question›")[0],
    "long": tree.is_long("‹question›")[0],
    "steps": tree.steps("‹question›"),
    "winner": tree.winner("‹question›", "‹side›", True)[0],
    "field": tree.field("‹question›"),
    "explain": tree.explain("‹text›", "‹question›", 987),
    "what_else": tree.what_else("‹so_far›", "‹question›"),
    "pick": tree.most_useful("‹so_far›", ["‹open›"])[0],
    "belongs": matrix.belongs("‹text›", "‹topic›", "‹name›")[0],
    "naming": matrix.name_or_kind("‹text›", "‹name›")[0],
    "same": matrix.same_feature("‹one›", "‹other›")[0],
    "column": matrix.column_question("‹topic›", "‹feature›", False),
    "column_closed": matrix.column_question("‹topic›", "‹feature›", True),
    "column_kind": matrix.column_kind("‹topic›", "‹feature›", [])[0],
    "items": extraction.items("‹relation›", "‹value›"),
    "best": tree.best_answer("‹text›", "‹question›", ["‹answers›"])[0],
    "type": extraction.kind("‹text›", "‹name›", ["‹types›"]),
    "synonym": extraction.same_relation("‹subject›", "‹one›", "‹end›", "‹other›")[0],
}


def _pattern(sample):
    seen = set()

    def slot(match):
        repeated = match[1] in seen
        seen.add(match[1])
        return f"(?P={match[1]})" if repeated else f"(?P<{match[1]}>.*)"

    text = re.escape(f"{sample.system}\n{sample.user}").replace("987", r"\d+")
    return re.compile(re.sub(r"‹(\w+)›", slot, text), re.DOTALL)


_PATTERNS = {kind: _pattern(sample) for kind, sample in _SAMPLES.items()}


def recognised(prompt):
    """Which of the jobs' prompts it is, and what fills it. The kind of any other is empty."""
    for kind, form in _FORMS.items():
        if form.task in prompt.system:
            return kind, {"text": prompt.user, "request": prompt.user.rpartition("\n")[2]}
    for kind, pattern in _PATTERNS.items():
        if match := pattern.fullmatch(f"{prompt.system}\n{prompt.user}"):
            return kind, match.groupdict()
    return "", {}


def _number(text, cue):
    """That of the first sentence that has the cue."""
    numbered = re.findall(r"^\[(\d+)\] (.*)", text, re.MULTILINE)
    return next((number for number, sentence in numbered if cue.lower() in sentence.lower()), None)


def _lines(text, records):
    """Each record ends in its cue, and is written only where the text has that."""
    lines = (" | ".join([*fields, number]) for *fields, cue in records if (number := _number(text, cue)))
    return "\n".join(lines) or NONE


class ScriptedReader(Model):
    """It finds nothing that the script lacks, and believes each claim that has none of the `doubts`.

    `facts` are (subject, relation, object) for a matrix, a map or an extraction. A fourth entry is a word of
    the sentence that states it, where that lacks the object. `asked` has the kind and parts of each prompt.
    """

    name = "reader"
    wants_embedder = False
    reading_budget = 900

    def __init__(self, *facts, **script):
        self.facts, self.doubts, self.asked, self.down = list(facts), [], [], False
        # By question: its short answer, its steps, its account, what else to ask, and "thing | field".
        self.answers, self.steps, self.accounts, self.further, self.fields = {}, {}, {}, {}, {}
        # What answers any question, if the text has it.
        self.spots = []
        # The open questions to pick, in this order, before it has enough. With None it picks them all.
        self.picks = None
        # Which of the answers to a question's steps it takes for that of the whole.
        self.likeliest = ""
        # The heading to pick for an open question, and what it writes from all the points.
        self.section, self.summary = "", NONE
        # The first rows of tables that are headers.
        self.headers = []
        # Whether a comparison asks for the later date or the higher figure.
        self.wants_most = False
        # What pages are about: things of the wanted kind, and others.
        self.products, self.strangers = [], []
        # What it takes a page to be about, though that is a kind of product.
        self.kinds = []
        # `same` has sets of labels or questions that mean one thing.
        self.concepts, self.types, self.same = [], {}, []
        # The facts that it gives only when it is asked about a missing name.
        self.overlooked = []
        # The reply to a prompt that is not one of the jobs'.
        self.otherwise = NONE
        assert script.keys() <= vars(self).keys() | {"name"}
        vars(self).update(script)

    def calls(self, kind):
        return [parts for asked, parts in self.asked if asked == kind]

    def generate(self, prompt, max_tokens, schema):
        kind, parts = self._noted(prompt)
        yield getattr(self, f"_{kind}")(**parts) if kind else self.otherwise

    def choose(self, prompt, options):
        current_meter().check()
        current_meter().usage.model_calls += 1
        kind, parts = self._noted(prompt)
        return Choice(int(getattr(self, f"_{kind}")(options, **parts)) if kind else 0)

    def _noted(self, prompt):
        if self.down:
            raise ServiceError("The model is down.")
        current_meter().count_tokens(read=10, written=2)
        self.asked.append(found := recognised(prompt))
        return found

    def _check(self, options, text, claim):
        return any(doubt in claim for doubt in self.doubts)

    def _support(self, options, text, question, answer):
        return self._check(options, text, f"{question} Answer: {answer}")

    def _naming(self, options, text, name):
        return name in self.kinds

    def _kind(self, options, question):
        return question not in self.accounts

    _long = _kind

    def _steps(self, question):
        return self._listed(self.steps.get(question, [question]))

    def _what_else(self, so_far, question):
        return self._listed(self.further.get(question, []))

    @staticmethod
    def _listed(questions):
        return "\n".join(f"{number}. {text}" for number, text in enumerate(questions, 1))

    def _answer(self, text, request):
        for question, value in self.answers.items():
            if request.endswith(question):
                return f"{value} | {_number(text, value) or 1}"
        return _lines(text, ((value, value) for value in self.spots))

    def _reasoned(self, text, request):
        return f"It is plain. {tree.REASONED.turn} {self._answer(text, request)}"

    def _faq(self, options, asked, answer, question):
        return not any(
            question in same and any(one in f"{asked} {answer}" for one in same) for same in self.same
        )

    def _section(self, options, title, headings, question):
        return options.index(self.section) if self.section in options else 0

    def _roll_up(self, points, question):
        return self.summary

    def _winner(self, options, question, side):
        return self.wants_most

    def _field(self, question):
        return self.fields.get(question, NONE)

    def _explain(self, text, question):
        return self.accounts.get(question, NONE)

    def _pick(self, options, so_far, open):
        return next((options.index(question) for question in self.picks or () if question in options), 0)

    def _enough(self, options, so_far):
        return self.picks is None or not all(f"Asked: {question}" in so_far for question in self.picks)

    def _first_row(self, options, line, below):
        return line not in self.headers

    def _named(self, text):
        names = [name for name in (*self.products, *self.strangers) if name in text]
        return [name for name in names if not any(name in other for other in set(names) - {name})]

    def _subject(self, text, request):
        """The one that the title names, or else the only one."""
        named = self.kinds or self._named(text.partition("\n")[0]) or self._named(text)
        return f"{named[0]} | {_number(text, named[0]) or 1}" if len(named) == 1 else NONE

    def _products(self, text, request):
        return f"{'; '.join(self._named(text)) or NONE} | 1"

    def _belongs(self, options, text, topic, name):
        return name not in (*self.products, *self.kinds)

    def _cued(self):
        return [(*fact[:3], fact[-1]) for fact in self.facts]

    def _features(self, text, request):
        return _lines(text, (fact[1:] for fact in self._cued() if fact[0] in request))

    def _same(self, options, one, other):
        return {one.partition(":")[0], other.partition(":")[0]} not in self.same

    def _column_kind(self, options, topic, feature):
        label = feature.partition(" (")[0].lower()
        return not any(fact[1] == label and fact[2] in ("yes", "no") for fact in self.facts)

    def _column(self, topic, feature):
        return f"What of the {feature.lower()} of X? | "

    _column_closed = _column

    def _value(self, text, request):
        own = (fact for fact in self._cued() if fact[0] in request and fact[1] in request.lower())
        return _lines(text, (fact[2:] for fact in own))

    _whether = _value

    def _concepts(self, text, request):
        """A concept is named wherever the text has it, or has the cue that follows it in a pair."""
        pairs = ((one, one) if isinstance(one, str) else one for one in self.concepts)
        return "; ".join(name for name, cue in pairs if _number(text, cue)) or NONE

    def _link(self, text, request):
        own = (f for f in self._cued() if f[0] in request.lower() and f[2] in request.lower())
        return _lines(text, own)

    def _facts(self, text, request):
        return _lines(text, self._cued())

    def _overlooked(self, text, request):
        return _lines(text, ((*fact, fact[2]) for fact in self.overlooked))

    def _items(self, relation, value):
        return value.replace(" and ", "; ")

    def _best(self, options, text, question, answers):
        return next((at for at, option in enumerate(options) if option == self.likeliest), 0)

    def _type(self, options, text, name, types):
        return options.index(self.types.get(name, extraction.OTHER))

    def _synonym(self, options, subject, one, end, other):
        return {one, other} not in self.same
