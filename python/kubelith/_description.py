"""What a model class is made from."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple


class Attribute(NamedTuple):
    """One field of a class.

    `type` is the name of a class in the same namespace, or one of str, int, bool, float, datetime, quantity, base64,
    int_or_str, object (any JSON) and resource (the class that the value's kind names), inside any number of
    list[...] and dict[...]; or rest, a dict of the fields that have no attribute.
    """

    name: str
    json_name: str
    type: str
    required: bool = False
    aliases: Sequence[str] = ()
    listed: bool = True  # if not, it is left out of attribute_map and openapi_types, and passed only by keyword
    required_in_every_client: bool = True  # of one that is required

    @property
    def pydantic_name(self) -> str:
        """As client 37's model_dump() has it. pydantic takes no leading underscore, nor a name of its own."""
        name = (self.name, *self.aliases)[-1]
        return f"var_{name.lstrip('_')}" if name[0] == "_" or name in ("field", "schema") else name


# Every class has this. Only that of a schema that preserves unknown fields shows it as an attribute.
ADDITIONAL_FIELDS = Attribute("additional_fields", "<additional fields>", "rest", listed=False)


class ApiResource(NamedTuple):
    """Where the API serves a kind. The core group is ""."""

    group: str
    version: str
    kind: str
    plural: str
    namespaced: bool

    @property
    def api_version(self) -> str:
        return f"{self.group}/{self.version}" if self.group else self.version


class Description:
    """One class. `api_version` and `kind` are those of an object that stands alone; `record` is the core's name."""

    def __init__(
        self,
        attributes: Sequence[Attribute],
        api_version: str = "",
        kind: str = "",
        *,
        record: str = "",
        doc: str | None = None,
        plural: str = "",
        namespaced: bool = False,
        nullable: frozenset[str] = frozenset(),
    ) -> None:
        self.attributes = attributes
        self.api_version = api_version
        self.kind = kind
        self.record = record
        self.doc = doc
        self.nullable = nullable  # by their names in JSON
        self.is_open = ADDITIONAL_FIELDS in attributes
        group, _, version = api_version.rpartition("/")
        self.resource = ApiResource(group, version, kind, plural, namespaced) if plural else None

        self.fields = [each for each in attributes if each is not ADDITIONAL_FIELDS]
        self.unlisted = [each for each in self.fields if not each.listed]
        self.by_name = {name: each for each in attributes for name in (each.name, *each.aliases)}
        self.by_json_name = {each.json_name: each for each in self.fields}
        in_python = {name: each for each in self.fields for name in (each.pydantic_name, each.name, *each.aliases)}
        # Where one's name in JSON is another's in Python, JSON wins.
        self.by_any_name = in_python | self.by_json_name
