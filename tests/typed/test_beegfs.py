"""examples/python/beegfs_driver.py, and typed YAML as a live API server reads it."""

import json
import ssl
import subprocess
import sys
from urllib.request import Request, urlopen

import pytest
import yaml

import kubelith
from tests.bindings.tools import ROOT, run
from tests.differential.catalog import Resource
from tests.differential.server import Server

EXAMPLE = [sys.executable, ROOT / "examples/python/beegfs_driver.py"]
CRD_NAME = "beegfsdrivers.beegfs.csi.netapp.com.json"
CRDS = Resource("apiextensions.k8s.io/v1", "CustomResourceDefinition", "customresourcedefinitions", False, None)
LOOKALIKES = [
    *("1.10", "010", "0o7", "0x1F", "0b1", "1_000", "1e3", ".5", "+1", ".inf", ".NaN", "1:30", "2024-05-01"),
    *("no", "No", "y", "N", "on", "OFF", "true", "~", "null", "<<", "=", "-", "?", "*a", "&a", "---", "!!int 1"),
    *("", " a", "a ", "a: b", "a #b", "a\n", "\na\n\n", "\t", "\x85\u2028\ufeff", "'", '"', "😀"),
]


@pytest.fixture(scope="module")
def installed_crd(control_plane, real_crds):
    """The CRD, under a group of its own."""
    server = Server(control_plane)
    yield server.store(CRDS, json.loads((real_crds / CRD_NAME).read_bytes()))
    server.close()


@pytest.fixture
def dry_run(control_plane, installed_crd):
    """Gives what the server makes of a YAML text."""
    url, token = ((control_plane / name).read_text().strip() for name in ("url", "token"))
    url += f"/apis/{installed_crd['spec']['group']}/v1/namespaces/default/beegfsdrivers"
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/yaml"}
    context = ssl.create_default_context(cafile=control_plane / "ca.crt")

    def send(text):
        request = Request(f"{url}?dryRun=All&fieldValidation=Strict", text.encode(), headers)
        with urlopen(request, context=context, timeout=120) as response:
            return json.load(response)

    return send


def test_the_server_accepts_the_example_unchanged(installed_crd, dry_run, tmp_path):
    (tmp_path / "crd.json").write_text(json.dumps(installed_crd))
    text = run(*EXAMPLE, tmp_path / "crd.json")
    stored, expected = dry_run(text), yaml.safe_load(text)["spec"]
    plugin = expected["pluginConfig"]
    plugin["config"]["grpcPort"] = plugin["fileSystemSpecificConfigs"][0]["config"]["grpcPort"] = "8010"  # the default
    assert stored["spec"] == expected
    assert stored["spec"]["containerImageOverrides"]["beegfsCsiDriver"]["tag"] == "1.10"


def test_strings_stay_strings(installed_crd, dry_run):
    config = {"connInterfaces": LOOKALIKES, "beegfsClientConf": {text: text for text in LOOKALIKES}, "grpcPort": "010"}
    driver = kubelith.models_from_crd(installed_crd).V1BeegfsDriver(
        metadata={"name": "csi-beegfs-cr"}, spec={"plugin_config": {"config": config}}
    )
    assert dry_run(kubelith.dumps(driver, format="yaml"))["spec"]["pluginConfig"]["config"] == config


def test_a_value_out_of_range_is_named(real_crds):
    done = subprocess.run([*EXAMPLE, real_crds / CRD_NAME, "9"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    assert "spec.logLevel" in done.stderr
