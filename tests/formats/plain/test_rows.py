"""Which rows are data, and what their cells hold."""

import pytest

HEADER, ROWS = "id,city,amount\n", "a,Lyon,10.5\nb,Lyon,20\nc,Paris,5\n"


def amounts(files, content):
    return [text for text, _ in files.values("amount", *files.tables(sales=content))]


@pytest.mark.parametrize(
    "content",
    [
        HEADER + ROWS + "Total,,35.5\n",
        HEADER + ROWS + "\n,TOTAL:,36\nAverage,,11.8\n\nSource: accounts\n",
        HEADER + ROWS + ",,35.5\n",
        HEADER + ROWS + "Gesamt\n",
        HEADER + "Total,,35.5\n" + ROWS,
        HEADER + ROWS.replace("c,", ",Lyon Total,30.5\nc,") + ",Paris Total,5\nGrand Total,,35.5\n",
        "Sales\nExported:,2025-04-03\nBy,Ada\n\n" + HEADER + ROWS,
        "Sales,2025,EUR\n" + HEADER + ROWS,
        "Shop,Shop,Money\n" + HEADER + ROWS,
        "id,Details,\n,city,amount\n" + ROWS,
        HEADER + ",,(EUR)\n" + ROWS,
        HEADER + ROWS.replace("b,", HEADER + "b,"),
        "".join(f",{line},,\n" for line in (HEADER + ROWS).splitlines()),
        ",id,city,amount\n0,a,Lyon,10.5\n1,b,Lyon,20\n2,c,Paris,5\n",
    ],
)
def test_titles_totals_and_notes_are_no_rows(files, content):
    assert files.facts(*files.tables(sales=content)) == files.facts(*files.tables(sales=HEADER + ROWS))


def test_the_mapping_says_what_was_left_out_and_a_rule_keeps_it(files):
    assert amounts(files, "city,amount\nLyon,3\nNice,4\nTotal,7\n") == ["3", "4"]
    assert files.mappings["sales"].left_out == ((4, "Total"),)
    files.give("sales=all-rows")
    assert amounts(files, "city,amount\nLyon,3\nNice,4\nTotal,7\n") == ["3", "4", "7"]


@pytest.mark.parametrize(
    "content",
    [
        "company,city,amount\nShell,London,3\nBP,London,4\nTotal,Paris,9\n",
        "film,genre,amount\nUp,comedy,3\nAlien,horror,4\nTotal Recall,,9\n",
        "company,amount\nShell,3\nBP,4\nTotal,9\n",
        "id,city,amount\n1,Lyon,3\n2,Nice,4\n3,,9\n",
        "year,cost,amount,tax\n2023,1,3,1\n2024,2,4,1\n2025,3,9,\n",
    ],
)
def test_a_row_that_only_looks_like_a_total_stays(files, content):
    assert amounts(files, content) == ["3", "4", "9"]


def cells(files, *texts, delimiter=","):
    content = f"id{delimiter}x\n" + "".join(f'r{n}{delimiter}"{text}"\n' for n, text in enumerate(texts))
    return files.values("x", *files.tables(t=content))


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["$1,200.50", "($30)", "-$4"], ["1200.50", "-30", "-4"]),
        (["1 200,50 €", "−3 €", "4-"], ["1200.50", "-3", "-4"]),
        (["12%", "0.5 %"], ["12", "0.5"]),
        (["1'200.5", "１２"], ["1200.5", "12"]),
        (["+3", "-2"], ["3", "-2"]),
        (["5", "n/a", "NA", "-", "#DIV/0!"], ["5"]),
    ],
)
def test_numbers_as_people_write_them(files, texts, expected):
    assert cells(files, *texts) == [(text, "number") for text in expected]


@pytest.mark.parametrize(
    "texts",
    [["5 €", "$6"], ["NA", "NO"], ["NA"], ["(2019)"], ["+33", "+49"], ["12A", "5m"], ["1.2.10"], ["2²"]],
)
def test_what_is_no_number_stays_as_written(files, texts):
    assert cells(files, *texts) == [(text, "text") for text in texts]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3. März 2025", "2025-03-03"),
        ("1er août 2025", "2025-08-01"),
        ("3 de abril de 2025", "2025-04-03"),
        ("Thursday, April 3rd, 2025", "2025-04-03"),
        ("2025-4-3", "2025-04-03"),
        ("4/13/2025 3:05 PM", "2025-04-13 15:05"),
        ("13.04.2025 9:05:07", "2025-04-13 09:05:07"),
    ],
)
def test_dates_as_people_write_them(files, text, expected):
    assert cells(files, text) == [(expected, "date")]


@pytest.mark.parametrize(
    ("text", "flag", "choice", "expected"),
    [
        ("03/04/2025", "dates", "day-first", ("2025-04-03", "date")),
        ("03/04/2025", "dates", "month-first", ("2025-03-04", "date")),
        ("03/04/85", "dates", "day-first", ("1985-04-03", "date")),
        ("1,234", "decimal", "point", ("1234", "number")),
        ("1,234", "decimal", "comma", ("1.234", "number")),
        ("1.234", "decimal", "comma", ("1234", "number")),
    ],
)
def test_an_ambiguous_value_names_the_flag_that_settles_it(files, text, flag, choice, expected):
    assert cells(files, text, delimiter=";") == [(text, "text")]
    assert f"line 2: '{text}'" in files.notices[0]
    assert f"--{flag} {choice}" in files.notices[0]
    files.give(**{flag: choice})
    assert cells(files, text, delimiter=";") == [expected]
    assert len(files.notices) == 1


def test_a_flag_does_not_overrule_the_values(files):
    files.give(dates="day-first", decimal="comma")
    assert cells(files, "03/04/2025", "12/25/2025")[0] == ("2025-03-04", "date")
    assert cells(files, "1.234", "1.5")[0] == ("1.234", "number")


def test_another_column_settles_it_and_that_is_told(files):
    (path,) = files.tables(t="id;price;weight\na;12,5;1,250\n")
    assert files.values("weight", path) == [("1.250", "number")]
    assert "going by the column 'price'" in files.notices[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (HEADER + ROWS + "d,Ni", "line 5: the row has 2 of 3 cells"),
        (HEADER + ROWS + "d,Nice,1,5\n", "line 5: the row has 4 cells where 3"),
        (HEADER, "a header but no rows"),
        ("1,Ada,Lyon,5\n2,Bo,Nice,6\n", "needs a header"),
        (f"```csv\n{HEADER}{ROWS}```\n", "code fence"),
    ],
)
def test_refusals(files, content, message):
    assert message in files.refusal(*files.tables(sales=content))
