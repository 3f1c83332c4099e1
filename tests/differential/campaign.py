"""One run: make cases, ask both sides, and keep a small example of each disagreement."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from .answers import CATEGORIES, Answer, Case, Signature, disagreement
from .catalog import Catalog, Resource, known_part
from .command import Command
from .mutator import Mutator
from .server import Server, ServerError, may_store
from .shrink import Attempts, shrink_create, shrink_update
from .trees import Object, encode, text_at

_BATCH = 500
_UPDATES_PER_STORED_OBJECT = 12
_LARGEST_PARENT = 8000  # characters of JSON
_SHRINKING_ROUNDS = 100


@dataclass
class Example:
    case: Case
    server: Answer
    ours: Answer
    count: int = 1


@dataclass
class Outcome:
    compared: Counter[str] = field(default_factory=Counter)  # creates and updates, accepted and refused
    set_aside: Counter[str] = field(default_factory=Counter)
    examples: dict[Signature, Example] = field(default_factory=dict)

    def worst_first(self) -> list[tuple[Signature, Example]]:
        return sorted(self.examples.items(), key=lambda e: (CATEGORIES.index(e[0].category), -e[1].count, e[0]))


@dataclass
class Family:
    """A seed, and those of its descendants that the server accepted."""

    resource: Resource
    seed: Object
    accepted: list[Object] = field(default_factory=list)
    stored: Object | None = None
    updates_left: int = 0


def _selected(resource: Resource, kinds: Sequence[str]) -> bool:
    group = resource.api_version.rpartition("/")[0] or "core"
    names = {resource.kind, resource.api_version, group, "custom" if resource.crd else "built-in"}
    return not kinds or not names.isdisjoint(kinds)


class Campaign:
    def __init__(
        self,
        server: Server,
        command: Command,
        catalog: Catalog,
        seeds: Sequence[Object],
        kinds: Sequence[str],
        seed: int,
        subresource: str = "",
    ) -> None:
        self._catalog, self.subresource = catalog, subresource
        self._server, self._command, self._rng = server, command, random.Random(seed)
        self.outcome = Outcome()
        by_kind: dict[str, list[Object]] = {}
        for obj in seeds:
            by_kind.setdefault(obj["kind"], []).append(obj)
        every = [(resource, obj) for resource in catalog.resources.values() for obj in _seeds_of(resource, by_kind)]
        self.mutator = Mutator(self._rng, every)
        wanted = [r for r in catalog.resources.values() if _selected(r, kinds) and self._offers(r)]
        if not wanted:
            raise ServerError(f"the server serves none of: {', '.join(kinds)}")
        server.install(list({id(r.crd): r.crd for r in wanted if r.crd}.values()))
        self._families: list[Family] = []
        self._weights: list[float] = []
        for resource in wanted:
            own = _seeds_of(resource, by_kind) or [self._invent(resource) for _ in range(4)]
            self._families += [Family(resource, obj) for obj in own]
            # Large seeds and kinds with many seeds get more cases, but not in proportion.
            self._weights += [(len(encode(obj)) / len(own)) ** 0.5 for obj in own]

    def _offers(self, resource: Resource) -> bool:
        return self._server.serves(resource)

    def _invent(self, resource: Resource) -> Object:
        fields = {name: self.mutator.plausible(slot) for name, slot in resource.root.fields.items() if name != "status"}
        return {"apiVersion": resource.api_version, "kind": resource.kind, **fields, "metadata": {"name": "a"}}

    def run(self, count: int, update_share: float) -> None:
        for start in range(0, count, _BATCH):
            asked = [self._ask(update_share) for _ in range(min(_BATCH, count - start))]
            self.outcome.set_aside.update(answer.unusable for _, answer in asked if answer.unusable)
            usable = [(case, answer) for case, answer in asked if not answer.unusable]
            for (case, theirs), ours in zip(usable, self._command.judge([case for case, _ in usable]), strict=True):
                self._record(Example(case, theirs, ours))

    def _ask(self, update_share: float) -> tuple[Case, Answer]:
        family = self._rng.choices(self._families, self._weights)[0]
        resource = family.resource
        if not family.accepted:
            case = Case(resource, family.seed)
            if (answer := self._server.judge(case)).valid:
                family.accepted.append(family.seed)
            elif self._rng.random() < 0.2:
                return case, answer
        parent = self._rng.choice(family.accepted) if family.accepted and self._rng.random() < 0.6 else family.seed
        previous = self._previous(family) if self._rng.random() < update_share else None
        case = Case(resource, self.mutator.mutate(resource, previous or parent, previous is not None), previous)
        answer = self._server.judge(case)
        # A parent that draws a warning would hide whether its descendants draw another.
        quiet = not answer.warnings or self._rng.random() < 0.1
        if answer.valid and quiet and not previous and len(encode(case.object)) < _LARGEST_PARENT:
            family.accepted.append(case.object)
        return case, answer

    def _previous(self, family: Family) -> Object | None:
        if not family.accepted or not may_store(family.resource):
            return None
        if family.updates_left == 0:
            parent = self._rng.choice((family.accepted[0], self._rng.choice(family.accepted)))
            named = text_at(parent, "metadata", "name") or text_at(parent, "metadata", "generateName")
            family.stored = self._server.store(family.resource, parent) if named else None
            if family.stored:
                family.stored = self._age(family.resource, family.stored)
            family.updates_left = _UPDATES_PER_STORED_OBJECT if family.stored else 1
        family.updates_left -= 1
        return family.stored

    def _age(self, resource: Resource, stored: Object) -> Object:
        """Some rules of an update depend on what has happened to the object since it was made."""
        # The server's own controllers look after a CRD.
        if resource.kind == "CustomResourceDefinition":
            return stored
        if "status" in resource.root.fields and self._rng.random() < 0.5:
            status = self.mutator.status(resource)
            stored = self._server.write(
                resource, stored, "status", stored | {"status": stored.get("status", {}) | status}
            )
        return self._server.start_deleting(resource, stored) if self._rng.random() < 0.1 else stored

    def _record(self, example: Example) -> None:
        verdict = "accepted" if example.server.valid else "refused"
        self.outcome.compared[f"{verdict} {'updates' if example.case.previous else 'creates'}"] += 1
        if not (signature := disagreement(example.case, example.server, example.ours)):
            return
        if known := self.outcome.examples.get(signature):
            example = min(known, example, key=lambda e: (e.case.previous is not None, len(encode(e.case.object))))
            example.count = known.count + 1
        self.outcome.examples[signature] = example

    def shrink(self, most: int) -> None:
        """Shrinks the worst examples in step, so that a round costs one run of the command."""
        active: dict[Signature, tuple[Attempts, Object]] = {}
        # The object of a write to a subresource has moved on since, so the server cannot be asked again.
        for signature, example in self.outcome.worst_first()[: 0 if self.subresource else most]:
            obj, previous = example.case.object, example.case.previous
            attempts = shrink_update(obj, previous) if previous else shrink_create(obj)
            if first := next(attempts, None):
                active[signature] = attempts, first
        for _ in range(_SHRINKING_ROUNDS):
            cases = {s: replace(self.outcome.examples[s].case, object=obj) for s, (_, obj) in active.items()}
            for (signature, case), ours in zip(cases.items(), self._command.judge(list(cases.values())), strict=True):
                attempts = active[signature][0]
                try:
                    active[signature] = attempts, attempts.send(self._adopt(signature, case, ours))
                except StopIteration:
                    del active[signature]

    def _adopt(self, signature: Signature, case: Case, ours: Answer) -> bool:
        """Makes `case` the example, if it shows the same disagreement and brings no new errors."""
        known = self.outcome.examples[signature]
        if len(ours.errors) > len(known.ours.errors):
            return False
        theirs = self._server.judge(case)
        if theirs.unusable or len(theirs.errors) > len(known.server.errors):
            return False
        if disagreement(case, theirs, ours) != signature:
            return False
        self.outcome.examples[signature] = Example(case, theirs, ours, known.count)
        return True


def _seeds_of(resource: Resource, by_kind: dict[str, list[Object]]) -> list[Object]:
    """The seeds written for this version or else for another, less the fields that it lacks."""
    group = resource.api_version.rpartition("/")[0]
    related = [obj for obj in by_kind.get(resource.kind, ()) if obj["apiVersion"].rpartition("/")[0] == group]
    own = [obj for obj in related if obj["apiVersion"] == resource.api_version]
    header = {"apiVersion": resource.api_version, "kind": resource.kind}
    return [header | known_part(resource.root, obj) for obj in own or related]
