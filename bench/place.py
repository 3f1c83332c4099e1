"""`kubelith place` over many nodes and pods, and over a hundredth as many pairs."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path


def objects(nodes: int, pods: int) -> Iterator[dict[str, object]]:
    for number in range(nodes):
        yield {
            "apiVersion": "v1",
            "kind": "Node",
            "metadata": {"name": f"node-{number}", "labels": {"zone": f"zone-{number % 3}"}},
            "spec": {"taints": [] if number % 10 else [{"key": "gpu", "effect": "NoSchedule"}]},
            "status": {"allocatable": {"cpu": str(2 << number % 4), "memory": "16Gi", "pods": "110"}},
        }
    for number in range(pods):
        container = {"name": "app", "image": "app", "resources": {"requests": {"cpu": "3", "memory": "1Gi"}}}
        spec = {"containers": [container], "nodeSelector": {"zone": f"zone-{number % 3}"}}
        yield {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": f"pod-{number}"}, "spec": spec}


def main(kubelith: Path) -> None:
    for nodes, pods in ((500, 200), (5000, 2000)):
        with tempfile.NamedTemporaryFile("w", suffix=".jsonl") as cluster:
            cluster.write("\n".join(map(json.dumps, objects(nodes, pods))))
            cluster.flush()
            process = subprocess.Popen([kubelith, "place", cluster.name], stdout=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            raise RuntimeError("a pod fitted no node")
        seconds = usage.ru_utime + usage.ru_stime
        print(f"  {nodes:5,} nodes, {pods:5,} pods: {seconds:5.2f} s of CPU, at most {usage.ru_maxrss / 1024:.0f} MiB")
