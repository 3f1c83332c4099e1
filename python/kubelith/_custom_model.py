"""What the model of a custom resource does beyond any other: it takes dicts for its parts, and checks their keys."""

from __future__ import annotations

import copyreg
from collections.abc import Mapping
from functools import cache
from operator import is_
from typing import Any, cast

from kubelith import _native
from kubelith._classes import Attribute, Description, Namespace
from kubelith._model import Model

ADDITIONAL_FIELDS = Attribute("additional_fields", "<additional fields>", "rest", listed=False)


class CustomDescription(Description):
    nullable: frozenset[str] = frozenset()  # by their names in JSON


class _CustomClass(type):
    """Lets pickle carry a class that no module holds."""


def _reduce_class(cls: Any) -> str | tuple[Any, ...]:
    reference = cls._namespace.reference_to(cls)
    return (getattr, reference) if isinstance(reference, tuple) else str(cls.__qualname__)


copyreg.pickle(_CustomClass, _reduce_class)


class _CustomModel(Model):
    __slots__ = ()

    def __setattr__(self, name: str, value: object) -> None:
        cls = type(self)
        if type_ := _types(cls._description).get(name):
            value = _typed(value, type_, cls._namespace)
        elif "_description" in vars(cls) and not hasattr(cls, name):  # a subclass may have attributes of its own
            raise AttributeError(_no_such_field(cls, name))
        super().__setattr__(name, value)

    def to_dict(self, serialize: bool = False) -> dict[str, Any]:
        """As any model's, and with the additional fields beside the others."""
        names = self.attribute_map.items()
        result = {key if serialize else name: _plain(getattr(self, name), serialize) for name, key in names}
        for key, value in getattr(self, ADDITIONAL_FIELDS.name, {}).items():
            result.setdefault(key, _plain(value, serialize))
        return result


def _plain(value: Any, serialize: bool) -> Any:
    """A CRD, unlike a built-in type, may have models at any depth of lists and maps."""
    if isinstance(value, Model):
        return value.to_dict(serialize)
    if isinstance(value, list):
        return [_plain(item, serialize) for item in value]
    if isinstance(value, dict):
        return {key: _plain(item, serialize) for key, item in value.items()}
    return value.to_dict() if hasattr(value, "to_dict") else value


def new_class(name: str, description: Description, body: dict[str, Any]) -> type[Model]:
    return cast(type[Model], _CustomClass(name, (_CustomModel,), body | {"__init__": _constructor(name, description)}))


def _constructor(class_name: str, description: Description) -> Any:
    from inspect import Parameter, Signature

    names = dict.fromkeys(attribute.name for attribute in description.attributes)
    implied = {"api_version": description.api_version, "kind": description.kind} if description.kind else {}

    def __init__(model: Model, /, *, local_vars_configuration: Any = None, **arguments: Any) -> None:
        for argument in arguments:
            if argument not in names:
                raise TypeError(_no_such_field(type(model), argument))
        if local_vars_configuration is not None:
            model.local_vars_configuration = local_vars_configuration
        for attribute in description.attributes:
            value = arguments.get(attribute.name)
            value = implied.get(attribute.name) if value is None else value
            if value is not None or attribute.required:
                setattr(model, attribute.name, value)

    keywords = [Parameter(name, Parameter.KEYWORD_ONLY, default=None) for name in names]
    vars(__init__)["__signature__"] = Signature([Parameter("self", Parameter.POSITIONAL_ONLY), *keywords])
    __init__.__qualname__ = f"{class_name}.__init__"
    return __init__


@cache
def _types(description: Description) -> dict[str, str]:
    return {each.name: each.type for each in description.attributes}


@cache
def _attributes(description: Description) -> dict[str, Attribute]:
    """By every name that they go by. Where one's name in JSON is another's in Python, JSON wins."""
    in_python = {name: each for each in description.attributes for name in (each.name, *each.aliases)}
    return in_python | {each.json_name: each for each in description.attributes}


def _no_such_field(cls: type[Model], name: object) -> str:
    from difflib import get_close_matches

    attributes = _attributes(cls._description)
    if nearest := get_close_matches(str(name), attributes, 1, cutoff=0.5):
        advice = f"did you mean {attributes[nearest[0]].name!r}?"
    else:
        advice = f"it has {', '.join(each.name for each in cls._description.attributes) or 'none'}"
    return f"{cls.__name__} has no field {name!r}; {advice}"


def _typed(value: Any, type_: str, namespace: Namespace) -> Any:
    """`value`, with a model in place of each dict that stands for one. The keys of a map are never converted.

    A list or dict that needs no change is given back itself, so that later changes to it stick.
    """
    if type_ == ADDITIONAL_FIELDS.type:
        return value if isinstance(value, dict) else {**({} if value is None else value)}
    if type_.startswith("list[") and isinstance(value, list | tuple):
        items = [_typed(item, type_[5:-1], namespace) for item in value]
        return value if isinstance(value, list) and all(map(is_, items, value)) else items
    if not isinstance(value, Mapping):
        return value
    if type_.startswith("dict["):
        entries = {key: _typed(item, type_[5:-1], namespace) for key, item in value.items()}
        return value if isinstance(value, dict) and all(map(is_, entries.values(), value.values())) else entries
    return _model_of(value, getattr(namespace, type_)) if type_[0].isupper() else value


def _model_of(mapping: Mapping[str, Any], cls: type[Model]) -> Model:
    """A key is a field's name in JSON or in Python. None leaves a field out, unless its schema is nullable."""
    description = cls._description
    attributes = _attributes(description)
    nullable = description.nullable if isinstance(description, CustomDescription) else ()
    keys: dict[str, str] = {}
    values, as_written = {}, {}
    for key, value in mapping.items():
        attribute = attributes.get(key)
        if attribute is None and ADDITIONAL_FIELDS.name not in attributes:
            raise TypeError(_no_such_field(cls, key))
        if attribute is None or attribute is ADDITIONAL_FIELDS:
            as_written[key] = value
        elif keys.setdefault(attribute.name, key) != key:
            raise TypeError(f"{keys[attribute.name]!r} and {key!r} are the same field of {cls.__name__}")
        elif value is not None:
            values[attribute.name] = _typed(value, attribute.type, cls._namespace)
        elif attribute.json_name in nullable:
            as_written[attribute.json_name] = None
    model = _native.read(_native.write(as_written, False, 0), cls._layout, True).model(cls, cls._layout)
    for name, value in values.items():
        setattr(model, name, value)
    return model
