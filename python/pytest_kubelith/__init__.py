"""The pytest fixture `kubelith_server`. It stands apart, so that starting pytest does not import kubelith."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from kubelith import Server


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "kubelith_server(**arguments): arguments of kubelith.Server for that fixture")


@pytest.fixture
def kubelith_server_options() -> dict[str, Any]:
    """The arguments of kubelith.Server. Override this in a conftest.py, or mark a test with `kubelith_server`."""
    return {}


@pytest.fixture
def kubelith_server(request: pytest.FixtureRequest, kubelith_server_options: dict[str, Any]) -> Iterator[Server]:
    """A new API server in memory for each test. Give its `kubeconfig` to a client."""
    from kubelith import Server

    options = dict(kubelith_server_options)
    for marker in reversed(list(request.node.iter_markers("kubelith_server"))):
        options |= marker.kwargs
    with Server(**options) as server:
        yield server
