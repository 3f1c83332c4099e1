"""kubelith generate."""

import ast
import json
import os
import re
import subprocess
import sys

import pytest

from tests.bindings.tools import KUBELITH, ROOT, need, run

from .samples import CRD, HERE, OBJECTS, crd_with, without_nulls

PROGRAM = """\
import kubelith
from widgets import V1Widget, V1WidgetSpec, V1WidgetSpecPlugin

spec = V1WidgetSpec(size=3, mode="Fast", port="http", list=[1], parts={"by_name": {}}, _class="a")
spec.plugin = V1WidgetSpecPlugin(additional_fields={"extra": 1})
widget = V1Widget(metadata={"name": "w"}, spec=spec)
print(kubelith.validate(widget).valid, kubelith.loads(kubelith.dumps(widget), V1Widget).spec.size + 1)
"""
MISTAKES = """\
from widgets import V1Widget, V1WidgetSpec
V1WidgetSpec(size="3")
V1WidgetSpec(mode="Slow")
V1WidgetSpec(host_ips="::1")
V1WidgetSpec(sise=3)
V1WidgetSpec().parts.by_nam
V1Widget()
"""


def generate(*arguments, **options):
    return run(KUBELITH, "generate", *arguments, **options)


@pytest.fixture(scope="module")
def mypy(tmp_path_factory):
    """Gives the place of each error."""
    cache = tmp_path_factory.mktemp("mypy")

    def check(folder, status):
        command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", f"--cache-dir={cache}", "."]
        output = run(*command, cwd=folder, status=status, env={"MYPYPATH": ROOT / "python", "PYTHONPATH": ""})
        return re.findall(r"^(\S+:\d+): error", output, re.MULTILINE)

    return check


def through_go(folder, crds, objects):
    """Checks the generated package, and gives what comes of reading each object into its struct and writing it."""
    need("go", "gofmt")
    source = generate("go", "--package", "main", crds)
    kinds = re.findall(r'return &(\w+)\{APIVersion: "(.*)", Kind: "(.*)"\}', source)
    rows = "".join(f'\t"{version} {kind}": func() any {{ return New{name}() }},\n' for name, version, kind in kinds)
    (folder / "go.mod").write_text("module example.com/crds\n\ngo 1.24\n")
    (folder / "types.go").write_text(source, encoding="utf-8")
    (folder / "kinds.go").write_text(f"package main\n\nvar constructors = map[string]func() any{{\n{rows}}}\n")
    (folder / "main.go").write_text((HERE / "round_trip.go").read_text().removeprefix("//go:build ignore\n"))
    assert run("gofmt", "-d", "types.go", cwd=folder) == ""
    run("go", "vet", cwd=folder)
    lines = run("go", "run", "-gcflags=-N -l", ".", cwd=folder, input="\n".join(map(json.dumps, objects)))
    return [json.loads(line) for line in lines.split("\n")[:-1]]


def test_python_runs_and_a_type_checker_finds_mistakes(tmp_path, mypy):
    (tmp_path / "widgets.py").write_text(generate("python", CRD), encoding="utf-8")
    (tmp_path / "program.py").write_text(PROGRAM)
    (tmp_path / "mistakes.py").write_text(MISTAKES)
    assert run(sys.executable, "-Werror", "program.py", cwd=tmp_path) == "True 4\n"
    assert mypy(tmp_path, status=1) == [f"mistakes.py:{line}" for line in range(2, 8)]


def test_python_for_the_real_crds(tmp_path, mypy, real_crds):
    (tmp_path / "crds.py").write_text(generate("python", real_crds), encoding="utf-8")
    assert mypy(tmp_path, status=0) == []
    assert run(sys.executable, "-c", "from crds import *; print(V1HTTPRouteList.__name__)", cwd=tmp_path)


def test_python_declares_the_classes_that_it_makes(widgets):
    classes = [node for node in ast.walk(ast.parse(generate("python", CRD))) if isinstance(node, ast.ClassDef)]
    declared = {node.name: node for node in classes if node.name != "_Field"}
    assert sorted(declared) == dir(widgets)
    for name, node in declared.items():
        attributes = [line.target.id for line in node.body if isinstance(line, ast.AnnAssign)]
        assert [each for each in attributes if each != "additional_fields"] == list(
            getattr(widgets, name).attribute_map
        )
    assert '"""; raise SystemExit(7) # \\\n+build' in ast.get_docstring(declared["V1Widget"])


def test_go_keeps_awkward_objects(tmp_path):
    listed = {"apiVersion": "typed.example.com/v1", "kind": "WidgetList", "metadata": {"continue": "x"}, "items": []}
    objects = [*OBJECTS, listed, listed | {"items": OBJECTS[:2]}]
    assert through_go(tmp_path, CRD, objects) == objects


def test_go_keeps_accepted_resources(tmp_path, real_crds, well_typed):
    objects = list(map(without_nulls, well_typed))
    for ours, theirs in zip(through_go(tmp_path, real_crds, objects), objects, strict=True):
        assert ours == theirs


@pytest.mark.parametrize("language", ["python", "go"])
def test_source_holds_nothing_that_a_terminal_or_compiler_acts_on(language):
    source = subprocess.check_output([KUBELITH, "generate", language, CRD]).decode()
    assert not re.search("[\0-\x08\x0b-\x1f\x7f\u2028\u202e]", source)
    assert not re.search(r"^\s*//\s*(\+build|go:generate)", source, re.MULTILINE)


def test_every_way_to_give_crds_gives_the_same_source(tmp_path):
    os.symlink(CRD, tmp_path / "crd.yaml")
    source = generate("go", CRD)
    assert generate("go", tmp_path) == generate("go", "--schema", CRD) == generate("go", CRD, CRD) == source
    assert generate("go", "-", input=CRD.read_text(encoding="utf-8")) == source


@pytest.mark.parametrize(
    ("arguments", "stdin", "message"),
    [
        (["rust", CRD], None, "python or go"),
        (["go"], None, "give the CRDs"),
        (["go", "missing.yaml"], None, "missing.yaml"),
        (["go", "--package", "func", CRD], None, "name of a Go package"),
        (["go", "--package", "a\nimport", CRD], None, "name of a Go package"),
        (["python", "--package", "a", CRD], None, "only Go"),
        (["python", "-"], OBJECTS[1], "no CustomResourceDefinition"),
        (["python", "-"], crd_with({"type": "array"}), "properties[spec].items"),
    ],
)
def test_refusals(arguments, stdin, message):
    done = subprocess.run([KUBELITH, "generate", *arguments], input=json.dumps(stdin), capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
