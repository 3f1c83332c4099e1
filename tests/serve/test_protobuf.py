"""Protobuf through the C ABI, against the fixtures of k8s.io/api."""

import ctypes
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from .conftest import KUBELITH, MAPS, named

ROOT = Path(__file__).resolve().parents[2]
JSON, PROTOBUF = 0, 3
PROTOBUF_TYPE = "application/vnd.kubernetes.protobuf"


class Text(ctypes.Structure):
    _fields_ = [("data", ctypes.c_void_p), ("size", ctypes.c_size_t)]


@pytest.fixture(scope="module")
def convert():
    """Reads one document and writes it again. It raises ValueError with the message and the rule."""
    library = ctypes.CDLL(str(KUBELITH.parents[1] / "lib/libkubelith.so"))

    def text_of(accessor, handle):
        accessor.restype = Text
        text = accessor(handle)
        return ctypes.string_at(text.data, text.size)

    def run(content, form):
        document, written, error = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_void_p()
        size, at = ctypes.c_size_t(len(content)), ctypes.byref
        try:
            if library.kl_document_read(content, size, 0, None, at(document), at(error)) or library.kl_document_write(
                document, form, at(written), at(error)
            ):
                raise ValueError(text_of(library.kl_error_message, error), text_of(library.kl_error_rule, error))
            return text_of(library.kl_buffer_text, written)
        finally:
            library.kl_document_free(document)
            library.kl_buffer_free(written)
            library.kl_error_free(error)

    return run


@pytest.fixture(scope="module")
def fixtures():
    """KUBELITH_API_MODULE names a copy of another release of the module."""
    if not (module := os.environ.get("KUBELITH_API_MODULE")):
        if shutil.which("go") is None:
            pytest.skip("Go is needed for the fixtures of k8s.io/api")
        command = ["go", "-C", ROOT / "go/k8s/integration", "mod", "download", "-json", "k8s.io/api"]
        module = json.loads(subprocess.check_output(command))["Dir"]
    return sorted(Path(module, "testdata/HEAD").glob("*.pb"))


def test_the_fixtures_are_read_and_written_to_the_byte(convert, fixtures):
    agreed, differing = 0, []
    for path in fixtures:
        binary, text = path.read_bytes(), path.with_suffix(".json").read_bytes()
        try:
            read = convert(binary, JSON)
        except ValueError as error:
            # The module also has long removed versions, and the options of requests.
            assert b"is no built-in kind" in error.args[0], path.name
            continue
        if json.loads(read) == json.loads(text) and convert(text, PROTOBUF) == binary:
            agreed += 1
        else:
            differing.append(path.name)
    assert differing == []
    assert agreed > 90


def test_every_way_to_write_a_schema_comes_back(convert):
    schema = {
        "additionalProperties": False,
        "additionalItems": {"maximum": -1.5},
        "items": [{"type": "string", "default": {"a": [1]}}],
        "not": {"items": {"enum": [1, "a"]}, "additionalProperties": True},
        "dependencies": {"a": ["b"], "c": {"minLength": 1}},
    }
    version = {"name": "v1", "served": False, "schema": {"openAPIV3Schema": schema}}
    crd = {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "spec": {"versions": [version]}}
    assert json.loads(convert(convert(json.dumps(crd).encode(), PROTOBUF), JSON)) == crd


def test_two_fields_of_a_counter_with_one_number_are_told_apart(convert):
    shared = {"name": "a", "counters": {"a": {"value": "1", "consumptionPolicy": {"default": "1"}}}}
    use = {"counterSet": "a", "counters": {"a": {"value": "1", "valueFrom": {"capacityName": "memory"}}}}
    spec = {"sharedCounters": [shared], "devices": [{"name": "a", "consumesCounters": [use]}]}
    slice_ = {"apiVersion": "resource.k8s.io/v1", "kind": "ResourceSlice", "spec": spec}
    assert json.loads(convert(convert(json.dumps(slice_).encode(), PROTOBUF), JSON)) == slice_


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [({"datas": {}}, "datas"), ({"data": {"a": 1}}, "data"), ({"kind": "Widget"}, "only built-in")],
)
def test_what_protobuf_cannot_hold_is_not_lost_in_silence(convert, fields, complaint):
    with pytest.raises(ValueError, match=complaint):
        convert(json.dumps({"apiVersion": "v1", "kind": "ConfigMap"} | fields).encode(), PROTOBUF)


def test_a_server_and_the_command_take_it(convert, api, tmp_path):
    sent = convert(json.dumps({"apiVersion": "v1", "kind": "ConfigMap"} | named("a")).encode(), PROTOBUF)
    answer = api.must("POST", MAPS, sent, {"Content-Type": PROTOBUF_TYPE, "Accept": PROTOBUF_TYPE})
    assert json.loads(convert(answer, JSON)) == api.must("GET", f"{MAPS}/a")
    (tmp_path / "whole.pb").write_bytes(sent)
    (tmp_path / "cut.pb").write_bytes(sent[:-7])
    done = subprocess.run(
        [KUBELITH, "validate", "-o", "jsonl", "whole.pb", "cut.pb"], cwd=tmp_path, capture_output=True
    )
    rules = [[error["rule"] for error in json.loads(line)["errors"]] for line in done.stdout.splitlines()]
    assert rules == [[], ["protobuf-malformed"]]
