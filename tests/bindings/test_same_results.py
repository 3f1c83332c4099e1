"""A run gives the same results in the command, Python, Go and Java: for bundles, updates, applies and admission."""

import json
from pathlib import Path
from urllib.parse import unquote_plus

import pytest

import kubelith

from .tools import HERE, JAVA, KUBELITH, ROOT, need, run

RELEASE = "1.34"
SEVERITIES = ("errors", "warnings", "pods")
KEYS = ("field", "reason", "rule", "message", "line", "column", "stage")

BUNDLE = """\
{apiVersion: example.com/v1, kind: Gauge, metadata: {name: high}, spec: {ratio: 2}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gauges.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Gauge, plural: gauges}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties: {spec: {type: object, properties: {ratio: {type: number, maximum: 1}}}}
---
{apiVersion: example.com/v1, kind: Gauge, metadata: {name: low}, spec: {ratio: 1}}
"""
WEB = """\
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {hostPID: true, containers: [{name: web, image: web}]}
"""
OWNED = json.dumps({"f:spec": {"f:replicas": {}}})
OWNERS = f"[{{manager: hpa, operation: Update, apiVersion: apps/v1, fieldsType: FieldsV1, fieldsV1: {OWNED}}}]"
FILES = {
    "bundle": BUNDLE,
    "web": WEB,
    "shop-web": WEB.replace("{name: web}", "{name: web, namespace: shop}"),
    "other": WEB.replace("{name: web}", "{name: other}"),
    "relabelled": WEB.replace("app: web", "app: new"),
    "ready": WEB + "status: {replicas: 1, readyReplicas: 2}\n",
    "scaled": WEB + "  replicas: 2\n",
    "live": WEB.replace("{name: web}", f"{{name: web, uid: a, managedFields: {OWNERS}}}") + "  replicas: 5\n",
    "namespace": "{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: "
    "{pod-security.kubernetes.io/enforce: baseline}}}",
}
# By name: the input, the settings, and for each object its operation and the stages that refuse it or its pods.
RUNS = {
    "a bundle": ("bundle", {}, ["create validation", "create", "create"]),
    "an update": ("relabelled", {"previous": "web"}, ["update validation"]),
    "no change": ("web", {"previous": "web"}, ["unchanged"]),
    "another name": ("other", {"previous": "web"}, ["create"]),
    "a namespace": ("relabelled", {"previous": "shop-web", "namespace": "shop"}, ["update validation"]),
    "a status": ("ready", {"previous": "web", "subresource": "status"}, ["update validation"]),
    "a conflict": ("scaled", {"previous": "live", "method": "server-side"}, ["update conflict"]),
    "a cluster": ("web", {"cluster": "namespace", "namespace": "shop"}, ["create PodSecurity"]),
    "an ignored field": ("bundle", {"ignore-field": "Gauge:spec"}, ["create", "create", "create"]),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("runs")
    for name, text in FILES.items():
        (made / name).write_text(text)
    return made


def settings_of(name):
    return [f"{key}={value}" for key, value in RUNS[name][1].items()]


def rows_of(results):
    """A row for each object, and then one for each of its findings."""
    rows = []
    for result in results:
        rows.append([result["kind"], result["name"], result["operation"]])
        for severity in SEVERITIES:
            rows += [[severity, *(str(finding[key]) for key in KEYS)] for finding in result.get(severity) or []]
    return rows


@pytest.fixture(scope="module")
def of_command(folder):
    results = {}
    for name, (file, _, expected) in RUNS.items():
        flags = [f"--{setting}" for setting in [f"kubernetes-version={RELEASE}", "output=jsonl", *settings_of(name)]]
        status = 1 if any(" " in each for each in expected) else 0
        lines = run(KUBELITH, "validate", *flags, file, cwd=folder, status=status).splitlines()
        results[name] = [json.loads(line) for line in lines]
    return results


@pytest.mark.parametrize("name", RUNS)
def test_the_command(of_command, name):
    stages = [{one["stage"] for one in result["errors"] + result.get("pods", [])} for result in of_command[name]]
    found = [" ".join([result["operation"], *each]) for result, each in zip(of_command[name], stages, strict=True)]
    assert found == RUNS[name][2]


@pytest.mark.parametrize("name", RUNS)
def test_python(of_command, folder, name, monkeypatch):
    monkeypatch.chdir(folder)
    settings = {key.replace("-", "_"): value for key, value in RUNS[name][1].items()}
    cluster = [Path(settings.pop("cluster"))] if "cluster" in settings else []
    results = kubelith.Validator(RELEASE, cluster=cluster).run(RUNS[name][0], **settings).objects
    plain = [
        result._asdict()
        | {
            severity: [{key: getattr(one, key) for key in KEYS} for one in getattr(result.report, severity)]
            for severity in SEVERITIES
        }
        for result in results
    ]
    assert rows_of(plain) == rows_of(of_command[name])


def test_go(of_command, folder, tmp_path):
    need("go")
    run("go", "build", "-tags", "kubelith_prebuilt", "-o", tmp_path, "./tests/bindings/results", cwd=ROOT)
    for name, (file, _, _) in RUNS.items():
        lines = run(tmp_path / "results", RELEASE, file, *settings_of(name), cwd=folder).splitlines()
        assert rows_of(map(json.loads, lines)) == rows_of(of_command[name]), name


def test_java(of_command, folder, jar):
    runs = [",".join([file, *settings_of(name)]) for name, (file, _, _) in RUNS.items()]
    output = run(*JAVA, "-cp", jar, HERE / "Results.java", RELEASE, *runs, cwd=folder)
    for name, lines in zip(RUNS, output.split("\n\n")[:-1], strict=True):
        rows = [list(map(unquote_plus, line.split(" "))) for line in lines.splitlines()]
        assert rows == rows_of(of_command[name]), name
