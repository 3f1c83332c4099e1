"""kubelith.models_from_crd()."""

import copy
import inspect
import json
import pickle
import re
import subprocess
import sys
from datetime import UTC, datetime

import pytest
import yaml

import kubelith
from kubelith.models import V1ObjectMeta

from .samples import CRD, OBJECTS, crd_with, without_nulls


def wire(model):
    return json.loads(kubelith.dumps(model))


def rebuilt(value):
    """A copy made by constructors from attributes alone, so that nothing rides along in the document that was read."""
    if isinstance(value, kubelith.Model):
        names = [*value.attribute_map, *["additional_fields"] * hasattr(value, "additional_fields")]
        return type(value)(**{name: rebuilt(getattr(value, name)) for name in names})
    if isinstance(value, dict):
        return {key: rebuilt(item) for key, item in value.items()}
    return [rebuilt(item) for item in value] if isinstance(value, list) else value


def from_dicts(cls, obj):
    return cls(**{name: obj[key] for name, key in cls.attribute_map.items() if key in obj})


def findings(report):
    return [(finding.field, finding.reason) for finding in report.errors]


def test_each_real_crd_gives_classes(real_crds):
    paths = sorted(real_crds.iterdir())
    assert len(paths) == 33
    for path in paths:
        models = kubelith.models_from_crd(path)
        assert all(issubclass(getattr(models, name), kubelith.Model) for name in dir(models))
        spec = json.loads(path.read_bytes())["spec"]
        served = {v["name"].capitalize() + spec["names"]["kind"] for v in spec["versions"] if v["served"]}
        assert served <= set(dir(models))


def test_accepted_resources_come_out_equal(real_crds, accepted):
    kubelith.models_from_crd(real_crds)
    for obj in accepted:
        model = kubelith.loads(json.dumps(obj))
        assert without_nulls(wire(from_dicts(type(model), obj))) == without_nulls(obj)
        assert kubelith.from_dict(model.to_dict()) == model
        assert wire(model) == obj


def test_constructors_make_each_accepted_resource(real_crds, well_typed):
    kubelith.models_from_crd(real_crds)
    for text in map(json.dumps, well_typed):
        # The built-in metadata reads its time as a datetime, which is written with no fraction if it has none.
        expected = json.loads(re.sub(r'("creationTimestamp": "[^".]*)\.0+Z', r"\1Z", text))
        assert without_nulls(wire(rebuilt(kubelith.loads(text)))) == without_nulls(expected)


@pytest.mark.parametrize("obj", OBJECTS, ids=lambda obj: obj["metadata"]["name"])
def test_awkward_objects_come_out_equal(widgets, obj):
    model = kubelith.from_dict(obj)
    assert kubelith.validate(model).valid
    assert without_nulls(wire(rebuilt(model))) == without_nulls(obj)
    assert without_nulls(model.to_dict(serialize=True)) == without_nulls(obj)
    for same in (model, copy.copy(model), copy.deepcopy(model), pickle.loads(pickle.dumps(model))):
        assert wire(same) == obj
        assert wire(kubelith.loads(kubelith.dumps(same, format="yaml"))) == obj


def test_dicts_with_json_names_come_out_equal(widgets):
    assert wire(from_dicts(widgets.V1Widget, OBJECTS[0])) == OBJECTS[0]


def test_names(widgets):
    expected = {
        "foo_bar": "foo_bar",
        "foo_bar_2": "foo_bar_2",
        "foo_bar_3": "FooBar",
        "foo_bar_4": "foo-bar",
        "foo_bar_5": "fooBar",
        "host_ips": "hostIPs",
        "_class": "class",
        "class_2": "__class__",
        "_to_dict": "toDict",
        "type": "type",
        "field_3d": "3d",
        "example_com_zone": "example.com/zone",
    }
    assert expected.items() <= widgets.V1WidgetSpec.attribute_map.items()
    assert {"V1Widget", "V1WidgetList", "V1beta1Widget", "V1WidgetSpecPartsByName_2"} <= set(dir(widgets))
    assert not hasattr(widgets, "V1alpha1Widget")


def test_one_kind_in_two_groups_is_named_by_its_group():
    models = kubelith.models_from_crd(*(crd_with({"type": "string"}, group=group) for group in ("a.io", "b-c.io")))
    assert (models.AIoV1Gadget().api_version, models.BCIoV1Gadget().api_version) == ("a.io/v1", "b-c.io/v1")


def test_a_part_is_a_model_or_a_dict(widgets):
    part = widgets.V1WidgetSpecPartsByName(part_name="bolt")
    by_class = widgets.V1Widget(
        metadata=V1ObjectMeta(generate_name="w-"), spec=widgets.V1WidgetSpec(parts_by_name={"snake_key": [part]})
    )
    by_dict = widgets.V1Widget(
        metadata={"generate_name": "w-"}, spec={"size": None, "partsByName": {"snake_key": ({"part_name": "bolt"},)}}
    )
    assert by_class == by_dict
    assert wire(by_dict) == {
        "apiVersion": "typed.example.com/v1",
        "kind": "Widget",
        "metadata": {"generateName": "w-"},
        "spec": {"partsByName": {"snake_key": [{"partName": "bolt"}]}},
    }


def test_assignment(widgets):
    spec, addresses = widgets.V1WidgetSpec(), []
    spec.parts = {"by_name": {"sorted": True}}
    spec.host_ips = addresses
    spec.started = datetime(2024, 5, 1, tzinfo=UTC)
    addresses.append("::1")
    assert spec.parts.by_name.sorted is True
    assert wire(spec) == {"started": "2024-05-01T00:00:00Z", "hostIPs": ["::1"], "parts": {"byName": {"sorted": True}}}


def test_a_misspelling_names_the_nearest_field(widgets):
    for wrong in ("host_ip", "hostIP"):
        with pytest.raises(TypeError, match=f"V1WidgetSpec has no field '{wrong}'; did you mean 'host_ips'"):
            widgets.V1WidgetSpec(**{wrong: []})
    with pytest.raises(TypeError, match="'prat_name'; did you mean 'part_name'"):
        widgets.V1Widget(spec={"parts_by_name": {"a": [{"prat_name": "bolt"}]}})
    with pytest.raises(TypeError, match="'lables'; did you mean 'labels'"):
        widgets.V1Widget(spec={}, metadata={"lables": {}})
    with pytest.raises(AttributeError, match="'sise'; did you mean 'size'"):
        widgets.V1WidgetSpec().sise = 1
    with pytest.raises(TypeError, match="'zzz'; it has by_name"):
        widgets.V1WidgetSpecParts(zzz=1)
    with pytest.raises(TypeError, match="are the same field"):
        widgets.V1Widget(spec={"hostIPs": [], "host_ips": []})


def test_a_required_field_must_be_given(widgets):
    with pytest.raises(ValueError, match="part_name"):
        widgets.V1WidgetSpecPartsByName()


def test_null_is_written_only_where_it_differs_from_unset(widgets):
    widget = widgets.V1Widget(metadata={"name": "w"}, spec={"owner": None, "size": None})
    assert wire(widget)["spec"] == {"owner": None}
    stored = kubelith.Validator().dry_run(widget)
    assert (stored.spec.owner, stored.spec.size) == (None, 2)


def test_preserved_fields(widgets):
    plugin = kubelith.from_dict(OBJECTS[0]).spec.plugin
    assert plugin.additional_fields == {"PLUGINNAME": "v", "extraOption": {"depth": 1}}
    before = copy.deepcopy(plugin)
    plugin.additional_fields["extraOption"]["depth"] = 2
    del plugin.additional_fields["PLUGINNAME"]
    assert plugin != before
    assert wire(plugin) == wire(pickle.loads(pickle.dumps(plugin))) == {"pluginName": "u", "extraOption": {"depth": 2}}
    assert plugin == widgets.V1WidgetSpecPlugin(plugin_name="u", additional_fields={"extraOption": {"depth": 2}})
    plugin.additional_fields = None
    assert wire(plugin) == {"pluginName": "u"}
    plugin.additional_fields["pluginName"] = "twice"
    with pytest.raises(ValueError, match="pluginName"):
        kubelith.dumps(plugin)


def test_help_shows_the_arguments_and_descriptions(widgets):
    assert list(inspect.signature(widgets.V1WidgetSpecPartsByName).parameters) == ["part_name", "in_stock"]
    assert widgets.V1Widget.__doc__.startswith("A widget.")
    assert "    size:\n        How many." in widgets.V1WidgetSpec.__doc__
    assert widgets.V1WidgetSpecPartsByName.__doc__ == "One part."


def test_a_model_is_judged_by_its_crd(widgets):
    widget = widgets.V1Widget(metadata={"name": "w"}, spec={"size": 10})
    for validate in (kubelith.validate, kubelith.Validator("1.33").validate):
        assert findings(validate(widget)) == [("spec.size", "FieldValueInvalid")]
    widget.spec.size = 7
    assert "seven is unlucky" in str(kubelith.validate(widget))


def test_a_validators_own_crd_wins(widgets):
    validator = kubelith.Validator(schemas=[crd_with({"type": "object"}, "Widget")])
    widget = widgets.V1Widget(metadata={"name": "w"}, spec={"size": 1})
    assert findings(validator.validate(widget)) == [("spec.size", "UnknownField")]


def test_lists_and_watch_events_hold_models(widgets):
    for api_version, kind in (("v1", "List"), ("typed.example.com/v1", "WidgetList")):
        loaded = kubelith.from_dict({"apiVersion": api_version, "kind": kind, "items": OBJECTS[:2]})
        assert [type(item) for item in loaded.items] == [widgets.V1Widget] * 2
    assert kubelith.validate(loaded).valid
    assert kubelith.from_dict({"type": "ADDED", "object": OBJECTS[0]}).object.spec.size == 3


def test_a_dict_can_still_be_asked_for(widgets):
    assert kubelith.loads(json.dumps(OBJECTS[0]), type=dict) == OBJECTS[0]


def test_every_form_of_a_crd_gives_the_same_classes(widgets):
    text = CRD.read_text(encoding="utf-8")
    for form in (str(CRD), text, text.encode("utf-16"), yaml.safe_load(text), kubelith.load(CRD)):
        assert kubelith.models_from_crd(form).V1Widget is widgets.V1Widget


def test_pickles_cross_to_a_process_that_never_saw_the_crd(widgets):
    widget = kubelith.from_dict(OBJECTS[0])
    widget.spec.size = 10
    program = """
import pickle, sys, kubelith
widget, cls, models = pickle.load(sys.stdin.buffer)
assert type(widget) is cls is models.V1Widget
pickle.dump((widget, kubelith.validate(widget).errors[0].field), sys.stdout.buffer)
"""
    sent = pickle.dumps((widget, widgets.V1Widget, widgets))
    assert pickle.loads(subprocess.check_output([sys.executable, "-c", program], input=sent)) == (widget, "spec.size")


def test_a_subclass_may_add_attributes(widgets, monkeypatch):
    subclass = type("Noted", (widgets.V1WidgetSpec,), {"__module__": __name__})
    monkeypatch.setitem(globals(), "Noted", subclass)
    spec = subclass(size=1)
    spec.note = "mine"
    restored = pickle.loads(pickle.dumps(spec))
    assert (type(restored), restored.size, restored.note) == (subclass, 1, "mine")


def test_a_deep_schema():
    schema, value = {"type": "string"}, "end"
    for _ in range(150):
        schema, value = {"type": "object", "properties": {"inner": schema}}, {"inner": value}
    models = kubelith.models_from_crd(crd_with(schema))
    assert wire(models.V1Gadget(spec=value))["spec"] == value
    assert max(map(len, dir(models))) < 170


@pytest.mark.parametrize(
    ("crds", "message"),
    [
        ([OBJECTS[1]], "no CustomResourceDefinition"),
        ([crd_with({"type": "array"})], r"properties\[spec\]\.items"),
        ([crd_with({"type": "string"}) | {"apiVersion": "apiextensions.k8s.io/v1beta1"}], "convert it"),
        ([crd_with({"type": "string"}), crd_with({"type": "integer"})], "differently; give only one"),
        (["kind: [\n"], r"schemas\[0\]:\d"),
    ],
)
def test_an_unusable_crd_is_refused(crds, message):
    with pytest.raises(ValueError, match=message):
        kubelith.models_from_crd(*crds)


def test_a_missing_file_is_named():
    with pytest.raises(FileNotFoundError, match="no-such-crd"):
        kubelith.models_from_crd("no-such-crd.yaml")
