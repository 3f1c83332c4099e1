"""Whether two CRDs define the same classes. A server adds defaults to one, sorts its keys and drops what is empty."""

from __future__ import annotations

from typing import Any

_KEPT_IF_EMPTY = (
    "default",
    "example",
    "minimum",
    "maximum",
    "maxLength",
    "maxItems",
    "maxProperties",
    "additionalProperties",
)


def essence(crd: dict[str, Any]) -> object:
    """Equal for two CRDs exactly if their served versions have the same classes, and judge objects alike."""
    spec = crd["spec"]
    names = spec["names"]
    versions = {
        version["name"]: (
            _schema((version.get("schema") or {}).get("openAPIV3Schema")),
            _set_parts(version.get("subresources")),
        )
        for version in spec["versions"]
        if version.get("served")
    }
    list_kind = names.get("listKind") or f"{names['kind']}List"
    return (
        spec["group"],
        spec["scope"],
        names["kind"],
        names["plural"],
        list_kind,
        bool(spec.get("preserveUnknownFields")),
        versions,
    )


def _set_parts(mapping: dict[str, Any] | None) -> dict[str, Any]:
    return {key: value for key, value in (mapping or {}).items() if value is not None}


def _schema(schema: Any) -> Any:
    if isinstance(schema, list):
        return [_schema(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    kept = {}
    for keyword, value in _set_parts(schema).items():
        if keyword == "properties":
            value = {name: _schema(item) for name, item in value.items()}
        elif keyword not in ("default", "example", "enum"):
            value = _schema(value)
        if value or keyword in _KEPT_IF_EMPTY:
            kept[keyword] = value
    return kept
