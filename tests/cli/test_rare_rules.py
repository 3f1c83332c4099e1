"""Rules whose cases do not fit the form of tests/rules."""

import json

import pytest
from manifests import WIDGET_CRD, config_map, rows, widget

LISTS = "apiVersion: v1\nkind: List\nitems:\n- {apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: Node}]}\n"
CLASS = {"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": {"name": "a"}, "provisioner": "a"}


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        pytest.param(LISTS, "nested-list", id="a list in a list"),
        pytest.param("k8s\0\x0a\x7f", "protobuf-malformed", id="protobuf that is cut short"),
        pytest.param(config_map(extra=f"data: {{a: {'a' * (2**20 + 1)}}}\n"), "data-size", id="over 1 MiB of data"),
        pytest.param(
            json.dumps(CLASS | {"parameters": {f"a{number}": "" for number in range(513)}}),
            "parameters-size",
            id="513 parameters",
        ),
    ],
)
def test_the_only_error(kubelith, text, rule):
    (row,) = rows(kubelith("validate", "-o", "jsonl", "-", stdin=text))
    assert [error["rule"] for error in row["errors"]] == [rule]


def test_a_json_schema_can_ask_for_unique_items(kubelith, write):
    write({"widget_v1.json": json.dumps({"properties": {"spec": {"properties": {"sizes": {"uniqueItems": True}}}}})})
    (row,) = rows(kubelith("validate", "--schema", ".", "-o", "jsonl", "-", stdin=widget("sizes: [1, 1]")))
    assert [error["rule"] for error in row["errors"]] == ["schema-unique-items"]


def test_a_field_that_the_server_drops_silently(kubelith):
    crd = WIDGET_CRD.replace("{type: integer}", "{type: array, items: {type: integer, minimun: 1}}")
    (row,) = rows(kubelith("validate", "-o", "jsonl", "-", stdin=crd))
    assert (row["valid"], [warning["rule"] for warning in row["warnings"]]) == (True, ["advice-dropped-field"])
