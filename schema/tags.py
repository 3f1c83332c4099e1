"""Reads the markers of declarative validation as the rows of core/schema/tags.h."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum

from schema.model import Field, Record, Releases, Schema, Shape

# The same names, in the same order, as Tag::Test.
Test = IntEnum(
    "Test",
    "Union UnionMember RequiredInMode OptionalInMode Needs Excludes "
    "Optional Required Immutable NoSet NoUnset NoModify NoAddItem NoRemoveItem MaxItems "
    "Format Enum Minimum Maximum MaxLength MaxBytes NotFalse Monotonic Unique Descend",
)

_PLAIN = {
    "optional": Test.Optional,
    "required": Test.Required,
    "immutable": Test.Immutable,
    "monotonic": Test.Monotonic,
}
_LIMITS = {
    "maxItems": Test.MaxItems,
    "maxProperties": Test.MaxItems,
    "minimum": Test.Minimum,
    "maximum": Test.Maximum,
    "maxLength": Test.MaxLength,
    "maxBytes": Test.MaxBytes,
}
_DEPENDENCIES = {"dependentRequired": Test.Needs, "dependentForbidden": Test.Excludes}
_TARGETS = {"eachVal": "Values", "eachKey": "Keys", "subfield": "Subfield"}
# Other markers look these up, or they stand for a rule that the server has written by hand.
_PASSIVE = {
    "listMapKey",
    "opaqueType",
    "unionDiscriminator",
    "modeDiscriminator",
    "customUnique",
    "customValidation",
    "item",
}
# Nearly every object has these, and the rules of core/groups check all that their tags say.
_CHECKED_BY_HAND = {"meta/v1.ObjectMeta", "core/v1.Toleration"}


@dataclass(frozen=True)
class Marker:
    """One marker with its wrappers taken off: `beta(...)=+k8s:eachVal=+k8s:maxBytes=64` has the name maxBytes."""

    name: str
    argument: str = ""  # in parentheses
    value: str = ""  # after the equals sign
    stability: str = "Stable"
    target: str = "Field"
    subfield: str = ""


@dataclass(frozen=True)
class Tag:
    field: int
    test: Test
    stability: str
    target: str = "Field"
    other: int = 0
    number: int = 0
    names: tuple[str, ...] = ()

    @property
    def order(self) -> tuple[bool, int, bool, int]:
        return self.test >= Test.Optional, self.field, self.target == "Subfield", self.test

    @property
    def can_refuse(self) -> bool:
        return self.stability != "Alpha" and self.test is not Test.Optional


def _parse(text: str) -> Marker | None:
    match = re.fullmatch(r"\+?k8s:([\w-]+)(?:\((.*?)\))?(?:=(.*))?", text.partition(" #")[0].strip())
    if match is None:
        raise ValueError(f"cannot read the marker {text}")
    name, argument, value = match[1], (match[2] or "").rpartition(":")[2].strip('" '), (match[3] or "")
    # With its gate off a field has been dropped, unless it was stored, and then the server takes the gate to be on.
    if name == "ifDisabled":
        return None
    if name not in ("alpha", "beta", "ifEnabled", *_TARGETS):
        return Marker(name, argument, value.strip('"'))
    inner = _parse(value)
    if inner is None or name == "ifEnabled":
        return inner
    if name in _TARGETS:
        return replace(inner, target=_TARGETS[name], subfield=argument)
    return replace(inner, stability=name.title())


def _in(releases: Releases, release: int) -> bool:
    return releases.since <= release <= releases.until


def _markers(markers: dict[str, Releases], release: int) -> list[Marker]:
    return [marker for text, span in markers.items() if _in(span, release) and (marker := _parse(text))]


def _position(record: Record, name: str) -> int:
    return [field.name for field in record.fields].index(name)


def _held_record(field: Field) -> str:
    return field.type.record or (field.type.element.record if field.type.element else "")


class _Release:
    def __init__(self, schema: Schema, release: int) -> None:
        self._schema = schema
        self._release = release

    def _of(self, field: Field) -> list[Marker]:
        return _markers(field.markers, self._release)

    def _keys(self, field: Field) -> tuple[str, ...]:
        return tuple(sorted(marker.value for marker in self._of(field) if marker.name == "listMapKey"))

    def _marked(self, record: Record, name: str) -> list[int]:
        return [i for i, field in enumerate(record.fields) if any(marker.name == name for marker in self._of(field))]

    def _enum(self, position: int, field: Field) -> Iterator[Tag]:
        named = self._schema.named.get(re.split(r"[]*]", field.go_type)[-1])
        if named is None or any(marker.name == "opaqueType" for marker in self._of(field)):
            return
        values = tuple(sorted({each.value for each in named.values if _in(each.releases, self._release)}))
        for marker in _markers(named.markers, self._release):
            if marker.name == "enum":
                target = "Field" if field.type.shape is Shape.String else "Values"
                yield Tag(position, Test.Enum, marker.stability, target, names=values)

    def _between_fields(self, record: Record, position: int, marker: Marker) -> Tag | None:
        if marker.name in _DEPENDENCIES:
            return Tag(position, _DEPENDENCIES[marker.name], marker.stability, other=_position(record, marker.argument))
        if marker.name == "ifMode":
            test = Test.RequiredInMode if marker.value.endswith("required") else Test.OptionalInMode
            [mode] = self._marked(record, "modeDiscriminator")
            return Tag(position, test, marker.stability, other=mode, names=(marker.argument,))
        if discriminators := self._marked(record, "unionDiscriminator"):
            name = marker.argument or record.fields[position].go_name
            return Tag(position, Test.UnionMember, marker.stability, other=discriminators[0], names=(name,))
        members = self._marked(record, "unionMember")
        names = tuple(record.fields[member].name for member in members)
        return Tag(position, Test.Union, marker.stability, names=names) if position == members[0] else None

    def _tag(self, record: Record, position: int, marker: Marker) -> Tag | None:
        field = record.fields[position]
        other = _position(self._schema.records[field.type.record], marker.subfield) if marker.subfield else 0
        tag = Tag(position, Test.Optional, marker.stability, marker.target, other)
        match marker.name:
            case name if name in _PLAIN:
                return replace(tag, test=_PLAIN[name])
            case name if name in _LIMITS:
                return replace(tag, test=_LIMITS[name], number=int(marker.value))
            case "update":
                return replace(tag, test=Test[marker.value], names=self._keys(field))
            case "format":
                return replace(tag, test=Test.Format, names=(marker.value,))
            case "neq" if marker.value == "false":
                return replace(tag, test=Test.NotFalse)
            case "listType" | "unique":
                is_unique = marker.value != "atomic" and position not in self._marked(record, "customUnique")
                return replace(tag, test=Test.Unique, names=self._keys(field)) if is_unique else None
            case "unionMember" | "ifMode" | "dependentRequired" | "dependentForbidden":
                return self._between_fields(record, position, marker)
            case name if name in _PASSIVE or marker.stability == "Alpha":
                return None
        raise ValueError(f"{record.name}.{field.name}: the server enforces +k8s:{marker.name}, which is not known")

    def _own_tags(self, record: Record) -> list[Tag]:
        tags = []
        for position, field in enumerate(record.fields):
            if _in(field.releases, self._release):
                tags += [tag for marker in self._of(field) if (tag := self._tag(record, position, marker))]
                tags += self._enum(position, field)
        # An alpha tag matters only where its failure stops the others.
        return [tag for tag in tags if tag.stability != "Alpha" or Test.Optional <= tag.test <= Test.MaxItems]

    def tags(self) -> dict[str, list[Tag]]:
        """By record. A field is left out if nothing in it can be refused."""
        records = [record for record in self._schema.records.values() if record.name not in _CHECKED_BY_HAND]
        tags = {record.name: self._own_tags(record) for record in records}
        ways_down = [
            (record.name, _held_record(field), Tag(position, Test.Descend, "Stable", names=self._keys(field)))
            for record in records
            for position, field in enumerate(record.fields)
            if _held_record(field) in tags and _in(field.releases, self._release)
            if not any(marker.name == "opaqueType" for marker in self._of(field))
        ]
        while useful := [way for way in ways_down if any(tag.can_refuse for tag in tags[way[1]])]:
            ways_down = [way for way in ways_down if way not in useful]
            for owner, _, tag in useful:
                tags[owner].append(tag)
        for own in tags.values():
            fields = {tag.field for tag in own if tag.can_refuse and tag.test >= Test.Optional}
            own[:] = [tag for tag in own if tag.test < Test.Optional or tag.field in fields]
        return tags


def tags_in(schema: Schema, release: int) -> dict[str, list[Tag]]:
    return _Release(schema, release).tags()
