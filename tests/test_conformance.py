"""Compares the command with what a real API server answered."""

import json
import os
import subprocess

import pytest

from tests.recorded import ROOT, SHARED_CRDS, parts, recorded

KUBELITH = os.environ.get("KUBELITH", str(ROOT / "build/bin/kubelith"))


def run(command, cases, folder, *more):
    flags = ["--kubernetes-version", "1.34", "--output", "jsonl", *more]
    if any(case["crd"] for case in cases):
        flags += ["--schema", SHARED_CRDS]
    if previous := {json.dumps(case["previous"]) for case in cases if "previous" in case}:
        (folder / "previous.jsonl").write_text("\n".join(previous))
        flags += ["--previous", folder / "previous.jsonl"]
    objects = "\n".join(json.dumps(case["object"]) for case in cases)
    done = subprocess.run([KUBELITH, command, *flags, "-"], input=objects.encode(), capture_output=True)
    assert done.returncode in (0, 1), done.stderr
    return zip(cases, map(json.loads, done.stdout.splitlines()), strict=True)


def error_set(errors):
    return sorted({(error["field"], error["reason"]) for error in errors})


def differences(got, wanted, path=""):
    if isinstance(got, dict) and isinstance(wanted, dict):
        pairs = {key: (got.get(key, "(absent)"), wanted.get(key, "(absent)")) for key in {*got, *wanted}}
    elif isinstance(got, list) and isinstance(wanted, list) and len(got) == len(wanted):
        pairs = dict(enumerate(zip(got, wanted, strict=True)))
    else:
        return [] if got == wanted else [f"{path}: {got!r}, not {wanted!r}"]
    return [line for key, pair in pairs.items() for line in differences(*pair, f"{path}.{key}")]


@pytest.mark.parametrize("name", parts("real", "coverage", "mutated", "updates", "status"))
def test_verdicts_errors_and_warnings(name, tmp_path):
    wrong = []
    flags = ["--subresource", "status"] if name.endswith("status") else []
    for case, result in run("validate", recorded(name), tmp_path, *flags):
        warned = any(not warning["rule"].startswith("advice-") for warning in result["warnings"])
        if result["valid"] != case["accepted"]:
            wrong.append(f"{case['id']}: verdict")
        elif case["stage"] == "validate" and error_set(result["errors"]) != error_set(case["errors"]):
            wrong.append(f"{case['id']}: {error_set(result['errors'])}, not {error_set(case['errors'])}")
        elif warned != (case["warnings"] > 0) and (case["accepted"] or not warned):
            # The server keeps most warnings for objects that it accepts, and kubelith gives them anyway.
            wrong.append(f"{case['id']}: the server gave {case['warnings']} warnings")
    assert not wrong, f"{len(wrong)} differ:\n" + "\n".join(wrong[:30])


@pytest.mark.parametrize("name", parts("real", "coverage"))
def test_dry_run_gives_what_was_stored(name, tmp_path):
    cases = [case for case in recorded(name) if "stored" in case]
    wrong = [
        f"{case['id']}{line}"
        for case, got in run("dry-run", cases, tmp_path)
        for line in differences(got, case["stored"])
    ]
    assert not wrong, f"{len(wrong)} differ:\n" + "\n".join(wrong[:30])


def test_cases_from_bug_reports(tmp_path):
    for case in (case for case in recorded("reported") if case["type"] == "validate"):
        flags = ["--kubernetes-version", "1.34", "--output", "jsonl"]
        if case["crd"]:
            (tmp_path / "crd.yaml").write_text(as_text(case["crd"]), encoding="utf-8")
            flags += ["--schema", tmp_path / "crd.yaml"]
        done = subprocess.run(
            [KUBELITH, "validate", *flags, "-"], input=as_text(case["input"]).encode(), capture_output=True
        )
        result = json.loads(done.stdout)
        causes = {error["field"] for error in result["errors"] if error["reason"].startswith("FieldValue")}
        assert (result["valid"], sorted(causes)) == (case["valid"], case["fields"]), case["id"]


def as_text(manifest):
    return manifest if isinstance(manifest, str) else json.dumps(manifest)
