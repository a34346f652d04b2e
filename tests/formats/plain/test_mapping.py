"""Which columns become keys, names and edges."""

import pytest

from factwalk.errors import InputError
from factwalk.graphs.records import FactRecord, NodeRecord

CUSTOMERS = "Customer ID,Name,City\n1,Ada,Lyon\n2,Bo,Paris\n3,Cy,Lyon\n"
ORDERS = "order_id,CustomerID,Quantity,Amount\n1,3,1,620.5\n2,1,2,80\n3,1,3,40\n"


def test_a_row_is_a_node_and_a_column_of_keys_is_edges(files):
    records = files.records(*files.tables(orders=ORDERS, customers=CUSTOMERS))
    nodes = {(r.types, r.ref.id): r.ref for r in records if isinstance(r, NodeRecord)}
    assert len(set(nodes.values())) == 6
    first = [r for r in records if isinstance(r, FactRecord) and r.subject == nodes[("order",), "1"]]
    assert [r.relation for r in first] == ["order id", "customer", "quantity", "amount"]
    assert first[1].object == nodes[("customer",), "3"]
    assert [r.object.kind for r in (first[0], *first[2:])] == ["text", "number", "number"]
    assert not files.notices


PEOPLE = "id,name,email\n1,Ada,a@x.org\n2,Bo,b@x.org\n3,Cy,c@x.org\n"


@pytest.mark.parametrize(
    ("column", "cells", "edges"),
    [
        ("customer", ["1", "3"], [("customer", "1"), ("customer", "3")]),
        ("cust_no", ["1.0", ""], [("cust", "1")]),
        ("customerid", ["2", "2"], [("customer", "2"), ("customer", "2")]),
        ("billing customer id", ["2", "n/a"], [("billing customer", "2")]),
        ("placed by", ["2", "1"], [("placed by", "2"), ("placed by", "1")]),
        ("who", ["ADA", "Bo"], [("who", "1"), ("who", "2")]),
        ("contact", ["c@x.org", "c@x.org"], [("contact", "3"), ("contact", "3")]),
        ("guests", ["Ada; Bo", "Cy"], [("guests", "1"), ("guests", "2"), ("guests", "3")]),
        ("customer id", ["1", "9"], [("customer", "1"), ("customer", "9")]),
        ("quantity", ["1", "3"], []),
        ("customers", ["1", "3"], []),
        ("customer rating", ["1", "3"], []),
        ("buyer", ["1", "3"], [("buyer", "1"), ("buyer", "3")]),
        ("cat", ["Ada", "Tom"], []),
    ],
)
def test_what_refers_to_another_table(files, column, cells, edges):
    orders = f"id,{column},price\n" + "".join(f"o{n},{cell},5\n" for n, cell in enumerate(cells))
    assert [edge[1:] for edge in files.edges(*files.tables(customers=PEOPLE, orders=orders))] == edges


def test_a_table_may_refer_to_itself(files):
    staff = "id,first name,last name,manager_id,mentor\n1,Ada,King,,\n2,Bo,Li,1,Cy Li\n3,Cy,Li,1,Ada King\n"
    (path,) = files.tables(employees=staff)
    assert files.edges(path) == [
        ("2", "manager", "1"),
        ("2", "mentor", "3"),
        ("3", "manager", "1"),
        ("3", "mentor", "1"),
    ]
    assert files.values("name", path)[0] == ("Ada King", "text")


def test_an_id_without_its_table_is_no_edge(files):
    paths = files.tables(customers=PEOPLE, orders="id,customer id,store id\n8,1,2\n")
    assert files.edges(*paths) == [("8", "customer", "1")]


def test_a_role_goes_to_the_table_of_people(files):
    paths = files.tables(
        employees="id,name,ReportsTo\n1,Ada,2\n2,Bo,NULL\n",
        teams="id,name,manager_id\n1,Red,2\n2,Blue,2\n",
        products="id,name\n1,Desk\n2,Lamp\n",
    )
    files.records(*paths)
    links = {c.relation: c.refers_to for m in files.mappings.values() for c in m.columns if c.refers_to}
    assert links == {"reports to": "employees.id", "manager": "employees.id"}


def test_unnamed_sheets_take_their_types_from_their_columns(files):
    sheets = {"Sheet1": [["id", "name"], [1, "Ada"]], "Sheet2": [["order id", "customer id"], [7, 1]]}
    assert files.types(files.workbook(sheets)) == {"1": ("customer",), "7": ("order",)}


def test_any_unique_column_serves_one_that_is_named_after_its_table(files):
    paths = files.tables(cities="name,country\nWindhoek,NA\n", countries="iso,name\nNA,Namibia\nNO,Norway\n")
    assert files.edges(*paths) == [("Windhoek", "country", "Namibia")]


def test_two_columns_called_name_link_towards_the_unique_one(files):
    paths = files.tables(members="name,city\nAda,Lyon\nBo,Nice\n", fees="name,amount\nAda,5\nAda,6\nBo,5\n")
    assert files.edges(*paths) == [
        ("fee 1", "member", "Ada"),
        ("fee 2", "member", "Ada"),
        ("fee 3", "member", "Bo"),
    ]


def test_tables_with_the_same_key_link_one_way_and_parts_of_one_table_not_at_all(files):
    paths = files.tables(products="sku,name\nA,Desk\nB,Lamp\n", stock="sku,count\nA,4\nB,0\n")
    assert [edge[1:] for edge in files.edges(*paths)] == [("product", "A"), ("product", "B")]
    assert not files.edges(*files.tables(orders_2024=ORDERS, orders_2025=ORDERS.replace("80", "81")))


def test_a_junction_table_keeps_equal_rows_apart(files):
    paths = files.tables(customers=CUSTOMERS, visits="customer_id,fee\n1,5\n1,5\n")
    assert files.edges(*paths) == [("visit 1", "customer", "1"), ("visit 2", "customer", "1")]


def test_na_is_a_key_and_zeros_count(files):
    paths = files.tables(
        countries="code,name\nNA,Namibia\nNO,Norway\n",
        agents="id,country,zip,card\n007,NA,01067,12345678901234567\n7,NO,10115,12345678901234568\n",
    )
    assert files.edges(*paths) == [("007", "country", "NA"), ("7", "country", "NO")]
    assert files.values("zip", *paths) == [("01067", "text"), ("10115", "text")]
    assert files.values("card", *paths)[1] == ("12345678901234568", "text")


def test_a_namesake_is_not_guessed(files):
    paths = files.tables(customers="id,name\n1,Ada\n2,Ada\n3,Bo\n", orders="id,customer\n8,Ada\n9,Bo\n")
    assert files.edges(*paths) == [("8", "customer", "Ada"), ("9", "customer", "3")]


@pytest.mark.parametrize(
    ("tables", "notice"),
    [
        ({"a": "id,price\n1,5\n2,6\n2,7\n3,8\n"}, "line 4: the key '2' under 'id' is used again"),
        (
            {"customers": CUSTOMERS, "orders": "id,customer id\n1,C1\n"},
            "no value under 'customer id' is found",
        ),
        ({"cats": PEOPLE, "dogs": PEOPLE, "toys": "id,owner\n1,2\n"}, "give --map 'toys.owner=cats'"),
        ({"a": "id,city\n1,Lyon\n2,Lyon\n3,Lyón\n"}, "'Lyon' and 'Lyón' under 'city' count as two"),
        ({"a": "id,port\n1,Cork\n2,CORK\n3,Hull\n4,Kiel\n5,Oban\n"}, "'CORK' and 'Cork' under 'port'"),
        ({"a": "id,date\n1,45750\n"}, "give --map 'a.date=date'"),
    ],
)
def test_doubts_are_told(files, tables, notice):
    files.records(*files.tables(**tables))
    assert [notice in told for told in files.notices] == [True]


@pytest.mark.parametrize(
    ("table", "content", "type", "name"),
    [
        ("Companies 2025 (copy)", "id,Company Name\n1,Acme\n", "company", "company name"),
        ("export", "product_id,title,price\n1,Desk,5\n", "product", "title"),
        ("order_items", "id,product name\n1,Desk\n", "order item", None),
        ("staff", "employee no,title,employee\n1,Chef,Ada\n", "employee", "employee"),
        ("Sheet1", "country,population\nPeru,34\n", "country", None),
    ],
)
def test_types_and_names(files, table, content, type, name):
    files.records(*files.tables(**{table: content}))
    [mapping] = files.mappings.values()
    assert (mapping.type, next((c.column for c in mapping.columns if c.is_name), None)) == (type, name)


def test_rules_override_each_choice(files):
    paths = files.tables(
        customers=CUSTOMERS, orders="id,x,day,secret,Size\n1,2,45750,s,12\n", notes="id\n1\n"
    )
    files.give(
        "Orders.x=customers; orders.DAY=date; orders.secret=skip; orders.size=text; orders=type:sale;"
        "customers.csv.city=name; customers.name=key; notes=skip"
    )
    facts = files.facts(*paths)
    assert [fact for fact in facts if fact[0] == "1"] == [
        ("1", "id", ("1", "text")),
        ("1", "x", "Bo"),
        ("1", "day", ("2025-04-03", "date")),
        ("1", "size", ("12", "text")),
    ]
    assert ("Bo", "name", ("Paris", "text")) in facts
    assert files.types(*paths)["1"] == ("sale",)


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("order.amount=text", "names no table. There are: orders"),
        ("orders.amont=text", "names no column here. There are: order id, customer id"),
        ("orders.amount=txet", "a column can be key, name"),
        ("orders.amount=orders.nothing", "write orders.COLUMN with one of"),
        ("orders=everything", "a table can be given as"),
        ("orders.amount=date", "line 2: '620.5' under 'amount' is not a date"),
        ("orders=skip", "nothing is left"),
        ("orders", "is not a rule"),
    ],
)
def test_a_wrong_rule_is_refused(files, rule, message):
    with pytest.raises(InputError, match=message):
        files.give(rule)
        files.records(*files.tables(orders=ORDERS))
