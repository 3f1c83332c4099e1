"""A real API server: starting one, asking it for verdicts, and storing objects in it."""

from __future__ import annotations

import http.client
import json
import os
import re
import secrets
import shutil
import ssl
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from urllib.parse import quote, urlsplit

from .answers import Answer, Case
from .catalog import Resource
from .trees import Object, encode, items_at, put, text_at, without

CONTROL_PLANE = Path(__file__).resolve().parents[1] / "tools" / "control-plane"
DEFAULT_VERSION = "1.34.3"

_CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
# Once stored, these would change how the server answers, or make it call out.
_NEVER_STORED = re.compile(r"APIService|.*WebhookConfiguration|.*AdmissionPolicy.*|FlowSchema|ServiceCIDR")
_NOT_STORABLE = re.compile(r"Binding|.*Review")
_CLUSTER_DEPENDENT = re.compile(
    r"failed to allocate|provided (IP|port|range) |already allocated|not configured (on this cluster|for dual)"
    r"|admin access to devices|to verify admin access"
)
_SIGNATURE = re.compile(r"could not verify proof-of-possession|verification (error|failure)")
_DECODING = re.compile(r"cannot be handled as|strict decoding error")


class ServerError(Exception):
    """The server cannot be started or used."""


def can_start(version: str = DEFAULT_VERSION) -> bool:
    cache_home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    prefix = Path(os.environ.get("K8S_PREFIX") or cache_home / "control-plane" / version)
    return (prefix / "bin" / "kube-apiserver").exists() or shutil.which("micromamba") is not None


@contextmanager
def control_plane(version: str = DEFAULT_VERSION, flags: Sequence[str] = ()) -> Iterator[Path]:
    """Runs a server on loopback, and gives the folder with its url, token, ca.crt and kubeconfig."""
    with tempfile.TemporaryDirectory(prefix="control-plane-") as folder:
        try:
            # curl can hang under the sanitizer that `./dev test-python-asan` preloads.
            environment = os.environ | {"K8S_VERSION": version, "LD_PRELOAD": ""}
            command = [str(CONTROL_PLANE), "up", folder, *flags]
            if subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=False).returncode:
                raise ServerError(f"Kubernetes {version} did not start")
            yield Path(folder)
        finally:
            subprocess.run([CONTROL_PLANE, "down", folder], check=True)


def may_store(resource: Resource) -> bool:
    return not _NEVER_STORED.fullmatch(resource.kind) and not _NOT_STORABLE.fullmatch(resource.kind)


def _prefix(api_version: str) -> str:
    return "/api/v1" if api_version == "v1" else f"/apis/{api_version}"


def _collection(resource: Resource, obj: Object) -> str:
    namespace = quote(text_at(obj, "metadata", "namespace") or "default", safe="")
    scope = f"/namespaces/{namespace}" if resource.namespaced else ""
    return f"{_prefix(resource.api_version)}{scope}/{resource.plural}"


def _address(resource: Resource, obj: Object) -> str:
    return f"{_collection(resource, obj)}/{quote(text_at(obj, 'metadata', 'name'), safe='')}"


def _harmless_copy(resource: Resource, obj: Object) -> Object:
    """A copy that takes no name, address or port that another case or another run may want."""
    tag = f"x{secrets.token_hex(4)}"
    metadata = obj["metadata"] | {"name": text_at(obj, "metadata", "name") or "generated"}
    if resource.namespaced:
        metadata["namespace"] = tag
    elif resource.kind == "IPAddress":
        metadata["name"] = f"2001:db8::1{tag[1:4]}:1{tag[4:7]}"
    elif resource.kind == "CustomResourceDefinition":
        obj = put(without(obj, "spec", "conversion"), ("spec", "group"), f"{tag}.example.com")
        metadata["name"] = f"{obj['spec']['names']['plural']}.{tag}.example.com"
    else:
        metadata["name"] += tag
    if resource.kind == "Service":
        for index in range(len(items_at(obj, "spec", "ports"))):
            obj = without(obj, "spec", "ports", index, "nodePort")
        obj = without(obj, "spec", "healthCheckNodePort")
        if text_at(obj, "spec", "clusterIP") != "None":
            obj = without(without(obj, "spec", "clusterIP"), "spec", "clusterIPs")
    return obj | {"metadata": metadata}


class Server:
    def __init__(self, folder: Path) -> None:
        url = urlsplit((folder / "url").read_text().strip())
        context = ssl.create_default_context(cafile=folder / "ca.crt")
        self._connection = http.client.HTTPSConnection(url.netloc, context=context, timeout=120)
        self._headers = {
            "Authorization": f"Bearer {(folder / 'token').read_text().strip()}",
            "Content-Type": "application/json",
            "User-Agent": "differential",
        }
        self._stored: dict[str, tuple[Resource, Object]] = {}
        self._plurals = cache(self._discover)
        self.minor = int(self._send("GET", "/version")[1]["gitVersion"].split(".")[1])

    def _send(self, method: str, path: str, body: Object | None = None) -> tuple[int, Object, list[str]]:
        """The status is 0 if the server hung up, as it does when it panics or has been idle for long."""
        try:
            self._connection.request(method, path, None if body is None else encode(body).encode(), self._headers)
            response = self._connection.getresponse()
            content = response.read()
        except ConnectionRefusedError as error:
            raise ServerError("the API server is not running") from error
        except (OSError, http.client.HTTPException):
            self._connection.close()
            return 0, {}, []
        is_json = response.headers.get_content_type() == "application/json"
        warnings = [line.removeprefix('299 - "')[:-1] for line in response.headers.get_all("Warning", [])]
        return response.status, json.loads(content) if is_json else {}, [w.replace('\\"', '"') for w in warnings]

    def _discover(self, api_version: str) -> set[str]:
        return {entry["name"] for entry in self._send("GET", _prefix(api_version))[1].get("resources", ())}

    def serves(self, resource: Resource, subresource: str = "") -> bool:
        if not resource.crd:
            return f"{resource.plural}/{subresource}".removesuffix("/") in self._plurals(resource.api_version)
        return any(
            version["served"] and (not subresource or subresource in version.get("subresources", ()))
            for version in resource.crd["spec"]["versions"]
            if resource.api_version.endswith(f"/{version['name']}")
        )

    def existing(self, resource: Resource) -> list[Object]:
        """The objects of a cluster-wide kind that the server has."""
        items = items_at(self._send("GET", _collection(resource, {}))[1], "items")
        header = {"apiVersion": resource.api_version, "kind": resource.kind}
        return [header | without(item, "metadata", "managedFields") for item in items]

    def scale_of(self, resource: Resource, stored: Object) -> Object:
        """The server shows none for a custom resource without a count, but takes one."""
        code, scale, _ = self._send("GET", f"{_address(resource, stored)}/scale")
        name = {key: value for key, value in stored["metadata"].items() if key in ("name", "namespace")}
        return scale if code == 200 else {"apiVersion": "autoscaling/v1", "kind": "Scale", "metadata": name}

    def install(self, crds: Sequence[Object]) -> None:
        """The CRDs stay, because another run may be using the same server."""
        for crd in crds:
            name = crd["metadata"]["name"]
            if self._send("GET", f"{_CRDS}/{name}")[0] != 200:
                status, body, _ = self._send("POST", _CRDS, without(crd, "spec", "conversion"))
                if status not in (201, 409):
                    raise ServerError(f"the server refuses the CRD {name}: {body.get('message')}")
        for crd in crds:
            self._established(crd["metadata"]["name"])

    def _established(self, name: str) -> Object:
        for _ in range(200):
            crd = self._send("GET", f"{_CRDS}/{name}")[1]
            if any(c["type"] == "Established" and c["status"] == "True" for c in items_at(crd, "status", "conditions")):
                break
            time.sleep(0.05)
        return crd

    def store(self, resource: Resource, obj: Object) -> Object | None:
        """Really creates a copy of a valid object, until close()."""
        if not may_store(resource):
            raise ValueError(f"a {resource.kind} must not be stored")
        obj = _harmless_copy(resource, obj)
        status, stored, _ = self._send("POST", _collection(resource, obj), obj)
        if status != 201:
            return None
        if resource.kind == "CustomResourceDefinition":
            stored = self._established(stored["metadata"]["name"])
        return self._remember(resource, stored)

    def _remember(self, resource: Resource, stored: Object) -> Object:
        stored["metadata"].pop("managedFields", None)
        self._stored[_address(resource, stored)] = resource, stored
        return stored

    def write(self, resource: Resource, stored: Object, subresource: str, body: Object) -> Object:
        """As a controller would. If the server refuses, the object stays as it is."""
        address = _address(resource, stored)
        if self._send("PUT", f"{address}/{subresource}", body)[0] != 200:
            return stored
        code, changed, _ = self._send("GET", address)
        return self._remember(resource, changed) if code == 200 else stored

    def start_deleting(self, resource: Resource, stored: Object) -> Object:
        """A finalizer keeps the object in the middle of its deletion."""
        address = _address(resource, stored)
        finalizers = [*items_at(stored, "metadata", "finalizers"), "example.com/held"]
        if self._send("PUT", address, put(stored, ("metadata", "finalizers"), finalizers))[0] != 200:
            return stored
        self._send("DELETE", address, {"propagationPolicy": "Background"})
        return self._remember(resource, self._send("GET", address)[1])

    def close(self) -> None:
        for address, (resource, obj) in self._stored.items():
            if items_at(obj, "metadata", "finalizers"):
                self._send("PUT", address, without(obj, "metadata", "finalizers"))
            self._send("DELETE", address, {"gracePeriodSeconds": 0, "propagationPolicy": "Background"})
            if resource.kind == "Namespace":
                current = self._send("GET", address)[1]
                self._send("PUT", f"{address}/finalize", without(current, "spec", "finalizers"))
        self._stored.clear()
        self._connection.close()

    def judge(self, case: Case) -> Answer:
        resource, obj = case.resource, case.object
        if resource.namespaced and re.search(r"^\.\.?$|[/%]", text_at(obj, "metadata", "namespace")):
            return Answer(unusable="a namespace that no URL can hold")
        method, path = ("PUT", _address(resource, obj)) if case.previous else ("POST", _collection(resource, obj))
        if case.subresource:
            path += f"/{case.subresource}"
        status, body, warnings = self._send(method, f"{path}?dryRun=All&fieldValidation=Strict", obj)
        if status in (200, 201):
            return Answer(True, warnings=warnings, object=None if resource.kind == "Binding" else body)
        message, causes = body.get("message", ""), items_at(body, "details", "causes")
        if status == 0:
            return Answer(unusable="the server hung up")
        if _CLUSTER_DEPENDENT.search(message) or status in (404, 409):
            return Answer(unusable="depends on the cluster")
        if _SIGNATURE.search(message):
            return Answer(unusable="a signature does not verify")
        if status == 422 and causes:
            return Answer(errors={(c.get("field", ""), c.get("reason", "")): c.get("message", "") for c in causes})
        if status in (400, 422) and (_DECODING.search(message) or not _NOT_STORABLE.fullmatch(resource.kind)):
            return Answer(refusal=message)
        return Answer(unusable=f"status {status} without causes")
