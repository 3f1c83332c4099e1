"""What the model of a custom resource does beyond any other: it refuses a name that its schema lacks."""

from __future__ import annotations

import copyreg
from typing import Any, cast

from kubelith._constructors import keyword_constructor
from kubelith._conversion import Manner
from kubelith._description import Description
from kubelith._model import Model


class _CustomClass(type):
    """Lets pickle carry a class that no module holds."""


def _reduce_class(cls: Any) -> str | tuple[Any, ...]:
    reference = cls._namespace.reference_to(cls)
    return (getattr, reference) if isinstance(reference, tuple) else str(cls.__qualname__)


copyreg.pickle(_CustomClass, _reduce_class)


def new_class(name: str, description: Description, body: dict[str, Any]) -> type[Model]:
    body = body | {"__init__": keyword_constructor(name, description), "_manner": Manner.STRICT}
    return cast(type[Model], _CustomClass(name, (Model,), body))
