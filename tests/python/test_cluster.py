import gc
import json

import pytest

import kubelith
from kubelith import models

from .conftest import ROOT

NODES = """\
---
{apiVersion: v1, kind: Node, metadata: {name: plain}}
---
{apiVersion: v1, kind: Node, metadata: {name: gpu}, spec: {taints: [{key: gpu, effect: NoSchedule}]}}
"""
BUDGET = {
    "apiVersion": "policy/v1",
    "kind": "PodDisruptionBudget",
    "metadata": {"name": "web", "namespace": "shop"},
    "spec": {"minAvailable": 1, "selector": {"matchLabels": {"app": "web"}}},
}


def pod(name):
    return models.V1Pod(
        metadata=models.V1ObjectMeta(name=name, namespace="shop", labels={"app": "web"}),
        spec=models.V1PodSpec(containers=[models.V1Container(name="web", image="web:1")], node_name="plain"),
        status={"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]},
    )


def test_place():
    cluster = kubelith.Cluster(NODES.encode(), pod("a"))
    gc.collect()
    assert [(row["pod"], row["node"], row["reason"]) for row in cluster.place()] == [
        ("shop/a", "plain", None),
        ("shop/a", "gpu", "taint"),
    ]
    with pytest.raises(ValueError, match=r"(?i)node"):
        kubelith.Cluster(pod("a")).place()


def test_a_repeated_object_takes_the_place_of_the_first():
    cluster = kubelith.Cluster(BUDGET, pod("a"), pod("a"))
    assert [finding.rule for finding in cluster.report.warnings] == ["advice-object-repeated"]
    assert len(cluster.drain()["evict"]) == 1


def test_drain_leaves_out_what_is_invalid():
    cluster = kubelith.Cluster(BUDGET, pod("a"), pod("b"), pod("Not_valid"), validator=kubelith.Validator("1.34"))
    assert [(finding.name, finding.field) for finding in cluster.report.errors] == [("Not_valid", "metadata.name")]
    assert cluster.drain("plain")["drain"] == cluster.drain()["drain"] == ["shop/a"]
    with pytest.raises(kubelith.ParseError):
        kubelith.Cluster("a: [")


@pytest.mark.parametrize(("replicas", "expected"), [(2**31 - 1, 2**31 - 1), (2**31, 0), (2**63 - 1, 0), (-(2**63), 0)])
def test_a_custom_owner_has_a_count_of_32_bits(replicas, expected):
    version = {
        "name": "v1",
        "served": True,
        "storage": True,
        "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}},
        "subresources": {"scale": {"specReplicasPath": ".spec.replicas", "statusReplicasPath": ".status.replicas"}},
    }
    names = {"plural": "widgets", "kind": "Widget"}
    crd = {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "widgets.example.com"},
        "spec": {"group": "example.com", "scope": "Namespaced", "names": names, "versions": [version]},
    }
    kind = {"apiVersion": "example.com/v1", "kind": "Widget"}
    owner = {**kind, "metadata": {"name": "w", "namespace": "shop"}, "spec": {"replicas": replicas}}
    owned = pod("a")
    owned.metadata.owner_references = [{**kind, "name": "w", "uid": "1", "controller": True}]
    budget = {**BUDGET, "spec": {**BUDGET["spec"], "minAvailable": "50%"}}
    answer = kubelith.Cluster(crd, owner, owned, budget).drain()
    assert answer["status"]["shop/web"]["expectedPods"] == expected
    assert ("count of replicas" in answer["neverAllows"].get("shop/web", "")) == (expected == 0)


def test_allocate_gives_what_the_scheduler_gave():
    for case in map(json.loads, (ROOT / "tests/data/allocation.jsonl").read_text().splitlines()):
        if "corrected" in case or case.get("order_undefined"):  # that scheduler was wrong, or chose at random
            continue
        validator = kubelith.Validator("1.34", feature_gates=dict.fromkeys(case["gates"], True))
        cluster = kubelith.Cluster(case["node"], *case["objects"], validator=validator)
        answer = cluster.allocate(case["node"]["metadata"]["name"], case["claims"])
        assert answer["outcome"] == case["outcome"], case["id"]
        for claim, allocation in (case.get("allocation") or {}).items():
            devices = answer["allocation"][f"default/{claim}"]["devices"]
            assert devices_of(devices) == devices_of(allocation["devices"]), case["id"]


def devices_of(devices):
    return [(result["request"], result["device"]) for result in devices.get("results", [])]


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({"node": "missing"}, ValueError, "missing"),
        ({"node": "plain", "claims": ["absent"]}, ValueError, "absent"),
        ({"node": "plain", "claims": "one"}, TypeError, "a list"),
        ({"node": "plain", "max_steps": 0}, ValueError, "positive"),
    ],
)
def test_allocate_refuses_a_bad_question(arguments, error, words):
    with pytest.raises(error, match=words):
        kubelith.Cluster(NODES).allocate(**arguments)
