"""Compiles `Nodes` to SQL."""

from typing import assert_never

from factwalk.graphs.store.schema import KIND_CODES, NODE, NODE_ROW
from factwalk.graphs.terms import Literal
from factwalk.tasks.run_graph.query import Condition, Equals, Has, LinkedWith, NeighbourTest, Nodes, Unvisited
from factwalk.tasks.run_graph.values import is_note

# The id of the node in row {0}.
NODE_ID = "(SELECT coalesce(x.scoped_id, t.text) FROM terms t CROSS JOIN nodes x USING (id) WHERE t.id = {0})"


def ends(incoming: bool) -> tuple[str, str]:
    """The columns of a fact at the near and the far end of a step."""
    return ("object", "subject") if incoming else ("subject", "object")


class Selection:
    """The parts of a statement about `query`, in which a candidate's row is `c.node`.

    `task` is the one that `unvisited()` means.
    """

    def __init__(self, query: Nodes, task: str) -> None:
        self.query, self.task = query, task
        self.parameters: dict[str, object] = {}
        self._aliases = 0
        self.candidates = self._candidates()
        self.test = self._test(query, "c.node")
        self.sort, self.tie = "c.node", "''"
        if query.order is not None:
            self.sort, self.tie = self._sort_value(query.order), NODE_ID.format("c.node")
        self.direction = "DESC" if query.descending else "ASC"

    def _bind(self, value: object) -> str:
        name = f"p{len(self.parameters)}"
        self.parameters[name] = value
        return f":{name}"

    def _relation(self, key: str) -> str:
        return f"(SELECT id FROM relations WHERE key = {self._bind(key)})"

    def _candidates(self) -> str:
        """The narrowest index that holds every match, as a subquery with the column `node`."""
        for kind in (LinkedWith, Equals):
            for condition in self.query.conditions:
                if isinstance(condition, LinkedWith | Equals) and isinstance(condition, kind):
                    return f"(SELECT DISTINCT node FROM ({self._holders(condition)}))"
        if self.query.type is not None:
            return f"(SELECT node FROM node_types WHERE type = {self._bind(self.query.type)})"
        return "(SELECT id AS node FROM nodes)"

    def _holders(self, condition: LinkedWith | Equals) -> str:
        if isinstance(condition, LinkedWith):
            near, far = ends(condition.incoming)
            return f"""SELECT f.{near} AS node FROM facts f CROSS JOIN nodes n ON n.id = f.{near}
                WHERE f.{far} = ({NODE_ROW.format(self._bind(condition.other))})
                AND f.relation = {self._relation(condition.relation)}"""
        if isinstance(value := condition.value, Literal):
            return f"""SELECT subject AS node FROM facts WHERE relation = {self._relation(condition.key)}
                AND object = (SELECT id FROM terms WHERE text = {self._bind(value.text)}
                    AND kind = {KIND_CODES[value.kind]} AND scope = 0)"""
        text = self._bind(value)
        return f"""SELECT node FROM notes WHERE key = {self._bind(condition.key)}
            AND substr(value, 1, 64) = substr({text}, 1, 64) AND value = {text}"""

    def _test(self, query: Nodes, node: str) -> str:
        tests = [self._condition(condition, node) for condition in query.conditions]
        if query.type is not None:
            type = self._bind(query.type)
            tests.insert(0, f"EXISTS (SELECT 1 FROM node_types WHERE node = {node} AND type = {type})")
        return " AND ".join(tests) or "1"

    def _condition(self, condition: Condition, node: str) -> str:
        match condition:
            case Has(key, wanted):
                rows = (
                    f"notes WHERE node = {node} AND key = {self._bind(key)}"
                    if is_note(key)
                    else f"facts WHERE subject = {node} AND relation = {self._relation(key)}"
                )
                return f"{'' if wanted else 'NOT '}EXISTS (SELECT 1 FROM {rows})"
            case Equals() | LinkedWith():
                return f"EXISTS (SELECT 1 FROM ({self._holders(condition)}) h WHERE h.node = {node})"
            case Unvisited(task):
                return f"""NOT EXISTS (SELECT 1 FROM units
                    WHERE task = {self._bind(task or self.task)} AND key = {NODE_ID.format(node)})"""
            case NeighbourTest():
                return self._neighbours(condition, node)
        assert_never(condition)

    def _neighbours(self, condition: NeighbourTest, node: str) -> str:
        self._aliases += 1
        edge = f"e{self._aliases}"
        near, far = (f"{edge}.{column}" for column in ends(condition.incoming))
        # Work goes oldest first, so what is still lacking under a hub is soonest found from its newest end.
        return f"""(SELECT 1 FROM facts {edge}
            WHERE {near} = {node} AND {edge}.relation = {self._relation(condition.relation)}
            AND EXISTS (SELECT 1 FROM nodes WHERE id = {far})
            AND {"" if condition.matching else "NOT"} ({self._test(condition.others, far)})
            ORDER BY {far} {"ASC" if condition.wanted else "DESC"} LIMIT 1
        ) IS {"NOT NULL" if condition.wanted else "NULL"}"""

    def _sort_value(self, key: str) -> str:
        if is_note(key):
            value = (
                f"SELECT json_extract(value, '$') FROM notes WHERE node = c.node AND key = {self._bind(key)}"
            )
        else:
            value = f"""SELECT min(coalesce(v.magnitude, v.text)) FROM facts f
                CROSS JOIN terms v ON v.id = f.object AND v.kind != {NODE}
                WHERE f.subject = c.node AND f.relation = {self._relation(key)}"""
        return f"coalesce(({value}), -1e999)"
