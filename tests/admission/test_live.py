"""Short runs of the campaigns of `python -m tests.admission`, and `kubelith export`, against live servers."""

import base64
import json
import os
import subprocess

import pytest

from tests.admission import requests, rollouts
from tests.admission.chance import WORKLOADS, Chance
from tests.admission.live import Live, admitting_plane, placed
from tests.admission.objects import ENFORCE, ask, make, pod
from tests.bindings.tools import KUBELITH
from tests.histories.live import kubectl_program

VALUE = "s3cr3t-value"
SECRET = make(
    "Secret", "token", {"annotations": {"example.com/copy": VALUE}}, immutable=True, stringData={"key": VALUE}
)


def test_random_requests(plane, tmp_path):
    answers, differences = requests.campaign(Live(plane), Chance(1), 300, tmp_path, for_each_cluster=100)
    assert differences == []
    assert len(answers) >= 8


@pytest.mark.usefixtures("plane")
def test_random_workloads_under_real_controllers(tmp_path):
    kinds = [kind for kind in WORKLOADS if kind != "CronJob"]
    with admitting_plane(with_controllers=True) as folder:
        answers, differences = rollouts.campaign(Live(folder), Chance(1), 20, tmp_path, kinds, patience=10)
    assert differences == []
    assert len(answers) == 2


@pytest.fixture(scope="module")
def shop(plane):
    live = Live(plane)
    live.create(make("Namespace", "shop", {"labels": {ENFORCE: "baseline"}}))
    rules = [{"apiGroups": [""], "resources": ["configmaps", "namespaces"], "verbs": ["get", "list"]}]
    binding = make("RoleBinding", roleRef={"kind": "Role", "name": "it"}, subjects=[{"kind": "User", "name": "reader"}])
    # More than fit on one page.
    many = [make("ConfigMap", f"c{number}") for number in range(501)]
    for obj in (make("ServiceAccount", "default"), SECRET, make("Role", rules=rules), binding, *many):
        assert live.create(placed(obj, "shop"))
    return plane


def export(kubeconfig, *flags):
    programs = kubectl_program().parent
    environment = os.environ | {"KUBECONFIG": str(kubeconfig), "PATH": f"{programs}:{os.environ['PATH']}"}
    return subprocess.run([KUBELITH, "export", *flags], env=environment, capture_output=True, text=True, check=False)


def test_an_export_gives_the_clusters_answers_and_no_secret(shop, tmp_path):
    done = export(shop / "kubeconfig")
    assert (done.returncode, done.stderr) == (0, "")
    assert VALUE not in done.stdout and base64.b64encode(VALUE.encode()).decode() not in done.stdout
    objects = [json.loads(line) for line in done.stdout.splitlines()]
    assert sum(obj["kind"] == "ConfigMap" and obj["metadata"]["namespace"] == "shop" for obj in objects) == 501
    assert {"apiVersion": "batch/v1", "kind": "CronJobList", "items": []} in objects

    (tmp_path / "cluster.jsonl").write_text(done.stdout)
    sent = [SECRET, pod(name="a"), pod(name="b", hostPID=True), pod(name="c", runtimeClassName="absent")]
    results = ask("validate", sent, "--cluster", tmp_path / "cluster.jsonl", "-n", "shop")
    assert [[error["stage"] for error in result["errors"]] for result in results] == [
        [],
        [],
        ["PodSecurity"],
        ["RuntimeClass"],
    ]


def test_an_export_names_what_the_user_may_not_list(shop, tmp_path):
    kubeconfig = tmp_path / "kubeconfig"
    kubeconfig.write_text((shop / "kubeconfig").read_text().replace("user: {token:", "user: {as: reader, token:"))
    done = export(kubeconfig, "-n", "shop")
    assert done.returncode == 0
    assert {json.loads(line)["kind"] for line in done.stdout.splitlines()} == {"Namespace", "ConfigMap"}
    assert " secrets," in done.stderr and "resourcequotas" in done.stderr and "configmaps" not in done.stderr


def test_an_export_without_kubectl_says_so(tmp_path):
    done = subprocess.run(
        [KUBELITH, "export"], env={"PATH": str(tmp_path)}, capture_output=True, text=True, check=False
    )
    assert (done.returncode, done.stdout) == (2, "")
    assert "cannot run kubectl" in done.stderr
