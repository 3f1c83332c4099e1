"""Runs the cases of tests/rules/, whose form docs/rules.md describes, through the command."""

import json
import os
import subprocess
from collections import defaultdict
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
import yaml

ROOT = Path(__file__).resolve().parent.parent
KUBELITH = os.environ.get("KUBELITH", str(ROOT / "build/bin/kubelith"))


class Loader(yaml.SafeLoader):
    """Leaves times as text."""


Loader.add_constructor("tag:yaml.org,2002:timestamp", Loader.construct_yaml_str)


def merge(base, patch):
    if not isinstance(patch, dict):
        return patch
    merged = dict(base) if isinstance(base, dict) else {}
    for key, value in patch.items():
        if value is None:
            merged.pop(key, None)
        else:
            merged[key] = merge(merged.get(key), value)
    return merged


@cache
def cases_of(path):
    documents = yaml.load_all(path.read_text(encoding="utf-8"), Loader)
    return [{**document, **case} for document in documents for case in document["cases"]]


def object_of(case):
    return merge(case["base"], case.get("patch", {}))


def previous_of(case):
    return merge(case["base"], case["previous"] or {}) if "previous" in case else None


def run(command, cases):
    """All of `cases` have one release, gates, CRD and previous object."""
    first = cases[0]
    flags = [
        "--kubernetes-version",
        str(first.get("release", "1.34")),
        "--output",
        "jsonl",
    ]
    if subresource := first.get("subresource"):
        flags += ["--subresource", subresource]
    if gates := first.get("gates"):
        flags += [
            "--feature-gates",
            ",".join(f"{name}={json.dumps(on)}" for name, on in gates.items()),
        ]
    with TemporaryDirectory() as folder:
        for flag, content in (
            ("--schema", first.get("crd")),
            ("--previous", previous_of(first)),
        ):
            if content is not None:
                path = Path(folder, f"{flag[2:]}.json")
                path.write_text(json.dumps(content))
                flags += [flag, str(path)]
        objects = "".join(json.dumps(object_of(case)) + "\n" for case in cases)
        done = subprocess.run(
            [KUBELITH, command, *flags, "-"],
            input=objects,
            capture_output=True,
            text=True,
        )
    assert done.returncode in (0, 1), done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


@cache
def results_of(path):
    """Cases that can share a run of the command do."""
    batches = defaultdict(list)
    for index, case in enumerate(cases_of(path)):
        batches[
            json.dumps(
                [
                    case.get("release"),
                    case.get("gates"),
                    case.get("crd"),
                    case.get("subresource"),
                    previous_of(case),
                ]
            )
        ].append(index)
    results = {}
    for indexes in batches.values():
        results.update(
            zip(
                indexes,
                run("validate", [cases_of(path)[index] for index in indexes]),
                strict=True,
            )
        )
    return results


def value_at(value, path):
    """A key may hold dots, so the longest one that is there wins."""
    while path and value is not None:
        if isinstance(value, list):
            index, _, path = path.partition(".")
            value = value[int(index)] if int(index) < len(value) else None
        else:
            keys = [key for key in value if path == key or path.startswith(f"{key}.")]
            key = max(keys, key=len, default=None)
            value, path = value.get(key), path[len(key or "") + 1 :]
    return value


def spelt(error):
    return f"{error['field']} {error['reason'].removeprefix('FieldValue')} {error['rule']}".strip()


@pytest.mark.parametrize(
    ("path", "index"),
    [
        pytest.param(path, index, id=f"{path.stem}: {case['name']}")
        for path in sorted((ROOT / "tests/rules").glob("*.yaml"))
        for index, case in enumerate(cases_of(path))
    ],
)
def test_case(path, index):
    case, result = cases_of(path)[index], results_of(path)[index]
    errors = {spelt(error) for error in result["errors"]}
    assert errors == set(case.get("errors", []))
    assert result["valid"] == (not errors)
    if "warnings" in case:
        assert {warning["rule"] for warning in result["warnings"]} == set(case["warnings"])
    if "stored" in case:
        [stored] = run("dry-run", [case])
        assert {field: value_at(stored, field) for field in case["stored"]} == case["stored"]
