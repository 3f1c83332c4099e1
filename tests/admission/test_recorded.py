"""The answers that a server with admission on has given: to single requests, and to deploys that failed in public."""

import json

import pytest

from tests.admission.objects import ask, comparable, lines, none_of
from tests.recorded import recorded

TOPICS = sorted({state["topic"] for state in recorded("admission")})


def flags_of(case, gates):
    flags = ["--method", case["method"]]
    flags += [word for gate, on in gates.items() for word in ("--feature-gates", f"{gate}={json.dumps(on)}")]
    flags += [word for group in case.get("groups", ()) for word in ("--as-group", group)]
    for key, flag in (("user", "--as"), ("namespace", "--namespace"), ("field_manager", "--field-manager")):
        flags += [flag, case[key]] if case.get(key) else []
    return flags


def causes(errors):
    return {(error["field"], error["reason"]) for error in errors}


@pytest.mark.parametrize("topic", TOPICS)
def test_requests(topic, tmp_path):
    file = tmp_path / "cluster.jsonl"
    for state in (state for state in recorded("admission") if state["topic"] == topic):
        file.write_text(lines([*state["cluster"], none_of("RuntimeClass")]))
        for case in state["cases"]:
            flags = ["--cluster", file, *flags_of(case, state.get("gates", {}))]
            if case["accepted"]:
                stored = ask("dry-run", [case["object"]], *flags)
                assert list(map(comparable, stored)) == [comparable(case["stored"])], case["id"]
                continue
            (result,) = ask("validate", [case["object"]], *flags)
            of_stage = [error for error in result["errors"] if error["stage"] == case["refused_by"]]
            assert of_stage, case["id"]
            assert case["refused_by"] != "validation" or causes(of_stage) == causes(case["errors"]), case["id"]


@pytest.mark.parametrize("case", recorded("deploys"), ids=lambda case: case["id"])
def test_deploys(case, tmp_path):
    flags = [*flags_of(case, {}), "--admission"]
    for name, flag in (("cluster.yaml", "--cluster"), ("crds.yaml", "--schema")):
        if name in case["files"]:
            (tmp_path / name).write_text(case["files"][name])
            flags += [flag, tmp_path / name]
    results = ask("validate", case["files"]["input.yaml"], *flags)
    assert all(result["valid"] for result in results) == case["accepted"]
    if case["errors"]:
        assert causes(error for result in results for error in result["errors"]) == causes(case["errors"])
    pods = [finding for result in results for finding in result["pods"]]
    assert {finding["stage"] for finding in pods} == ({case["pods"]["refused_by"]} if "pods" in case else set())
    if case.get("pods", {}).get("errors"):
        assert causes(pods) == causes(case["pods"]["errors"])
    if "stored" in case:
        (value,) = ask("dry-run", case["files"]["input.yaml"], *flags)
        for step in case["stored"]["field"].split("."):
            value = value[step]
        assert value == case["stored"]["value"]
