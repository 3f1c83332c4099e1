import gzip
import json
import re
import sys

import pytest

from .conftest import ROOT, python
from .installs import importable
from .test_validation import BAD_POD, CRD, POD

PROGRAM = """\
import kubelith
from kubelith.models import V1Container, V1Pod

pod = kubelith.loads("{}", V1Pod)
pod.spec.containers.append(V1Container(name="a"))
pod.kind = 3
pod.spec.containerz
V1Container(name=1)
line: int | None = kubelith.validate(pod).errors[0].line
"""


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


def test_the_manuals_examples_run(tmp_path, pod_list):
    case = json.loads((ROOT / "tests/data/allocation.jsonl").read_text().splitlines()[0])
    files = {
        "web.yaml": (ROOT / "examples/manifests/shop.yaml").read_text().split("---")[0].encode(),
        "pods.json": pod_list,
        "crds/widget.yaml": CRD.encode(),
        "cluster.yaml": "\n---\n".join(map(json.dumps, [case["node"], *case["objects"]])).encode(),
        "east.json.gz": gzip.compress(POD.encode()),
        "west.json.gz": gzip.compress(BAD_POD.encode()),
        "manual.py": "".join(re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S)).encode(),
    }
    (tmp_path / "crds").mkdir()
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    with importable("35"):
        result = python("manual.py", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert "east.json.gz valid\nwest.json.gz invalid: 1 error\nPod web\n" in result.stdout


@pytest.mark.parametrize("page", ["python-models.md", "python-clients.md"])
def test_the_examples_of_the_other_pages_run(page, tmp_path, kubelith_server, monkeypatch):
    (tmp_path / "crds").mkdir()
    (tmp_path / "crds/widget.yaml").write_text(CRD)
    monkeypatch.setenv("KUBECONFIG", str(kubelith_server.kubeconfig))
    with importable("37"):
        result = python(
            "-c", "".join(re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)), cwd=tmp_path
        )
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("example", ["validate.py", "change_image.py"])
def test_the_examples_run(example):
    result = python(f"examples/python/{example}", "examples/manifests/shop.yaml")
    assert (result.returncode, result.stderr) == (0, "")
    assert "shop" in result.stdout
