"""Random requests to random clusters, each with several plugins and policies at work."""

import copy
import json
import re
import time
from collections import Counter

from tests.admission.chance import SIZES
from tests.admission.live import address, placed
from tests.admission.objects import ask, comparable, lines, make, service

EXPORTED = """ServiceAccount LimitRange ResourceQuota Pod PersistentVolumeClaim Service PriorityClass RuntimeClass
StorageClass IngressClass ServiceCIDR ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding"""
# How the server's message shows which stage refused. The first that matches counts.
STAGES = {
    "ValidatingAdmissionPolicy": "ValidatingAdmissionPolicy",
    "PodSecurity": "PodSecurity|pod-security",
    "allocation": "allocat(e|ed|ion)\\b|not configured|valid range",
    "validation": " is invalid",
    "ResourceQuota": "quota",
    "LimitRanger": "usage per|ratio per",
    "ServiceAccount": "service ?account|mirror pod may",
    "RuntimeClass": "RuntimeClass|runtimeClass",
    "Priority": "[Pp]riority",
    "PersistentVolumeClaimResize": "resize|expanded",
    "NamespaceLifecycle": "namespaces ",
}


class Scene:
    """A namespace with its state, and the cluster's classes and policies."""

    def __init__(self, live, chance, name, folder):
        self.live, self.chance, self.name, self.file = live, chance, name, folder / f"{name}.jsonl"
        live.create(make("Namespace", name))
        self.cluster_wide = self._create(chance.classes())
        self._create([make("ServiceAccount", "default"), *chance.accounts()])
        time.sleep(0.1)
        # These come before the rules, so some of them break those.
        self.pods = self._create(chance.pod() | {"metadata": {"name": f"pod-{i}"}} for i in range(4))
        claims = self._create(chance.claim(f"claim-{i}") for i in range(4))
        self.claims = [live.set_status(obj, {"phase": "Bound"}) if chance.maybe(0.8) else obj for obj in claims]
        self.services = self._create(
            [service(None, name="holder"), service(name="inner"), service(None, None, name="outer")]
        )
        self._create(chance.limit_ranges())
        for obj in self._create(chance.quotas()):
            hard = obj["spec"].get("hard", {})
            used = {name: chance.choice(["0", "0", "1", amount]) for name, amount in hard.items() if chance.maybe(0.99)}
            if chance.maybe(0.95):
                live.set_status(obj, {"hard": hard, "used": used})
        self.namespace = live.send(
            "PATCH", f"/api/v1/namespaces/{name}", {"metadata": {"labels": chance.security_labels()}}
        )[1]
        self.cluster_wide += self._create(chance.policies(name))
        live.wait_for_policies(name)
        elsewhere = live.items("Service", "default")
        self.taken_addresses = {obj["spec"]["clusterIP"] for obj in elsewhere + self.services}
        self.file.write_text(lines([self.namespace, *elsewhere, *live.export(EXPORTED, name)]))

    def _create(self, objects):
        return [stored for obj in objects if (stored := self.live.create(placed(obj, self.name)))]

    def close(self):
        for obj in self.cluster_wide + self.services:
            self.live.send("DELETE", address(obj))

    def update(self):
        chance = self.chance
        obj = copy.deepcopy(chance.choice([self.namespace, *self.pods, *self.claims, *self.services[1:]]))
        spec = obj["spec"]
        if obj["kind"] == "Namespace":
            obj["metadata"]["labels"] = chance.security_labels(0.1)
        elif obj["kind"] == "PersistentVolumeClaim":
            spec["resources"]["requests"]["storage"] = chance.choice(SIZES)
            spec |= chance.some(0.2, volumeAttributesClassName=["gold", "silver"])
        elif obj["kind"] == "Service":
            obj["spec"] = self.new_service()["spec"]
        else:
            spec["containers"][0] |= chance.some(0.4, image=["registry.example/app:2"])
            spec |= chance.some(0.3, activeDeadlineSeconds=[60])
            obj["metadata"]["labels"] = {"team": chance.choice("ab")}
            for key in ("priority", "preemptionPolicy", "tolerations"):
                if chance.maybe(0.15):
                    spec.pop(key, None)
        return obj

    def new_service(self):
        holder = self.services[0]["spec"]
        return self.chance.service([holder["ports"][0]["nodePort"]], [holder["clusterIP"]])

    def new_pod(self):
        obj = self.chance.pod()
        obj["spec"] |= self.chance.some(0.15, activeDeadlineSeconds=[60])
        obj["metadata"]["annotations"] |= self.chance.some(0.02, **{"kubernetes.io/config.mirror": ["x"]})
        obj["spec"] |= {"nodeName": "node"} if "kubernetes.io/config.mirror" in obj["metadata"]["annotations"] else {}
        return obj

    def request(self):
        makers = [self.new_pod, self.chance.claim, self.new_service, self.chance.other, self.update]
        return placed(self.chance.choices(makers, [50, 8, 8, 16, 18])[0](), self.name)

    def compare(self, obj):
        """The stage at which the server refuses it or "accepted", and how kubelith differs or None."""
        is_update = "uid" in obj["metadata"]
        status, body, warnings = self.live.write(obj, is_update, is_dry_run=True)
        if status < 400 and not is_update and obj.get("spec", {}).get("clusterIP") in self.taken_addresses:
            # A dry run does not look whether an address is free.
            status, body, warnings = self.live.write(obj)
        flags = ["--cluster", self.file, "--method", "replace" if is_update else "create"]
        if status < 400:
            stored = ask("dry-run", [obj], *flags)
            if not stored or stored[0].get("valid") is False:
                return "accepted", f"verdict: we refuse: {ask('validate', [obj], *flags)[0]['errors']}"
            if comparable(stored[0]) != comparable(body):
                return "accepted", f"stored: {json.dumps(comparable(body))}\nours: {json.dumps(comparable(stored[0]))}"
            if any("PodSecurity" in warning for warning in warnings):
                ours = ask("validate", [obj], *flags)[0]["warnings"]
                if not any(warning["stage"] == "PodSecurity" for warning in ours):
                    return "accepted", f"warning: {warnings}"
            return "accepted", None
        stage = next((stage for stage, sign in STAGES.items() if re.search(sign, body["message"])), "unknown")
        (result,) = ask("validate", [obj], *flags)
        if result["valid"]:
            return stage, f"verdict: the server refuses: {body['message']}"
        if stage not in {error["stage"] for error in result["errors"]}:
            return stage, f"cause: {body['message']}\nours: {result['errors']}"
        return stage, None


def campaign(live, chance, count, folder, for_each_cluster=200):
    """How the server answered, and the disagreements."""
    answers, differences = Counter(), []
    for first in range(0, count, for_each_cluster):
        scene = Scene(live, chance, f"s{chance.getrandbits(40):x}", folder)
        for _ in range(min(for_each_cluster, count - first)):
            obj = scene.request()
            stage, difference = scene.compare(obj)
            answers[stage] += 1
            if difference:
                differences.append(f"{difference}\ncluster: {scene.file}\nobject: {json.dumps(obj)}")
        scene.close()
    return answers, differences
