"""Dicts that are given where models are expected."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from enum import Enum, auto
from operator import is_not
from typing import TYPE_CHECKING, Any, TypeVar

from kubelith import _native
from kubelith._description import ADDITIONAL_FIELDS

if TYPE_CHECKING:
    from kubelith._classes import Namespace
    from kubelith._model import Model

_M = TypeVar("_M", bound="Model")


class Manner(Enum):
    LENIENT = auto()  # an unknown key is kept, and None is null, except in what to_dict() gave
    STRICT = auto()  # an unknown key is refused, and None leaves a field out unless its schema is nullable
    PATCH = auto()  # an unknown key is refused unless it is a directive, and None is null


class _Seen(dict[str, Any]):
    manner: Manner


def nearest_field(cls: type[Model], name: object, cutoff: float = 0.5) -> str | None:
    from difflib import get_close_matches

    attributes = cls._description.by_any_name
    nearest = get_close_matches(str(name), attributes, 1, cutoff)
    return attributes[nearest[0]].name if nearest else None


def no_such_field(cls: type[Model], name: object) -> str:
    if nearest := nearest_field(cls, name):
        advice = f"did you mean {nearest!r}?"
    else:
        advice = f"it has {', '.join(each.name for each in cls._description.attributes) or 'none'}"
    return f"{cls.__name__} has no field {name!r}; {advice}"


def converted(value: Any, type_: str, namespace: Namespace, manner: Manner) -> Any:
    """`value`, with a model in place of each dict that stands for one. The keys of a map are never converted.

    A list or map is changed in place and given back itself, so that later changes to it stick.
    """
    if type_ == ADDITIONAL_FIELDS.type:
        return value if isinstance(value, dict) else {**({} if value is None else value)}
    if type_.startswith("list[") and isinstance(value, list | tuple):
        items = [converted(item, type_[5:-1], namespace, manner) for item in value]
        if isinstance(value, tuple):
            return items
        if any(map(is_not, items, value)):
            value[:] = items
        return value
    if isinstance(value, _native.Storage) or not isinstance(value, Mapping):
        return value
    if type_.startswith("dict["):
        entries = {key: converted(item, type_[5:-1], namespace, manner) for key, item in value.items()}
        if not isinstance(value, dict):
            return entries
        if any(map(is_not, entries.values(), value.values())):
            value.update(entries)
        return value
    if not type_[0].isupper():
        return value
    cls = getattr(namespace, type_)
    return value if manner is Manner.LENIENT and _names_a_field_twice(value, cls) else model_of(value, cls, manner)


def _names_a_field_twice(mapping: Mapping[str, Any], cls: type[Model]) -> bool:
    attributes = cls._description.by_any_name
    fields = [attributes[key].name for key in mapping if key in attributes]
    return len(set(fields)) != len(fields)


def model_of(mapping: Mapping[str, Any], cls: type[_M], manner: Manner) -> _M:
    """A key is a field's name in JSON or in Python. The model follows later changes to `mapping`, if that is a dict."""
    description = cls._description
    is_from_to_dict = mapping.keys() >= cls.attribute_map.keys() and any(
        key not in description.by_json_name for key in cls.attribute_map
    )
    none_is_null = manner is Manner.PATCH or (manner is Manner.LENIENT and not is_from_to_dict)
    keys: dict[str, str] = {}
    nulls: dict[str, None] = {}
    for key, value in mapping.items():
        if attribute := description.by_any_name.get(key):
            if keys.setdefault(attribute.name, key) != key:
                raise TypeError(f"{keys[attribute.name]!r} and {key!r} are the same field of {cls.__name__}")
            if value is None and (none_is_null or attribute.json_name in description.nullable):
                nulls[attribute.json_name] = None
    if nulls:  # only a document can hold a null
        model = _native.read(_native.write(nulls, False, 0), cls._layout, True).model(cls, cls._layout)
    else:
        model = cls.__new__(cls)
    _store(
        model,
        {key: value for key, value in mapping.items() if value is not None or key not in description.by_any_name},
        manner,
    )
    if isinstance(mapping, dict):
        _remember(model, mapping, manner)
    return model


def follow_origin(model: Model) -> None:
    """Makes in `model` the changes that were made to the dict that it stands in place of."""
    origin, seen = model._origin, model._origin_as_seen
    _remember(model, origin, seen.manner)
    for key in seen.keys() - origin.keys():
        if attribute := model._description.by_any_name.get(key):
            _native.assign_all(model, {attribute.json_name: None})
        else:
            model._unknown_fields.pop(key, None)
    try:
        _store(
            model,
            {key: value for key, value in origin.items() if key not in seen or seen[key] is not value},
            seen.manner,
        )
    except TypeError:
        model._origin_as_seen = seen  # so that every use fails until the dict is mended
        raise


def _remember(model: Model, origin: dict[str, Any], manner: Manner) -> None:
    seen = _Seen(origin)
    seen.manner = manner
    model._origin, model._origin_as_seen = origin, seen


def _store(model: Model, entries: Mapping[str, Any], manner: Manner) -> None:
    description = model._description
    values = {}
    for key, value in entries.items():
        if attribute := description.by_any_name.get(key):
            value = _as_time(value) if attribute.type == "datetime" and isinstance(value, str) else value
            values[attribute.json_name] = converted(value, attribute.type, model._namespace, manner)
        elif description.is_open or manner is Manner.LENIENT or (manner is Manner.PATCH and str(key)[:1] == "$"):
            model._unknown_fields[key] = value
        else:
            raise TypeError(no_such_field(type(model), key))
    _native.assign_all(model, values)


def _as_time(text: str) -> datetime | str:
    """A datetime if that is written back as the same text, since the server is strict about fractions."""
    with suppress(ValueError):
        time = datetime.fromisoformat(text)
        if time.tzinfo and time.isoformat() == text.replace("Z", "+00:00"):
            return time
    return text


def with_json_names(mapping: Mapping[str, Any], cls: type[Model]) -> dict[str, Any]:
    """A copy with JSON's name for each field, less those that are None. It undoes to_dict()."""

    def convert(value: Any, type_: str) -> Any:
        if isinstance(value, list | tuple) and type_.startswith("list["):
            return [convert(item, type_[5:-1]) for item in value]
        if isinstance(value, _native.Storage) or not isinstance(value, Mapping):
            return value
        if type_.startswith("dict["):
            return {key: convert(item, type_[5:-1]) for key, item in value.items()}
        if type_ == "resource":
            inner = cls._namespace.class_of_kind(str(value.get("api_version")), str(value.get("kind")))
        else:
            inner = getattr(cls._namespace, type_, None)
        return value if inner is None else with_json_names(value, inner)

    description = cls._description
    is_from_to_dict = mapping.keys() >= cls.attribute_map.keys()
    attributes = description.by_any_name | description.by_name if is_from_to_dict else description.by_any_name
    renamed = {}
    for key, value in mapping.items():
        attribute = attributes.get(key)
        if attribute is None or attribute is ADDITIONAL_FIELDS:
            renamed[key] = value
        elif value is not None or (attribute.json_name in description.nullable and not is_from_to_dict):
            renamed[attribute.json_name] = convert(value, attribute.type)
    return renamed
