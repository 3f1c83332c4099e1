"""What a caller may pass where an object is expected."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import cache
from typing import IO, Any, ClassVar, Protocol, TypeAlias

from kubelith._model import Model
from kubelith.gen.models import BUILT_IN


class OfficialModel(Protocol):
    attribute_map: ClassVar[dict[str, str]]


Text: TypeAlias = str | bytes | bytearray | memoryview
File: TypeAlias = str | os.PathLike[str] | IO[str] | IO[bytes]
Object: TypeAlias = Model | OfficialModel | Mapping[str, Any] | Text | os.PathLike[str]


def read_file(file: File) -> tuple[str | bytes, str | None]:
    """Its content, and its name if it has one."""
    if isinstance(file, str | os.PathLike):
        with open(file, "rb") as stream:
            return stream.read(), os.fspath(file)
    if not hasattr(file, "read"):
        raise TypeError(f"expected a path or an open file, not {type(file).__name__}; loads() reads text")
    name = getattr(file, "name", None)
    return file.read(), name if isinstance(name, str) else None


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


def describe(obj: Object) -> tuple[object, str, str]:
    """`obj` as the native side's Input takes it."""
    if isinstance(obj, os.PathLike):
        return read_file(obj)[0], "", ""
    return obj, *implied_names(obj)
