import pytest

from factwalk.graphs.plan_json import plan_from_json

JOINED = "orders o JOIN customers c ON o.customer_id = c.customer_id"


def cells(answer, relation):
    return sorted(str(fact.object) for fact in answer.evidence if str(fact.relation) == relation)


@pytest.mark.parametrize(
    ("sql", "relation", "shown"),
    [
        (f"SELECT sum(qty) FROM {JOINED} WHERE city = 'Lyon'", "qty", ["3", "7"]),
        (f"SELECT sum(qty) FROM {JOINED} WHERE city = 'Lyon'", "customer", ["Bo Kim", "Cy Roe"]),
        (f"SELECT sum(qty) FROM {JOINED} WHERE city = 'Lyon'", "unit price", []),
        (f"SELECT city FROM {JOINED} GROUP BY city HAVING sum(qty) < 5", "qty", ["1", "1"]),
        ("SELECT count(last_name) FROM customers GROUP BY city HAVING city IS NULL", "last name", ["Fox"]),
        ("SELECT n FROM (SELECT sum(qty) n FROM orders GROUP BY group_) WHERE n = 1", "qty", ["1"]),
        ("WITH q AS (SELECT qty FROM orders) SELECT * FROM q WHERE qty = 7", "qty", ["7"]),
        ("SELECT qty FROM orders INTERSECT SELECT order_id FROM orders WHERE order_id > 1", "qty", ["3"]),
        (
            "SELECT city FROM customers c WHERE EXISTS (SELECT 1 FROM orders "
            "WHERE customer_id = c.customer_id AND qty = 3)",
            "qty",
            ["3"],
        ),
        ("SELECT count(*) FROM customers", "first name", ["Ann", "Bo", "Cy", "Di"]),
        # What was checked.
        ("SELECT order_id FROM orders WHERE qty > 100", "qty", ["1", "1", "3", "7"]),
        (
            "SELECT last_name FROM customers c WHERE NOT EXISTS "
            "(SELECT 1 FROM orders WHERE customer_id = c.customer_id)",
            "customer",
            ["Ann Lee", "Ann Lee", "Bo Kim", "Cy Roe"],
        ),
    ],
)
def test_the_evidence_is_the_named_cells_of_the_rows_that_count(query, sql, relation, shown):
    assert cells(query(sql), relation) == shown


def test_capped_evidence_says_so_and_still_has_the_winner(query, graph_of):
    graph = graph_of({"laps.csv": "lap id,seconds\n" + "".join(f"{n},{n + 0.5}\n" for n in range(1, 501))})
    for sql in ("SELECT max(seconds) FROM laps", "SELECT seconds FROM laps ORDER BY 1 DESC LIMIT 1"):
        assert str(query(sql, graph).evidence[0].object) == "500.5"
    answer = query("SELECT sum(seconds) FROM laps WHERE seconds > 10", graph)
    assert len(answer.evidence) == 200 and "sample" in answer.notes[0] and answer.complete
    assert list(map(str, graph.evaluate(answer.program).terms)) == answer.values


@pytest.mark.parametrize(
    ("sql", "values"),
    [
        ("SELECT city FROM customers", ["Évry", "Lyon"]),
        ("SELECT count(*), city FROM customers GROUP BY city ORDER BY 1 DESC LIMIT 1", ["Lyon"]),
        ("SELECT * FROM customers WHERE customer_id = 2", ["Bo"]),
        ("SELECT count(*) FROM orders WHERE qty > 1", ["2"]),
        (f"SELECT avg(qty) FROM {JOINED} WHERE city = 'Lyon'", ["5"]),
        ("SELECT max(qty) FROM orders WHERE qty % 7", ["3"]),
    ],
)
def test_the_program_gives_the_values(query, shop, sql, values):
    answer = query(sql)
    terms = shop.evaluate(plan_from_json(answer.to_json()["program"])).terms
    assert answer.values == values and set(map(str, terms)) == set(values)


def test_a_row_of_figures_is_the_values_and_each_keeps_its_unit(query):
    answer = query("SELECT sum(unit_price * qty), count(*), max(unit_price) / min(unit_price) FROM orders")
    assert (answer.values, answer.units) == (["15.3", "4", "50"], ["€", "", ""])
    assert "€15.3" in answer.answer


def test_no_rows_are_grounded_and_no_table_is_not(query):
    empty, bare = query("SELECT city FROM customers WHERE city = 'Oslo'"), query("SELECT 42")
    assert (empty.grounded, empty.values, empty.rows, empty.columns) == (True, [], [], ["City"])
    assert (bare.grounded, bare.values, bare.rows) == (False, [], [["42"]])


@pytest.mark.parametrize(
    ("sql", "reading"),
    [
        (
            f"SELECT city, sum(qty) FROM {JOINED} WHERE placed > '2025' GROUP BY 1 ORDER BY 2 DESC LIMIT 3",
            "The total qty in orders with customers where placed is after “2025”, for each city, "
            "highest total qty first, only the first 3.",
        ),
        (
            "SELECT count(*) FROM orders o JOIN customers c ON o.qty = c.customer_id",
            "The number of rows in orders with customers where qty is customer id of customers.",
        ),
        (
            "SELECT count(*) FROM orders, customers",
            "The number of rows in orders paired with every row of customers.",
        ),
        (
            "SELECT city FROM customers WHERE city NOT LIKE 'L%' AND (active OR city IS NOT NULL)",
            "The city in customers where city does not start with “L” and (active or city is not empty).",
        ),
        (
            # An alias is the writer's claim, and not what was computed.
            "SELECT max(profit) FROM (SELECT qty * 2 AS profit FROM orders)",
            "The highest (qty times 2) in (the qty times 2 in orders).",
        ),
    ],
)
def test_the_reading_says_what_the_query_does(query, sql, reading):
    assert query(sql).reading == reading
