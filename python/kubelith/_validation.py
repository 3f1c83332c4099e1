"""The API server's verdict on an object."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, Literal, Unpack

from kubelith import _native
from kubelith._input import Object, describe, implied_names, is_path
from kubelith._model import Model
from kubelith._pickling import FORMAT, check_format
from kubelith._report import Report, report_of_rows
from kubelith._results import Results, result_of_row
from kubelith._settings import Role, Settings, add_sources, as_flags, as_list
from kubelith._text import loads


class Validator:
    """Judges objects as the API server of one release would. It is immutable, and threads may share it.

    `release` is such as "1.34" or "v1.34.3", by default the newest. Each of `schemas` holds CustomResourceDefinitions:
    the path of a file or folder, a text, a dict or a model. `input_mode` says whether an object is read as kubectl
    reads a file, or as the server reads a request's body.

    `cluster` is what the cluster holds, in the same forms: previous objects, CRDs and state. It turns admission on, as
    `admission=True` does. `settings` are the flags of `kubelith validate`, and each call may give more.
    """

    __slots__ = ("_cluster", "_core", "_feature_gates", "_flags", "_input_mode", "_run")

    def __init__(
        self,
        release: str | None = None,
        schemas: Iterable[Object] = (),
        feature_gates: Mapping[str, bool] | None = None,
        *,
        input_mode: Literal["kubectl", "server"] = "kubectl",
        cluster: Object | Iterable[Object] = (),
        **settings: Unpack[Settings],
    ) -> None:
        if release is not None and not isinstance(release, str):
            raise TypeError(f"give the release as a str such as '1.34', not as {release!r}")
        if input_mode not in ("kubectl", "server"):
            raise ValueError(f"the input mode must be 'kubectl' or 'server', not {input_mode!r}")
        if isinstance(schemas, str | bytes | os.PathLike | Mapping):
            raise TypeError("`schemas` is a list; put the one schema in brackets")
        self._feature_gates = dict(feature_gates or {})
        for name, value in self._feature_gates.items():
            if not isinstance(value, bool):
                raise TypeError(f"the feature gate {name} must be True or False, not {value!r}")
        self._input_mode = input_mode
        sources = [named_source(schema, f"schemas[{index}]") for index, schema in enumerate(schemas)]
        self._core = _native.Validator(release, self._feature_gates, sources)
        self._cluster = [_as_kept(source) for source in as_list(cluster)]
        self._prepare(as_flags(settings))

    def _prepare(self, flags: list[tuple[str, str]]) -> None:
        self._flags = flags
        self._run = _native.Run(self._core)
        for flag in [("input-mode", self._input_mode), *flags]:
            self._run.set(*flag)
        add_sources(self._run, Role.CLUSTER, "cluster", self._cluster)
        self._run.prepare()

    @property
    def release(self) -> str:
        return self._core.release()

    def validate(self, obj: Object, previous: Object | None = None, **settings: Unpack[Settings]) -> Report:
        """Judge `obj` as a create or, given `previous`, as an update of that.

        Each is a model, a model of the official client, a dict, a text or a pathlib.Path. The objects of a list or of
        a stream are judged into one report, by the CRDs among them too. An invalid or unreadable `obj` raises nothing:
        the report says so.
        """
        rows = self._run_for(obj, previous, settings, is_alone=False).execute(True)
        return _report_of(rows)

    def dry_run(self, obj: Object, previous: Object | None = None, **settings: Unpack[Settings]) -> Any:
        """Return one object as the server would store it, with its defaults, or raise ValidationError.

        The result is a model; for a custom resource that was not given as one, it is a dict.
        """
        run = self._run_for(obj, previous, settings, is_alone=True)
        run.set("keep", "stored")
        rows = run.execute(False)
        _report_of(rows).raise_if_invalid()
        *_, note, _, stored, _ = next(row for row in rows if row[0] == "object")
        if stored is None:
            raise ValueError(f"the object was not judged: {note}")
        subresource = settings.get("subresource") or dict(self._flags).get("subresource")
        is_typed = isinstance(obj, Model) and obj._description.kind and subresource != "scale"
        return loads(stored, type(obj) if is_typed else dict)  # type: ignore[type-var]

    def run(
        self, *inputs: Object, previous: Object | Iterable[Object] | None = None, **settings: Unpack[Settings]
    ) -> Results:
        """All that `kubelith validate` does: a result for each object of `inputs`, in their order.

        As for `schemas`, a str of one line is the path of a file or a folder.
        """
        validator = self
        for source in inputs:
            validator = validator_for(validator, source)
        run = validator._run_with(settings)
        add_sources(run, Role.INPUT, "inputs", inputs)
        add_sources(run, Role.PREVIOUS, "previous", as_list(previous))
        return Results(map(result_of_row, run.execute(False)))

    def _run_with(self, settings: Mapping[str, Any]) -> _native.Run:
        run = self._run.copy()
        for flag in as_flags(settings):
            run.set(*flag)
        return run

    def _run_for(
        self, obj: Object, previous: Object | None, settings: Mapping[str, Any], is_alone: bool
    ) -> _native.Run:
        run = validator_for(self, obj)._run_with(settings)
        run.set("pair-lone", "true")
        run.set("allow-empty-lists", "true")
        for role, source, title in ((Role.INPUT, obj, "the object"), (Role.PREVIOUS, previous, "`previous`")):
            if isinstance(source, os.PathLike) and os.path.isdir(source) and not is_alone:
                run.add_path(role, os.fsencode(source))
            elif source is not None or role is Role.INPUT:
                run.add_object(role, "" if role is Role.INPUT else "previous", describe(source), title * is_alone)
        return run

    def __repr__(self) -> str:
        return f"<Validator for Kubernetes {self.release}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """It carries the CRDs themselves, since another machine may not have their files."""
        state = (self.release, self._core.schemas(), self._feature_gates, self._input_mode)
        return _restore_validator, (
            FORMAT,
            *state,
            *((self._cluster, self._flags) if self._cluster or self._flags else ()),
        )


def validate(
    obj: Object, release: str | None = None, previous: Object | None = None, **settings: Unpack[Settings]
) -> Report:
    """As Validator(release).validate(obj, previous, **settings)."""
    return plain_validator(release).validate(obj, previous, **settings)


@lru_cache(maxsize=16)
def plain_validator(release: str | None) -> Validator:
    """The same one each time, so that validator_for() loads the CRD of a model only once."""
    return Validator(release)


def _report_of(rows: list[tuple[Any, ...]]) -> Report:
    errors, warnings, pods = [], [], []
    for type_, path, _, _, _, findings, note, *_ in rows:
        if type_ == "unopened-file":
            raise OSError(f"{os.fsdecode(path)}: {note}")
        report = report_of_rows(*findings, file=os.fsdecode(path) if path else None)
        errors += report.errors
        warnings += report.warnings
        pods += report.pods
    return Report(errors, warnings, pods)


def validator_for(validator: Validator, obj: object) -> Validator:
    """The model of a custom resource brings its CRD, for a validator that has none for its kind."""
    if isinstance(obj, Model) and (definitions := obj._namespace._definitions):
        return _validator_for_kind(validator, obj._description.api_version, obj._description.kind, definitions)
    return validator


@lru_cache(maxsize=64)
def _validator_for_kind(validator: Validator, api_version: str, kind: str, definitions: bytes) -> Validator:
    group = api_version.partition("/")[0]
    for known in _native.kinds(validator._core)["kinds"]:
        if known["apiVersion"].startswith(f"{group}/") and kind in (known["kind"], known["kind"] + "List"):
            return validator
    if validator._cluster:
        probe = validator.validate({"apiVersion": api_version, "kind": kind}, missing_schema="error")
        if all(finding.rule != "no-schema" for finding in probe.errors):
            return validator
    schemas = [*validator._core.schemas(), definitions]
    state = (validator._feature_gates, validator._input_mode, validator._cluster, validator._flags)
    return _restore_validator(FORMAT, validator.release, schemas, *state)


def _as_kept(source: Object) -> str | bytes:
    """An absolute path or a text, which is what a pickle carries."""
    if is_path(source):
        return os.path.abspath(source)
    if isinstance(source, str):
        return source
    if isinstance(source, bytes | bytearray | memoryview):
        return bytes(source)
    return _native.write(source, False, 0, *implied_names(source), is_input=True).encode()


def named_source(schema: Object, name: str) -> bytes | tuple[str, object]:
    """A path as bytes, or a name and a text."""
    if is_path(schema):
        return os.fsencode(schema)
    if isinstance(schema, str | bytes | bytearray | memoryview):
        return name, schema
    return name, _native.write(schema, False, 0, *implied_names(schema), is_input=True)


def _restore_validator(version: int, *state: Any) -> Validator:
    check_format(version)
    release, schemas, feature_gates, input_mode, *more = state
    validator = Validator(release, schemas, feature_gates, input_mode=input_mode)
    if more:
        validator._cluster, flags = more
        validator._prepare(flags)
    return validator
