"""What lets each official client send the whole of a model, without accelerate()."""

from __future__ import annotations

import sys
from _thread import get_ident
from collections.abc import Callable, Iterable, Iterator
from types import FrameType
from typing import TYPE_CHECKING, Any

from kubelith import _native
from kubelith._conversion import stands_for_dict

if TYPE_CHECKING:
    from kubelith._model import Model


def as_written(model: object) -> Any:
    """The JSON of `model` as dicts and lists, with nothing filled in."""
    return _native.to_wire(model, "", "")


def have_client_37_send_json(to_dict: Callable[..., Any]) -> None:
    """That client sends the to_dict() of whatever it is given, unless that and another function name each other."""

    def to_json(model: object) -> Any:
        return as_written(model)

    vars(to_dict)["_openapi_generator_to_dict"] = to_json
    vars(to_json)["_openapi_generator_to_dict"] = to_dict


def is_asked_by_dynamic_client() -> bool:
    """Of the caller. Every dynamic client sends a body's to_dict(), which as a patch would clear each unset field."""
    asker = sys._getframe(1).f_back
    return asker is not None and asker.f_code.co_qualname == "DynamicClient.serialize_body"


def refuse_what_client_37_lacks(model: Model, keys: Iterable[str], asker: FrameType | None) -> None:
    """When it copies `model` into a class of its own. It would refuse such a field too, but not say what to do."""
    if asker is None or not asker.f_globals.get("__name__", "").startswith("pydantic."):
        return
    checker = asker.f_locals.get("self")
    target = getattr(checker, "function", type(checker))  # an API's method, or a model class
    package, is_client, _ = target.__module__.partition(".client.")
    takes_any_dict = target.__name__.startswith("patch_") or "custom_object" in target.__name__
    if not is_client or not package.startswith("kubernetes") or takes_any_dict:
        return
    official = getattr(sys.modules[f"{package}.client"], type(model).__name__, None)
    if official and (lacking := set(keys).difference(official.attribute_map.values())):
        raise TypeError(
            f"this client's {official.__name__} has no field {min(lacking)!r}; send the object with kubelith.resource()"
        )


class JsonNames(dict[str, str]):
    """A class's attribute_map. It also knows the attributes that _FieldsToSend makes up."""

    def __missing__(self, name: str) -> str:
        if not isinstance(name, str) or ":" not in name:
            raise KeyError(name)
        return name.rpartition(":")[0]


class OpenapiTypes:
    """A class's openapi_types. The clients before 37 send exactly the attributes that this names, so they get more."""

    def __init__(self, types: dict[str, str]) -> None:
        self._types = types

    def __get__(self, model: Model | None, owner: type | None = None) -> Any:
        if model is None or sys._getframe(1).f_code.co_name != "sanitize_for_serialization":
            return self._types
        if not isinstance(model.attribute_map, JsonNames):  # a subclass has replaced it
            return self._types
        if model._namespace._definitions or "_is_partial" in model._own_attributes:
            return _FieldsToSend(model, {}, _with_nulls_below(model))
        others = {each.json_name: getattr(model, each.name) for each in model._description.unlisted}
        for each in model._description.fields:
            if each.type.rstrip("]").rpartition("[")[2][0].isupper() and _was_given_null(
                value := getattr(model, each.name)
            ):
                others[each.json_name] = as_written(value)
        return _FieldsToSend(model, self._types, others | model._unknown_fields)


def _was_given_null(value: Any) -> bool:
    """Whether this is or holds a model in place of a dict with None in it."""
    if isinstance(value, list | dict):
        return any(map(_was_given_null, value.values() if isinstance(value, dict) else value))
    if not isinstance(value, _native.Storage) or not stands_for_dict(value):
        return False
    return any(item is None or _was_given_null(item) for item in _native.members(value).values())


def _with_nulls_below(model: Model) -> dict[str, Any]:
    """Those clients keep a null in a dict, but leave out an attribute that is None."""
    fields: dict[str, Any] = as_written(model)
    for key, value in fields.items():
        if value is None and (key in model._description.nullable or "_is_partial" in model._own_attributes):
            lost = f"this client leaves out the null in {type(model).__name__}'s {key!r}"
            message = f"{lost}; send kubelith.to_wire(model), or call kubelith.accelerate()"
            if "_is_partial" in model._own_attributes:
                raise TypeError(message)
            import warnings

            warnings.warn(message, RuntimeWarning, stacklevel=3)
    return fields


class _FieldsToSend:
    def __init__(self, model: Model, types: dict[str, str], others: dict[str, Any]) -> None:
        self._attributes = model._own_attributes
        self._json_names = model.attribute_map
        self._types = types
        self._others = others

    def items(self) -> Iterator[tuple[str, str]]:
        """Each of the others is an attribute for just as long as the client looks at it."""
        yield from ((name, type_) for name, type_ in self._types.items() if self._json_names[name] not in self._others)
        for key, value in self._others.items():
            name = f"{key}:{get_ident()}"
            self._attributes[name] = value
            try:
                yield name, "object"
            finally:
                del self._attributes[name]
