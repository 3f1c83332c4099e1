import hashlib
import json
import ssl
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from xml.etree import ElementTree

import pytest
from json_schemas import KEYWORD_CASES
from manifests import config_map, widget

SIZED = {"properties": {"spec": {"properties": {"size": {"type": "integer"}}}}}
NO_PROXY = {"no_proxy": "*"}
MIXED = "---\n".join([config_map("good"), config_map("bad", "data: {a/b: 1}\n"), widget(), "kind: Pod\n"])
INVALID = "problem validating schema. Check JSON formatting: at '/data/a~1b': "


@pytest.fixture
def kubeconform(kubelith):
    return lambda *arguments, stdin="": kubelith("kubeconform", *arguments, stdin=stdin, env=NO_PROXY)


@pytest.fixture
def statuses(kubeconform):
    def run(*arguments, stdin=""):
        resources = json.loads(kubeconform("-output", "json", "-verbose", *arguments, stdin=stdin).stdout)["resources"]
        return [resource["status"].removeprefix("status") for resource in resources]

    return run


@pytest.fixture
def mixed(kubeconform, write):
    write({"a.yaml": MIXED})
    return lambda *arguments: kubeconform("-ignore-missing-schemas", *arguments, "a.yaml").stdout


@contextmanager
def serving(tls=None):
    """Serves SIZED on loopback. The first part of a path says how."""
    requests = []
    finished = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            how = self.path.split("/")[1]
            if how == "slow":
                finished.wait(10)
                return
            is_failing = how == "flaky" and len(requests) == 1
            self.send_response(503 if is_failing else int(how) if how.isdigit() else 200)
            self.send_header("Location", "/ok/moved.json")
            body = {"html": "<html>", "ref": json.dumps({"$ref": "../../ok/shared.json"})}.get(how, json.dumps(SIZED))
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        if tls:
            http.socket = tls.wrap_socket(http.socket, server_side=True)
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        http.url, http.requests = f"{'https' if tls else 'http'}://127.0.0.1:{http.server_port}", requests
        yield http
        finished.set()
        http.shutdown()


@pytest.fixture
def server():
    with serving() as http:
        yield http


def test_text(mixed):
    valid, invalid, skipped, error, summary = mixed("-summary", "-verbose").splitlines()
    assert valid == "a.yaml - ConfigMap good is valid"
    assert invalid.startswith("a.yaml - ConfigMap bad is invalid: " + INVALID)
    assert skipped == "a.yaml - w Widget skipped"
    assert error == "a.yaml - failed validation: error while parsing: missing 'apiVersion' key"
    assert summary == "Summary: 4 resources found in 1 file - Valid: 1, Invalid: 1, Errors: 1, Skipped: 1"
    assert mixed().splitlines() == [invalid, error]


def test_pretty(mixed):
    lines = mixed("-output=pretty", "--verbose").splitlines()
    assert lines[0] == "\x1b[32m\u2714\x1b[0m a.yaml: \x1b[32mConfigMap good is valid\x1b[0m"
    assert [line[:6] for line in lines[1:]] == ["\x1b[31m\u2716", "\x1b[33m-", "\x1b[31m\u2716"]


def test_json(mixed, kubeconform):
    text = mixed("-output", "json", "-summary")
    report = json.loads(text)
    assert text == json.dumps(report, indent=2) + "\n"
    assert report["summary"] == {"valid": 1, "invalid": 1, "errors": 1, "skipped": 1}
    assert list(report["resources"][0]) == ["filename", "kind", "name", "version", "status", "msg", "validationErrors"]
    assert report["resources"][0]["validationErrors"][0]["path"] == "/data/a~1b"
    assert kubeconform("-output", "json", stdin=config_map()).stdout == '{\n  "resources": []\n}\n'


def test_tap(mixed, kubeconform):
    lines = mixed("-output", "tap").splitlines()
    assert lines[:2] == ["TAP version 13", "ok 1 - a.yaml (v1/ConfigMap//good)"]
    assert lines[2].startswith("not ok 2 - a.yaml (v1/ConfigMap//bad): " + INVALID)
    assert lines[3:] == [
        "ok 3 - a.yaml (example.com/v1/Widget//w) # skip",
        "not ok 4 - a.yaml: error while parsing: missing 'apiVersion' key",
        "1..4",
    ]
    assert kubeconform("-output", "tap", stdin="# nothing\n").stdout == "TAP version 13\nok 1 - stdin (empty)\n1..1\n"


def test_junit(mixed):
    suites = ElementTree.fromstring(mixed("-output", "junit"))
    assert [suites.get(key) for key in ("name", "tests", "failures", "disabled", "errors")] == ["kubeconform", *"4111"]
    assert [suites[0].get(key) for key in ("name", "id", "disabled", "skipped")] == ["a.yaml", "1", "0", "1"]
    assert suites[0][0].attrib == {"name": "good", "classname": "ConfigMap@v1", "time": "0"}
    assert [[child.tag for child in case] for case in suites[0]] == [[], ["failure"], ["skipped"], ["error"]]


@pytest.mark.parametrize(
    ("flags", "text", "expected"),
    [
        ("", config_map(extra="extra: 1\n"), "Valid"),
        ("", config_map("B_", "extra: 1\n"), "Invalid"),
        ("-strict", config_map(extra="extra: 1\n"), "Invalid"),
        ("-strict=false -debug -n 1", config_map(extra="data: {k: a, k: b}\n"), "Valid"),
        ("-strict", config_map(extra="data: {k: a, k: b}\n"), "Error"),
        ("-skip Pod,v1/ConfigMap -reject ConfigMap", config_map(), "Skipped"),
        ("-reject ConfigMap", config_map(), "Error"),
        ("-skip configmap -kubernetes-version 1.34.3 -", config_map(), "Valid"),
        ("-kubernetes-version 1.27.0 -schema-location default", config_map(), "Valid"),
        ("", widget(), "Error"),
        ("", "a: [\n---\n" + config_map(), "Error Valid"),
        ("-exit-on-error", MIXED, "Valid Invalid"),
    ],
)
def test_flags(statuses, flags, text, expected):
    assert statuses(*flags.split(), stdin=text) == expected.split()


@pytest.mark.parametrize(
    "flags",
    [
        "--help",
        "-nothing x",
        "-output xml",
        "-cache nowhere",
        "-kubernetes-version 1.34",
        "-kubernetes-version v1.34.0",
        "-ignore-filename-pattern (",
        "-schema-location {{.Nothing}}.json",
        "-strict=maybe",
        "-n",
        "missing.yaml",
    ],
)
def test_bad_usage_exits_with_1(kubeconform, flags):
    assert kubeconform(*flags.split(), stdin=config_map()).returncode == 1


def test_a_typed_list_is_one_object(kubeconform, statuses):
    items = [{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}} for name in ("a", "B_", "c")]
    assert statuses(stdin=json.dumps({"apiVersion": "v1", "kind": "List", "items": items})) == [
        "Valid",
        "Invalid",
        "Valid",
    ]
    typed = json.dumps({"apiVersion": "v1", "kind": "ConfigMapList", "items": items})
    assert statuses(stdin=typed) == ["Invalid"]
    assert "at '/items/1/metadata/name': " in kubeconform(stdin=typed).stdout


def test_files(kubeconform, write):
    generated = config_map().replace("name: a", "generateName: a-")
    write({"d/a.YML": generated, "d/empty.json": "", "d/old/b.yaml": "[", "d/c.txt": "["})
    done = kubeconform("-summary", "-verbose", "-ignore-filename-pattern", "/o.d/", "d", "d/c.txt")
    assert done.returncode == 0
    assert done.stdout.splitlines() == [
        "d/a.YML - ConfigMap a-{{ generateName }} is valid",
        "Summary: 1 resource found in 2 files - Valid: 1, Invalid: 0, Errors: 0, Skipped: 0",
    ]
    assert kubeconform("d/a.YML", "-summary").returncode == 1


def test_called_by_that_name(binary, tmp_path):
    link = tmp_path / "kubeconform"
    link.symlink_to(binary)
    assert (
        "0 resource found parsing stdin"
        in subprocess.run([link, "-summary"], input="", capture_output=True, text=True).stdout
    )
    assert subprocess.run([link], stdin=subprocess.DEVNULL, capture_output=True).returncode == 1
    assert subprocess.check_output([link, "-h"]).startswith(b"Usage: kubeconform")
    assert subprocess.check_output([link, "-v"]).startswith(b"v0.7.0")


def test_local_locations(statuses, write, tmp_path):
    write(
        {
            "layout/v1.34.3-standalone-strict/widget-example-v1.json": json.dumps(SIZED),
            "catalog/example.com/widget_v1.json": json.dumps(SIZED),
            "text.json": "not JSON",
            "odd.json": '{"type": "nothing"}',
        }
    )
    both = widget() + "---\n" + widget("size: big")
    catalog = "catalog/{{ .Group }}/{{.ResourceKind}}_{{.ResourceAPIVersion}}.json"
    assert statuses("-strict", "-kubernetes-version", "1.34.3", "-schema-location", "layout", stdin=both) == [
        "Valid",
        "Invalid",
    ]
    locations = [
        "-schema-location=layout",
        "-schema-location=odd.json",
        f"-schema-location=file://{tmp_path}/{catalog}",
    ]
    assert statuses(*locations, stdin=both) == ["Valid", "Invalid"]
    assert statuses("-ignore-missing-schemas", "-schema-location", "text.json", stdin=widget()) == ["Error"]


@pytest.mark.parametrize(("schema", "good", "bad"), KEYWORD_CASES)
def test_json_schema_keywords(statuses, write, schema, good, bad):
    shared = {"definitions": {"a/b": {"type": "integer"}}}
    write({"s/w.json": json.dumps({"properties": {"spec": schema}}), "s/shared.json": json.dumps(shared)})
    text = "\n".join(
        json.dumps({"apiVersion": "example.com/v1", "kind": "Widget", "spec": spec}) for spec in good + bad
    )
    assert statuses("-schema-location", "s/w.json", stdin=text) == ["Valid"] * len(good) + ["Invalid"] * len(bad)


def test_a_circular_reference_is_refused(kubeconform, write):
    write({"w.json": '{"$ref": "#"}'})
    assert "circle" in kubeconform("-schema-location", "w.json", stdin=widget()).stdout


@pytest.mark.parametrize(
    ("how", "expected", "requests"),
    [
        ("ok", "Invalid", 1),
        ("302", "Invalid", 2),
        ("ref", "Invalid", 2),
        ("flaky", "Invalid", 2),
        ("404", "Skipped", 1),
        ("html", "Skipped", 1),
        ("403", "Error", 1),
        ("429", "Error", 3),
        ("500", "Error", 3),
        ("slow", "Error", 1),
    ],
)
def test_downloads(statuses, server, how, expected, requests):
    flags = [
        "-ignore-missing-schemas",
        "-timeout",
        "1" if how == "slow" else "30",
        "-schema-location",
        f"{server.url}/{how}",
    ]
    assert statuses(*flags, stdin="---\n".join([widget("size: big")] * 2 + [config_map()])) == [
        expected,
        expected,
        "Valid",
    ]
    assert len(server.requests) == requests
    assert server.requests[0] == f"/{how}/master-standalone/widget-example-v1.json"


def test_cache(statuses, server, tmp_path):
    url = f"{server.url}/ok/{'long' * 20}.json"
    for _ in range(2):
        assert statuses("-cache", ".", "-schema-location", url, stdin=widget()) == ["Valid"]
    assert len(server.requests) == 1
    assert [path.name for path in tmp_path.iterdir()] == [hashlib.sha256(url.encode()).hexdigest()]


def test_certificates_are_checked_unless_told_not_to(statuses, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with serving(context) as server:
        assert statuses("-schema-location", f"{server.url}/ok", stdin=widget()) == ["Error"]
        assert statuses("-insecure-skip-tls-verify", "-schema-location", f"{server.url}/ok", stdin=widget()) == [
            "Valid"
        ]
