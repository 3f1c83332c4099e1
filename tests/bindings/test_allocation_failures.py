"""Fails each allocation in turn under the C ABI; failing_allocations.c says what must hold."""

import json

import pytest

from .tools import HERE, SHOP, run

OK, UNREADABLE = 0, 2

NODE = {"apiVersion": "v1", "kind": "Node", "metadata": {"name": "a", "labels": {"zone": "east"}}}
POD = {
    "apiVersion": "v1",
    "kind": "Pod",
    "metadata": {"name": "shop", "labels": {"app": "shop"}},
    "spec": {"nodeName": "a", "containers": [{"name": "web", "image": "nginx"}]},
}
BUDGET = {
    "apiVersion": "policy/v1",
    "kind": "PodDisruptionBudget",
    "metadata": {"name": "shop"},
    "spec": {"minAvailable": "50%", "selector": {"matchLabels": {"app": "shop"}}},
}
CLUSTER = json.dumps({"apiVersion": "v1", "kind": "List", "items": [NODE, POD, BUDGET]})
MISTAKES = """\
apiVersion: v1
kind: Pod
metadata: {name: Not_A_Name, labels: &labels {app: "a b"}, annotations: {<<: *labels}}
spec:
  containers:
    - {name: web, ports: [{containerPort: 70000}], resources: {requests: {cpu: 2}, limits: {cpu: 1}}}
---
{apiVersion: v1, kind: Service, metadata: {name: a}, spec: {prots: [], type: 3}}
---
kind: [
"""
POOLS = """\
{"apiVersion": "example.com/v1", "kind": "Pool", "metadata": {"name": "a"}, "spec": {"zones": ["east"]}}
{"apiVersion": "example.com/v1", "kind": "Pool", "metadata": {"name": "b"}, "spec": {"size": 12, "zones": ["a", "B"]}}
"""


def crd(**zone):
    spec = {
        "type": "object",
        "properties": {
            "size": {"type": "integer", "default": 1},
            "zones": {"type": "array", "maxItems": 4, "items": {"type": "string", "maxLength": 9, **zone}},
        },
        "x-kubernetes-validations": [{"rule": "self.zones.all(z, z.size() > 1)", "messageExpression": "'a' + 'b'"}],
    }
    schema = {"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "pools.example.com"},
        "spec": {
            "group": "example.com",
            "scope": "Cluster",
            "names": {"kind": "Pool", "plural": "pools"},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
        },
    }


@pytest.fixture(scope="module")
def program(compile_c):
    return compile_c(HERE / "failing_allocations.c")


def faults(program, folder, job, text, definition=None, status=OK):
    (folder / "input").write_text(text)
    (folder / "crd.json").write_text(json.dumps(definition))
    *lines, summary = run(program, job, folder / "input", *([folder / "crd.json"] if definition else [])).splitlines()
    allocations, usual_status = map(int, summary.split())
    assert allocations > 10
    assert usual_status == status
    return lines


@pytest.mark.parametrize(
    ("job", "text", "definition", "status"),
    [
        pytest.param("rewrite", CLUSTER, None, OK, id="json"),
        pytest.param("rewrite", MISTAKES, None, UNREADABLE, id="yaml"),
        pytest.param("validate", MISTAKES, None, OK, id="findings"),
        pytest.param("update", SHOP.read_text(), None, OK, id="dry-run"),
        pytest.param("validate", POOLS, crd(), OK, id="custom-resources"),
        pytest.param("decide", CLUSTER, None, OK, id="decisions"),
    ],
)
def test_no_crash_leak_or_wrong_result(program, tmp_path, job, text, definition, status):
    assert faults(program, tmp_path, job, text, definition, status) == []


def test_compiling_a_pattern_can_leak_but_no_worse(program, tmp_path):
    """RE2 is not written for exceptions: it loses what it has built so far."""
    found = faults(program, tmp_path, "validate", POOLS, crd(pattern="^[a-z]+$"))
    assert [fault for fault in found if not fault.startswith("leak")] == []
