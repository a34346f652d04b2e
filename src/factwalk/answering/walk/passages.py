"""Facts as the plain sentences that a model reads."""

from collections.abc import Iterable, Mapping
from string import capwords

from factwalk.answering.walk.hops import description
from factwalk.answering.walk.labels import is_date, label_of, relation_label
from factwalk.graphs.plans import Count, Total
from factwalk.graphs.terms import Fact, Term
from factwalk.text import shorten

_QUALIFIERS_READ = 3


class Writer:
    """Cuts long names, since reading is the cost, and puts `masks` in place of their terms."""

    def __init__(self, name_length: int, masks: Mapping[Term, str] | None = None) -> None:
        self._name_length = name_length
        self._masks = masks or {}

    def name(self, term: Term) -> str:
        text = str(term).removesuffix("T00:00:00Z") if is_date(term) else str(term)
        if text.isupper() and len(text) > 3 and not any(map(str.isdigit, text)):
            # A model does not answer in capitals, so it would pass over such a name.
            text = capwords(text)
        return self._masks.get(term) or shorten(text, self._name_length) or "(blank)"

    def masks(self, term: Term) -> bool:
        return term in self._masks

    def sentence(self, fact: Fact) -> str:
        subject, value = self.name(fact.subject), self.name(fact.object)
        if described := description(fact):
            return shorten(described.strip('"').partition('"<SEP>')[0], 5 * self._name_length)
        label = relation_label(fact.relation)
        details = "".join(
            f", {label_of(key).text} {self.name(v)}" for key, v in fact.qualifiers[:_QUALIFIERS_READ]
        )
        if label.is_noun and not label.text.startswith(("has ", "hat ")):
            return f"{subject}'s {label.text} is {value}{details}."
        return f"{subject} {label.text} {value}{details}."

    def computed(self, ending: Count | Total, label: str) -> str:
        """What to call the figure that a plan ends in."""
        if isinstance(ending, Count):
            return f"The number of all {label}"
        return f"The {'average' if ending.average else 'total'} {label}"

    def sentences(self, facts: Iterable[Fact]) -> list[str]:
        """One for each fact, and one only for a fact that is stored both ways."""
        told: dict[object, str] = {}
        for fact in facts:
            ends = frozenset((fact.subject, fact.object))
            mutual = "mutual" in relation_label(fact.relation).concepts and not description(fact)
            told.setdefault((fact.relation, ends) if mutual else fact, self.sentence(fact))
        return list(dict.fromkeys(told.values()))
