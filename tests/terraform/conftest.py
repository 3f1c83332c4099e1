import json
import ssl
from contextlib import closing
from http.client import HTTPSConnection
from urllib.parse import urlsplit

import pytest

from tests.bindings.tools import need

from . import tofu

REQUIREMENT = 'terraform {\n  required_providers {\n    kubelith = { source = "kubelith/kubelith" }\n  }\n}\n'


@pytest.fixture(scope="session")
def provider(tmp_path_factory):
    need("go")
    return tofu.build_provider(tmp_path_factory.mktemp("provider"))


@pytest.fixture(scope="session")
def program():
    return tofu.find() or pytest.skip("this needs tofu, or micromamba to install it")


@pytest.fixture(scope="session")
def workspace(program, provider, tmp_path_factory):
    """Makes a workspace from HCL and the paths of CRDs."""

    def make(configuration, *schemas):
        folder = tmp_path_factory.mktemp("workspace")
        requirement = "" if "required_providers" in configuration else REQUIREMENT
        (folder / "main.tf").write_text(configuration + "\n" + requirement, encoding="utf-8")
        return tofu.Workspace(program, provider, folder, {"KUBELITH_SCHEMAS": ":".join(map(str, schemas))})

    return make


@pytest.fixture(scope="session")
def dry_run(control_plane):
    """Sends YAML to a collection of the live server, and gives the object that it would store."""
    context = ssl.create_default_context(cafile=control_plane / "ca.crt")
    address = urlsplit((control_plane / "url").read_text().strip()).netloc
    token = (control_plane / "token").read_text().strip()
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/yaml"}

    def send(text, collection):
        with closing(HTTPSConnection(address, context=context)) as connection:
            connection.request("POST", f"{collection}?dryRun=All&fieldValidation=Strict", text.encode(), headers)
            response = connection.getresponse()
            answer = json.load(response)
        assert response.status == 201, answer
        return answer

    return send
