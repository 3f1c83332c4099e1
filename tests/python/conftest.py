import ctypes
import gc
import gzip
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import kubelith
from kubelith._classes import CUSTOM_KINDS

from .clients import WIDGET_CRD, connected, serving_widgets
from .installs import CLIENTS

ROOT = Path(__file__).resolve().parents[2]


def python(*arguments, cwd=ROOT):
    """Runs another interpreter, which can import what this one can."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    return subprocess.run([sys.executable, *arguments], cwd=cwd, env=environment, capture_output=True, text=True)


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("this needs ../shared")
    return folder


@pytest.fixture(scope="session")
def coverage_objects():
    """Valid objects of every built-in kind, which between them set nearly every field."""
    objects = map(json.loads, (ROOT / "tests/data/coverage.jsonl").read_text().splitlines())
    return [obj for obj in objects if isinstance(kubelith.from_dict(obj, dict), kubelith.Model)]


@pytest.fixture(scope="session")
def recorded_objects(shared):
    """Built-in objects that the server accepted, as sent and as stored."""
    objects = []
    for name in ("real", "coverage"):
        with gzip.open(shared / f"conformance/{name}.jsonl.gz") as lines:
            cases = [case for case in map(json.loads, lines) if case["accepted"] and not case["crd"]]
        objects += [case[key] for case in cases for key in ("object", "stored") if case.get(key)]
    return objects


@pytest.fixture(scope="session")
def pod_list():
    """The text of a PodList of 40 pods, as a server sends it."""
    return subprocess.check_output([sys.executable, ROOT / "tests/tools/make-workload", "pods", "40"])


class MallocCounts(ctypes.Structure):
    _fields_ = [(name, ctypes.c_size_t) for name in ("a", "b", "c", "d", "mapped", "f", "g", "in_use", "i", "j")]


@pytest.fixture
def growth():
    """Python's blocks and malloc's KiB that 40 rounds of some work leave behind, after 5 that fill the caches."""
    count_malloc = ctypes.CDLL(None).mallinfo2
    count_malloc.restype = MallocCounts

    def blocks_after(work, rounds):
        for _ in range(rounds):
            work()
        gc.collect()
        getattr(sys, "_clear_internal_caches", sys._clear_type_cache)()
        counts = count_malloc()
        return sys.getallocatedblocks() + (counts.mapped + counts.in_use) // 1024

    return lambda work: -blocks_after(work, 5) + blocks_after(work, 40)


@pytest.fixture(autouse=True)
def forget_custom_kinds():
    """Other tests expect loads() not to know them."""
    yield
    CUSTOM_KINDS.clear()


@pytest.fixture
def widgets():
    return kubelith.models_from_crd(WIDGET_CRD)


@pytest.fixture(scope="session")
def live_widgets(control_plane):
    with serving_widgets(control_plane / "kubeconfig"):
        yield


@pytest.fixture(scope="module", params=CLIENTS)
def client(request, control_plane, live_widgets):
    with connected(request.param, control_plane / "kubeconfig") as client:
        yield client


@pytest.fixture
def accelerated():
    assert kubelith.accelerate()
    yield
    kubelith.decelerate()
