import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

import kubelith
from kubelith import models

POD = """\
apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
    - name: web
      image: web:1
"""
BAD_POD = POD.replace("- name: web", "- name: Web_1")
NAME_ERROR = ("spec.containers[0].name", "FieldValueInvalid")

CRD = """\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, properties: {size: {type: integer, maximum: 5, default: 1}}}
"""
WIDGET = {"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "a"}}


def causes(report):
    return [(finding.field, finding.reason) for finding in report.errors]


@pytest.mark.parametrize(("convert", "line"), [(str, 7), (str.encode, 7), (kubelith.loads, 7), (yaml.safe_load, None)])
def test_every_form_of_an_object_gets_the_same_verdict(convert, line):
    assert kubelith.validate(convert(POD), release="1.34").valid
    report = kubelith.validate(convert(BAD_POD), release="1.34")
    assert (bool(report), causes(report), report.errors[0].line) == (False, [NAME_ERROR], line)


def test_a_model_has_positions_until_it_is_changed():
    pod = kubelith.loads(BAD_POD)
    pod.to_dict()
    assert kubelith.validate(pod).errors[0].line == 7
    pod.metadata.name = "other"
    assert kubelith.validate(pod).errors[0].line is None
    pod.spec.containers[0].name = "web"
    assert kubelith.validate(pod).valid


def test_the_class_supplies_a_missing_kind(pod_list):
    pod = kubelith.loads(pod_list).items[3]
    assert pod.kind is None
    unchanged = causes(kubelith.validate(pod))
    pod.spec.containers[0].name = "Web_1"
    assert set(causes(kubelith.validate(pod))) - set(unchanged) == {NAME_ERROR}
    assert kubelith.validate(models.V1ConfigMap(metadata={"name": "a"})).valid


def test_paths_streams_and_unreadable_text(tmp_path):
    path = tmp_path / "pods.yaml"
    path.write_text(f"{POD}---\n{BAD_POD}")
    assert [finding.line for finding in kubelith.validate(path).errors] == [16]
    assert [finding.rule for finding in kubelith.validate("a: [").errors] == ["yaml-syntax"]


def test_findings_name_their_object():
    pods = [yaml.safe_load(text) for text in (POD, BAD_POD, BAD_POD)]
    pods[1]["metadata"], pods[2]["metadata"] = {"name": "a", "namespace": "shop"}, {"name": "\x1b[2J"}
    report = kubelith.validate({"apiVersion": "v1", "kind": "List", "items": pods})
    assert [(finding.kind, finding.namespace, finding.name) for finding in report.errors[:2]] == [
        ("Pod", "shop", "a"),
        ("Pod", None, "\x1b[2J"),
    ]
    assert [line for line in str(report).splitlines()[1:] if line[0] != " "] == ["Pod shop/a", r"'Pod \x1b[2J'"]


def test_previous_makes_it_an_update():
    changed = kubelith.loads(POD)
    changed.spec.hostname = "other"
    assert kubelith.validate(changed).valid
    assert causes(kubelith.validate(changed, previous=POD)) == [("spec", "FieldValueForbidden")]


def test_dry_run():
    validator = kubelith.Validator("v1.34.3")
    stored = validator.dry_run(POD)
    assert (validator.release, type(stored), stored.spec.restart_policy) == ("1.34", models.V1Pod, "Always")
    with pytest.raises(kubelith.ValidationError) as raised:
        validator.dry_run(BAD_POD)
    restored = pickle.loads(pickle.dumps(raised.value))
    assert (causes(restored.report), restored.line) == ([NAME_ERROR], 7)
    with pytest.raises(kubelith.ParseError):
        validator.dry_run("a: [")


def test_reports_read_well():
    report = kubelith.validate(BAD_POD)
    summary, title, line = str(report).splitlines()
    assert (summary, title) == ("invalid: 1 error", "Pod web")
    assert line == f"  error: 7:{report.errors[0].column}: {NAME_ERROR[0]}: {report.errors[0].message} [dns-label]"
    assert (str(kubelith.validate(POD)), repr(report)) == ("valid", "<Report invalid: 1 error>")
    assert "\x1b" not in str(kubelith.validate({**yaml.safe_load(POD), "\x1b[2J": 1}))
    assert pickle.loads(pickle.dumps(report)) == report


@pytest.mark.parametrize("form", ["file", "folder", "text", "dict", "model"])
def test_schemas_travel_with_a_pickled_validator(tmp_path, form):
    path = tmp_path / "crd.yaml"
    path.write_text(CRD)
    forms = {
        "file": str(path),
        "folder": tmp_path,
        "text": CRD,
        "dict": yaml.safe_load(CRD),
        "model": kubelith.load(path),
    }
    validator = kubelith.Validator("1.33", [forms[form]])
    path.unlink()
    for each in (validator, pickle.loads(pickle.dumps(validator))):
        assert each.release == "1.33"
        assert causes(each.validate({**WIDGET, "size": 9})) == [("size", "FieldValueInvalid")]
        assert each.dry_run(WIDGET)["size"] == 1


def test_feature_gates_travel_too():
    pod = kubelith.loads(POD)
    pod.spec.hostname_override = "a.example.com"
    gated = pickle.loads(pickle.dumps(kubelith.Validator("1.34", feature_gates={"HostnameOverride": True})))
    assert gated.dry_run(pod).spec.hostname_override == "a.example.com"
    assert kubelith.Validator("1.34").dry_run(pod).spec.hostname_override is None


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"release": "1.9"}, ValueError, "1.9"),
        ({"release": 1.30}, TypeError, "as a str"),
        ({"feature_gates": {"NoSuchGate": True}}, ValueError, "NoSuchGate"),
        ({"feature_gates": {"HostnameOverride": "false"}}, TypeError, "True or False"),
        ({"schemas": ["missing.yaml"]}, FileNotFoundError, "missing.yaml"),
        ({"schemas": ["a: [\n"]}, kubelith.ParseError, r"schemas\[0\]"),
        ({"schemas": "crds"}, TypeError, "a list"),
        ({"input_mode": "helm"}, ValueError, "'kubectl' or 'server'"),
    ],
)
def test_bad_options(options, error, words):
    with pytest.raises(error, match=words):
        kubelith.Validator(**options)


def test_threads_share_a_validator():
    validator, pod = kubelith.Validator(), kubelith.loads(BAD_POD)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(validator.validate, [pod] * 100)) == [validator.validate(pod)] * 100
