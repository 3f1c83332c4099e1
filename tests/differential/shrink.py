"""Smaller cases to try. Each is yielded, and is sent back whether it still shows the disagreement."""

from __future__ import annotations

from collections.abc import Generator
from typing import Any

from .trees import ABSENT, Object, Route, differences, get, put

Attempts = Generator[Object, bool, Object]

_KEPT = {("apiVersion",), ("kind",), ("metadata",), ("metadata", "name")}


def shrink_create(obj: Object, route: Route = ()) -> Attempts:
    """Removes what it can of the value at `route`, large parts first, and then looks inside the rest."""
    value = get(obj, route)
    if not isinstance(value, dict | list):
        return obj
    steps: list[Any] = list(value) if isinstance(value, dict) else list(range(len(value)))
    removable = [step for step in steps if (*route, step) not in _KEPT]
    removed: set[Any] = set()
    pending = [removable] if removable else []
    for _ in range(40):
        if not pending:
            break
        part = pending.pop(0)
        gone = removed | set(part)
        kept = [step for step in steps if step not in gone]
        smaller = put(obj, route, {k: value[k] for k in kept} if isinstance(value, dict) else [value[i] for i in kept])
        if (yield smaller):
            obj, removed = smaller, gone
        elif len(part) > 1:
            pending += [[step] for step in part] if len(part) < 5 else [part[len(part) // 2 :], part[: len(part) // 2]]
    value = get(obj, route)
    for step in list(value)[:8] if isinstance(value, dict) else range(min(len(value), 8)):
        obj = yield from shrink_create(obj, (*route, step))
    return obj


def shrink_update(obj: Object, previous: Object) -> Attempts:
    """Undoes each change that it can, and shrinks what was added."""
    for route in list(differences(obj, previous)):
        undone = put(obj, route, get(previous, route))
        if (yield undone):
            obj = undone
        elif get(previous, route) is ABSENT:
            obj = yield from shrink_create(obj, route)
    return obj
