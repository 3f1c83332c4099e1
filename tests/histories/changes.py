"""Random manifests and patches, of the sorts that a merge can get wrong."""

from __future__ import annotations

import random
import re
from collections.abc import Iterator
from typing import Any

from tests.differential.catalog import Resource
from tests.differential.mutator import Mutator
from tests.differential.trees import ABSENT, Object, Route, encode, get, put, without

_MERGE_KEYS = ("mountPath", "containerPort", "port", "uid", "ip", "topologyKey", "name", "type")
_SERVER_METADATA = ("uid", "resourceVersion", "creationTimestamp", "generation", "managedFields")


def places(value: Any, route: Route = ()) -> Iterator[tuple[Route, Any]]:
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for step, child in children:
        if step != "managedFields" and (route or step not in ("apiVersion", "kind")):
            yield (*route, step), child
            yield from places(child, (*route, step))


def pointer(route: Route) -> str:
    return "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in route)


def merge_key(items: Any) -> str | None:
    """A guess. A wrong one makes a malformed patch, which is wanted too."""
    if not isinstance(items, list) or not items or not all(isinstance(item, dict) for item in items):
        return None
    return next((key for key in _MERGE_KEYS if all(isinstance(item.get(key), str | int) for item in items)), None)


def as_manifest(live: Object) -> Object:
    for key in _SERVER_METADATA:
        live = without(live, "metadata", key)
    live = without(live, "metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration")
    return without(live, "status")


class Changes:
    def __init__(self, rng: random.Random, mutator: Mutator) -> None:
        self._rng, self._mutator = rng, mutator

    def _chance(self, probability: float) -> bool:
        return self._rng.random() < probability

    def edited(self, resource: Resource, obj: Object, edits: int) -> Object:
        for _ in range(edits):
            obj = self._mutator.mutate(resource, obj, update=True) if self._chance(0.35) else self._rearranged(obj)
        return obj

    def _rearranged(self, obj: Object) -> Object:
        rng, roll = self._rng, self._rng.random()
        everywhere = [place for place in places(obj) if place[0] not in (("metadata",), ("metadata", "name"))]
        lists = [(route, value) for route, value in everywhere if isinstance(value, list) and value]
        if roll < 0.15 or not everywhere:
            field = rng.choice(("labels", "annotations", "finalizers"))
            name = f"example.com/{rng.choice('abcd')}"
            current = get(obj, ("metadata", field))
            if field == "finalizers":
                return put(obj, ("metadata", field), [*current, name] if isinstance(current, list) else [name])
            return put(
                obj, ("metadata", field), (current if isinstance(current, dict) else {}) | {name: rng.choice("xy")}
            )
        if roll < 0.5 and lists:
            route, items = rng.choice(lists)
            item, at = rng.choice(items), rng.randint(0, len(items))
            if self._chance(0.3):
                return put(obj, route, rng.sample(items, len(items)))
            if self._chance(0.8):
                item = self._renamed(item)
            return put(obj, route, [*items[:at], item, *items[at + self._chance(0.3) :]])
        route, value = rng.choice(everywhere)
        if roll < 0.75:
            return put(obj, route, ABSENT)
        if roll < 0.85:
            return put(obj, route, type(value)() if isinstance(value, dict | list) and self._chance(0.4) else None)
        return put(obj, route, self._renamed(value))

    def _renamed(self, value: Any) -> Any:
        if isinstance(value, bool):
            return not value
        if isinstance(value, int | str):
            return value + (1 if isinstance(value, int) else self._rng.choice("abc"))
        if isinstance(value, dict):
            return value | {
                key: self._renamed(value[key]) for key in _MERGE_KEYS[:-1] if key in value and self._chance(0.9)
            }
        return value

    def part_of(self, value: Any) -> Any:
        """What a second manager might apply: a few fields, with the keys of their list items."""
        if isinstance(value, list) and merge_key(value):
            return [self.part_of(item) for item in value if self._chance(0.6)]
        if not isinstance(value, dict):
            return value
        always = (*_MERGE_KEYS, "protocol", "apiVersion", "kind", "metadata", "spec")
        return {key: self.part_of(item) for key, item in value.items() if key in always or self._chance(0.5)}

    def json_patch(self, live: Object, wanted: Object) -> list[Object]:
        patch = list(_json_operations(live, wanted, ()))
        if self._chance(0.3):
            (source, value), (target, _) = self._rng.choices(list(places(live)), k=2)
            last = self._rng.choice((source[-1], source[-1], "-", -1, 99, "x"))
            odd = self._rng.choice(
                [
                    {"op": "test", "path": pointer(source), "value": value if self._chance(0.7) else None},
                    {"op": self._rng.choice(("copy", "move")), "from": pointer(source), "path": pointer(target)},
                    {
                        "op": self._rng.choice(("add", "replace", "remove")),
                        "path": pointer((*source[:-1], last)),
                        "value": value,
                    },
                    {"op": self._rng.choice(("add", "insert")), "path": pointer((*source, "a", "b"))},
                ]
            )
            names_object = {"/metadata", *(f"/metadata/{key}" for key in ("name", "namespace", *_SERVER_METADATA))}
            # The server tests the text of a value, in which it has escaped some characters.
            if odd["op"] == "test" and re.search(r"[<>&\u2028\u2029]", encode(value)):
                return patch
            if odd["op"] == "test" or names_object.isdisjoint((odd["path"], odd.get("from"))):
                patch.insert(0, odd)
        return patch

    def merge_patch(self, live: Object, wanted: Object, strategic: bool) -> Object:
        patch: Object = dict.fromkeys(live.keys() - wanted.keys())
        for key, value in wanted.items():
            before = live.get(key, ABSENT)
            if before == value:
                continue
            if isinstance(before, dict) and isinstance(value, dict):
                patch[key] = self.merge_patch(before, value, strategic)
                if strategic and key != "metadata" and self._chance(0.15):
                    directives = (value | {"$patch": "replace"}, {"$patch": self._rng.choice(("delete", "merge"))})
                    patch[key] = self._rng.choice(
                        (*directives, patch[key] | {"$retainKeys": list(value)[self._chance(0.2) :]})
                    )
            elif strategic and isinstance(before, list) and isinstance(value, list):
                patch |= self._list_patch(key, before, value)
            else:
                patch[key] = value
        return dict(sorted(patch.items()))

    def _list_patch(self, name: str, before: list[Any], after: list[Any]) -> Object:
        if key := merge_key(before + after):
            old = {item[key]: item for item in before}
            items = [
                self.merge_patch(old[item[key]], item, strategic=True) | {key: item[key]} if item[key] in old else item
                for item in after
                if item not in before
            ]
            items += [{key: gone, "$patch": "delete"} for gone in old if all(item[key] != gone for item in after)]
            patch: Object = {name: [*after, {"$patch": "replace"}] if self._chance(0.1) else items}
            order = [{key: item[key]} for item in after]
        elif all(isinstance(item, str) for item in before + after) and self._chance(0.7):
            patch = {name: [item for item in after if item not in before]}
            patch[f"$deleteFromPrimitiveList/{name}"] = [item for item in before if item not in after]
            order = after
        else:
            return {name: after}
        if self._chance(0.6):
            patch[f"$setElementOrder/{name}"] = order[self._chance(0.1) :] or order
        return {field: value for field, value in patch.items() if value}


def _json_operations(before: Any, after: Any, route: Route) -> Iterator[Object]:
    if isinstance(before, dict) and isinstance(after, dict):
        for key in before | after:
            yield from _json_operations(before.get(key, ABSENT), after.get(key, ABSENT), (*route, key))
    elif isinstance(before, list) and isinstance(after, list) and len(after) >= len(before):
        for index, item in enumerate(after):
            yield from _json_operations(get(before, (index,)), item, (*route, index))
    elif after is ABSENT:
        yield {"op": "remove", "path": pointer(route)}
    elif before != after:
        yield {"op": "add" if before is ABSENT else "replace", "path": pointer(route), "value": after}
