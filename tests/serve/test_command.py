"""`kubelith serve` as a program: its kubeconfig, its command, its files and its guards."""

import json
import os
import resource
import signal
import socket
import ssl
import stat
import subprocess
import sys

import pytest
import yaml

from tests.sequences.client import serving
from tests.sequences.requests import MATERIAL

from .conftest import KUBELITH, MAPS, named, names

WIDGETS = "/apis/sequences.example.com/v1/namespaces/shop/widgets"


def run(*words, **options):
    return subprocess.run([KUBELITH, "serve", *words], capture_output=True, text=True, timeout=60, **options)


def test_a_command_gets_the_kubeconfig_and_gives_the_status():
    script = "import os; print(os.environ['KUBECONFIG'], os.environ['USE_EXISTING_CLUSTER']); exit(7)"
    done = run("--", sys.executable, "-c", script)
    path, is_existing = done.stdout.split()
    assert (done.returncode, is_existing, done.stderr) == (7, "true", "")
    assert not os.path.exists(path)


def test_a_command_that_is_killed_or_missing_ends_as_in_a_shell():
    assert run("--", "sh", "-c", "kill -TERM $$").returncode == 143
    missing = run("--", "no-such-program")
    assert missing.returncode == 127
    assert "no-such-program" in missing.stderr


def test_the_kubeconfig_is_private_and_each_token_is_new(tmp_path):
    path = tmp_path / "kubeconfig"
    tokens = set()
    for _ in range(2):
        assert run("--kubeconfig", path, "--", "true", umask=0).returncode == 0
        assert stat.S_IMODE(path.stat().st_mode) == 0o600
        config = yaml.safe_load(path.read_text())
        assert config["clusters"][0]["cluster"]["server"].startswith("https://127.0.0.1:")
        tokens.add(config["users"][0]["user"]["token"])
    assert len(tokens) == 2


def test_the_kubeconfig_of_a_real_cluster_is_not_overwritten(tmp_path):
    path = tmp_path / "config"
    path.write_text("clusters: [{name: production}]\n")
    done = run("--kubeconfig", path, "--", "true")
    assert done.returncode == 2
    assert "would be lost" in done.stderr
    assert path.read_text() == "clusters: [{name: production}]\n"


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (["--port", "70000"], "not a port"),
        (["--disable-admission-plugins", "Nope"], "ServiceAccount"),
        (["--feature-gates", "WatchList"], "Name=true"),
        (["--save", "/no/such/folder/file"], "cannot write"),
        (["--cluster", "/no/such/file"], "/no/such/file"),
    ],
)
def test_bad_flags_are_refused_before_anything_runs(flags, complaint):
    done = run(*flags, "--", "echo", "ran")
    assert (done.returncode, done.stdout) == (2, "")
    assert complaint in done.stderr


def test_what_is_saved_can_be_started_from(tmp_path):
    widget = {"apiVersion": "sequences.example.com/v1", "kind": "Widget", "spec": {}} | named("w", namespace="shop")
    manifests, saved = tmp_path / "manifests.yaml", tmp_path / "saved.jsonl"
    manifests.write_text(yaml.safe_dump_all([widget, MATERIAL["definition"]]))
    with serving(KUBELITH, "--cluster", manifests, "--save", saved) as (api, _):
        api.must("POST", MAPS, named("kept") | {"data": {"a": "1"}})
        before = [api.must("GET", f"{MAPS}/kept"), api.must("GET", f"{WIDGETS}/w")]
        assert names(api.must("GET", "/api/v1/namespaces?fieldSelector=metadata.name=shop")) == ["shop"]
    assert before[1]["spec"] == {"replicas": 1}
    assert stat.S_IMODE(saved.stat().st_mode) == 0o600
    with serving(KUBELITH, "--cluster", saved) as (api, _):
        after = [api.must("GET", f"{MAPS}/kept"), api.must("GET", f"{WIDGETS}/w")]
    for one in before + after:
        del one["metadata"]["resourceVersion"]
    assert after == before


def test_an_object_that_cannot_be_stored_is_named_with_its_line(tmp_path):
    path = tmp_path / "cluster.yaml"
    path.write_text(
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n---\napiVersion: example.com/v1\nkind: Odd\n"
    )
    done = run("--cluster", path, "--", "true")
    assert done.returncode == 2
    assert f"{path}:5: " in done.stderr
    assert "server-seed" in subprocess.check_output([KUBELITH, "rules"], text=True)


@pytest.mark.parametrize("authorization", ["", "Bearer wrong", "Bearer ", "Basic YTpi"])
def test_a_request_needs_the_token(api, authorization):
    for path in (MAPS, "/apis", "/openapi/v2", "/no/such/path"):
        reply = api.send("GET", path, headers={"Authorization": authorization})
        assert (reply.code, reply.body["reason"]) == (401, "Unauthorized")


def test_health_is_public(api):
    assert api.send("GET", "/readyz", headers={"Authorization": ""}).body == b"ok"


@pytest.mark.parametrize(
    ("body", "content_type", "code"),
    [
        (json.dumps(named("big") | {"data": {"a": "x" * (4 << 20)}}).encode(), "application/json", 413),
        (b'{"metadata": {"na', "application/json", 400),
        (b"", "application/json", 400),
        (b"[]", "application/json", 400),
        (b"[" * 100_000, "application/json", 400),
        (b'{"metadata": {"name": "a"}} {}', "application/json", 400),
        (b"a: [", "application/yaml", 400),
        (b"k8s\0\x0a\xff", "application/vnd.kubernetes.protobuf", 400),
        (b"{}", "text/plain", 415),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_a_bad_body_gets_a_status(api, body, content_type, code):
    reply = api.send("POST", MAPS, body, {"Content-Type": content_type})
    assert (reply.code, reply.body["kind"], reply.body["code"]) == (code, "Status", code)
    assert names(api.must("GET", MAPS)) == []


def test_clients_that_misbehave_harm_no_other(api):
    host, port = api.address.split(":")
    with socket.create_connection((host, port)) as plain:
        plain.sendall(b"GET / HTTP/1.1\r\n\r\n")
    with api.tls.wrap_socket(socket.create_connection((host, port)), server_hostname=host) as secure:
        secure.sendall(b"no request\r\n\r\n")
        assert secure.recv(100).startswith(b"HTTP/1.1 400")
    for _ in range(20):
        gone = api.connect()
        gone.request("GET", f"{MAPS}?watch=1", headers={"Authorization": f"Bearer {api.token}"})
        gone.close()
    assert api.send("POST", MAPS, named("a")).code == 201


def test_what_a_client_sends_during_a_watch_is_not_kept(api):
    watching = api.connect()
    watching.request("GET", f"{MAPS}?watch=1", headers={"Authorization": f"Bearer {api.token}"})
    assert watching.getresponse().status == 200
    watching.sock.settimeout(2)
    with pytest.raises(TimeoutError):
        watching.sock.sendall(b"x" * (64 << 20))
    watching.close()
    assert api.send("POST", MAPS, named("a")).code == 201


def test_a_connection_takes_a_large_body_after_a_watch(api):
    connection, headers = api.connect(), {"Authorization": f"Bearer {api.token}"}
    connection.request("GET", f"{MAPS}?watch=1&timeoutSeconds=1", headers=headers)
    assert connection.getresponse().read() == b""
    connection.request("POST", MAPS, json.dumps(named("a")) + " " * (2 << 20), headers)
    assert connection.getresponse().status == 201
    connection.close()


def test_a_strict_client_takes_the_certificate(api):
    api.tls.verify_flags |= ssl.VERIFY_X509_STRICT
    host, port = api.address.split(":")
    with api.tls.wrap_socket(socket.create_connection((host, port)), server_hostname="localhost") as secure:
        certificate = secure.getpeercert(binary_form=True)
    # rustls refuses a server whose own certificate is an authority's.
    assert b"CA:FALSE" in subprocess.check_output(["openssl", "x509", "-inform", "DER", "-text"], input=certificate)


@pytest.mark.parametrize("waits", [True, False])
def test_a_client_may_ask_before_it_sends_a_body(api, waits):
    body = json.dumps(named("a")).encode()
    connection = api.connect()
    headers = {"Authorization": f"Bearer {api.token}", "Expect": "100-continue", "Content-Length": str(len(body))}
    connection.request("POST", MAPS, headers=headers)
    if waits:
        assert connection.sock.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
    connection.send(body)
    assert connection.getresponse().status == 201
    connection.close()


def test_connections_wait_while_no_descriptor_is_left():
    with serving(KUBELITH) as (api, process):
        api.must("GET", "/readyz")
        resource.prlimit(process.pid, resource.RLIMIT_NOFILE, (20, 20))
        crowd = [socket.create_connection(tuple(api.address.split(":"))) for _ in range(30)]
        assert process.stderr.readline().startswith(b"Serving")
        assert b"new connections must wait" in process.stderr.readline()
        api.must("POST", MAPS, named("a"))
        for connection in crowd:
            connection.close()
        assert next(api.watch(f"{MAPS}?watch=1"))["type"] == "ADDED"


@pytest.mark.parametrize(("handling", "status"), [(signal.SIG_IGN, 7), (signal.SIG_DFL, 128 + signal.SIGHUP)])
def test_a_hangup_is_passed_on_unless_it_was_ignored(handling, status):
    script = "import os, signal, time; os.kill(os.getppid(), signal.SIGHUP); time.sleep(%s); exit(7)"
    pause = 0.2 if handling == signal.SIG_IGN else 30
    done = run("--", sys.executable, "-c", script % pause, preexec_fn=lambda: signal.signal(signal.SIGHUP, handling))
    assert done.returncode == status


def test_the_command_itself_loads_no_tls():
    libraries = subprocess.check_output(["ldd", KUBELITH], text=True)
    assert "libssl" not in libraries
    assert "libevent" not in libraries
