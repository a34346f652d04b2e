"""Plain tables: a row is a node, a column is a relation, and a column of another table's keys is edges."""
