"""Any graph as tables, and SQL over them.

    with graph.snapshot() as snapshot:
        view = TableView(snapshot)
        result = view.run("SELECT city, sum(amount) FROM orders GROUP BY city")

| to get | use |
| --- | --- |
| tables, columns, keys, links | `view.schema`: see `Schema`, `Table` and `Column` |
| values of a column | `view.samples(column)` |
| the cells that hold a term or a text | `view.holders(wanted)` |
| a tree | `parse(sql)`, and `sql_of(tree)` for the way back |
| a tree with its names settled | `view.resolve(sql_or_tree)`; raises `UnknownTable`, `UnknownColumn`… |
| what a settled node stands for | `column_of(node)`, `source_of(node)`, `sources_of(select)` |
| a settled node of your own | `reference(source, source.output(name))` |
| rows alone, cheaply | `view.run(sql_or_tree)`: `.rows`, or `.texts` as an answer spells them |
| the query in plain words | `reading(statement)` |
| an answer with evidence | `factwalk.answering.tables.table_answer(view, result, question)` |
| another reading, without evidence | `factwalk.answering.tables.alternative(result)` |

In a derived table, a relation that ends in nodes gives two columns: `spouse` has the node's name, and its
`twin`, `spouse_id`, has the id and the `link`. A relation's own table has `subject` and `object` likewise.

Every fault of a query is a `QueryError`. A query runs as written: `7/2` is 3, and `LIMIT 1` drops ties.
"""

from factwalk.graphs.view.cells import Cell
from factwalk.graphs.view.errors import (
    AmbiguousColumn,
    OverLimit,
    QueryError,
    UnknownColumn,
    UnknownTable,
)
from factwalk.graphs.view.holders import Holder
from factwalk.graphs.view.names import (
    CheckedStatement,
    RowSource,
    column_of,
    conjuncts,
    own_nodes,
    parse,
    reference,
    source_of,
    sources_of,
    sql_of,
)
from factwalk.graphs.view.row_keys import is_aggregate, is_grouped
from factwalk.graphs.view.schema import Column, Schema, Table
from factwalk.graphs.view.sentence import reading
from factwalk.graphs.view.view import Rows, TableView

__all__ = [
    "AmbiguousColumn",
    "Cell",
    "CheckedStatement",
    "Column",
    "Holder",
    "OverLimit",
    "QueryError",
    "RowSource",
    "Rows",
    "Schema",
    "Table",
    "TableView",
    "UnknownColumn",
    "UnknownTable",
    "column_of",
    "conjuncts",
    "is_aggregate",
    "is_grouped",
    "own_nodes",
    "parse",
    "reading",
    "reference",
    "source_of",
    "sources_of",
    "sql_of",
]
