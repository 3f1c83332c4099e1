import os
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.sequences.client import serving

KUBELITH = Path(os.environ.get("KUBELITH", Path(__file__).resolve().parents[2] / "build/bin/kubelith")).resolve()
DEFINITIONS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
MAPS = "/api/v1/namespaces/default/configmaps"
PODS = "/api/v1/namespaces/default/pods"


def named(name, **metadata):
    return {"metadata": {"name": name, **metadata}}


def pod(name, **spec):
    return named(name, labels={"app": "a"}) | {"spec": {"containers": [{"name": "app", "image": "app"}], **spec}}


def names(listing):
    return [item["metadata"]["name"] for item in listing["items"]]


@pytest.fixture
def serve():
    """Starts a server with these flags, and gives its client."""
    with ExitStack() as stack:
        yield lambda *flags: stack.enter_context(serving(KUBELITH, "-k", "1.34", *flags))[0]


@pytest.fixture
def api(serve):
    return serve()
