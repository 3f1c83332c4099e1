"""The model classes of an installed official client, described to the native side. See bindings/python/official.h."""

from __future__ import annotations

import re
from datetime import datetime, tzinfo
from types import ModuleType
from typing import Any

from kubelith import _native
from kubelith.gen.models import BUILT_IN

_MICRO_TIMES = frozenset(_native.micro_time_fields())


class OfficialClasses:
    """Parsed objects of the classes before 37 all share `configuration`, which holds no credentials."""

    def __init__(self, client: ModuleType, utc: tzinfo, client_side_validation: bool) -> None:
        self._client = client
        self._utc = utc
        self._configuration = client.Configuration()
        self._configuration.client_side_validation = client_side_validation
        self._layouts: dict[object, _native.Layout | None] = {}

    def layout(self, type_: object) -> _native.Layout | None:
        """Of a model class of this client, or of its name. None for any other type."""
        try:
            return self._layouts[type_]
        except KeyError:
            name = type_ if isinstance(type_, str) else getattr(type_, "__name__", "")
            cls = getattr(self._client.models, name, None)
            is_model = isinstance(cls, type) and hasattr(cls, "attribute_map") and type_ in (name, cls)
            return self._layouts.setdefault(type_, self._make_layout(cls) if is_model else None)

    def _make_layout(self, cls: Any) -> _native.Layout:
        is_pydantic = hasattr(cls, "model_fields")
        if is_pydantic:
            blank = dict.fromkeys(cls.model_fields)
            by_json_name = {field.serialization_alias or key: key for key, field in cls.model_fields.items()}
            keys = {name: by_json_name[json_name] for name, json_name in cls.attribute_map.items()}
        else:
            # A name that starts with an underscore is stored under two, and so mangled.
            keys = {name: f"_{cls.__name__}_{name}" if name[0] == "_" else f"_{name}" for name in cls.attribute_map}
            blank = {
                "local_vars_configuration": self._configuration,
                **dict.fromkeys(keys.values()),
                "discriminator": None,
            }
        members = [
            (keys[name], json_name, _native_type(cls.openapi_types[name], is_pydantic), False)
            for name, json_name in cls.attribute_map.items()
        ]
        description = BUILT_IN.describe(cls.__name__)
        cls.__getattribute__ = _native.fill_then_get_attribute
        return _native.make_layout(
            cls, members, self, description.record if description else "", self._utc, blank, is_pydantic
        )


def _native_type(openapi_type: str, is_pydantic: bool) -> str:
    if container := re.fullmatch(r"(?i)(list|dict)[\[(](?:str, )?(.*)[\])]", openapi_type):
        return f"{container[1].lower()}[{_native_type(container[2], is_pydantic)}]"
    if openapi_type[0].isupper() or openapi_type == "datetime":
        return openapi_type
    # The older clients pass these through str() and float().
    return "object" if is_pydantic else {"str": "quantity", "float": "float"}.get(openapi_type, "object")


def complete(obj: Any, sent: Any, *, deep: bool) -> None:
    """Add to `sent`, which the client made of `obj`, what the client left out.

    That is the fields that it has no attribute for, and the fraction of a MicroTime on a whole second.
    """
    if isinstance(obj, list) and isinstance(sent, list):
        for item, sent_item in zip(obj, sent, strict=False):
            complete(item, sent_item, deep=deep)
    elif isinstance(obj, dict) and isinstance(sent, dict):
        for key in obj.keys() & sent.keys():
            complete(obj[key], sent[key], deep=deep)
    elif hasattr(obj, "attribute_map") and isinstance(sent, dict):
        if deep or not _MICRO_TIMES.isdisjoint(sent):
            for name, json_name in obj.attribute_map.items():
                if json_name not in sent:
                    continue
                value = getattr(obj, name)
                if json_name in _MICRO_TIMES and isinstance(value, datetime):
                    sent[json_name] = value.isoformat(timespec="microseconds")
                elif deep:
                    complete(value, sent[json_name], deep=True)
        for key, value in (_native.unknown_fields(obj) or {}).items():
            sent.setdefault(key, value)
