"""Each limit of docs/limits.md, at its edge."""

import copy
import io
import json
import os
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

import kubelith
from kubelith import models

from .conftest import ROOT
from .test_validation import CRD, WIDGET


def rules(report):
    return [finding.rule for finding in report.errors]


@pytest.mark.parametrize("form", [str, json.loads, kubelith.loads])
def test_an_object_may_have_3_mib(form):
    def of_size(size):
        text = '{"apiVersion":"v1","kind":"Pod","metadata":{"name":"a"},"spec":{"containers":[{"name":"a","image":"a","args":["?"]}]}}'  # noqa: E501
        return form(text.replace("?", "x" * (size - len(text) + 1)))

    assert kubelith.validate(of_size(3 << 20)).valid
    (finding,) = kubelith.validate(of_size((3 << 20) + 1)).errors
    assert "3 MiB" in finding.message


@pytest.mark.parametrize("lead", ["", "# YAML\n"])
def test_a_vast_object_can_be_read_but_is_not_read_to_be_judged(lead):
    text = lead + json.dumps({"apiVersion": "v1", "kind": "ConfigMap", "data": {"a": "x" * (33 << 20)}})
    assert len(kubelith.loads(text).data["a"]) == 33 << 20
    (finding,) = kubelith.validate(text).errors
    assert (finding.rule, finding.reason, "3 MiB" in finding.message) == ("object-too-large", "Unreadable", True)


def test_a_document_over_2_gib_is_refused_unread(tmp_path):
    path = tmp_path / "sparse.json"
    with path.open("wb") as file:
        file.truncate((2 << 30) + 1)
    with pytest.raises(kubelith.ParseError, match=r"sparse\.json:1:1: .*2 GiB"):
        kubelith.load(path)
    with pytest.raises(kubelith.ParseError, match="2 GiB"):
        kubelith.loads(bytes((2 << 30) + 1))
    kubelith._native.check_size(2 << 30)  # reading that much would take the test too long


@pytest.fixture
def on_small_stack():
    is_sanitized = "asan" in os.environ.get("LD_PRELOAD", "")  # which makes each frame many times larger
    usual = threading.stack_size(32 << 20 if is_sanitized else 512 << 10)
    with ThreadPoolExecutor(1) as pool:
        yield lambda work: pool.submit(work).result()
    threading.stack_size(usual)


def nested(levels, start='{"a":', end="}"):
    """A pod with an unknown field, so many levels deep in all."""
    return '{"apiVersion":"v1","kind":"Pod","future":' + start * (levels - 1) + "1" + end * (levels - 1) + "}"


@pytest.mark.parametrize("brackets", [('{"a":', "}"), ("[", "]")])
@pytest.mark.parametrize("lead", ["", "# YAML\n"])
def test_text_may_nest_1000_levels(on_small_stack, brackets, lead):
    def work():
        text = nested(1000, *brackets)
        pod = kubelith.loads(lead + text)
        pod.kind = "Pod"
        assert kubelith.dumps(pickle.loads(pickle.dumps(copy.deepcopy(pod)))) == text
        assert kubelith.dumps(kubelith.loads(kubelith.dumps(pod, "yaml"))) == text
        assert "too-deep" not in rules(kubelith.validate(pod)) + rules(kubelith.validate(lead + text))
        plain = kubelith.loads(lead + text.replace("Pod", "Odd"), dict)
        assert kubelith.dumps(kubelith.from_dict(plain, dict)) == text.replace("Pod", "Odd")

        assert rules(kubelith.validate(lead + nested(1001, *brackets))) == ["too-deep"]
        with pytest.raises(kubelith.ParseError, match=r"1,?000 levels"):
            kubelith.loads(lead + nested(1001, *brackets))
        for refuse in (kubelith.dumps, kubelith.from_dict, kubelith.validate):
            with pytest.raises(ValueError, match="1000 levels"):
                refuse({"a": plain})

    on_small_stack(work)


def test_models_may_nest_1000_levels(on_small_stack):
    def work():
        schema = models.V1JSONSchemaProps(type="string")
        for _ in range(999):
            schema = models.V1JSONSchemaProps(_not=schema)
        text = kubelith.dumps(schema)
        inner = parsed = kubelith.loads(text, models.V1JSONSchemaProps)
        while inner._not is not None:
            inner = inner._not
        assert (inner.type, kubelith.dumps(parsed)) == ("string", text)
        for _ in range(50_000):  # a chain of any length can be dropped
            schema = models.V1JSONSchemaProps(_not=schema)
        with pytest.raises(ValueError, match="1000 levels"):
            kubelith.dumps(schema)

    on_small_stack(work)


def aliases_of_text(count):
    """Each alias expands to just under 1 MiB."""
    return f"a: &a {'x' * ((1 << 20) - 16)}\nb: [{', '.join(['*a'] * count)}]\n"


LAUGHS = "a0: &a0 lol\n" + "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(12))


def test_aliases_may_expand_to_64_mib():
    assert len(kubelith.loads(aliases_of_text(64), dict)["b"]) == 64
    with pytest.raises(kubelith.ParseError, match="64 MiB"):
        kubelith.loads(aliases_of_text(65), dict)
    with pytest.raises(kubelith.ParseError, match="alias"):
        list(kubelith.load_all(io.StringIO(LAUGHS), dict))
    assert rules(kubelith.validate(LAUGHS)) == ["yaml-alias"]


def test_so_may_those_that_another_library_has_loaded():
    text = "x" * ((1 << 20) - 16)
    assert len(kubelith.from_dict({"a": text, "b": [text] * 64}, dict)["b"]) == 64
    with pytest.raises(ValueError, match="64 MiB"):
        kubelith.from_dict({"a": text, "b": [text] * 65}, dict)
    with pytest.raises(ValueError, match="64 MiB"):
        kubelith.validate(yaml.safe_load(LAUGHS))


def test_cel_has_the_servers_cost_limit():
    crd = yaml.safe_load(CRD)
    crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["numbers"] = {
        "type": "array",
        "maxItems": 1000,
        "items": {"type": "integer"},
        "x-kubernetes-validations": [{"rule": "self.all(a, self.all(b, a + b >= 0))"}],
    }
    validator = kubelith.Validator("1.34", [crd])
    assert validator.validate(WIDGET | {"numbers": [1] * 377}).valid
    (finding,) = validator.validate(WIDGET | {"numbers": [1] * 378}).errors
    assert "cost" in finding.message


def test_a_device_search_has_a_budget():
    case = json.loads((ROOT / "tests/data/allocation.jsonl").read_text().splitlines()[1])
    cluster = kubelith.Cluster(case["node"], *case["objects"])
    steps = cluster.allocate("node-1")["steps"]
    assert cluster.allocate("node-1", max_steps=steps)["outcome"] == "allocated"
    refused = cluster.allocate("node-1", max_steps=steps - 1)
    assert refused["outcome"] == "error"
    assert "steps" in refused["message"]


def test_the_findings_of_one_object_are_capped():
    labels = {f"!{number}{'x' * 3000}": "" for number in range(900)}
    errors = kubelith.validate(models.V1ConfigMap(metadata={"name": "a", "labels": labels})).errors
    assert 500 <= len(errors) <= 501
    assert max(len(finding.message) for finding in errors) <= 2048
