"""kubelith.models beside the official client."""

import inspect
import json
import pickle
from importlib import import_module
from types import SimpleNamespace

import pytest

import kubelith
from kubelith import models

from .installs import importable


def classes_of(client):
    names = [name for name in dir(client.models) + getattr(client.models, "__all__", []) if name[0].isupper()]
    return {name: cls for name in names if hasattr(cls := getattr(client.models, name), "attribute_map")}


def refuses(cls, arguments):
    try:
        cls(**arguments)
    except ValueError:
        return True
    return False


class TestClient35:
    @pytest.fixture(scope="class")
    @staticmethod
    def client():
        with importable("35"):
            yield import_module("kubernetes.client")

    def test_every_class_has_the_same_form(self, client):
        classes = classes_of(client)
        assert len(classes) > 700
        for name, official in classes.items():
            ours = getattr(models, name)
            assert list(ours.attribute_map.items()) == list(official.attribute_map.items()), name
            assert list(ours.openapi_types.items()) == list(official.openapi_types.items()), name
            parameters = [
                each for each in inspect.signature(ours).parameters.values() if each.kind != each.KEYWORD_ONLY
            ]
            assert parameters == list(inspect.signature(official).parameters.values()), name

    def test_every_class_checks_and_shows_the_same(self, client):
        configuration = client.Configuration()
        for name, official in classes_of(client).items():
            ours = getattr(models, name)
            whole = dict.fromkeys(official.attribute_map, "YQ==") | {"local_vars_configuration": configuration}
            assert ours(**whole).to_dict() == official(**whole).to_dict(), name
            for change in ({key: value} for key in official.attribute_map for value in (None, "?")):
                assert refuses(ours, whole | change) == refuses(official, whole | change), (name, change)

    @pytest.mark.parametrize("source", ["coverage_objects", "recorded_objects"])
    def test_accepted_objects_read_the_same(self, client, source, request, monkeypatch):
        # One lenient configuration for all: making one for each object is most of the client's time.
        lenient = SimpleNamespace(client_side_validation=False)
        for cls in classes_of(client).values():
            monkeypatch.setattr(inspect.getmodule(cls), "Configuration", lambda: lenient)
        api = client.ApiClient()
        for obj in request.getfixturevalue(source):
            text = json.dumps(obj)
            ours = kubelith.loads(text)
            official = api.deserialize(SimpleNamespace(data=text), type(ours).__name__)
            assert ours.to_dict() == official.to_dict()
            assert api.sanitize_for_serialization(ours) == api.sanitize_for_serialization(official)
            assert kubelith.loads(kubelith.dumps(official)) == ours

    def test_a_pickle_drops_the_credentials_of_official_models_inside(self, client):
        login = client.Configuration(api_key={"authorization": "hunter2"})
        variable = client.V1EnvVar(name="A", local_vars_configuration=login)
        container = client.V1Container(name="web", env=[variable], local_vars_configuration=login)
        spec = models.V1PodSpec(containers=[container])
        data = pickle.dumps(spec)
        assert b"hunter2" not in data
        assert pickle.loads(data).containers == [container]
        assert variable.local_vars_configuration is login

    def test_official_models_are_validated(self, client):
        container = client.V1Container(name="Web_1", image="web")
        pod = client.V1Pod(metadata=client.V1ObjectMeta(name="a"), spec=client.V1PodSpec(containers=[container]))
        assert [finding.field for finding in kubelith.validate(pod).errors] == ["spec.containers[0].name"]


@pytest.mark.parametrize("release", ["36", "37"])
def test_the_classes_and_spellings_of_later_clients_are_there(release):
    with importable(release):
        client = import_module("kubernetes.client")
        for name, official in classes_of(client).items():
            assert inspect.signature(getattr(models, name)).parameters.keys() >= official.attribute_map.keys(), name
        pod = {"status": {"podIPs": [{"ip": "10.0.0.1"}]}}
        assert client.ApiClient().sanitize_for_serialization(kubelith.from_dict(pod, models.V1Pod)) == pod
