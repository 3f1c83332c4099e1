"""A plain HTTPS client of an API server, and a way to start kubelith's."""

from __future__ import annotations

import base64
import http.client
import json
import ssl
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

MERGE_PATCH = "application/merge-patch+json"
JSON_PATCH = "application/json-patch+json"
STRATEGIC_PATCH = "application/strategic-merge-patch+json"
APPLY = "application/apply-patch+yaml"


@dataclass
class Reply:
    code: int
    body: Any  # what JSON holds, or else bytes
    warnings: list[str]


class Client:
    def __init__(self, kubeconfig: Path) -> None:
        self.kubeconfig = kubeconfig
        config = yaml.safe_load(kubeconfig.read_text())
        cluster = config["clusters"][0]["cluster"]
        inline = base64.b64decode(cluster.get("certificate-authority-data", "")).decode()
        self.tls = ssl.create_default_context(cafile=cluster.get("certificate-authority"), cadata=inline or None)
        self.address: str = cluster["server"].removeprefix("https://")
        self.token: str = config["users"][0]["user"]["token"]
        self._connection = self.connect()

    def connect(self) -> http.client.HTTPSConnection:
        return http.client.HTTPSConnection(self.address, context=self.tls, timeout=60)

    def _headers(self, given: Mapping[str, str]) -> dict[str, str]:
        usual = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json", "User-Agent": "test"}
        return {name: value for name, value in {**usual, **given}.items() if value}

    def send(self, method: str, path: str, body: Any = None, headers: Mapping[str, str] = {}) -> Reply:
        content = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        self._connection.request(method, path, content, self._headers(headers))
        response = self._connection.getresponse()
        answer = response.read()
        is_json = response.headers.get_content_type() == "application/json"
        return Reply(
            response.status, json.loads(answer) if is_json else answer, response.headers.get_all("Warning", [])
        )

    def must(self, method: str, path: str, body: Any = None, headers: Mapping[str, str] = {}) -> Any:
        reply = self.send(method, path, body, headers)
        if reply.code >= 300:
            raise RuntimeError(f"{method} {path}: {reply.code} {reply.body}")
        return reply.body

    def watch(self, path: str) -> Iterator[Any]:
        """It has started when this returns."""
        connection = self.connect()
        connection.request("GET", path, headers=self._headers({}))
        response = connection.getresponse()

        def events() -> Iterator[Any]:
            try:
                yield from map(json.loads, response)
            finally:
                connection.close()

        return events()

    def close(self) -> None:
        self._connection.close()


@contextmanager
def serving(kubelith: str | Path, *flags: str | Path) -> Iterator[tuple[Client, subprocess.Popen[bytes]]]:
    with tempfile.TemporaryDirectory() as folder:
        kubeconfig = Path(folder, "kubeconfig")
        command = [kubelith, "serve", "--kubeconfig", kubeconfig, *flags]
        with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
            try:
                while not kubeconfig.exists():
                    if process.poll() is not None:
                        raise RuntimeError(process.communicate()[1].decode())
                    time.sleep(0.001)
                client = Client(kubeconfig)
                yield client, process
                client.close()
            finally:
                process.terminate()
                complaints = process.communicate()[1].decode()
        if process.returncode != 0:
            raise RuntimeError(f"the server ended with {process.returncode}: {complaints}")
