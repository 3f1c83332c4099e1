"""The example operator and webhook, on kubelith.Server and on a real server."""

import base64
import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager
from importlib import import_module

import pytest

import kubelith
from kubelith import models
from tests.bindings.tools import KUBELITH

from .clients import connected
from .conftest import ROOT
from .flaky_proxy import flaky_proxy

EXAMPLES = ROOT / "examples/python"
CRD = EXAMPLES / "websites/website_crd.yaml"


@pytest.fixture(params=["kubelith_server", "control_plane"])
def kubeconfig(request):
    server = request.getfixturevalue(request.param)
    return server.kubeconfig if request.param == "kubelith_server" else server / "kubeconfig"


def wait_for(resource, is_wanted):
    with closing(resource.watch(timeout=60)) as events:
        return next(obj for type_, obj in events if type_ != "DELETED" and is_wanted(obj))


@contextmanager
def running(*arguments):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    with subprocess.Popen([sys.executable, *arguments], env=environment) as process:
        try:
            yield
            assert process.poll() is None
        finally:
            process.kill()


def test_the_operators_models_are_those_of_its_crd():
    generated = subprocess.check_output([KUBELITH, "generate", "python", CRD], text=True)
    assert (EXAMPLES / "websites/gen/website_models.py").read_text() == generated


def test_the_operator_survives_a_dropped_watch_and_an_expired_one(kubeconfig, tmp_path):
    with (
        connected("37", kubeconfig) as client,
        client.new_namespace() as namespace,
        flaky_proxy(kubeconfig, tmp_path) as proxy,
    ):
        crds = kubelith.resource(client.api, models.V1CustomResourceDefinition)
        crd = crds.apply(kubelith.load(CRD))
        wait_for(
            crds,
            lambda each: (
                each.spec == crd.spec
                and any(c.type == "Established" and c.status == "True" for c in each.status.conditions or ())
            ),
        )
        website = kubelith.models_from_crd(crd).V1Website
        websites = kubelith.resource(client.api, website, namespace)
        deployments = kubelith.resource(client.api, models.V1Deployment, namespace)

        def expect(image):
            return wait_for(deployments, lambda each: each.spec.template.spec.containers[0].image == image)

        def expect_both_watches():
            deadline = time.monotonic() + 60
            while len(proxy.watches) < 2 and time.monotonic() < deadline:
                time.sleep(0.01)
            assert len(proxy.watches) >= 2

        websites.create(website(metadata={"name": "shop"}, spec={"image": "shop:1", "replicas": 2}))
        with running(EXAMPLES / "websites/website_operator.py", proxy.kubeconfig, namespace):
            deployment = expect("shop:1")
            assert (deployment.spec.replicas, deployment.metadata.owner_references[0].kind) == (2, "Website")
            for image, expire in (("shop:2", False), ("shop:3", True)):
                expect_both_watches()
                with proxy.outage(expire=expire):
                    websites.patch("shop", {"spec": {"image": image}})
                expect(image)
            deployments.patch_status("shop", {"status": {"replicas": 2, "readyReplicas": 2}})
            wait_for(
                websites,
                lambda each: each.status and (each.status.observed_generation, each.status.ready_replicas) == (3, 2),
            )
            # One watch can bring all this about while the other is still waiting to reconnect.
            expect_both_watches()
            assert not proxy.expired
        crds.delete(crd)


@pytest.fixture
def webhook(monkeypatch, tmp_path):
    """The client configuration of the example, which is served on loopback."""
    import trustme
    import uvicorn

    monkeypatch.syspath_prepend(EXAMPLES)
    authority, pem = trustme.CA(), tmp_path / "tls.pem"
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
    server = uvicorn.Server(uvicorn.Config(import_module("mutating_webhook").app, ssl_certfile=pem, log_level="error"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"https://127.0.0.1:{listener.getsockname()[1]}/mutate"
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield {"url": url, "ca_bundle": base64.b64encode(authority.cert_pem.bytes()).decode()}
        server.should_exit = True
        thread.join()


def test_the_webhook_changes_pods(kubelith_server, webhook):
    rule = {"api_groups": [""], "api_versions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]}
    hook = {"name": "limits.example.com", "rules": [rule], "side_effects": "None", "admission_review_versions": ["v1"]}
    requests = {"requests": {"memory": "768Mi"}}
    containers = [{"name": "a", "image": "a", "resources": requests}, {"name": "b", "image": "b"}]
    with connected("37", kubelith_server.kubeconfig) as client:
        hooks = kubelith.resource(client.api, models.V1MutatingWebhookConfiguration)
        pods = kubelith.resource(client.api, models.V1Pod, "default")
        pod = models.V1Pod(metadata={"generate_name": "web-"}, spec={"containers": containers})
        hooks.apply(
            models.V1MutatingWebhookConfiguration(metadata={"name": "a"}, webhooks=[hook | {"client_config": webhook}])
        )
        assert [each.resources.limits for each in pods.create(pod).spec.containers] == [{"memory": "1536Mi"}, None]

        hooks.patch("a", [{"op": "remove", "path": "/webhooks/0/clientConfig/caBundle"}])
        with pytest.raises(kubelith.ApiError, match="certificate"):
            pods.create(pod)
