"""JSON Schemas in place of CRDs."""

import json

import pytest
from repositories import places

SCHEMA = json.dumps({"properties": {"spec": {"properties": {"size": {"$ref": "size.json"}}}}})
WIDGET = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: a}\nspec:\n  size: big\n"
WRONG = [("a.yaml", 5, "schema-type")]


@pytest.fixture
def validate(kubelith, write, tmp_path):
    def run(files, *flags):
        write(files)
        return kubelith("validate", "-o", "jsonl", *flags, "a.yaml", env={"XDG_CACHE_HOME": str(tmp_path / "cache")})

    return run


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("example.com/widget_v1.json", WRONG),
        ("all/widget_v1.json", WRONG),
        ("v1.34.0-standalone/widget-example-v1.json", WRONG),
        ("example.org/widget_v1.json", [("a.yaml", 2, "no-schema")]),
        ("example.com/widget_v2.json", [("a.yaml", 2, "no-schema")]),
    ],
)
def test_a_catalogue_is_searched_by_group_kind_and_version(validate, path, expected):
    files = {
        "a.yaml": WIDGET,
        f"catalog/{path}": SCHEMA,
        f"catalog/{path.split('/')[0]}/size.json": '{"type": "integer"}',
    }
    assert places(validate(files, "--schema", "catalog")) == expected


def test_a_broken_schema_is_no_missing_one(validate):
    files = {"a.yaml": WIDGET, "catalog/widget_v1.json": '{"type": '}
    assert places(validate(files, "--schema", "catalog", "--missing-schema", "skip")) == [
        ("a.yaml", 2, "json-schema-broken")
    ]


def test_a_comment_names_the_schema_of_its_own_document(validate):
    text = (
        f"---\n# yaml-language-server: $schema=schemas/widget.json\n{WIDGET}---\n{WIDGET.replace('Widget', 'Gadget')}"
    )
    files = {"a.yaml": text, "schemas/widget.json": SCHEMA, "schemas/size.json": '{"type": "integer"}'}
    assert places(validate(files)) == [("a.yaml", 7, "schema-type"), ("a.yaml", 10, "no-schema")]


def test_a_schema_is_downloaded_only_if_allowed_and_then_kept(validate, served):
    folder, url, requests = served
    (folder / "widget.json").write_text(SCHEMA)
    (folder / "size.json").write_text('{"type": "integer"}')
    files = {"a.yaml": f"# yaml-language-server: $schema={url}/widget.json\n{WIDGET}"}
    refused = validate(files)
    assert (places(refused), requests) == ([("a.yaml", 3, "no-schema")], [])
    assert "needs --allow-downloads" in refused.stdout
    assert places(validate(files, "--allow-downloads")) == places(validate(files)) == [("a.yaml", 6, "schema-type")]
    assert requests == ["/widget.json", "/size.json"]


def test_missing_schemas_are_summed_up_by_kind(kubelith, write):
    write({"a.yaml": "---\n".join([WIDGET] * 3 + [WIDGET.replace("Widget", "Gadget")])})
    text = kubelith("validate", "a.yaml").stdout
    assert text.count("[no-schema]") == 2
    assert "Widget of example.com/v1 has no schema: 3 objects" in text
    assert "0 valid, 4 invalid" in text
