from random import Random

import pytest

from factwalk.formats.triples import columns

FACTS = [("Ada", "born in", "London"), ("Ada", "born", ("1815", "number"))]


@pytest.mark.parametrize(
    "content",
    [
        "Ada|born in|London\nAda|born|1815",
        "Ada\tborn in\tLondon\n\nAda\tborn\t1815\n\n",
        'Ada, born in, "London"\nAda, born, 1815\n',
        "sep=;\nAda;born in;London;;\n;;;;\nAda;born;1815;;\n",
        "# people\nAda|born in|London\nAda|born|1815\n",
        " Subject , PREDICATE ,Object\nAda,born in,London\nAda,born,1815\n",
        "People,,\n,,\nhead,tail,relation\nAda,London,born in\nAda,1815,born\n",
        "Subjekt;Prädikat;Objekt\nAda;born in;London\nAda;born;1815\n",
        "source_id,target_id,relationship_type\nAda,London,born in\nAda,1815,born\n",
        "person,relation,thing\nAda,born in,London\nperson,relation,thing\nAda,born,1815\n",
    ],
)
def test_layouts_of_the_same_facts(files, content):
    assert files.facts(content) == FACTS


def test_names_are_global_and_rows_know_their_line(files):
    first, second = files.records('a,says,"two\nlines"\n\nb,knows,a\n')
    assert (first.object.id, first.line, second.line) == ("two\nlines", 1, 4)
    assert second.object == first.subject
    assert not first.subject.local


def test_commas_in_names_do_not_make_a_comma_file(files):
    assert files.facts("Eat, Pray, Love|is|film\n") == [("Eat, Pray, Love", "is", "film")]


def test_a_bar_file_may_hold_bare_quotes(files):
    assert files.facts('"Weird Al" Yankovic|made|12" single\n') == [
        ('"Weird Al" Yankovic', "made", '12" single')
    ]


def test_further_columns_are_qualifiers(files):
    content = "subject,relation,object,since,Source\nAda,knows,Charles,1833,letters\nAda,knows,Mary,,\n"
    assert files.facts(content) == [
        ("Ada", "knows", "Charles", ("Source", "letters", "text"), ("since", "1833", "number")),
        ("Ada", "knows", "Mary"),
    ]


def test_an_edge_list_joins_nodes_even_if_they_are_numbers(files):
    assert files.facts("source,target,weight\n1,2,0.5\n") == [
        ("1", "related to", "2", ("weight", "0.5", "number"))
    ]


def test_a_film_called_1984_stays_a_node(files):
    facts = files.facts(
        "Orwell|wrote|1984\n1984|released|1984\nDune|released|1984\nLynch|directed|Dune\nRadford|directed|1984\n"
    )
    year = ("1984", "number")
    assert [fact[2] for fact in facts] == ["1984", year, year, "Dune", "1984"]


def test_numeric_ids_are_nodes(files):
    assert files.facts("1|knows|2\n2|knows|3\n") == [("1", "knows", "2"), ("2", "knows", "3")]


def test_decomposed_accents_are_composed(files):
    assert files.facts("Zoe\u0308|in|NA\n") == [("Zoë", "in", "NA")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a|r|b\nc|r|d\ne|r", "line 3: the row has 2 of 3 cells"),
        ("s,relation,o\ne,r,f, g\n", "line 2: the row has 4 cells where 3"),
        ("s|relation|o\nc|r|\n", "line 2: the row has no object"),
        ('a,r,b\nc,r,"cut\noff', "line 2: a quote opens here and never closes"),
        ('a|r|b\nc|r|"cut', "line 2: a quote opens here and never closes"),
        ('a,r,b\n"c" d,r,e\n', "line 2: text follows a closing quote"),
        ('x|r|y\na|r|"b\nc|r|12"\n', "line 2: a quote opens here and takes in the rows below"),
        ("subject,relation,object\n", "no nodes and no facts"),
    ],
    ids=lambda value: value[:30],
)
def test_refusals(files, content, message):
    assert message in files.refusal(content)


@pytest.mark.parametrize("seed", range(10))
def test_the_fast_way_agrees_with_the_table_s_own(files, seed, monkeypatch):
    random = Random(seed)
    odd = [
        "\n",
        "||\n",
        "subject|relation|object\n",
        'a|"q|r"|b\n',
        'a|r|"x\ny"\n',
        "a|r|b||\n",
        '"a" b|r|c\n',
    ]
    rows = [f" n{n} |r{n % 2}|{n if n % 2 else 'Zoë'}\n" for n in range(80)]
    for _ in range(2):
        rows.insert(random.randrange(80), random.choice(odd[:-1] if seed % 3 else odd[-1:]))
    path = files.write("subject|relation|object\n" + "".join(rows))
    monkeypatch.setattr(columns, "_CHARACTERS_AT_ONCE", 60)
    fast = files.records(path)
    monkeypatch.setattr(columns, "_plain_columns", lambda *_: None)
    assert fast == files.records(path)


def test_equal_rows_stay_apart_if_they_have_qualifiers(files):
    rows = "subject,relation,object,litres\n" + "Tern,took,diesel,40\n" * 2 + "Tern,flies,Malta,\n" * 2
    assert len(set(files.facts(rows))) == 3


@pytest.mark.parametrize(
    ("rows", "told"),
    [
        ("Tern|moors at|Cork\nAuk|moors at|CORK\ncork|twin of|Kiel\n", ["count as two nodes"]),
        ("Tern|moors at|Cork\nAuk|Moors At|Kiel\n", ["'moors at' and 'Moors At' count as two relations"]),
        ("Tern|afloat|true\nAuk|afloat|TRUE\nSkua|afloat|false\n", []),
        ("x1a|next to|X1A\nCo|next to|CO\n", []),
    ],
)
def test_names_that_differ_in_case_alone_are_told(files, rows, told):
    assert len(files.facts(f"subject|relation|object\n{rows}")) == rows.count("\n")
    assert len(files.notices) == len(told)
    assert all(part in notice for part, notice in zip(told, files.notices, strict=True))
