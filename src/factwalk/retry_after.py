"""The HTTP header in which a busy server says when to come back."""

import re
import time
from email.utils import parsedate_to_datetime


def seconds_to_wait(header: str) -> float | None:
    """From a number of seconds or a date. None if the header is neither."""
    if re.fullmatch(r"[0-9]+(?:\.[0-9]+)?", header.strip()):
        return float(header)
    try:
        return max(parsedate_to_datetime(header).timestamp() - time.time(), 0)
    except ValueError:
        return None
