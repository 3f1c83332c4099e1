"""Server-side apply: against validating the same object, against structured-merge-diff, and on longer lists."""

import json
import subprocess
from pathlib import Path
from typing import Any

Object = dict[str, Any]


def deployment(image: str, variables: int = 6, debug: bool = False) -> Object:
    labels = {"app.kubernetes.io/name": "shop", "app.kubernetes.io/instance": "shop-eu"}
    probe = {"httpGet": {"path": "/healthz", "port": "http"}, "periodSeconds": 10}
    names = [f"SETTING_{number}" for number in range(variables)] + ["DEBUG"] * debug
    container = {
        "name": "app",
        "image": image,
        "args": ["--listen=:8080", "--config=/etc/shop/config.yaml"],
        "ports": [{"name": "http", "containerPort": 8080}, {"name": "metrics", "containerPort": 9090}],
        "env": [{"name": name, "value": "on"} for name in names],
        "resources": {"requests": {"cpu": "100m", "memory": "128Mi"}, "limits": {"memory": "256Mi"}},
        "livenessProbe": probe,
        "readinessProbe": probe,
        "securityContext": {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}},
        "volumeMounts": [{"name": "config", "mountPath": "/etc/shop"}, {"name": "tmp", "mountPath": "/tmp"}],
    }
    pod = {
        "serviceAccountName": "shop",
        "securityContext": {"runAsNonRoot": True},
        "containers": [container],
        "volumes": [{"name": "config", "configMap": {"name": "shop"}}, {"name": "tmp", "emptyDir": {}}],
    }
    return {
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": "shop", "namespace": "shop", "labels": labels},
        "spec": {
            "replicas": 3,
            "selector": {"matchLabels": labels},
            "template": {"metadata": {"labels": labels}, "spec": pod},
        },
    }


def as_live(build: Path, manifest: Object) -> Object:
    """As Helm applied it, and as its controller then wrote to it."""
    command = [str(build / "bin/kubelith"), "dry-run", "--kubernetes-version=1.34", "--output=jsonl", "-"]
    command += ["--method=server-side", "--field-manager=helm"]
    live: Object = json.loads(subprocess.check_output(command, input=json.dumps(manifest).encode()))
    counts = {"observedGeneration": 1, "replicas": 3, "updatedReplicas": 3, "readyReplicas": 3, "availableReplicas": 3}
    live["status"] = counts
    live["metadata"] |= {"uid": "6f1c2a52-8d1e-4b0a-9a51-0c2f7f3b9e11", "resourceVersion": "7"}
    live["metadata"]["annotations"] = {"deployment.kubernetes.io/revision": "1"}
    fields = {
        "f:metadata": {"f:annotations": {".": {}, "f:deployment.kubernetes.io/revision": {}}},
        "f:status": {f"f:{name}": {} for name in sorted(counts)},
    }
    controller = {"manager": "kube-controller-manager", "operation": "Update", "subresource": "status"}
    live["metadata"]["managedFields"].append(live["metadata"]["managedFields"][0] | controller | {"fieldsV1": fields})
    return live


def ours(build: Path, live: Object, manifest: Object, repeats: int) -> dict[str, float]:
    text = "".join(json.dumps(each, separators=(",", ":")) + "\n" for each in (live, manifest))
    seconds: dict[str, float] = json.loads(
        subprocess.check_output([build / "bin/bench_apply", str(repeats)], input=text.encode())
    )
    return seconds


def theirs(peer: Path, live: Object, manifest: Object) -> float:
    request = json.dumps({"op": "server-side", "object": live, "other": manifest, "manager": "helm", "repeats": 200})
    answers = subprocess.check_output([peer], input=(request + "\n").encode() * 5).splitlines()
    return min(float(json.loads(answer)["seconds"]) for answer in answers)


def main(build: Path, root: Path) -> None:
    peer = build / "bin/mergepeer"
    subprocess.run(["go", "-C", root / "go/k8s/integration", "build", "-o", peer, "./mergepeer"], check=True)
    manifest = deployment("shop:2")
    for title, before in (
        ("a new image", deployment("shop:1")),
        ("a variable removed", deployment("shop:1", debug=True)),
    ):
        live = as_live(build, before)
        took, peer_took = ours(build, live, manifest, 300), theirs(peer, live, manifest)
        print(f"server-side apply of a Deployment, {title}")
        for name in ("", " with reading"):
            applying, validating = took[f"apply{name}"], took[f"validate{name}"]
            print(f"  apply{name:14} {applying * 1e6:7.1f} us, {applying / validating:4.1f}x validating it")
        print(f"  structured-merge-diff {peer_took * 1e6:5.0f} us, {peer_took / took['apply']:4.0f}x our apply")

    print("a keyed list, with an item removed")
    shorter = 0.0
    for variables in (200, 2000, 20_000):
        live = as_live(build, deployment("shop:1", variables, debug=True))
        seconds = ours(build, live, deployment("shop:2", variables), 20_000 // variables)["apply"]
        print(f"  {variables:6,} items {seconds * 1e3:8.2f} ms" + (f", {seconds / shorter:4.1f}x" if shorter else ""))
        shorter = seconds
