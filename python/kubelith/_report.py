"""What validation finds."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

from kubelith._errors import ValidationError
from kubelith._pickling import FORMAT, check_format


class Finding(NamedTuple):
    """One thing wrong with an object. `field` and `reason` are the API server's; `rule` is a stable id."""

    field: str
    reason: str
    rule: str
    message: str
    line: int | None
    column: int | None

    def __str__(self) -> str:
        place = f"{self.line}:{self.column}: " if self.line else ""
        # A path can hold the keys of the user's maps, and so anything at all.
        field = self.field if self.field.isprintable() else repr(self.field)
        return f"{place}{field}{': ' if field else ''}{self.message} [{self.rule}]"


class Report:
    """The verdict on what was validated. It is true if that is valid."""

    __slots__ = ("errors", "warnings")

    def __init__(self, errors: Iterable[Finding] = (), warnings: Iterable[Finding] = ()) -> None:
        self.errors = list(errors)
        self.warnings = list(warnings)

    @property
    def valid(self) -> bool:
        return not self.errors

    def raise_if_invalid(self) -> None:
        """Raise a ValidationError that holds this report, if it has errors."""
        if self.errors:
            raise ValidationError(self)

    def __bool__(self) -> bool:
        return self.valid

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Report):
            return NotImplemented
        return (self.errors, self.warnings) == (other.errors, other.warnings)

    def __str__(self) -> str:
        lines = [f"  error: {finding}" for finding in self.errors]
        lines += [f"  warning: {finding}" for finding in self.warnings]
        return "\n".join([self._summary(), *lines])

    def __repr__(self) -> str:
        return f"<Report {self._summary()}>"

    def _summary(self) -> str:
        counts = [
            f"{len(findings)} {noun}{'s' if len(findings) > 1 else ''}"
            for noun, findings in (("error", self.errors), ("warning", self.warnings))
            if findings
        ]
        return ("valid" if self.valid else "invalid") + (": " + ", ".join(counts) if counts else "")

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore_report, (FORMAT, [*map(tuple, self.errors)], [*map(tuple, self.warnings)])


def report_of_rows(errors: list[tuple[Any, ...]], warnings: list[tuple[Any, ...]]) -> Report:
    return Report(map(Finding._make, errors), map(Finding._make, warnings))


def _restore_report(version: int, *state: Any) -> Report:
    check_format(version)
    return report_of_rows(*state)
