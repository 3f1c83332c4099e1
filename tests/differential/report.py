"""The outcome of a run, for reading."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any

from .answers import CATEGORIES, comparable
from .campaign import Example, Outcome
from .trees import ABSENT, differences, encode, get, spell

_MOST_LINES = 4


def _abridged(value: Any) -> Any:
    if isinstance(value, dict):
        entries = {_abridged(key): _abridged(item) for key, item in value.items()}
        return entries if len(value) <= 30 else dict(list(entries.items())[:2]) | {"...": f"{len(value)} in all"}
    if isinstance(value, list):
        return (
            [_abridged(item) for item in value] if len(value) <= 8 else [_abridged(value[0]), f"...{len(value)} in all"]
        )
    if isinstance(value, str) and len(value) > 100:
        return f"{value[:24]}...{value[-24:]} ({len(value)} characters)"
    return value


def _show(value: Any, width: int = 300) -> str:
    text = "(absent)" if value is ABSENT else encode(_abridged(value))
    return text if len(text) <= width else f"{text[:width]}..."


def _short(message: str) -> str:
    text = message if len(message) <= 240 else f"{message[:80]}...{message[-160:]}"
    return "".join(c if c.isprintable() else " " for c in text)


def _details(category: str, example: Example) -> Iterator[str]:
    case, server, ours = example.case, example.server, example.ours
    if category == "object" and server.object and ours.object:
        left, right = comparable(case, server.object), comparable(case, ours.object)
        for route in list(differences(left, right))[:_MOST_LINES]:
            yield f"{spell(route)}: server {_show(get(left, route))}, kubelith {_show(get(right, route))}"
    for who, one, other in (("server", server, ours), ("kubelith", ours, server)):
        for path, reason in sorted(one.errors.keys() - other.errors.keys())[:_MOST_LINES]:
            yield f"only {who}: {_short(path)} {reason}: {_short(one.errors[path, reason])}"
        if category == "warnings":
            yield from (f"{who} warns: {_short(warning)}" for warning in one.warnings[:_MOST_LINES])
        if one.refusal or one.unusable:
            yield f"{who}: {_short(one.refusal or one.unusable)}"
    if shared := sorted(server.errors.keys() & ours.errors.keys()):
        yield "both: " + _short("; ".join(" ".join(error) for error in shared[:_MOST_LINES]))
    if case.previous:
        for route in list(differences(case.previous, case.object))[: 2 * _MOST_LINES]:
            yield f"update {spell(route)}: {_show(get(case.previous, route))} -> {_show(get(case.object, route))}"
        yield f"of {_show(case.previous | {'metadata': '...'}, 900)}"
    else:
        yield f"create {_show(case.object, 1500)}"


def describe(outcome: Outcome, most: int) -> str:
    """The worst `most` disagreements in full, a line for as many more, and the totals."""
    lines = []
    totals: Counter[str] = Counter()
    for rank, (signature, example) in enumerate(outcome.worst_first()):
        totals[signature.category] += example.count
        if rank < 2 * most:
            lines.append(f"{signature.category} x{example.count}: {signature.subject} {_short(signature.detail)}")
        if rank < most:
            lines += [f"    {line}" for line in _details(signature.category, example)]
    for title, counts in (("compared", outcome.compared), ("set aside", outcome.set_aside)):
        lines.append(f"{title} {counts.total()}: " + ", ".join(f"{what} {n}" for what, n in sorted(counts.items())))
    by_category = ", ".join(f"{category} {totals[category]}" for category in CATEGORIES)
    lines.append(f"differing {totals.total()}, in {len(outcome.examples)} groups: {by_category}")
    return "\n".join(lines)
