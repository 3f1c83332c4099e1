"""Requests that a real API server has answered. tests/data/recorded/README.md describes the sets."""

import gzip
import json
from functools import cache
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
OWN = ROOT / "tests/data/recorded"
SHARED = ROOT.parent / "shared"
SHARED_CRDS = SHARED / "conformance/crds"
SHARED_SETS = {
    "real": "conformance/real",
    "mutated": "conformance/mutated",
    "coverage": "conformance/coverage",
    "updates": "conformance/updates",
    "status": "status/cases",
    "apply": "apply/cases",
}

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="other projects' manifests, in ../shared, are not here")


def parts(*names):
    """Parameters for a test: the sets, and as "shared/NAME" the cases of each that rest on other projects' work."""
    own = [name for name in names if (OWN / f"{name}.jsonl.gz").exists()]
    return own + [pytest.param(f"shared/{name}", marks=needs_shared) for name in names if name in SHARED_SETS]


@cache
def recorded(part):
    """The cases of one of those parts. In a shared one, `crd` names a file of SHARED_CRDS."""
    name = part.removeprefix("shared/")
    own = OWN / f"{name}.jsonl.gz"
    with gzip.open(own if name == part else SHARED / f"{SHARED_SETS[name]}.jsonl.gz") as lines:
        cases = [json.loads(line) for line in lines]
    return [case for case in cases if case["crd"]] if name != part and own.exists() else cases
