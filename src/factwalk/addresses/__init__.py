"""Turns an address, such as "films.graphml" or "local:REPO", into a graph or a model.

A new back end is one more line in `GRAPH_OPENERS` or `MODEL_OPENERS`, or an entry point named after its
scheme. Of the keywords `name`, `home` and `progress`, an opener is given those that it declares.
"""

import os
import re

Address = str | os.PathLike[str]
# At least two characters, so that a Windows drive is not a scheme.
_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+._-]+)(?::|$)")


def scheme_of(address: str) -> str | None:
    match = _SCHEME.match(address)
    return match[1].lower() if match else None
