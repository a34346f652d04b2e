"""Delimited triples: subject, relation and object in a row, with qualifiers under further headers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from factwalk.formats.tables import Row, Table
from factwalk.formats.values import Column
from factwalk.graphs.records import FactRecord, Record, Ref
from factwalk.graphs.terms import Kind
from factwalk.text import spoken, words

UNTYPED_RELATION = "related to"

# In order of preference: beside "subject", a column named "source" is a qualifier.
_SUBJECTS = words("subject subjekt sujet sujeto subj head entity1 node1 from src source start s h")
_OBJECTS = words("object objekt objet objeto obj tail entity2 node2 to dst target destination end o t")
_SURELY_RELATIONS = words("relation predicate pradikat predicat predicado relationship relationtype pred rel")
_RELATIONS = [*_SURELY_RELATIONS, "property", "attribute", "edge", "edgetype", "label", "type", "p", "r"]
_FILLER = re.compile(r"(?<=..)(?:id|name|node|entity)$|(?<=relationship)type$")  # as in "source_id"
_RECORD_KEYS = {"id", "name", "title", "key", "code", "date", "firstname"}
_MEASURES = {"year", "date", "age", "count", "price", "amount", "rating", "score", "population"}
_SAMPLED_OBJECTS = 5000


def is_triple_header(cells: list[str]) -> bool:
    return positions(cells) is not None


def positions(header: list[str]) -> tuple[int, int | None, int] | None:
    """Where a header puts the subject, the relation and the object."""
    names = ["".join(words(cell)) for cell in header]
    stems = [_FILLER.sub("", name) for name in names]
    subject, relation, target = (
        next((found.index(name) for found in (names, stems) for name in known if name in found), None)
        for known in (_SUBJECTS, _RELATIONS, _OBJECTS)
    )
    if subject is not None and target is not None:
        if relation is None and (subject, target) == (0, 2):
            # Either the middle column is the relation, or this is a fact such as "S|follows|T".
            return (0, 1, 2) if len(names[0]) > 1 else None
        return subject, relation, target
    if len(names) > 2 and (names[1] in _SURELY_RELATIONS or (relation == 1 and names[2] == "value")):
        return 0, 1, 2
    return None


@dataclass
class _Objects:
    """What the first pass learns of one relation."""

    column: Column
    rows: int = 0
    sample: set[str] = field(default_factory=set)
    own_subjects: set[str] = field(default_factory=set)
    from_numbers: bool = True

    def are_nodes(self, numeric_subjects: set[str]) -> bool:
        """Whether objects that look like values are names all the same, as the film 1984 is."""
        if _MEASURES.intersection(spoken(self.column.name).split()):
            return False
        known = len((self.sample & numeric_subjects) - self.own_subjects)
        return 2 * known + self.from_numbers > len(self.sample) and known > 0


class TripleReader:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._file = table.file
        self._positions = positions(table.header) or (0, 1, 2)
        self._relations: dict[str, _Objects] = {}
        self._qualifiers: dict[int, Column] = {}
        self._numeric_subjects: set[str] = set()

    def records(self) -> Iterator[Record]:
        if not self._table.header and self._table.width > 3:
            raise self._not_triples(f"it has {self._table.width} columns and no known header")
        self._table.survey(self._survey)
        values = self._literal_relations()
        for column in self._qualifiers.values():
            column.settle()
        extras = sorted(self._qualifiers.items(), key=lambda item: item[1].name)
        subject_at, relation_at, object_at = self._positions
        for line, cells in self._table.rows():
            relation = UNTYPED_RELATION if relation_at is None else cells[relation_at]
            literals = values.get(relation)
            target = literals.literal(cells[object_at]) if literals else Ref(cells[object_at])
            qualifiers = (
                tuple([(c.name, c.literal(cells[at])) for at, c in extras if cells[at]]) if extras else ()
            )
            yield FactRecord(Ref(cells[subject_at]), relation, target, qualifiers, line)

    def _column(self, name: str) -> Column:
        return Column(self._file, name, decimal_commas=self._table.decimal_commas)

    def _survey(self, rows: Iterator[Row]) -> None:
        relations = self._relations = {}
        self._numeric_subjects = set()
        self._qualifiers = {
            at: self._column(name) for at, name in enumerate(self._table.header) if at not in self._positions
        }
        subject_at, relation_at, object_at = self._positions
        first_subject = ""
        for line, cells in rows:
            subject, target = cells[subject_at], cells[object_at]
            relation = UNTYPED_RELATION if relation_at is None else cells[relation_at]
            if not (subject and relation and target):
                missing = "object" if subject and relation else "relation" if subject else "subject"
                raise self._file.error(f"the row has no {missing}. Fill it in or remove the row.", line)
            first_subject = first_subject or subject
            objects = relations.get(relation) or relations.setdefault(
                relation, _Objects(self._column(relation))
            )
            objects.rows += 1
            numeric = subject[0].isdigit() and subject[-1].isdigit()
            if numeric:
                self._numeric_subjects.add(subject)
            objects.column.see(target, line)
            if objects.column.spellings:
                objects.from_numbers &= numeric
                if len(objects.sample) < _SAMPLED_OBJECTS:
                    objects.sample.add(target)
                    if subject == target:
                        objects.own_subjects.add(target)
            for at, column in self._qualifiers.items():
                if cells[at]:
                    if not column.name:
                        raise self._file.error(f"column {at + 1} has a value but no header. Name it.", line)
                    column.see(cells[at], line)
        self._require_triples(first_subject)

    def _require_triples(self, first_subject: str) -> None:
        """Any table of three columns could pass for triples, and would make nonsense."""
        counts = [objects.rows for objects in self._relations.values()]
        if counts and {name.lower() for name in self._relations} <= {"directed", "undirected"}:
            raise self._not_triples("its edges have a direction where their relation should be")
        if self._table.header or not counts:
            return
        nameless = sum(o.rows for name, o in self._relations.items() if not any(map(str.isalpha, name)))
        if 2 * nameless >= sum(counts):
            raise self._not_triples("its second column holds numbers, not relations")
        if counts[0] == 1 and "".join(words(first_subject)) in _RECORD_KEYS:
            raise self._not_triples(
                f"its first row, which begins with {first_subject!r}, heads a plain table"
            )
        if sum(counts) >= 50 and len(counts) > 0.9 * sum(counts):
            raise self._not_triples("its second column hardly ever repeats, as relations do")
        if counts[0] == 1 and min(counts[1:], default=0) >= 5:
            advice = "If it is a header, name the columns subject, relation and object."
            self._file.on_notice(f"{self._file.path}: the first row was read as a fact. {advice}")

    def _not_triples(self, reason: str) -> Exception:
        return self._file.error(
            f"this does not look like a graph: {reason}. For triples, begin with the header "
            "subject,relation,object; for nodes and edges, use Gremlin or neo4j-admin headers."
        )

    def _literal_relations(self) -> dict[str, Column]:
        values = {}
        for relation, objects in self._relations.items():
            if self._positions[1] is not None and not objects.are_nodes(self._numeric_subjects):
                objects.column.settle()
                if objects.column.kind is not Kind.TEXT:
                    values[relation] = objects.column
        return values
