"""Each plugin's findings: their stage, rule and field. A case expects all that it gets."""

import base64
import subprocess

import pytest

from tests.admission.objects import (
    ENFORCE,
    ask,
    claim,
    container,
    exported,
    make,
    none_of,
    pod,
    quota,
    service,
    workload,
)
from tests.bindings.tools import KUBELITH
from tests.sequences.client import serving

FIRST = "spec.containers[0]"
CONTEXT = f"{FIRST}.securityContext"
STRICT = {
    "allowPrivilegeEscalation": False,
    "capabilities": {"drop": ["ALL"]},
    "runAsNonRoot": True,
    "seccompProfile": {"type": "RuntimeDefault"},
}
BOUND = exported(claim(storageClassName="slow", volumeName="disk"), status={"phase": "Bound"})
SERVICE_RANGE = exported(make("ServiceCIDR", "kubernetes", spec={"cidrs": ["10.96.0.0/12"]}))
SANDBOX = make(
    "RuntimeClass",
    "sandbox",
    handler="runsc",
    overhead={"podFixed": {"cpu": "1"}},
    scheduling={"nodeSelector": {"runtime": "runsc"}},
)
GUARDED = make("ServiceAccount", "default", {"annotations": {"kubernetes.io/enforce-mountable-secrets": "true"}})


def level(name):
    return make("Namespace", "default", {"labels": {ENFORCE: name}})


def secured(**context):
    return pod(container(securityContext=context))


def limits(kind="Container", **bounds):
    return make("LimitRange", spec={"limits": [{"type": kind, **bounds}]})


def summary(findings):
    return [f"{finding['stage']} {finding['rule']} {finding['field']}" for finding in findings]


REFUSALS = [
    (
        [exported(make("Namespace", "shop"))],
        pod(metadata={"namespace": "shpo"}),
        "NamespaceLifecycle namespace-missing metadata.namespace",
    ),
    (
        [exported(make("Namespace", "shop"), status={"phase": "Terminating"})],
        pod(metadata={"namespace": "shop"}),
        "NamespaceLifecycle namespace-terminating metadata.namespace",
    ),
    ([limits("Pod", max={"cpu": "1"})], pod(), "LimitRanger limit-range-unset spec.containers"),
    (
        [limits(min={"cpu": "1"})],
        pod(container(requests={"cpu": "999m"})),
        f"LimitRanger limit-range-minimum {FIRST}.resources.requests[cpu]",
    ),
    (
        [limits("PersistentVolumeClaim", max={"storage": "1G"})],
        claim("1Gi"),
        "LimitRanger limit-range-maximum spec.resources.requests[storage]",
    ),
    (
        [limits(maxLimitRequestRatio={"cpu": "2"})],
        pod(container(requests={"cpu": "1"}, limits={"cpu": "2001m"})),
        f"LimitRanger limit-range-ratio {FIRST}.resources.limits[cpu]",
    ),
    (
        [none_of("ServiceAccount")],
        pod(serviceAccountName="builder"),
        "ServiceAccount service-account-missing spec.serviceAccountName",
    ),
    (
        [GUARDED],
        pod(imagePullSecrets=[{"name": "key"}]),
        "ServiceAccount secret-not-mountable spec.imagePullSecrets[0].name",
    ),
    (
        [],
        pod(metadata={"annotations": {"kubernetes.io/config.mirror": "x"}}, nodeName="a", serviceAccountName="b"),
        "ServiceAccount mirror-pod-reference spec.serviceAccountName",
    ),
    (
        [none_of("PriorityClass")],
        pod(priorityClassName="high"),
        "Priority priority-class-missing spec.priorityClassName",
    ),
    ([], pod(priorityClassName="system-node-critical", priority=1), "Priority priority-not-of-class spec.priority"),
    (
        [make("PriorityClass", "low", value=1, globalDefault=True)],
        make("PriorityClass", value=2, globalDefault=True),
        "Priority priority-default-taken globalDefault",
    ),
    (
        [none_of("RuntimeClass")],
        pod(runtimeClassName="sandbox"),
        "RuntimeClass runtime-class-missing spec.runtimeClassName",
    ),
    (
        [SANDBOX],
        pod(runtimeClassName="sandbox", overhead={"cpu": "2"}),
        "RuntimeClass runtime-class-overhead spec.overhead",
    ),
    (
        [SANDBOX],
        pod(runtimeClassName="sandbox", nodeSelector={"runtime": "runc"}),
        "RuntimeClass runtime-class-selector spec.nodeSelector[runtime]",
    ),
    (
        [BOUND, make("StorageClass", "slow", provisioner="a.example/b")],
        claim("2Gi"),
        "PersistentVolumeClaimResize claim-cannot-grow spec.resources.requests[storage]",
    ),
    ([], level("strict"), f"PodSecurity pod-security-label metadata.labels[{ENFORCE}]"),
    ([level("baseline")], pod(hostPID=True), "PodSecurity pod-security-host-namespace spec.hostPID"),
    (
        [level("baseline")],
        pod(container(ports=[{"containerPort": 80, "hostPort": 80}])),
        f"PodSecurity pod-security-host-port {FIRST}.ports[0].hostPort",
    ),
    (
        [level("baseline")],
        pod(container(livenessProbe={"tcpSocket": {"port": 80, "host": "a"}})),
        f"PodSecurity pod-security-probe-host {FIRST}.livenessProbe.tcpSocket.host",
    ),
    (
        [level("baseline")],
        pod(volumes=[{"name": "a", "hostPath": {"path": "/"}}]),
        "PodSecurity pod-security-volume spec.volumes[0].hostPath",
    ),
    ([level("baseline")], secured(privileged=True), f"PodSecurity pod-security-privileged {CONTEXT}.privileged"),
    (
        [level("baseline")],
        secured(capabilities={"add": ["KILL", "NET_RAW"]}),
        f"PodSecurity pod-security-capability {CONTEXT}.capabilities.add[1]",
    ),
    (
        [level("baseline")],
        secured(seccompProfile={"type": "Unconfined"}),
        f"PodSecurity pod-security-seccomp {CONTEXT}.seccompProfile.type",
    ),
    (
        [level("baseline")],
        secured(appArmorProfile={"type": "Unconfined"}),
        f"PodSecurity pod-security-app-armor {CONTEXT}.appArmorProfile.type",
    ),
    (
        [level("baseline")],
        secured(seLinuxOptions={"user": "root"}),
        f"PodSecurity pod-security-se-linux {CONTEXT}.seLinuxOptions.user",
    ),
    (
        [level("baseline")],
        pod(container(securityContext={"procMount": "Unmasked"}), hostUsers=False),
        f"PodSecurity pod-security-proc-mount {CONTEXT}.procMount",
    ),
    (
        [level("baseline")],
        pod(securityContext={"sysctls": [{"name": "kernel.msgmax", "value": "1"}]}),
        "PodSecurity pod-security-sysctl spec.securityContext.sysctls[0].name",
    ),
    (
        [level("restricted")],
        secured(**STRICT | {"allowPrivilegeEscalation": None}),
        f"PodSecurity pod-security-escalation {CONTEXT}.allowPrivilegeEscalation",
    ),
    ([level("restricted")], secured(**STRICT, runAsUser=0), f"PodSecurity pod-security-root {CONTEXT}.runAsUser"),
    (
        [quota({"cpu": "2"}, {"cpu": "1500m"})],
        pod(container(requests={"cpu": "1"})),
        f"ResourceQuota quota-exceeded {FIRST}.resources.requests[cpu]",
    ),
    ([quota({"pods": "1"}), exported(pod(name="other"))], pod(), "ResourceQuota quota-exceeded metadata.name"),
    ([quota({"limits.memory": "1Gi"})], pod(), f"ResourceQuota quota-needs-resource {FIRST}.resources.limits"),
    ([quota({"secrets": "1"}, {})], make("Secret"), "ResourceQuota quota-not-counted metadata.name"),
    (
        [level("baseline")],
        make(
            "ResourceClaim",
            spec={"devices": {"requests": [{"name": "a", "exactly": {"deviceClassName": "gpu", "adminAccess": True}}]}},
        ),
        "validation admin-access-not-allowed spec.devices.requests[0].adminAccess",
    ),
    ([], service(8080), "allocation allocation-out-of-range spec.ports[0].nodePort"),
    ([SERVICE_RANGE], service(clusterIP="10.0.0.1"), "allocation allocation-out-of-range spec.clusterIPs"),
    ([service(30080, name="other")], service(30080), "allocation allocation-taken spec.ports[0].nodePort"),
    (
        [SERVICE_RANGE],
        service(ipFamilyPolicy="RequireDualStack"),
        "allocation service-family-unavailable spec.ipFamilyPolicy",
    ),
]


@pytest.mark.parametrize(("cluster", "sent", "expected"), REFUSALS, ids=[case[2].split()[1] for case in REFUSALS])
def test_refusals(send, cluster, sent, expected):
    assert summary(send(cluster, sent)[0]["errors"]) == [expected]


def test_the_controls_of_1_38(send):
    sent = pod(
        container(hostCgroupNamespace=True, securityContext=STRICT | {"cgroupOptions": {"mountMode": "Writable"}})
    )
    (result,) = send([level("restricted")], sent, release="1.38", flags=["--feature-gates", "AllAlpha=true"])
    assert summary(error for error in result["errors"] if error["stage"] == "PodSecurity") == [
        f"PodSecurity pod-security-host-namespace {FIRST}.hostCgroupNamespace",
        f"PodSecurity pod-security-cgroups {CONTEXT}.cgroupOptions.mountMode",
    ]


def test_every_refusal_is_reported_in_the_servers_order(send):
    cluster = [
        level("baseline"),
        none_of("ServiceAccount"),
        none_of("PriorityClass"),
        limits(min={"cpu": "1"}),
        quota({"pods": "0"}),
    ]
    sent = pod(
        container(requests={"cpu": "1m"}), serviceAccountName="a", priorityClassName="b", hostPID=True, dnsPolicy="c"
    )
    stages = [error["stage"] for error in send(cluster, sent)[0]["errors"]]
    assert stages == ["ServiceAccount", "Priority", "validation", "LimitRanger", "PodSecurity", "ResourceQuota"]


def test_a_raised_level_warns_of_the_pods_that_run(send):
    (result,) = send([exported(level("privileged")), exported(pod(hostPID=True))], level("baseline"))
    assert (result["valid"], summary(result["warnings"])) == (
        True,
        [f"PodSecurity pod-security-running-pods metadata.labels[{ENFORCE}]"],
    )


def test_a_label_wins_over_the_default_level(send):
    flags = ["--pod-security", "baseline"]
    results = send(
        [level("privileged")], pod(hostPID=True), pod(hostPID=True, metadata={"namespace": "other"}), flags=flags
    )
    assert [result["valid"] for result in results] == [True, False]


def test_the_ranges_follow_the_flags(send):
    flags = ["--service-node-port-range", "8000-8999", "--service-cluster-ip-range", "10.0.0.0/24,fd00::/112"]
    sent = [
        service(8080),
        service(30080, name="b"),
        service(name="c", clusterIP="fd00::5"),
        service(name="d", clusterIP="10.0.0.255"),
    ]
    assert [result["valid"] for result in send([], *sent, flags=flags)] == [True, False, True, False]


def test_a_pod_takes_the_topology_of_its_node(send):
    node = make("Node", "a", {"labels": {"topology.kubernetes.io/zone": "north", "disk": "ssd"}})
    (stored,) = send([node], pod(nodeName="a"), verb="dry-run", release="1.35")
    assert stored["metadata"]["labels"] == {"topology.kubernetes.io/zone": "north"}


def test_without_the_flags_nothing_is_admitted():
    results = ask(
        "validate", [level("restricted"), quota({"pods": "0"}), pod(), pod(), workload("Deployment"), service(80)]
    )
    assert all(result["valid"] and not result["pods"] for result in results)


def signing_request(subject, folder):
    words = ["openssl", "req", "-new", "-newkey", "ed25519", "-nodes", "-keyout", folder / "key", "-subj", subject]
    request = base64.b64encode(subprocess.run(words, capture_output=True, check=True).stdout).decode()
    return make(
        "CertificateSigningRequest",
        spec={"request": request, "signerName": "kubernetes.io/kube-apiserver-client", "usages": ["client auth"]},
    )


def test_no_certificate_for_the_masters(send, tmp_path):
    assert send([], signing_request("/O=staff/CN=system:masters", tmp_path))[0]["valid"]
    errors = send([], signing_request("/O=staff/O=system:masters/CN=a", tmp_path))[0]["errors"]
    assert summary(errors) == ["CertificateSubjectRestriction certificate-for-masters spec.request"]


@pytest.mark.parametrize(
    ("signer", "expected"),
    [("kubernetes.io/*", []), ("example.com/*", ["CertificateApproval signer-not-allowed spec.signerName"])],
)
def test_an_approval_needs_a_right_over_the_signer(send, tmp_path, signer, expected):
    group = {"apiGroups": ["certificates.k8s.io"]}
    rules = [
        group | {"resources": ["certificatesigningrequests/approval"], "verbs": ["update"]},
        group | {"resources": ["signers"], "verbs": ["approve"], "resourceNames": [signer]},
    ]
    binding = make(
        "ClusterRoleBinding", roleRef={"kind": "ClusterRole", "name": "it"}, subjects=[{"kind": "User", "name": "ann"}]
    )
    cluster = [exported(obj) for obj in (make("ClusterRole", rules=rules), binding, signing_request("/CN=a", tmp_path))]
    approved = cluster[-1] | {"status": {"conditions": [{"type": "Approved", "status": "True"}]}}
    assert summary(send(cluster, approved, flags=["--as", "ann", "--subresource", "approval"])[0]["errors"]) == expected


def test_a_server_keeps_its_permanent_namespaces():
    """Only a server deletes, and it gives the message of namespace-permanent without the id."""
    with serving(KUBELITH) as (client, _):
        replies = [client.send("DELETE", f"/api/v1/namespaces/{name}") for name in ("kube-public", "kube-node-lease")]
    assert [reply.code for reply in replies] == [403, 200]
    assert "can never be deleted" in replies[0].body["message"]
