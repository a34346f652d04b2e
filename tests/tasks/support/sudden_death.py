"""Kills the process in the middle of its SQL."""

import os
import signal
import sqlite3
from collections.abc import Callable
from itertools import count


def die_after(statements: int, is_armed: Callable[[], object]) -> None:
    """Only statements that run while `is_armed()` count, on connections opened from now on."""
    connect, countdown = sqlite3.connect, count(statements, -1)

    def trace(sql):
        if is_armed() and next(countdown) == 0:
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))

    def traced(*args, **options):
        db = connect(*args, **options)
        db.set_trace_callback(trace)
        return db

    sqlite3.connect = traced
