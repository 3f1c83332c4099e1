"""`kubelith drain` over many pods and budgets, and over a tenth as many, all in one namespace."""

import json
import resource
import subprocess
from collections.abc import Iterator
from pathlib import Path

PODS_PER_BUDGET = 30


def objects(budgets: int) -> Iterator[dict[str, object]]:
    spec = {"containers": [{"name": "app", "image": "app"}]}
    for app in (f"app-{number}" for number in range(budgets)):
        labels = {"tier": "web", "app": app}
        selector = {"matchLabels": labels}
        template = {"metadata": {"labels": labels}, "spec": spec}
        yield {
            "apiVersion": "policy/v1",
            "kind": "PodDisruptionBudget",
            "metadata": {"name": app},
            "spec": {"maxUnavailable": "10%", "selector": selector},
        }
        owner = {"apiVersion": "apps/v1", "kind": "ReplicaSet"}
        yield {
            **owner,
            "metadata": {"name": app, "uid": app},
            "spec": {"replicas": PODS_PER_BUDGET, "selector": selector, "template": template},
        }
        owners = [{**owner, "name": app, "uid": app, "controller": True}]
        for replica in range(PODS_PER_BUDGET):
            name = f"{app}-{replica}"
            yield {
                "apiVersion": "v1",
                "kind": "Pod",
                "metadata": {"name": name, "uid": name, "labels": labels, "ownerReferences": owners},
                "spec": {**spec, "nodeName": f"node-{replica}"},
                "status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]},
            }


def main(kubelith: Path) -> None:
    for budgets in (500, 5000):
        cluster = json.dumps({"apiVersion": "v1", "kind": "List", "items": list(objects(budgets))}).encode()
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        done = subprocess.run(
            [kubelith, "drain", "--output", "jsonl", "-"], input=cluster, stdout=subprocess.PIPE, check=False
        )
        seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        drained = len(json.loads(done.stdout)["drain"])
        print(f"  {budgets * PODS_PER_BUDGET:7,} pods, {budgets:5,} budgets: {seconds:5.2f} s of CPU, {drained:,} go")
