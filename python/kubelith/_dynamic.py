"""The dynamic client's answers, parsed by kubelith into the client's own ResourceInstance and ResourceField."""

from __future__ import annotations

import json
from collections.abc import Callable
from datetime import UTC
from inspect import iscoroutinefunction
from types import ModuleType
from typing import Any

from kubelith import _native
from kubelith._official import read_json


def faster_request(dynamic: ModuleType, original: Callable[..., Any]) -> Callable[..., Any]:
    """In place of DynamicClient.request."""
    layout = _native.make_layout(dynamic.ResourceField, [], None, "", UTC)
    layout.adopt({}, ["__class__"], False)

    def instance_of(client: Any, data: bytes) -> Any:
        """None unless `data` is an object with a kind."""
        document = read_json(data, None)
        names = document and document.names()
        if not (document and names and names[0] and names[1]):
            return None
        api_version, kind, _ = names
        attributes = document.member(layout, "")
        fields = vars(attributes)
        if kind.endswith("List") and "items" in fields:
            fields["items"] = fields["items"] or []
            for item in fields["items"]:
                item.__dict__.setdefault("apiVersion", api_version)
                item.__dict__.setdefault("kind", kind.removesuffix("List"))
        instance = dynamic.ResourceInstance(client, {"kind": ""})
        instance.attributes = attributes
        return instance

    def is_as_usual(keywords: dict[str, Any]) -> bool:
        return "serializer" not in keywords and bool(keywords.get("serialize", True))

    def request(client: Any, *arguments: Any, **keywords: Any) -> Any:
        if not is_as_usual(keywords):
            return original(client, *arguments, **keywords)
        data = original(client, *arguments, **keywords | {"serialize": False}).data
        if (instance := instance_of(client, data)) is not None:
            return instance
        try:
            return dynamic.ResourceInstance(client, json.loads(data))
        except ValueError:
            return data.decode()

    async def async_request(client: Any, *arguments: Any, **keywords: Any) -> Any:
        if not is_as_usual(keywords):
            return await original(client, *arguments, **keywords)
        response = await original(client, *arguments, **keywords | {"serialize": False})
        instance = instance_of(client, await response.read())
        return dynamic.ResourceInstance(client, await response.json()) if instance is None else instance

    return async_request if iscoroutinefunction(original) else request
