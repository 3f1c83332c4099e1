"""The API server's verdict on an object."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, Literal

from kubelith import _native
from kubelith._input import Object, describe, implied_names
from kubelith._model import Model
from kubelith._pickling import FORMAT, check_format
from kubelith._report import Report, report_of_rows
from kubelith._text import loads


class Validator:
    """Judges objects as the API server of one release would. It is immutable, and threads may share it.

    `release` is such as "1.34" or "v1.34.3", by default the newest. Each of `schemas` holds CustomResourceDefinitions:
    the path of a file or folder, a text, a dict or a model. `input_mode` says whether an object is read as kubectl
    reads a file, or as the server reads a request's body.
    """

    __slots__ = ("_core", "_feature_gates", "_input_mode")

    def __init__(
        self,
        release: str | None = None,
        schemas: Iterable[Object] = (),
        feature_gates: Mapping[str, bool] | None = None,
        *,
        input_mode: Literal["kubectl", "server"] = "kubectl",
    ) -> None:
        if release is not None and not isinstance(release, str):
            raise TypeError(f"give the release as a str such as '1.34', not as {release!r}")
        if input_mode not in ("kubectl", "server"):
            raise ValueError(f"the input mode must be 'kubectl' or 'server', not {input_mode!r}")
        if isinstance(schemas, str | bytes | os.PathLike | Mapping | Model):
            raise TypeError("`schemas` is a list; put the one schema in brackets")
        self._feature_gates = dict(feature_gates or {})
        for name, value in self._feature_gates.items():
            if not isinstance(value, bool):
                raise TypeError(f"the feature gate {name} must be True or False, not {value!r}")
        self._input_mode = input_mode
        sources = [_schema_source(schema, f"schemas[{index}]") for index, schema in enumerate(schemas)]
        self._core = _native.Validator(release, self._feature_gates, sources, input_mode == "server")

    @property
    def release(self) -> str:
        return self._core.release()

    def validate(self, obj: Object, previous: Object | None = None) -> Report:
        """Judge `obj` as a create or, given `previous`, as an update of that.

        Each is a model, a model of the official client, a dict, a text or a pathlib.Path. The objects of a list or of
        a stream are judged into one report. An invalid or unreadable `obj` raises nothing: the report says so.
        """
        core = _core_for(self, obj)
        return report_of_rows(*core.check(describe(obj), None if previous is None else describe(previous)))

    def dry_run(self, obj: Object, previous: Object | None = None) -> Any:
        """Return one object as the server would store it, with its defaults, or raise ValidationError.

        The result is a model; for a custom resource that was not given as one, it is a dict.
        """
        core = _core_for(self, obj)
        findings, stored = core.dry_run(describe(obj), None if previous is None else describe(previous))
        report_of_rows(*findings).raise_if_invalid()
        return loads(stored, type(obj)) if isinstance(obj, Model) and obj._description.kind else loads(stored, dict)

    def __repr__(self) -> str:
        return f"<Validator for Kubernetes {self.release}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """It carries the CRDs themselves, since another machine may not have their files."""
        return _restore_validator, (FORMAT, self.release, self._core.schemas(), self._feature_gates, self._input_mode)


def validate(obj: Object, release: str | None = None, previous: Object | None = None) -> Report:
    """As Validator(release).validate(obj, previous)."""
    return _plain_validator(release).validate(obj, previous)


@lru_cache(maxsize=16)
def _plain_validator(release: str | None) -> Validator:
    return Validator(release)


def _core_for(validator: Validator, obj: Object) -> _native.Validator:
    """The model of a custom resource brings its CRD, for a validator that has none for its kind."""
    if isinstance(obj, Model) and (definitions := obj._namespace._definitions):
        return _core_for_kind(validator, obj._description.api_version, obj._description.kind, definitions)
    return validator._core


@lru_cache(maxsize=64)
def _core_for_kind(validator: Validator, api_version: str, kind: str, definitions: bytes) -> _native.Validator:
    group = api_version.partition("/")[0]
    for known in _native.kinds(validator._core)["kinds"]:
        if known["apiVersion"].startswith(f"{group}/") and kind in (known["kind"], known["kind"] + "List"):
            return validator._core
    return Validator(validator.release, [definitions], validator._feature_gates, input_mode=validator._input_mode)._core


def _schema_source(schema: Object, name: str) -> bytes | tuple[str, object]:
    """A path as bytes, or a name and a text."""
    if isinstance(schema, os.PathLike) or (isinstance(schema, str) and "\n" not in schema and schema[:1] != "{"):
        return os.fsencode(schema)
    if isinstance(schema, str | bytes | bytearray | memoryview):
        return name, schema
    return name, _native.write(schema, False, 0, *implied_names(schema), is_input=True)


def _restore_validator(version: int, *state: Any) -> Validator:
    check_format(version)
    release, schemas, feature_gates, input_mode = state
    return Validator(release, schemas, feature_gates, input_mode=input_mode)
