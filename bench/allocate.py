"""`kubelith allocate`: four consecutive devices of 64, by a CEL constraint over the set."""

import json
import resource
import subprocess
from pathlib import Path

DEVICES = 64
CONSECUTIVE = 'cel.bind(ids, devices.map(d, d.attributes["gpu.example.com"].id), ids.max() - ids.min() == 3)'
# The search takes the first set that passes, so its time depends on where the only run of four is.
LAYOUTS = {
    "run in the middle": [2 * i for i in range(30)] + [1000 + i for i in range(4)] + [2 * i for i in range(30, 60)],
    "run at the end": [2 * i for i in range(60)] + [1000 + i for i in range(4)],
    "no run": [2 * i for i in range(DEVICES)],
}


def cluster(ids: list[int]) -> list[dict[str, object]]:
    devices = [{"name": f"gpu-{number}", "attributes": {"id": {"int": number}}} for number in ids]
    pool = {"name": "node-1", "resourceSliceCount": 1}
    claim = {
        "requests": [{"name": "gpus", "exactly": {"deviceClassName": "gpu", "count": 4}}],
        "constraints": [{"cel": {"expression": CONSECUTIVE}}],
    }
    specs: dict[str, object] = {
        "DeviceClass": {},
        "ResourceSlice": {"driver": "gpu.example.com", "nodeName": "node-1", "pool": pool, "devices": devices},
        "ResourceClaim": {"devices": claim},
    }
    return [
        {"apiVersion": "resource.k8s.io/v1", "kind": kind, "metadata": {"name": "gpu"}, "spec": spec}
        for kind, spec in specs.items()
    ]


def main(kubelith: Path) -> None:
    flags = ["--node", "node-1", "--feature-gates", "DRACELDeviceConstraint=true", "--output", "jsonl"]
    for name, ids in LAYOUTS.items():
        text = "\n".join(map(json.dumps, cluster(ids))).encode()
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        done = subprocess.run([kubelith, "allocate", *flags, "-"], input=text, stdout=subprocess.PIPE, check=False)
        seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        answer = json.loads(done.stdout)
        print(f"  4 of {DEVICES}, {name:17}: {seconds:5.2f} s of CPU, {answer['steps']:,} steps, {answer['outcome']}")
