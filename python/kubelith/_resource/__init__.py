"""Typed access to one kind of a cluster, over the official client's connection and credentials."""

from __future__ import annotations

from typing import Any, Protocol, TypeVar, overload

from kubelith._model import Model
from kubelith._resource.asynchronous import AsyncResource
from kubelith._resource.synchronous import Resource
from kubelith._resource.transport import is_asynchronous

_M = TypeVar("_M", bound=Model)


class _AsyncClient(Protocol):
    async def __aenter__(self) -> Any: ...


@overload
def resource(api_client: _AsyncClient, cls: type[_M], namespace: str | None = None) -> AsyncResource[_M]: ...  # type: ignore[overload-overlap]
@overload
def resource(api_client: object, cls: type[_M], namespace: str | None = None) -> Resource[_M]: ...
def resource(api_client: object, cls: type[_M], namespace: str | None = None) -> Resource[_M] | AsyncResource[_M]:
    """The objects of the kind `cls`, through the ApiClient of any official client. That of an async one is async.

    With no `namespace`, lists and watches span all of them, and every other call must name one.
    """
    if is_asynchronous(api_client):
        return AsyncResource(api_client, cls, namespace)
    return Resource(api_client, cls, namespace)
