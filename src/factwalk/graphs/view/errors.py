"""Why a query cannot be answered."""

from factwalk.errors import InputError


class QueryError(InputError):
    """The text is not one SELECT that SQLite can run."""


class UnknownName(QueryError):
    """`name` is spelled as in the query. `qualifier` is what stood before its dot, if anything."""

    def __init__(self, message: str, name: str = "", qualifier: str = "") -> None:
        super().__init__(message)
        self.name, self.qualifier = name, qualifier


class UnknownTable(UnknownName):
    """The view has no such table."""


class UnknownColumn(UnknownName):
    """No table that the query names at this place has such a column."""


class AmbiguousColumn(QueryError):
    """Several of the query's tables have a column of this `name`."""

    def __init__(self, message: str, name: str = "") -> None:
        super().__init__(message)
        self.name = name


class OverLimit(QueryError):
    """The query needs more time, memory or rows than it may have."""
