"""`python3 -m tests.sequences`: the exit status is 0 if the two servers agree, and 1 if they differ."""

from __future__ import annotations

import argparse
import json
import random
import secrets
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from tests.differential.server import control_plane

from .client import MERGE_PATCH, Client, serving
from .requests import MATERIAL, SELECTORS_OF_APP_A, Generator, Request, collection_of, fresh_object, merged
from .sides import Side

ROOT = Path(__file__).resolve().parents[2]
LENGTH = 60
LAST_NAME = "the-end"


def differences(real: Any, own: Any, path: str = "") -> Iterator[tuple[str, Any, Any]]:
    if isinstance(real, dict) and isinstance(own, dict):
        for key in sorted(real.keys() | own.keys(), key=lambda key: (key != "code", key)):
            yield from differences(real.get(key, "(absent)"), own.get(key, "(absent)"), f"{path}.{key}")
    elif isinstance(real, list) and isinstance(own, list) and len(real) == len(own):
        for real_item, own_item in zip(real, own, strict=True):
            yield from differences(real_item, own_item, f"{path}[]")
    elif real != own:
        yield path, real, own


class Campaign:
    def __init__(self, real: Client, own: Client, shown: int) -> None:
        self._clients = real, own
        self._shown = shown
        self.requests = self.events = 0
        self.disagreements: Counter[str] = Counter()
        for client in self._clients:
            client.send("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", MATERIAL["definition"])
            while client.send("GET", "/apis/sequences.example.com/v1/widgets?limit=1").code != 200:
                time.sleep(0.1)

    def run_sequence(self, seed: str, kinds: Sequence[Any]) -> None:
        chance = random.Random(seed)
        kind = chance.choice(kinds)
        namespace = f"sequence-{secrets.token_hex(4)}"
        sides = [Side(client, namespace) for client in self._clients]
        for client in self._clients:
            client.must("POST", "/api/v1/namespaces", {"metadata": {"name": namespace}})
            client.must("POST", f"/api/v1/namespaces/{namespace}/serviceaccounts", {"metadata": {"name": "default"}})
        try:
            self._play(seed, chance, kind, sides)
        finally:
            for side in sides:
                self._clean(side, kind)

    def _play(self, seed: str, chance: random.Random, kind: Any, sides: list[Side]) -> None:
        """After a disagreement the two states may differ, so the sequence ends there."""
        generator = Generator(chance, kind)
        watches = []
        watch_starts = {0, chance.randrange(LENGTH)}
        for step in range(LENGTH):
            if step in watch_starts:
                watches.append(self._start_watch(chance, kind, sides))
            request = generator.next()
            real, own = (side.send(request) for side in sides)
            self.requests += 1
            if not self._agree(f"{seed} step {step}", kind, request, real, own):
                return
            generator.note(request, real["body"])

        version = kind["versions"][0]
        last = merged(fresh_object(kind, version, LAST_NAME), {"metadata": {"labels": {"app": "a"}}})
        for side in sides:
            side.send(Request("POST", collection_of(kind, version), body=last))
        for request, streams in watches:
            real_events, own_events = (s.events_until(w, LAST_NAME) for s, w in zip(sides, streams, strict=True))
            self.events += len(real_events)
            if not self._agree(seed, kind, request, real_events, own_events):
                return

    def _start_watch(self, chance: random.Random, kind: Any, sides: list[Side]) -> tuple[Request, list[Iterator[Any]]]:
        """From the version of a list, or with the objects that there are."""
        path = collection_of(kind, chance.choice(kind["versions"]))
        query = {"watch": "true", "labelSelector": chance.choice(SELECTORS_OF_APP_A)}
        follows_list = chance.random() < 0.5
        streams = []
        for side in sides:
            version = (
                side.client.must("GET", side.concrete(path))["metadata"]["resourceVersion"] if follows_list else ""
            )
            streams.append(
                side.client.watch(f"{side.concrete(path)}?{urlencode(query | {'resourceVersion': version})}")
            )
        self.requests += 1
        return Request("WATCH", path, query), streams

    def _agree(self, place: str, kind: Any, request: Request, real: Any, own: Any) -> bool:
        found = next(differences(real, own), None)
        if found is None:
            return True
        path, real_part, own_part = found
        sort = f"{kind['kind']} {request.method} {path}" + (f" {real_part} {own_part}" if path == ".code" else "")
        self.disagreements[sort] += 1
        if self.disagreements[sort] == 1 and len(self.disagreements) <= self._shown:
            print(f"{sort}, in sequence {place}\n  {request.target} {request.headers} {json.dumps(request.body)[:600]}")
            print(f"  server:   {json.dumps(real_part)[:600]}\n  kubelith: {json.dumps(own_part)[:600]}", flush=True)
        return False

    @staticmethod
    def _clean(side: Side, kind: Any) -> None:
        client, collection = side.client, side.concrete(collection_of(kind, kind["versions"][0]))
        client.send("DELETE", collection, {"gracePeriodSeconds": 0, "propagationPolicy": "Background"})
        for item in client.must("GET", collection)["items"]:
            address = f"{collection}/{item['metadata']['name']}"
            client.send("PATCH", address, {"metadata": {"finalizers": None}}, {"Content-Type": MERGE_PATCH})
        namespace = side.concrete("/api/v1/namespaces/$NAMESPACE")
        client.send("DELETE", f"{namespace}/serviceaccounts/default")
        client.send("PUT", f"{namespace}/finalize", client.must("DELETE", namespace) | {"spec": {}})


def main(words: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="python3 -m tests.sequences")
    parser.add_argument("--seed", default="1")
    parser.add_argument("--requests", type=int, default=5000)
    parser.add_argument("--kinds", help="such as Pod,Widget")
    parser.add_argument("--server", type=Path, help="the folder of a server that tests/tools/control-plane started")
    parser.add_argument("--admission", action="store_true", help="that server was started with ADMISSION=on")
    parser.add_argument("--kubelith", default=ROOT / "build/bin/kubelith")
    parser.add_argument("--show", type=int, default=10, help="how many sorts of disagreement to print")
    arguments = parser.parse_args(words)
    kinds = [kind for kind in MATERIAL["kinds"] if not arguments.kinds or kind["kind"] in arguments.kinds.split(",")]

    with ExitStack() as stack:
        real = Client((arguments.server or stack.enter_context(control_plane())) / "kubeconfig")
        flags = ["-k", real.must("GET", "/version")["gitVersion"], *([] if arguments.admission else ["--no-admission"])]
        own, _ = stack.enter_context(serving(arguments.kubelith, *flags))
        campaign = Campaign(real, own, arguments.show)
        sequences = 0
        while campaign.requests < arguments.requests:
            campaign.run_sequence(f"{arguments.seed}/{sequences}", kinds)
            sequences += 1
    for sort, count in campaign.disagreements.most_common():
        print(f"{count:6} {sort}")
    print(f"{campaign.requests:,} requests and {campaign.events:,} events in {sequences:,} sequences: ", end="")
    print(f"{campaign.disagreements.total()} disagreements")
    return 1 if campaign.disagreements else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
