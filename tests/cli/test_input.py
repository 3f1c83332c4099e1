"""Odd files, and what kubectl and kube-apiserver 1.34.3 made of them.

A case has the file (`input` or `input_base64`), kubectl's verdict, and in `server` the verdict on the same bytes as a
request body. `expect` maps paths to the values that the server returned; `#1.` selects the second object.
"""

import base64
import json
import re
from pathlib import Path

import pytest

HERE = Path(__file__).parent
CASES = [json.loads(line) for line in (HERE / "input_cases.jsonl").read_text().splitlines()]
ABSENT = object()

# The deliberate differences and limits of docs/input.md, with the rule that refuses each.
REFUSED = {
    "text-invalid-utf8-json": "encoding",
    "text-truncated-utf8-json": "encoding",
    "text-encoded-surrogate-json": "encoding",
    "text-invalid-utf8-yaml": "encoding",
    "text-invalid-utf8-comment": "encoding",
    "depth-2000": "too-deep",
}
# What Kubernetes loses and kubelith reads whole. All other such input must be refused.
READ_WHOLE = {"stream-last-line-4096-bytes": {"immutable": True}, "quantity-past-exa": {"spec.hard.cpu": "1000E"}}
LOSS = "(lost-input|quantity|unknown-field)"
# kubectl gives up on the rest of the file. kubelith refuses the same input, and judges its other objects.
JUDGED_FURTHER = {"stream-empty-map-document", "stream-scalar-document", "list-nested", "list-null-item"}
# The server learns these objects' kind from the URL of the request, which a file does not have.
KIND_FROM_URL = {"key-kind-missing", "key-apiversion-missing"}


def find(objects, path):
    selected = re.fullmatch(r"#(\d+)\.(.*)", path)
    value, path = (objects[int(selected[1])], selected[2]) if selected else (objects[0], path)
    for key, index in re.findall(r"([^.\[\]]+)|\[(\d+)\]", path):
        value = value[int(index)] if index else value.get(key, ABSENT)
    return value


@pytest.fixture
def dry_run(kubelith, tmp_path):
    def run(case, mode, name):
        data = case["input"].encode() if "input" in case else base64.b64decode(case["input_base64"])
        (tmp_path / name).write_bytes(data)
        done = kubelith(
            "dry-run", "-k", "1.34", "--schema", HERE / "probe_crd.yaml", "--input-mode", mode, "-o", "jsonl", name
        )
        assert done.returncode in (0, 1), done.stderr
        return done, [json.loads(line) for line in done.stdout.split("\n")[:-1]]

    return run


def check(done, objects, expected):
    assert (done.returncode == 0) == expected["accepted"], done.stderr
    for path, value in expected.get("expect", {}).items():
        assert find(objects, path) == value
    for path in expected.get("absent", []):
        assert find(objects, path) is ABSENT


def check_refused(done, rule):
    assert done.returncode == 1
    assert re.search(rf"^input\S*:\d+:\d+: error: .*\[{rule}\]$", done.stderr, re.MULTILINE), done.stderr


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_as_kubectl(case, dry_run):
    done, objects = dry_run(case, "kubectl", "input")
    if case["id"] in READ_WHOLE:
        check(done, objects, {"accepted": True, "expect": READ_WHOLE[case["id"]]})
    elif case["id"] in REFUSED or case.get("silent_loss"):
        check_refused(done, REFUSED.get(case["id"], LOSS))
    else:
        check(done, objects, case)
        if case["id"] not in JUDGED_FURTHER:
            assert len(objects) == case["objects"]


@pytest.mark.parametrize("case", [case for case in CASES if "server" in case], ids=lambda case: case["id"])
def test_as_request_body(case, dry_run):
    done, objects = dry_run(case, "server", "input." + case["server"]["format"])
    if case["id"] in KIND_FROM_URL:
        check_refused(done, "kind-missing")
    elif case["id"] in REFUSED:
        check_refused(done, REFUSED[case["id"]])
    elif case["id"] in READ_WHOLE:
        check(done, objects, {"accepted": True, "expect": READ_WHOLE[case["id"]]})
    elif case.get("silent_loss"):
        assert re.search(rf"\[{LOSS}\]", done.stderr), done.stderr
    else:
        check(done, objects, case["server"])
