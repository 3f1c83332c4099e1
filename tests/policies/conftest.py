import pytest

from tests.differential import server
from tests.policies.harness import LiveCluster

FLAGS = [
    "--feature-gates",
    "MutatingAdmissionPolicy=true",
    "--runtime-config",
    "admissionregistration.k8s.io/v1beta1=true",
]


@pytest.fixture(scope="package")
def live():
    """A server of these tests' own, since they store policies in it."""
    if not server.can_start():
        pytest.skip("a live API server is needed, and there is no micromamba to install one")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ADMISSION", "on")
        with server.control_plane(flags=FLAGS) as folder:
            patch.undo()
            yield LiveCluster(folder)
