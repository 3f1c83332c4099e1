import pytest

from tests.admission.live import admitting_plane
from tests.admission.objects import ask, lines
from tests.differential import server


@pytest.fixture
def send(tmp_path):
    """Sends objects to a cluster that holds others, and gives what is printed for each."""

    def run(cluster, *objects, flags=(), verb="validate", release="1.34"):
        file = tmp_path / "cluster.jsonl"
        file.write_text(lines(cluster))
        return ask(verb, objects, *(["--cluster", file] if cluster else ["--admission"]), *flags, release=release)

    return run


@pytest.fixture(scope="package")
def plane():
    """A server of these tests' own, since they change what holds for the whole cluster."""
    if not server.can_start():
        pytest.skip("a live API server is needed, and there is no micromamba to install one")
    with admitting_plane() as folder:
        yield folder
