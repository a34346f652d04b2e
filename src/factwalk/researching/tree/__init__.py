"""The question tree: look a question up, ask what else must be known, and roll the answers back up."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from factwalk.researching.tree.job import investigate
    from factwalk.researching.tree.views import report, view

__all__ = ["investigate", "report", "view"]


def __getattr__(name: str) -> Any:
    # On first use, since these import modules that import this package's records.
    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{'job' if name == 'investigate' else 'views'}"), name)
