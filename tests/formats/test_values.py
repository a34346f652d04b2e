import pytest


@pytest.fixture
def column(files):
    def read(cells, header="x", delimiter=","):
        rows = [f'{n}{delimiter}"{cell}"\n' for n, cell in enumerate(cells)]
        values = [fact[2] for fact in files.facts(f"~id{delimiter}{header}\n" + "".join(rows))]
        (kind,) = {kind for _, kind in values}
        return kind, [text for text, _ in values]

    return read


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["1", "-2.50", "1.5e3", "0", "1.234"], "number"),
        (["1815-12-10", "1852", "2020-02", "2020-02-03T10:00:00Z"], "date"),
        (["true", "false"], "boolean"),
        (["1", "two"], "text"),
        ([*map(str, range(300)), "007"], "text"),
        (["10115", "01067"], "text"),
        (["0123", "4567"], "text"),
        (["1234567890123456789"], "text"),
        (["+4930123456"], "text"),
        (["12E3"], "text"),
        (["NA", "NaN"], "text"),
        (["2020-13-01"], "text"),
        (["١٢٣"], "text"),
    ],
)
def test_a_column_has_one_kind_and_keeps_its_spelling(column, cells, kind):
    assert column(cells) == (kind, cells)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,5", "1.234,50", "7"], ("number", ["1.5", "1234.50", "7"])),
        (["1,234", "1,234,567.5"], ("number", ["1234", "1234567.5"])),
        (["3.4.2025"], ("date", ["2025-04-03"])),
        (["03/04/2025", "25/12/2025"], ("date", ["2025-04-03", "2025-12-25"])),
        (["03/04/2025", "12/25/2025"], ("date", ["2025-03-04", "2025-12-25"])),
        (["1 Dec 1985", "02-May-2001"], ("date", ["1985-12-01", "2001-05-02"])),
        (["December 1, 1985"], ("date", ["1985-12-01"])),
        (["TRUE", "False"], ("boolean", ["true", "false"])),
    ],
)
def test_local_spellings_are_read_where_the_column_settles_them(column, cells, expected):
    assert column(cells, delimiter=";") == expected


@pytest.mark.parametrize("cell", ["1,234", "1.234", "03/04/2025"])
def test_an_ambiguous_column_stays_text_and_says_so(files, column, cell):
    assert column([cell], delimiter=";") == ("text", [cell])
    assert f"line 2: '{cell}' under 'x' can be read in two ways" in files.notices[0]


def test_a_stray_word_among_numbers_is_mentioned(files, column):
    assert column(["Oslo", "Rome", "Bern", "Riga", "1984"])[0] == "text"
    assert not files.notices
    assert column(["soon", "later", "1", "2", "3"])[0] == "text"
    assert "line 2: 'soon' under 'x' is not a number, so all these values stay text" in files.notices[0]


@pytest.mark.parametrize("at", [0, 3])
def test_the_kind_is_that_of_nearly_all_values_and_the_odd_one_is_reported(files, at):
    cells = [f"2024-05-0{day}" for day in range(1, 7)]
    cells[at] = "45000"
    values = files.values("sailed", "".join(f"b{n}|sailed|{cell}\n" for n, cell in enumerate(cells)))
    assert values == [(cell, "text" if cell == "45000" else "date") for cell in cells]
    assert f"line {at + 1}: '45000' under 'sailed' is not a date" in files.notices[0]


@pytest.mark.parametrize(
    ("cells", "year"), [(["01/02/47", "01/02/61"], "1947"), (["01/02/47", "01/02/24"], "2047")]
)
def test_a_short_year_in_the_future_goes_with_the_others_and_is_named(files, column, cells, year):
    files.give(dates="day-first")
    assert column(cells)[1][0] == f"{year}-02-01"
    assert "may be 1947 or 2047" in files.notices[0]


def test_a_declared_type_is_obeyed(column):
    assert column(["12"], "x:string") == ("text", ["12"])
    assert column(["007", "1234567890123456789"], "x:long") == ("number", ["007", "1234567890123456789"])
    assert column(["1815"], "x:date") == ("date", ["1815"])
    assert column(["1", "FALSE"], "x:boolean") == ("boolean", ["true", "false"])


def test_a_value_at_odds_with_its_declared_type_is_refused(files):
    assert "line 3: 'old' under 'age' is not a number" in files.refusal("~id,age:int\n1,5\n2,old\n")
    assert "line 2: '03/04/2025' under 'on' can be read in two ways" in files.refusal(
        "~id,on:date\n1,03/04/2025\n"
    )


@pytest.mark.parametrize("cell", ["10⁴", "1,234⁵", "12²3", "10²"])
def test_a_raised_digit_does_not_join_its_number(column, cell):
    assert column([cell]) == ("text", [cell])
