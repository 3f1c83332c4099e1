"""explain: the command, which is the C ABI's, and Python."""

import json
import re
import subprocess

import pytest

import kubelith
from tests.bindings.tools import KUBELITH, run
from tests.differential.server import Server
from tests.python import installs

from .samples import CRD

NO_CLIENT = {"PATH": "", "HOME": "", "PYTHONPATH": ""}
SPEC = {"description": "Of the type.", "properties": {"replicas": {"description": "Of the \x1b[2Jfield."}}}


def explain(*arguments, env=NO_CLIENT):
    return run(KUBELITH, "explain", *arguments, env=env)


def field(path, **options):
    return kubelith.explain(path, **{"descriptions": "", **options})["field"]


def objects_in(node):
    while "items" in node:
        node = node["items"]
    if "fields" in node:
        yield node
        for child in node["fields"]:
            yield from objects_in(child)


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("Deployment.spec.replicas", {"type": "integer", "format": "int32", "default": 1}),
        ("Deployment.spec.selector", {"required": True, "typeName": "meta/v1.LabelSelector"}),
        ("Deployment.spec.strategy.type", {"default": "RollingUpdate", "enum": ["Recreate", "RollingUpdate"]}),
        ("Deployment.spec.strategy.rollingUpdate.maxSurge", {"type": "int-or-string", "default": "25%"}),
        ("Pod.spec.containers.ports.protocol", {"default": "TCP"}),
        ("Pod.spec.containers.imagePullPolicy", {"default": None}),
        ("Pod.spec.containers.resources.limits", {"type": "map", "items": {"type": "quantity"}}),
        ("Pod.spec.hostnameOverride", {"gate": "HostnameOverride", "since": "1.34"}),
        ("Widget.spec.size", {"default": 2, "constraints": {"minimum": 1, "maximum": 9}, "description": "How many."}),
        ("Widget.spec", {"rules": [{"rule": "!has(self.size) || self.size != 7", "message": "seven is unlucky"}]}),
        ("Widget.spec.owner", {"nullable": True, "required": None}),
        ("Widget.spec.plugin", {"preservesUnknownFields": True}),
        ("Widget.spec.example.com/zone", {"snakeName": "example_com_zone"}),
        ("Widget.metadata.labels", {"type": "map"}),
    ],
)
def test_facts(path, expected):
    answer = field(path, schemas=[CRD])
    assert {key: answer.get(key) for key in expected} == expected


@pytest.mark.parametrize(
    ("typed", "path"),
    [
        ("deployments.spec.min_ready_seconds", "Deployment.spec.minReadySeconds"),
        ("po.spec.containers[0].image", "Pod.spec.containers.image"),
        ("POD.metadata.labels[app.kubernetes.io/name]", "Pod.metadata.labels"),
        ("wd.spec.", "Widget.spec"),
        ("crd.spec.versions.schema.openAPIV3Schema.not.not.type", None),
    ],
)
def test_spellings_of_a_path(typed, path):
    assert kubelith.explain(typed, schemas=[CRD])["path"] == (path or f"CustomResourceDefinition{typed[3:]}")


def test_the_most_stable_version_is_the_default():
    for kind, version in (("hpa", "autoscaling/v2"), ("Event", "v1"), ("Widget", "typed.example.com/v1")):
        assert kubelith.explain(kind, schemas=[CRD])["resource"]["apiVersion"] == version
    assert field("hpa.spec.targetCPUUtilizationPercentage", api_version="autoscaling/v1")["type"] == "integer"


def test_the_command_and_python_agree():
    text = explain("--schema", CRD, "--recursive", "--output", "json", "Widget")
    assert json.loads(text) == kubelith.explain("Widget", schemas=[CRD], recursive=True, descriptions="")


def test_text_without_descriptions_says_how_to_get_them():
    text = explain("deploy.spec.strategy")
    assert re.search(r"^FIELD: +spec.strategy$", text, re.MULTILINE)
    assert '  type  <string>, default "RollingUpdate", one of "Recreate", "RollingUpdate"\n' in text
    assert "pip install kubernetes" in text
    assert "maxSurge" not in text
    assert "\n    maxSurge  <int-or-string>" in explain("--recursive", "deploy.spec.strategy")


def test_text_of_a_crd_is_safe_on_a_terminal():
    text = subprocess.check_output([KUBELITH, "explain", "--schema", CRD, "Widget.spec"]).decode()
    assert all(part in text for part in ("What is wanted.", "self.size != 7", "(seven is unlucky)", "How many."))
    assert not re.search("[\0-\x09\x0b-\x1f\u202e]", text)
    assert "pip install" not in text


@pytest.mark.parametrize("wrap", [lambda s: {"definitions": s}, lambda s: {"components": {"schemas": s}}])
def test_descriptions_from_open_api(tmp_path, wrap):
    (tmp_path / "api.json").write_text(json.dumps(wrap({"io.k8s.api.apps.v1.DeploymentSpec": SPEC})))
    for source in (tmp_path, tmp_path / "api.json"):
        assert field("Deployment.spec", descriptions=source)["typeDescription"] == "Of the type."
        text = explain("--descriptions", source, "Deployment.spec")
        assert "Of the type." in text and "[2Jfield." in text and "\x1b" not in text and "pip install" not in text


@pytest.mark.parametrize("release", ["35", "36", "37"])
def test_descriptions_from_the_installed_client(release):
    with installs.importable(release):
        pod = kubelith.explain("Pod", release="1.34", recursive=True)["field"]
    fields = [child for node in objects_in(pod) for child in node["fields"]]
    assert sum("description" in child for child in fields) > 0.8 * len(fields)
    assert not any("noqa" in child.get("description", "") for child in fields)
    text = explain("Pod.status.podIPs", env=NO_CLIENT | {"PYTHONPATH": installs.install(release)})
    assert "DESCRIPTION:\n  podIPs " in text and "pip install" not in text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["Deploymnet"], "did you mean Deployment?"),
        (["Widget"], "give its CRD"),
        (["Pod.spec.contianers"], 'Pod.spec has no field "contianers"; did you mean "containers"?'),
        (["Pod.spec.hostname.x"], 'Pod.spec.hostname has no field "x"'),
        (["Pod.spec.containers[0"], "has no field"),
        (["Pod..spec"], 'has no field ""'),
        ([""], "there is no kind"),
        (["--kubernetes-version", "1.32", "Pod.spec.hostnameOverride"], "in Kubernetes 1.32"),
        (["--api-version", "apps/v2", "Deployment"], "it is in apps/v1"),
        (["--descriptions", "missing.json", "Pod"], "missing.json"),
        (["--descriptions", CRD, "Pod"], "neither OpenAPI"),
        ([], "give one kind"),
    ],
)
def test_refusals(arguments, message):
    done = subprocess.run([KUBELITH, "explain", *arguments], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_python_raises_value_error():
    with pytest.raises(ValueError, match='did you mean "spec"'):
        kubelith.explain("Pod.spce")


@pytest.mark.parametrize("group_version", ["api/v1", "apis/apps/v1", "apis/batch/v1", "apis/networking.k8s.io/v1"])
def test_it_agrees_with_a_live_servers_open_api(control_plane, tmp_path, group_version):
    server = Server(control_plane)
    document = server._send("GET", f"/openapi/v3/{group_version}")[1]
    resources = [each for each in server._send("GET", f"/{group_version}")[1]["resources"] if "/" not in each["name"]]
    server.close()
    (tmp_path / "api.json").write_text(json.dumps(document))
    schemas = {".".join(name.split(".")[-3:]): schema for name, schema in document["components"]["schemas"].items()}
    options = {"release": f"1.{server.minor}", "api_version": group_version.partition("/")[2]}
    for resource in resources:
        for name in resource.get("shortNames", ()):
            assert kubelith.explain(name, **options)["path"] == resource["kind"]
        for node in objects_in(field(resource["kind"], descriptions=tmp_path, recursive=True, **options)):
            schema = schemas[node["typeName"].replace("/", ".")]
            assert node.get("typeDescription") == schema.get("description")
            assert {child["name"] for child in node["fields"]} == schema["properties"].keys()
            for child in node["fields"]:
                theirs, place = schema["properties"][child["name"]], (node["typeName"], child["name"])
                assert child.get("description") == theirs.get("description"), place
                # Later releases have marked more enums.
                assert child.get("required", False) == (child["name"] in schema.get("required", ())), place
                if allowed := theirs.get("items", theirs).get("enum"):
                    assert set(child.get("items", child)["enum"]) == set(allowed), place
                if theirs.get("default"):
                    assert child["default"] == theirs["default"], place
