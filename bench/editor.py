"""`kubelith lsp` beside yaml-language-server: the first diagnostic, and an edit to a file of 100 Deployments.

The peer downloads nothing. It is given a schema for Deployments alone, which is less work than its usual one.
"""

import json
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from tests.editor.client import Client, Json, edit

MANIFEST = Path(__file__).resolve().parents[1] / "tests/editor/six-faults.yaml"
PEER = "yaml-language-server@1.25.0"
EDITS = 9


class Figures(NamedTuple):
    faults: int
    first_cpu: float
    megabytes: float
    edit_wall: float
    edit_cpu: float


def json_schema(field: Json) -> Json:
    if field["type"] == "object":
        return {
            "type": "object",
            "additionalProperties": False,
            "properties": {each["name"]: json_schema(each) for each in field.get("fields", [])},
        }
    if field["type"] == "list":
        return {"type": "array", "items": json_schema(field["items"])}
    if field["type"] == "map":
        return {"type": "object", "additionalProperties": json_schema(field["items"])}
    return {"type": field["type"]} if field["type"] in ("string", "integer", "number", "boolean") else {}


def cpu_seconds(client: Client) -> float:
    tasks = Path(f"/proc/{client.process.pid}/task").iterdir()
    return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e9


def peak_megabytes(client: Client) -> float:
    return int(Path(f"/proc/{client.process.pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def measure(command: list[str | Path], folder: Path) -> Figures:
    client = Client(command, folder)
    off = {"enable": False}
    schemas = {(folder / "deployment.json").as_uri(): "*.yaml"}
    client.settings = {"yaml": {"validate": True, "schemaStore": off, "kubernetesCRDStore": off, "schemas": schemas}}
    client.initialize({"workspace": {"configuration": True}})
    text = MANIFEST.read_text()
    found = client.open(text)
    while not found:
        found = client.next_diagnostics(client.uri("a.yaml"))
    first_cpu, megabytes = cpu_seconds(client), peak_megabytes(client)

    client.open("---\n".join(text.replace("Shop_0", f"shop-{number}") for number in range(100)), "long.yaml")
    walls, cpus = [], []
    for number in range(EDITS):
        wall, cpu = time.perf_counter(), cpu_seconds(client)
        client.change(edit((7, 12), (7, 13), str(number)), name="long.yaml")
        walls.append(time.perf_counter() - wall)
        cpus.append(cpu_seconds(client) - cpu)
    client.close()
    return Figures(
        len({each["range"]["start"]["line"] for each in found}),
        first_cpu,
        megabytes,
        statistics.median(walls),
        statistics.median(cpus),
    )


def main(kubelith: Path, peer_folder: Path) -> None:
    if not shutil.which("npm"):
        print("skipped: this needs npm, to install yaml-language-server")
        return
    peer = peer_folder / "node_modules/.bin/yaml-language-server"
    if not peer.exists():
        subprocess.run(["npm", "install", "--silent", "--prefix", peer_folder, PEER], check=True)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        answer = json.loads(subprocess.check_output([kubelith, "explain", "--recursive", "-o", "json", "Deployment"]))
        (folder / "deployment.json").write_text(json.dumps(json_schema(answer["field"])))
        ours, theirs = measure([kubelith, "lsp"], folder), measure([peer, "--stdio"], folder)
    print(f"  faults found: {ours.faults}, and {theirs.faults} by {PEER}")
    for label, unit, scale, mine, peers in [
        ("first diagnostic, CPU", "ms", 1000, ours.first_cpu, theirs.first_cpu),
        ("memory until then", "MB", 1, ours.megabytes, theirs.megabytes),
        ("an edit, wall", "ms", 1000, ours.edit_wall, theirs.edit_wall),
        ("an edit, CPU", "ms", 1000, ours.edit_cpu, theirs.edit_cpu),
    ]:
        print(f"  {label:22} {mine * scale:7.1f} {unit} against {peers * scale:7.1f} {unit}: 1/{peers / mine:.0f}")
