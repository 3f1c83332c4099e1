"""Short ways to write objects, and to ask the command about them."""

import json
import re
import subprocess

from tests.bindings.tools import KUBELITH

ENFORCE = "pod-security.kubernetes.io/enforce"
API_VERSIONS = {
    kind: version
    for version, kinds in {
        "apps/v1": "Deployment ReplicaSet StatefulSet DaemonSet",
        "batch/v1": "Job CronJob",
        "networking.k8s.io/v1": "Ingress IngressClass ServiceCIDR",
        "node.k8s.io/v1": "RuntimeClass",
        "scheduling.k8s.io/v1": "PriorityClass",
        "storage.k8s.io/v1": "StorageClass VolumeAttributesClass",
        "resource.k8s.io/v1": "ResourceClaim",
        "certificates.k8s.io/v1": "CertificateSigningRequest",
        "rbac.authorization.k8s.io/v1": "Role RoleBinding ClusterRole ClusterRoleBinding",
        "admissionregistration.k8s.io/v1": "ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding",
    }.items()
    for kind in kinds.split()
}


def make(kind, name="it", metadata=None, **members):
    return {
        "apiVersion": API_VERSIONS.get(kind, "v1"),
        "kind": kind,
        "metadata": {"name": name, **(metadata or {})},
        **members,
    }


def exported(obj, **members):
    return (
        obj
        | {"metadata": {"uid": f"uid-of-{obj['metadata']['name']}", "resourceVersion": "1"} | obj["metadata"]}
        | members
    )


def none_of(kind):
    return {"apiVersion": API_VERSIONS.get(kind, "v1"), "kind": f"{kind}List", "items": []}


def container(name="app", requests=None, limits=None, **members):
    resources = {side: amounts for side, amounts in (("requests", requests), ("limits", limits)) if amounts}
    return {
        "name": name,
        "image": "registry.example/app:1",
        **({"resources": resources} if resources else {}),
        **members,
    }


def pod(*containers, name="it", metadata=None, **spec):
    return make("Pod", name, metadata, spec={"containers": list(containers) or [container()], **spec})


def workload(kind, of_pod=None, name="it", **spec):
    """A workload whose template is that pod."""
    of_pod = of_pod or pod()
    labels = {"app": "it"}
    metadata = {key: value for key, value in of_pod["metadata"].items() if key in ("labels", "annotations")}
    template = {"metadata": metadata | {"labels": metadata.get("labels", {}) | labels}, "spec": of_pod["spec"]}
    if kind in ("Job", "CronJob"):
        spec["template"] = template | {"spec": template["spec"] | {"restartPolicy": "Never"}}
        return make(
            kind, name, spec=spec if kind == "Job" else {"schedule": "* * * * *", "jobTemplate": {"spec": spec}}
        )
    selector = labels if kind == "ReplicationController" else {"matchLabels": labels}
    return make(kind, name, spec={"selector": selector, "template": template, **spec})


def claim(size="1Gi", name="it", **spec):
    return make(
        "PersistentVolumeClaim",
        name,
        spec={"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": size}}, **spec},
    )


def service(*node_ports, name="it", **spec):
    ports = [
        {"name": f"p{i}", "port": 80 + i, **({"nodePort": port} if port else {})}
        for i, port in enumerate(node_ports or [None])
    ]
    return make("Service", name, spec={"type": "NodePort" if node_ports else "ClusterIP", "ports": ports, **spec})


def quota(hard, used=None, name="team", **spec):
    """With `used`, as it is exported."""
    obj = make("ResourceQuota", name, spec={"hard": hard, **spec})
    return obj if used is None else exported(obj, status={"hard": hard, "used": used})


def lines(objects):
    return "".join(json.dumps(obj) + "\n" for obj in objects)


def command(verb, objects, *flags, release="1.34"):
    words = [KUBELITH, verb, "--kubernetes-version", release, "--output", "jsonl", *flags, "-"]
    text = objects if isinstance(objects, str) else lines(objects)
    return subprocess.run(words, input=text, capture_output=True, encoding="utf-8", timeout=600, check=False)


def ask(verb, objects, *flags, release="1.34"):
    """What the command prints, a value for each line."""
    done = command(verb, objects, *flags, release=release)
    assert done.returncode in (0, 1), done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def comparable(stored):
    """Without what a server chooses freely."""
    text = re.sub(r"kube-api-access-\w{5}", "kube-api-access-xxxxx", json.dumps(stored))
    obj = json.loads(re.sub(r'(controller-uid": ")[^"]*', r"\1", text))
    obj.pop("status", None)
    for key in ("uid", "resourceVersion", "generation", "creationTimestamp", "managedFields"):
        obj["metadata"].pop(key, None)
    if obj["kind"] == "Service":
        for key in ("healthCheckNodePort", "clusterIP", "clusterIPs"):
            obj["spec"].pop(key, None)
        for port in obj["spec"].get("ports") or []:
            port.pop("nodePort", None)
    return obj
