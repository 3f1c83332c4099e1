"""The schema as every emitter sees it: gen/schema.json, with the JSON files beside this one merged in."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent

Json = dict[str, Any]

# The same names, in the same order, as schema::Shape in core/schema/schema.h.
Shape = Enum(
    "Shape",
    "Any String Bool Int32 Int64 Double Bytes Quantity IntOrString Time MicroTime Duration Raw Record List Map Either",
)


@dataclass(frozen=True)
class Releases:
    """Minor numbers; both ends are included."""

    since: int
    until: int


@dataclass(frozen=True)
class Type:
    """A type as JSON has it: pointers and Go's named types are resolved."""

    shape: Shape
    record: str = ""  # of a Record: a key of Schema.records
    element: Type | None = None  # of a List or Map; the record of an Either
    alternative: Type | None = None  # of an Either


@dataclass(frozen=True)
class Package:
    name: str  # "rbac/v1"
    group: str  # "rbac.authorization.k8s.io"
    version: str


@dataclass(frozen=True)
class Merging:
    """What a field's tags and markers say of how its value is merged with another."""

    list_type: str
    list_map_keys: tuple[str, ...]
    map_type: str  # of a map or a struct: "atomic", "granular" or empty
    patch_strategies: tuple[str, ...]
    patch_merge_key: str


@dataclass(frozen=True)
class Field:
    name: str  # as in JSON
    go_name: str
    go_type: str  # "*core/v1.DNSPolicy", "map[string][]byte"
    type: Type
    releases: Releases
    omit_empty: bool
    former_omit_empty: Releases | None  # in which `omit_empty` was the opposite
    omit_zero: bool
    required: bool
    former_required: Releases | None  # in which `required` was the opposite
    default: object  # from +default, or None
    gates: dict[str, Releases]  # from +featureGate, each with the releases whose marker names it
    merging: Merging
    former_merging: dict[Releases, Merging]
    protobuf: tuple[int, ...]  # the numbers of the structs that embed it, then its own; empty if it is left out
    wrapped_list: bool  # its list, or each list in its map, is a message in protobuf
    markers: dict[str, Releases]  # of declarative validation: "k8s:minimum=0"
    holders: tuple[str, ...]  # if its record stands for two structs and only one has it: the records that hold that one
    upstream: bool  # false if it comes from additions.json

    @property
    def pointer(self) -> bool:
        return self.go_type.startswith("*")

    @property
    def list_type(self) -> str:
        return self.merging.list_type

    @property
    def list_map_keys(self) -> tuple[str, ...]:
        return self.merging.list_map_keys


@dataclass(frozen=True)
class Declaration:
    name: str  # "core/v1.PodSpec"
    releases: Releases
    markers: dict[str, Releases]

    @property
    def package(self) -> str:
        return self.name.partition(".")[0]

    @property
    def short_name(self) -> str:
        return self.name.partition(".")[2]


@dataclass(frozen=True)
class Record(Declaration):
    fields: tuple[Field, ...]
    upstream: bool
    atomic: bool  # one manager owns it whole


@dataclass(frozen=True)
class Constant:
    go_name: str
    value: str
    releases: Releases


@dataclass(frozen=True)
class Named(Declaration):
    """A named Go type that is not a struct, such as core/v1.DNSPolicy or core/v1.ResourceList."""

    go_type: str
    enum: bool  # marked as having no values but its constants
    values: tuple[Constant, ...]


@dataclass(frozen=True)
class Kind:
    record: str
    api_version: str
    name: str
    releases: Releases
    namespaced: bool
    plural: str  # of its collection, if it has one
    creatable: bool  # in that collection
    stored: bool  # and kept there, as a review is not
    short_names: tuple[str, ...]
    categories: tuple[str, ...]
    subresources: tuple[str, ...]  # other than status
    deprecated: int  # these two are 0 if unknown or never
    removed: int
    replacement: str  # an apiVersion


Stage = Enum("Stage", "Absent Proposed Alpha Beta GA Deprecated Removed")


@dataclass(frozen=True)
class GateState:
    stage: Stage
    on: bool  # by default
    locked: bool


@dataclass(frozen=True)
class Schema:
    releases: Releases
    packages: dict[str, Package]
    kinds: dict[str, Kind]  # by record
    named: dict[str, Named]
    records: dict[str, Record]  # sorted by name
    gates: dict[str, tuple[GateState, ...]]  # sorted by name; a state for each release, oldest first

    @cached_property
    def type_ids(self) -> dict[Type, int]:
        """The core's TypeId of each type: the scalars, the records by name, then the containers."""
        scalars = [Type(shape) for shape in Shape if shape.value < Shape.Record.value]
        ids = {type_: i for i, type_ in enumerate(scalars + [Type(Shape.Record, name) for name in self.records])}

        def number(type_: Type | None) -> None:
            if type_ is not None and type_ not in ids:
                number(type_.element)
                number(type_.alternative)
                ids[type_] = len(ids)

        for record in self.records.values():
            for field in record.fields:
                number(field.type)
        return ids


def snake_case(json_name: str) -> str:
    """hostIPs gives host_ips, $ref gives ref, and x-kubernetes-list-type gives x_kubernetes_list_type."""
    words = re.findall(r"[A-Z]{2,}s(?![a-z])|[A-Z]+\d*(?![a-z])|[A-Z]?[a-z\d]+", json_name)
    return "_".join(words).lower()


_SCHEMA_PROPS = Type(Shape.Record, "apiextensions/v1.JSONSchemaProps")
_LEAF_TYPES = {
    "string": Type(Shape.String),
    "types.UID": Type(Shape.String),
    "types.NodeName": Type(Shape.String),
    "bool": Type(Shape.Bool),
    "int32": Type(Shape.Int32),
    "int64": Type(Shape.Int64),
    "float64": Type(Shape.Double),
    "[]byte": Type(Shape.Bytes),
    "resource.Quantity": Type(Shape.Quantity),
    "intstr.IntOrString": Type(Shape.IntOrString),
    "runtime.RawExtension": Type(Shape.Any),
    "meta/v1.Time": Type(Shape.Time),
    "meta/v1.MicroTime": Type(Shape.MicroTime),
    "meta/v1.Duration": Type(Shape.Duration),
    "meta/v1.FieldsV1": Type(Shape.Raw),
    "apiextensions/v1.JSON": Type(Shape.Any),
    "apiextensions/v1.JSONSchemaPropsOrBool": Type(Shape.Either, "", _SCHEMA_PROPS, Type(Shape.Bool)),
    "apiextensions/v1.JSONSchemaPropsOrArray": Type(
        Shape.Either, "", _SCHEMA_PROPS, Type(Shape.List, element=_SCHEMA_PROPS)
    ),
    "apiextensions/v1.JSONSchemaPropsOrStringArray": Type(
        Shape.Either, "", _SCHEMA_PROPS, Type(Shape.List, element=Type(Shape.String))
    ),
}


def _resolve(go_type: str, named: dict[str, Named]) -> Type:
    go_type = go_type.removeprefix("*")
    if go_type in _LEAF_TYPES:
        return _LEAF_TYPES[go_type]
    if go_type in named:
        return _resolve(named[go_type].go_type, named)
    if go_type.startswith(("[]", "map[")):
        shape = Shape.List if go_type.startswith("[]") else Shape.Map
        return Type(shape, element=_resolve(go_type.partition("]")[2], named))
    if "/" not in go_type:
        raise ValueError(f"the Go type {go_type} has no shape: add it to _LEAF_TYPES")
    return Type(Shape.Record, go_type)


def _releases(entry: Json) -> Releases:
    return Releases(entry["since"], entry["until"])


def _spans(entry: Json, key: str) -> dict[str, Releases]:
    return {name: Releases(*span) for name, span in entry.get(key, {}).items()}


def _merging(entry: Json) -> Merging:
    return Merging(
        list_type=entry.get("listType", ""),
        list_map_keys=tuple(entry.get("listMapKeys", ())),
        map_type=entry.get("mapType", ""),
        patch_strategies=tuple(filter(None, entry.get("patchStrategy", "").split(","))),
        patch_merge_key=entry.get("patchMergeKey", ""),
    )


def _field(entry: Json, named: dict[str, Named]) -> Field:
    return Field(
        name=entry["name"],
        go_name=entry["goName"],
        go_type=entry["goType"],
        type=_resolve(entry["goType"], named),
        releases=_releases(entry),
        omit_empty=entry.get("omitempty", False),
        former_omit_empty=_releases(entry["formerOmitempty"]) if "formerOmitempty" in entry else None,
        omit_zero=entry.get("omitzero", False),
        required=entry.get("required", False),
        former_required=_releases(entry["formerRequired"]) if "formerRequired" in entry else None,
        default=entry.get("default"),
        gates=_spans(entry, "gates"),
        merging=_merging(entry),
        former_merging={_releases(former): _merging(former) for former in entry.get("formerTraits", ())},
        protobuf=tuple(entry.get("protobuf", ())),
        wrapped_list=entry.get("wrappedList", False),
        markers=_spans(entry, "markers"),
        holders=tuple(entry.get("holders", ())),
        upstream=entry.get("upstream", True),
    )


def _record(entry: Json, named: dict[str, Named]) -> Record:
    fields = tuple(_field(field, named) for field in entry["fields"])
    upstream, atomic = entry.get("upstream", True), entry.get("atomic", False)
    return Record(entry["name"], _releases(entry), _spans(entry, "markers"), fields, upstream, atomic)


def _named(entry: Json) -> Named:
    values = tuple(Constant(value["goName"], value["value"], _releases(value)) for value in entry["values"])
    enum = entry.get("enum", False)
    return Named(entry["name"], _releases(entry), _spans(entry, "markers"), entry["goType"], enum, values)


def _kind(entry: Json, resources: Json) -> Kind:
    group = entry["apiVersion"].rpartition("/")[0]
    resource = resources.get(f"{group}/{entry.get('plural')}".removeprefix("/"), {})
    return Kind(
        record=entry["type"],
        api_version=entry["apiVersion"],
        name=entry["type"].partition(".")[2],
        releases=_releases(entry),
        namespaced=entry.get("namespaced", False),
        plural=entry.get("plural", ""),
        creatable=entry.get("creatable", False),
        stored=entry.get("stored", False),
        short_names=tuple(resource.get("shortNames", ())),
        categories=tuple(resource.get("categories", ())),
        subresources=tuple(resource.get("subresources", ())),
        deprecated=entry.get("deprecated", 0),
        removed=entry.get("removed", 0),
        replacement=entry.get("replacement", ""),
    )


def _add_record(records: dict[str, Json], name: str, fields: list[Json], releases: Releases) -> None:
    """Appends `fields` to the record `name`, which is made if it is new."""
    common = {"since": releases.since, "until": releases.until, "upstream": False}
    record = records.setdefault(name, {"name": name, "fields": [], **common})
    for field in fields:
        go_type = field["goType"].format(package=name.partition(".")[0])
        gates = dict.fromkeys(field.get("gates", ()), (releases.since, releases.until))
        record["fields"].append({**field, **common, "goType": go_type, "gates": gates})


def _merge_additions(records: dict[str, Json], additions: list[Json], supported: Releases) -> None:
    for addition in additions:
        if "beside" not in addition:
            _add_record(records, addition["name"], addition["fields"], supported)
            continue
        # It goes into every package that has the record that it stands beside.
        for neighbour in list(records.values()):
            package, _, name = neighbour["name"].partition(".")
            if name == addition["beside"]:
                _add_record(records, f"{package}.{addition['name']}", addition["fields"], _releases(neighbour))


def _gate_states(changes: dict[str, str], supported: Releases) -> tuple[GateState, ...]:
    """Spells out a history such as {"1.33": "alpha off", "1.35": "ga on locked", "1.37": "removed"}."""
    stages = {stage.name.lower(): stage for stage in Stage}
    state = GateState(Stage.Absent, on=False, locked=False)
    states = []
    for minor in range(supported.since, supported.until + 1):
        if words := changes.get(f"1.{minor}", "").split():
            stage = stages[words[0]]
            stays_on = stage is Stage.Removed and state.on
            state = GateState(stage, stays_on or "on" in words, "locked" in words)
        states.append(state)
    return tuple(states)


def _correct_gate_markers(records: dict[str, Json], corrections: dict[str, str | None]) -> None:
    """A few markers name a gate that the server does not consult: each stands for another, or for none."""
    for record in records.values():
        for field in record["fields"]:
            marked = field.get("gates", {}).items()
            field["gates"] = {gate: span for name, span in marked if (gate := corrections.get(name, name))}


def _read(name: str) -> Json:
    content: Json = json.loads((HERE / name).read_text(encoding="utf-8"))
    return content


def load() -> Schema:
    upstream, additions, gates = _read("gen/schema.json"), _read("additions.json"), _read("gates.json")
    resources = _read("resources.json")
    minors = [int(version.split(".")[1]) for version in upstream["modules"]]
    supported = Releases(min(minors), max(minors))
    named = {entry["name"]: _named(entry) for entry in upstream["named"]}
    records = {entry["name"]: entry for entry in upstream["records"]}
    _merge_additions(records, additions["records"], supported)
    _correct_gate_markers(records, gates["markers"])
    return Schema(
        releases=supported,
        packages={
            entry["name"]: Package(entry["name"], entry["group"], entry["version"])
            for entry in upstream["packages"] + additions["packages"]
        },
        kinds={entry["type"]: _kind(entry, resources) for entry in upstream["kinds"] + additions["kinds"]},
        named=named,
        records={name: _record(records[name], named) for name in sorted(records)},
        gates={name: _gate_states(changes, supported) for name, changes in sorted(gates["gates"].items())},
    )
