"""`kubelith diff`."""

import base64
import json
import random
import re

import pytest

from tests.bindings.tools import ROOT, blocks

WEB = """\
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - name: app
          image: shop:1
          env: [{name: A, value: a}, {name: B, value: b}]
      tolerations: [{key: a, operator: Exists}, {key: b, operator: Exists}]
"""
ENV = 'spec.template.spec.containers[name="app"].env'


def config(data, name="a", kind="ConfigMap", field="data"):
    return json.dumps({"apiVersion": "v1", "kind": kind, "metadata": {"name": name}, field: data}) + "\n"


@pytest.fixture
def diff(kubelith, write):
    def run(before, after, *flags):
        write({"live.yaml": before, "new.yaml": after})
        return kubelith("diff", "--previous", "live.yaml", *flags, "new.yaml")

    return run


@pytest.fixture
def changes(diff):
    def run(before, after, *flags):
        result = json.loads(diff(before, after, "-o", "jsonl", *flags).stdout)
        return [(c["type"], c["path"], c.get("before"), c.get("after")) for c in result["changes"]]

    return run


def test_the_example_in_the_docs(diff):
    done = diff(WEB, WEB.replace("replicas: 2", "replicas: 3").replace("shop:1", "shop:2"))
    assert (done.returncode, done.stdout) == (1, *blocks("diff.md", "text"))


@pytest.mark.parametrize("method", ["apply", "server-side", "replace"])
def test_writing_out_a_default_changes_nothing(diff, method):
    done = diff(WEB, WEB + "  revisionHistoryLimit: 10\n", "--method", method)
    assert (done.returncode, done.stdout) == (0, "1 unchanged.\n")


def test_it_needs_the_previous_objects(kubelith):
    done = kubelith("diff", "-", stdin=WEB)
    assert done.returncode == 2 and "--previous" in done.stderr


def test_a_refusal_is_shown_in_place_of_changes(diff):
    done = diff(WEB, WEB.replace("app: web", "app: shop"))
    assert done.returncode == 1 and "spec.selector" in done.stdout and done.stdout.endswith("1 refused.\n")


def test_items_are_matched_by_key(changes):
    after = WEB.replace(
        "[{name: A, value: a}, {name: B, value: b}]", "[{name: C}, {name: B, value: x}, {name: A, value: a}]"
    )
    assert changes(WEB, after) == [
        ("add", f'{ENV}[name="C"]', None, {"name": "C"}),
        ("change", f'{ENV}[name="B"].value', "b", "x"),
        ("reorder", ENV, [{"name": "A"}, {"name": "B"}], [{"name": "B"}, {"name": "A"}]),
    ]


def test_items_with_no_key_are_aligned(changes):
    assert changes(WEB, WEB.replace("{key: a, operator: Exists}, ", "")) == [
        ("remove", "spec.template.spec.tolerations[0]", {"key": "a", "operator": "Exists"}, None)
    ]


def test_items_of_a_custom_resource_are_matched_by_the_keys_of_its_crd(diff):
    mixer = "apiVersion: histories.example.com/v1\nkind: Mixer\nmetadata: {name: a}\n"
    mixer += "spec: {ports: [%s{port: 2, name: %s}]}\n"
    crd = (ROOT / "tests/histories/mixer_crd.yaml").read_text() + "---\n"
    lines = diff(crd + mixer % ("{port: 1}, ", "a"), crd + mixer % ("", "b"), "-o", "jsonl").stdout.splitlines()
    paths = [change["path"] for change in json.loads(lines[1])["changes"]]
    assert paths == ['spec.ports[port=1,protocol="TCP"]', 'spec.ports[port=2,protocol="TCP"].name']


def test_a_custom_resource_with_no_crd_is_compared_as_written(changes):
    def widget(metadata, spec):
        return json.dumps(
            {"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "a", **metadata}, "spec": spec}
        )

    applied = {"kubectl.kubernetes.io/last-applied-configuration": widget({}, {"a": 1, "b": 1})}
    live = widget({"uid": "a", "annotations": applied}, {"a": 1, "b": 1, "default": 1})
    for before in (live, widget({}, {"a": 1, "b": 1})):
        assert changes(before, widget({}, {"a": 2}), "--missing-schema", "skip") == [
            ("change", "spec.a", 1, 2),
            ("remove", "spec.b", 1, None),
        ]


def test_creations_and_with_prune_deletions(diff):
    before, after = config({}, "gone") + config({}, "kept"), config({}, "kept") + config({"a": "b"}, "new")
    for flags, gone in (([], []), (["--prune"], [("gone", "delete")])):
        results = [json.loads(line) for line in diff(before, after, "-o", "jsonl", *flags).stdout.splitlines()]
        assert [(r["name"], r["operation"]) for r in results] == [("kept", "unchanged"), ("new", "create"), *gone]
    assert results[1]["changes"][0]["after"] == json.loads(config({"a": "b"}, "new")) | {
        "metadata": {"name": "new", "namespace": "default"}
    }
    assert diff(before, config({}, "kept")).returncode == 0
    assert diff(before, config({}, "kept"), "--prune").returncode == 1


@pytest.mark.parametrize(
    ("before", "old", "new", "restarts"),
    [
        (WEB, "shop:1", "shop:2", True),
        (WEB, "replicas: 2", "replicas: 3", False),
        (WEB + "  paused: true\n", "shop:1", "shop:2", False),
        (WEB.replace("replicas: 2", "replicas: 0"), "shop:1", "shop:2", False),
        (WEB.replace("Deployment", "ReplicaSet"), "shop:1", "shop:2", False),
        (WEB.replace("Deployment", "StatefulSet"), "value: a", "value: x", True),
        (WEB.replace("Deployment", "StatefulSet") + "  updateStrategy: {type: OnDelete}\n", "shop:1", "shop:2", False),
    ],
)
def test_restarts(diff, before, old, new, restarts):
    result = json.loads(diff(before, before.replace(old, new), "-o", "jsonl").stdout)
    assert (result["operation"], result["restartsPods"]) == ("update", restarts)


@pytest.mark.parametrize("output", ["text", "jsonl", "markdown"])
@pytest.mark.parametrize("method", ["apply", "server-side"])
def test_a_secrets_values_are_masked(diff, output, method):
    def secret(name, **values):
        return config(values, name, "Secret", "stringData")

    before = secret("a", same="hunter1", changed="hunter2") + secret("gone", key="hunter3")
    after = secret("a", same="hunter1", changed="hunter4", added="hunter5") + secret("new", key="hunter6")
    text = diff(before, after, "--prune", "--method", method, "-o", output).stdout
    assert "hunter" not in text and base64.b64encode(b"hunter").decode() not in text
    assert "data.changed" in text and "data.added" in text and "(hidden, after)" in text and "data.same" not in text


def test_long_text_shows_the_lines_that_change(diff):
    rng = random.Random(1)
    lines = [f"line {number}" for number in range(5000)]
    edited = [f"{line} changed" if rng.random() < 0.01 else line for line in lines if rng.random() > 0.01]
    text = diff(config({"a": "\n".join(lines)}), config({"a": "\n".join(edited)})).stdout
    assert re.findall(r"^    - +(.*)", text, re.MULTILINE) == sorted(set(lines) - set(edited), key=lines.index)
    assert re.findall(r"^    \+ +(.*)", text, re.MULTILINE) == [line for line in edited if line.endswith("changed")]
    assert len(text.splitlines()) < 1000


def test_text_that_differs_throughout_is_replaced_whole(diff):
    before, after = ("\n".join(f"{side} {number}" for number in range(3000)) for side in "ab")
    text = diff(config({"a": before}), config({"a": after})).stdout
    assert (text.count("\n    - "), text.count("\n    + ")) == (3000, 3000)


def test_users_text_stays_text(diff):
    hostile = "```\n@everyone <img src=x>\n````\n"
    role = {"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "Role", "metadata": {"name": "`a` @b\x1b[2J"}}
    after = config({"a": hostile, "b": "\x1b[2J\u202e"}) + json.dumps(role)
    for output in ("text", "markdown", "jsonl"):
        text = diff(config({"a": "a"}), after, "-o", output).stdout
        assert "\x1b" not in text and "\u202e" not in text
    assert json.loads(text.splitlines()[0])["changes"][0]["after"] == hostile
    markdown = diff(config({"a": "a"}), after, "-o", "markdown").stdout
    prose = re.sub(r"(`+)(?!`).*?(?<!`)\1(?!`)", "", markdown, flags=re.DOTALL)
    assert "@everyone" in markdown and not re.search("[@<`]", prose)


def test_markdown_fits_a_comment(diff):
    after = "".join(config({"a": "line\n" * 3000}, f"a{number}") for number in range(20))
    text = diff(config({}) + config({}, "b"), after, "-o", "markdown").stdout
    assert len(text) < 65_536 and text.startswith("### 20 to create.\n")
    assert "more lines" in text and "Left out for length" in text


def test_colour(diff):
    assert "\x1b[32m+ shop:2\x1b[0m" in diff(WEB, WEB.replace("shop:1", "shop:2"), "--color", "always").stdout
