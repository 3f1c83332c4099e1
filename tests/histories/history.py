"""One object, and the writes that several managers make to it."""

from __future__ import annotations

import random
from collections.abc import Sequence
from dataclasses import dataclass

from tests.differential.catalog import Resource, known_part
from tests.differential.trees import Object, items_at, put, text_at, without

from .changes import Changes, as_manifest
from .writes import PATCHES, Write

MANAGERS = ("kubectl", "helm", "operator")
_LEFT_TO_THE_SERVER = ("namespace", "selfLink", "deletionTimestamp", "deletionGracePeriodSeconds")


@dataclass(frozen=True)
class Version:
    resource: Resource
    seeds: Sequence[Object]


class History:
    def __init__(
        self, rng: random.Random, changes: Changes, versions: Sequence[Version], name: str, namespace: str
    ) -> None:
        self._rng, self._changes, self._versions = rng, changes, versions
        self.version = rng.choice(versions)
        self._seed = rng.choice(self.version.seeds)
        self._manifests: dict[tuple[str, str], Object] = {}
        self.identity = {"name": name} | ({"namespace": namespace} if self.version.resource.namespaced else {})
        if self.version.resource.kind == "CustomResourceDefinition":
            self._seed = put(self._seed, ("spec", "group"), f"{name}.example.com")
            self.identity["name"] = f"{self._seed['spec']['names']['plural']}.{name}.example.com"
        elif self.version.resource.kind == "IPAddress":
            self.identity["name"] = "2001:db8:" + ":".join(f"{rng.randrange(1, 0xFFFF):x}" for _ in range(6))
        self.live: Object | None = None

    def switch_version(self) -> bool:
        """True if the live object must be read again."""
        before = self.version
        if self._rng.random() < 0.3:
            self.version = self._rng.choice(self._versions)
        return self.version is not before

    def next_write(self, kubectl_share: float, status: Object | None) -> Write:
        rng, resource, live = self._rng, self.version.resource, self.live
        manager = rng.choice(MANAGERS)
        if rng.random() < kubectl_share:
            method = rng.choice(("apply", "apply", "server-side"))
            manager = "kubectl" if method == "server-side" else "kubectl-client-side-apply"
            force = method == "server-side" and rng.random() < 0.5
            return Write(resource, method, self._manifest("kubectl"), live, manager, force, by_kubectl=True)
        if live is None or rng.random() < 0.5:
            method = "server-side" if live or rng.random() < 0.7 else "create"
            body = self._manifest(manager)
            if live and status is not None:
                body = self._changes.part_of(body) | {"metadata": body["metadata"], "status": status}
            force = method == "server-side" and rng.random() < 0.5
            return Write(resource, method, body, live, manager, force, status=bool(live) and status is not None)

        method = rng.choice(("replace", *PATCHES))
        wanted = self._harmless(self._changes.edited(resource, live, rng.choice((1, 1, 2, 3))))
        wanted = put(wanted, ("metadata",), wanted["metadata"] | self._bookkeeping(live))
        if status is not None:
            wanted |= {"status": live.get("status", {}) | status}
        if method == "json":
            body = self._changes.json_patch(live, wanted)
        else:
            body = wanted if method == "replace" else self._changes.merge_patch(live, wanted, method == "strategic")
        return Write(resource, method, body, live, manager, status=status is not None)

    def _bookkeeping(self, live: Object) -> Object:
        kept = {key: live["metadata"][key] for key in ("uid", "resourceVersion")}
        if self._rng.random() < 0.05:
            entries = items_at(live, "metadata", "managedFields")
            broken = [entry | self._rng.choice(({"operation": "x"}, {"fieldsV1": {"spec": {}}})) for entry in entries]
            kept["managedFields"] = self._rng.choice(([], [{}], entries[1:], broken))
        return kept

    def _manifest(self, manager: str) -> Object:
        rng, resource = self._rng, self.version.resource
        key, roll = (manager, resource.api_version), rng.random()
        if key in self._manifests and roll < 0.75:
            manifest = self._manifests[key]
        elif self.live and roll > 0.5:
            manifest = as_manifest(self.live) if roll > 0.93 else self._changes.part_of(as_manifest(self.live))
        else:
            manifest = known_part(resource.root, self._seed)
        manifest = self._harmless(manifest)
        edits = rng.choice((0, 1, 1, 2, 3) if self.live else (0, 0, 0, 1))
        manifest = self._harmless(self._changes.edited(resource, manifest, edits))
        # A manager mostly mends what it got wrong, but the verdict is not known yet.
        if edits == 0 or rng.random() < 0.4:
            self._manifests[key] = manifest
        return manifest

    def _harmless(self, obj: Object) -> Object:
        """It names this object, takes no address or port that another may want, and makes the server call nobody."""
        resource = self.version.resource
        metadata = {key: value for key, value in obj["metadata"].items() if key not in _LEFT_TO_THE_SERVER}
        obj = obj | {"apiVersion": resource.api_version, "kind": resource.kind, "metadata": metadata | self.identity}
        obj = without(obj, "spec", "template", "metadata", "managedFields")
        if resource.kind == "CustomResourceDefinition":
            return without(obj, "spec", "conversion", "webhook")
        if resource.kind == "Service" and self.live is None:
            for index in range(len(items_at(obj, "spec", "ports"))):
                obj = without(obj, "spec", "ports", index, "nodePort")
            obj = without(obj, "spec", "healthCheckNodePort")
            if text_at(obj, "spec", "clusterIP") != "None":
                obj = without(without(obj, "spec", "clusterIP"), "spec", "clusterIPs")
        return obj
