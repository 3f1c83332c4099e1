"""What is said of a kind that the release does not serve, or soon will not."""

import json
import os
import subprocess
from pathlib import Path

import pytest

KUBELITH = os.environ.get("KUBELITH", str(Path(__file__).resolve().parent.parent / "build/bin/kubelith"))


@pytest.mark.parametrize(
    ("release", "api_version", "kind", "rule", "words"),
    [
        ("1.34", "extensions/v1beta1", "Ingress", "api-removed", ["1.22", "networking.k8s.io/v1"]),
        ("1.34", "batch/v1beta1", "CronJob", "api-removed", ["1.25", "batch/v1"]),
        ("1.34", "policy/v1beta1", "PodSecurityPolicy", "api-removed", ["1.25", "Pod Security Admission"]),
        ("1.34", "policy/v1alpha1", "PodDisruptionBudget", "api-removed", ["1.5", "use policy/v1"]),
        ("1.37", "networking.k8s.io/v1beta1", "IPAddress", "api-removed", ["1.37", "use networking.k8s.io/v1"]),
        ("1.32", "resource.k8s.io/v1", "DeviceClass", "api-too-new", ["1.34", "resource.k8s.io/v1beta1"]),
        ("1.34", "networking.k8s.io/v1beta1", "ServiceCIDR", "api-deprecated", ["1.34", "1.37"]),
        ("1.34", "resource.k8s.io/v1beta2", "DeviceClass", "advice-api-off-by-default", ["resource.k8s.io/v1"]),
        ("1.34", "v1", "Deployment", "unknown-kind", ["apps/v1"]),
        ("1.34", "apps/v1", "Deploymnet", "unknown-kind", ["Deployment?"]),
        ("1.34", "example.com/v1", "Widget", "no-schema", ["CustomResourceDefinition"]),
    ],
)
def test_message(release, api_version, kind, rule, words):
    manifest = json.dumps({"apiVersion": api_version, "kind": kind, "metadata": {"name": "a"}})
    command = [KUBELITH, "validate", "--kubernetes-version", release, "--output", "jsonl", "-"]
    result = json.loads(subprocess.run(command, input=manifest.encode(), capture_output=True).stdout)
    findings = result["warnings" if rule in ("api-deprecated", "advice-api-off-by-default") else "errors"]
    [message] = [finding["message"] for finding in findings if finding["rule"] == rule]
    assert all(word in message for word in words), message
