"""Makes histories of writes to a live API server, and checks that kubelith foresees each step.

Exit status: 0 they agree, 1 they differ, 2 the run could not be made.
"""

from __future__ import annotations

import argparse
import random
import secrets
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import asdict, replace
from pathlib import Path

import yaml

from tests.differential.__main__ import ROOT, read_seeds
from tests.differential.catalog import Catalog
from tests.differential.mutator import Mutator
from tests.differential.server import Server, ServerError, control_plane, may_store
from tests.differential.trees import Object, encode

from .changes import Changes
from .history import History, Version
from .live import Live
from .writes import Judge, Result, Write, disagreement

HERE = Path(__file__).parent
CATEGORIES = ("verdict", "cause", "object", "owners", "status")
_BATCH = 250


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m tests.histories", description=__doc__)
    add = parser.add_argument
    add("--seed", type=int, default=1)
    add("--histories", type=int, default=200)
    add("--steps", type=int, default=5, help="of each history")
    add("--kinds", default="", metavar="A,B")
    add(
        "--kubectl",
        type=float,
        default=0.1,
        metavar="SHARE",
        help="of the steps that go through kubectl, which is slow",
    )
    add("--statuses", type=float, default=0.1, metavar="SHARE", help="of the steps that write a status")
    add("--schema", type=Path, action="append", default=[HERE / "mixer_crd.yaml"], metavar="FILE", help="one more CRD")
    add("--seeds", type=Path, action="append", default=[], metavar="FILE", help="more objects or recorded cases")
    add("--server", type=Path, metavar="DIR", help="use the control plane that is running in DIR")
    add("--judge", type=Path, default=ROOT / "build/bin/history_judge", metavar="PATH")
    add("--ignore", action="append", default=[], choices=CATEGORIES, help="a category of disagreement")
    add("--show", type=int, default=12, metavar="N", help="how many disagreements to print")
    add("--save", type=Path, metavar="FILE", help="write a case of each disagreement, as JSON Lines")
    return parser


class Campaign:
    def __init__(self, args: argparse.Namespace, server: Server, live: Live, judge: Judge) -> None:
        self._args, self._live, self._judge, self._rng = args, live, judge, random.Random(args.seed)
        self.compared: Counter[str] = Counter()
        self.set_aside: Counter[str] = Counter()
        self.counts: Counter[tuple[str, str]] = Counter()
        self.examples: dict[tuple[str, str], tuple[Write, Result, str]] = {}

        crds = [yaml.load(path.read_bytes(), yaml.CSafeLoader) for path in args.schema]
        server.install(crds)
        files = [ROOT / "tests/data/coverage.jsonl", HERE / "mixers.jsonl", *args.seeds]
        seeds = [seed for path in files for seed in read_seeds(path)]
        resources = [r for r in Catalog(server.minor, crds).resources.values() if may_store(r) and server.serves(r)]
        pairs = [
            (r, seed)
            for r in resources
            for seed in seeds
            if (seed["apiVersion"], seed["kind"]) == (r.api_version, r.kind)
        ]
        self._mutator = Mutator(self._rng, pairs)
        self._changes = Changes(self._rng, self._mutator)
        self._kinds: dict[str, list[Version]] = defaultdict(list)
        for resource in resources:
            if args.kinds and resource.kind not in args.kinds.split(","):
                continue
            own = [seed for other, seed in pairs if other is resource]
            fields = {name: slot for name, slot in resource.root.fields.items() if name != "status"}
            invented = ({name: self._mutator.plausible(slot) for name, slot in fields.items()} for _ in range(20))
            self._kinds[resource.kind].append(Version(resource, own or [obj | {"metadata": {}} for obj in invented]))

    def run(self) -> None:
        tag = secrets.token_hex(3)
        kinds = list(self._kinds.values())
        weights = [self._weight(versions) for versions in kinds]
        for start in range(0, self._args.histories, _BATCH):
            histories = [
                History(self._rng, self._changes, self._rng.choices(kinds, weights)[0], f"h{tag}-{n:06}", f"h{tag}")
                for n in range(start, min(start + _BATCH, self._args.histories))
            ]
            try:
                for _ in range(self._args.steps):
                    self._step(histories)
            finally:
                for history in histories:
                    self._live.delete(history.version.resource, history.identity)

    @staticmethod
    def _weight(versions: Sequence[Version]) -> float:
        """Large kinds have more to merge. Each CRD that is stored costs the server much."""
        size = sum(len(encode(seed)) for seed in versions[0].seeds[:4]) ** 0.5
        return size / 10 if versions[0].resource.kind == "CustomResourceDefinition" else size

    def _step(self, histories: Sequence[History]) -> None:
        batches: dict[tuple[str, ...], list[tuple[History, Write]]] = defaultdict(list)
        for history in histories:
            # The server's own controllers write to a CRD.
            if history.switch_version() or history.version.resource.kind == "CustomResourceDefinition":
                history.live = self._live.get(history.version.resource, history.identity)
            write = history.next_write(self._args.kubectl, self._status_for(history))
            if write.by_kubectl:
                flags = ("--server-side",) * (write.method == "server-side") + ("--force-conflicts",) * write.force
                batches[flags].append((history, write))
            else:
                self._record(history, write, self._live.write(write, history.identity))
        for flags, batch in batches.items():
            results = self._live.write_by_kubectl([write for _, write in batch], flags)
            for (history, write), result in zip(batch, results, strict=True):
                self._record(history, write, result)

    def _status_for(self, history: History) -> Object | None:
        resource = history.version.resource
        if resource.crd:
            version = next(
                v for v in resource.crd["spec"]["versions"] if resource.api_version.endswith(f"/{v['name']}")
            )
            has_status = "status" in version.get("subresources", {})
        else:
            has_status = resource.kind != "CustomResourceDefinition"
        if has_status and "status" in resource.root.fields and self._rng.random() < self._args.statuses:
            return self._mutator.status(resource)
        return None

    def _record(self, history: History, write: Write, theirs: Result) -> None:
        if theirs.unusable:
            self.set_aside[theirs.unusable] += 1
            history.live = self._live.get(write.resource, history.identity)
            return
        history.live = theirs.stored or history.live
        self.compared[f"{write.label}, {'accepted' if theirs.stored else 'refused'}"] += 1
        found = disagreement(write, theirs, self._judge.judge(write))
        if found and found[0] not in self._args.ignore:
            key = found[:2]
            self.counts[key] += 1
            if key not in self.examples or len(encode(write.body)) < len(encode(self.examples[key][0].body)):
                self.examples[key] = write, theirs, found[2]

    def describe(self) -> str:
        worst_first = sorted(self.counts, key=lambda key: (CATEGORIES.index(key[0]), -self.counts[key]))
        lines = []
        for key in worst_first[: self._args.show]:
            write, _, details = self.examples[key]
            lines.append(f"{key[0]}: {key[1]} ({self.counts[key]}x; {write.label}, {write.resource.kind})\n  {details}")
        lines += [f"{count:7} {label}" for label, count in sorted(self.compared.items())]
        lines += [f"{count:7} set aside: {reason}" for reason, count in self.set_aside.items()]
        totals = {name: sum(count for key, count in self.counts.items() if key[0] == name) for name in CATEGORIES}
        lines.append(
            f"{self._args.histories} histories, {self.compared.total()} writes; they differ in: "
            + ", ".join(f"{name} {count}" for name, count in totals.items())
        )
        return "\n".join(lines)

    def save(self, path: Path) -> None:
        with path.open("w", encoding="utf-8") as file:
            for key, (write, theirs, details) in self.examples.items():
                row = asdict(replace(write, resource=None)) | {"id": " ".join(key), "details": details}
                print(encode(row | {"stored": theirs.stored}), file=file)


def main(argv: Sequence[str]) -> int:
    args = _parser().parse_args(argv)
    try:
        with ExitStack() as stack:
            folder = args.server or stack.enter_context(control_plane())
            server = stack.enter_context(closing(Server(folder)))
            live = stack.enter_context(closing(Live(folder, Path(stack.enter_context(tempfile.TemporaryDirectory())))))
            judge = stack.enter_context(closing(Judge(args.judge, server.minor, args.schema)))
            campaign = Campaign(args, server, live, judge)
            campaign.run()
    except (OSError, ServerError) as error:
        print(f"histories: {error}", file=sys.stderr)
        return 2
    print(campaign.describe())
    if args.save:
        campaign.save(args.save)
    return 1 if campaign.counts else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
