"""What a program does to a model either sticks or is reported."""

import copy
import functools
import json
import pickle
import warnings
from unittest import mock

import pytest
import yaml

import kubelith
from kubelith import models

from .clients import WIDGET_CRD

DEPLOYMENT = {
    "apiVersion": "apps/v1",
    "kind": "Deployment",
    "metadata": {"name": "web", "creationTimestamp": "2025-01-02T03:04:05Z", "labels": {"app": "web"}},
    "spec": {
        "minReadySeconds": 3,
        "selector": {},
        "template": {"spec": {"containers": [{"name": "web", "resources": {"limits": {"cpu": 1, "memory": 0.5}}}]}},
        "future": [1],
    },
}
DUPLICATES = [copy.copy, copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model))]


@pytest.fixture
def deployment():
    return kubelith.from_dict(DEPLOYMENT)


@pytest.mark.parametrize(
    ("wrong", "nearest"),
    [("replica", "replicas"), ("minReadySeconds", "min_ready_seconds"), ("_replicas", "replicas")],
)
def test_assigning_to_no_field_warns(deployment, wrong, nearest):
    with pytest.warns(UserWarning, match=f"no field '{wrong}'; did you mean '{nearest}'") as caught:
        setattr(deployment.spec, wrong, 5)
    assert (caught[0].filename, getattr(deployment.spec, wrong)) == (__file__, 5)


def test_only_a_likely_slip_warns_in_a_subclass(deployment):
    class Spec(models.V1DeploymentSpec):
        replica_set: str

        @functools.cached_property
        def twice(self):
            return [self.replicas * 2]

    spec = Spec(selector={}, template={}, replicas=2)
    with warnings.catch_warnings(action="error"):
        spec.note = spec.replica_set = deployment._seen_by_a_library = "mine"
        object.__setattr__(spec, "replicas", 3)
    assert spec.twice is spec.twice
    with pytest.warns(UserWarning, match="did you mean 'replicas'"):
        spec.replica = 5


def test_unknown_fields_count_in_equality(deployment):
    other = kubelith.from_dict(DEPLOYMENT)
    other.metadata.creation_timestamp = deployment.metadata.creation_timestamp.astimezone()
    assert deployment == other
    assert kubelith.unknown_fields(other.spec) == {"future": [1]}
    kubelith.unknown_fields(other.spec)["future"].append(2)
    assert deployment != other
    assert kubelith.to_wire(other)["spec"]["future"] == [1, 2]
    assert kubelith.from_dict({"a": 1}, models.V1Pod) != kubelith.from_dict({"a": 2}, models.V1Pod) != models.V1Pod()


def test_assigned_lists_and_dicts_stay_the_programs_own(widgets):
    ports, zones, plugin, containers = [{"name": "a"}], {"east": {"max_count": 1}}, {"name": "p"}, [{"name": "a"}]
    spec = widgets.V1WidgetSpec(image="i", ports=ports, by_zone=zones, plugin=plugin)
    metadata = {"name": "a", "uid": "b"}
    pod = models.V1Pod(metadata=metadata, spec=models.V1PodSpec(containers=containers))
    assert (spec.ports[0].name, spec.by_zone["east"].max_count) == ("a", 1)
    assert json.dumps([ports, zones, containers])  # they hold no models
    assert (spec.plugin.name, pod.metadata.name) == ("p", "a")
    ports.append({"name": "b"})
    zones["west"] = {"maxCount": 2}
    plugin.update(name="q", extra=1)
    containers[0]["image"] = "web"
    metadata["generateName"] = metadata.pop("name")
    assert kubelith.to_wire(spec) == {
        "image": "i",
        "ports": [{"name": "a"}, {"name": "b"}],
        "byZone": {"east": {"maxCount": 1}, "west": {"maxCount": 2}},
        "plugin": {"name": "q", "extra": 1},
    }
    assert (pod.metadata.name, pod.metadata.generate_name, pod.spec.containers[0].image) == (None, "a", "web")
    spec.ports.append(widgets.V1WidgetSpecPorts(name="c"))
    ports[0] = {"name": "d"}
    assert [port.name for port in spec.ports] == ["b", "c", "d"]
    plugin["name"], zones["west"]["max_cuont"] = "r", 3
    with pytest.raises(TypeError, match="did you mean 'max_count'"):
        kubelith.dumps(spec)


def test_an_assigned_dict_can_still_be_used_as_one():
    pod = models.V1Pod(metadata={"name": "a", "future": 1})
    assert (type(pod.metadata), pod.metadata) == (models.V1ObjectMeta, {"name": "a", "future": 1})
    pod.metadata.setdefault("labels", {})["app"] = "web"
    pod.metadata.update(namespace="shop")
    assert (pod.metadata.pop("future"), pod.metadata.get("uid", "none"), "name" in pod.metadata) == (1, "none", True)
    del pod.metadata["name"]
    assert dict(pod.metadata) == {"labels": {"app": "web"}, "namespace": "shop"}


def test_a_field_is_not_hidden_by_a_method_of_mappings():
    pods = models.V1PodList(items=[models.V1Pod()])
    requirement = models.V1LabelSelectorRequirement(key="a", operator="In", values=["b"])
    assert (pods.items, requirement.values) == ([models.V1Pod()], ["b"])
    assert (list(pods.items()), list(requirement.values())) == ([("items", pods.items)], ["a", "In", ["b"]])
    assert not hasattr(pods.items[0], "items")


@pytest.mark.parametrize("name", ["min_ready_seconds", "selector", "replicas", "to_dict"])
def test_mock_puts_an_attribute_back(deployment, name):
    before = getattr(deployment.spec, name)
    with mock.patch.object(deployment.spec, name, 9):
        assert getattr(deployment.spec, name) == 9
    assert getattr(deployment.spec, name) == before
    assert kubelith.to_wire(deployment) == DEPLOYMENT


@pytest.mark.parametrize("duplicate", DUPLICATES)
def test_reading_a_quantity_does_not_change_how_it_is_written(deployment, duplicate):
    limits = deployment.spec.template.spec.containers[0].resources.limits
    assert limits == {"cpu": "1", "memory": "0.5"}
    assert '"limits":{"cpu":1,"memory":0.5}' in kubelith.dumps(duplicate(deployment))
    limits["memory"] = "1Gi"
    assert '"limits":{"cpu":1,"memory":"1Gi"}' in kubelith.dumps(duplicate(deployment))


def test_generic_encoders_see_the_fields(deployment):
    from fastapi.encoders import jsonable_encoder

    deployment.spec.template.spec.containers[0].resources = None
    expected = kubelith.to_wire(deployment)
    assert json.loads(json.dumps(deployment, default=vars)) == expected
    assert json.loads(json.dumps([deployment], default=kubelith.to_wire)) == [expected]
    expected["metadata"]["creationTimestamp"] = "2025-01-02T03:04:05+00:00"
    assert jsonable_encoder(deployment) == expected


@pytest.mark.parametrize("duplicate", DUPLICATES)
@pytest.mark.parametrize(
    "key", ["local_vars_configuration", "keys", "items", "get", "partial", "toJson", "discriminator"]
)
def test_a_property_may_be_named_like_a_member_of_models(key, duplicate):
    crd = yaml.safe_load(WIDGET_CRD.read_text())
    properties = {key: {"type": "array", "items": {"type": "string"}}}
    crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"] = {
        "type": "object",
        "properties": properties,
    }
    cls = kubelith.models_from_crd(crd).V1WidgetSpec
    (name,) = cls.attribute_map
    spec = duplicate(cls(**{name: ["a"]}))
    assert (getattr(spec, name), dict(spec), kubelith.to_wire(spec)) == (["a"], {key: ["a"]}, {key: ["a"]})
