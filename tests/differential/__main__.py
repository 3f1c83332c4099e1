"""Changes valid objects at random, asks kubelith and a live API server, and shrinks each disagreement.

Exit status: 0 they agree, 1 they differ, 2 the run could not be made.
"""

from __future__ import annotations

import argparse
import gzip
import json
import sys
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from .answers import CATEGORIES
from .campaign import Campaign, Outcome
from .catalog import Catalog
from .command import Command, CommandError
from .report import describe
from .server import DEFAULT_VERSION, Server, ServerError, control_plane
from .subresources import SUBRESOURCES, SubresourceCampaign
from .trees import Object, encode

ROOT = Path(__file__).resolve().parents[2]


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m tests.differential", description=__doc__)
    add = parser.add_argument
    add("--seed", type=int, default=1)
    add("--cases", type=int, default=1000)
    add("--kinds", default="", metavar="A,B", help="kinds, API groups or apiVersions; also core, built-in and custom")
    add("--updates", type=float, default=0.3, metavar="SHARE", help="of the cases, from 0 to 1")
    add("--subresource", default="", choices=SUBRESOURCES, help="make every case a write to this")
    add("--seeds", type=Path, action="append", default=[], metavar="FILE", help="more objects or recorded cases")
    add("--schema", type=Path, action="append", default=[], metavar="PATH", help="a CRD in JSON, or a folder of them")
    add("--release", default=DEFAULT_VERSION, help="of the server to start")
    add("--feature-gates", default="", metavar="A=true,B=false", help="for kubelith, and for the server to start")
    add("--runtime-config", default="", metavar="api/all=true", help="more APIs for the server to start")
    add("--server", type=Path, metavar="DIR", help="use the control plane that is running in DIR")
    add("--kubelith", type=Path, default=ROOT / "build" / "bin" / "kubelith", metavar="PATH")
    add("--ignore", action="append", default=[], choices=CATEGORIES, help="a category of disagreement")
    add("--show", type=int, default=12, metavar="N", help="how many disagreements to shrink and print")
    add("--save", type=Path, metavar="FILE", help="write a case of each disagreement, as JSON Lines")
    return parser


def read_seeds(path: Path) -> list[Object]:
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    rows = [json.loads(line) for line in content.splitlines() if line.strip()]
    return [row if "kind" in row else row["object"] for row in rows if row.get("accepted", True)]


def _read_crds(path: Path) -> list[Object]:
    return [json.loads(file.read_bytes()) for file in (sorted(path.glob("*.json")) if path.is_dir() else [path])]


def _save(outcome: Outcome, path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        for signature, example in outcome.worst_first():
            row = {
                "id": f"{signature.category}: {signature.subject} {signature.detail}",
                "object": example.case.object,
                "previous": example.case.previous,
                "accepted": example.server.valid,
                "errors": [{"field": field, "reason": reason} for field, reason in sorted(example.server.errors)],
                "warnings": len(example.server.warnings),
            }
            print(encode(row), file=file)


def run(args: argparse.Namespace) -> Outcome:
    own_seeds = [ROOT / "tests" / "data" / name for name in ("coverage.jsonl", "prerelease.jsonl")]
    seeds = [obj for path in own_seeds + args.seeds for obj in read_seeds(path)]
    crds = [crd for path in args.schema for crd in _read_crds(path)]
    if not args.kubelith.is_file():
        raise CommandError(f"{args.kubelith} does not exist: build it, or give --kubelith")
    with ExitStack() as stack:
        flags = [f"--feature-gates={args.feature_gates}", f"--runtime-config={args.runtime_config}"]
        version = DEFAULT_VERSION if DEFAULT_VERSION.startswith(f"{args.release}.") else args.release
        folder = args.server or stack.enter_context(control_plane(version, flags))
        server = stack.enter_context(closing(Server(folder)))
        command = Command(args.kubelith.resolve(), server.minor, args.feature_gates)
        kinds = [kind for kind in args.kinds.split(",") if kind]
        make = SubresourceCampaign if args.subresource else Campaign
        campaign = make(server, command, Catalog(server.minor, crds), seeds, kinds, args.seed, args.subresource)
        campaign.run(args.cases, args.updates)
        outcome = campaign.outcome
        outcome.examples = {s: example for s, example in outcome.examples.items() if s.category not in args.ignore}
        campaign.shrink(args.show)
        return outcome


def main(argv: Sequence[str]) -> int:
    args = _parser().parse_args(argv)
    try:
        outcome = run(args)
    except (OSError, CommandError, ServerError) as error:
        print(f"differential: {error}", file=sys.stderr)
        return 2
    print(describe(outcome, args.show))
    if args.save:
        _save(outcome, args.save)
    return 1 if outcome.examples else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
