import os
import subprocess
import sys

import pytest

from .conftest import ROOT

PROGRAM = """\
import kubelith
from kubelith.models import V1Container, V1Pod

pod = kubelith.loads("{}", V1Pod)
pod.spec.containers.append(V1Container(name="a"))
pod.spec.containers[0].image = 3
pod.spec.containerz
V1Container(name=1)
line: int | None = kubelith.validate(pod).errors[0].line
"""


def python(*arguments, cwd=ROOT):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    return subprocess.run([sys.executable, *arguments], cwd=cwd, env=environment, capture_output=True, text=True)


def test_importing_needs_only_a_little_of_the_standard_library():
    result = python("-S", "-c", "import sys, kubelith; print(*{name.split('.')[0] for name in sys.modules})")
    loaded = set(result.stdout.split())
    assert loaded - sys.stdlib_module_names == {"__main__", "kubelith"}
    assert loaded.isdisjoint({"inspect", "json", "pickle", "pprint", "pathlib"})


def test_the_stubs_match_the_package():
    arguments = ["--mypy-config-file", "pyproject.toml", "--allowlist", "tests/python/stubtest_allowlist.txt"]
    result = python("-m", "mypy.stubtest", "kubelith", "--concise", *arguments)
    assert result.returncode == 0, result.stdout


def test_a_type_checker_finds_a_users_mistakes(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    result = python("-m", "mypy", str(tmp_path / "program.py"))
    assert [line.split(":")[1] for line in result.stdout.splitlines() if ": error:" in line] == ["6", "7", "8"]


@pytest.mark.parametrize("example", ["validate.py", "change_image.py"])
def test_the_examples_run(example):
    result = python(f"examples/python/{example}", "examples/manifests/shop.yaml")
    assert (result.returncode, result.stderr) == (0, "")
    assert "shop" in result.stdout
