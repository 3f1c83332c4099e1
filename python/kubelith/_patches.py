"""Patches between objects, and how two objects differ."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias, TypeVar, overload

from kubelith import _native
from kubelith._input import Object, Text, implied_names
from kubelith._model import Model
from kubelith._text import load, loads
from kubelith._validation import Validator, plain_validator, validator_for
from kubelith.gen.models import BUILT_IN

PatchType: TypeAlias = Literal["json", "merge", "strategic"]
Patch: TypeAlias = Model | Mapping[str, Any] | Sequence[Mapping[str, Any]]

_M = TypeVar("_M", bound=Model)
_TYPES = ("json", "merge", "strategic")  # in the order of kl_patch_type


class Change(NamedTuple):
    """`before` and `after` are JSON, or empty where there is nothing; `lines` is a diff. Secrets are masked."""

    type: Literal["add", "remove", "change", "reorder"]
    path: str
    before: str
    after: str
    lines: str


class Diff(list[Change]):
    """The changes to one object. `restarts_pods` says whether they make a workload replace its pods."""

    restarts_pods: bool = False


@overload
def make_patch(before: Object, after: Object, type: Literal["json"]) -> list[dict[str, Any]]: ...
@overload
def make_patch(before: Object, after: Object, type: Literal["merge", "strategic"] = "merge") -> dict[str, Any]: ...
def make_patch(before: Object, after: Object, type: PatchType = "merge") -> Any:
    """The patch that turns `before` into `after`, which is empty if they are the same.

    Only a built-in kind takes a strategic merge patch, and only a JSON patch can set a field to null.
    """
    before, after = _as_object(before), _as_object(after)
    patch = _native.make_patch(_json(before), _json(after), _record(before), patch_number(type))
    # A bare list would be read as YAML, which cannot hold a long key.
    return _plain(f'{{"patch":{patch}}}')["patch"]


@overload
def apply_patch(obj: _M, patch: Patch | Text, type: PatchType | None = None) -> _M: ...
@overload
def apply_patch(obj: Object, patch: Patch | Text, type: PatchType | None = None) -> Any: ...
def apply_patch(obj: Object, patch: Patch | Text, type: PatchType | None = None) -> Any:
    """A patched copy of `obj`, as the server makes it before it defaults and checks. A dict gives a dict.

    By default a list is a JSON patch, and anything else a merge patch. Raises ParseError if it cannot be applied.
    """
    obj = _as_object(obj)
    changes = _native.read(patch, None, False).plain() if isinstance(patch, Text) else patch
    number = patch_number(type or ("json" if isinstance(changes, list | tuple) else "merge"))
    patched = _native.apply_patch(_json(obj), _record(obj), number, _native.write(changes, False, 0, is_input=True))
    if isinstance(obj, Model):
        return loads(patched, obj.__class__)
    return _plain(patched) if isinstance(obj, Mapping) else loads(patched, dict)


def diff(before: Object, after: Object, validator: Validator | None = None) -> Diff:
    """How two stored forms of an object differ, less the server's bookkeeping.

    The items of a custom resource's lists are matched by their keys if it is a model, or `validator` has its CRD.
    """
    before, after = _as_object(before), _as_object(after)
    core = validator_for(validator or plain_validator(None), after)._core
    rows, restarts_pods = _native.find_changes(core, _json(before), _json(after), _record(after))
    changes = Diff(map(Change._make, rows))
    changes.restarts_pods = restarts_pods
    return changes


def patch_number(type_: str) -> int:
    if type_ not in _TYPES:
        raise ValueError(f"the type of a patch is 'json', 'merge' or 'strategic', not {type_!r}")
    return _TYPES.index(type_)


def _as_object(obj: Object) -> Any:
    if isinstance(obj, os.PathLike):
        return load(obj, dict)
    return loads(obj, dict) if isinstance(obj, Text) else obj


def _json(obj: object) -> str:
    return _native.write(obj, False, 0, *implied_names(obj), is_input=True)


def _record(obj: object) -> str:
    """The core's name for the type of a model, which a part of an object has no other way to tell."""
    description = obj._description if isinstance(obj, Model) else BUILT_IN.describe(obj.__class__.__name__)
    return description.record if description else ""


def _plain(json: str) -> Any:
    return _native.read(json, None, True).plain()
