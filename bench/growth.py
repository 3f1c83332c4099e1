"""How the time to judge an object grows with the number of its CEL expressions."""

import json
import tempfile
from collections.abc import Callable
from pathlib import Path

from bench.process import Command, best_times

FEW, MANY = 5_000, 50_000


def definition(count: int, field: str) -> object:
    """A CRD whose spec has `count` properties, and as many rules, each on the property `field` and its number."""
    spec = {
        "type": "object",
        "properties": {f"p{i}": {"type": "integer"} for i in range(count)},
        "x-kubernetes-validations": [{"rule": f"self.{field}{i}>0"} for i in range(count)],
    }
    schema = {"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "walls.example.com"},
        "spec": {
            "group": "example.com",
            "scope": "Namespaced",
            "names": {"plural": "walls", "kind": "Wall"},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
        },
    }


def policy(count: int) -> object:
    """An admission policy in which each variable is the one before it."""
    pods = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]}
    return {
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": "ValidatingAdmissionPolicy",
        "metadata": {"name": "chain"},
        "spec": {
            "matchConstraints": {"resourceRules": [pods]},
            "variables": [{"name": f"v{i}", "expression": f"variables.v{i - 1}" if i else "1"} for i in range(count)],
            "validations": [{"expression": "true"}],
        },
    }


# What is measured, how it is made, and the command's exit status.
SUBJECTS: list[tuple[str, Callable[[int], object], int]] = [
    ("a CRD's rules", lambda count: definition(count, "p"), 0),
    ("rules that do not compile", lambda count: definition(count, "q"), 1),
    ("a policy's chained variables", policy, 0),
]


def main(kubelith: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for subject, make, status in SUBJECTS:
            commands: list[Command] = []
            for count in (FEW, MANY):
                path = Path(scratch, f"{count}.json")
                path.write_text(json.dumps(make(count), separators=(",", ":")))
                commands.append([kubelith, "validate", path])
            few, many = best_times(*commands, rounds=3, status=status)
            print(
                f"  {subject:30} {FEW:,}: {few.cpu:5.2f} s of CPU   {MANY:,}: {many.cpu:5.2f} s"
                f"   {many.cpu / few.cpu:4.0f} times as long for {MANY // FEW} times as many",
                flush=True,
            )
