"""What a caller may pass where an object is expected."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import cache
from typing import Any, ClassVar, Protocol, TypeAlias, TypeGuard

from kubelith._model import Model
from kubelith.gen.models import BUILT_IN


class OfficialModel(Protocol):
    attribute_map: ClassVar[dict[str, str]]


Text: TypeAlias = str | bytes | bytearray | memoryview
Object: TypeAlias = Model | OfficialModel | Mapping[str, Any] | Text | os.PathLike[str]


@cache
def _names_of_class(class_name: str) -> tuple[str, str] | None:
    description = BUILT_IN.describe(class_name)
    return None if description is None else (description.api_version, description.kind)


def implied_names(obj: object) -> tuple[str, str]:
    """The apiVersion and kind that the class of `obj` stands for. The items of a list name none themselves."""
    if isinstance(obj, Model):
        return obj._description.api_version, obj._description.kind
    for cls in type(obj).__mro__:
        if "attribute_map" in vars(cls) and (names := _names_of_class(cls.__name__)):
            return names
    return "", ""


def is_path(source: object) -> TypeGuard[str | os.PathLike[str]]:
    """Where a path or a text may be given, a str of one line is a path, unless it is JSON."""
    return isinstance(source, os.PathLike) or (isinstance(source, str) and "\n" not in source and source[:1] != "{")


def describe(obj: object) -> tuple[object, str, str]:
    """`obj` as the native side's Input takes it."""
    if isinstance(obj, os.PathLike):
        with open(obj, "rb") as file:
            return file.read(), "", ""
    return obj, *implied_names(obj)
