"""A dict whose costly entries are made when something first needs them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any


class LazyDict(dict[str, Any]):
    """Set `pending` to a function that gives the entries that are still missing."""

    __slots__ = ("pending",)

    pending: Callable[[], dict[str, Any]] | None

    def complete(self) -> None:
        if pending := getattr(self, "pending", None):
            for key, value in pending().items():
                dict.setdefault(self, key, value)
            self.pending = None

    def __missing__(self, key: str) -> Any:
        if key not in self:
            raise KeyError(key)
        return self[key]

    def get(self, key: str, default: Any = None) -> Any:
        if not dict.__contains__(self, key):
            self.complete()
        return dict.get(self, key, default)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (list(self.items()),)


def _completing(name: str) -> Callable[..., Any]:
    original = getattr(dict, name)

    def method(*arguments: Any, **keywords: Any) -> Any:
        for argument in arguments:
            if isinstance(argument, LazyDict):
                argument.complete()
        return original(*arguments, **keywords)

    return method


_OPERATORS = ("contains", "delitem", "eq", "ior", "iter", "len", "ne", "or", "repr", "reversed", "ror")
for _name in (
    "clear",
    "copy",
    "items",
    "keys",
    "pop",
    "popitem",
    "setdefault",
    "values",
    *(f"__{name}__" for name in _OPERATORS),
):
    setattr(LazyDict, _name, _completing(_name))
