"""Makes model classes from descriptions: those of the built-in types, and any that are given at run time."""

from __future__ import annotations

import keyword
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import UTC
from functools import cached_property
from typing import Any, NamedTuple

from kubelith import _native
from kubelith._model import Model

_OPENAPI_NAMES = {"quantity": "str", "base64": "str", "int_or_str": "object", "resource": "object"}

# By apiVersion and kind, the classes that models_from_crd() gave last.
CUSTOM_KINDS: dict[tuple[str, str], Namespace] = {}


class Attribute(NamedTuple):
    """One field of a class.

    `type` is the name of a class in the same namespace, or one of str, int, bool, float, datetime, quantity, base64,
    int_or_str, object (any JSON) and resource (the class that the value's kind names), inside any number of
    list[...] and dict[...]; or rest, a dict of the fields that have no attribute.
    """

    name: str
    json_name: str
    type: str
    required: bool = False
    aliases: Sequence[str] = ()
    listed: bool = True  # if not, it is left out of attribute_map and openapi_types, and passed only by keyword


class Description:
    """One class. `api_version` and `kind` are those of an object that stands alone; `record` is the core's name."""

    def __init__(
        self,
        attributes: Sequence[Attribute],
        api_version: str = "",
        kind: str = "",
        *,
        record: str = "",
        doc: str | None = None,
    ) -> None:
        self.attributes = attributes
        self.unlisted = [attribute for attribute in attributes if not attribute.listed]
        self.api_version = api_version
        self.kind = kind
        self.record = record
        self.doc = doc


def is_attribute_name(name: str) -> bool:
    """Whether a field can go by this name. It must be a plain identifier that hides nothing of Model's."""
    taken = name in ("self", "attribute_map", "openapi_types", "_layout", "_description", "_namespace")
    hides = name != "discriminator" and hasattr(Model, name) and name != "mro"
    return (
        name.isascii() and name.isidentifier() and not (keyword.iskeyword(name) or name[:2] == "__" or taken or hides)
    )


class Namespace:
    """Classes that refer to each other by name. Each is an attribute, made from `describe(name)` on first use.

    pickle finds a class through `module`. If there is no such module to import, pass as `recipe` a function and its
    arguments, which must give this same namespace each time they are called in a process.
    """

    _definitions = b""  # the CRDs that the classes come from, if any

    def __init__(
        self,
        module: str,
        names: Collection[str],
        describe: Callable[[str], Description],
        kinds: Callable[[], Mapping[tuple[str, str], str]] = dict,
        recipe: tuple[Callable[..., Namespace], tuple[Any, ...]] | None = None,
    ) -> None:
        self._module = module
        self._names = names
        self._describe = describe
        self._list_kinds = kinds
        self._recipe = recipe
        self._classes: dict[str, type[Model]] = {}

    def __getattr__(self, name: str) -> type[Any]:
        if name.startswith("_") or name not in self._names:
            raise AttributeError(f"{vars(self).get('_module')} has no attribute {name!r}", name=name, obj=self)
        # Of two threads that make the same class at once, both return the first.
        return self._classes.get(name) or self._classes.setdefault(name, self._make_class(name))

    def __dir__(self) -> list[str]:
        return sorted(self._names)

    def __reduce__(self) -> tuple[Any, ...]:
        if self._recipe is None:
            raise TypeError(f"the classes of {self._module} cannot be pickled together")
        return self._recipe

    def describe(self, name: str) -> Description | None:
        return self._describe(name) if name in self._names else None

    def class_of_kind(self, api_version: str, kind: str) -> type[Model] | None:
        name = self._kinds.get((api_version, kind))
        if name is None and (custom := CUSTOM_KINDS.get((api_version, kind))):
            return custom.class_of_kind(api_version, kind)
        return None if name is None else self.__getattr__(name)

    def reference_to(self, cls: type[Model]) -> object:
        """What stands for `cls` in a pickle."""
        return (self, cls.__name__) if self._recipe and self._classes.get(cls.__name__) is cls else cls

    # The native side calls these two as it meets nested objects.
    def layout(self, name: str) -> _native.Layout:
        cls: type[Model] = self.__getattr__(name)
        return cls._layout

    def layout_of_kind(self, api_version: str, kind: str) -> _native.Layout | None:
        cls = self.class_of_kind(api_version, kind)
        return None if cls is None else cls._layout

    @cached_property
    def _kinds(self) -> Mapping[tuple[str, str], str]:
        return self._list_kinds()

    def _new_class(self, name: str, description: Description, body: dict[str, Any]) -> type[Model]:
        return type(name, (Model,), body | {"__init__": _make_constructor(name, description.attributes)})

    def _make_class(self, name: str) -> type[Model]:
        description = self._describe(name)
        listed = [attribute for attribute in description.attributes if attribute.listed]
        body = {
            "__module__": self._module,
            "__doc__": description.doc,
            "__slots__": (),
            "openapi_types": {attribute.name: _openapi_type(attribute.type) for attribute in listed},
            "attribute_map": {attribute.name: attribute.json_name for attribute in listed},
            "_description": description,
            "_namespace": self,
        }
        cls = self._new_class(name, description, body)
        members = [attribute[:4] for attribute in description.attributes]
        cls._layout = _native.make_layout(cls, members, self, description.record, UTC)
        for index, attribute in enumerate(description.attributes):
            field = cls._layout.field(index)
            for spelling in (attribute.name, *attribute.aliases):
                setattr(cls, spelling, field)
        return cls


def _openapi_type(type_: str) -> str:
    if not type_.endswith("]"):
        return _OPENAPI_NAMES.get(type_, type_)
    inner = _openapi_type(type_[5:-1])
    return f"list[{inner}]" if type_.startswith("list") else f"dict(str, {inner})"


def _make_constructor(class_name: str, attributes: Sequence[Attribute]) -> Any:
    """Compiled from source, as a dataclass's is, so that it has a true signature and costs no more than one by hand."""
    positional: list[str] = []
    by_keyword: list[str] = []
    lines = ["if local_vars_configuration is not None: self.local_vars_configuration = local_vars_configuration"]
    for name, _, _, required, aliases, listed in attributes:
        for spelling in (name, *aliases):
            if not is_attribute_name(spelling):
                raise ValueError(f"{spelling!r} cannot be the name of an attribute of {class_name}")
        (positional if listed else by_keyword).append(f"{name}=None")
        for alias in aliases:
            by_keyword.append(f"{alias}=None")
            lines.append(f"if {alias} is not None: {name} = {alias}")
        lines.append(f"self.{name} = {name}" if required else f"if {name} is not None: self.{name} = {name}")
    parameters = ["self", *positional, "local_vars_configuration=None", *(["*", *by_keyword] if by_keyword else [])]
    scope: dict[str, Any] = {}
    exec(f"def __init__({', '.join(parameters)}):\n " + "\n ".join(lines), {"__name__": __name__}, scope)
    scope["__init__"].__qualname__ = f"{class_name}.__init__"
    return scope["__init__"]


def namespace_of_table(module: str, table: Mapping[str, str]) -> Namespace:
    """Reads the table that schema/emit_python.py writes."""

    def describe(name: str) -> Description:
        record, api_version, kind, entries = table[name].split(";")
        attributes = []
        for entry in entries.split():
            names, json_name, type_, flags = entry.split(":")
            first, *aliases = names.split("|")
            attributes.append(Attribute(first, json_name, type_, "!" in flags, aliases, "+" not in flags))
        doc = f"The {record.partition('.')[2]} of {record.partition('.')[0]}." if record else None
        return Description(attributes, api_version, kind, record=record, doc=doc)

    def kinds() -> dict[tuple[str, str], str]:
        rows = ((name, row.split(";", 3)) for name, row in table.items())
        return {(row[1], row[2]): name for name, row in rows if row[2]}

    return Namespace(module, table, describe, kinds)
