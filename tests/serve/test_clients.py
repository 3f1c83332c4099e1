"""kubectl and Helm, unchanged."""

import json
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import yaml

from tests.sequences.client import MERGE_PATCH
from tests.sequences.requests import MATERIAL

from .conftest import named, names, pod

DEPLOYMENTS = "/apis/apps/v1/namespaces/default/deployments"
JOBS = "/apis/batch/v1/namespaces/default/jobs"


def program(name, api, folder):
    if shutil.which(name) is None:
        pytest.skip(f"{name} is not installed")

    def run(words, stdin=None, status=0):
        environment = os.environ | {"KUBECONFIG": str(api.kubeconfig), "HOME": str(folder)}
        text = None if stdin is None else yaml.safe_dump(stdin)
        done = subprocess.run(
            [name, *words.split()], input=text, env=environment, capture_output=True, text=True, timeout=100
        )
        assert done.returncode == status, done.stderr
        return done.stdout if status == 0 else done.stdout + done.stderr

    return run


@pytest.fixture
def kubectl(api, tmp_path):
    return program("kubectl", api, tmp_path)


def test_kubectl_manages_a_deployment(kubectl):
    manifest = yaml.safe_load(kubectl("create deployment web --image=web:1 --port=80 --dry-run=client -o yaml"))
    assert kubectl("apply -f -", manifest) == "deployment.apps/web created\n"
    manifest["spec"]["replicas"] = 2
    assert "+  replicas: 2" in kubectl("diff -f -", manifest, status=1)
    assert kubectl("apply -f -", {"apiVersion": "v1", "kind": "List", "items": [manifest]}).endswith(" configured\n")
    kubectl("scale deploy web --replicas=3")
    assert ".spec.replicas" in kubectl("apply --server-side -f -", manifest, status=1)
    assert 'unknown field "spec.replica"' in kubectl("create -f -", manifest | {"spec": {"replica": 1}}, status=1)
    kubectl("set image deploy/web web=web:2")
    kubectl("expose deploy web --type=NodePort")
    rows = [line.split() for line in kubectl("get all -l app=web -o wide --no-headers").splitlines() if line]
    assert [row[:2] for row in rows] == [["service/web", "NodePort"], ["deployment.apps/web", "0/3"]]
    assert "web:2" in kubectl("describe deploy web")
    assert "replicas\t<integer>" in kubectl("explain deployment.spec")
    kubectl("delete deploy,svc web")
    assert 'deployments.apps "web" not found' in kubectl("get deploy web", status=1)


def test_kubectl_uses_a_custom_resource(kubectl):
    kubectl("apply -f -", MATERIAL["definition"])
    kubectl("wait --for=condition=Established crd/widgets.sequences.example.com")
    widget = {"apiVersion": "sequences.example.com/v1", "kind": "Widget", "spec": {"color": "red"}} | named("a")
    kubectl("apply -f -", widget)
    assert "Unsupported value" in kubectl("apply -f -", widget | {"spec": {"color": "green"}}, status=1)
    assert kubectl("get widgets").split() == ["NAME", "COLOR", "PORT", "a", "red"]
    assert "color\t<string>" in kubectl("explain widget.spec")


def test_kubectl_drains_a_node_and_asks_about_rights(kubectl, api):
    api.must("POST", "/api/v1/nodes", named("node"))
    api.must("POST", "/api/v1/namespaces/default/pods", pod("a", nodeName="node", terminationGracePeriodSeconds=0))
    assert "pod/a evicted" in kubectl("drain node --force")
    assert "SchedulingDisabled" in kubectl("get nodes")
    assert kubectl("auth can-i delete pods --as someone", status=1) == "no\n"
    assert json.loads(kubectl("auth whoami --as someone -o json"))["status"]["userInfo"]["username"] == "someone"


def complete_the_hook(api, watch):
    name = next(watch)["object"]["metadata"]["name"]
    time = "2025-01-01T00:00:00Z"
    conditions = [{"type": sort, "status": "True"} for sort in ("SuccessCriteriaMet", "Complete")]
    status = {"startTime": time, "completionTime": time, "succeeded": 1, "conditions": conditions}
    api.must("PATCH", f"{JOBS}/{name}/status", {"status": status}, {"Content-Type": MERGE_PATCH})


def test_helm_installs_upgrades_rolls_back_and_uninstalls(api, tmp_path):
    helm = program("helm", api, tmp_path)
    chart = shutil.copytree(Path(__file__).with_name("chart"), tmp_path / "chart")
    watch = api.watch(f"{JOBS}?watch=1")
    with ThreadPoolExecutor() as pool:
        installing = pool.submit(helm, f"install shop {chart}")
        complete_the_hook(api, watch)
        assert "STATUS: deployed" in installing.result()
    assert names(api.must("GET", JOBS)) == []
    assert "spec.replicas" in helm(f"upgrade shop {chart} --set replicas=-1", status=1)
    helm(f"upgrade shop {chart} --set replicas=3")
    assert api.must("GET", f"{DEPLOYMENTS}/shop")["spec"]["replicas"] == 3
    helm("rollback shop 1")
    assert api.must("GET", f"{DEPLOYMENTS}/shop")["spec"]["replicas"] == 1
    helm("uninstall shop")
    assert names(api.must("GET", DEPLOYMENTS)) == []
