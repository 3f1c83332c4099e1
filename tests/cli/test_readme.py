"""The README and the docs show the command's real output, and their links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.bindings.tools import blocks, need, run
from tests.python.installs import install

ROOT = Path(__file__).resolve().parents[2]
README = (ROOT / "README.md").read_text(encoding="utf-8")
PAGES = sorted((ROOT / "docs").glob("*.md"))
TRANSCRIPTS = [
    pytest.param(command, output, id=f"{page.stem}-{index}")
    for page in [ROOT / "README.md", *PAGES]
    for index, (command, output) in enumerate(
        re.findall(r"^```console\n\$ ([^\n]*examples/[^\n]*)\n(.*?)^```$", page.read_text("utf-8"), re.M | re.S)
    )
]


@pytest.fixture
def shell(binary, tmp_path):
    """The environment of a user who has installed kubelith and the official client, in a copy of the examples."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples", ignore=shutil.ignore_patterns("node_modules"))
    return {
        "PATH": os.pathsep.join([str(binary.parent), os.path.dirname(sys.executable), os.environ["PATH"]]),
        "PYTHONPATH": os.pathsep.join([*map(os.path.abspath, sys.path), str(install("37"))]),
        "KUBECACHEDIR": str(tmp_path / "cache"),
    }


def test_each_job_has_a_transcript():
    assert sum(each.id.startswith("README") for each in TRANSCRIPTS) == 5


@pytest.mark.parametrize(("command", "output"), TRANSCRIPTS)
def test_the_output_is_real(shell, tmp_path, command, output):
    if "kubectl" in command or "--render" in command:
        need("kubectl")
    done = subprocess.run(command, shell=True, cwd=tmp_path, env=os.environ | shell, capture_output=True, text=True)
    assert done.stdout == output, done.stderr


def test_the_output_for_pod_security_is_real(kubelith, write):
    (manifest,), (transcript,) = blocks("admission.md", "yaml"), blocks("admission.md", "console")
    command, output = transcript.removeprefix("$ kubelith ").split("\n", 1)
    write({command.split()[-1]: manifest})
    assert kubelith(*command.split()).stdout == output


def test_the_python_program_is_the_one_that_is_run():
    (program,) = re.findall(r"^```python\n(.*?)^```$", README, re.M | re.S)
    assert (ROOT / "examples/python/list_images.py").read_text().endswith(program)


def test_the_examples_of_tests_pass(shell, tmp_path):
    (tmp_path / "crds").mkdir()
    shutil.copy(ROOT / "examples/python/websites/website_crd.yaml", tmp_path / "crds")
    (test,) = [block for block in blocks("python-clients.md", "python") if "def test_" in block]
    (tmp_path / "test_page.py").write_text(test)
    output = run(sys.executable, "-m", "pytest", "test_page.py", "examples/python/websites", cwd=tmp_path, env=shell)
    assert "2 passed" in output


def test_every_page_is_linked():
    assert [page.name for page in PAGES if f"(docs/{page.name})" not in README] == []


def anchors(page):
    titles = re.findall(r"^#+ (.*)$", page.read_text(encoding="utf-8"), re.MULTILINE)
    plain = (re.sub(r"\]\(.*?\)", "", title).lower() for title in titles)
    return {re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in plain}


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", ROOT / "examples/README.md", *PAGES], ids=lambda page: str(page.relative_to(ROOT))
)
def test_links_lead_somewhere(page):
    prose = re.sub(r"^```.*?^```$|`[^`\n]*`", "x", page.read_text(encoding="utf-8"), flags=re.MULTILINE | re.DOTALL)
    broken = []
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{path}#{anchor}")
    assert broken == []
