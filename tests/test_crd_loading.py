"""How the command finds CRDs, what it says of broken ones, and what stops a hostile one."""

import json
import resource
import subprocess
from pathlib import Path

import pytest

from tests.test_rules import KUBELITH

HEAD = """\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: pumps.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Pump, plural: pumps}
  versions:
"""
CMAKE_CACHE = Path(KUBELITH).parents[1] / "CMakeCache.txt"
IS_OPTIMISED = CMAKE_CACHE.exists() and "CMAKE_BUILD_TYPE:STRING=Release" in CMAKE_CACHE.read_text()
# The promise of 512 KiB is for an optimised build.
STACK_BYTES = (512 if IS_OPTIMISED else 2048) << 10


def version(spec, name="v1", storage=True, served=True, **more):
    """As the first version of a CRD, it has `spec` on line 14."""
    return f"""\
  - <<: {json.dumps({"name": name, "served": served, "storage": storage, **more})}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec: {json.dumps(spec)}
"""


def crd(spec, **more):
    return HEAD + version(spec, **more)


def pump(spec, name="v1"):
    return json.dumps({"apiVersion": f"example.com/{name}", "kind": "Pump", "metadata": {"name": "a"}, "spec": spec})


def rules(findings):
    return [finding["rule"] for finding in findings]


@pytest.fixture
def run(tmp_path):
    def small_stack():
        resource.setrlimit(resource.RLIMIT_STACK, (STACK_BYTES, STACK_BYTES))

    def run_with(*arguments, command="validate", **files):
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        line = [KUBELITH, command, "--output", "jsonl", *arguments]
        done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, preexec_fn=small_stack)
        assert done.returncode in (0, 1, 2), done.stderr
        return done, [json.loads(line) for line in done.stdout.splitlines()]

    return run_with


def test_a_crd_may_follow_its_object(run):
    _, [result, _] = run("object", "crd", crd=crd({"type": "string"}), object=pump(1))
    assert rules(result["errors"]) == ["schema-type"]


def test_a_crd_saved_from_a_cluster_loads(run):
    _, [stored] = run("crd", command="dry-run", crd=crd({"type": "string"}))
    stored["status"]["conditions"] = [{"type": "Established", "status": "True", "fromALaterRelease": 1}]
    saved = json.dumps({"apiVersion": "v1", "kind": "List", "items": [stored]})
    _, [result] = run("--schema", "saved", "object", saved=saved, object=pump("a"))
    assert (result["errors"], result["warnings"]) == ([], [])


@pytest.mark.parametrize(("rival", "warnings"), [("string", []), ("integer", ["advice-crd-conflict"])])
def test_a_schema_wins_over_an_input(run, rival, warnings):
    files = {"given": crd({"type": "string"}), "rival": crd({"type": rival}), "object": pump("a")}
    _, [_, result] = run("--schema", "given", "rival", "object", **files)
    assert result["valid"]
    assert rules(result["warnings"]) == warnings
    assert all("given:1" in found["message"] and "rival:1" in found["message"] for found in result["warnings"])


@pytest.mark.parametrize(
    "spec",
    [
        {},
        {"type": "string", "maxLength": "3"},
        {"type": "string", "pattern": "("},
        {"type": "string", "default": 1},
        {"type": "string", "x-kubernetes-validations": [{"rule": "self >"}]},
    ],
)
def test_a_broken_crd_is_named_with_its_line(run, spec):
    _, [result] = run("--schema", "broken", "object", broken=crd(spec), object=pump("a"))
    assert rules(result["errors"]) == ["crd-broken"]
    assert "broken:14:" in result["errors"][0]["message"]


@pytest.mark.parametrize(
    ("right", "wrong", "line"),
    [
        ("name: pumps.example.com", "name: pump.example.com", 3),
        ("scope: Cluster", "scope: cluster", 6),
        (", plural: pumps", "", 7),
        ('"storage": true', '"storage": false', 8),
    ],
)
def test_a_crd_that_no_server_holds_is_named_with_its_line(run, right, wrong, line):
    broken = crd({"type": "string"}).replace(right, wrong)
    _, [result] = run("--schema", "broken", "object", broken=broken, object=pump("a"))
    assert rules(result["errors"]) == ["crd-broken"]
    assert f"broken:{line}:" in result["errors"][0]["message"]


def test_a_crd_without_a_kind_cannot_be_loaded(run):
    nameless = crd({"type": "string"}).replace("kind: Pump, ", "")
    done, _ = run("--schema", "nameless", "object", nameless=nameless, object=pump("a"))
    assert done.returncode != 0
    assert "nameless:1" in done.stderr


def test_an_unknown_keyword_is_ignored_with_a_warning(run):
    _, [result] = run("--schema", "crd", "object", crd=crd({"type": "string", "readOnly": True}), object=pump("a"))
    assert result["valid"]
    assert rules(result["warnings"]) == ["advice-crd-unknown-field"]


def test_versions(run):
    text = crd({"type": "string"}) + version({"type": "string"}, "v2", False, deprecated=True)
    text += version({"type": "string"}, "v3", False, served=False)
    objects = "\n".join(pump("a", name) for name in ("v2", "v3"))
    _, [deprecated, unserved] = run("--schema", "crd", "objects", crd=text, objects=objects)
    assert (deprecated["valid"], rules(deprecated["warnings"])) == (True, ["crd-version-deprecated"])
    assert rules(unserved["errors"]) == ["crd-version-not-served"]


def test_a_dry_run_loses_what_the_storage_version_lacks(run):
    kept = {"kept": {"type": "integer"}}
    text = crd({"type": "object", "properties": kept})
    text += version({"type": "object", "properties": {**kept, "lost": {"type": "integer"}}}, "v2", False)
    _, [stored] = run(
        "--schema", "crd", "object", command="dry-run", crd=text, object=pump({"kept": 1, "lost": 2}, "v2")
    )
    assert (stored["apiVersion"], stored["spec"]) == ("example.com/v2", {"kept": 1})


def test_defaults_that_multiply_are_stopped(run):
    spec = {"type": "string"}
    for _ in range(12):
        spec = {"type": "array", "default": [{}] * 10, "items": {"type": "object", "properties": {"a": spec}}}
    _, [result] = run("--schema", "crd", "object", crd=crd(spec), object=pump([{}]))
    assert rules(result["errors"]) == ["defaults-too-large"]


def test_conditions_that_multiply_are_stopped(run):
    spec = {"type": "string", "allOf": [{}] * 2000}
    _, [result] = run("--schema", "crd", "object", crd=crd(spec), object=pump("a" * 200_000))
    assert rules(result["errors"]) == ["schema-too-costly"]


def test_patterns_that_are_too_large_together_are_refused(run):
    spec = {"type": "string", "allOf": [{"pattern": rf"\pL{{100}}{number}"} for number in range(400)]}
    _, [result] = run("crd", crd=crd(spec))
    assert set(rules(result["errors"])) == {"crd-pattern"}


def nested(opening, inner, closing, depth=980):
    """As text, since Python's own encoder would run out of stack."""
    return opening * depth + inner + closing * depth


@pytest.mark.parametrize(
    ("spec", "value", "errors"),
    [
        (
            nested(
                '{"type":"array","maxItems":1,"items":',
                '{"type":"integer","x-kubernetes-validations":[{"rule":"self > 1"}]}',
                "}",
            ),
            nested("[", "1", "]"),
            ["cel-rule"],
        ),
        (
            nested('{"type":"object","additionalProperties":', '{"type":"string"}', "}"),
            nested('{"a":', "1", "}"),
            ["schema-type"],
        ),
        ('{"type":"integer","not":' + nested('{"not":', "{}", "}") + "}", "1", ["schema-not"]),
    ],
    ids=["lists", "maps", "conditions"],
)
def test_the_deepest_schemas_fit_a_small_stack(run, spec, value, errors):
    files = {"crd": crd("SPEC").replace('"SPEC"', spec), "object": pump("SPEC").replace('"SPEC"', value)}
    _, [definition, result] = run("crd", "object", **files)
    assert definition["valid"]
    assert rules(result["errors"]) == errors
