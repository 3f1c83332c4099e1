"""What every model class has in common."""

from __future__ import annotations

from functools import cached_property
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, ClassVar, Self, SupportsIndex

from kubelith import _native
from kubelith._pickling import FORMAT, check_format, without_credentials

if TYPE_CHECKING:
    from kubelith._classes import Description, Namespace

_BASE64 = r"(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?\n?"


class Model(_native.Storage):
    """A Kubernetes object, or a part of one. Attributes are built from the parsed document when first read."""

    __slots__ = ()

    openapi_types: ClassVar[dict[str, str]]
    attribute_map: ClassVar[dict[str, str]]
    discriminator: Any = None

    _layout: ClassVar[_native.Layout]
    _description: ClassVar[Description]
    _namespace: ClassVar[Namespace]

    @cached_property
    def local_vars_configuration(self) -> Any:
        return SimpleNamespace(client_side_validation=True)

    def to_dict(self, serialize: bool = False) -> dict[str, Any]:
        """Every attribute, None included, by its name or, with `serialize`, by its name in JSON."""
        result = {}
        for name, json_name in self.attribute_map.items():
            value = getattr(self, name)
            result[json_name if serialize else name] = None if value is None else _plain(value, serialize)
        for attribute in self._description.unlisted:
            if (value := getattr(self, attribute.name)) is not None:
                result[attribute.json_name if serialize else attribute.name] = _plain(value, serialize)
        return result

    def to_str(self) -> str:
        from pprint import pformat

        return pformat(self.to_dict())

    def __repr__(self) -> str:
        return self.to_str()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and other._layout is self._layout and self.to_dict() == other.to_dict()

    def __copy__(self) -> Self:
        copy = _native.copy_model(self)
        vars(copy).update(vars(self))
        return copy

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[Any, ...]:
        """What was never touched travels as JSON, so a deep copy too lets go of the rest of the document."""
        json, changed = _native.split_model(self)
        state = (without_credentials(changed), without_credentials(vars(self))) if changed or vars(self) else None
        return _restore_model, (FORMAT, self._namespace.reference_to(type(self)), json), state

    def __setstate__(self, state: tuple[dict[str, Any], dict[str, Any]]) -> None:
        _native.assign_all(self, state[0])
        vars(self).update(state[1])

    def _check(self, name: str, value: object) -> None:
        """Called before None is assigned to a required field, and before anything else is to a base64 one."""
        import re

        if not self.local_vars_configuration.client_side_validation:
            return
        if value is None:
            raise ValueError(f"Invalid value for `{name}`, must not be `None`")
        if not isinstance(value, str) or not re.fullmatch(_BASE64, value):
            raise ValueError(f"Invalid value for `{name}`, must be base64 text")


def _plain_item(value: Any, serialize: bool) -> Any:
    if not hasattr(value, "to_dict"):
        return value
    return value.to_dict(True) if serialize and isinstance(value, Model) else value.to_dict()


def _plain(value: Any, serialize: bool) -> Any:
    if isinstance(value, list):
        return [_plain_item(item, serialize) for item in value]
    if isinstance(value, dict):
        return {key: _plain_item(item, serialize) for key, item in value.items()}
    return _plain_item(value, serialize)


def to_wire(model: object) -> Any:
    """The JSON of `model`, as dicts and lists."""
    return _native.read(_native.write(model, False, 0), None, True).plain()


# Client 37 sends the to_dict() of whatever it is given, unless that names another function to send instead.
vars(Model.to_dict)["_openapi_generator_to_dict"] = to_wire
vars(to_wire)["_openapi_generator_to_dict"] = Model.to_dict


def _restore_model(version: int, reference: Any, json: bytes) -> Model:
    check_format(version)
    cls: type[Model] = getattr(*reference) if isinstance(reference, tuple) else reference
    return cls.__new__(cls) if json == b"{}" else _native.read(json, cls._layout, True).model(cls, cls._layout)
