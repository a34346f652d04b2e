"""A client's own SQL, which needs no model and so does not wait for one."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

from factwalk.answering.tables import query_answer
from factwalk.server.failures import Json
from factwalk.server.served.graphs import ServedGraph

# Threads of their own, so that slow queries cannot take those that every other route needs.
_threads = ThreadPoolExecutor(4, "query")


async def run_query(graph: ServedGraph, sql: str, stop: threading.Event) -> Json:
    """The answer as JSON. Setting `stop`, or cancelling this call, ends the query."""
    try:
        work = _threads.submit(lambda: query_answer(sql, graph.current(), stop).to_json())
        return await asyncio.wrap_future(work)
    finally:
        stop.set()
