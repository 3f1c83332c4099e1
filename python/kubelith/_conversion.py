"""Dicts that are given where models are expected.

The program's own dicts and lists are never changed. A model takes converted copies, and follows the originals: before
each use of it, the native side looks whether one has changed, and then has the same change made in the copy.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import datetime
from enum import Enum
from operator import is_
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from kubelith import _native
from kubelith._description import ADDITIONAL_FIELDS, Attribute

if TYPE_CHECKING:
    from kubelith._model import Model

_M = TypeVar("_M", bound="Model")


class Manner(Enum):
    LENIENT = 1  # an unknown key is kept, and None is null, except in what to_dict() gave
    STRICT = 2  # an unknown key is refused, and None leaves a field out unless its schema is nullable
    PATCH = 3  # an unknown key is refused unless it is a directive, and None is null


class Origin(NamedTuple):
    """A dict or list of the program's that a model follows."""

    original: Any
    seen: Any  # a shallow copy, as of the last look
    field: str  # empty if the model itself stands in place of it
    catch_up: Callable[[Model, Any], None]  # takes the model, and what was seen before


def stands_for_dict(model: _native.Storage) -> bool:
    return any(not origin.field for origin in model._origins or ())


def follow_origins(model: Model) -> None:
    for origin in list(model._origins):
        if _native.has_same_parts(origin.original, origin.seen):
            continue
        before = origin.seen.copy()
        _overwrite(origin.seen, origin.original)
        try:
            origin.catch_up(model, before)
        except TypeError:
            _overwrite(origin.seen, before)  # so that every use fails until the misspelling is mended
            raise


def _overwrite(container: Any, contents: Any) -> None:
    container.clear()
    container.update(contents) if isinstance(container, dict) else container.extend(contents)


def _follow(model: Model, original: Any, field: str, catch_up: Callable[[Model, Any], None]) -> None:
    seen = dict(original) if isinstance(original, dict) else list(original)
    if model._origins is None:
        model._origins = []
    model._origins.append(Origin(original, seen, field, catch_up))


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


def converted(model: Model, attribute: Attribute, value: Any, manner: Manner) -> Any:
    """What `model` is to hold for `value`. A list or map that needs no change is given back itself."""
    if attribute is ADDITIONAL_FIELDS:
        return value if isinstance(value, dict) else {**({} if value is None else value)}
    if model._origins:
        model._origins = [origin for origin in model._origins if origin.field != attribute.name] or None
    return _Converter(attribute.name, attribute.type, manner)(model, value)


class _Converter(NamedTuple):
    """Puts a model in place of each dict that stands for one. The keys of a map are never converted."""

    field: str
    type: str
    manner: Manner

    def __call__(self, model: Model, value: Any) -> Any:
        if self.type.startswith("list[") and isinstance(value, list | tuple):
            return self._replace(type=self.type[5:-1])._list(model, value)
        if isinstance(value, _native.Storage) or not isinstance(value, Mapping):
            return value
        if self.type.startswith("dict["):
            return self._replace(type=self.type[5:-1])._map(model, value)
        if not self.type[0].isupper():
            return value
        cls = getattr(model._namespace, self.type)
        must_stay = self.manner is Manner.LENIENT and _field_named_twice(value, cls)
        return value if must_stay else model_of(value, cls, self.manner)

    def _list(self, model: Model, original: list[Any] | tuple[Any, ...]) -> list[Any]:
        made = [self(model, item) for item in original]
        if isinstance(original, tuple):
            return made
        if all(map(is_, made, original)):
            return original
        items = list(made)

        def catch_up(model: Model, before: list[Any]) -> None:
            known = {id(item): copy for item, copy in zip(before, made, strict=True)}
            wanted = [known[id(item)] if id(item) in known else self(model, item) for item in original]
            if _native.has_same_parts(items, made):
                items[:] = wanted
            else:  # both lists have changed
                old, new = set(map(id, made)), set(map(id, wanted))
                items[:] = [item for item in items if id(item) in new or id(item) not in old]
                items.extend(item for item in wanted if id(item) not in old)
            made[:] = wanted

        _follow(model, original, self.field, catch_up)
        return items

    def _map(self, model: Model, original: Mapping[str, Any]) -> Mapping[str, Any]:
        entries = {key: self(model, item) for key, item in original.items()}
        if not isinstance(original, dict):
            return entries
        if all(map(is_, entries.values(), original.values())):
            return original

        def catch_up(model: Model, before: dict[str, Any]) -> None:
            entries.update({key: self(model, item) for key, item in _changed(original, before).items()})
            for key in before.keys() - original.keys():
                entries.pop(key, None)

        _follow(model, original, self.field, catch_up)
        return entries


def _changed(now: Mapping[str, Any], before: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in now.items() if key not in before or before[key] is not value}


def _field_named_twice(mapping: Mapping[str, Any], cls: type[Model]) -> tuple[str, str] | None:
    keys: dict[str, str] = {}
    for key in mapping:
        attribute = cls._description.by_any_name.get(key)
        if attribute and keys.setdefault(attribute.name, key) != key:
            return keys[attribute.name], key
    return None


def model_of(mapping: Mapping[str, Any], cls: type[_M], manner: Manner) -> _M:
    """A key is a field's name in JSON or in Python."""
    if keys := _field_named_twice(mapping, cls):
        raise TypeError(f"{keys[0]!r} and {keys[1]!r} are the same field of {cls.__name__}")
    description, names = cls._description, cls.attribute_map.keys()
    is_from_to_dict = mapping.keys() >= names and not names <= description.by_json_name.keys()
    none_is_null = manner is Manner.PATCH or (manner is Manner.LENIENT and not is_from_to_dict)
    unset = {
        key: description.by_any_name[key].json_name
        for key, value in mapping.items()
        if value is None and key in description.by_any_name
    }
    nulls = {name: None for name in unset.values() if none_is_null or name in description.nullable}
    if nulls:  # only a document can hold a null
        model = _native.read(_native.write(nulls, False, 0), cls._layout, True).model(cls, cls._layout)
    else:
        model = cls.__new__(cls)
    _store(model, {key: value for key, value in mapping.items() if key not in unset}, manner)

    def catch_up(model: Model, before: dict[str, Any]) -> None:
        for key in before.keys() - mapping.keys():
            if attribute := description.by_any_name.get(key):
                _native.assign_all(model, {attribute.json_name: None})
            else:
                model._unknown_fields.pop(key, None)
        _store(model, _changed(mapping, before), manner)

    if isinstance(mapping, dict):
        _follow(model, mapping, "", catch_up)
    return model


def _store(model: Model, entries: Mapping[str, Any], manner: Manner) -> None:
    description = model._description
    values = {}
    for key, value in entries.items():
        if attribute := description.by_any_name.get(key):
            is_time = attribute.type == "datetime" and isinstance(value, str)
            values[attribute.json_name] = _as_time(value) if is_time else converted(model, attribute, value, manner)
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
