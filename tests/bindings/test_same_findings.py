"""The command, Python, Go and Java give identical findings, down to the message and the column."""

import json
from urllib.parse import unquote_plus

import pytest
import yaml

import kubelith
from tests.recorded import SHARED_CRDS, needs_shared, recorded

from .test_same_results import BUNDLE
from .tools import HERE, JAVA, KUBELITH, ROOT, need, run

RELEASE = "1.34"
SEVERITIES = ("errors", "warnings")
KEYS = ("field", "reason", "rule", "message", "line", "column")


@pytest.fixture(scope="module")
def go_program(tmp_path_factory):
    need("go")
    program = tmp_path_factory.mktemp("go") / "validate"
    run("go", "build", "-tags", "kubelith_prebuilt", "-o", program, "./examples/go/validate", cwd=ROOT)
    return program


def from_program(command, schemas, objects, previous):
    flags = ["--kubernetes-version", RELEASE, "--schema", schemas, *(["--previous", previous] if previous else [])]
    results = [json.loads(line) for line in run(*command, *flags, objects, status=1).split("\n") if line]
    return [
        (severity, *(finding[key] for key in KEYS))
        for severity in SEVERITIES
        for result in results
        for finding in result[severity]
    ]


def from_python(schemas, objects, previous):
    report = kubelith.Validator(RELEASE, [schemas]).validate(objects, previous)
    return [
        (severity, *(getattr(finding, key) for key in KEYS))
        for severity in SEVERITIES
        for finding in getattr(report, severity)
    ]


def from_java(jar, schemas, objects, previous):
    output = run(*JAVA, "-cp", jar, HERE / "Findings.java", RELEASE, schemas, objects, *filter(None, [previous]))
    rows = (line.split(" ") for line in output.splitlines())
    return [(*map(unquote_plus, words), int(line), int(column)) for *words, line, column in rows]


@pytest.mark.parametrize(
    "parts",
    [
        ["coverage", "bundle"],
        ["updates"],
        pytest.param(["shared/real", "shared/coverage", "shared/mutated"], marks=needs_shared),
        pytest.param(["shared/updates"], marks=needs_shared),
    ],
    ids=" ".join,
)
def test_every_language_gives_the_commands_findings(parts, jar, go_program, tmp_path):
    bundle = [{"object": each, "accepted": True} for each in yaml.safe_load_all(BUNDLE)]
    cases = [case for part in parts for case in (bundle if part == "bundle" else recorded(part))]
    schemas = SHARED_CRDS if parts[0].startswith("shared/") else ROOT / "tests/terraform/crds.yaml"

    def write(key):
        path = tmp_path / f"{key}.jsonl"
        path.write_text("\n".join(json.dumps(case[key], ensure_ascii=False) for case in cases), encoding="utf-8")
        return path

    files = schemas, write("object"), write("previous") if "previous" in cases[0] else None
    expected = from_program([KUBELITH, "validate", "--output", "jsonl"], *files)
    assert len(expected) >= sum(not case["accepted"] for case in cases)
    for language, findings in {
        "Python": from_python(*files),
        "Go": from_program([go_program], *files),
        "Java": from_java(jar, *files),
    }.items():
        first_difference = next((pair for pair in zip(findings, expected, strict=False) if pair[0] != pair[1]), None)
        assert (first_difference, len(findings)) == (None, len(expected)), language
