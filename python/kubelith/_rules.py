"""What each rule checks."""

from __future__ import annotations

from typing import NamedTuple

from kubelith import _native


class Rule(NamedTuple):
    id: str
    description: str
    fix: str


def rules() -> dict[str, Rule]:
    """Every rule by its id, which is a finding's `rule`."""
    return {row[0]: Rule._make(row) for row in _native.rules()}
