"""What counts as known of a cluster, how the objects of one run add up, and what becomes of a broken export."""

import json

import pytest

from tests.admission.chance import bound_policy
from tests.admission.objects import ENFORCE, claim, command, exported, lines, make, none_of, pod, quota, service

NEEDS_ACCOUNT = pod(serviceAccountName="builder")
CREATE = ["--method", "create"]


def rules(results, findings="errors"):
    return [[finding["rule"] for finding in result[findings]] for result in results]


@pytest.mark.parametrize(
    ("cluster", "is_absent"),
    [
        ([], False),
        ([make("ServiceAccount", "other")], False),
        ([exported(make("ServiceAccount", "other", {"namespace": "elsewhere"}))], False),
        ([{"apiVersion": "v1", "kind": "List", "items": []}], False),
        ([exported(make("ServiceAccount", "other"))], True),
        ([none_of("ServiceAccount")], True),
    ],
)
def test_only_an_export_shows_that_something_is_absent(send, cluster, is_absent):
    assert rules(send(cluster, NEEDS_ACCOUNT, pod(name="plain"))) == [["service-account-missing"] * is_absent, []]


def test_a_skipped_check_is_named_when_asked():
    done = command("validate", [NEEDS_ACCOUNT], "--admission", "--output", "text", "-v")
    assert 'ServiceAccount "builder" exists' in done.stdout


def test_state_among_the_inputs_counts_wherever_it_stands(send):
    space = make("Namespace", "shop", {"labels": {ENFORCE: "baseline"}})
    sent = [pod(metadata={"namespace": "shop"}, hostPID=True), NEEDS_ACCOUNT, make("ServiceAccount", "builder"), space]
    assert rules(send([none_of("Namespace"), none_of("ServiceAccount")], *sent)) == [
        ["pod-security-host-namespace"],
        [],
        [],
        [],
    ]


@pytest.mark.parametrize(
    ("method", "is_kept"), [("apply", True), ("server-side", True), ("replace", False), ("create", True)]
)
def test_a_namespace_among_the_inputs_keeps_the_labels_that_it_would(send, method, is_kept):
    cluster = [exported(make("Namespace", "default", {"labels": {ENFORCE: "baseline"}}))]
    results = send(cluster, pod(hostPID=True), make("Namespace", "default"), flags=["--method", method])
    assert rules(results)[0] == ["pod-security-host-namespace"] * is_kept


def test_the_parameters_of_a_policy_may_be_inputs_of_any_kind(send):
    policy, binding = bound_policy("few", "default", "pods", "object.metadata.name != params.data.banned")
    policy["spec"]["paramKind"] = {"apiVersion": "v1", "kind": "ConfigMap"}
    binding["spec"]["paramRef"] = {"name": "it", "parameterNotFoundAction": "Deny"}
    sent = [
        pod(name="a"),
        pod(name="b"),
        make("ConfigMap", data={"banned": "b"}),
        make("Namespace", "default"),
        policy,
        binding,
    ]
    assert [result["valid"] for result in send([], *sent)] == [True, False, True, True, True, True]


def test_a_raised_quota_keeps_the_clusters_count(send):
    results = send([quota({"pods": "2"}, {"pods": "2"})], pod(name="a"), pod(name="b"), quota({"pods": "3"}))
    assert rules(results) == [[], ["quota-exceeded"], []]


def test_a_class_of_the_run_is_newer_than_the_clusters(send):
    def default(name, **metadata):
        return make(
            "StorageClass",
            name,
            {"annotations": {"storageclass.kubernetes.io/is-default-class": "true"}, **metadata},
            provisioner="a.example/b",
        )

    stored = send(
        [exported(default("a", creationTimestamp="2030-01-01T00:00:00Z"))], claim(), default("b"), verb="dry-run"
    )
    assert stored[0]["spec"]["storageClassName"] == "b"


def test_two_objects_of_one_name(send):
    sent = [make("ConfigMap"), make("Secret"), make("ConfigMap", metadata={"namespace": "other"}), make("ConfigMap")]
    assert rules(send([], *sent)) == [[], [], [], ["name-taken"]]
    applied = send([quota({"configmaps": "1"})], *sent)
    assert (rules(applied), rules(applied, "warnings")) == ([[]] * 4, [[], [], [], ["advice-sent-twice"]])


def test_ports_addresses_and_the_default_priority_go_to_the_first(send):
    sent = [
        service(30080, name="a"),
        service(30080, name="b"),
        service(name="c", clusterIP="10.0.0.5"),
        service(name="d", clusterIP="10.0.0.5"),
    ]
    sent += [make("PriorityClass", name, value=1, globalDefault=True) for name in "ab"]
    assert rules(send([], *sent)) == [
        [],
        ["allocation-taken"],
        [],
        ["allocation-taken"],
        [],
        ["priority-default-taken"],
    ]


def test_a_port_can_move_to_another_service(send):
    cluster = [exported(service(30080, name="a"))]
    assert rules(send(cluster, service(30081, name="a"), service(30080, name="b"))) == [[], []]
    assert rules(send(cluster, service(None, name="a"), service(30080, name="b"))) == [[], ["allocation-taken"]]


def test_a_refused_object_takes_nothing(send):
    assert rules(send([quota({"pods": "1"})], pod(name="a", dnsPolicy="x"), pod(name="b"))) == [["allowed-values"], []]


@pytest.mark.parametrize("jobs", ["1", "4"])
def test_the_order_of_the_input_decides_on_any_number_of_threads(send, jobs):
    results = send(
        [quota({"pods": "2500"})], *(pod(name=f"p{i}") for i in range(3000)), flags=[*CREATE, "--jobs", jobs]
    )
    assert [result["valid"] for result in results] == [True] * 2500 + [False] * 500


def misspelt_policy():
    policy, _ = bound_policy("it", "default", "pods", "false")
    return json.loads(json.dumps(policy).replace("matchConstraints", "matchConstrains"))


@pytest.mark.parametrize(
    "broken",
    [
        json.dumps(quota({"cpu": "2 cores"})),
        json.dumps(quota({"cpu": "2 cores"}, {})),
        json.dumps(quota({"pods": "1"}) | {"kind": "ResourceQouta"}),
        json.dumps(make("LimitRange", spec={"limit": []})),
        json.dumps(misspelt_policy()),
        json.dumps(exported(make("Namespace", ""))),
        json.dumps(exported(misspelt_policy())),
        json.dumps(next(bound_policy("it", "default", "pods", "1 +"))),
        json.dumps({"metadata": {"name": "no-kind"}}),
        json.dumps(exported(pod()))[:-5],
    ],
)
def test_a_broken_cluster_is_refused_at_its_line(tmp_path, broken):
    file = tmp_path / "cluster.jsonl"
    file.write_text(lines([make("Namespace", "a"), make("Namespace", "b")]) + broken)
    done = command("validate", [pod()], "--cluster", file)
    assert (done.returncode, done.stdout) == (2, "")
    assert f"{file}:3:" in done.stderr


def test_an_empty_export_is_named(tmp_path):
    (tmp_path / "cluster.jsonl").touch()
    assert "is empty" in command("validate", [pod()], "--cluster", tmp_path / "cluster.jsonl").stderr


def test_an_export_of_a_later_release_is_used_and_the_rest_is_named(tmp_path):
    file = tmp_path / "cluster.jsonl"
    full = quota({"pods": "1"}, {"pods": "1"})
    full["spec"]["burst"] = True
    file.write_text(lines([full]))
    done = command("validate", [pod()], "--cluster", file)
    assert done.returncode == 1
    assert f"{file}:1:" in done.stderr and "burst" in done.stderr
