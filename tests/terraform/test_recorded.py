"""The provider with the CRDs and objects recorded in ../shared."""

import json
import random
import re
import subprocess
import sys
from contextlib import closing
from functools import cache

import yaml

from tests.bindings.tools import KUBELITH, ROOT, run
from tests.differential.server import Server
from tests.recorded import SHARED_CRDS, needs_shared, recorded

pytestmark = needs_shared

CRDS = SHARED_CRDS
RELEASE = 'provider "kubelith" {\n  kubernetes_version = "1.34"\n}\n'
RESERVED = {"count", "provisioner"}


@cache
def explain(api_version, kind, crd):
    flags = ["--kubernetes-version", "1.34", "--api-version", api_version, "--recursive", "--output", "jsonl"]
    return json.loads(run(KUBELITH, "explain", kind, *flags, *(["--schema", CRDS / crd] if crd else [])))


def literal(text):
    return text.replace("${", "$${").replace("%{", "%%{")


def translate(value, field, typed):
    """Gives the attributes for a value or, if not `typed`, the value that they should come out as: without the nulls
    that mean unset, and with each built-in quantity as a string."""
    if isinstance(value, list):
        return [translate(item, field.get("items", {}), typed) for item in value]
    if isinstance(value, str):
        return literal(value) if typed else value
    if not isinstance(value, dict):
        return str(value) if not typed and value is not None and field.get("type") == "quantity" else value
    fields = {one["name"]: one for one in field.get("fields", [])}
    result = {}
    for key, member in value.items():
        inner = fields.get(key) or field.get("items", {})
        if typed:
            result[inner["snakeName"] if key in fields else literal(key)] = translate(member, inner, typed)
        elif member is not None or (key not in fields and inner.get("type", "any") == "any"):
            result[key] = translate(member, inner, typed)
    return result


def typed_form(case):
    """The name of the data source, its arguments, and the object that it should write."""
    obj = case["object"]
    answer = explain(obj["apiVersion"], obj["kind"], case["crd"])
    *group, version = obj["apiVersion"].split("/")
    name = re.sub("[.-]", "_", "_".join(["kubelith", *group, answer["resource"]["snakeName"], version, "manifest"]))
    attributes = translate(obj, answer["field"], typed=True)
    del attributes["api_version"], attributes["kind"]
    arguments = {key + "_" * (key in RESERVED): value for key, value in attributes.items()}
    return name, arguments, translate(obj, answer["field"], typed=False)


def accepted(*suites, custom):
    parts = [f"shared/{name}" if custom or name in ("real", "mutated") else name for name in suites]
    return [case for part in parts for case in recorded(part) if case["accepted"] and bool(case["crd"]) == custom]


def with_json(space, configuration):
    (space.folder / "cases.tf.json").write_text(json.dumps(configuration))
    return space


def assert_equal(cases, texts, wanted):
    for case, text, obj in zip(cases, texts, wanted, strict=True):
        assert yaml.load(text, yaml.CSafeLoader) == obj, case["id"]


def data_sources(forms):
    sources = {}
    for index, (name, arguments, _) in enumerate(forms):
        sources.setdefault(name, {})[f"case{index}"] = arguments
    return sources


def test_each_served_version_has_a_data_source(workspace):
    (provider,) = json.loads(workspace("", CRDS).run("providers", "schema", "-json").stdout)[
        "provider_schemas"
    ].values()
    attributes = [one["block"]["attributes"] for one in provider["data_source_schemas"].values()]
    offered = {(one["api_version"]["description"], one["kind"]["description"]) for one in attributes}
    for path in CRDS.iterdir():
        spec = json.loads(path.read_text())["spec"]
        for version in spec["versions"]:
            assert ((f"{spec['group']}/{version['name']}", spec["names"]["kind"]) in offered) == version["served"]


def test_accepted_objects_go_through_their_data_sources(workspace):
    cases = accepted("real", "coverage", custom=True) + accepted("coverage", custom=False)
    cases += random.Random(1).sample(accepted("mutated", custom=True), 30)
    forms = [typed_form(case) for case in cases]
    texts = [f"${{data.{name}.case{index}.yaml}}" for index, (name, _, _) in enumerate(forms)]
    configuration = {"data": data_sources(forms), "output": {"texts": {"value": texts, "sensitive": True}}}
    outputs = with_json(workspace(RELEASE, CRDS), configuration).outputs()
    assert_equal(cases, outputs["texts"], [form[2] for form in forms])


def hide(value, chance):
    if chance.random() < 0.1:
        return "${jsondecode(terraform_data.later.id)}"
    if isinstance(value, dict):
        return {key: hide(member, chance) for key, member in value.items()}
    return [hide(item, chance) for item in value] if isinstance(value, list) else value


def test_an_accepted_object_is_not_refused_for_its_unknown_parts(workspace):
    chance = random.Random(1)
    forms = [typed_form(case) for custom in (True, False) for case in accepted("coverage", custom=custom)]
    forms = [(name, {key: hide(value, chance) for key, value in given.items()}, None) for name, given, _ in forms]
    configuration = {"data": data_sources(forms), "resource": {"terraform_data": {"later": {}}}}
    errors = with_json(workspace(RELEASE, CRDS), configuration).diagnostics("plan")
    assert [(error.get("address"), error["detail"]) for error in errors] == []


def test_the_beegfs_driver_is_the_same_in_hcl_and_python(workspace, control_plane, dry_run):
    (crd,) = CRDS.glob("beegfsdrivers.*")
    space = workspace((ROOT / "examples/terraform/beegfs/main.tf").read_text(), crd)
    python = [sys.executable, ROOT / "examples/python/beegfs_driver.py", crd]
    text = space.outputs()["yaml"]
    assert text == run(*python)

    with closing(Server(control_plane)) as server:
        server.install([json.loads(crd.read_text())])
    stored = dry_run(text, "/apis/beegfs.csi.netapp.com/v1/namespaces/default/beegfsdrivers")
    wanted = yaml.safe_load(text)["spec"]
    for holder in (wanted["pluginConfig"], *wanted["pluginConfig"]["fileSystemSpecificConfigs"]):
        holder["config"]["grpcPort"] = "8010"  # the CRD's default
    assert stored["spec"] == wanted

    (error,) = space.diagnostics("plan", "-var=log_level=9")
    assert error["detail"].startswith("spec.log_level: ")
    refused = subprocess.run([*python, "9"], capture_output=True, text=True)
    assert (refused.returncode, "spec.logLevel" in refused.stderr) == (1, True)
