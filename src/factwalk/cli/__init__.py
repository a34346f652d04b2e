"""The command line."""

import atexit
import gc
import sys
from collections.abc import Sequence
from typing import NoReturn

from factwalk.errors import Cancelled

_OBJECTS_BETWEEN_COLLECTIONS = 20_000


def main(args: Sequence[str] | None = None) -> NoReturn:
    """Run one command and exit: 0 done, 1 a service failed, 2 bad input, 130 interrupted."""
    # Imports make many objects and no garbage. The collector would go through them often, and once more at
    # the end, which together is a quarter of a short command.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    state = {"debug": False}
    try:
        from factwalk.cli.app import app
        from factwalk.cli.display.streams import tolerate_any_text

        tolerate_any_text()
        app(args, prog_name="factwalk", obj=state)
    except KeyboardInterrupt:
        sys.exit(Cancelled.exit_status)
    except Exception as error:
        from factwalk.cli.display.failures import report
        from factwalk.cli.display.streams import drop_unwritable_output

        drop_unwritable_output()
        sys.exit(report(error, debug=state["debug"]))
    sys.exit(0)
