"""The warning about a TLS Secret whose certificate and key are no pair, on keys that openssl makes for the run."""

import shutil
import subprocess

import pytest

from tests.test_rules import run

pytestmark = pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")

ALGORITHMS = {
    "rsa": ["RSA", "-pkeyopt", "rsa_keygen_bits:2048"],
    "ec": ["EC", "-pkeyopt", "ec_paramgen_curve:P-256"],
    "ed25519": ["ED25519"],
}


def openssl(*arguments, text=None):
    return subprocess.run(["openssl", *arguments], input=text, capture_output=True, text=True, check=True).stdout


def make_key(algorithm):
    return openssl("genpkey", "-algorithm", *ALGORITHMS[algorithm])


def certify(key):
    return openssl("req", "-x509", "-subj", "/CN=example.com", "-key", "/dev/stdin", text=key)


def warns(certificate, key):
    data = {"tls.crt": certificate, "tls.key": key}
    secret = {
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": {"name": "tls"},
        "type": "kubernetes.io/tls",
    }
    [result] = run("validate", [{"base": {**secret, "stringData": data}}])
    assert result["valid"]
    assert not any(key.splitlines()[1] in warning["message"] for warning in result["warnings"])
    return [warning["rule"] for warning in result["warnings"]] == ["secret-key-pair"]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_pair(algorithm):
    key = make_key(algorithm)
    certificate = certify(key)
    assert not warns(certificate, key)
    assert not warns(f"subject=example.com\n{certificate}".replace("\n", "\r\n"), certificate + key)
    assert warns(key, certificate)
    assert warns(certificate, openssl("pkey", "-aes128", "-passout", "pass:example", text=key))
    lines = certificate.splitlines(keepends=True)
    assert warns("".join(lines[:2] + lines[3:]), key)


@pytest.mark.parametrize("algorithm", ["rsa", "ec"])
def test_other_keys(algorithm):
    key = make_key(algorithm)
    certificate = certify(key)
    assert not warns(certificate, openssl("pkey", "-traditional", text=key))
    assert warns(certificate, make_key(algorithm))
    assert warns(certificate, make_key("ed25519"))
