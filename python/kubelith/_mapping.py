"""A model as a mapping of its fields by their names in JSON.

That is what pydantic takes in place of its own models and of dicts, and so what lets client 37 send a model. It also
keeps code working that assigns a dict to a field and goes on treating the field as a dict.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, ItemsView, Iterator, KeysView, ValuesView
from datetime import date
from typing import TYPE_CHECKING, Any

from kubelith import _native
from kubelith._sending import refuse_what_client_37_lacks

if TYPE_CHECKING:
    from kubelith._model import Model

_NOTHING: Any = object()
_BOOKKEEPING = ("local_vars_configuration", "_is_partial")


def __getitem__(model: Model, key: str) -> Any:
    attribute = model._description.by_json_name.get(key)
    if attribute is None:
        return model._unknown_fields[key]
    value = getattr(model, attribute.name)
    return _native.members(model)[key] if value is None else value


def __setitem__(model: Model, key: str, value: object) -> None:
    if attribute := model._description.by_json_name.get(key):
        setattr(model, attribute.name, value)
    else:
        model._unknown_fields[key] = value


def __delitem__(model: Model, key: str) -> None:
    __getitem__(model, key)
    if key in model._description.by_json_name:
        _native.assign_all(model, {key: None})
    else:
        del model._unknown_fields[key]


def __contains__(model: Model, key: str) -> bool:
    return get(model, key, _NOTHING) is not _NOTHING


def __iter__(model: Model) -> Iterator[str]:
    return iter(_native.members(model))


def __len__(model: Model) -> int:
    return len(_native.members(model))


def keys(model: Model) -> KeysView[str]:
    return _native.members(model).keys()


def values(model: Model) -> ValuesView[Any]:
    return _native.members(model).values()


def items(model: Model) -> ItemsView[str, Any]:
    members = _native.members(model)
    refuse_what_client_37_lacks(model, members, sys._getframe().f_back)
    return members.items()


def get(model: Model, key: str, default: Any = None) -> Any:
    try:
        return __getitem__(model, key)
    except KeyError:
        return default


def setdefault(model: Model, key: str, default: Any = None) -> Any:
    if not __contains__(model, key):
        __setitem__(model, key, default)
    return get(model, key)


def pop(model: Model, key: str, default: Any = _NOTHING) -> Any:
    if default is not _NOTHING and not __contains__(model, key):
        return default
    value = __getitem__(model, key)
    __delitem__(model, key)
    return value


def update(model: Model, entries: Any = (), /, **more: Any) -> None:
    for key, value in dict(entries, **more).items():
        __setitem__(model, key, value)


# A field may have one of these names too. Reading it then gives the field, and calling it runs the method.
METHODS: dict[str, Callable[..., Any]] = {
    method.__name__: method for method in (keys, values, items, get, setdefault, pop, update)
}
OPERATORS: tuple[Callable[..., Any], ...] = (__getitem__, __setitem__, __delitem__, __contains__, __iter__, __len__)


class Variables(dict[str, Any]):
    """What vars() gives: the fields that are set, as json.dumps() should see them, and the model's other attributes.

    What is stored here is stored on the model, as functools.cached_property and others expect.
    """

    def __init__(self, model: Model) -> None:
        super().__init__(_native.members(model))
        times = {key: value for key, value in self.items() if isinstance(value, date)}
        super().update(_native.to_wire(times, "", ""))
        super().update({name: value for name, value in model._own_attributes.items() if name not in _BOOKKEEPING})
        self._model = model

    def __missing__(self, name: str) -> Any:
        """unittest.mock puts back what it finds here."""
        if name in self._model._description.by_name:
            return getattr(self._model, name)
        return self._model._own_attributes[name]

    def __setitem__(self, name: str, value: Any) -> None:
        description = self._model._description
        if attribute := description.by_name.get(name) or description.by_json_name.get(name):
            setattr(self._model, attribute.name, value)
        else:
            self._model._own_attributes[name] = value
        super().__setitem__(name, value)

    def __delitem__(self, name: str) -> None:
        super().__delitem__(name)
        if self._model._own_attributes.pop(name, _NOTHING) is _NOTHING:
            __delitem__(self._model, name)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (list(self.items()),)

    def update(self, entries: Any = (), /, **more: Any) -> None:
        for name, value in dict(entries, **more).items():
            self[name] = value

    def setdefault(self, name: str, default: Any = None) -> Any:
        if name not in self:
            self[name] = default
        return self[name]

    def pop(self, name: str, *default: Any) -> Any:
        if name not in self:
            return super().pop(name, *default)
        value = self[name]
        del self[name]
        return value


def set_variables(model: Model, variables: dict[str, Any]) -> None:
    variables = dict(variables)
    model._own_attributes.clear()
    Variables(model).update(variables)
