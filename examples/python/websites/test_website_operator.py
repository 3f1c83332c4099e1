"""Tests the operator against an API server of its own: pytest test_website_operator.py"""

from importlib import import_module
from pathlib import Path

import pytest
from gen.website_models import V1Website
from website_operator import Operator

import kubelith


@pytest.mark.kubelith_server(schemas=[Path(__file__).with_name("website_crd.yaml")])
def test_a_website_gets_a_deployment(kubelith_server: kubelith.Server) -> None:
    api = import_module("kubernetes.config").new_client_from_config(str(kubelith_server.kubeconfig))
    operator = Operator(api, "default")
    operator.websites.create(V1Website(metadata={"name": "shop"}, spec={"image": "shop:1"}))

    operator.reconcile("shop")

    assert operator.deployments.get("shop").spec.replicas == 1  # the CRD's default
    assert operator.websites.get("shop").status.observed_generation == 1
