"""A live API server with admission on, and perhaps its controllers."""

import http.client
import json
import os
import re
import ssl
import subprocess
import time
from contextlib import contextmanager
from unittest import mock
from urllib.parse import urlsplit

from tests.admission.chance import bound_policy
from tests.admission.objects import API_VERSIONS, make, none_of
from tests.differential import server

CLUSTER_WIDE = re.compile(r".*Class|.*Admission.*|Cluster.*|Namespace|Node|PersistentVolume|ServiceCIDR|Certificate.*")
CONTROLLERS = """deployment-controller replicaset-controller replicationcontroller-controller statefulset-controller
daemonset-controller job-controller cronjob-controller resourcequota-controller serviceaccount-controller"""


@contextmanager
def admitting_plane(with_controllers=False):
    """The folder of a new server."""
    with mock.patch.dict(os.environ, ADMISSION="on"), server.control_plane() as folder:
        if with_controllers:
            flags = ["--controllers", ",".join(CONTROLLERS.split()), "--kube-api-qps", "200", "--kube-api-burst", "400"]
            subprocess.run([server.CONTROL_PLANE, "add", folder, "kube-controller-manager", *flags], check=True)
        yield folder


def wait_until(is_done, seconds=60):
    deadline = time.monotonic() + seconds
    while not is_done():
        assert time.monotonic() < deadline, "the server did not get there in time"
        time.sleep(0.1)


def collection(kind, namespace=None):
    root = f"/apis/{API_VERSIONS[kind]}" if kind in API_VERSIONS else "/api/v1"
    plural = re.sub("sss$", "sses", re.sub("ys$", "ies", f"{kind.lower()}s"))
    return (
        f"{root}/namespaces/{namespace}/{plural}"
        if namespace and not CLUSTER_WIDE.fullmatch(kind)
        else f"{root}/{plural}"
    )


def address(obj):
    return f"{collection(obj['kind'], obj['metadata'].get('namespace'))}/{obj['metadata']['name']}"


def placed(obj, namespace):
    return (
        obj if CLUSTER_WIDE.fullmatch(obj["kind"]) else obj | {"metadata": {"namespace": namespace} | obj["metadata"]}
    )


class Live:
    def __init__(self, folder):
        url = urlsplit((folder / "url").read_text().strip())
        self._connection = http.client.HTTPSConnection(
            url.netloc, context=ssl.create_default_context(cafile=folder / "ca.crt")
        )
        self._token = (folder / "token").read_text().strip()

    def send(self, method, path, body=None):
        """The status, the body and the warnings."""
        media = "application/merge-patch+json" if method == "PATCH" else "application/json"
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": media}
        self._connection.request(method, path, body and json.dumps(body), headers)
        response = self._connection.getresponse()
        return response.status, json.load(response), response.headers.get_all("Warning", [])

    def write(self, obj, is_update=False, is_dry_run=False):
        path = address(obj) if is_update else collection(obj["kind"], obj["metadata"].get("namespace"))
        return self.send(
            "PUT" if is_update else "POST", f"{path}?fieldValidation=Strict{'&dryRun=All' * is_dry_run}", obj
        )

    def create(self, obj):
        """None if it is refused."""
        status, stored, _ = self.write(obj)
        return stored if status == 201 else None

    def set_status(self, obj, status):
        return self.send("PATCH", f"{address(obj)}/status", {"status": status})[1]

    def items(self, kind, namespace=None):
        head = {"apiVersion": API_VERSIONS.get(kind, "v1"), "kind": kind}
        return [head | item for item in self.send("GET", collection(kind, namespace))[1]["items"]]

    def export(self, kinds, namespace):
        return [obj for kind in kinds.split() for obj in self.items(kind, namespace) or [none_of(kind)]]

    def wait_for_policies(self, namespace):
        """They take effect up to a second after they are stored, all that were stored by then at once."""
        probe = [self.create(obj) for obj in bound_policy(f"{namespace}-probe", namespace, "podtemplates", "false")]
        template = placed(
            make("PodTemplate", template={"spec": {"containers": [{"name": "a", "image": "a"}]}}), namespace
        )
        wait_until(lambda: self.write(template, is_dry_run=True)[0] != 201)
        for obj in probe:
            self.send("DELETE", address(obj))
