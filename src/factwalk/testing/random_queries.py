"""Seeded random tables, both as a graph and in plain SQLite, and queries on them."""

import sqlite3
from random import Random

from factwalk.graphs.terms import Fact, Kind, Literal, Node, Term
from factwalk.testing.random_plans import NAMESPACE, Sample, relation

_PLAIN = """
CREATE TABLE boat (id, name, length INTEGER, colour);
CREATE TABLE sailor (id, name, age INTEGER, wage REAL, joined, motto, aboard, aboard_id);
CREATE TABLE sailed (subject, subject_id, object, object_id, days INTEGER)
"""
_TEXTS = ("calm", "Calm", 'it\'s "{odd}" \\', "50%", "010")
_DATES = ("1999-05-01", "2004-02-29", "2004-11-30")
_SAILOR = {"s.age": "number", "s.wage": "number", "s.name": "text", "s.motto": "text", "s.joined": "date"}
_BOAT = {"b.length": "number", "b.name": "text", "b.colour": "text"}
_FROMS = {
    "sailor s": _SAILOR | {"s.aboard": "text"},
    "boat b": _BOAT,
    "sailor s JOIN boat b ON s.aboard_id = b.id": _SAILOR | _BOAT,
    "boat b LEFT JOIN sailor s ON s.aboard_id = b.id": _SAILOR | _BOAT,
    "sailor s JOIN sailed t ON t.subject_id = s.id JOIN boat b ON t.object_id = b.id": _SAILOR | _BOAT,
    "sailed t": {"t.subject": "text", "t.object": "text"},
    "(SELECT age, wage, name, motto, joined FROM sailor WHERE age > 20) s": _SAILOR,
}
_SUBQUERIES = {
    "s.aboard": (
        "s.aboard_id IN (SELECT id FROM boat WHERE length > 5)",
        "s.id NOT IN (SELECT subject_id FROM sailed)",
        "s.age >= (SELECT avg(age) FROM sailor o WHERE o.aboard_id = s.aboard_id)",
    ),
    "b.name": ("NOT EXISTS (SELECT 1 FROM sailor WHERE aboard_id = b.id AND age > 30)",),
}


def random_tables(random: Random, *, qualifiers: bool = True) -> tuple[Sample, sqlite3.Connection]:
    """Names repeat, and cells are missing, except in the first row of each table."""
    boats = [Node(f"{NAMESPACE}b{n}", f"Boat {n % 4}", ("Boat",)) for n in range(6)]
    sailors = [Node(f"{NAMESPACE}s{n}", f"Sailor {n % 9}", ("Sailor",)) for n in range(14)]
    facts: list[Fact] = []
    db = sqlite3.connect(":memory:")
    db.executescript(_PLAIN)

    def cell(node: Node, name: str, *choices: Term) -> Term | None:
        if node not in (boats[0], sailors[0]) and random.random() < 0.2:
            return None
        facts.append(Fact(node, relation(name), choices[0] if node == sailors[0] else random.choice(choices)))
        return facts[-1].object

    def insert(table: str, *cells: object) -> None:
        texts = [None if value is None else str(value) for value in cells]
        db.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(cells))})", texts)

    for boat in boats:
        length = cell(boat, "length", *_numbers(3, 9, 10, 120))
        insert("boat", boat.id, boat, length, cell(boat, "colour", *map(Literal, _TEXTS)))
    for sailor in sailors:
        own = [
            cell(sailor, "age", *_numbers(9, 25, 25, 40, 100)),
            cell(sailor, "wage", *_numbers(2.5, 0.25, -4, 7)),
            cell(sailor, "joined", *(Literal(date, Kind.DATE) for date in _DATES)),
            cell(sailor, "motto", *map(Literal, _TEXTS)),
        ]
        aboard = cell(sailor, "aboard", *boats)
        insert("sailor", sailor.id, sailor, *own, aboard, aboard.id if isinstance(aboard, Node) else None)
        for boat in random.sample(boats, 2 if sailor == sailors[0] else random.randint(0, 3)):
            for days in random.sample(_numbers(1, 2, 30), random.randint(1, 2)) if qualifiers else [None]:
                facts.append(Fact(sailor, relation("sailed"), boat, (("days", days),) if days else ()))
                insert("sailed", sailor, sailor.id, boat, boat.id, days)
    return Sample(tuple(facts), (*boats, *sailors)), db


def _numbers(*numbers: float) -> list[Literal]:
    return [Literal.of_number(number) for number in numbers]


def random_query(random: Random, *, qualifiers: bool = True) -> str:
    """A query whose rows do not depend on the order in which a table is read."""
    tables, columns = random.choice(list(_FROMS.items()))
    if qualifiers and "sailed t" in tables:
        columns = columns | {"t.days": "number"}
    shown = random.sample(list(columns), random.randint(1, 2))
    source = f"FROM {tables}" + (f" WHERE {_condition(random, columns)}" if random.random() < 0.7 else "")
    figure = _figure(random, columns)
    match random.randrange(7):
        case 0:
            return f"SELECT {figure}, {_figure(random, columns)} {source}"
        case 1:
            return f"SELECT {shown[0]}, {figure} AS n {source} GROUP BY 1 ORDER BY n DESC, 1 LIMIT 3"
        case 2:
            keys = ", ".join(shown)
            return (
                f"SELECT {keys}, {figure} {source} GROUP BY {keys} HAVING count(*) > {random.randint(0, 1)}"
            )
        case 3:
            other = f"SELECT {shown[0]} FROM {tables} WHERE {_condition(random, columns)}"
            operation = random.choice(("UNION", "UNION ALL", "EXCEPT", "INTERSECT"))
            return f"SELECT {shown[0]} {source} {operation} {other}"
        case 4:
            inner = f"SELECT {shown[0]} AS x, rank() OVER (ORDER BY {shown[-1]}) AS place {source}"
            return f"WITH ranked AS ({inner}) SELECT * FROM ranked WHERE place < 3"
    return f"SELECT {random.choice(('', 'DISTINCT '))}{', '.join(shown)} {source}"


def _figure(random: Random, columns: dict[str, str]) -> str:
    column = random.choice(list(columns))
    forms = ["count(*)", "count({})", "count(DISTINCT {})", "min({})", "max({})"]
    sums = ["sum({})", "avg({})", "sum({} / 2)", "max({0}) - min({0})"] * 2
    return random.choice(forms + (sums if columns[column] == "number" else [])).format(column)


def _condition(random: Random, columns: dict[str, str]) -> str:
    if random.random() < 0.3:
        word = random.choice(("AND", "OR", "AND NOT"))
        return f"({_condition(random, columns)} {word} {_condition(random, columns)})"
    column = random.choice(list(columns))
    texts = _DATES if columns[column] == "date" else (*_TEXTS, "Boat 1", "Sailor 2")
    values = ["0", "2.5", "9", "25"] if columns[column] == "number" else [_quoted(text) for text in texts]
    first, second = random.sample(values, 2)
    tests = [
        f"{column} {random.choice(('=', '!=', '<', '<=', '>', '>='))} {first}",
        f"{column} {random.choice(('IN', 'NOT IN'))} ({first}, {second})",
        f"{column} BETWEEN {first} AND {second}",
        f"{column} IS {random.choice(('', 'NOT '))}NULL",
        f"{column} {random.choice(('LIKE', 'NOT LIKE'))} {_quoted(random.choice(('c_lm', '%0%', 'boat%')))}",
    ]
    return random.choice(tests + [test for key in _SUBQUERIES if key in columns for test in _SUBQUERIES[key]])


def _quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
