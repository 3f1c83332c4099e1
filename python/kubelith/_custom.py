"""Model classes for the custom resources of any CRD. Stored pickles and generated files call into this module."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

from kubelith import _native
from kubelith._classes import CUSTOM_KINDS, Namespace
from kubelith._crd_identity import essence
from kubelith._custom_model import new_class
from kubelith._description import ADDITIONAL_FIELDS, Attribute, Description
from kubelith._input import Object
from kubelith._model import Model
from kubelith._pickling import FORMAT, check_format
from kubelith._validation import Validator
from kubelith.gen.models import BUILT_IN

_GENERATED_FORMAT = 1
_METADATA_CLASSES = ("V1ObjectMeta", "V1ListMeta")

# By the text of their CRDs, so that a pickle finds the classes that its process already has.
_NAMESPACES: dict[bytes, CustomNamespace] = {}
# Those of a single CRD each, by the kinds that it serves.
_OWNERS: dict[frozenset[tuple[str, str]], list[CustomNamespace]] = {}


def models_from_crd(crd: Object, *more: Object) -> Namespace:
    """Give a class for each served version of each CRD, such as V1Widget, and for its parts, such as V1WidgetSpec.

    Each argument is the path of a file or folder, a text, a dict or a model. A CRD gives the same classes
    wherever it came from, and whatever came with it. From here on, loads() knows these kinds.
    validate() judges such a model by its CRD.

    Raises ValueError if there is no CRD, one that no server could serve, or two that define a kind differently.
    """
    validator = Validator(schemas=[crd, *more])
    namespace = _namespace_of(_native.definitions_text(validator._core), validator)
    CUSTOM_KINDS.update(dict.fromkeys(namespace._kinds, namespace))
    return namespace


def open_generated(version: int, definitions: str) -> Callable[[str], type[Any]]:
    """The __getattr__ of a module that `kubelith generate python` wrote."""
    if version != _GENERATED_FORMAT:
        raise ImportError(
            f"this kubelith opens generated files of format {_GENERATED_FORMAT}, not {version}; upgrade it"
        )
    return models_from_crd(definitions.encode()).__getattr__


def _namespace_of(definitions: bytes, validator: Validator | None = None) -> CustomNamespace:
    if definitions not in _NAMESPACES:
        namespace = CustomNamespace(definitions, validator)
        singles = definitions.splitlines(keepends=True)
        if len(singles) == 1:
            namespace = _first_like(namespace)
        else:
            namespace._parts = singles
        _NAMESPACES.setdefault(definitions, namespace)
    return _NAMESPACES[definitions]


def _first_like(single: CustomNamespace) -> CustomNamespace:
    def essence_of(namespace: CustomNamespace) -> object:
        return essence(_native.read(namespace._definitions, None, True).plain())

    owners = _OWNERS.setdefault(frozenset(single._kinds), [])
    owners.append(single)
    return next(owner for owner in owners if owner is single or essence_of(owner) == essence_of(single))


@cache
def _restore_namespace(version: int, packed: bytes) -> Namespace:
    import zlib

    check_format(version)
    return _namespace_of(zlib.decompress(packed))


class CustomNamespace(Namespace):
    """The classes of some CRDs. Their metadata is of the built-in classes."""

    def __init__(self, definitions: bytes, validator: Validator | None) -> None:
        import zlib

        self._definitions = definitions
        self._parts: list[bytes] = []  # of several CRDs, the text of each
        self._owners: dict[int, CustomNamespace | None] = {}  # by their place among those
        self._table = table = _native.custom_classes((validator or Validator(schemas=[definitions]))._core)
        # Lists come last, and yield to a kind of the same name.
        kinds = {(row[0], row[1]): name for name, row in reversed(table.items()) if row[1]}
        describe = cache(lambda name: _description_of(*table[name]))
        recipe = (_restore_namespace, (FORMAT, zlib.compress(definitions)))
        super().__init__(__name__, table, describe, lambda: kinds, recipe)

    def __getattr__(self, name: str) -> type[Any]:
        return BUILT_IN.__getattr__(name) if name in _METADATA_CLASSES else super().__getattr__(name)

    def __repr__(self) -> str:
        return f"<models of {', '.join(sorted(self._kinds.values()))}>"

    def _make_class(self, name: str) -> type[Model]:
        """Of several CRDs, each has the classes that it has alone, unless a clash has changed their names."""
        source = self._table[name][-1]
        if self._parts and source not in self._owners:
            single = _namespace_of(self._parts[source])
            own_names = {other for other, row in self._table.items() if row[-1] == source}
            self._owners[source] = single if own_names == single._table.keys() else None
        owner = self._owners.get(source)
        return owner.__getattr__(name) if owner else super()._make_class(name)

    def _new_class(self, name: str, description: Description, body: dict[str, Any]) -> type[Model]:
        return new_class(name, description, body)


def _description_of(
    api_version: str,
    kind: str,
    doc: str,
    is_open: bool,
    rows: list[list[Any]],
    plural: str,
    namespaced: bool,
    _source: int,
) -> Description:
    from textwrap import indent

    entries = [f"    {row[0]}:\n{indent(row[4].strip(), ' ' * 8)}" for row in rows if row[4].strip()]
    paragraphs = [doc.strip(), "\n".join(["Attributes:", *entries]) if entries else ""]
    attributes = [Attribute(*row[:4]) for row in rows] + [ADDITIONAL_FIELDS] * is_open
    return Description(
        attributes,
        api_version,
        kind,
        doc="\n\n".join(filter(None, paragraphs)) or None,
        plural=plural,
        namespaced=namespaced,
        nullable=frozenset(row[1] for row in rows if row[5]),
    )
