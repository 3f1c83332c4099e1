"""Writes the tests' cases into a folder for each fuzz target, as the inputs that it starts from."""

import base64
import hashlib
import json
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import yaml

from fuzz import repository_seeds, request_seeds
from tests import recorded_runs, test_cel_rules, test_rules
from tests.cli.json_schemas import KEYWORD_CASES
from tests.policies import mutating_cases, rbac_cases, validating_cases
from tests.policies.objects import OWN
from tests.recorded import recorded

TESTS = test_rules.ROOT / "tests"
RELEASES = ["1.32", "1.33", "1.34", "1.35", "1.36", "1.37", "1.38"]


def lines_of(pattern: str) -> list[Any]:
    return [json.loads(line) for path in sorted(TESTS.glob(pattern)) for line in path.read_bytes().splitlines()]


def stream(objects: Iterable[object], case: dict[str, Any]) -> str:
    """Ends in the line breaks from which manifest_mutator.h takes the release and the gates."""
    setting = RELEASES.index(str(case.get("release", "1.34"))) + len(RELEASES) * bool(case.get("gates"))
    return "\n".join(json.dumps(each, separators=(",", ":")) for each in objects if each is not None) + "\n" * setting


def manifests() -> Iterator[tuple[str, str]]:
    for valid in lines_of("data/coverage.jsonl") + lines_of("data/prerelease.jsonl"):
        yield "objects", stream([valid, valid], {})
        yield "c_abi", yaml.safe_dump(valid)
        yield "protobuf", stream([valid], {})
        yield "flat", stream([valid], {})
        yield "yaml_reader", yaml.safe_dump(valid, width=40, default_flow_style=None)
        yield "json_reader", " " + json.dumps(valid)
    fields = {"f:a": {".": {}, 'k:{"name":"é\n"}': {}}, "f:b": ["\\", 1.5, None]}
    managed = {"apiVersion": "v1", "kind": "Pod", "metadata": {"managedFields": [{"fieldsV1": fields}]}}
    yield "json_reader", " " + stream([managed], {"release": "1.32"})
    for path in sorted(TESTS.glob("rules/*.yaml")):
        for case in test_rules.cases_of(path):
            objects = [case.get("crd"), test_rules.previous_of(case), test_rules.object_of(case)]
            yield "crd_load" if "crd" in case else "objects", stream(objects, case)
    for case in lines_of("cli/input_cases.jsonl"):
        text = case.get("input") or base64.b64decode(case.get("input_base64", "")).decode(errors="surrogateescape")
        for target in ("c_abi", "yaml_reader", "round_trip", "parts", "flat"):
            yield target, text
    for number in ("-1.5e+10", "0.00012e-320", "1e309", "1.8p-3", "9" * 900 + ".5e-800", "ab" * 40 + "c"):
        yield "portable", f"{number}\n{number[:-1]}{number}"


def expressions() -> Iterator[tuple[str, str]]:
    for case in test_cel_rules.CASES:
        values = [test_cel_rules.resource(0, case[key]) for key in ("oldSelf", "self") if key in case]
        yield "crd_load", stream([test_cel_rules.definition(0, case), *values], case)
    table = (TESTS / "core/cel/expressions.txt").read_text(encoding="utf-8").splitlines()
    for text in [line.split("\t")[-1] for line in table] + [case["rule"] for case in test_cel_rules.CASES]:
        yield "cel_evaluate", text
        yield "cel_compile", "9" + text


def clusters() -> Iterator[tuple[str, str]]:
    for name in ("allocation", "disruption", "placement"):
        for case in lines_of(f"data/{name}*.jsonl"):
            yield "decisions", stream([case.get("node"), case.get("pod"), *case.get("objects", [])], case)


def merges() -> Iterator[tuple[str, str]]:
    for case in recorded("apply")[::8]:
        for target in ("applies", "patches"):
            yield target, stream([*case["cluster"], case["object"]], {})
    operations = [
        {"op": "copy", "from": "/a", "path": "/a/b/-"},
        {"op": "move", "from": "/a/b/0", "path": "/c~1d"},
        {"op": "test", "path": "/c~1d", "value": 1},
        {"op": "remove", "path": "/a/b/-1"},
    ]
    yield "patches", stream([{"a": {"b": [1, 2]}}, {"operations": operations}], {})
    additions = [{"op": op, "path": path, "value": {"b": [None]}} for op in ("add", "replace") for path in ("/a/0", "")]
    for operation in [*operations, *additions]:
        yield "patches", stream([{"a": [{"b": [1, 2]}]}, {"operations": [operation]}], {})
    pod = {"apiVersion": "v1", "kind": "Pod", "spec": {"containers": [{"name": "a"}, {"name": "b"}]}}
    directives = {
        "metadata": {"$deleteFromPrimitiveList/finalizers": ["a"], "labels": {"$patch": "replace"}},
        "spec": {
            "$retainKeys": ["containers"],
            "$setElementOrder/containers": [{"name": "c"}, {"name": "b"}],
            "containers": [{"name": "c"}, {"name": "a", "$patch": "delete"}],
        },
    }
    yield "patches", stream([pod, directives], {})


def admissions() -> Iterator[tuple[str, str]]:
    for state in recorded("admission"):
        for case in state["cases"][:4]:
            yield "admission", stream([*state["cluster"], case["object"]], state)
    for policy_case in [*validating_cases.CASES, *mutating_cases.CASES, *rbac_cases.CASES]:
        # These are about the limits on cost, and would take most of the time.
        if policy_case.sent == validating_cases.LONG:
            continue
        sent = [
            obj | {"metadata": obj["metadata"] | {"labels": {"case": OWN, **obj["metadata"].get("labels", {})}}}
            for obj in (policy_case.previous, policy_case.sent)
            if obj is not None
        ]
        # The tests draw a part of each policy's name, and the target knows the user as "ann".
        text = stream([*policy_case.cluster, *sent], {"gates": True})
        names = dict.fromkeys(re.findall(rf"{OWN}-[0-9a-f]{{6}}\b", text))
        for number, name in enumerate(names):
            text = text.replace(name, f"policy-{number}")
        yield "admission", text.replace(OWN, "ann")


def json_schemas() -> Iterator[tuple[str, str]]:
    for schema, good, bad in KEYWORD_CASES:
        yield "json_schema", stream([{"properties": {"spec": schema}}, *({"spec": spec} for spec in good + bad)], {})


def long_lists() -> Iterator[tuple[str, str]]:
    frame = {"apiVersion": "v1", "items": [], "kind": "List"}
    for valid in lines_of("data/coverage.jsonl")[:12]:
        head, tail = json.dumps(frame).split("[]")
        item = json.dumps(valid)
        yield "parts", "\0".join([f"{head}[", f"{item},", f"{item},", f"{item}]{tail}"])
        item = yaml.safe_dump([valid])
        yield "parts", "\0".join(["apiVersion: v1\nitems:\n", item, item, "kind: List\n"])
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a", "labels": {"a": "b" * 2000}}}
    for text in (f"{head}[\1{json.dumps(pod)},\1{{}}]{tail}", f"items:\n\1{yaml.safe_dump([pod])}\1kind: List\n"):
        for role in ("previous", "cluster"):
            yield "runs", repository_seeds.joined({"settings": f"input=list\n{role}=list", "list": text})


def runs() -> Iterator[tuple[str, str]]:
    for run in [*recorded_runs.deploy_runs(), *recorded_runs.reported_runs()]:
        settings = [f"{name}={'true' if value is True else value}" for name, value in run.settings.items()]
        settings += [f"{role}={role}" for role in run.given] + ["input=input", "references=true", "keep=changes"]
        yield "runs", repository_seeds.joined({"settings": "\n".join(settings)} | run.given | run.inputs)
    for part, setting in (("status", "subresource=status"), ("updates", "method=apply"), ("apply", "prune=true")):
        for case in recorded(part)[::40]:
            previous = stream(case.get("cluster") or [case.get("previous")], {})
            settings = [setting, "input=input", "previous=previous", "keep=changes,stored,source-lines"]
            files = {"settings": "\n".join(settings), "previous": previous, "input": yaml.safe_dump(case["object"])}
            yield "runs", repository_seeds.joined(files)


def explanations() -> Iterator[tuple[str, str]]:
    pod = {"description": "A pod.", "properties": {"spec": {"description": "Its spec."}}}
    module = "descriptions/client/models/v1_pod.py"
    for files in (
        {"descriptions": json.dumps({"definitions": {"io.k8s.api.core.v1.Pod": pod}})},
        {"descriptions/a.json": json.dumps({"components": {"schemas": {"v1.Pod": pod}}})},
        {module: '"""Gets the spec of this V1Pod.\n\nIts\\n spec.  # noqa\n:return: it"""'},
        {module: '\nclass V1Pod:\n"""A pod."""\nspec: V1PodSpec = Field(description="Its spec.")'},
    ):
        yield "runs", repository_seeds.joined({"settings": "explain=pods"} | files)
    for field in ("deploy.spec.replica", "Event", "podsecuritypolicy", "hpa.spec.metrics", "Deploymnet"):
        yield "runs", f"settings\nexplain={field}"


def keep(corpus: Path, target: str, text: str) -> None:
    folder = corpus / target
    folder.mkdir(parents=True, exist_ok=True)
    data = text.encode(errors="surrogateescape")
    (folder / hashlib.sha1(data).hexdigest()).write_bytes(data)


if __name__ == "__main__":
    for target, text in [
        *manifests(),
        *expressions(),
        *clusters(),
        *merges(),
        *admissions(),
        *json_schemas(),
        *long_lists(),
        *runs(),
        *explanations(),
        *(("requests", text) for text in request_seeds.every_seed(lines_of("data/coverage.jsonl"))),
        *repository_seeds.every_seed(),
    ]:
        keep(Path(sys.argv[1]), target, text)
