"""Admission beside plain validation and beside a real API server, and what it costs to name a large export."""

import http.client
import json
import os
import ssl
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from bench.process import best_times, peak_megabytes

TOOLS = Path(__file__).resolve().parent.parent / "tests/tools"
EXPORTED_PODS = 150_000


def cpu_seconds(pid_file: Path) -> float:
    fields = Path(f"/proc/{pid_file.read_text().strip()}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def ask_server(plane: Path, workload: Path) -> tuple[float, int]:
    """The server's CPU time for a dry run of each Deployment, and how many it refuses."""
    context = ssl.create_default_context(cafile=plane / "ca.crt")
    connection = http.client.HTTPSConnection(
        (plane / "url").read_text().strip().removeprefix("https://"), context=context
    )
    headers = {"Authorization": f"Bearer {(plane / 'token').read_text().strip()}", "Content-Type": "application/json"}

    def is_accepted(path: str, body: str) -> bool:
        connection.request("POST", path, body, headers)
        response = connection.getresponse()
        response.read()
        return response.status == http.HTTPStatus.CREATED

    policies = "/apis/admissionregistration.k8s.io/v1"
    paths = {
        "Namespace": "/api/v1/namespaces",
        "ValidatingAdmissionPolicy": f"{policies}/validatingadmissionpolicies",
        "ValidatingAdmissionPolicyBinding": f"{policies}/validatingadmissionpolicybindings",
    }
    for line in (workload / "policies.jsonl").read_text().splitlines():
        is_accepted(paths[json.loads(line)["kind"]], line)
    time.sleep(5)  # for the policies to be compiled, and for the server's start to be over
    before = cpu_seconds(plane / "kube-apiserver.pid")
    path = "/apis/apps/v1/namespaces/shop/deployments?dryRun=All&fieldValidation=Strict"
    refused = sum(not is_accepted(path, line) for line in (workload / "deployments.jsonl").read_text().splitlines())
    return cpu_seconds(plane / "kube-apiserver.pid") - before, refused


def policies(kubelith: Path, folder: Path) -> None:
    subprocess.run([TOOLS / "make-policies", folder], check=True)
    plain: list[str | Path] = [
        kubelith,
        "validate",
        "-k",
        "1.34",
        "--jobs",
        "1",
        "--output",
        "jsonl",
        folder / "deployments.jsonl",
    ]
    admitting = [*plain, "--cluster", folder / "policies.jsonl", "--method", "create"]
    (without,) = best_times(plain, rounds=15)
    created, applied = best_times(admitting, admitting[:-2], rounds=15, status=1)
    results = subprocess.run(admitting, stdout=subprocess.PIPE, check=False).stdout.splitlines()
    refused = sum(not json.loads(line)["valid"] for line in results)
    print(f"  1,000 Deployments, 12 policies and Pod Security; {refused} are refused")
    print(f"  with no admission: {without.cpu * 1000:.0f} ms of CPU")
    for method, seconds in (("created", created), ("applied", applied)):
        print(f"  {method}, with their pods: {seconds.cpu * 1000:.0f} ms of CPU, {seconds.cpu / without.cpu:.1f}x that")

    plane = folder / "plane"
    try:
        subprocess.run(
            [TOOLS / "control-plane", "up", plane],
            env=os.environ | {"ADMISSION": "on"},
            stdout=subprocess.DEVNULL,
            check=True,
        )
        server, refused = ask_server(plane, folder)
    finally:
        subprocess.run([TOOLS / "control-plane", "down", plane], check=True)
    print(f"  kube-apiserver refuses {refused}, in {server:.1f} s of CPU: {server / created.cpu:.0f}x as much")


def large_export(kubelith: Path, folder: Path, pod_list: Path) -> None:
    """The pods of the list again and again, under other names."""
    pods = json.loads(pod_list.read_bytes())["items"]
    export, one = folder / "export.jsonl", folder / "one.json"
    lines = [json.dumps({"apiVersion": "v1", "kind": "Pod", **pod}, separators=(",", ":")) for pod in pods]
    with export.open("w") as out:
        for copy in range(EXPORTED_PODS // len(pods)):
            out.writelines(line.replace('"name":"', f'"name":"c{copy}-', 1) + "\n" for line in lines)
    one.write_text(json.dumps({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "one"}}))
    naming: list[str | Path] = [kubelith, "validate", "--quiet", "--cluster", export, one]
    named, validated = best_times(naming, [kubelith, "validate", "--quiet", export], rounds=3)
    megabytes = export.stat().st_size / 2**20
    memory = peak_megabytes(naming) / megabytes
    print(f"  an export of {EXPORTED_PODS:,} pods, {megabytes:,.0f} MB, as --cluster: {named.cpu:.2f} s of CPU,")
    print(f"  {named.cpu / validated.cpu:.2f}x validating it, in {memory:.2f}x its size of memory")


def main(kubelith: Path, workload: Callable[[str, int], Path]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        policies(kubelith, Path(folder))
        large_export(kubelith, Path(folder), workload("pods", 5000))
