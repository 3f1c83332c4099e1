"""Compares the command with what kube-apiserver 1.37.2 answered, with its default gates and with all of them on."""

import json
import os
import subprocess
from collections import defaultdict
from pathlib import Path

from tests.recorded import recorded

ROOT = Path(__file__).resolve().parent.parent
KUBELITH = os.environ.get("KUBELITH", str(ROOT / "build/bin/kubelith"))


def batches():
    """Cases that can share a run of the command do."""
    by_setting = defaultdict(list)
    for case in recorded("release-1.37"):
        by_setting[json.dumps([case["gates"], case["crd"], case["previous"]])].append(case)
    return by_setting.values()


def results_of(cases, folder):
    flags = ["--kubernetes-version", "1.37", "--output", "jsonl"]
    if gates := cases[0]["gates"]:
        flags += ["--feature-gates", gates]
    for flag, key in (("--schema", "crd"), ("--previous", "previous")):
        if content := cases[0][key]:
            (folder / f"{key}.json").write_text(json.dumps(content))
            flags += [flag, folder / f"{key}.json"]
    objects = "\n".join(json.dumps(case["object"]) for case in cases)
    done = subprocess.run([KUBELITH, "validate", *flags, "-"], input=objects.encode(), capture_output=True)
    assert done.returncode in (0, 1), done.stderr
    return map(json.loads, done.stdout.splitlines())


def causes(errors):
    return sorted({(error["field"], error["reason"]) for error in errors if error["reason"].startswith("FieldValue")})


def test_verdicts_and_errors(tmp_path):
    compared = [pair for cases in batches() for pair in zip(cases, results_of(cases, tmp_path), strict=True)]
    wrong = [
        f"{case['id']}: {causes(result['errors'])}, not {causes(case['errors'])}"
        for case, result in compared
        if (result["valid"], causes(result["errors"])) != (case["accepted"], causes(case["errors"]))
    ]
    assert len(compared) == 1597
    assert not wrong, f"{len(wrong)} differ:\n" + "\n".join(wrong[:30])
