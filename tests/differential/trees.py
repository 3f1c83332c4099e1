"""JSON values, changed by copying, so that cases can share what they have in common."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

Object = dict[str, Any]
Route = tuple[str | int, ...]

ABSENT: Any = object()


def encode(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def get(value: Any, route: Route) -> Any:
    for step in route:
        if isinstance(step, str) and isinstance(value, dict):
            value = value.get(step, ABSENT)
        elif isinstance(step, int) and isinstance(value, list) and step < len(value):
            value = value[step]
        else:
            return ABSENT
    return value


def put(value: Any, route: Route, new: Any) -> Any:
    """A copy with `new` at `route`, whose parent must exist. ABSENT removes what is there."""
    if not route:
        return new
    step, copy = route[0], value.copy()
    child = put(get(value, route[:1]), route[1:], new)
    if child is ABSENT:
        del copy[step]
    else:
        copy[step] = child
    return copy


def without(value: Any, *route: str | int) -> Any:
    return value if get(value, route) is ABSENT else put(value, route, ABSENT)


def items_at(value: Any, *route: str) -> list[Any]:
    found = get(value, route)
    return found if isinstance(found, list) else []


def text_at(value: Any, *route: str) -> str:
    found = get(value, route)
    return found if isinstance(found, str) else ""


def differences(left: Any, right: Any, route: Route = ()) -> Iterator[Route]:
    if isinstance(left, dict) and isinstance(right, dict):
        for key in left | right:
            yield from differences(left.get(key, ABSENT), right.get(key, ABSENT), (*route, key))
    elif isinstance(left, list) and isinstance(right, list) and len(left) == len(right):
        for index, item in enumerate(left):
            yield from differences(item, right[index], (*route, index))
    elif left != right or isinstance(left, bool) != isinstance(right, bool):
        yield route


def spell(route: Route) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in route).removeprefix(".")
