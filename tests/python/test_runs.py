"""Requests, clusters, whole runs and patches."""

import copy
import json
import pickle

import pytest
import yaml

import kubelith
from kubelith import models

from .test_validation import BAD_POD, CRD, POD, WIDGET, causes

DEPLOYMENT = """\
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 1
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: web, image: "web:1"}, {name: proxy, image: "proxy:1"}]
"""
RESTRICTED = {
    "apiVersion": "v1",
    "kind": "Namespace",
    "metadata": {"name": "shop", "uid": "1", "labels": {"pod-security.kubernetes.io/enforce": "restricted"}},
}


def stages(findings):
    return {finding.stage for finding in findings}


@pytest.mark.parametrize("form", ["path", "folder", "dict", "text"])
def test_a_cluster_turns_admission_on(tmp_path, form):
    path = tmp_path / "export.json"
    path.write_text(json.dumps(RESTRICTED))
    source = {"path": str(path), "folder": tmp_path, "dict": RESTRICTED, "text": yaml.safe_dump(RESTRICTED)}[form]
    validator = kubelith.Validator(release="1.34", cluster=[source])
    for each in (validator, pickle.loads(pickle.dumps(validator))):
        assert stages(each.validate(POD, namespace="shop").errors) == {"PodSecurity"}
        report = each.validate(DEPLOYMENT, namespace="shop")
        assert (report.valid, stages(report.pods)) == (True, {"PodSecurity"})
        assert pickle.loads(pickle.dumps(report)).to_dict() == report.to_dict()


def test_admission_without_a_cluster():
    assert kubelith.Validator(admission=True).dry_run(POD).spec.service_account_name == "default"
    assert kubelith.Validator().dry_run(POD).spec.service_account_name is None
    assert stages(kubelith.validate(POD, pod_security="restricted").errors) == {"PodSecurity"}


def test_decisions_see_the_validators_cluster():
    node = {"apiVersion": "v1", "kind": "Node", "metadata": {"name": "n1", "uid": "2"}}
    (row,) = kubelith.Cluster(POD, validator=kubelith.Validator(cluster=[node])).place()
    assert row["node"] == "n1"


def test_methods_and_field_managers():
    validator = kubelith.Validator("1.34")
    live = kubelith.loads(DEPLOYMENT)
    owned = {"f:spec": {"f:replicas": {}}}
    entry = {
        "manager": "hpa",
        "operation": "Update",
        "apiVersion": "apps/v1",
        "fieldsType": "FieldsV1",
        "fieldsV1": owned,
    }
    live.metadata.update(uid="1", managedFields=[entry])
    change = models.V1Deployment.partial(metadata={"name": "web"}, spec={"replicas": 3})
    assert stages(validator.validate(change, previous=live).errors) == {"validation"}
    assert stages(validator.validate(change, previous=live, method="server-side").errors) == {"conflict"}
    stored = validator.dry_run(change, live, method="server-side", force_conflicts=True, field_manager="me")
    assert (stored.spec.replicas, len(stored.spec.template.spec.containers)) == (3, 2)


def test_a_write_to_the_status():
    written = kubelith.loads(DEPLOYMENT)
    written.status = {"replicas": -1}
    assert kubelith.validate(written, previous=DEPLOYMENT).valid
    report = kubelith.validate(written, previous=DEPLOYMENT, subresource="status")
    assert ("status.replicas", "FieldValueInvalid") in causes(report)


def test_crds_are_found_among_the_inputs_and_in_the_cluster():
    widget = WIDGET | {"size": 9}
    assert causes(kubelith.validate(f"{json.dumps(widget)}\n---\n{CRD}")) == [("size", "FieldValueInvalid")]
    lenient = kubelith.models_from_crd(CRD.replace("maximum: 5", "maximum: 50"))
    model = lenient.V1Widget(metadata={"name": "a"}, size=9)
    assert causes(kubelith.Validator(cluster=[CRD]).validate(model)) == [("size", "FieldValueInvalid")]
    assert kubelith.Validator(cluster=[RESTRICTED]).validate(model, namespace="shop").valid


def test_a_finding_has_its_stage_path_and_object():
    report = kubelith.validate(BAD_POD)
    (finding,) = report.errors
    assert (finding.stage, finding.path, finding.api_version) == ("validation", ("spec", "containers", 0, "name"), "v1")
    assert (len(finding), finding.rule in kubelith.rules(), bool(kubelith.rules()[finding.rule].fix)) == (9, True, True)
    as_json = json.loads(report.to_json())
    assert (as_json["valid"], as_json["warnings"], as_json["pods"]) == (False, [], [])
    assert as_json["errors"][0].items() >= {"line": 7, "kind": "Pod", "path": list(finding.path)}.items()


def test_a_whole_run(tmp_path):
    new, old = tmp_path / "new", tmp_path / "old"
    files = {
        new / "a.yaml": f"{DEPLOYMENT.replace('web:1', 'web:2')}---\n{BAD_POD}",
        new / "values.yaml": "image: web\n",
        old / "a.yaml": f"{DEPLOYMENT}---\n{POD.replace('name: web', 'name: old', 1)}",
    }
    for path, text in files.items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
    validator = kubelith.Validator("1.34")
    results = validator.run(str(new), RESTRICTED, previous=old, prune=True, keep=["stored", "stored-before"])
    assert [(result.type, result.kind, result.line, result.operation, result.valid) for result in results] == [
        ("object", "Deployment", 1, "update", True),
        ("object", "Pod", 12, "create", False),
        ("skipped-file", None, None, None, True),
        ("object", "Namespace", None, "create", True),
        ("gone", "Pod", 12, None, True),
    ]
    assert (results.passed, results.report.errors[0].file) == (False, str(new / "a.yaml"))
    changes = kubelith.diff(results[0].stored_before, results[0].stored)
    assert ([change.after for change in changes], changes.restarts_pods) == (['"web:2"'], True)
    assert validator.run(new, ignore_rule=["dns-label"]).passed
    assert not validator.run(tmp_path / "missing.yaml").passed


@pytest.mark.parametrize(
    ("settings", "error", "words"),
    [
        ({"method": "put"}, ValueError, "one of create, replace, apply, server-side"),
        ({"namspace": "a"}, ValueError, "did you mean namespace"),
        ({"namespace": 1.5}, TypeError, "`namespace` takes text"),
    ],
)
def test_bad_settings(settings, error, words):
    with pytest.raises(error, match=words):
        kubelith.validate(POD, **settings)


@pytest.mark.parametrize("type_", ["json", "merge", "strategic"])
@pytest.mark.parametrize("part", [lambda whole: whole, lambda whole: whole.spec.template.spec, kubelith.to_wire])
def test_a_patch_turns_one_object_into_the_other(type_, part):
    before = kubelith.loads(DEPLOYMENT)
    after = copy.deepcopy(before)
    after.spec.replicas = None
    after.spec.template.spec.containers[1].image = "proxy:2"
    patch = kubelith.make_patch(part(before), part(after), type_)
    assert ("web:1" in json.dumps(patch)) == (type_ == "merge")
    assert kubelith.apply_patch(part(before), patch, type_) == part(after)
    assert not kubelith.make_patch(part(after), part(after), type_)


def test_patches_of_custom_resources_and_patches_that_fail(widgets):
    widget = widgets.V1Widget(spec={"image": "a", "mode": "Fast"})
    patched = kubelith.apply_patch(widget, widgets.V1Widget.partial(spec={"mode": None, "replicas": 2}))
    assert kubelith.make_patch(widget, patched) == {"spec": {"mode": None, "replicas": 2}}
    assert kubelith.apply_patch(widget, "- {op: replace, path: /spec/image, value: b}\n").spec.image == "b"
    with pytest.raises(kubelith.ParseError, match="only a built-in kind"):
        kubelith.make_patch(widget, patched, "strategic")
    with pytest.raises(kubelith.ParseError) as raised:
        kubelith.apply_patch(widget, [{"op": "test", "path": "/spec/image", "value": "z"}])
    assert raised.value.rule == "patch-test-failed"


def test_a_dry_run_of_scale_gives_a_scale_wherever_the_setting_is_given():
    template = {"metadata": {"labels": {"a": "b"}}, "spec": {"containers": [{"name": "a", "image": "a"}]}}
    spec = {"replicas": 3, "selector": {"matchLabels": {"a": "b"}}, "template": template}
    web = kubelith.models.V1Deployment(metadata={"name": "web"}, spec=spec)
    scale = kubelith.Validator(subresource="scale").dry_run(web, web)
    assert (scale.kind, scale.spec.replicas) == ("Scale", 3)
    assert scale == kubelith.Validator().dry_run(web, web, subresource="scale")
