"""The __init__ of each model class."""

from __future__ import annotations

import keyword
from typing import TYPE_CHECKING, Any

from kubelith._conversion import no_such_field
from kubelith._description import Description

if TYPE_CHECKING:
    from kubelith._model import Model

# What a field must not hide. It may hide any other member of Model, which kubelith never asks an instance for.
_RESERVED = {"self", "attribute_map", "openapi_types", "local_vars_configuration", "to_dict", "to_str"}
_PRIVATE = {"_layout", "_description", "_namespace", "_check", "_origins", "_manner", "_converted"}


def check_attribute_names(class_name: str, description: Description) -> None:
    for name in description.by_name:
        is_plain = name.isascii() and name.isidentifier() and not keyword.iskeyword(name) and name[:2] != "__"
        if not is_plain or name in _RESERVED or name in _PRIVATE:
            raise ValueError(f"{name!r} cannot be the name of an attribute of {class_name}")


def by_python_names(model: Model, arguments: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """`given`, with `arguments` added under their attributes' names."""
    description = model._description
    for key, value in arguments.items():
        attribute = description.by_name.get(key) or description.by_any_name.get(key)
        if attribute is None:
            raise TypeError(no_such_field(type(model), key))
        if given.get(attribute.name) is not None:
            raise TypeError(f"{attribute.name!r} of {type(model).__name__} is given twice, once as {key!r}")
        given[attribute.name] = value
    return given


def _implied(description: Description) -> dict[str, str]:
    """The official client's classes leave these unset, and so do the ones that mirror them."""
    is_mirrored = bool(description.record)
    return (
        {"api_version": description.api_version, "kind": description.kind}
        if description.kind and not is_mirrored
        else {}
    )


def positional_constructor(class_name: str, description: Description) -> Any:
    """Compiled from source, as a dataclass's is, so that it has a true signature and costs no more than one by hand."""
    positional: list[str] = []
    by_keyword: list[str] = []
    lines = [
        "if _others: return _again(self, locals())",
        "if local_vars_configuration is not None: self.local_vars_configuration = local_vars_configuration",
    ]
    implied = _implied(description)
    for attribute in description.attributes:
        name = attribute.name
        (positional if attribute.listed else by_keyword).append(f"{name}={implied.get(name)!r}")
        for alias in attribute.aliases:
            by_keyword.append(f"{alias}=None")
            lines.append(f"if {alias} is not None: {name} = {alias}")
        lines.append(f"self.{name} = {name}" if attribute.required else f"if {name} is not None: self.{name} = {name}")
    parameters = ", ".join(
        ["self", *positional, "local_vars_configuration=None", *(["*", *by_keyword] if by_keyword else [])]
    )

    def again(model: Model, arguments: dict[str, Any]) -> None:
        given = {name: value for name, value in arguments.items() if name not in ("self", "_others")}
        given = {name: value for name, value in given.items() if name not in implied or value != implied[name]}
        constructor(model, **by_python_names(model, arguments["_others"], given))

    scope: dict[str, Any] = {}
    source = f"def declared({parameters}): pass\ndef __init__({parameters}, **_others):\n " + "\n ".join(lines)
    exec(source, {"__name__": __name__, "_again": again}, scope)
    constructor = scope["__init__"]
    constructor.__qualname__ = f"{class_name}.__init__"
    constructor.__wrapped__ = scope["declared"]  # its signature shows each field once
    return constructor


def keyword_constructor(class_name: str, description: Description) -> Any:
    from inspect import Parameter, Signature

    implied = _implied(description)

    def __init__(model: Model, /, *, local_vars_configuration: Any = None, **arguments: Any) -> None:
        given = by_python_names(model, arguments, {})
        if local_vars_configuration is not None:
            model.local_vars_configuration = local_vars_configuration
        for attribute in description.attributes:
            value = given.get(attribute.name)
            value = implied.get(attribute.name) if value is None else value
            if value is not None or attribute.required:
                setattr(model, attribute.name, value)

    keywords = [Parameter(name, Parameter.KEYWORD_ONLY, default=None) for name in description.by_name]
    vars(__init__)["__signature__"] = Signature([Parameter("self", Parameter.POSITIONAL_ONLY), *keywords])
    __init__.__qualname__ = f"{class_name}.__init__"
    return __init__
