"""One HTTP request through the ApiClient of each official client, and its answer as bytes."""

from __future__ import annotations

import re
import sys
from collections.abc import AsyncGenerator, Generator
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

from kubelith._errors import ApiError, ParseError
from kubelith._text import loads
from kubelith.gen.models import BUILT_IN


class Request(NamedTuple):
    method: str
    path: str
    query: list[tuple[str, str]]
    body: Any = None
    content_type: str = "application/json"
    timeout: float | None = None


def is_asynchronous(api_client: object) -> bool:
    return hasattr(api_client, "__aenter__")


def check_client(api_client: object, must_be_asynchronous: bool) -> None:
    if not hasattr(api_client, "call_api"):
        advice = (
            "pass its `api_client`"
            if hasattr(api_client, "api_client")
            else "see kubernetes.config.new_client_from_config()"
        )
        raise TypeError(f"expected an ApiClient, not {type(api_client).__name__}; {advice}")
    if is_asynchronous(api_client) != must_be_asynchronous:
        raise TypeError(f"this ApiClient needs a kubelith.{'' if must_be_asynchronous else 'Async'}Resource")


def is_transient(error: BaseException) -> bool:
    """Whether the same request may well succeed later."""
    if isinstance(error, ApiError):
        return error.status == 429 or error.status >= 500
    bases = {(cls.__module__.partition(".")[0], cls.__name__) for cls in type(error).__mro__}
    return isinstance(error, OSError) or not bases.isdisjoint({("urllib3", "HTTPError"), ("aiohttp", "ClientError")})


def _exception_of(client_class: type) -> Any:
    module = next(cls.__module__ for cls in reversed(client_class.__mro__) if "call_api" in vars(cls))
    return import_module(f"{module.rpartition('.')[0]}.exceptions").ApiException


@cache
def _error_class(client_exception: type) -> type[ApiError]:
    return type("ApiError", (ApiError, client_exception), {"__module__": "kubelith"})


def error_of(api_client: object, code: int, reason: str, body: bytes | str | None, headers: Any = None) -> ApiError:
    """It is also that client's ApiException, so that a program's own handlers catch it."""
    text = body.decode(errors="replace") if isinstance(body, bytes) else body or ""
    try:
        details = loads(text, BUILT_IN.V1Status)
    except ParseError:  # from a proxy
        details = BUILT_IN.V1Status(code=code, message=text.strip()[:200])
    return _error_class(_exception_of(type(api_client)))(code, reason, text, details, dict(headers or {}))


def _arguments(request: Request) -> dict[str, Any]:
    return {
        "resource_path": request.path,
        "method": request.method,
        "query_params": list(request.query),
        "header_params": {"Accept": "application/json", "Content-Type": request.content_type},
        "body": request.body,
        "auth_settings": ["BearerToken"],
    }


def _call_older(api: Any, request: Request) -> Any:
    timeout: Any = request.timeout
    if isinstance(timeout, float) and not is_asynchronous(api):
        timeout = timeout, timeout  # client 35 passes over a float without a word
    options = {"_preload_content": False, "_return_http_data_only": True, "_request_timeout": timeout}
    return api.call_api(**_arguments(request), **options)


def _pass_on_warnings(headers: list[str]) -> None:
    """The server's, such as that of a deprecated API. Each is a code, an agent and a quoted string."""
    import warnings

    for header in headers:
        quoted = header.removeprefix("299 - ").removeprefix('"').removesuffix('"')
        frame, level = sys._getframe(), 1
        while frame.f_back and frame.f_globals.get("__name__", "").startswith("kubelith."):
            frame, level = frame.f_back, level + 1
        warnings.warn(re.sub(r"\\(.)", r"\1", quoted), UserWarning, stacklevel=level)


def _open(api: Any, request: Request) -> Any:
    """A urllib3 response whose body is still to be read."""
    try:
        if hasattr(api, "param_serialize"):
            response = api.call_api(
                *api.param_serialize(**_arguments(request)), _request_timeout=request.timeout
            ).response
        else:
            response = _call_older(api, request)
    except _exception_of(type(api)) as error:
        if not error.status:
            raise
        raise error_of(api, error.status, error.reason, error.body, error.headers) from None
    if not 200 <= response.status < 300:
        raise error_of(api, response.status, response.reason, response.data, response.headers)
    # http.client reads headers as Latin-1, and the server writes UTF-8.
    _pass_on_warnings([text.encode("latin-1").decode(errors="replace") for text in response.headers.getlist("Warning")])
    return response


def send(api: Any, request: Request) -> bytes:
    return bytes(_open(api, request).data)


def stream(api: Any, request: Request) -> Generator[bytes, None, None]:
    response = _open(api, request)
    try:
        yield from response.stream(amt=None, decode_content=True)
    finally:
        response.close()
        response.release_conn()


async def _open_async(api: Any, request: Request) -> Any:
    """An aiohttp response whose body is still to be read."""
    if hasattr(api, "param_serialize"):
        prepared = await api.param_serialize(**_arguments(request))
        response = (await api.call_api(*prepared, _request_timeout=request.timeout)).response
    else:
        response = await _call_older(api, request)
    if not 200 <= response.status < 300:
        raise error_of(api, response.status, response.reason, await response.read(), response.headers)
    _pass_on_warnings(response.headers.getall("Warning", []))
    return response


async def send_async(api: Any, request: Request) -> bytes:
    return bytes(await (await _open_async(api, request)).read())


async def stream_async(api: Any, request: Request) -> AsyncGenerator[bytes, None]:
    response = await _open_async(api, request)
    try:
        async for chunk in response.content.iter_any():
            yield chunk
    finally:
        response.close()
