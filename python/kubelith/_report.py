"""What validation finds."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

from kubelith import _native
from kubelith._errors import ValidationError
from kubelith._pickling import FORMAT, check_format

_BESIDE_THE_TUPLE = ("api_version", "stage", "path", "releases", "file")


class _FindingRow(NamedTuple):
    field: str
    reason: str
    rule: str
    message: str
    line: int | None
    column: int | None
    kind: str | None = None
    namespace: str | None = None
    name: str | None = None


class Finding(_FindingRow):
    """One thing wrong with an object. `field` and `reason` are the API server's; `rule` is a stable id.

    `kind`, `namespace` and `name` are the object's, which tells apart those of a list or a stream. The attributes below
    are no part of the tuple.
    """

    api_version: str | None = None
    stage: str = "validation"  # or reading, decoding, merge, conflict, an admission plugin's name, ...
    path: tuple[str | int, ...] = ()  # the keys and indexes that lead to the value
    releases: tuple[str, ...] = ()  # in a run over several, those in which it holds
    file: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """What json.dumps() takes, with the keys of the command's output. What is unknown is left out."""
        fields = {"file": self.file, "apiVersion": self.api_version, **self._asdict(), "stage": self.stage}
        steps = {"path": list(self.path), "releases": list(self.releases) or None}
        return {key: value for key, value in (fields | steps).items() if value is not None}

    def __str__(self) -> str:
        place = f"{self.line}:{self.column}: " if self.line else ""
        field = _printable(self.field)
        return f"{place}{field}{': ' if field else ''}{self.message} [{self.rule}]"


class Report:
    """The verdict on what was validated. It is true if that is valid.

    With admission, `pods` is what would keep a workload from getting its pods. The server accepts it all the same.
    """

    __slots__ = ("errors", "pods", "warnings")

    def __init__(
        self, errors: Iterable[Finding] = (), warnings: Iterable[Finding] = (), pods: Iterable[Finding] = ()
    ) -> None:
        self.pods = list(pods)
        self.errors = list(errors)
        self.warnings = list(warnings)

    @property
    def valid(self) -> bool:
        return not self.errors

    def raise_if_invalid(self) -> None:
        """Raise a ValidationError that holds this report, if it has errors."""
        if self.errors:
            raise ValidationError(self)

    def to_dict(self) -> dict[str, Any]:
        """What json.dumps() takes: `valid`, and the lists of findings."""
        findings = {"errors": self.errors, "warnings": self.warnings, "pods": self.pods}
        return {"valid": self.valid} | {key: [each.to_dict() for each in found] for key, found in findings.items()}

    def to_json(self, *, indent: int = 0) -> str:
        return _native.write(self.to_dict(), False, indent)

    def __bool__(self) -> bool:
        return self.valid

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Report):
            return NotImplemented
        return (self.errors, self.warnings, self.pods) == (other.errors, other.warnings, other.pods)

    def __str__(self) -> str:
        by_object: dict[str, list[str]] = {"": []}
        for severity, findings in (("error", self.errors), ("warning", self.warnings), ("pods", self.pods)):
            for finding in findings:
                by_object.setdefault(_title_of(finding), []).append(f"  {severity}: {finding}")
        lines = [line for title, lines in by_object.items() for line in (title, *lines) if line]
        return "\n".join([self._summary(), *lines])

    def __repr__(self) -> str:
        return f"<Report {self._summary()}>"

    def _summary(self) -> str:
        counts = [
            f"{len(findings)} {noun}{'s' if len(findings) > 1 else ''}"
            for noun, findings in (("error", self.errors), ("warning", self.warnings), ("pod error", self.pods))
            if findings
        ]
        return ("valid" if self.valid else "invalid") + (": " + ", ".join(counts) if counts else "")

    def __reduce__(self) -> tuple[Any, ...]:
        rows = [[_row_of(finding) for finding in found] for found in (self.errors, self.warnings, self.pods)]
        return _restore_report, (FORMAT, *rows)


def _printable(text: str) -> str:
    """Names, and the keys in a path, are the user's and can hold anything at all."""
    return text if text.isprintable() else repr(text)


def _title_of(finding: Finding) -> str:
    name = "/".join(filter(None, (finding.namespace, finding.name)))
    return _printable(" ".join(filter(None, (finding.kind, name))))


def _row_of(finding: Finding) -> tuple[Any, ...]:
    return (*finding, *(getattr(finding, name) for name in _BESIDE_THE_TUPLE))


def report_of_rows(*severities: list[tuple[Any, ...]], file: str | None = None) -> Report:
    """A row has the fields of the tuple, and then as many of the other attributes as are known."""
    size = len(Finding._fields)

    def finding_of(row: tuple[Any, ...]) -> Finding:
        finding = Finding._make(row[:size])
        finding.file = file
        vars(finding).update(zip(_BESIDE_THE_TUPLE, row[size:], strict=False))
        return finding

    return Report(*(map(finding_of, rows) for rows in severities))


def _restore_report(version: int, *state: Any) -> Report:
    check_format(version)
    return report_of_rows(*state)
