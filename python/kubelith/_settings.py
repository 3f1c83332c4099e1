"""A run's settings and inputs, from Python's forms to the core's."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from enum import IntEnum
from typing import Any, Literal, TypedDict

from kubelith import _native
from kubelith._input import Object, Text, describe, is_path


class Role(IntEnum):
    INPUT = 0
    PREVIOUS = 1
    CLUSTER = 2


class Settings(TypedDict, total=False):
    """The flags of `kubelith validate`, with underscores. A flag that can be repeated takes a list."""

    method: Literal["create", "replace", "apply", "server-side"] | None
    subresource: str | None
    namespace: str | None
    field_manager: str | None
    force_conflicts: bool
    field_validation: Literal["strict", "warn", "ignore"]
    admission: bool
    pod_security: Literal["privileged", "baseline", "restricted"] | None
    service_node_port_range: str
    service_cluster_ip_range: str | Iterable[str]
    as_user: str | None
    as_group: str | Iterable[str]
    ignore_rule: str | Iterable[str]
    ignore_field: str | Iterable[str]
    skip_kind: str | Iterable[str]
    reject_kind: str | Iterable[str]
    missing_schema: Literal["error", "warn", "skip"]
    warnings_as_errors: bool
    all_faults: bool
    exclude: str | Iterable[str]
    skip_non_manifests: bool
    render: bool
    allow_downloads: bool
    references: bool
    prune: bool
    keep: Iterable[Literal["stored", "stored-before"]]
    kubernetes_version: str | Iterable[str]
    jobs: int


def as_flags(settings: Mapping[str, Any]) -> list[tuple[str, str]]:
    flags = []
    for name, value in settings.items():
        flag = "as" if name == "as_user" else name.replace("_", "-")
        for item in value if isinstance(value, Iterable) and not isinstance(value, str) else [value]:
            if isinstance(item, bool):
                flags.append((flag, str(item).lower()))
            elif isinstance(item, str | int):
                flags.append((flag, str(item)))
            elif item is not None:
                raise TypeError(f"`{name}` takes text, a whole number or a bool, not {item!r}")
    return flags


def as_list(sources: Object | Iterable[Object] | None) -> list[Any]:
    """One source, or any number of them."""
    if sources is None:
        return []
    is_one = isinstance(sources, Text | os.PathLike | Mapping) or hasattr(sources, "attribute_map")
    return [sources] if is_one else list(sources)  # type: ignore[arg-type]


def add_sources(run: _native.Run, role: Role, title: str, sources: Iterable[Object]) -> None:
    for index, source in enumerate(sources):
        if is_path(source):
            run.add_path(role, os.fsencode(source))
        else:
            run.add_object(role, f"{title}[{index}]", describe(source), "")
