from contextlib import ExitStack

import pytest

from factwalk import open_graph
from factwalk.answering.tables import query_answer

CUSTOMERS = """\
Customer ID,First Name,Last Name,City,Active
10,Ann,Lee,Évry,true
2,Bo,Kim,Lyon,false
9,Cy,Roe,Lyon,true
4,Di,Fox,,true
"""
ORDERS = """\
Order ID,Customer ID,Placed,Shipped,Unit Price,Qty,Group
1,10,2025-01-31T10:00:00,2025-02-02T10:00:00,0.10 €,1,a
2,10,2025-02-01T00:00:00,,0.20 €,1,b
3,2,2024-12-01T09:00:00,,5.00 €,3,b
4,9,2025-03-31T09:00:00,,n/a,7,b
"""


@pytest.fixture
def graph_of(tmp_path):
    """Opens files, given by their names and texts, as one graph."""
    with ExitStack() as stack:

        def opened(files):
            (folder := tmp_path / "files").mkdir()
            for name, text in files.items():
                (folder / name).write_text(text, "utf-8")
            return stack.enter_context(open_graph(folder))

        yield opened


@pytest.fixture(scope="package")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    (folder / "customers.csv").write_text(CUSTOMERS, "utf-8")
    (folder / "orders.csv").write_text(ORDERS, "utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FACTWALK_HOME", str(tmp_path_factory.mktemp("home")))
        graph = open_graph(folder)
    with graph:
        yield graph


@pytest.fixture
def query(shop):
    return lambda sql, graph=shop, **limits: query_answer(sql, graph, **limits)
