import threading

import pytest

from factwalk.errors import Cancelled
from factwalk.graphs.view import (
    AmbiguousColumn,
    OverLimit,
    QueryError,
    TableView,
    UnknownColumn,
    UnknownTable,
)

ENDLESS = "WITH n AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT count(*) FROM n"


@pytest.mark.parametrize(
    ("sql", "rows"),
    [
        ("SELECT customer_id FROM customers", "10 / 2 / 9 / 4"),
        ("SELECT max(customer_id), 7/2 FROM orders", "10, 3"),
        ('SELECT "First Name" FROM Customers WHERE city = "Lyon"', "Bo / Cy"),
        ('SELECT "Group", count(*) FROM orders GROUP BY group_ HAVING count(*) > 1', "b, 3"),
        ("SELECT lower(city), upper(city) FROM customers WHERE city LIKE 'év_y'", "évry, ÉVRY"),
        ("SELECT count(*) FROM customers WHERE city = 'éVRY' COLLATE NOCASE", "1"),
        ("SELECT '5%' LIKE '5!%' ESCAPE '!', '5x' LIKE '5!%' ESCAPE '!', 'a' LIKE '[a]'", "1, 0, 0"),
        ("SELECT order_id FROM orders WHERE placed BETWEEN '2025-01-01' AND '2025-01-31'", "1"),
        ("SELECT order_id FROM orders WHERE placed = '2025-02' OR placed < 2025", "2 / 3"),
        ("SELECT order_id FROM orders WHERE placed IN ('2025-01', '2024-12-01')", "1 / 3"),
        ("SELECT order_id FROM orders WHERE placed NOT IN ('2025-01', 2024) AND qty = 1", "2"),
        ("SELECT right(first_name, qty - 1) || '.' FROM orders NATURAL JOIN customers", ". / . / Bo. / Cy."),
        ("SELECT count(c.*) FROM customers c LEFT JOIN orders o USING (customer_id)", "5"),
        ("SELECT count(*) FROM orders WHERE strftime('%Y', placed) = 2025", "3"),
        ("SELECT count(*) FROM orders WHERE strftime('%m', placed) IN ('01', '02')", "2"),
        ("SELECT quarter(placed), EXTRACT(DAY FROM placed) FROM orders WHERE year(placed) = '2024'", "4, 1"),
        ("SELECT shipped - placed FROM orders WHERE order_id = 1", "2"),
        ("SELECT date(max(placed), '-1 month', '+1 day') FROM orders", "2025-03-01"),
        (
            "SELECT max(placed) - INTERVAL '1' MONTH, min(placed) + INTERVAL 1 WEEK FROM orders",
            "2025-02-28, 2024-12-08",
        ),
        ("SELECT median(qty), stddev(qty), avg(unit_price) FROM orders", "2, 2.82842712475, 1.76666666667"),
        ("SELECT sum(unit_price) FROM orders GROUP BY customer_id HAVING sum(unit_price) = 0.3", "0.3"),
        ("SELECT order_id FROM orders WHERE unit_price * 3 = 0.3", "1"),
        ("SELECT unit_price / 2 FROM orders WHERE order_id = 3", "2.5"),
        ("SELECT first_name, active FROM customers WHERE active = 'no'", "Bo, false"),
        (
            "SELECT customer_id, qty FROM orders NATURAL JOIN customers WHERE city = 'Lyon' ORDER BY 2",
            "2, 3 / 9, 7",
        ),
        ("SELECT qty * 2 AS qty FROM orders WHERE qty > 1 ORDER BY qty DESC", "14 / 6"),
        ("SELECT qty + 1 AS more FROM orders WHERE more * 2 = 8", "4"),
        ("SELECT 5 AS five, count(*) FROM orders GROUP BY five", "5, 4"),
        ("SELECT count(*) FROM (SELECT * FROM (orders o JOIN customers c ON o.qty < c.customer_id))", "13"),
        ("SELECT city FROM customers UNION SELECT 'Oslo' ORDER BY city DESC LIMIT 2", "Évry / Oslo"),
        ("WITH orders(n) AS (VALUES (1), (2)) SELECT sum(n) FROM orders; -- not the table", "3"),
        (
            "WITH n(x) AS (SELECT 1 UNION SELECT x + 2 FROM n WHERE x < 3) "
            "SELECT x FROM n, orders WHERE x = qty ORDER BY 1",
            "1 / 1 / 3",
        ),
        ("SELECT sum(qty) OVER (ORDER BY order_id) FROM orders", "1 / 2 / 5 / 12"),
        ("SELECT sum(qty) FILTER (WHERE qty > 1) FROM orders", "10"),
    ],
)
def test_a_query_gives_what_it_says(query, shop, sql, rows):
    answer = query(sql)
    assert " / ".join(", ".join(row) for row in answer.rows) == rows
    assert not any("sample" in note for note in answer.notes)
    # What a binder makes of the tree can be given back as text.
    view = TableView(shop)
    assert view.run(view.resolve(view.resolve(sql).tree).sql).texts == answer.rows


@pytest.mark.parametrize(
    "sql",
    [
        "",
        "DROP TABLE orders",
        "DELETE FROM orders",
        "SELECT 1; DELETE FROM orders",
        "WITH gone AS (DELETE FROM orders RETURNING *) SELECT * FROM gone",
        "SELECT * INTO copy FROM orders",
        "ATTACH 'other.db' AS other",
        "VACUUM INTO 'other.db'",
        "PRAGMA table_info(orders)",
        "SELECT * FROM pragma_table_info('orders')",
        "SELECT 'orders' IN sqlite_master",
        "SELECT load_extension('other.db')",
        "SELECT nonsense(qty) FROM orders",
        "SELECT * FROM orders WHERE qty = ?",
        "SELECT qty FROM orders ORDER BY 2",
        "SELECT 'open",
        "SELECT '\0'",
        "SELECT '\ud800'",
        "SELECT FROM orders",
        "SELECT sum() FROM orders",
        "SELECT " + "(" * 5000 + "1" + ")" * 5000,
        "SELECT " + "1+" * 5000 + "1",
    ],
    ids=lambda sql: ascii(sql[:30]),
)
def test_anything_but_one_sound_select_is_refused_and_changes_nothing(query, sql, tmp_path, capfd):
    with pytest.raises(QueryError):
        query(sql)
    assert query("SELECT count(*) FROM orders").values == ["4"]
    assert not list(tmp_path.rglob("other.db")) and capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("sql", "error", "name"),
    [
        ("SELECT * FROM order_lines", UnknownTable, "order_lines"),
        ("SELECT * FROM sqlite_master", UnknownTable, "sqlite_master"),
        ('SELECT sum("amount") FROM orders', UnknownColumn, "amount"),
        ('SELECT qty FROM orders GROUP BY qty HAVING "amount" > 1', UnknownColumn, "amount"),
        ('SELECT qty FROM orders WHERE qty > "limit"', UnknownColumn, "limit"),
        ('SELECT qty FROM orders ORDER BY "amount"', UnknownColumn, "amount"),
        ("SELECT o.city FROM orders o, customers", UnknownColumn, "city"),
        ("SELECT _rowid_ FROM orders", UnknownColumn, "_rowid_"),
        ("SELECT customer_id FROM orders, customers", AmbiguousColumn, "customer_id"),
    ],
)
def test_an_error_carries_the_name(query, sql, error, name):
    with pytest.raises(error, match=name) as raised:
        query(sql)
    assert raised.value.name == name


def test_a_subquery_that_selects_the_outer_tables_column_is_pointed_out(query):
    [note] = query("SELECT city FROM customers WHERE city IN (SELECT city FROM orders)").notes
    assert "outer table" in note


@pytest.mark.parametrize(
    ("sql", "limit"),
    [
        (ENDLESS, "time"),
        ("SELECT zeroblob(1000000000)", "memory"),
        ("WITH t(x) AS (SELECT 'ab' UNION ALL SELECT x || x FROM t) SELECT max(length(x)) FROM t", "memory"),
        ("SELECT zeroblob(9000000) FROM orders, customers", "memory"),
    ],
)
def test_a_query_stops_at_its_limits(query, sql, limit):
    with pytest.raises(OverLimit, match=f"{limit} limit"):
        query(sql, seconds=0.05 if limit == "time" else 30)
    assert query("SELECT count(*) FROM orders").values == ["4"]


def test_a_running_query_can_be_cancelled(query):
    threading.Timer(0.1, (cancel := threading.Event()).set).start()
    with pytest.raises(Cancelled):
        query(ENDLESS, cancel=cancel)


@pytest.mark.parametrize("tables", ["customers c LEFT JOIN orders o", "orders o RIGHT JOIN customers c"])
def test_a_row_without_a_match_is_not_counted_as_one(query, tables):
    with pytest.raises(QueryError, match=r"Name a column of o"):
        query(f"SELECT c.city, count(o.*) FROM {tables} ON o.customer_id = c.customer_id GROUP BY 1")
