"""What validation finds."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

from kubelith._errors import ValidationError
from kubelith._pickling import FORMAT, check_format


class Finding(NamedTuple):
    """One thing wrong with an object. `field` and `reason` are the API server's; `rule` is a stable id.

    `kind`, `namespace` and `name` are the object's, which tells apart those of a list or a stream.
    """

    field: str
    reason: str
    rule: str
    message: str
    line: int | None
    column: int | None
    kind: str | None = None
    namespace: str | None = None
    name: str | None = None

    def __str__(self) -> str:
        place = f"{self.line}:{self.column}: " if self.line else ""
        field = _printable(self.field)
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
        by_object: dict[str, list[str]] = {"": []}
        for severity, findings in (("error", self.errors), ("warning", self.warnings)):
            for finding in findings:
                by_object.setdefault(_title_of(finding), []).append(f"  {severity}: {finding}")
        lines = [line for title, lines in by_object.items() for line in (title, *lines) if line]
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


def _printable(text: str) -> str:
    """Names, and the keys in a path, are the user's and can hold anything at all."""
    return text if text.isprintable() else repr(text)


def _title_of(finding: Finding) -> str:
    name = "/".join(filter(None, (finding.namespace, finding.name)))
    return _printable(" ".join(filter(None, (finding.kind, name))))


def report_of_rows(errors: list[tuple[Any, ...]], warnings: list[tuple[Any, ...]]) -> Report:
    return Report(map(Finding._make, errors), map(Finding._make, warnings))


def _restore_report(version: int, *state: Any) -> Report:
    check_format(version)
    return report_of_rows(*state)
