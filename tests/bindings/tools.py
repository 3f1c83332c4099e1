"""What the tests of the C ABI, of the bindings on it and of the packages share."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
HERE = Path(__file__).resolve().parent
KUBELITH = Path(os.environ.get("KUBELITH", ROOT / "build/bin/kubelith"))
BUILD = KUBELITH.parent.parent
SHOP = ROOT / "examples/manifests/shop.yaml"
CC = [os.environ.get("CC", "cc"), "-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror"]
# These programs end long before the optimising compiler would pay for itself.
JAVA = ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Dfile.encoding=UTF-8"]


def need(*programs):
    if missing := [program for program in programs if shutil.which(program) is None]:
        pytest.skip(f"this needs {' and '.join(missing)}")


def run(*command, status=0, env=None, **options):
    """Returns the standard output. `env` is added to the environment."""
    environment = os.environ | {name: str(value) for name, value in (env or {}).items()}
    done = subprocess.run(command, capture_output=True, encoding="utf-8", env=environment, **options)
    assert done.returncode == status, done.stdout[-4000:] + done.stderr[-4000:]
    return done.stdout


def blocks(page, language):
    """The fenced blocks of a page in one language."""
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)


def examples(page, language):
    """Each program of a page, with the `text` block that shows what it prints."""
    return list(zip(blocks(page, language), blocks(page, "text"), strict=True))
