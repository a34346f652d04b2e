"""Why a query cannot be answered."""

from factwalk.errors import InputError


class QueryError(InputError):
    """The text is not one SELECT that SQLite can run."""


class _BadName(QueryError):
    """`name` is spelled as in the query."""

    def __init__(self, message: str, name: str = "") -> None:
        super().__init__(message)
        self.name = name


class UnknownTable(_BadName):
    """The view has no such table."""


class UnknownColumn(_BadName):
    """No table that the query names at this place has such a column."""


class AmbiguousColumn(_BadName):
    """Several of the query's tables have a column of this name."""


class OverLimit(QueryError):
    """The query needs more time, memory or rows than it may have."""
