"""kubelith.Server and its fixture."""

import json
import socket
import threading
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

import kubelith
from kubelith import models

from .clients import WIDGET_CRD, connected

SETTINGS = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a", "namespace": "default"}}


def ask(server, method, path, body=None, **headers):
    connection = HTTPConnection(urlsplit(server.url).netloc)
    headers = {"Authorization": f"Bearer {server.token}", "Content-Type": "application/json"} | headers
    connection.request(method, path, body, headers)
    return connection.getresponse()


@pytest.mark.parametrize("name", ["37", "37-aio"])
@pytest.mark.kubelith_server(release="1.34", schemas=[WIDGET_CRD], cluster=[SETTINGS])
def test_a_plain_and_an_async_client_work_with_it(kubelith_server, name, widgets):
    with connected(name, kubelith_server.kubeconfig) as client:
        run = client.run
        assert run(client.module.VersionApi(client.api).get_code()).minor == "34"
        assert run(client.core.read_namespaced_config_map("a", "default")).metadata.uid
        resource = kubelith.resource(client.api, widgets.V1Widget, "default")
        events = resource.watch(resource_version=run(resource.list()).resource_version, timeout=30)
        created = run(resource.create(widgets.V1Widget(metadata={"name": "w"}, spec={"image": "a"})))
        assert (created.spec.replicas, client.collect(events, 1)) == (1, [("ADDED", created)])
        run(events.aclose() if hasattr(events, "aclose") else events.close())
        with pytest.raises(client.module.ApiException, match="422"):
            run(resource.patch("w", {"spec": {"replicas": -1}}))


def test_it_starts_from_what_another_has_saved(kubelith_server):
    created = json.load(ask(kubelith_server, "POST", "/api/v1/namespaces/default/configmaps", json.dumps(SETTINGS)))
    with kubelith.Server(cluster=kubelith_server.save()) as second:
        assert (
            json.load(ask(second, "GET", "/api/v1/namespaces/default/configmaps/a"))["metadata"]["uid"]
            == created["metadata"]["uid"]
        )


@pytest.mark.parametrize(("admission", "code"), [(True, 404), (False, 201)])
def test_admission_can_be_turned_off(admission, code):
    with kubelith.Server(admission=admission) as server:
        body = kubelith.dumps(models.V1ConfigMap(metadata={"name": "a"}))
        assert ask(server, "POST", "/api/v1/namespaces/missing/configmaps", body).status == code


def test_http(kubelith_server):
    path = "/api/v1/namespaces/default/configmaps"
    assert kubelith_server.kubeconfig.stat().st_mode & 0o777 == 0o600
    assert ask(kubelith_server, "GET", path, Authorization="Bearer wrong").status == 401
    text = json.dumps(SETTINGS).encode()
    assert ask(kubelith_server, "POST", path, iter([text[:9], text[9:]])).status == 201
    assert ask(kubelith_server, "POST", path, b" " * (5 << 20)).status == 413
    for length in ("-1", "many"):
        assert ask(kubelith_server, "POST", path, **{"Content-Length": length}).status == 400


def test_a_header_keeps_its_utf8(kubelith_server):
    user = "Voilà  Åsa"  # with the bytes 0xa0 and 0x85
    path, review = "/apis/authentication.k8s.io/v1/selfsubjectreviews", '{"kind": "SelfSubjectReview"}'
    answer = json.load(ask(kubelith_server, "POST", path, review, **{"Impersonate-User": user.encode()}))
    assert answer["status"]["userInfo"]["username"] == user


@pytest.mark.parametrize("name", ["37", "37-aio"])
def test_a_warning_reaches_the_caller_as_it_was_written(name):
    crd = json.loads(kubelith.dumps(kubelith.load(WIDGET_CRD)))
    text = 'très "vieux" \\ use "v2"'
    for version in crd["spec"]["versions"]:
        version |= {"deprecated": True, "deprecationWarning": text}
    with kubelith.Server(schemas=[crd]) as server, connected(name, server.kubeconfig) as client:
        resource = kubelith.resource(client.api, kubelith.models_from_crd(crd).V1Widget)
        with pytest.warns(UserWarning, match="vieux") as caught:
            client.run(resource.list())
    assert text in [str(warning.message) for warning in caught]


def test_closing_ends_watches_and_threads():
    before = set(threading.enumerate())
    with kubelith.Server() as server:
        watch = ask(server, "GET", "/api/v1/namespaces/default/secrets?watch=true")
        idle = ask(server, "GET", "/version")
    assert (watch.read(), idle.status, server.kubeconfig.exists()) == (b"", 200, False)
    for thread in set(threading.enumerate()) - before:
        thread.join(10)
        assert not thread.is_alive()
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", urlsplit(server.url).port))


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"release": "1.2"}, ValueError, "1.2"),
        ({"cluster": ["missing.yaml"]}, FileNotFoundError, "missing.yaml"),
        ({"cluster": [SETTINGS | {"data": 1}]}, ValueError, r"cluster\[0\]"),
        ({"disabled_plugins": ["Nothing"]}, ValueError, "ServiceAccount"),
    ],
)
def test_bad_options(options, error, words):
    with pytest.raises(error, match=words):
        kubelith.Server(**options)
