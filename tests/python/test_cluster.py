import gc

import pytest

import kubelith
from kubelith import models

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


def test_drain_leaves_out_what_is_invalid():
    cluster = kubelith.Cluster(BUDGET, pod("a"), pod("b"), pod("Not_valid"), validator=kubelith.Validator("1.34"))
    assert [finding.field for finding in cluster.report.errors] == ["metadata.name"]
    assert cluster.drain("plain")["drain"] == cluster.drain()["drain"] == ["shop/a"]
    with pytest.raises(kubelith.ParseError):
        kubelith.Cluster("a: [")
