"""Model classes for the custom resources of any CRD."""

from __future__ import annotations

import difflib
import inspect
import json
import textwrap
import zlib
from collections.abc import Mapping
from functools import cache
from typing import Any

from kubelith import _native
from kubelith._classes import Attribute, Description, Namespace
from kubelith._input import BUILT_IN, CUSTOM_KINDS, Object
from kubelith._model import Model
from kubelith._pickling import FORMAT, check_format
from kubelith._validation import Validator

_METADATA = "V1ObjectMeta"

# By their compressed CRDs, so that a pickle finds the classes that its process already has.
_NAMESPACES: dict[bytes, CustomNamespace] = {}


def models_from_crd(crd: Object, *more: Object) -> Namespace:
    """Give a class for each served version of each CRD, such as V1Widget, and for its parts, such as V1WidgetSpec.

    Each argument is the path of a file or folder, a text, a dict or a model. Equal CRDs give the same classes. From
    here on, loads() knows these kinds, and validate() judges such a model by its CRD.

    Raises ValueError if there is no CRD, or one that no server could serve.
    """
    validator = Validator(schemas=[crd, *more])
    namespace = _namespace_of(zlib.compress(validator._core.definitions_text()), validator)
    CUSTOM_KINDS.update(dict.fromkeys(namespace._kinds, namespace))
    return namespace


def _namespace_of(packed: bytes, validator: Validator | None = None) -> CustomNamespace:
    return _NAMESPACES.get(packed) or _NAMESPACES.setdefault(packed, CustomNamespace(packed, validator))


def _restore_namespace(version: int, packed: bytes) -> Namespace:
    check_format(version)
    return _namespace_of(packed)


class CustomNamespace(Namespace):
    """The classes of some CRDs. Their metadata is the built-in V1ObjectMeta."""

    def __init__(self, packed: bytes, validator: Validator | None) -> None:
        self._schemas = (zlib.decompress(packed),)
        validator = validator or Validator(schemas=self._schemas)
        table = json.loads(validator._core.python_classes())
        kinds = {(row[0], row[1]): name for name, row in table.items() if row[1]}
        describe = cache(lambda name: _description_of(*table[name]))
        super().__init__(__name__, table, describe, lambda: kinds, (_restore_namespace, (FORMAT, packed)))

    def __getattr__(self, name: str) -> type[Any]:
        return BUILT_IN.__getattr__(name) if name == _METADATA else super().__getattr__(name)

    def __repr__(self) -> str:
        return f"<models of {', '.join(self._kinds.values())}>"

    def _constructor(self, name: str, description: Description) -> Any:
        names = dict.fromkeys(attribute.name for attribute in description.attributes)
        implied = {"apiVersion": description.api_version, "kind": description.kind} if description.kind else {}

        def __init__(model: Model, /, *, local_vars_configuration: Any = None, **arguments: Any) -> None:  # noqa: N807
            for argument in arguments:
                if argument not in names:
                    raise TypeError(f"{name} has no field {argument!r}{_advice(argument, description)}")
            if local_vars_configuration is not None:
                model.local_vars_configuration = local_vars_configuration
            for attribute in description.attributes:
                value = arguments.get(attribute.name)
                value = implied.get(attribute.json_name) if value is None else _typed(value, attribute.type, self)
                if value is not None or attribute.required:
                    setattr(model, attribute.name, value)

        parameter = inspect.Parameter
        keywords = [parameter(each, parameter.KEYWORD_ONLY, default=None) for each in names]
        signature = inspect.Signature([parameter("self", parameter.POSITIONAL_ONLY), *keywords])
        vars(__init__)["__signature__"] = signature
        __init__.__qualname__ = f"{name}.__init__"
        return __init__


def _description_of(api_version: str, kind: str, doc: str, rows: list[list[Any]]) -> Description:
    entries = [f"    {row[0]}:\n{textwrap.indent(row[4].strip(), ' ' * 8)}" for row in rows if row[4].strip()]
    paragraphs = [doc.strip(), "\n".join(["Attributes:", *entries]) if entries else ""]
    attributes = [Attribute(*row[:4]) for row in rows]
    return Description(attributes, api_version, kind, doc="\n\n".join(filter(None, paragraphs)) or None)


def _advice(argument: str, description: Description) -> str:
    names = {each.json_name: each.name for each in description.attributes}
    names |= {name: name for name in names.values()}
    nearest = difflib.get_close_matches(argument, names, 1, cutoff=0.5)
    if nearest:
        return f"; did you mean {names[nearest[0]]!r}?"
    return f"; it has {', '.join(each.name for each in description.attributes) or 'none'}"


def _typed(value: Any, type_: str, namespace: Namespace) -> Any:
    """`value`, with a model in place of each dict that stands for one. The keys of a map are never converted."""
    if type_.startswith("list[") and isinstance(value, list | tuple):
        return [_typed(item, type_[5:-1], namespace) for item in value]
    if not isinstance(value, Mapping):
        return value
    if type_.startswith("dict["):
        return {key: _typed(item, type_[5:-1], namespace) for key, item in value.items()}
    cls = getattr(namespace, type_, None) if type_[0].isupper() else None
    return value if cls is None else _model_of(value, cls)


def _model_of(mapping: Mapping[str, Any], cls: type[Model]) -> Model:
    """A key is a field's name in JSON or in Python. Any other is kept, for the CRD to preserve or refuse."""
    attributes = {each.name: each for each in cls._description.attributes}
    attributes |= {each.json_name: each for each in cls._description.attributes}
    keys: dict[str, str] = {}
    values, others = {}, {}
    for key, value in mapping.items():
        attribute = attributes.get(key)
        if attribute is not None and keys.setdefault(attribute.name, key) != key:
            raise TypeError(f"{keys[attribute.name]!r} and {key!r} are the same field of {cls.__name__}")
        if attribute is not None and value is not None:
            values[attribute.name] = _typed(value, attribute.type, cls._namespace)
        elif attribute is None or key == attribute.json_name:
            others[key] = value
    model = _native.read(_native.write(others, False, 0), cls._layout, True).model(cls, cls._layout)
    for name, value in values.items():
        setattr(model, name, value)
    return model
