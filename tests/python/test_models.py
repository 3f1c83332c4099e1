import copy
import gc
import pickle
import pickletools
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from functools import cache
from types import SimpleNamespace

import pytest

import kubelith
from kubelith import Quantity, models
from kubelith._classes import Attribute, Description, Namespace

POD = """{"apiVersion":"v1","kind":"Pod","metadata":{"name":"web","creationTimestamp":null,"labels":{"app":"web"}},\
"spec":{"containers":[{"name":"web","image":"web:1","future":[1]}]},"status":{"podIPs":[{"ip":"10.0.0.1"}]}}"""


class NamedPod(models.V1Pod):
    def __init__(self, name):
        super().__init__(metadata=models.V1ObjectMeta(name=name))
        self.note = "mine"


def test_constructor_and_properties():
    request = models.V1DeviceRequest(None, [], "gpu")
    assert request.to_dict() == {"exactly": None, "first_available": [], "name": "gpu"}
    assert request.to_dict(serialize=True) == {"exactly": None, "firstAvailable": [], "name": "gpu"}
    assert repr(request) == request.to_str() == "{'exactly': None, 'first_available': [], 'name': 'gpu'}"
    assert request == models.V1DeviceRequest(name="gpu", first_available=[])
    assert request != models.V1DeviceRequest(name="gpu")
    assert models.V1LocalObjectReference(name="a") != models.V1PodResourceClaimStatus(name="a")
    assert models.V1Pod()
    with pytest.raises(TypeError, match="unhashable"):
        hash(request)
    with pytest.raises(TypeError, match="pull_policy"):
        models.V1Container(name="a", pull_policy="Always")
    with pytest.raises(AttributeError, match="set it to None"):
        del request.name


def test_client_side_validation():
    with pytest.raises(ValueError, match="`name`, must not be `None`"):
        models.V1DeviceRequest()
    with pytest.raises(ValueError, match="`name`, must not be `None`"):
        kubelith.loads(POD).spec.containers[0].name = None
    with pytest.raises(ValueError, match="`request`, must be base64"):
        models.V1CertificateSigningRequestSpec(request="-----BEGIN", signer_name="a")
    lenient = models.V1DeviceRequest(local_vars_configuration=SimpleNamespace(client_side_validation=False))
    assert lenient.name is None
    switched = models.V1DeviceRequest(name="a")
    switched.local_vars_configuration.client_side_validation = False
    switched.name = None
    assert models.V1Pod().local_vars_configuration.client_side_validation


def test_later_spellings_are_the_same_attribute():
    status = kubelith.loads(POD).status
    assert status.pod_ips is status.pod_i_ps
    assert models.V1NodeSpec(pod_cidrs=["10.0.0.0/24"]).to_dict()["pod_cid_rs"] == ["10.0.0.0/24"]


def test_a_field_of_a_later_release_is_listed_only_when_set():
    cls, attribute = next(
        (cls, attribute)
        for cls in (models.V1PodSpec, models.V1PodStatus, models.V1ResourceHealth)
        for attribute in cls._description.unlisted
    )
    model = kubelith.from_dict({}, cls)
    assert attribute.name not in cls.attribute_map
    assert attribute.name not in model.to_dict()
    setattr(model, attribute.name, "x")
    assert model.to_dict()[attribute.name] == "x"
    assert kubelith.dumps(model) == f'{{"{attribute.json_name}":"x"}}'


def test_changes_to_children_stick():
    pod = kubelith.loads(POD)
    assert (type(pod.spec.containers), type(pod.metadata.labels)) == (list, dict)
    pod.spec.containers.append(models.V1Container(name="side"))
    pod.spec.containers[0].image = None
    pod.metadata.labels["tier"] = "front"
    pod.metadata.deletion_timestamp = datetime(2025, 1, 2, tzinfo=UTC)
    pod.status = {"phase": "Running"}
    assert kubelith.dumps(pod) == (
        '{"apiVersion":"v1","kind":"Pod","metadata":{"name":"web","creationTimestamp":null,'
        '"deletionTimestamp":"2025-01-02T00:00:00Z","labels":{"app":"web","tier":"front"}},'
        '"spec":{"containers":[{"name":"web","future":[1]},{"name":"side"}]},"status":{"phase":"Running"}}'
    )


def test_a_shallow_copy_shares_children_even_if_unread():
    pod = kubelith.loads(POD)
    twin = copy.copy(pod)
    twin.kind = "Other"
    assert twin.spec is pod.spec
    assert pod.kind == "Pod"


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model))])
def test_deep_copies_are_whole_and_apart(duplicate):
    pod = kubelith.loads(POD)
    assert kubelith.dumps(duplicate(pod)) == POD
    pod.spec.containers[0].image = "web:2"
    pod.metadata.name = None
    pod._owner = pod
    twin = duplicate(pod)
    assert kubelith.dumps(twin) == kubelith.dumps(pod)
    assert twin._owner is twin
    twin.spec.containers[0].image = "web:3"
    assert pod.spec.containers[0].image == "web:2"
    named = duplicate(NamedPod("a"))
    assert (type(named), named.note, named.metadata.name) == (NamedPod, "mine", "a")


def test_a_subclass_can_be_parsed_into_and_equals_its_base():
    assert type(kubelith.loads(POD, NamedPod)) is NamedPod
    assert kubelith.loads(POD, NamedPod) == kubelith.loads(POD)


def test_a_pickle_holds_no_credentials():
    configuration = SimpleNamespace(client_side_validation=False, api_key={"authorization": "hunter2"})
    data = pickle.dumps(models.V1DeviceRequest(local_vars_configuration=configuration))
    assert b"hunter2" not in data
    assert not pickle.loads(data).local_vars_configuration.client_side_validation


@pytest.mark.parametrize("make", [models.V1Pod, kubelith.Report, kubelith.Validator])
def test_a_pickle_of_a_later_format_is_refused(make):
    data = bytearray(pickle.dumps(make()))
    version_at = next(at for opcode, _, at in pickletools.genops(bytes(data)) if opcode.name == "BININT1")
    data[version_at + 1] = 99
    with pytest.raises(pickle.UnpicklingError, match="format 1, not 99"):
        pickle.loads(data)


def test_a_child_keeps_its_text_alive_and_a_deep_copy_does_not(pod_list):
    text = bytes(bytearray(pod_list))
    unused = sys.getrefcount(text)
    pod = kubelith.loads(text).items[7]
    name = pod.metadata.name
    assert sys.getrefcount(text) > unused
    pod = copy.deepcopy(pod)
    assert sys.getrefcount(text) == unused
    assert pod.metadata.name == name
    assert pod == kubelith.loads(text).items[7]


def test_parsing_changing_and_dropping_does_not_grow(pod_list, growth):
    def churn():
        pods = kubelith.loads(pod_list)
        for pod in pods.items[:5]:
            pod.metadata.labels["seen"] = "yes"
            pod.spec._parent = pod
            kubelith.validate(pickle.loads(pickle.dumps(pod)))
            pod.to_dict()
        kubelith.dumps(pods)
        with pytest.raises(kubelith.ParseError):
            kubelith.loads(pod_list[:2000])

    references = sys.getrefcount(pod_list)
    assert growth(churn) < 40
    assert sys.getrefcount(pod_list) == references


def test_threads_that_read_together_get_the_same_children(pod_list):
    pods, barrier = kubelith.loads(pod_list), threading.Barrier(4)

    def read(_):
        barrier.wait()
        return [id(container) for pod in pods.items for container in pod.spec.containers]

    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(read, range(4))
    assert others == [first] * 3


def test_an_attribute_refuses_an_instance_of_another_class():
    with pytest.raises(TypeError, match="another class"):
        models.V1PodSpec.volumes.__get__(models.V1Pod())


def make_widgets():
    descriptions = {
        "Widget": Description([Attribute("parts", "parts", "dict[list[Part]]")], "example.com/v1", "Widget"),
        "Part": Description([Attribute("made_at", "madeAt", "datetime"), Attribute("size", "size", "int", True)]),
    }
    return Namespace("widgets", descriptions, descriptions.__getitem__, recipe=(widgets, ()))


@cache
def widgets():
    return make_widgets()


def test_classes_made_at_run_time_behave_like_built_in_ones():
    text = '{"kind":"Widget","parts":{"a":[{"size":1,"colour":"red","madeAt":"2025-01-02T00:00:00Z"}]}}'
    widget = kubelith.loads(text, widgets().Widget)
    part = widget.parts["a"][0]
    assert (type(part), part.made_at.year, kubelith.dumps(widget)) == (widgets().Part, 2025, text)
    part.made_at, part.size = None, 2
    restored = pickle.loads(pickle.dumps(widget))
    assert restored == widget
    assert kubelith.loads(kubelith.dumps(restored.parts["a"][0]), dict) == {"size": 2, "colour": "red"}
    assert widgets().Widget.openapi_types == {"parts": "dict(str, list[Part])"}


def test_classes_made_at_run_time_are_collected():
    namespace = make_widgets()
    assert kubelith.loads('{"parts":{"a":[{"size":1}]}}', namespace.Widget).parts["a"][0].size == 1
    alive = weakref.ref(namespace.Part)
    del namespace
    gc.collect()
    assert alive() is None


@pytest.mark.parametrize("name", ["to_dict", "self", "class", "a=print(1)", "__class__"])
def test_a_name_that_is_no_plain_attribute_is_refused(name):
    namespace = Namespace("odd", ["Odd"], lambda _: Description([Attribute(name, "a", "str")]))
    with pytest.raises(ValueError, match="cannot be the name"):
        namespace.layout("Odd")


def test_quantities():
    assert Quantity("1Gi") == Quantity("1024Mi") == "1048576Ki"
    assert len({Quantity("1"), Quantity("1000m"), Quantity(1)}) == 1
    assert Quantity("500m") < Quantity(0.6) <= "600m" < Quantity(1)
    assert str(sum(map(Quantity, ["250m", "1", "0.5"]))) == "1750m"
    assert repr("1Gi" - Quantity("512Mi")) == "Quantity('512Mi')"
    assert (Quantity("1500m").value, Quantity("1.5").milli_value, float(-Quantity("2k"))) == (2, 1500, -2000.0)
    assert Quantity("1") != "one"
    assert not Quantity("0")
    assert pickle.loads(pickle.dumps(Quantity("3Mi"))) == "3Mi"
    assert kubelith.dumps({"cpu": Quantity("0.5")}) == '{"cpu":"500m"}'
    with pytest.raises(ValueError, match='"1GB" is not a quantity'):
        Quantity("1GB")
    with pytest.raises(TypeError):
        Quantity("1") + None
