"""`place` and `drain`, against what a real scheduler and disruption controller decided, and past that."""

import json
import os
import subprocess
from pathlib import Path

import pytest

TESTS = Path(__file__).resolve().parent
KUBELITH = os.environ.get("KUBELITH", str(TESTS.parent / "build/bin/kubelith"))
COMPARISONS = ["--kubernetes-version", "1.35", "--feature-gates", "TaintTolerationComparisonOperators=true"]


def recorded(name):
    lines = [line for path in sorted(TESTS.glob(f"data/{name}*.jsonl")) for line in path.read_bytes().splitlines()]
    return [pytest.param(case, id=case["id"]) for case in map(json.loads, lines)]


def run(command, objects, flags=("--kubernetes-version", "1.34"), output="jsonl"):
    text = "\n".join(map(json.dumps, objects))
    return subprocess.run(
        [KUBELITH, command, *flags, "--output", output, "-"], input=text, capture_output=True, text=True
    )


def node(*taints, **spec):
    return {"apiVersion": "v1", "kind": "Node", "metadata": {"name": "n"}, "spec": {"taints": taints, **spec}}


def pod_spec(**more):
    return {"containers": [{"name": "app", "image": "app"}], **more}


def pod(name="p", **spec):
    metadata = {"name": name, "labels": {"app": "web"}}
    status = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": pod_spec(**spec), "status": status}


def workload(kind, **more):
    template = {"metadata": {"labels": {"app": "web"}}, "spec": pod_spec()}
    spec = {"selector": {"matchLabels": {"app": "web"}}, "template": template, **more}
    return {"apiVersion": "apps/v1", "kind": kind, "metadata": {"name": "web"}, "spec": spec}


def budget(version="v1", **spec):
    spec = {"selector": {"matchLabels": {"app": "web"}}, **spec}
    return {"apiVersion": f"policy/{version}", "kind": "PodDisruptionBudget", "metadata": {"name": "b"}, "spec": spec}


@pytest.mark.parametrize("case", recorded("placement"))
def test_recorded_placement(case):
    done = run("place", [case["node"], case["pod"]])
    answer = json.loads(done.stdout)
    assert (answer["pod"], answer["node"]) == ("default/pod-1", "node-1")
    assert (answer["schedulable"], answer["reason"]) == (case["schedulable"], case.get("reason"))
    assert (done.returncode, done.stderr) == (0 if case["schedulable"] else 1, "")


@pytest.mark.parametrize("case", recorded("disruption"))
def test_recorded_disruption(case):
    done = run("drain", case["objects"])
    answer = json.loads(done.stdout.replace('"default/', '"'))
    assert {key: answer[key] for key in ("status", "evict", "drain")} == {
        key: case[key] for key in ("status", "evict", "drain")
    }
    assert (done.returncode, done.stderr) == (0 if len(case["drain"]) == len(case["evict"]) else 1, "")


@pytest.mark.parametrize(
    ("operator", "value", "fits"),
    [
        ("Gt", "950", True),
        ("Gt", "900", False),
        ("Lt", "800", True),
        ("Lt", "950", False),
        ("Gt", "0950", False),
        ("Lt", "9.5", False),
    ],
)
def test_comparison_has_the_taint_on_the_left(operator, value, fits):
    objects = [
        node({"key": "sla", "value": value, "effect": "NoSchedule"}),
        pod(tolerations=[{"key": "sla", "operator": operator, "value": "900"}]),
    ]
    assert json.loads(run("place", objects, COMPARISONS).stdout)["schedulable"] == fits


@pytest.mark.parametrize(
    ("seconds", "after"), [([], 0), ([None], None), ([300], 300), ([-5], 0), ([60, None], 60), ([None, 60], None)]
)
def test_the_first_toleration_sets_the_time_of_eviction(seconds, after):
    tolerations = [{"operator": "Exists", "effect": "NoExecute", "tolerationSeconds": each} for each in seconds]
    answer = json.loads(run("place", [node({"key": "a", "effect": "NoExecute"}), pod(tolerations=tolerations)]).stdout)
    assert answer["eviction"] == (None if after is None else {"taint": "a:NoExecute", "afterSeconds": after})


def test_the_requirement_that_fails_is_named():
    wanted = [{"key": "disk", "operator": "DoesNotExist"}, {"key": "zone", "operator": "In", "values": ["a", "b"]}]
    required = {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [{"matchExpressions": wanted}]}}
    done = run("place", [node(), pod(affinity={"nodeAffinity": required})], output="text")
    assert "wants zone In [a, b], and the node has no such label" in done.stdout


def test_only_a_daemon_set_passes_a_cordon():
    lines = run("place", [node(unschedulable=True), workload("Deployment"), workload("DaemonSet")]).stdout.splitlines()
    assert [(line["kind"], line["reason"]) for line in map(json.loads, lines)] == [
        ("Deployment", "unschedulable"),
        ("DaemonSet", None),
    ]


def test_an_invalid_object_is_reported():
    done = run("drain", [budget(minAvailable=-1), pod()])
    assert done.returncode == 1
    assert ":1:" in done.stderr
    assert "spec.minAvailable" in done.stderr


def test_a_drain_takes_one_nodes_pods():
    objects = [
        budget("v1alpha1", minAvailable=2),
        pod("a", nodeName="m"),
        pod("b", nodeName="n"),
        pod("c", nodeName="n"),
    ]
    answer = json.loads(run("drain", objects, ["--node", "n"]).stdout)
    assert (answer["drain"], answer["blockedBy"]) == (["default/b"], {"default/c": ["default/b"]})
    assert run("drain", objects, ["--node", "typo"]).returncode == 2


@pytest.mark.parametrize(
    ("bound", "never"),
    [
        ({"minAvailable": 2}, True),
        ({"minAvailable": 1}, False),
        ({"minAvailable": "51%"}, True),
        ({"maxUnavailable": 0}, True),
        ({"maxUnavailable": "1%"}, False),
        ({}, True),
    ],
)
def test_a_hopeless_budget_is_found_from_manifests_alone(bound, never):
    objects = [budget(**bound), workload("Deployment", replicas=2)]
    assert ("never allows a disruption" in run("drain", objects, output="text").stdout) == never
