"""A long list is read in parts. Each test compares that with the same text read whole."""

import json

import pytest
import yaml
from manifests import rows, rules

# Only a list whose items start near the top is cut, and blanks move no finding to another line.
PADDING = " " * 5000


def item(number):
    # In JSON with no line breaks, a second owner starts just as an item does.
    owners = [{"apiVersion": "v1", "kind": "Node", "name": f"n{i}", "uid": "1"} for i in range(number % 4)]
    return {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": f"n{number}" + "_" * (number % 37 == 0), "ownerReferences": owners},
        "data": {"note": "é\n- x\n" * (25_000 if number == 100 else number % 130)},
    }


LIST = {"apiVersion": "v1", "items": [item(number) for number in range(900)], "kind": "List", "metadata": {}}
COMPACT = json.dumps(LIST, separators=(",", ":"), ensure_ascii=False)
INDENTED = json.dumps(LIST, indent=4)
YAML = yaml.dump(LIST, Dumper=yaml.CSafeDumper, allow_unicode=True)


def in_the_middle(text, old, new):
    at = text.index(old, len(text) // 2)
    return text[:at] + new + text[at + len(old) :]


TEXTS = {
    "compact": COMPACT,
    "spaced": json.dumps(LIST),
    "indented": INDENTED,
    "crlf and mark": "\ufeff\n" + INDENTED.replace("\n", "\r\n"),
    "after another document": '{"apiVersion":"v1","kind":"Secret","x":"' + "x" * 200_000 + '"}\n' + INDENTED,
    "two lists": COMPACT + COMPACT,
    "missing comma": in_the_middle(INDENTED, "},\n        {", "}\n        {"),
    "items twice": in_the_middle(INDENTED, "},\n        {", '}], "items": [{"apiVersion": "v1"},\n        {'),
    "another array": in_the_middle(INDENTED, "},\n        {", '}], "other": [{"apiVersion": "v1"},\n        {'),
    "repeated key": in_the_middle(INDENTED, '"data": {', '"data": {"k": "", "k": "",'),
    "cut off": COMPACT[:-100],
    "yaml": YAML,
    "yaml between documents": "kind: A\nx: " + "x" * 200_000 + "\n---\n" + YAML + "---\nkind: B\n",
    "yaml alias": in_the_middle(YAML.replace("kind: Con", "kind: &k Con", 1), "kind: ConfigMap", "kind: *k"),
    "yaml another key": in_the_middle(YAML, "\n- ", "\nother:\n- "),
    "yaml end of document": in_the_middle(YAML, "\n- ", "\n...\n- "),
    "yaml tab": in_the_middle(YAML, "\n  kind", "\n\tkind"),
}


@pytest.mark.parametrize("name", TEXTS)
def test_parts_give_what_the_whole_gives(kubelith, name):
    text, is_yaml = TEXTS[name], name.startswith("yaml")
    padded = text.replace("items:", "items:" + PADDING, 1) if is_yaml else text.replace("[", "[" + PADDING, 1)
    in_parts, whole = (rows(kubelith("validate", "-o", "jsonl", "-j", "3", "-", stdin=t)) for t in (text, padded))
    if "\n" not in text:
        for finding in (finding for row in in_parts for finding in row["errors"]):
            finding["column"] += len(PADDING)
    assert in_parts == whole
    assert any(map(rules, whole))


def test_findings_point_into_the_file(kubelith):
    errors = [e for row in rows(kubelith("validate", "-o", "jsonl", "-", stdin=COMPACT)) for e in row["errors"]]
    assert [COMPACT[e["column"] - 1 :].split('"', 2)[1] for e in errors] == [f"n{i}_" for i in range(0, 900, 37)]


def test_a_list_of_other_things_in_a_folder_is_skipped(kubelith, write):
    write({"a.json": json.dumps({"kind": "ShoppingList", "items": [{"fruit": "pear"}] * 50_000})})
    assert kubelith("validate", ".").stdout.endswith("Skipped 1 other file.\n")
