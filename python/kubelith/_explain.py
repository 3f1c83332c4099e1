"""What a kind or a field is, and what the server demands of it."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any

from kubelith import _native
from kubelith._input import Object
from kubelith._validation import Validator


def explain(
    path: str,
    *,
    api_version: str | None = None,
    release: str | None = None,
    schemas: Iterable[Object] = (),
    descriptions: str | os.PathLike[str] | None = None,
    recursive: bool = False,
) -> dict[str, Any]:
    """Describe a kind or a field, such as "Deployment.spec.replicas", as `kubelith explain --output json` does.

    `release` and `schemas` are a Validator's. A CRD has its own descriptions. Those of built-in types come from
    `descriptions`, which is OpenAPI in a file or folder, or else from the package `kubernetes` if it is installed.

    Raises ValueError for an unknown kind or field.
    """
    source = os.fsencode(_installed_client() if descriptions is None else descriptions)
    core = Validator(release, schemas)._core
    return _native.explain(core, path, api_version or "", source, -1 if recursive else 1)


def _installed_client() -> str:
    """Its folder, found without the cost of importing it; or empty."""
    from importlib.util import find_spec

    spec = find_spec("kubernetes")
    folders = (spec and spec.submodule_search_locations) or []
    return next((folder for folder in folders if os.path.isdir(os.path.join(folder, "client", "models"))), "")
