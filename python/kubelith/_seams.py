"""The methods of the official client that accelerate() replaces. Each leaves what is unusual to the original."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial, wraps
from importlib import import_module
from importlib.util import find_spec
from inspect import signature
from types import ModuleType, SimpleNamespace
from typing import Any

from kubelith import _native
from kubelith._dynamic import faster_request
from kubelith._lazy_dict import LazyDict
from kubelith._model import Model
from kubelith._official import OfficialClasses, complete, read_json
from kubelith._sending import as_written
from kubelith.gen.models import BUILT_IN

_Method = Callable[..., Any]

_CHANGES = ("ADDED", "MODIFIED", "DELETED")
_SAMPLE = """{"metadata": {"creationTimestamp": "2025-01-02T03:04:05Z", "labels": {"app": "web"}},
  "spec": {"containers": [{"name": "web", "livenessProbe": {"exec": {"command": ["true"]}}}]}}"""


class UnknownClientError(Exception):
    pass


class Seams:
    """Those of one package. Raises UnknownClientError, having changed nothing, if it is not as expected."""

    def __init__(self, package: str, known_releases: range) -> None:
        try:
            version = getattr(import_module(package.partition(".")[0]), "__version__", "unknown")
            major = re.match(r"\d*", version)
            if not (major and major[0] and int(major[0]) in known_releases):
                known = f"{known_releases[0]} to {known_releases[-1]}"
                raise UnknownClientError(f"its version is {version}, and kubelith knows {known}")
            self._client = import_module(f"{package}.client")
            watch, dynamic = (
                import_module(name) if find_spec(name) else None for name in (f"{package}.watch", f"{package}.dynamic")
            )
        except ImportError as error:
            raise UnknownClientError(f"it cannot be imported ({error})") from None

        try:
            self._methods = self._find_methods(watch, dynamic)
        except (AttributeError, KeyError, TypeError) as error:
            raise UnknownClientError(f"it is not built as kubelith expects ({error!r})") from None

    def _find_methods(
        self, watch: ModuleType | None, dynamic: ModuleType | None
    ) -> list[tuple[type, str, _Method, _Method]]:
        """Each is a class, a name, the original and its replacement."""
        api_client = self._client.ApiClient
        self._is_pydantic = "content_type" in signature(api_client.deserialize).parameters
        self._steps = [name for name in vars(api_client) if name.startswith("_ApiClient__deserialize")]
        self._check_sample()
        wrappers: list[tuple[type, str, Callable[[_Method], _Method]]] = [
            (api_client, "deserialize", self._deserialize_text if self._is_pydantic else self._deserialize_response),
            (api_client, "sanitize_for_serialization", self._sanitize),
        ]
        if watch:
            wrappers.append((watch.Watch, "unmarshal_event", self._unmarshal_event))
        if dynamic:
            wrappers.append((dynamic.DynamicClient, "request", partial(faster_request, dynamic)))
        return [(cls, name, vars(cls)[name], wrap(vars(cls)[name])) for cls, name, wrap in wrappers]

    def install(self) -> None:
        for cls, name, original, replacement in self._methods:
            setattr(cls, name, wraps(original)(replacement))
        for classes in self._classes.values():
            classes.replace_to_dict()

    def uninstall(self) -> None:
        for cls, name, original, _ in self._methods:
            setattr(cls, name, original)
        for classes in self._classes.values():
            classes.restore_to_dict()

    def _check_sample(self) -> None:
        """Parses one pod both ways. That shows the client's time zone class, and any change in how models are read."""
        # Its constructor would open a connection pool, which for asyncio needs a running loop.
        api = object.__new__(self._client.ApiClient)
        api.configuration = self._client.Configuration()
        api.configuration.client_side_validation = False
        arguments = (_SAMPLE, "V1Pod", None) if self._is_pydantic else (SimpleNamespace(data=_SAMPLE), "V1Pod")
        expected = api.deserialize(*arguments)
        utc = expected.metadata.creation_timestamp.tzinfo
        self._classes = {checks: OfficialClasses(self._client, utc, checks) for checks in (False, True)}
        self._passes_configuration = getattr(expected, "local_vars_configuration", None) is api.configuration
        dump = type(expected).model_dump if self._is_pydantic else type(expected).to_dict
        layout, document = self._classes[False].layout("V1Pod"), read_json(_SAMPLE, None)
        if not (layout and document) or dump(document.member(layout, "")) != dump(expected):
            raise UnknownClientError("its models are not laid out as kubelith expects")

    def _layout(self, api: Any, type_: object) -> _native.Layout | None:
        """None unless `type_` is a model, and `api` would make it in the client's own way."""
        module = self._client.ApiClient.__module__
        for step in self._steps:
            if getattr(getattr(api, step), "__module__", None) != module:
                return None
        checks = not self._passes_configuration or bool(api.configuration.client_side_validation)
        return self._classes[checks].layout(type_)

    def _parse(self, api: Any, text: object, type_: object) -> Any:
        """None unless `text` is a JSON object and `type_` a model."""
        layout = self._layout(api, type_)
        document = None if layout is None else read_json(text, layout)
        return None if layout is None or document is None else document.member(layout, "")

    def _deserialize_response(self, original: _Method) -> _Method:
        def deserialize(api: Any, response: Any, response_type: Any) -> Any:
            parsed = self._parse(api, response.data, response_type)
            return original(api, response, response_type) if parsed is None else parsed

        self._deserialize: _Method = deserialize
        return deserialize

    def _deserialize_text(self, original: _Method) -> _Method:
        def deserialize(api: Any, response_text: Any, response_type: Any, content_type: str | None) -> Any:
            is_json = content_type is None or content_type.startswith("application/json")
            parsed = self._parse(api, response_text, response_type) if is_json else None
            return original(api, response_text, response_type, content_type) if parsed is None else parsed

        self._deserialize = deserialize
        return deserialize

    def _unmarshal_event(self, original: _Method) -> _Method:
        event_layout = BUILT_IN.layout("V1WatchEvent")

        def unmarshal_event(watch: Any, data: Any, *args: Any, **kwargs: Any) -> Any:
            api = watch._api_client
            if getattr(api.deserialize, "__func__", None) is self._deserialize:
                # The asyncio clients have another name for the type.
                layout = self._layout(api, args[0] if args else next(iter(kwargs.values()), None))
                document = layout and read_json(data, event_layout)
                if layout and document and (parts := document.event(layout)) and parts[0] in _CHANGES:
                    event = LazyDict(type=parts[0], object=parts[1])
                    event.pending = lambda: {"raw_object": document.plain("object")}
                    watch.resource_version = parts[2]
                    return event
            return original(watch, data, *args, **kwargs)

        return unmarshal_event

    def _sanitize(self, original: _Method) -> _Method:
        def by_the_client(api: Any, obj: Any) -> Any:
            if isinstance(obj, Model):
                return as_written(obj)
            sent = original(api, obj)
            if hasattr(type(obj), "attribute_map"):
                # The older clients come back here for each nested model. Those on pydantic do not.
                complete(obj, sent, deep=self._is_pydantic)
            return sent

        def sanitize_for_serialization(api: Any, obj: Any) -> Any:
            # An override expects to be called for every part.
            if getattr(api.sanitize_for_serialization, "__func__", None) is not sanitize_for_serialization:
                return by_the_client(api, obj)
            return _native.to_request(obj, partial(by_the_client, api))

        return sanitize_for_serialization
