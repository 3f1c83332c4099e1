"""Random changes to an object, guided by its schema."""

from __future__ import annotations

import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from schema.model import Shape

from .catalog import Resource, Slot, sites
from .trees import ABSENT, Object, Route, encode, get, put, spell

_NUMBERS = (-1, 0, 1, 2, 3, 10, 100, 255, 511, 599, 600, 1000, 3600, 10_000, 30_000, 65_535, 100_000, 10**9, 2**31 - 1)
_LARGE_NUMBERS = (-(2**31), 2**31, 2**32, 2**32 + 1, 2**63 - 2)
_LENGTHS = (15, 32, 52, 63, 63, 63, 64, 128, 253, 253, 256, 1024, 4096, 10_240)
_COUNTS = (2, 3, 4, 8, 16, 20, 32, 32, 64, 100, 128, 256)
_WRONG_TYPES: tuple[Any, ...] = ("a", 1, 1.5, True, [], {}, [None], {"a": "b"})
_INTEGERS = (Shape.Int32, Shape.Int64)

# These say which object an update is for, or are the server's own record of it.
_FIXED_IN_UPDATE = {("metadata", name) for name in ("name", "namespace", "uid", "resourceVersion")} | {("metadata",)}


class Mutator:
    def __init__(self, rng: random.Random, seeds: Iterable[tuple[Resource, Object]]) -> None:
        self._rng = rng
        self._words = json.loads(Path(__file__).with_name("words.json").read_text(encoding="utf-8"))
        self._themed = cache(self._words_for_field)
        self.visits: Counter[Slot] = Counter()
        found: dict[object, dict[str, Any]] = defaultdict(dict)
        for resource, seed in seeds:
            for _, slot, value in sites(resource.root, seed):
                if value is not ABSENT and value is not None:
                    for key in self._likenesses(slot):
                        found[key][encode(value)] = value
        self._seen = {key: list(values.values()) for key, values in found.items()}

    def mutate(self, resource: Resource, obj: Object, update: bool, focus: re.Pattern[str] | None = None) -> Object:
        """One change or, less often, several that lie near each other, as rules about two fields need.

        Most are in the fields whose path starts with `focus`, or else outside the status and the metadata.
        """
        near: Route = ()
        for _ in range(self._rng.choices((1, 2, 3, 5), (55, 27, 13, 5))[0]):
            places = [
                site
                for site in sites(resource.root, obj)
                if not (update and site[0] in _FIXED_IN_UPDATE)
                and (site[0][0] not in ("status", "metadata") or self._chance(0.3))
            ]
            if focus and self._chance(0.88):
                places = [site for site in sites(resource.root, obj) if focus.match(spell(site[0]))]
            elif focus and self._chance(0.6):
                places = [site for site in places if site[0][0] == "metadata"]
            if not places:
                continue
            route, slot, value = self._pick([site for site in places if site[0][: len(near)] == near] or places)
            new = self._change(slot, value, obj)
            if new is not ABSENT or value is not ABSENT:
                obj = put(obj, route, new)
            near = route[: -self._rng.choice((1, 1, 2, 3, 99))]
        return obj

    def status(self, resource: Resource) -> Object:
        """One that the kind's rules look at, if there are any."""
        known = self._words["statuses"].get(resource.kind)
        status = self._rng.choice(known) if known else self.plausible(resource.root.fields["status"])
        # The server shows a stored zero time as null, so no previous object could tell of it.
        return status if isinstance(status, dict) and "0001-01-01" not in encode(status) else {}

    def plausible(self, slot: Slot, depth: int = 0) -> Any:
        """A value that has a fair chance of being valid."""
        rng = self._rng
        if slot.choices and slot.shape is not Shape.List and self._chance(0.8):
            return rng.choice(slot.choices)
        if slot.shape is not Shape.Bool:
            for key in self._likenesses(slot):
                if key in self._seen and self._chance(0.7):
                    return rng.choice(self._seen[key])
        if slot.shape is Shape.Record:
            share = min(0.5, 2 / (len(slot.fields) + 1)) if depth < 4 else 0
            return {
                name: self.plausible(child, depth + 1)
                for name, child in slot.fields.items()
                if self._chance(0.95 if child.required and depth < 8 else share)
            }
        if slot.element:
            item = self.plausible(slot.element, depth + 1)
            return {Shape.List: [item], Shape.Map: {self._key(slot): item}}.get(slot.shape, item)
        if slot.shape in _INTEGERS:
            return rng.choice((1, 2, 10, 600, *slot.bounds))
        if slot.shape is Shape.String:
            return rng.choice(self._themed(slot.name) if self._chance(0.4) else ("a", "b", "example.com/a"))
        return rng.choice(self._words["by shape"][slot.shape.name][:4])

    def _chance(self, probability: float) -> bool:
        return self._rng.random() < probability

    @staticmethod
    def _likenesses(slot: Slot) -> list[object]:
        """Keys under which values that may suit `slot` are filed, the closest first."""
        if slot.shape is Shape.Record:
            return [slot, slot.type_name]
        return [slot, (slot.name, slot.shape, slot.element and slot.element.type_name)]

    def _words_for_field(self, name: str) -> list[str]:
        themes = self._words["by field"].items()
        return [word for pattern, words in themes if re.search(pattern, name) for word in words] or self._words["any"]

    def _pick(self, places: list[tuple[Route, Slot, Any]]) -> tuple[Route, Slot, Any]:
        """Leans to the slots changed least so far, so that a run reaches them all."""
        drawn = self._rng.choices(places, k=self._rng.choice((1, 2, 4, 16)))
        site = min(drawn, key=lambda site: self.visits[site[1]])
        self.visits[site[1]] += 1
        return site

    def _change(self, slot: Slot, value: Any, root: Object) -> Any:
        roll = self._rng.random()
        if roll < 0.015:
            return self._rng.choice(_WRONG_TYPES)
        if roll < 0.04:
            return None
        if value is ABSENT or value is None:
            value = self.plausible(slot)
            if roll < 0.5:
                return value
            if roll < 0.85 and (inside := list(sites(slot, value))):
                route, child, item = self._pick(inside)
                new = self._change(child, item, root)
                return value if new is item else put(value, route, new)
        elif roll < 0.17:
            return ABSENT
        elif roll < 0.32:
            return self.plausible(slot)
        return self._odd(slot.variant_for(value), value, root)

    def _odd(self, slot: Slot, value: Any, root: Object) -> Any:
        if slot.shape is Shape.Record and isinstance(value, dict):
            return self._odd_record(slot, value)
        if slot.shape is Shape.List and slot.element and isinstance(value, list):
            return self._odd_list(slot, slot.element, value, root)
        if slot.shape is Shape.Map and slot.element and isinstance(value, dict):
            return self._odd_map(slot, slot.element, value, root)
        if slot.shape is Shape.String:
            return self._odd_string(slot, value if isinstance(value, str) else "a", root)
        if slot.shape in _INTEGERS:
            return self._odd_integer(slot, value if isinstance(value, int) else 0, root)
        if slot.shape is Shape.Bool:
            return not value
        return self._rng.choice(self._words["by shape"].get(slot.shape.name, _WRONG_TYPES))

    def _limit(self, slot: Slot, usual: tuple[int, ...], largest: int) -> int:
        """At a likely limit, or just past it."""
        own = [bound for bound in slot.bounds if 0 <= bound <= largest]
        return self._rng.choice(own if own and self._chance(0.7) else usual) + self._rng.choice((0, 1, 1))

    def _borrowed(self, slot: Slot, root: Object) -> Any:
        """A value from elsewhere in the object, since rules compare names and numbers across it."""
        values: list[Any] = []
        pending: list[tuple[str, Any]] = [("", root)]
        while pending:
            name, value = pending.pop()
            if isinstance(value, dict):
                pending += value.items()
            elif isinstance(value, list):
                pending += [(name, item) for item in value[:24]]
            elif type(value) is (str if slot.shape is Shape.String else int):
                values += [value] * (8 if name.lower()[-4:] == slot.name.lower()[-4:] else 1)
        return self._rng.choice(values) if values else self.plausible(slot)

    def _odd_integer(self, slot: Slot, value: int, root: Object) -> Any:
        roll = self._rng.random()
        if roll < 0.3:
            return self._rng.choice((0, -1))
        if roll < 0.45:
            return value + self._rng.choice((-1, 1))
        if roll < 0.55:
            return self._borrowed(slot, root)
        if roll < 0.7 and slot.bounds:
            return self._rng.choice(slot.bounds) + self._rng.choice((-1, 0, 1))
        return self._rng.choice(_LARGE_NUMBERS if roll > 0.94 else _NUMBERS) + self._rng.choice((0, 1))

    def _odd_string(self, slot: Slot, value: str, root: Object) -> Any:
        rng, roll = self._rng, self._rng.random()
        if slot.choices and self._chance(0.6):
            return rng.choice(slot.choices)
        if roll < 0.12:
            return ""
        if roll < 0.45:
            return rng.choice(self._themed(slot.name))
        if roll < 0.6:
            return rng.choice(self._words["any"])
        if roll < 0.72:
            return self._borrowed(slot, root)
        if roll < 0.86:
            length = self._limit(slot, _LENGTHS, 70_000)
            filler = rng.choice(("a", "a", "a", "abcdefg.", "é"))
            padding = (filler * length)[: max(length - len(value), 0)]
            return rng.choice((padding + value, value + padding))
        mark = rng.choice(" -./*_:A2")
        return rng.choice((value.upper(), value.lower(), value + mark, mark + value, value[:-1], value[1:]))

    def _key(self, slot: Slot) -> str:
        return self._rng.choice(self._themed(slot.name)) if self._chance(0.5) else "a"

    def _odd_record(self, slot: Slot, value: Object) -> Object:
        roll = self._rng.random()
        if roll < 0.35 or not slot.fields:
            return {}
        if roll < 0.4:
            return value | {"unknownField": 1}
        name = self._rng.choice(list(slot.fields))
        # Dropping a field as another comes in moves between the members of a union.
        dropped = self._rng.choice(list(value)) if value and roll < 0.8 else None
        return {key: item for key, item in value.items() if key != dropped} | {name: self.plausible(slot.fields[name])}

    def _odd_list(self, slot: Slot, element: Slot, value: list[Any], root: Object) -> list[Any]:
        roll = self._rng.random()
        item = self._rng.choice(value) if value else self.plausible(element)
        if roll < 0.15:
            return []
        if roll < 0.35:
            return [*value, item]
        if roll < 0.55:
            return [*value, self.plausible(element)]
        if roll < 0.75:
            return [*value, self._odd(element, item, root)]
        if roll < 0.85:
            return self._rng.choice((value[::-1], value[:1], value[1:]))
        count = min(self._limit(slot, _COUNTS, 1100), 40_000 // len(encode(item)) + 2)
        return [_numbered(item, number) for number in range(count)]

    def _odd_map(self, slot: Slot, element: Slot, value: Object, root: Object) -> Object:
        roll = self._rng.random()
        key = self._rng.choice(list(value)) if value else "a"
        item = value[key] if value and self._chance(0.5) else self.plausible(element)
        if roll < 0.12:
            return {}
        if roll < 0.2:
            count = min(self._limit(slot, _COUNTS, 1100), 40_000 // len(encode(item)) + 2)
            return {f"{key}{number}": item for number in range(count)}
        if roll < 0.5:
            added = self._odd(element, item, root) if self._chance(0.5) else item
            return value | {self._rng.choice(self._themed(slot.name)): added}
        new_key = str(self._odd_string(Slot(Shape.String, slot.name), key, root))
        return {name: other for name, other in value.items() if name != key or roll < 0.75} | {new_key: item}


def _numbered(item: Any, number: int) -> Any:
    """A copy that is no duplicate of the others."""
    if isinstance(item, str):
        return f"{item}{number}"
    if type(item) is int:
        return item + number
    for key in ("name", "key", "port", "containerPort", "mountPath", "type"):
        if isinstance(get(item, (key,)), str | int):
            return item | {key: _numbered(item[key], number)}
    return item
