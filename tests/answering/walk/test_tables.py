"""Everyday questions on two related sheets."""

import pytest

from factwalk.addresses import open_graph

SHEETS = {
    "guests.csv": "Guest ID,Name,Town\n1,Ada Byrne,Cork\n2,Ben Osei,Cork\n3,Cy Lund,Oslo\n4,Di Park,Cork\n",
    "bookings.csv": "Booking ID,Guest ID,Date,Nights,Amount\n"
    "1201,1,2024-03-02,2,640\n1202,2,2024-04-09,1,90\n1203,3,2024-04-11,5,900\n1204,2,2024-06-30,3,450\n",
}


@pytest.fixture(scope="module")
def hotel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hotel")
    for name, text in SHEETS.items():
        (folder / name).write_text(text, encoding="utf-8")
    with open_graph(folder) as graph:
        yield graph


@pytest.mark.parametrize(
    ("question", "values"),
    [
        ("Which guests in Cork spent more than 500?", {"Ada Byrne"}),
        ("Which guests have bookings in April 2024?", {"Ben Osei", "Cy Lund"}),
        ("Which bookings are over 500?", {"1201", "1203"}),
        ("Which guest has the most bookings?", {"Ben Osei"}),
        ("Which guests have no bookings?", {"Di Park"}),
        ("What is the amount of booking 1203?", {"900"}),
    ],
)
def test_questions_that_span_both_sheets(ask, hotel, question, values):
    answer = ask(question, hotel)
    assert (set(answer.values), answer.grounded) == (values, True)


SHOP = {
    "customers.csv": "Customer ID,Name,Town,Phone,Member,Job\n1,Ada Byrne,Cork,021 55,yes,Baker\n"
    "2,Ben Osei,Cork,021 66,no,Pilot\n3,Cy Marsh,Oslo,22 77,Yes,Nurse\n4,Di Park,Bern,31 88,,Clerk\n",
    "orders.csv": "Order ID,Customer ID,Product,Quantity,Amount,Date\n"
    "71,1,Tent,1,1100,2024-03-02\n72,2,Stove,2,700,2024-04-09\n73,2,Stove,2,700,2024-04-11\n"
    "74,3,Rope,9,90,2024-03-30\n75,2,Rope,1,10,2024-06-30\n76,3,Stove,1,350,2024-07-01\n",
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    for name, text in SHOP.items():
        (folder / name).write_text(text, encoding="utf-8")
    with open_graph(folder) as graph:
        yield graph


@pytest.mark.parametrize(
    ("question", "values"),
    [
        ("Which customer has the most orders in July 2024?", {"Cy Marsh"}),
        ("Who placed the largest order?", {"Ada Byrne"}),
        ("Which customers live in Oslo?", {"Cy Marsh"}),
        ("What did Cy Marsh order?", {"Rope", "Stove"}),
        ("What does Di Park do?", {"Clerk"}),
        ("Which orders are over 1000?", {"71"}),
        ("Which orders are from March 2024?", {"71", "74"}),
        ("What is the phone number of Ben Osei?", {"021 66"}),
        ("Is Ada Byrne a member?", {"yes"}),
        ("Is Ben Osei a member?", {"no"}),
        ("Which customers are members?", {"Ada Byrne", "Cy Marsh"}),
        ("Which customers are not members?", {"Ben Osei"}),
        ("Which customers are nonmembers?", {"Ben Osei"}),
    ],
)
def test_look_ups_and_columns_of_yes_and_no(ask, shop, question, values):
    answer = ask(question, shop)
    assert (set(answer.values), answer.grounded) == (values, True), answer.plan


@pytest.mark.parametrize(
    ("question", "values"),
    [
        ("How many tickets are there?", {"3"}),
        ("Which ticket has the most hours?", {"T2"}),
        ("Which teams are there?", {"Web", "Shop"}),
        ("How many tickets are blocked?", {"1"}),
        ("Which tickets are open?", {"T1", "T3"}),
        ("Which tickets are blocked?", {"T2"}),
    ],
)
def test_one_sheet_alone(ask, tmp_path, question, values):
    rows = "Ticket ID,Team,Ticket Date,Hours,Status\nT1,Web,2024-01-02,5,open\nT2,Shop,2024-01-03,8,blocked\n"
    (tmp_path / "tickets.csv").write_text(rows + "T3,Web,2024-01-09,6,open\n", encoding="utf-8")
    with open_graph(tmp_path / "tickets.csv") as graph:
        answer = ask(question, graph)
    assert (set(answer.values), answer.grounded) == (values, True), answer.plan


def test_a_word_of_grammar_may_name_a_column_of_yes_and_no(ask, tmp_path):
    (tmp_path / "chores.csv").write_text(
        "Name,Room,Hours,Done\nDust,Hall,1,TRUE\nMop,Hall,2,FALSE\n", encoding="utf-8"
    )
    with open_graph(tmp_path / "chores.csv") as graph:
        assert ask("Which chores in the Hall are done?", graph).values == ["Dust"]
        assert ask("Is Mop done?", graph).values == ["no"]


def test_one_total_is_not_passed_off_as_one_for_each_group(ask, shop):
    answer = ask("What is the total amount per customer?", shop, strict=True)
    assert (answer.values, answer.grounded) == ([], False)


def test_a_bound_on_each_record_is_not_passed_off_as_one_on_their_sum(ask, hotel):
    notes = ask("Which guests spent more than 500?", hotel).notes
    assert "“more than 500” was checked for each booking on its own." in notes


def test_neither_a_records_date_nor_its_amount_stands_in_for_a_missing_one(ask, hotel):
    assert not ask("Which guests registered before 2026?", hotel, strict=True).values


@pytest.mark.parametrize("columns", ["Nights,Total", "Room No,Points"])
def test_a_bare_bound_means_money_or_else_the_only_figure(ask, tmp_path, columns):
    for name, text in SHEETS.items():
        (tmp_path / name).write_text(text.replace("Nights,Amount", columns), encoding="utf-8")
    with open_graph(tmp_path) as graph:
        assert ask("Which guests in Cork have bookings over 500?", graph).values == ["Ada Byrne"]


def test_a_thing_of_another_type_is_a_condition_of_a_test_and_not_its_end(ask, tmp_path):
    sheets = {
        "halls.csv": "Hall\nGlass House\nOld Mill\n",
        "topics.csv": "Topic\nBaking\nStars\n",
        "talks.csv": "Title,Hall,Topic\nRye Today,Glass House,Baking\nRed Giants,Old Mill,Stars\n",
    }
    for name, text in sheets.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    with open_graph(tmp_path) as graph:
        assert ask("Is there anything on baking at the Glass House?", graph).values == ["yes"]
        assert ask("Is there anything on baking at the Old Mill?", graph).values == ["no"]
