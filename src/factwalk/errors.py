"""Errors, sorted by whose fault they are. Each message names the cause and what to do."""


class FactwalkError(Exception):
    """Anything that factwalk raises on purpose."""

    exit_status = 1


class InputError(FactwalkError):
    """The caller's question, file, flag or setting cannot be used."""

    exit_status = 2


class ServiceError(FactwalkError):
    """A model, a database, the network or the disk failed."""


class InvalidReply(ServiceError):
    """A model kept replying in a form that cannot be used."""


class Cancelled(FactwalkError):
    """The caller stopped the work."""

    exit_status = 130


def described(error: BaseException) -> str:
    """Its message, after its type unless factwalk raised it on purpose."""
    if isinstance(error, FactwalkError):
        return str(error)
    return f"{type(error).__name__}: {error}".removesuffix(": ")
