"""The pods that a workload will make."""

import pytest

from tests.admission.chance import WORKLOADS, bound_policy
from tests.admission.objects import ENFORCE, ask, claim, command, container, exported, make, pod, quota, workload

BASELINE = make("Namespace", "default", {"labels": {ENFORCE: "baseline"}})
CRON_JOB = """apiVersion: batch/v1
kind: CronJob
metadata:
  name: report
spec:
  schedule: "@daily"
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: app
              image: app
              securityContext:
                privileged: true
"""


def sized(cpu):
    return pod(container(requests={"cpu": cpu}))


def refusals(results):
    return [[f"{finding['stage']} {finding['rule']}" for finding in result["pods"]] for result in results]


@pytest.mark.parametrize("kind", WORKLOADS)
def test_a_workload_is_valid_though_its_pods_are_refused(send, kind):
    good, bad = send([BASELINE], workload(kind, name="good"), workload(kind, pod(hostPID=True)))
    assert (bad["valid"], refusals([good, bad])) == (True, [[], ["PodSecurity pod-security-host-namespace"]])


def test_the_findings_are_at_the_templates_lines_and_set_the_exit_status():
    assert command("validate", CRON_JOB, "--pod-security", "baseline").returncode == 1
    (finding,) = ask("validate", CRON_JOB, "--pod-security", "baseline")[0]["pods"]
    assert (finding["field"], finding["line"]) == ("spec.containers[0].securityContext.privileged", 16)


@pytest.mark.parametrize(
    ("kind", "spec"), [("Deployment", {"replicas": 0}), ("Deployment", {"paused": True}), ("Job", {"suspend": True})]
)
def test_what_makes_no_pod_is_refused_none(send, kind, spec):
    assert refusals(send([BASELINE], workload(kind, pod(hostPID=True), **spec))) == [[]]


@pytest.mark.parametrize(
    ("kind", "resource", "test"),
    [
        (
            "Deployment",
            "pods",
            "'pod-template-hash' in object.metadata.labels && object.metadata.ownerReferences[0].kind == 'ReplicaSet'",
        ),
        (
            "Deployment",
            "replicasets",
            "request.userInfo.username == 'system:serviceaccount:kube-system:deployment-controller'",
        ),
        ("StatefulSet", "pods", "object.metadata.name == 'it-0' && object.spec.hostname == 'it-0'"),
        ("DaemonSet", "pods", "object.spec.tolerations.exists(t, t.key == 'node.kubernetes.io/disk-pressure')"),
        ("CronJob", "jobs", "object.metadata.name.matches('^it-[0-9]{8}$')"),
        ("CronJob", "pods", "object.metadata.labels['job-name'].startsWith('it-')"),
    ],
)
def test_policies_see_what_the_controller_sends(send, kind, resource, test):
    for expression, count in ((test, 0), (f"!({test})", 1)):
        (result,) = send([BASELINE, *bound_policy("it", "default", resource, expression)], workload(kind))
        assert [finding["stage"] for finding in result["pods"]] == ["ValidatingAdmissionPolicy"] * count


def test_the_replicas_of_all_workloads_add_up(send):
    sent = [workload("Deployment", sized("1"), name, replicas=count) for name, count in (("a", 3), ("b", 2), ("c", 1))]
    assert refusals(send([quota({"cpu": "4"})], *sent)) == [[], ["ResourceQuota quota-exceeded"], []]


@pytest.mark.parametrize(
    ("strategy", "cpu", "hard", "fits"),
    [
        ({"rollingUpdate": {"maxUnavailable": 0}}, "1", "4", False),
        ({"rollingUpdate": {"maxUnavailable": 0}}, "1", "5", True),
        ({"rollingUpdate": {"maxUnavailable": 0}}, "2", "8", False),
        ({"rollingUpdate": {"maxUnavailable": 0}}, "500m", "4500m", True),
        ({"rollingUpdate": {"maxUnavailable": "25%"}}, "1", "4", True),
        ({"rollingUpdate": {"maxUnavailable": "24%"}}, "1", "4", False),
        ({"type": "Recreate"}, "2", "8", True),
        ({"type": "Recreate"}, "2", "7", False),
    ],
)
def test_a_rollout_needs_room_for_its_least_surge(send, strategy, cpu, hard, fits):
    running = exported(workload("Deployment", sized("1"), replicas=4), status={"observedGeneration": 1, "replicas": 4})
    sent = workload("Deployment", pod(container("new", {"cpu": cpu})), replicas=4, strategy=strategy)
    (result,) = send([running, quota({"cpu": hard}, {"cpu": "4"})], sent, flags=["--method", "replace"])
    assert (result["valid"], not result["pods"]) == (True, fits)


def test_what_one_workload_gives_up_another_can_have(send):
    running = exported(workload("Deployment", replicas=4), status={"observedGeneration": 1, "replicas": 4})
    sent = [workload("Deployment", replicas=1), workload("Deployment", name="new", replicas=3)]
    assert refusals(send([running, quota({"pods": "4"}, {"pods": "4"})], *sent)) == [[], []]


def test_a_daemon_set_counts_the_nodes_that_take_it(send):
    nodes = [
        make("Node", "a"),
        make("Node", "b"),
        make("Node", "c", spec={"taints": [{"key": "gpu", "effect": "NoSchedule"}]}),
    ]
    assert refusals(send([*nodes, quota({"pods": "2"})], workload("DaemonSet"))) == [[]]
    assert refusals(send([*nodes, quota({"pods": "1"})], workload("DaemonSet"))) == [["ResourceQuota quota-exceeded"]]


def test_claims_count_unless_they_are_there(send):
    sent = workload(
        "StatefulSet", replicas=3, volumeClaimTemplates=[{"metadata": {"name": "data"}, "spec": claim()["spec"]}]
    )
    full = quota({"requests.storage": "3Gi"}, {"requests.storage": "1Gi"})
    assert refusals(send([full], sent)) == [["ResourceQuota quota-exceeded"]]
    assert refusals(send([full, exported(claim(name="data-it-0"))], sent)) == [[]]
    ephemeral = pod(volumes=[{"name": "scratch", "ephemeral": {"volumeClaimTemplate": {"spec": claim()["spec"]}}}])
    assert refusals(send([full], workload("Deployment", ephemeral, replicas=3))) == [["ResourceQuota quota-exceeded"]]


def test_a_huge_count_is_multiplied_at_once(send):
    (result,) = send([quota({"cpu": "1"})], workload("Deployment", sized("2"), replicas=2**31 - 1))
    assert "4294967294 more of cpu" in result["pods"][0]["message"]


@pytest.mark.parametrize(
    ("sent", "fields"),
    [
        (workload("StatefulSet", name="s" * 52), []),
        (workload("StatefulSet", name="s" * 56), ["metadata.labels"]),
        (workload("Deployment", pod({"name": "app", "image": "app "})), ["spec.containers[0].image"]),
    ],
)
def test_advice_needs_no_cluster(sent, fields):
    (result,) = ask("validate", [sent])
    assert (result["valid"], result["pods"]) == (True, [])
    assert [warning["field"] for warning in result["warnings"] if warning["rule"] == "advice-pods-refused"] == fields
