"""Seeded properties: however two linked tables are saved, they give the graph that they were made from."""

import csv
import io
import json
import random
import unicodedata
from datetime import date, timedelta
from decimal import Decimal

import pyarrow
import pyarrow.parquet
import pytest

from factwalk.errors import InputError

PIECES = ["Zoë", "NA", "1984", ",", ";", "|", '"', "'", "\n", " ", "€", "\\", "#", "=", "a"]


def random_shop(rng):
    def text():
        return "x" + "".join(rng.choices(PIECES, k=rng.randint(0, 3))) + "y"

    ids = [f"{n:03}" for n in rng.sample(range(60), rng.randint(2, 6))]
    customers = [[key, f"{text()}{key}", rng.choice(["NA", "FR"])] for key in ids]
    orders = [
        [
            f"O-{n}",
            rng.choice(ids),
            date(2025, 1, 20) + timedelta(n and rng.randrange(300)),  # the first settles the order
            Decimal(rng.randint(-50_000, 900_000)).scaleb(-2),
            rng.choice(["", text()]),
        ]
        for n in range(rng.randint(2, 8))
    ]
    return {
        "customers": [["customer id", "name", "country"], *customers],
        "orders": [["order id", "customer id", "date", "amount", "note"], *orders],
    }


def expected_facts(shop):
    kinds = {str: "text", date: "date", Decimal: "number"}
    return {
        (row[0], "customer", cell)
        if (name, at) == ("orders", 1)
        else (row[0], column, (cell, kinds[type(cell)]))
        for name, (header, *rows) in shop.items()
        for row in rows
        for at, (column, cell) in enumerate(zip(header, row, strict=True))
        if cell != ""
    }


def parsed(fact):
    if isinstance(fact[2], str):
        return fact
    text, kind = fact[2]
    return *fact[:2], ({"text": str, "date": date.fromisoformat, "number": Decimal}[kind](text), kind)


def restyled(rng, header):
    style = rng.choice([str, str.upper, str.title, lambda name: name.replace(" ", "_"), " {} ".format])
    return [style(name) for name in header]


def dressed(rng, header, rows):
    """With a title, gaps, spare columns and a total, each by chance."""
    lines = [restyled(rng, header)]
    for row in rows:
        lines += [row, *[[]] * (rng.random() < 0.15)]
    if "amount" in header and rng.random() < 0.5:
        lines.append([rng.choice(["Total", "Summe", ""]), "", "", sum(row[3] for row in rows), ""])
    title = rng.choice([[], [["Report, first quarter"]], [["Report"], ["Date:", "2025-04-03"], []]])
    spare = [""] * rng.randint(0, 2)
    return [[*line, *spare] for line in [*title, *lines]]


def as_text(rng, files, shop):
    for name, (header, *rows) in shop.items():
        delimiter = rng.choice(",;\t")
        layout = rng.choice(["%Y-%m-%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y"])
        marks = str.maketrans(".,", rng.choice([".,", ",.", ", "]))
        number = rng.choice(["{:.2f}", "{:,.2f}", "{:,.2f} €"])

        def spell(cell, layout=layout, marks=marks, number=number):
            if isinstance(cell, Decimal):
                return number.format(cell).translate(marks)
            return cell.strftime(layout) if isinstance(cell, date) else cell

        text = io.StringIO()
        quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
        writer = csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator="\n")
        writer.writerows(map(spell, line) for line in dressed(rng, header, rows))
        encoding = rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
        content = unicodedata.normalize("NFC" if encoding == "cp1252" else "NFD", text.getvalue())
        yield files.write(content.replace("\n", rng.choice(["\n", "\r\n"])).encode(encoding), f"{name}.csv")


def as_workbook(rng, files, shop):
    yield files.workbook({name: dressed(rng, header, rows) for name, (header, *rows) in shop.items()})


def as_json(rng, files, shop):
    def dump(value, **style):
        return json.dumps(value, default=lambda v: float(v) if isinstance(v, Decimal) else str(v), **style)

    lists = {
        name: [dict(zip(restyled(rng, header), row, strict=True)) for row in rows]
        for name, (header, *rows) in shop.items()
    }
    if rng.random() < 0.5:
        yield files.write(dump(lists, indent=1, ensure_ascii=False).encode("utf-16"), "shop.json")
    else:
        yield from (files.write("\n".join(map(dump, rows)), f"{name}.jsonl") for name, rows in lists.items())


def as_parquet(rng, files, shop):
    for name, (header, *rows) in shop.items():
        table = pyarrow.table(list(map(list, zip(*rows, strict=True))), names=restyled(rng, header))
        pyarrow.parquet.write_table(table, files.folder / f"{name}.parquet")
        yield files.folder / f"{name}.parquet"


@pytest.mark.parametrize(
    ("save", "seeds"), [(as_text, 200), (as_workbook, 20), (as_json, 40), (as_parquet, 10)]
)
def test_saved_tables_give_their_graph(files, save, seeds):
    for seed in range(seeds):
        rng = random.Random(seed)
        shop = random_shop(rng)
        assert set(map(parsed, files.facts(*save(rng, files, shop)))) == expected_facts(shop), f"seed {seed}"


@pytest.mark.parametrize(
    ("save", "seeds"), [(as_text, 150), (as_workbook, 25), (as_json, 60), (as_parquet, 40)]
)
def test_damaged_tables_are_read_or_refused_by_name(files, save, seeds):
    refusals = []
    for seed in range(seeds):
        rng = random.Random(seed)
        paths = list(save(rng, files, random_shop(rng)))
        content = paths[-1].read_bytes()
        at = rng.randrange(len(content))
        rest = rng.choice([b"", rng.randbytes(2) + content[at + 2 :], content[at + 5 :]])
        paths[-1].write_bytes(content[:at] + rest)
        try:
            files.records(*paths)
        except InputError as error:
            refusals.append(str(error))
    assert len(refusals) > seeds / 4
    assert all(refusal.startswith(str(files.folder)) for refusal in refusals)
