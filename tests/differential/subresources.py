"""A run of writes to one subresource. Some that the server accepts are really made, so that objects live a life."""

from __future__ import annotations

import json
import re
from functools import cache
from pathlib import Path
from string import Template
from typing import Any

import yaml

from .answers import Answer, Case
from .campaign import Campaign, Family
from .catalog import Resource
from .server import may_store
from .trees import ABSENT, Object, Route, encode, get, items_at, put, text_at

# For each subresource, the fields that it can change.
SUBRESOURCES = {
    "status": r"status",
    "approval": r"status",
    "scale": r"spec",
    "finalize": r"spec",
    "ephemeralcontainers": r"spec\.ephemeralContainers",
    "resize": r"spec\.(initC|c)ontainers\[\d+\]\.res",
}
_WRITES_PER_STORED_OBJECT = 24
_NAMES: dict[str, Route] = {
    "container": ("spec", "containers", 0, "name"),
    "init": ("spec", "initContainers", 0, "name"),
    "claim": ("spec", "resourceClaims", 0, "name"),
    "request": ("spec", "devices", "requests", 0, "name"),
}


@cache
def _statuses() -> dict[str, list[Object]]:
    statuses: dict[str, list[Object]] = yaml.safe_load(Path(__file__).with_name("statuses.yaml").read_bytes())
    return statuses


@cache
def _certificate() -> str:
    seeds = (Path(__file__).parents[1] / "data" / "coverage.jsonl").read_text(encoding="utf-8")
    return str(re.findall(r'"caBundle":"([^"]+)"', seeds)[0])


def _filled(status: Object, obj: Object) -> Object:
    names = {key: name if (name := get(obj, route)) is not ABSENT else "a" for key, route in _NAMES.items()}
    filled: Object = json.loads(Template(encode(status)).substitute(names, certificate=_certificate()))
    return filled


class SubresourceCampaign(Campaign):
    def _offers(self, resource: Resource) -> bool:
        return self._server.serves(resource, self.subresource)

    def _ask(self, update_share: float) -> tuple[Case, Answer]:
        family = self._rng.choices(self._families, self._weights)[0]
        resource = family.resource
        if not (previous := self._held(family)):
            return Case(resource, family.seed), Answer(unusable="nothing to write to")
        case = Case(resource, self._write(resource, previous), previous, self.subresource)
        answer = self._server.judge(case)
        # The server shows a stored zero time as null, so no previous object could tell of it.
        if answer.valid and self._is_ours(resource) and self._rng.random() < 0.3 and "0001-" not in encode(case.object):
            family.stored = self._server.write(resource, previous, self.subresource, case.object)
        return case, answer

    @staticmethod
    def _is_ours(resource: Resource) -> bool:
        """Of the other kinds, the server has objects or controllers of its own. Those get only dry runs."""
        return may_store(resource) and resource.kind != "CustomResourceDefinition"

    def _held(self, family: Family) -> Object | None:
        resource = family.resource
        if not may_store(resource):
            existing = self._server.existing(resource)
            return self._rng.choice(existing) if existing else None
        if family.updates_left == 0:
            family.stored = (
                self._server.store(resource, family.seed) if text_at(family.seed, "metadata", "name") else None
            )
            family.updates_left = _WRITES_PER_STORED_OBJECT
        family.updates_left -= 1
        if family.stored and self._is_ours(resource) and self._rng.random() < 0.1:
            family.stored = self._age(resource, family.stored)
        return family.stored

    def _age(self, resource: Resource, stored: Object) -> Object:
        """What other writers do between the writes of this run."""
        if self._rng.random() < 0.2:
            return self._server.start_deleting(resource, stored)
        other = (
            "approval" if resource.kind == "CertificateSigningRequest" and self.subresource == "status" else "status"
        )
        return self._server.write(resource, stored, other, self._with_known_status(resource, stored))

    def _with_known_status(self, resource: Resource, obj: Object) -> Object:
        if known := _statuses().get(resource.kind):
            status = _filled(self._rng.choice(known), obj)
        else:
            status = self.mutator.status(resource) if "status" in resource.root.fields else {}
        before = obj.get("status")
        return obj | {"status": (before if isinstance(before, dict) else {}) | status}

    def _write(self, resource: Resource, previous: Object) -> Object:
        focus = re.compile(SUBRESOURCES[self.subresource])
        start: Any = previous
        if self.subresource == "scale":
            start, resource = self._server.scale_of(resource, previous), self._catalog.scale
        elif self.subresource == "ephemeralcontainers" and self._rng.random() < 0.7:
            added = {"name": f"debug-{self._rng.randrange(9)}", "image": "busybox"}
            start = put(
                start, ("spec", "ephemeralContainers"), [*items_at(start, "spec", "ephemeralContainers"), added]
            )
        elif focus.pattern == "status" and self._rng.random() < 0.6:
            start = self._with_known_status(resource, start)
        if start is not previous and self._rng.random() < 0.25:
            return dict(start)
        return self.mutator.mutate(resource, start, update=True, focus=focus)
