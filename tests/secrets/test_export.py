"""`export` writes no value of a Secret, whatever kubectl answers."""

import json
import os

import pytest

from tests.secrets.planted import COPY, ENCODED, LAST_APPLIED, WORD, assert_silent

# Each answer is a file, named after its path.
KUBECTL = """\
#!/bin/sh
for path; do :; done
exec cat "$(dirname "$0")/$(echo "$path" | tr '/?&' ___)"
"""
RESOURCE = {"name": "secrets", "kind": "Secret", "namespaced": True, "verbs": ["create", "list"]}
KEPT = {"meta.helm.sh/release-name": "shop"}
COPIES = {LAST_APPLIED: COPY, "kapp.k14s.io/original": COPY, "example.com/note": WORD}


def page(name, token=""):
    secret = {"metadata": {"name": name, "annotations": KEPT | COPIES}, "type": "Opaque", "immutable": True}
    secret |= {"data": {"password": ENCODED}, "stringData": {"password": WORD}}
    return json.dumps({"kind": "SecretList", "metadata": {"continue": token}, "items": [secret]})


@pytest.fixture
def export(kubelith, write, tmp_path):
    def run(last_page, *flags):
        path = f"bin/_api_v1{'_namespaces_shop' if flags else ''}_secrets_limit=500"
        write({"bin/kubectl": KUBECTL, "bin/_apis": "{}", "bin/_api_v1": json.dumps({"resources": [RESOURCE]})})
        write({path: page("a", "next"), f"{path}_continue=next": last_page})
        (tmp_path / "bin/kubectl").chmod(0o755)
        return kubelith("export", *flags, env={"PATH": f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}"})

    return run


@pytest.mark.parametrize("flags", [[], ["-n", "shop"]], ids=" ".join)
def test_a_secret_has_only_its_type_and_harmless_metadata(export, flags):
    done = export(page("b"), *flags)
    assert_silent(done, [0])
    assert [json.loads(line) for line in done.stdout.splitlines()] == [
        {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name, "annotations": KEPT}, "type": "Opaque"}
        for name in "ab"
    ]


@pytest.mark.parametrize("answer", [page("b")[:-6], page("b").replace(f'"{ENCODED}"', ENCODED)], ids=["cut", "bare"])
def test_an_answer_that_cannot_be_read_is_not_quoted(export, answer):
    done = export(answer)
    assert_silent(done, [1])
    assert (done.stdout, "cannot list secrets" in done.stderr) == ("", True)
