"""Users keep pickles and generated files. Those in stored/ were written by earlier releases: never write them again."""

import ast
import pickle

import pytest

import kubelith

from .samples import HERE

GENERATED = (HERE / "stored/format1.py.txt").read_text(encoding="utf-8")


def test_a_pickle_opens():
    widget, cls = pickle.loads((HERE / "stored/format1.pickle").read_bytes())
    spec = widget.spec
    assert type(widget) is cls
    assert (widget.metadata.name, spec.size, spec.foo_bar_5, spec._class) == ("full", 10, "a", "f")
    assert spec.parts_by_name["leftSide"][0].part_name == "bolt"
    assert spec.plugin.additional_fields == {"PLUGINNAME": "v", "extraOption": {"depth": 1}}
    assert [finding.field for finding in kubelith.validate(widget).errors] == ["spec.size"]


def test_a_generated_file_has_the_names_that_it_declares():
    module = {}
    exec(GENERATED, module)
    declared = {node.name: node for node in ast.walk(ast.parse(GENERATED)) if isinstance(node, ast.ClassDef)}
    assert len(module["__all__"]) > 10
    for name in module["__all__"]:
        cls = module["__getattr__"](name)
        assert all(hasattr(cls, line.target.id) for line in declared[name].body if isinstance(line, ast.AnnAssign))


def test_a_later_format_asks_for_an_upgrade(widgets):
    with pytest.raises(ImportError, match="not 99; upgrade"):
        exec(GENERATED.replace("open_generated(\n        1,", "open_generated(99,"), {})
    restore, (_, packed) = widgets.__reduce__()
    with pytest.raises(pickle.UnpicklingError, match="not 99; upgrade"):
        restore(99, packed)
