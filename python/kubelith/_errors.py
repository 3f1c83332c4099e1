"""The exceptions that kubelith raises."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kubelith._report import Report
    from kubelith.models import V1Status


class Error(ValueError):
    """The base of kubelith's exceptions. `line` and `column` count from 1, and are None where there is no text."""

    line: int | None = None
    column: int | None = None


class ParseError(Error):
    """Input from which no object can be made."""

    def __init__(self, message: str, rule: str, line: int | None = None, column: int | None = None) -> None:
        super().__init__(message, rule, line, column)
        self.message = message
        self.rule = rule
        self.line = line or None
        self.column = column or None
        self.file: str | None = None

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line, self.column) if part is not None)
        return f"{place}: {self.message}" if place else self.message


class KindError(ParseError):
    """A document that names no kind, a kind that has no class, or another kind than was asked for."""


class ValidationError(Error):
    """An object that the API server would refuse. The position is that of the first error in `report`."""

    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self.report = report
        if report.errors:
            self.line, self.column = report.errors[0].line, report.errors[0].column


class ApiError(Exception):
    """A server's refusal. `status` is the HTTP code, and `details` is what the server said.

    One that a resource() raises is also its client's ApiException, and has the same attributes.
    """

    def __init__(self, status: int, reason: str, body: str, details: V1Status, headers: dict[str, str]) -> None:
        Exception.__init__(self, status, reason)
        self.status = status
        self.reason = reason
        self.body = body
        self.details = details
        self.headers = headers
        self.data = None

    @property
    def is_missing_object(self) -> bool:
        """A kind that the server does not serve has the same code, but no name."""
        return self.status == 404 and bool(self.details.details and self.details.details.name)

    def __str__(self) -> str:
        return f"({self.status} {self.details.reason or self.reason}) {self.details.message}"

    def __reduce__(self) -> tuple[Any, ...]:
        return ApiError, (self.status, self.reason, self.body, self.details, self.headers)
