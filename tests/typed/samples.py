"""The CRD and the objects of this folder."""

from pathlib import Path

import yaml

HERE = Path(__file__).resolve().parent
CRD = HERE / "awkward_crd.yaml"
OBJECTS = list(yaml.safe_load_all((HERE / "awkward_objects.yaml").read_text(encoding="utf-8")))


def crd_with(schema, kind="Gadget", group="typed.example.com"):
    """A CRD of one version, whose `spec` has this schema."""
    root = {"type": "object", "properties": {"spec": schema}}
    plural = f"{kind.lower()}s"
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{group}"},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": root}}],
        },
    }


def without_nulls(value):
    """The server reads a null field as an unset one, and a typed form leaves it out."""
    if isinstance(value, dict):
        return {key: without_nulls(item) for key, item in value.items() if item is not None}
    return [without_nulls(item) for item in value] if isinstance(value, list) else value
