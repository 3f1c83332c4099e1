"""A case, what each side said of it, and how the two differ."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field

from .catalog import Resource
from .trees import ABSENT, Object, differences, encode, get, items_at, spell, text_at, without

# From worst to mildest.
CATEGORIES = ("crash", "false rejection", "missed rejection", "errors", "warnings", "object")
# Of a field's path: kubelith cuts one at 2048 bytes, and a character takes up to four.
_COMPARED_CHARACTERS = 500


@dataclass(frozen=True)
class Case:
    resource: Resource
    object: Object
    previous: Object | None = None
    subresource: str = ""


@dataclass
class Answer:
    valid: bool = False
    errors: dict[tuple[str, str], str] = field(default_factory=dict)  # messages, by field and reason
    warnings: list[str] = field(default_factory=list)
    object: Object | None = None  # as it would be stored
    refusal: str = ""  # the server's, when it lists no causes; then only the verdict counts
    unusable: str = ""  # why this is no verdict on the object


@dataclass(frozen=True, order=True)
class Signature:
    """What disagreements with one cause are likely to share."""

    category: str
    subject: str
    detail: str


def comparable(case: Case, returned: Object) -> Object:
    """`returned` without what differs from one cluster, or one request, to the next."""
    text, kind = encode(returned), case.resource.kind
    if uid := text_at(returned, "metadata", "uid"):
        text = text.replace(encode(uid), '"00000000-0000-0000-0000-000000000000"')
    if (name := text_at(returned, "metadata", "name")) and not text_at(case.object, "metadata", "name"):
        # A LimitRange with neither name gets a random one.
        prefix = name[:-5] if text_at(case.object, "metadata", "generateName") else ""
        text = text.replace(encode(name), encode(prefix + "xxxxx"))
    obj: Object = json.loads(text)
    for key in ("uid", "creationTimestamp", "managedFields", "resourceVersion"):
        obj = without(obj, "metadata", key)
    for index in range(len(items_at(obj, "status", "conditions"))):
        for key in ("lastTransitionTime", "lastProbeTime", "lastUpdateTime", "message"):
            obj = without(obj, "status", "conditions", index, key)
    if kind.endswith("Review"):
        obj = without(obj, "status")
    elif kind == "PersistentVolume":
        obj = without(obj, "status", "lastPhaseTransitionTime")
    elif kind == "DeviceTaintRule":
        obj = without(obj, "spec", "taint", "timeAdded")
    elif kind == "ResourceSlice":
        for index in range(len(items_at(obj, "spec", "devices"))):
            for taints in (("spec", "devices", index, "taints"), ("spec", "devices", index, "basic", "taints")):
                for position in range(len(items_at(obj, *taints))):
                    obj = without(obj, *taints, position, "timeAdded")
    elif kind == "CertificateSigningRequest":
        for key in ("username", "uid", "groups", "extra"):
            obj = without(obj, "spec", key)
    elif kind == "Service":
        ports = [("ports", index, "nodePort") for index in range(len(items_at(obj, "spec", "ports")))]
        for route in (("clusterIP",), ("clusterIPs",), ("healthCheckNodePort",), *ports):
            sent = get(case.object, ("spec", *route))
            if (sent is ABSENT or not sent) and get(obj, ("spec", *route)) not in ("None", ["None"]):
                obj = without(obj, "spec", *route)
    return obj


def _located(category: str, kind: str, path: str, detail: str) -> Signature:
    path = re.sub(r"\[[^\]]*\]", "[]", path)
    _, in_template, rest = path.partition("template.spec.")
    return Signature(category, "Pod" if in_template else kind, f"{f'spec.{rest}' if in_template else path} {detail}")


def _causes(answer: Answer) -> set[tuple[str, str]]:
    return {(path[:_COMPARED_CHARACTERS], reason) for path, reason in answer.errors}


def disagreement(case: Case, server: Answer, ours: Answer) -> Signature | None:
    kind = case.resource.kind
    if ours.unusable:
        return Signature("crash", kind, ours.unusable[:60])
    if server.refusal:
        gist = re.sub(r'"[^"]*"|\d+', "_", server.refusal.rpartition("cannot be handled as a")[2])[:80]
        return Signature("missed rejection", kind, gist.strip()) if ours.valid else None
    theirs = _causes(server)
    if differing := sorted(theirs ^ _causes(ours)):
        category = "false rejection" if server.valid else "missed rejection" if ours.valid else "errors"
        path, reason = differing[0]
        return _located(category, kind, path, f"{reason} {'lacking' if differing[0] in theirs else 'extra'}")
    if not server.valid:
        return None
    if bool(server.warnings) != bool(ours.warnings):
        path, _, gist = re.sub(r'"[^"]*"|\d+', "_", (server.warnings or ours.warnings)[0]).partition(": ")
        return _located("warnings", kind, path[:80], f"{gist[:30]} {'lacking' if server.warnings else 'extra'}")
    if server.object and ours.object:
        for route in differences(comparable(case, server.object), comparable(case, ours.object)):
            return _located("object", kind, spell(route), "differs")
    return None
