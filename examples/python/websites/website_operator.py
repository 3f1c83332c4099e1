"""An operator that keeps a Deployment for each Website: python website_operator.py KUBECONFIG NAMESPACE.

gen/website_models.py is what `kubelith generate python website_crd.yaml` writes.
"""

from __future__ import annotations

import logging
import sys
import threading
import time
from collections.abc import Callable
from importlib import import_module
from queue import SimpleQueue

from gen.website_models import V1Website, V1WebsiteStatus

import kubelith
from kubelith.models import V1Container, V1Deployment, V1OwnerReference

MANAGER = "website-operator"
SECONDS_BEFORE_RETRY = 1.0


def deployment_for(website: V1Website) -> V1Deployment:
    name = website.metadata.name
    labels = {"sites.example.com/website": name}
    owner = V1OwnerReference(
        api_version=website.api_version, kind=website.kind, name=name, uid=website.metadata.uid, controller=True
    )
    pod = {"metadata": {"labels": labels}, "spec": {"containers": [V1Container(name="web", image=website.spec.image)]}}
    return V1Deployment(
        metadata={"name": name, "labels": labels, "owner_references": [owner]},
        spec={"replicas": website.spec.replicas, "selector": {"match_labels": labels}, "template": pod},
    )


class Operator:
    def __init__(self, api_client: object, namespace: str) -> None:
        self.websites = kubelith.resource(api_client, V1Website, namespace)
        self.deployments = kubelith.resource(api_client, V1Deployment, namespace)
        self.names: SimpleQueue[str | Exception] = SimpleQueue()

    def reconcile(self, name: str) -> None:
        website = self.websites.find(name)
        if website is None:
            return  # the garbage collector deletes its Deployment
        deployment = self.deployments.apply(deployment_for(website), field_manager=MANAGER, force=True)
        status = V1WebsiteStatus(
            observed_generation=website.metadata.generation, ready_replicas=deployment.status.ready_replicas or 0
        )
        if status != website.status:
            self.websites.patch_status(website, V1Website.partial(status=status), field_manager=MANAGER)

    def watch_websites(self) -> None:
        for event in self.websites.watch():
            self.names.put(event.object.metadata.name)

    def watch_deployments(self) -> None:
        for event in self.deployments.watch(label_selector="sites.example.com/website"):
            self.names.put(event.object.metadata.name)

    def start(self, watch: Callable[[], None]) -> None:
        """A watch connects and lists again by itself. What it cannot get over ends the operator."""

        def run() -> None:
            try:
                watch()
            except Exception as error:
                self.names.put(error)

        threading.Thread(target=run, daemon=True).start()

    def run(self) -> None:
        self.start(self.watch_websites)
        self.start(self.watch_deployments)
        while isinstance(name := self.names.get(), str):
            try:
                self.reconcile(name)
            except Exception:
                logging.exception("%s will be tried again", name)
                time.sleep(SECONDS_BEFORE_RETRY)
                self.names.put(name)
        raise name


if __name__ == "__main__":
    kubeconfig, namespace = sys.argv[1:]
    Operator(import_module("kubernetes.config").new_client_from_config(kubeconfig), namespace).run()
