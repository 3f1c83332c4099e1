import gzip
import json

import pytest

import kubelith
from kubelith._classes import CUSTOM_KINDS
from tests.bindings.tools import ROOT

from .samples import CRD


@pytest.fixture(autouse=True)
def forget_custom_kinds():
    """Other tests expect loads() not to know them."""
    yield
    CUSTOM_KINDS.clear()


@pytest.fixture
def widgets():
    return kubelith.models_from_crd(CRD)


@pytest.fixture(scope="session")
def real_crds():
    folder = ROOT.parent / "shared/conformance/crds"
    if not folder.is_dir():
        pytest.skip("this needs ../shared")
    return folder


@pytest.fixture(scope="session")
def accepted(real_crds):
    """Every custom resource that the server accepted, as it was sent and as it was stored."""
    objects = []
    for path in sorted(real_crds.parent.glob("*.jsonl.gz")):
        with gzip.open(path) as lines:
            cases = [case for case in map(json.loads, lines) if case["accepted"] and case["crd"]]
        objects += [case[key] for case in cases for key in ("object", "stored") if case.get(key)]
    assert len(objects) > 1000
    return objects


@pytest.fixture(scope="session")
def well_typed(real_crds, accepted):
    """The same, less each status that breaks its schema. The server accepts those because it drops them unread."""
    crds = [json.loads(path.read_bytes()) for path in real_crds.iterdir()]
    for version in (version for crd in crds for version in crd["spec"]["versions"]):
        version.pop("subresources", None)
    validator = kubelith.Validator("1.34", crds)

    def has_broken_status(obj):
        return "status" in obj and any(error.field.startswith("status") for error in validator.validate(obj).errors)

    return [{key: obj[key] for key in obj if key != "status"} if has_broken_status(obj) else obj for obj in accepted]
