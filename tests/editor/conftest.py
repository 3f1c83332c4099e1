import pytest

from tests.cli.conftest import binary, write  # noqa: F401
from tests.editor.client import Client


@pytest.fixture
def raw_editor(binary, tmp_path):  # noqa: F811
    client = Client([binary, "lsp"], tmp_path)
    yield client
    assert client.close() in (0, 1)


@pytest.fixture
def editor(raw_editor):
    raw_editor.initialize()
    return raw_editor
