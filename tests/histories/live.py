"""The API server's side: real writes, over HTTP and through kubectl."""

from __future__ import annotations

import http.client
import json
import os
import re
import ssl
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from tests.differential.catalog import Resource
from tests.differential.server import DEFAULT_VERSION
from tests.differential.trees import Object, encode, items_at

from .writes import Result, Write

CONTENT_TYPES = {
    "json": "application/json-patch+json",
    "merge": "application/merge-patch+json",
    "strategic": "application/strategic-merge-patch+json",
    "server-side": "application/apply-patch+yaml",
}
_NOT_A_VERDICT = re.compile(
    r"failed to allocate|duplicate nodePort|provided (IP|port|range) |already allocated|admin access"
    r"|not configured (on this cluster|for dual)|has been modified|proof-of-possession|verification (error|failure)"
    r"|panic|error converting YAML to JSON"
)


def kubectl_program() -> Path:
    """The one that is installed with the server."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("K8S_PREFIX") or cache / "control-plane" / DEFAULT_VERSION) / "bin" / "kubectl"


def address(resource: Resource, identity: Object) -> str:
    prefix = "/api/v1" if resource.api_version == "v1" else f"/apis/{resource.api_version}"
    scope = f"/namespaces/{identity['namespace']}" if resource.namespaced else ""
    return f"{prefix}{scope}/{resource.plural}/{identity['name']}"


class Live:
    def __init__(self, folder: Path, scratch: Path) -> None:
        context = ssl.create_default_context(cafile=folder / "ca.crt")
        host = urlsplit((folder / "url").read_text().strip()).netloc
        self._connection = http.client.HTTPSConnection(host, context=context, timeout=120)
        self._token = (folder / "token").read_text().strip()
        self._kubectl = [kubectl_program(), "--kubeconfig", folder / "kubeconfig", "--cache-dir", scratch / "cache"]

    def close(self) -> None:
        self._connection.close()

    def send(self, verb: str, path: str, body: Any = None, method: str = "") -> tuple[int, Object]:
        """The status is 0 if the server hung up, as it does when it panics."""
        headers = {
            "Authorization": f"Bearer {self._token}",
            "Content-Type": CONTENT_TYPES.get(method, "application/json"),
        }
        try:
            self._connection.request(verb, path, None if body is None else encode(body).encode(), headers)
            response = self._connection.getresponse()
            content = response.read()
        except (ConnectionResetError, BrokenPipeError, ssl.SSLError, http.client.HTTPException):
            self._connection.close()
            return 0, {}
        is_json = response.headers.get_content_type() == "application/json"
        return response.status, json.loads(content) if is_json else {"message": content.decode(errors="replace")}

    def get(self, resource: Resource, identity: Object) -> Object | None:
        status, body = self.send("GET", address(resource, identity))
        return body if status == 200 else None

    def delete(self, resource: Resource, identity: Object) -> None:
        path = address(resource, identity)
        status, body = self.send("DELETE", path, {"gracePeriodSeconds": 0, "propagationPolicy": "Background"})
        if status == 200 and items_at(body, "metadata", "finalizers"):
            self.send("PATCH", path, {"metadata": {"finalizers": None}}, "merge")
        if resource.kind == "Namespace" and (namespace := self.get(resource, identity)):
            self.send("PUT", f"{path}/finalize", namespace | {"spec": {}})

    def write(self, write: Write, identity: Object) -> Result:
        path = address(write.resource, identity) + ("/status" if write.status else "")
        verb = {"create": "POST", "replace": "PUT"}.get(write.method, "PATCH")
        query = f"?fieldValidation=Strict&fieldManager={write.manager}" + ("&force=true" if write.force else "")
        status, body = self.send(
            verb, (path.rpartition("/")[0] if verb == "POST" else path) + query, write.body, write.method
        )
        if status in (200, 201):
            return Result(body)
        message = body.get("message", "")
        if status == 0 or _NOT_A_VERDICT.search(message):
            return Result(unusable="depends on the cluster" if status else "the server hung up")
        causes = {(c.get("field", ""), c.get("reason", "")) for c in items_at(body, "details", "causes")}
        # A patched object that cannot be decoded has this for its cause.
        return Result(None, causes - {("patch", "FieldValueInvalid"), ("", "")}, message, status)

    def write_by_kubectl(self, writes: Sequence[Write], flags: Sequence[str]) -> list[Result]:
        """One run for them all, because kubectl takes long to start."""
        if not writes:
            return []
        with tempfile.TemporaryDirectory() as folder:
            for write in writes:
                Path(folder, f"{write.body['metadata']['name']}.json").write_text(encode(write.body), encoding="utf-8")
            command = [*self._kubectl, "apply", *flags, "--filename", folder]
            done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
        accepted = {line.split()[0].partition("/")[2] for line in done.stdout.splitlines()}
        results = []
        for write in writes:
            name = write.body["metadata"]["name"]
            complaints = re.split(r"^(?=[Ee]rror|The |Warning|unable|Apply failed)", done.stderr, flags=re.MULTILINE)
            message = " ".join(text for text in complaints if name in text and not text.startswith("Warning"))
            if name in accepted:
                results.append(Result(self.get(write.resource, write.body["metadata"])))
            elif "goroutine" in done.stderr:
                results.append(Result(unusable="kubectl panicked"))
            else:
                results.append(
                    Result(message=message, unusable="depends on the cluster" * bool(_NOT_A_VERDICT.search(message)))
                )
        return results
