"""Triples, edges or a plain table."""

import pytest


def read_as(files, content, name="data"):
    files.records(*files.tables(**{name: content}))
    return files.mappings[name].read_as if files.mappings else "triples, beyond doubt"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Ada,knows,Bo\nBo,born,1815\n", "triples"),
        ("Paris,capital of,France\nBerlin,population,3000000\n", "triples"),
        ("Alice,Knows,Bob\nCarl,Likes,Dan\n", "triples"),
        ("Ada,city,London\nBo,country,Peru\n", "triples"),
        ("Some facts\n\nAda,knows,Bo\nBo,knows,Cy\n", "triples"),
        ("subject,relation,object\nAda,knows,Bo\n", "triples, beyond doubt"),
        ("source,target,weight\na,b,2\n", "triples, beyond doubt"),
        ("flight,from,to,price\nLH1,FRA,JFK,500\n", "triples"),
        ("Acme Company,owner,Bob\nDune,genre,SF\n", "triples"),
        ("from,to,subject\na@x.org,b@x.org,Hi\n", "table"),
        ("姓名,城市,年龄\n张三,北京,30\n", "table"),
        ("who,age,town\nAda,36,London\n", "table"),
        ("name,city,country\nAda,London,UK\n", "table"),
        ("Customer,City,Tier\nAda,London,gold\n", "table"),
        ("Planet,Star,Moons\nEarth,Sun,1\nMars,Sun,2\n", "table"),
        ("river,mouth,continent\nNile,Cairo,Africa\n", "table"),
        ("a,b,c\n" + "".join(f"a{n},b{n},x\n" for n in range(60)), "table"),
        ("task,start,end\nPaint,2025-01-20,2025-02-01\n", "table"),
        ("from,to,room\n9:00,10:30,A\n", "table"),
        ("name,source,target\nAda,web,500\n", "table"),
        ("country,2020,2021\nPeru,32,33\n", "table"),
        ("name\nAda\nBo\n", "table"),
    ],
)
def test_what_a_file_is_read_as(files, content, expected):
    assert read_as(files, content) == expected


def test_a_rule_decides_either_way(files):
    files.give("data=table")
    assert read_as(files, "Alice,Knows,Bob\nCarl,Likes,Dan\n") == "table"
    files.give("data=triples")
    assert files.facts(*files.tables(data="name,city,country\n")) == [("name", "city", "country")]


def test_among_tables_from_and_to_are_columns_of_keys(files):
    paths = files.tables(
        airports="code,name\nFRA,Frankfurt\nJFK,Kennedy\n", flights="no,from,to\nLH1,FRA,JFK\n"
    )
    assert files.edges(*paths) == [("LH1", "from", "FRA"), ("LH1", "to", "JFK")]


@pytest.mark.parametrize(
    "content",
    [
        "start,end,line\nOslo,Riga,L1\n",
        "source,target\n",
        "Name,Type,Value\nC1,film,5\n",
        "who,what,why\nan,oar,lost\n",
    ],
)
def test_among_tables_a_doubtful_file_is_one_more(files, content):
    files.records(*files.tables(boats="id,name\n1,Tern\n", other=content))
    assert files.mappings["other"].read_as == "table"


def test_triples_may_speak_of_a_tables_rows(files):
    paths = [*files.tables(people="id,name\n1,Ada\n2,Bo\n"), files.write("Ada|knows|Bo\nAda|born|1815\n")]
    assert files.facts(*paths)[-2:] == [("1", "knows", "2"), ("1", "born", ("1815", "number"))]


def test_a_sheet_may_hold_triples(files):
    book = files.workbook({"Sheet1": [["Subject", "Relation", "Object"], ["Ada", "born", 1815]]})
    assert files.facts(book) == [("Ada", "born", ("1815", "number"))]
