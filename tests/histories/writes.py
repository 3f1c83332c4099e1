"""One write, what came of it on each side, and how the two differ."""

from __future__ import annotations

import json
import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tests.differential.answers import Case, comparable
from tests.differential.catalog import Resource
from tests.differential.trees import ABSENT, Object, differences, encode, get, items_at, spell, without

PATCHES = ("json", "merge", "strategic")


@dataclass(frozen=True)
class Write:
    resource: Resource
    method: str  # create, replace, apply, server-side, or one of PATCHES
    body: Any
    live: Object | None
    manager: str
    force: bool = False
    by_kubectl: bool = False
    status: bool = False

    @property
    def label(self) -> str:
        return ("kubectl " if self.by_kubectl else "") + self.method + (" of the status" if self.status else "")


@dataclass
class Result:
    stored: Object | None = None  # None for a refusal
    causes: set[tuple[str, str]] = field(default_factory=set)  # only of a failed validation or a conflict
    message: str = ""
    status: int = 0  # of HTTP, where it is known
    unusable: str = ""


class Judge:
    """kubelith's side."""

    def __init__(self, program: Path, minor: int, schemas: Sequence[Path] = ()) -> None:
        self._process = subprocess.Popen(
            [program, str(minor), *schemas], stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
        )

    def close(self) -> None:
        self._process.communicate()

    def judge(self, write: Write) -> Result:
        is_patch = write.method in PATCHES
        options = {
            "method": write.method,
            "manager": write.manager,
            "force": write.force,
            "kubectl": write.by_kubectl,
            "status": write.status,
            # kubectl's own steps after a server-side apply are only taken where no server is played.
            "owners": not (write.by_kubectl and write.method == "server-side"),
        }
        lines = [encode(options), encode(write.live if is_patch else write.body)]
        lines += [encode(write.live) if write.live else "", encode(write.body) if is_patch else ""]
        assert self._process.stdin and self._process.stdout
        print(*lines, sep="\n", file=self._process.stdin, flush=True)
        if not (line := self._process.stdout.readline()):
            raise RuntimeError("the judge ended at:\n" + "\n".join(lines))
        answer = json.loads(line)
        named = [error for error in answer["errors"] if error["stage"] in ("validation", "conflict")]
        # The server lists no cause for a value that it cannot decode.
        named = [error for error in named if error["reason"] != "TypeMismatch"]
        message = "; ".join(f"[{e['stage']}] {e['field']}: {e['message']}" for e in answer["errors"])
        return Result(answer.get("stored"), {(e["field"], e["reason"]) for e in named}, message, answer["status"])


def owners_of(stored: Object) -> Object:
    return {
        "/".join(entry.get(key, "") for key in ("manager", "operation", "apiVersion", "subresource")): entry["fieldsV1"]
        for entry in items_at(stored, "metadata", "managedFields")
    }


def _comparable(write: Write, stored: Object) -> Object:
    # What was there before was chosen by the server too.
    sent = {"metadata": stored["metadata"]}
    # Counting generations is each kind's own rule, which tests/differential checks.
    return comparable(Case(write.resource, sent), without(stored, "metadata", "generation")) | {
        "owners": owners_of(stored)
    }


def _shown(value: Any) -> str:
    return "nothing" if value is ABSENT else encode(value)[:300]


def disagreement(write: Write, theirs: Result, ours: Result) -> tuple[str, str, str] | None:
    """Its category, what all with its cause are likely to share, and its details."""
    details = f"server: {theirs.status} {theirs.message[-600:]}\n  ours: {ours.status} {ours.message[:600]}"
    if (theirs.stored is None) != (ours.stored is None):
        gist = re.sub(r'"[^"]*"|\d+', "_", (theirs.message or ours.message)[-400:])[-50:]
        return "verdict", f"{'refused' if ours.stored is None else 'accepted'}: {gist}", details
    if theirs.stored is None or ours.stored is None:
        if not write.by_kubectl and (odd := sorted(theirs.causes ^ ours.causes)):
            return "cause", re.sub(r"\[[^\]]*\]", "[]", " ".join(odd[0])), details
        if ours.status and theirs.status and ours.status != theirs.status:
            return "status", f"{ours.status} for {theirs.status}", details
        return None
    want, got = _comparable(write, theirs.stored), _comparable(write, ours.stored)
    for route in differences(want, got):
        category = "owners" if route[0] == "owners" else "object"
        place = re.sub(r"\[\d+\]|k:\{[^}]*\}", "[]", spell(route[2:] if category == "owners" else route))
        details = f"{spell(route)} is {_shown(get(got, route))}, not {_shown(get(want, route))}"
        return category, f"{write.resource.kind} {place}", details
    return None
