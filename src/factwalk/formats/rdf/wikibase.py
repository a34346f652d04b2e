"""What a dump of Wikidata says about its own statements: their ranks, and how precise their dates are."""

import re
from collections.abc import Callable, Iterator

from factwalk.graphs.records import FactRecord, Ref
from factwalk.graphs.terms import Kind, Literal

ONTOLOGY = "http://wikiba.se/ontology#"
_PROPERTY = re.compile(r".*/prop/(?P<kind>[a-z/-]*?)/?(?P<id>P\d+)")
_MONTH = 10  # precisions below are years or coarser, and above are days
_DATE = re.compile(r"(?P<month>(?P<year>[+-]?\d+)-\d\d)-\d\d")

_ReadTriples = Callable[[float, float], Iterator[FactRecord]]


def as_ranked(read: _ReadTriples) -> Iterator[FactRecord]:
    """Without deprecated statements, and with each date cut to its precision. Reads the file twice."""
    deprecated, precisions = _survey(read)
    for record in read(0.4, 1.0):
        end = record.object
        if record.subject.id in deprecated or (isinstance(end, Ref) and end.id in deprecated):
            continue
        if isinstance(end, Ref) and "/.well-known/genid/" in end.id:
            record = record._replace(object=Literal("unknown value"))
        elif isinstance(end, Literal) and end.kind is Kind.DATE and (date := _DATE.match(end.text)):
            name = _PROPERTY.fullmatch(record.relation)
            if precision := precisions.get((record.subject.id, name["id"] if name else "", date[0])):
                text = date[0] if precision > _MONTH else date["month" if precision == _MONTH else "year"]
                record = record._replace(object=Literal(text, Kind.DATE), tag="")
        yield record


def _survey(read: _ReadTriples) -> tuple[set[str], dict[tuple[str, str, str], int]]:
    """The deprecated statements, and the precision of each date by its subject, its property and its day."""
    deprecated, owners = set[str](), dict[str, str]()
    values: list[tuple[str, str, str, bool]] = []
    days, precisions = dict[str, str](), dict[str, int]()
    for fact in read(0.0, 0.4):
        subject, end = fact.subject.id, fact.object
        if isinstance(end, Literal):
            if fact.relation == ONTOLOGY + "timePrecision" and end.magnitude is not None:
                precisions[subject] = int(end.magnitude)
            elif fact.relation == ONTOLOGY + "timeValue" and (date := _DATE.match(end.text)):
                days[subject] = date[0]
        elif end.id == ONTOLOGY + "DeprecatedRank":
            deprecated.add(subject)
        elif name := _PROPERTY.fullmatch(fact.relation):
            if not name["kind"]:
                owners[end.id] = subject
            elif name["kind"].endswith("/value"):
                values.append((subject, name["id"], end.id, name["kind"] == "statement/value"))
    found: dict[tuple[str, str, str], int] = {}
    for statement, property, value, is_main in values:
        if value in days and value in precisions and statement not in deprecated:
            for subject in (statement, owners.get(statement, "") if is_main else ""):
                key = subject, property, days[value]
                found[key] = max(found.get(key, 0), precisions[value], 1)
    return deprecated, found
