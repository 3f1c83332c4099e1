"""The command, Python, Go and Java give identical findings, down to the message and the column."""

import gzip
import json
from urllib.parse import unquote_plus

import pytest

import kubelith

from .tools import HERE, JAVA, KUBELITH, ROOT, need, run

CONFORMANCE = ROOT.parent / "shared/conformance"
SCHEMAS = CONFORMANCE / "crds"
RELEASE = "1.34"
SEVERITIES = ("errors", "warnings")
KEYS = ("field", "reason", "rule", "message", "line", "column")

pytestmark = pytest.mark.skipif(not CONFORMANCE.is_dir(), reason="the conformance sets in ../shared are not here")


@pytest.fixture(scope="module")
def go_program(tmp_path_factory):
    need("go")
    program = tmp_path_factory.mktemp("go") / "validate"
    run("go", "build", "-tags", "kubelith_prebuilt", "-o", program, "./examples/go/validate", cwd=ROOT)
    return program


def from_program(command, objects, previous):
    flags = ["--kubernetes-version", RELEASE, "--schema", SCHEMAS, *(["--previous", previous] if previous else [])]
    results = [json.loads(line) for line in run(*command, *flags, objects, status=1).split("\n") if line]
    return [
        (severity, *(finding[key] for key in KEYS))
        for severity in SEVERITIES
        for result in results
        for finding in result[severity]
    ]


def from_python(objects, previous):
    report = kubelith.Validator(RELEASE, [SCHEMAS]).validate(objects, previous)
    return [
        (severity, *(getattr(finding, key) for key in KEYS))
        for severity in SEVERITIES
        for finding in getattr(report, severity)
    ]


def from_java(jar, objects, previous):
    output = run(*JAVA, "-cp", jar, HERE / "Findings.java", RELEASE, SCHEMAS, objects, *filter(None, [previous]))
    rows = (line.split(" ") for line in output.splitlines())
    return [(*map(unquote_plus, words), int(line), int(column)) for *words, line, column in rows]


@pytest.mark.parametrize("sets", [["real", "coverage", "mutated"], ["updates"]], ids=["creates", "updates"])
def test_every_language_gives_the_commands_findings(sets, jar, go_program, tmp_path):
    cases = []
    for name in sets:
        with gzip.open(CONFORMANCE / f"{name}.jsonl.gz") as lines:
            cases += map(json.loads, lines)

    def write(key):
        path = tmp_path / f"{key}.jsonl"
        path.write_text("\n".join(json.dumps(case[key], ensure_ascii=False) for case in cases), encoding="utf-8")
        return path

    files = write("object"), write("previous") if "previous" in cases[0] else None
    expected = from_program([KUBELITH, "validate", "--output", "jsonl"], *files)
    assert len(expected) >= sum(not case["accepted"] for case in cases)
    for language, findings in {
        "Python": from_python(*files),
        "Go": from_program([go_program], *files),
        "Java": from_java(jar, *files),
    }.items():
        first_difference = next((pair for pair in zip(findings, expected, strict=False) if pair[0] != pair[1]), None)
        assert (first_difference, len(findings)) == (None, len(expected)), language
