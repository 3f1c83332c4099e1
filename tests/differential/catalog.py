"""What may stand where in an object: one description for built-in kinds and custom resources."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from schema import model
from schema.model import Shape

from .trees import ABSENT, Object, Route


@dataclass(eq=False)
class Slot:
    """A field, a list item or a map value."""

    shape: Shape
    name: str  # of the nearest field
    type_name: str = ""  # slots with the same one can take each other's values
    required: bool = False
    choices: tuple[Any, ...] = ()
    bounds: tuple[int, ...] = ()  # on a number, a length or a count
    fields: dict[str, Slot] = field(default_factory=dict, repr=False)
    element: Slot | None = field(default=None, repr=False)

    def variant_for(self, value: Any) -> Slot:
        """The record of an Either, if that is what `value` is."""
        return self.element if self.shape is Shape.Either and self.element and isinstance(value, dict) else self


@dataclass(frozen=True)
class Resource:
    api_version: str
    kind: str
    plural: str
    namespaced: bool
    root: Slot
    crd: Object | None = field(default=None, compare=False, repr=False)


def sites(slot: Slot, value: Any, route: Route = ()) -> Iterator[tuple[Route, Slot, Any]]:
    """Everything inside `value`, and each field that its records lack."""
    slot = slot.variant_for(value)
    children: list[tuple[str | int, Slot, Any]] = []
    if isinstance(value, dict) and slot.shape is Shape.Record:
        children = [(name, child, value.get(name, ABSENT)) for name, child in slot.fields.items()]
    elif isinstance(value, dict) and slot.element:
        children = [(key, slot.element, item) for key, item in list(value.items())[:8]]
    elif isinstance(value, list) and slot.shape is Shape.List and slot.element:
        children = [(index, slot.element, item) for index, item in enumerate(value[:24])]
    for step, child, item in children:
        yield (*route, step), child, item
        if isinstance(item, dict | list):
            yield from sites(child, item, (*route, step))


def known_part(slot: Slot, value: Any) -> Any:
    """`value` without the fields that `slot` does not have."""
    if isinstance(value, dict) and slot.shape is Shape.Record:
        return {name: known_part(slot.fields[name], item) for name, item in value.items() if name in slot.fields}
    if isinstance(value, list) and slot.shape is Shape.List and slot.element:
        return [known_part(slot.element, item) for item in value]
    return value


_OPENAPI_SHAPES = {
    "string": Shape.String,
    "boolean": Shape.Bool,
    "integer": Shape.Int64,
    "number": Shape.Double,
    "array": Shape.List,
}
_OPENAPI_BOUNDS = ("minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems", "maxProperties")


class Catalog:
    """The kinds that a release can create, by apiVersion and kind."""

    def __init__(self, minor: int, crds: list[Object]) -> None:
        self._minor = minor
        self._schema = model.load()
        self._records: dict[str, dict[str, Slot]] = {}
        self.resources: dict[tuple[str, str], Resource] = {}
        for kind in self._schema.kinds.values():
            if kind.creatable and self._has(kind.releases):
                root = self._record(kind.record, kind.name)
                self._add(kind.api_version, kind.name, kind.plural, kind.namespaced, root, None)
        self._add("autoscaling/v1", "Scale", "", True, self._record("autoscaling/v1.Scale", "Scale"), None)
        self.scale = self.resources.pop(("autoscaling/v1", "Scale"))
        for crd in crds:
            spec = crd["spec"]
            for version in spec["versions"]:
                api_version, names = f"{spec['group']}/{version['name']}", spec["names"]
                root = self._custom(version["schema"]["openAPIV3Schema"], names["kind"])
                self._add(api_version, names["kind"], names["plural"], spec["scope"] == "Namespaced", root, crd)

    def _add(self, api_version: str, kind: str, plural: str, namespaced: bool, root: Slot, crd: Object | None) -> None:
        # Each kind has rules of its own for its name, so that gets a slot of its own.
        metadata = self._record("meta/v1.ObjectMeta", "metadata")
        metadata.fields = metadata.fields | {name: Slot(Shape.String, name) for name in ("name", "generateName")}
        fields = {name: slot for name, slot in root.fields.items() if name not in ("apiVersion", "kind")}
        root = Slot(Shape.Record, kind, fields=fields | {"metadata": metadata})
        self.resources[api_version, kind] = Resource(api_version, kind, plural, namespaced, root, crd)

    def _has(self, releases: model.Releases) -> bool:
        return releases.since <= self._minor <= releases.until

    def _record(self, record: str, name: str) -> Slot:
        return self._built_in(model.Type(Shape.Record, record), name, record)

    def _built_in(self, type_: model.Type, name: str, go_type: str) -> Slot:
        slot = Slot(type_.shape, name, go_type.removeprefix("*"))
        if named := self._schema.named.get(slot.type_name):
            slot.choices = tuple(constant.value for constant in named.values)
            go_type = named.go_type
        if type_.element:
            slot.element = self._built_in(type_.element, name, go_type.partition("]")[2])
        if type_.shape is Shape.Record:
            slot.type_name = type_.record
            slot.fields = self._fields(type_.record)
        return slot

    def _fields(self, record: str) -> dict[str, Slot]:
        if record not in self._records:
            fields = self._records[record] = {}
            for member in self._schema.records[record].fields:
                if member.upstream and self._has(member.releases):
                    slot = fields[member.name] = self._built_in(member.type, member.name, member.go_type)
                    slot.required = member.required or not (member.omit_empty or member.omit_zero)
                    slot.bounds = tuple(map(int, re.findall(r"(?:min|max)\w+=(-?\d+)", " ".join(member.markers))))
        return self._records[record]

    def _custom(self, schema: Object, name: str) -> Slot:
        slot = Slot(_OPENAPI_SHAPES.get(schema.get("type", ""), Shape.Any), name)
        slot.choices = tuple(schema.get("enum", ()))
        slot.bounds = tuple(int(schema[bound]) for bound in _OPENAPI_BOUNDS if bound in schema)
        if schema.get("x-kubernetes-int-or-string"):
            slot.shape = Shape.IntOrString
        elif schema.get("format") == "date-time":
            slot.shape = Shape.Time
        elif "items" in schema:
            slot.element = self._custom(schema["items"], name)
        elif isinstance(schema.get("additionalProperties"), dict):
            slot.shape, slot.element = Shape.Map, self._custom(schema["additionalProperties"], name)
        elif "properties" in schema:
            slot.shape = Shape.Record
            slot.fields = {key: self._custom(child, key) for key, child in schema["properties"].items()}
            slot.type_name = ",".join(slot.fields)
            for key in slot.fields.keys() & set(schema.get("required", ())):
                slot.fields[key].required = True
        return slot
