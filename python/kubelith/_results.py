"""What a run says about each object."""

from __future__ import annotations

import os
from typing import Any, Literal, NamedTuple

from kubelith._report import Report, report_of_rows
from kubelith._text import loads


class Result(NamedTuple):
    """About one object, one file, or the whole run.

    `note` says why an object or a file was passed over, or is the text of a notice. `stored` and `stored_before` are
    there if the setting `keep` asks for them.
    """

    type: Literal["object", "unreadable", "gone", "skipped-file", "unopened-file", "notice"]
    file: str | None
    line: int | None
    api_version: str | None
    kind: str | None
    namespace: str | None
    name: str | None
    operation: Literal["create", "update", "unchanged"] | None
    report: Report
    note: str | None
    skipped_checks: tuple[str, ...]
    stored: Any
    stored_before: Any

    @property
    def valid(self) -> bool:
        """The server's verdict on the object itself."""
        return self.report.valid and self.type != "unopened-file"

    @property
    def passed(self) -> bool:
        """Whether it is valid, and nothing would keep it from getting its pods."""
        return self.valid and not self.report.pods


class Results(list[Result]):
    """In the order of the input."""

    @property
    def passed(self) -> bool:
        """Whether the command would exit with 0."""
        return all(result.passed for result in self)

    @property
    def objects(self) -> list[Result]:
        return [result for result in self if result.type == "object"]

    @property
    def report(self) -> Report:
        """All findings together."""
        reports = [result.report for result in self]
        return Report(
            (finding for report in reports for finding in report.errors),
            (finding for report in reports for finding in report.warnings),
            (finding for report in reports for finding in report.pods),
        )


def result_of_row(row: tuple[Any, ...]) -> Result:
    type_, path, line, (api_version, kind, namespace, name), operation, findings, note, skipped, *forms = row
    file = os.fsdecode(path) if path else None
    stored, stored_before = (json and loads(json, dict) for json in forms)
    operation = operation if type_ == "object" else None
    report = report_of_rows(*findings, file=file)
    return Result(
        type_, file, line, api_version, kind, namespace, name, operation, report, note, skipped, stored, stored_before
    )
