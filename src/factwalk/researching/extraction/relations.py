"""Which labels stand for the same relation."""

from collections import Counter
from collections.abc import Iterable
from itertools import product

from factwalk.researching.extraction.claims import Claim
from factwalk.researching.names import name_key

# The first of each is used where no label would do.
_SYNONYMS = [
    group.split(", ")
    for group in (
        "location, venue, place, where",
        "time, start time, starts, start, begins, starts at, starting time",
        "end time, ends, end",
        "date, day, start date",
        "category, categories, genre",
        "host, hosts, hosted by",
        "speaker, speakers",
        "organiser, organizer, organised by, organized by",
        "price, cost, costs",
        "phone, telephone, tel",
        "email, e-mail",
        "birth date, date of birth",
        "birth place, birthplace, place of birth",
    )
]
_POOR_NAMES = ("where", "starts", "begins", "ends", "tel")


def common_names(uses: Iterable[tuple[str, str, str]]) -> dict[str, str]:
    """One name for the synonyms among (subject, relation, value), unless some subject tells them apart."""
    counts, values = Counter[str](), dict[tuple[str, str], set[str]]()
    groups = {name: group for group in _SYNONYMS for name in group}
    for subject, relation, value in uses:
        if relation in groups:
            counts[relation] += 1
            values.setdefault((relation, subject), set()).add(value)
    names = {}
    for group in _SYNONYMS:
        used = sorted((name for name in group if counts[name]), key=lambda name: -counts[name])
        for name in used:
            own = [(subject, held) for (relation, subject), held in values.items() if relation == name]
            if all(held & values.get((used[0], subject), held) for subject, held in own):
                plain = used[0] not in _POOR_NAMES and " " not in used[0]
                names[name] = used[0] if plain else group[0]
    return names


def shown_names(claims: Iterable[Claim]) -> dict[str, str]:
    """The label under which pages show what their embedded data calls otherwise, such as its `performer`."""
    held: dict[tuple[str, str], dict[tuple[bool, str], set[str]]] = {}
    labels = set()
    for claim in claims:
        if not (claim.from_prose or claim.weak):
            values = held.setdefault((claim.document, name_key(claim.subject.name)), {})
            values.setdefault((claim.from_data, claim.relation), set()).add(name_key(claim.value))
            labels |= set() if claim.from_data else {claim.relation}
    agree, differ = Counter[tuple[str, str]](), set()
    for values in held.values():
        for (own, term), (other, label) in product(values, values):
            if own and not other and term not in labels and (True, label) not in values:
                same = values[own, term] == values[other, label]
                agree[term, label] += same
                differ |= set() if same else {(term, label)}
    # On one page alone, two values may be equal by chance.
    return {
        term: label
        for (term, label), count in sorted(agree.items())
        if count > 1 and (term, label) not in differ
    }
