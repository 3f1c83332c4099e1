"""CRD rules, each with what kube-apiserver 1.34.3 made of it, run through the command.

A case is a CRD with one property, whose schema has the one rule, and an object that holds `self` there.
"""

import json
import subprocess

import pytest

from tests.test_rules import KUBELITH, ROOT

CASES = [json.loads(line) for line in (ROOT / "tests/data/cel_rules.jsonl").read_text(encoding="utf-8").splitlines()]
OUTCOMES = {
    "crd-rule-compile": "compile_error",
    "crd-rule-optional-old-self": "compile_error",
    "crd-rule-cost": "cost_refused",
    "crd-schema-cost": "cost_refused",
    "crd-broken": "compile_error",
    "cel-rule": "false",
    "cel-rule-error": "runtime_error",
    "cel-cost-limit": "runtime_error",
}


def definition(number, case):
    rule = {key: case[key] for key in ("rule", "optionalOldSelf") if key in case}
    schema = {
        "type": "object",
        "properties": {"value": {**case["schema"], "x-kubernetes-validations": [rule]}},
    }
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"cases.n{number}.example.com"},
        "spec": {
            "group": f"n{number}.example.com",
            "scope": "Cluster",
            "names": {"kind": "Case", "plural": "cases"},
            "versions": [
                {
                    "name": "v1",
                    "served": True,
                    "storage": True,
                    "schema": {"openAPIV3Schema": schema},
                }
            ],
        },
    }


def resource(number, value, **metadata):
    return {
        "apiVersion": f"n{number}.example.com/v1",
        "kind": "Case",
        "metadata": {"name": "case", **metadata},
        "value": value,
    }


def outcome(result):
    found = {OUTCOMES.get(error["rule"], error["rule"]) for error in result["errors"]}
    return " and ".join(sorted(found)) or "true"


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    """For each case, the outcome for its CRD and for its object."""
    folder = tmp_path_factory.mktemp("cel")
    numbered = list(enumerate(CASES))
    files = {
        "crds.json": [definition(n, case) for n, case in numbered],
        "objects.json": [resource(n, case.get("self")) for n, case in numbered],
        "previous.json": [resource(n, case["oldSelf"], uid="stored") for n, case in numbered if "oldSelf" in case],
    }
    for name, objects in files.items():
        (folder / name).write_text("".join(json.dumps(item) + "\n" for item in objects))
    flags = [
        "--kubernetes-version",
        "1.34",
        "--output",
        "jsonl",
        "--previous",
        "previous.json",
    ]
    command = [KUBELITH, "validate", *flags, "crds.json", "objects.json"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 1, done.stderr
    results = [outcome(json.loads(line)) for line in done.stdout.splitlines()]
    return list(zip(results[: len(CASES)], results[len(CASES) :], strict=True))


@pytest.mark.parametrize("number", range(len(CASES)), ids=[case["id"] for case in CASES])
def test_rule(outcomes, number):
    case = CASES[number]
    of_definition, of_object = outcomes[number]
    assert (of_object if of_definition == "true" else of_definition) == case["outcome"]
    if "stored_outcome" in case:
        assert of_object == case["stored_outcome"]
