"""A short round of the differential tester, and tests of the tester itself."""

import os
import random

import pytest

from tests.differential.__main__ import ROOT, main, read_seeds
from tests.differential.answers import Answer, Case, disagreement
from tests.differential.catalog import Catalog
from tests.differential.mutator import Mutator
from tests.differential.server import may_store
from tests.differential.shrink import shrink_create, shrink_update
from tests.differential.trees import encode

KUBELITH = os.environ.get("KUBELITH", str(ROOT / "build/bin/kubelith"))


@pytest.fixture(scope="module")
def resources():
    return Catalog(34, []).resources


def test_verdicts_agree_with_a_live_server(control_plane):
    arguments = ["--server", str(control_plane), "--kubelith", KUBELITH, "--seed", "1", "--cases", "2000"]
    assert main([*arguments, "--ignore", "errors", "--ignore", "warnings", "--ignore", "object"]) == 0


@pytest.mark.parametrize(
    ("subresource", "count"),
    [("status", 800), ("scale", 60), ("approval", 60), ("finalize", 30), ("ephemeralcontainers", 60), ("resize", 60)],
)
def test_writes_to_subresources_agree_with_a_live_server(control_plane, subresource, count):
    arguments = ["--server", str(control_plane), "--kubelith", KUBELITH, "--cases", str(count)]
    ignored = ["--ignore", "errors", "--ignore", "warnings", "--ignore", "object"]
    assert main([*arguments, "--subresource", subresource, *ignored]) == 0


def test_a_validator_that_accepts_everything_is_caught(control_plane, tmp_path, capsys):
    lenient = tmp_path / "lenient"
    lenient.write_text(
        '#!/bin/sh\nfor file; do :; done\nsed \'s/.*/{"valid": true, "errors": [], "warnings": []}/\' "$file"\n'
    )
    lenient.chmod(0o755)
    arguments = ["--server", str(control_plane), "--kubelith", str(lenient), "--kinds", "Lease", "--cases", "100"]
    assert main([*arguments, "--show", "2"]) == 1
    assert capsys.readouterr().out.startswith("missed rejection")


def test_changes_are_seeded_and_reach_absent_subtrees(resources):
    resource = resources["networking.k8s.io/v1", "NetworkPolicy"]
    empty = {"metadata": {"name": "a"}, "spec": {}}

    def mutants():
        mutator = Mutator(random.Random(1), [])
        return [encode(mutator.mutate(resource, empty, update=False)) for _ in range(3000)]

    first = mutants()
    assert first == mutants()
    assert empty == {"metadata": {"name": "a"}, "spec": {}}
    for field in ("endPort", "except", "matchExpressions", "namespaceSelector", "ownerReferences"):
        assert any(f'"{field}"' in text for text in first), field


def test_every_kind_has_a_seed(resources):
    seeded = {
        obj["kind"] for path in ("coverage", "prerelease") for obj in read_seeds(ROOT / f"tests/data/{path}.jsonl")
    }
    assert {kind for api_version, kind in resources if api_version.endswith("v1")} <= seeded


def test_nothing_that_steers_the_server_is_stored(resources):
    for (api_version, kind), resource in resources.items():
        if api_version.startswith(("admissionregistration", "apiregistration")) or kind in (
            "FlowSchema",
            "ServiceCIDR",
        ):
            assert not may_store(resource), kind


@pytest.mark.parametrize(
    ("server", "ours", "category"),
    [
        (Answer(True), Answer(True), None),
        (Answer(True), Answer(unusable="status 139"), "crash"),
        (Answer(True), Answer(errors={("a", "Required"): ""}), "false rejection"),
        (Answer(errors={("a", "Required"): ""}), Answer(True), "missed rejection"),
        (Answer(refusal="unknown field"), Answer(True), "missed rejection"),
        (Answer(refusal="unknown field"), Answer(errors={("a", "UnknownField"): ""}), None),
        (Answer(errors={("a", "Required"): "x"}), Answer(errors={("a", "Required"): "y"}), None),
        (Answer(errors={("a", "Required"): ""}), Answer(errors={("a", "Invalid"): ""}), "errors"),
        (Answer(True, warnings=["a: old"]), Answer(True), "warnings"),
        (Answer(True, object={"spec": {"a": 1}}), Answer(True, object={"spec": {"a": True}}), "object"),
        (Answer(True, object={"metadata": {"uid": "a"}}), Answer(True, object={"metadata": {"uid": "b"}}), None),
    ],
)
def test_disagreements_are_told_apart(resources, server, ours, category):
    signature = disagreement(Case(resources["v1", "Pod"], {}), server, ours)
    assert (signature and signature.category) == category


def smallest(attempts):
    attempt = next(attempts)
    try:
        while True:
            attempt = attempts.send("cause" in encode(attempt))
    except StopIteration as done:
        return done.value


def test_shrinking_keeps_the_cause_alone():
    obj = {"kind": "A", "spec": {"a": 1, "items": [*range(40), {"b": 2, "c": "cause"}, 3]}}
    assert smallest(shrink_create(obj)) == {"kind": "A", "spec": {"items": [{"c": "cause"}]}}
    previous = {"a": 1, "b": 1}
    assert smallest(shrink_update({"a": 2, "c": {"d": 1, "e": "cause"}}, previous)) == previous | {"c": {"e": "cause"}}
