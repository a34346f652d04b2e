"""What an agent can call, and what its model is told of each."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from functools import partial
from typing import Annotated, Any, get_type_hints

from factwalk.errors import Cancelled, InputError, ServiceError, described
from factwalk.models.base import Model
from factwalk.tasks.loops import Caller
from factwalk.tasks.run_graph.values import as_text
from factwalk.tasks.shapes import ReplyShape, closed, outline_of
from factwalk.tasks.workers.traces import OpenCall

# Pydantic keeps names such as `_id` and `schema` for itself.
_FIELD = "argument_"


class Tool(ABC):
    def __init__(self, name: str, purpose: str, schema: Mapping[str, Any]) -> None:
        """`schema` is that of the arguments, as one object."""
        self.name = name
        self.schema = closed({"type": "object", "properties": {}, **schema})
        self.outline = outline_of(self.schema)
        self.line = f"- {name} {self.outline}: {' '.join(purpose.split())}".removesuffix(": ")

    @abstractmethod
    async def call(self, arguments: dict[str, Any], model: Model, caller: Caller) -> object:
        """`model` is the agent's. Whatever takes time goes through `caller`."""

    async def use(self, arguments: dict[str, Any], model: Model, caller: Caller) -> str:
        """What came of a call. A mistake is for the model to put right, and an outage is not."""
        entry = OpenCall("tool", self.name, arguments)
        if entry.known:
            return str(entry.value)
        try:
            with entry.inside():
                result = as_text(await self.call(arguments, model, caller))
        except BaseException as error:
            if isinstance(error, Cancelled | ServiceError) or not isinstance(error, Exception):
                entry.fail(error)
                raise
            entry.end(result := f"It failed. {described(error)}", "", described(error))
        else:
            entry.end(result, result)
        return result


class FunctionTool(Tool):
    """A function, whose name, docstring and typed parameters are what the model is told."""

    def __init__(self, function: Callable[..., Any]) -> None:
        from pydantic import Field, PydanticUserError, create_model

        self._function = function
        inner, given = (function.func, function.keywords) if isinstance(function, partial) else (function, {})
        name: str = getattr(function, "__name__", getattr(inner, "__name__", type(inner).__name__))
        hints = get_type_hints(inner, include_extras=True) if inspect.isroutine(inner) else {}
        fields: dict[str, Any] = {}
        for parameter in inspect.signature(function).parameters.values():
            if parameter.name in given:
                continue
            named = parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
            if not named or parameter.annotation is parameter.empty:
                raise InputError(f"The tool {name} needs a name and a type for {parameter.name}.")
            default = ... if parameter.default is parameter.empty else parameter.default
            kind = hints.get(parameter.name, parameter.annotation)
            fields[_FIELD + parameter.name] = (Annotated[kind, Field(alias=parameter.name)], default)
        try:
            self._arguments = ReplyShape(create_model(name, **fields))
        except (PydanticUserError, InputError) as error:
            raise InputError(
                f"The parameters of the tool {name} must be types that JSON can hold."
            ) from error
        super().__init__(name, inspect.getdoc(inner) or "", self._arguments.schema)

    def __reduce__(self) -> tuple[Any, ...]:
        return FunctionTool, (self._function,)

    async def call(self, arguments: dict[str, Any], model: Model, caller: Caller) -> object:
        given = {field.removeprefix(_FIELD): value for field, value in self._arguments.read(arguments)}
        return await caller(partial(self._function, **given))


class InvokedTool(Tool):
    """Anything with the shape of LangChain's tools: a name, a description, a schema, and `invoke`."""

    def __init__(self, tool: Any) -> None:
        self._tool = tool
        schema: Any = getattr(tool, "args_schema", None)
        # This one leaves out the arguments that the program supplies.
        schema = schema and getattr(tool, "tool_call_schema", schema)
        if hasattr(schema, "model_json_schema"):
            schema = schema.model_json_schema()
        if not isinstance(schema, Mapping):
            fields = dict(getattr(tool, "args", {}))
            schema = {
                "properties": fields,
                "required": [key for key in fields if "default" not in fields[key]],
            }
        super().__init__(tool.name, getattr(tool, "description", "") or "", schema)

    @staticmethod
    def fits(tool: object) -> bool:
        invoked = hasattr(tool, "invoke") or hasattr(tool, "ainvoke")
        return invoked and isinstance(getattr(tool, "name", None), str)

    async def call(self, arguments: dict[str, Any], model: Model, caller: Caller) -> object:
        # Every tool of LangChain's can be awaited, but not every one can be called plainly.
        return await caller(partial(getattr(self._tool, "ainvoke", None) or self._tool.invoke, arguments))
