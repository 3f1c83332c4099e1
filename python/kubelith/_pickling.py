"""What every pickle of a model, a report or a validator has, a format version, and what none has, credentials."""

from types import SimpleNamespace
from typing import Any

from kubelith._native import Storage

FORMAT = 1

_CONFIGURATION = "local_vars_configuration"


def check_format(version: int) -> None:
    if version != FORMAT:
        from pickle import UnpicklingError

        raise UnpicklingError(f"this kubelith reads pickles of format {FORMAT}, not {version}; upgrade it")


def without_credentials(attributes: dict[str, Any]) -> dict[str, Any]:
    """A model's attributes, less the official client's configuration in them and in any official model below."""
    kept = {name: cleaned(value) for name, value in attributes.items() if name != _CONFIGURATION}
    if (configuration := attributes.get(_CONFIGURATION)) is not None:
        kept[_CONFIGURATION] = SimpleNamespace(client_side_validation=configuration.client_side_validation)
    return kept


def cleaned(value: Any) -> Any:
    """`value` itself unless it holds an official model, so that what was shared stays shared."""
    if type(value) in (list, tuple):
        items = [cleaned(item) for item in value]
        return value if all(new is old for new, old in zip(items, value, strict=True)) else type(value)(items)
    if type(value) is dict:
        entries = {key: cleaned(item) for key, item in value.items()}
        return value if all(entries[key] is old for key, old in value.items()) else entries
    if hasattr(type(value), "attribute_map") and not isinstance(value, Storage) and _CONFIGURATION in vars(value):
        twin = object.__new__(type(value))
        vars(twin).update(without_credentials(vars(value)))
        return twin
    return value
