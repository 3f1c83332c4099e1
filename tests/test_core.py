"""Runs the GoogleTest programs of tests/core/, so that one run reports every test."""

import os
import subprocess
from pathlib import Path

import pytest

TESTS = Path(__file__).resolve().parent
PROGRAMS = Path(os.environ.get("KUBELITH", TESTS.parent / "build/bin/kubelith")).parent


def test_reading_with_simdjsons_portable_kernel(monkeypatch):
    monkeypatch.setenv("SIMDJSON_FORCE_IMPLEMENTATION", "fallback")
    test_suite("codec")


@pytest.mark.parametrize("suite", sorted(folder.name for folder in (TESTS / "core").iterdir()))
def test_suite(suite):
    done = subprocess.run([PROGRAMS / f"{suite}_test"], capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout + done.stderr
    if skipped := sorted(
        {line.split()[3] for line in done.stdout.splitlines() if line.startswith("[  SKIPPED ] ") and "." in line}
    ):
        pytest.skip(f"the rest passed, but these need ../shared: {', '.join(skipped)}")
