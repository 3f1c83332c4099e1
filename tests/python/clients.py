"""Every official client behind one synchronous face, so that one test can run them all."""

import asyncio
import inspect
import secrets
import time
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path

import yaml

from .installs import CLIENTS, importable

WIDGET_CRD = Path(__file__).with_name("widget_crd.yaml")


class Client:
    def __init__(self, name, kubeconfig, runner):
        self.name, self.package = name, CLIENTS[name][1]
        self._runner = runner
        self.module = import_module(f"{self.package}.client")
        self.api = self.run(import_module(f"{self.package}.config").new_client_from_config(str(kubeconfig)))
        self.core = self.module.CoreV1Api(self.api)
        self.custom = self.module.CustomObjectsApi(self.api)

    def run(self, result):
        """What a call gave, awaited if need be."""

        async def wait():
            return await result

        return self._runner.run(wait()) if inspect.isawaitable(result) else result

    def collect(self, iterator, count=None):
        """The first `count` items of an iterator of either sort, or all of them."""
        items = []
        try:
            while len(items) != count:
                items.append(self.run(anext(iterator)) if hasattr(iterator, "__anext__") else next(iterator))
        except (StopIteration, StopAsyncIteration):
            pass
        return items

    @contextmanager
    def new_namespace(self):
        name = f"python-{secrets.token_hex(4)}"
        self.run(self.core.create_namespace({"metadata": {"name": name}}))
        try:
            yield name
        finally:
            self.run(self.core.delete_namespace(name))


@contextmanager
def connected(name, kubeconfig):
    with importable(CLIENTS[name][0]), asyncio.Runner() as runner:
        client = Client(name, kubeconfig, runner)
        try:
            yield client
        finally:
            client.run(client.api.close())


@contextmanager
def serving_widgets(kubeconfig):
    """Has a live server serve the widgets' CRD."""
    with connected("35", kubeconfig) as client:
        crds = client.module.ApiextensionsV1Api(client.api)
        crd = yaml.safe_load(WIDGET_CRD.read_text())
        name = crd["metadata"]["name"]
        with suppress(client.module.ApiException):  # a run that was killed has left it behind
            crds.create_custom_resource_definition(crd)
        while not any(
            (condition.type, condition.status) == ("Established", "True")
            for condition in crds.read_custom_resource_definition(name).status.conditions or ()
        ):
            time.sleep(0.05)
    try:
        yield
    finally:
        crds.delete_custom_resource_definition(name)
