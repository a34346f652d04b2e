"""A step's output as JSON, and back as the type that its function declares."""

from collections.abc import Callable, Sequence
from functools import reduce
from operator import or_
from types import UnionType
from typing import (
    Annotated,
    Any,
    Union,
    get_args,
    get_origin,
    get_type_hints,
)

from factwalk.errors import InputError
from factwalk.tasks.run_graph.values import from_json, to_json
from factwalk.tasks.shapes import adapter_for, problems


class OutputType:
    def __init__(self, name: str, function: Callable[..., Any], each: bool) -> None:
        """With `each`, the function gives one item of the output."""
        self._name, self._function, self._each = name, function, each
        self._adapters: dict[tuple[str, ...] | None, Any] = {}

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_adapters": {}}

    def _adapter(self, fields: tuple[str, ...] | None = None) -> Any:
        """For an output, or for an item of the list at its `fields`. None if the type says too little."""
        if fields not in self._adapters:
            try:
                kind = self._declared() if fields is None else self._item_type(fields)
            except NameError as error:
                raise InputError(
                    f"The step {self._name} has a type that its module lacks: {error}."
                ) from None
            self._adapters[fields] = None if kind in (Any, object, list, dict) else adapter_for(kind)
        return self._adapters[fields]

    def _declared(self) -> Any:
        kind = getattr(self._function, "__annotations__", {}).get("return", Any)
        return (
            get_type_hints(self._function, include_extras=True)["return"] if isinstance(kind, str) else kind
        )

    def _item_type(self, fields: tuple[str, ...]) -> Any:
        kind = self._declared()
        if self._each:
            return kind
        kind = get_args(kind)[0] if get_origin(kind) is Annotated else kind
        for name in fields:
            if hasattr(kind, "model_fields"):
                kind = kind.model_fields[name].annotation
            else:
                kind = get_args(kind)[-1] if get_args(kind) else get_type_hints(kind).get(name, Any)
        if get_origin(kind) in (Union, UnionType):
            kind = next(filter(get_args, get_args(kind)), Any)
        return reduce(or_, [part for part in get_args(kind) if part is not ...] or [Any])

    def dump(self, value: object) -> str:
        """An output as JSON, from which `load` is sure to make one of the declared type."""
        from pydantic import ValidationError

        if (adapter := self._adapter()) is None:
            return to_json(value, f"Unless it declares its type, what the step {self._name} returns")
        try:
            text: str = adapter.dump_json(adapter.validate_python(value), round_trip=True).decode()
            adapter.validate_json(text, by_name=True)
        except ValidationError as error:
            raise InputError(f"The step {self._name} did not return its type: {problems(error)}.") from None
        return text

    def load(self, text: str) -> Any:
        return self._load(self._adapter(), text)

    def load_all(self, stored: str | list[str]) -> Any:
        """The whole output, which with `each` is stored item by item."""
        return self.load(stored) if isinstance(stored, str) else [self.load(text) for text in stored]

    def load_item(self, fields: Sequence[str], text: str) -> Any:
        return self._load(self._adapter(tuple(fields)), text)

    def _load(self, adapter: Any, text: str) -> Any:
        from pydantic import ValidationError

        try:
            return from_json(text) if adapter is None else adapter.validate_json(text, by_name=True)
        except ValidationError as error:
            raise InputError(
                f"The run holds an output of {self._name} that no longer has its type ({problems(error)}). "
                "Give the step a new version, so that it is done again."
            ) from None
