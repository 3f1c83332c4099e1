"""Every client's own API methods send kubelith's models whole, to a live server."""

from datetime import UTC, datetime
from importlib import import_module

import pytest

import kubelith
from kubelith import models

MERGE = "application/merge-patch+json"
POD = """
apiVersion: v1
kind: Pod
metadata: {name: web, creationTimestamp: null}
spec:
  containers: [{name: web, image: "web:1", resources: {limits: {cpu: 1}}, livenessProbe: {exec: {command: [ok]}}}]
  volumes: [{name: settings, configMap: {name: settings, items: [{key: a, path: a.txt}]}}]
"""


@pytest.fixture(params=["plain", "accelerated"])
def namespace(request, client):
    if request.param == "accelerated":
        assert kubelith.accelerate(client.package)
    with client.new_namespace() as name:
        yield name
    kubelith.decelerate()


def merge_patch(client, method, *arguments):
    """The older clients choose the type of a patch themselves, and only that of a custom object is a merge patch."""
    return client.run(method(*arguments, **({} if client.name == "35" else {"_content_type": MERGE})))


def test_built_in_kinds(client, namespace):
    core, run = client.core, client.run
    settings = kubelith.loads("{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {x: '1', w: '2'}}")
    assert run(core.create_namespaced_config_map(namespace, settings)).data == {"x": "1", "w": "2"}
    settings.data["z"] = "3"
    assert run(core.replace_namespaced_config_map("a", namespace, settings)).data["z"] == "3"
    patch = models.V1ConfigMap(binary_data={"b": "YQ=="})
    patched = merge_patch(client, core.patch_namespaced_config_map, "a", namespace, patch)
    assert (patched.data, patched.binary_data) == ({"x": "1", "w": "2", "z": "3"}, {"b": "YQ=="})
    patch = models.V1ConfigMap.partial(data={"x": None}, metadata={"labels": {"a": "b"}, "finalizers": None})
    assert merge_patch(client, core.patch_namespaced_config_map, "a", namespace, patch).data == {"w": "2", "z": "3"}
    with pytest.raises(client.module.ApiException, match=r"\(409\)"):
        options = models.V1DeleteOptions(preconditions={"uid": "another"})
        run(core.delete_namespaced_config_map("a", namespace, body=options))


def test_a_parsed_pod_alone_and_inside_official_models(client, namespace):
    pod, official = kubelith.loads(POD), client.module
    volume = official.V1Volume(name="settings", config_map=pod.spec.volumes[0].config_map)
    mixed = official.V1Pod(metadata=pod.metadata, spec=official.V1PodSpec(containers=pod.spec.containers))
    mixed.spec.volumes = [volume]
    for body in (pod, mixed, {"metadata": pod.metadata, "spec": pod.spec}):
        spec = client.run(client.core.create_namespaced_pod(namespace, body, dry_run="All")).spec
        assert spec.containers[0].resources.limits == {"cpu": "1"}
        assert spec.containers[0].liveness_probe._exec.command == ["ok"]
        assert spec.volumes[0].config_map.items[0].path == "a.txt"


def test_custom_objects(client, namespace, widgets):
    where = ("python.example.com", "v1", namespace, "widgets")
    spec = {"image": "a", "mode": "Fast", "by_zone": {"east": {"max_count": 2}}, "plugin": {"name": "p", "extra": 1}}
    widget = widgets.V1Widget(metadata={"name": "w"}, spec=spec | {"note": None})
    expected = kubelith.to_wire(widget.spec) | {"replicas": 1}
    assert {"note": None, "plugin": {"name": "p", "extra": 1}}.items() <= expected.items()
    stored = client.run(client.custom.create_namespaced_custom_object(*where, widget))
    assert stored["spec"] == expected

    def patched(body):
        return merge_patch(client, client.custom.patch_namespaced_custom_object, *where, "w", body)

    assert patched({"spec": widgets.V1WidgetSpec(image="b")})["spec"] == expected | {"image": "b"}
    assert patched(widgets.V1Widget(spec={"image": "c"}))["spec"] == expected | {"image": "c"}
    stored = patched(widgets.V1Widget.partial(spec={"mode": None}))
    assert stored["spec"].keys() == expected.keys() - {"mode"}
    widget = kubelith.from_dict(stored)
    widget.spec.replicas = 4
    replaced = client.run(client.custom.replace_namespaced_custom_object(*where, "w", widget))
    assert replaced["spec"] == stored["spec"] | {"replicas": 4}


def test_a_subclass_with_its_own_to_dict_is_sent_as_json(client, widgets):
    class Spec(widgets.V1WidgetSpec):
        def to_dict(self, serialize=False):
            return super().to_dict(serialize)

    body = {"spec": Spec(image="i", by_zone={})}
    assert client.api.sanitize_for_serialization(body) == {"spec": {"image": "i", "byZone": {}}}


def test_fields_that_the_client_lacks_are_sent(client):
    later = models.V1PodSpec._description.unlisted[0].json_name
    wire = {"spec": {"containers": [{"name": "a", "future": [1]}], later: "x"}, "a:b": {"c": None}}
    pod = kubelith.from_dict(wire, models.V1Pod)
    assert client.api.sanitize_for_serialization(pod) == wire
    assert (vars(pod).keys(), pod.openapi_types) == (wire.keys(), models.V1Pod.openapi_types)


def test_a_newer_field_reaches_the_server_or_is_refused_with_advice(client, namespace):
    pod = kubelith.loads(POD)
    pod.spec.containers[0]["future"] = 1
    is_pydantic = client.name.startswith("37")
    error = ValueError if is_pydantic else client.module.ApiException
    with pytest.raises(error, match=r"'future'; send the object with kubelith.resource" if is_pydantic else "future"):
        client.run(client.core.create_namespaced_pod(namespace, pod, field_validation="Strict"))


def test_a_null_is_sent_or_refused_with_advice(client):
    patch = models.V1DeploymentSpec.partial(strategy=None)
    if client.name.startswith("37"):
        assert client.api.sanitize_for_serialization(patch) == {"strategy": None}
    else:
        with pytest.raises(
            TypeError, match=r"leaves out the null in V1DeploymentSpec's 'strategy'; send kubelith.to_wire"
        ):
            client.api.sanitize_for_serialization(patch)
    body = models.V1Deployment(spec={"strategy": None})
    assert client.api.sanitize_for_serialization(body) == {"spec": {"strategy": None}}


def test_the_dynamic_client(client, namespace, widgets, tmp_path):
    if client.name == "36-aio":  # it has none
        return
    run = client.run
    module = import_module(f"{client.package}.dynamic")

    async def connect():
        return await module.DynamicClient(client.api, cache_file=str(tmp_path / "cache"))

    is_async = client.package != "kubernetes"
    dynamic = run(connect()) if is_async else module.DynamicClient(client.api, cache_file=str(tmp_path / "cache"))
    resource = run(dynamic.resources.get(api_version="python.example.com/v1", kind="Widget"))
    widget = widgets.V1Widget(metadata={"name": "w"}, spec={"image": "a", "mode": "Safe", "by_zone": {}})
    run(dynamic.create(resource, body=widget, namespace=namespace))
    patch = widgets.V1Widget(spec={"image": "b"})
    patched = run(dynamic.patch(resource, body=patch, name="w", namespace=namespace, content_type=MERGE))
    assert patched.to_dict()["spec"] == {"image": "b", "mode": "Safe", "byZone": {}, "replicas": 1}

    pods = run(dynamic.resources.get(api_version="v1", kind="Pod"))
    run(dynamic.create(pods, body=kubelith.loads(POD), namespace=namespace))
    listed = run(dynamic.get(pods, namespace=namespace))
    plain = run(dynamic.get(pods, namespace=namespace, serializer=module.ResourceInstance))
    assert (type(listed), type(listed.items[0].spec)) == (module.ResourceInstance, module.ResourceField)
    assert (listed.items[0].kind, listed.items[0].spec.nothing, listed["items"][0]["metadata"].name) == (
        "Pod",
        None,
        "web",
    )
    assert listed.items == plain.items
    assert listed.to_dict()["items"] == plain.to_dict()["items"]


def test_times_are_sent(client, namespace):
    time = datetime(2025, 1, 2, 3, 4, 5, 6, tzinfo=UTC)
    lease = models.V1Lease(metadata={"name": "a"}, spec=models.V1LeaseSpec(renew_time=time))
    leases = client.module.CoordinationV1Api(client.api)
    assert client.run(leases.create_namespaced_lease(namespace, lease)).spec.renew_time == time


def test_acceleration_keeps_the_type_of_a_field_that_came_as_another(client):
    def status_of_deletion():
        with client.new_namespace() as name:
            deleted = client.run(client.core.delete_namespace(name, dry_run="All"))
        return deleted["status"] if isinstance(deleted, dict) else deleted.status

    plain = status_of_deletion()
    assert kubelith.accelerate(client.package)
    try:
        assert status_of_deletion() == plain
    finally:
        kubelith.decelerate()
