"""kubelith.resource() through each sort of client, against a live server."""

import copy
import pickle
from importlib import import_module

import pytest

import kubelith
from kubelith import models

from .flaky_proxy import flaky_proxy

# One for each way of sending a request: the older and the newer, plain and async.
pytestmark = pytest.mark.parametrize("client", ["35", "37", "37-aio", "asyncio"], indirect=True, scope="module")


@pytest.fixture
def namespace(client):
    with client.new_namespace() as name:
        yield name


def settings(name, **data):
    return models.V1ConfigMap(metadata={"name": name, "labels": {"tier": name[0]}}, data=data)


def test_a_custom_kind_from_create_to_delete(client, namespace, widgets):
    run, resource = client.run, kubelith.resource(client.api, widgets.V1Widget, namespace=namespace)
    widget = run(resource.create(widgets.V1Widget(metadata={"name": "w"}, spec={"image": "a", "mode": "Fast"})))
    assert (type(widget), widget.spec.replicas, run(resource.get("w"))) == (widgets.V1Widget, 1, widget)

    stale = copy.deepcopy(widget)
    widget.spec.image = "b"
    assert run(resource.replace(widget)).metadata.generation == 2
    with pytest.raises(client.module.ApiException) as raised:
        run(resource.replace(stale))
    error = pickle.loads(pickle.dumps(raised.value))
    assert (isinstance(error, kubelith.ApiError), error.status, error.details.reason) == (True, 409, "Conflict")

    assert run(resource.patch("w", widgets.V1Widget.partial(spec={"mode": None}))).spec.mode is None
    assert run(resource.patch(widget, [{"op": "add", "path": "/spec/ratio", "value": 0.5}])).spec.ratio == 0.5
    assert run(resource.patch_status("w", {"status": {"replicas": 1}})).status.replicas == 1
    widget = run(resource.get("w"))
    widget.status.observed_generation = 4
    assert run(resource.replace_status(widget)).status.observed_generation == 4
    assert run(resource.scale("w", 3)).spec.replicas == run(resource.get_scale("w")).spec.replicas == 3

    run(resource.delete("w", dry_run=True))
    run(resource.delete(widget))
    run(resource.delete("w", missing_ok=True))
    assert run(resource.find("w")) is None
    run(resource.create({"metadata": {"name": "w"}, "spec": {"image": "later"}}))
    with pytest.raises(kubelith.ApiError, match="409"):
        run(resource.delete(widget))


def test_applies_and_strategic_patches(client, namespace):
    run, deployments = client.run, kubelith.resource(client.api, models.V1Deployment, namespace)
    template = {"metadata": {"labels": {"a": "b"}}, "spec": {"containers": [{"name": "a", "image": "a"}]}}
    spec = {"replicas": 1, "selector": {"match_labels": {"a": "b"}}, "template": template}
    stored = run(deployments.apply(models.V1Deployment(metadata={"name": "web"}, spec=spec), field_manager="one"))
    assert run(deployments.apply(stored, field_manager="one")).metadata.generation == 1

    more = models.V1Deployment.partial(metadata={"name": "web"}, spec={"replicas": 2})
    with pytest.raises(kubelith.ApiError, match="409"):
        run(deployments.apply(more))
    assert run(deployments.apply(more, force=True)).spec.replicas == 2
    status = models.V1Deployment.partial(metadata={"name": "web"}, status={"replicas": 2})
    assert run(deployments.apply_status(status)).status.replicas == 2

    patch = {"spec": {"template": {"spec": {"containers": [models.V1Container(name="b", image="b")]}}}}
    assert len(run(deployments.patch("web", patch)).spec.template.spec.containers) == 2
    with pytest.raises(kubelith.ApiError, match="replica"):
        run(deployments.patch("web", {"spec": {"replica": 1}}))
    with pytest.warns(UserWarning, match="replica"):
        run(deployments.patch("web", {"spec": {"replica": 1}}, field_validation="Warn"))


def test_lists(client, namespace):
    class Settings(models.V1ConfigMap):
        pass

    run, everywhere = client.run, kubelith.resource(client.api, Settings)
    for name in ("a1", "a2", "a3", "b1", "b2"):
        run(everywhere.create(settings(name), namespace=namespace))
    listing = run(everywhere.list(namespace=namespace, page_size=2))
    assert [(type(each), each.kind, each.metadata.name) for each in listing][-1] == (Settings, "ConfigMap", "b2")
    assert (len(listing), listing.resource_version.isdigit()) == (5, True)
    assert client.collect(everywhere.iterate(namespace=namespace, page_size=2)) == listing
    assert run(everywhere.list(field_selector={"metadata.namespace": namespace, "metadata.name": "a2"})) == [listing[1]]
    run(everywhere.delete_collection(namespace=namespace, label_selector={"tier": "a"}))
    assert run(everywhere.list(namespace=namespace, label_selector="tier in (a,b)")) == listing[3:]
    assert run(kubelith.resource(client.api, models.V1Namespace, "ignored").get(namespace)).status.phase == "Active"


def test_a_watch_outlives_a_dropped_connection_and_an_expired_version(client, namespace, control_plane, tmp_path):
    run, direct = client.run, kubelith.resource(client.api, models.V1ConfigMap, namespace)

    def next_events(count):
        return [(type_, obj.metadata.name, obj.data) for type_, obj in client.collect(events, count)]

    with flaky_proxy(control_plane / "kubeconfig", tmp_path) as proxy:
        api = run(import_module(f"{client.package}.config").new_client_from_config(str(proxy.kubeconfig)))
        for name in ("again", "gone", "same"):
            run(direct.create(settings(name)))
        events = kubelith.resource(api, models.V1ConfigMap, namespace).watch(timeout=60)
        assert next_events(3) == [("ADDED", "again", None), ("ADDED", "gone", None), ("ADDED", "same", None)]
        run(direct.create(settings("changed", big="x" * 300_000)))
        assert next_events(1) == [("ADDED", "changed", {"big": "x" * 300_000})]

        with proxy.outage(expire=False):
            run(direct.replace(settings("changed", step="1")))
        assert next_events(1) == [("MODIFIED", "changed", {"step": "1"})]
        assert sum("watch" not in request for request in proxy.requests) == 1

        with proxy.outage(expire=True):
            run(direct.replace(settings("changed", step="2")))
            run(direct.delete("gone"))
            run(direct.delete("again"))
            run(direct.create(settings("again", step="3")))
        assert next_events(4) == [
            ("DELETED", "again", None),
            ("DELETED", "gone", None),
            ("ADDED", "again", {"step": "3"}),
            ("MODIFIED", "changed", {"step": "2"}),
        ]
        run(direct.delete("same"))
        assert next_events(1) == [("DELETED", "same", None)]
        run(events.aclose() if hasattr(events, "aclose") else events.close())
        run(api.close())


def test_a_watch_ends_at_its_timeout_and_raises_what_will_not_pass(client, namespace):
    resource = kubelith.resource(client.api, models.V1ConfigMap, namespace)
    client.run(resource.create(settings("a")))
    assert [event.type for event in client.collect(resource.watch(timeout=0))] == ["ADDED"]
    with pytest.raises(kubelith.ApiError, match="400"):
        client.collect(resource.watch(resource_version="1", label_selector="a in ("))


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda pods: pods.delete(""), ValueError, "no name of an object"),
        (lambda pods: pods.get("../secrets/a"), ValueError, "no name of an object"),
        (lambda pods: pods.create(models.V1Pod(metadata={"namespace": "other"})), ValueError, "'other', not in 'shop'"),
        (lambda pods: pods.create(models.V1Node()), TypeError, "expected a V1Pod, not a V1Node"),
        (lambda pods: pods.delete_collection(labels="a"), TypeError, "no option 'labels'"),
        (lambda pods: pods.list(label_selector={"a": "b,c"}), ValueError, "cannot be part of a label"),
        (lambda pods: pods.patch("a", {}, type="json"), TypeError, "a JSON patch is a list"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_sent(client, call, error, words):
    with pytest.raises(error, match=words):
        client.run(call(kubelith.resource(client.api, models.V1Pod, "shop")))


def test_what_is_no_client_or_no_kind(client):
    with pytest.raises(TypeError, match="pass its `api_client`"):
        kubelith.resource(client.core, models.V1Pod)
    with pytest.raises(TypeError, match="no collection of V1PodSpec"):
        kubelith.resource(client.api, models.V1PodSpec)
    with pytest.raises(ValueError, match="give `namespace`"):
        client.run(kubelith.resource(client.api, models.V1Pod).delete_collection())
