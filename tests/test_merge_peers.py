"""Patches and server-side applies of seeded random objects, against Kubernetes' own Go packages."""

import json
import random
import subprocess
from collections import Counter
from contextlib import closing

import pytest

import kubelith
from tests.bindings.tools import BUILD, ROOT, need, run
from tests.differential.__main__ import read_seeds
from tests.differential.catalog import Catalog
from tests.differential.mutator import Mutator
from tests.differential.trees import encode, without
from tests.histories.changes import Changes, as_manifest
from tests.histories.writes import Judge, Write, owners_of

ROUNDS = 500
KINDS = ("Deployment", "StatefulSet", "CronJob", "Pod", "Service", "ServiceAccount", "PodDisruptionBudget", "Ingress")


@pytest.fixture(scope="module")
def peer(tmp_path_factory):
    need("go")
    program = tmp_path_factory.mktemp("go") / "mergepeer"
    run("go", "build", "-o", program, "./mergepeer", cwd=ROOT / "go/k8s/integration")
    with subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as process:

        def ask(op, obj, other, **options):
            print(encode({"op": op, "object": obj, "other": other, **options}), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield ask


@pytest.fixture(scope="module")
def seeds():
    resources = Catalog(34, []).resources
    objects = [obj for obj in read_seeds(ROOT / "tests/data/coverage.jsonl") if "name" in obj.get("metadata", {})]
    return [(resources[obj["apiVersion"], obj["kind"]], obj) for obj in objects if obj["kind"] in KINDS]


@pytest.fixture
def rng():
    return random.Random(1)


@pytest.fixture
def changes(rng, seeds):
    return Changes(rng, Mutator(rng, seeds))


@pytest.fixture
def pairs(rng, seeds, changes):
    return [(seed, changes.edited(resource, seed, 4)) for resource, seed in rng.choices(seeds, k=ROUNDS)]


def or_none(function, *arguments, **options):
    try:
        return function(*arguments, **options)
    except kubelith.ParseError:
        return None


@pytest.mark.parametrize("sort", ["json", "merge", "strategic"])
def test_a_patch_gives_the_same_object(peer, changes, pairs, sort):
    outcomes = Counter()
    for before, after in pairs:
        patch = (
            changes.json_patch(before, after) if sort == "json" else changes.merge_patch(before, after, sort != "merge")
        )
        theirs = peer(sort, before, patch)
        assert or_none(kubelith.apply_patch, before, patch, type=sort) == theirs.get("result"), (patch, theirs)
        outcomes["result" in theirs] += 1
    assert outcomes[True] > ROUNDS / 2
    assert outcomes[False] > 0 or sort == "merge"


@pytest.mark.parametrize("sort", ["merge", "strategic"])
def test_the_same_patch_is_made(peer, pairs, sort):
    compared = 0
    for before, after in pairs:
        theirs = peer(f"make-{sort}", before, after).get("result")
        ours = or_none(kubelith.make_patch, before, after, type=sort)
        if ours != theirs:
            # Their patch misses a list of scalars that only gets sorted, and asks for an order that it already has.
            assert ours is not None and theirs is not None, (before, after)
            assert peer(sort, before, ours).get("result") in (after, peer(sort, before, theirs).get("result"))
        compared += ours == theirs
    assert compared > ROUNDS * 0.98


def test_server_side_apply_gives_the_same_object_owners_and_conflicts(peer, rng, seeds, changes):
    outcomes = Counter()
    with closing(Judge(BUILD / "bin/history_judge", 34)) as judge:
        for resource, seed in rng.choices(seeds, k=ROUNDS // 5):
            seed = without(seed, "status") | {"metadata": seed["metadata"] | {"namespace": "shop"}}
            live = judge.judge(Write(resource, "server-side", seed, None, "first")).stored
            live["metadata"]["uid"] = "6f1c2a52-8d1e-4b0a-9a51-0c2f7f3b9e11"
            for _ in range(5):
                base = rng.choice((seed, changes.part_of(as_manifest(live))))
                manifest = without(changes.edited(resource, base, 2), "status")
                manifest["metadata"] = manifest["metadata"] | {"name": seed["metadata"]["name"], "namespace": "shop"}
                manager, force = rng.choice(("first", "second", "third")), rng.random() < 0.5
                ours = judge.judge(Write(resource, "server-side", manifest, live, manager, force))
                theirs = peer("server-side", live, manifest, manager=manager, force=force)

                conflicts = {field for field, reason in ours.causes if reason == "FieldManagerConflict"}
                assert conflicts == set(theirs.get("conflicts", ())), manifest
                outcomes["conflict"] += bool(conflicts)
                if ours.status or "error" in theirs:
                    assert ours.stored is None and "error" in theirs, manifest
                elif ours.stored:
                    assert owners_of(ours.stored) == owners_of(theirs["result"]), manifest
                    # Their object lacks the server's defaults, which a replace gives it.
                    defaulted = judge.judge(Write(resource, "replace", theirs["result"], live, manager)).stored
                    assert as_manifest(ours.stored) == as_manifest(defaulted), manifest
                    live = ours.stored
                    outcomes["applied"] += 1
    assert outcomes["applied"] > ROUNDS / 4
    assert outcomes["conflict"] > ROUNDS / 20
