"""Random workloads and rollouts under real controllers: `pods` must be empty exactly for those that get their pods."""

import copy
import json
import time
from collections import Counter

from tests.admission.chance import WORKLOADS
from tests.admission.live import address, placed, wait_until
from tests.admission.objects import ask, claim, container, lines, make, pod, quota, workload

EXPORTED = f"""ServiceAccount LimitRange ResourceQuota PersistentVolumeClaim PriorityClass RuntimeClass StorageClass
Node ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding {" ".join(WORKLOADS)}"""
NODES = 2
READY = {
    "phase": "Running",
    "conditions": [{"type": "Ready", "status": "True", "lastTransitionTime": "2020-01-01T00:00:00Z"}],
}


def template_of(obj):
    return obj["spec"].get("jobTemplate", obj)["spec"]["template"]


def sized_pod(chance):
    return pod(container(requests={"cpu": chance.choice(["100m", "200m", "300m"])}))


def random_workload(chance, kind, of_pod):
    count = chance.randint(1, 4)
    if kind in ("Job", "CronJob"):
        return workload(kind, of_pod, parallelism=count, completions=4, **chance.some(0.4, completionMode=["Indexed"]))
    if kind == "DaemonSet":
        return workload(
            kind, of_pod, **chance.some(0.5, updateStrategy=[{"rollingUpdate": {"maxSurge": 1, "maxUnavailable": 0}}])
        )
    if kind == "StatefulSet":
        claims = [
            [{"metadata": {"name": "data"}, "spec": chance.claim()["spec"]}],
            [{"metadata": {"name": "data"}, "spec": claim()["spec"]}],
        ]
        # Names of 53 and 54 characters are refused for most hashes, but not for all.
        return workload(
            kind,
            of_pod,
            "s" * chance.choice([5, 5, 5, 52, 58]),
            replicas=count,
            **chance.some(0.5, volumeClaimTemplates=claims),
        )
    limits = [
        {"maxSurge": 1, "maxUnavailable": 0},
        {"maxSurge": 0, "maxUnavailable": 1},
        {"maxSurge": "50%", "maxUnavailable": "50%"},
    ]
    strategies = [{"type": "Recreate"}, *({"rollingUpdate": each} for each in limits)]
    if kind == "Deployment":
        return workload(
            kind,
            of_pod,
            "d" * chance.choice([5, 5, 5, 5, 250]),
            replicas=count,
            **chance.some(0.7, strategy=strategies),
        )
    return workload(kind, of_pod, replicas=count)


class Trial:
    """A workload in a namespace of its own: either new, or an update of one that runs and fits its quota."""

    def __init__(self, live, chance, kinds):
        self.live, self.name, self.earlier = live, f"w{chance.getrandbits(40):x}", None
        if chance.maybe(0.4):
            kind = chance.choice(["Deployment", "Deployment", "Deployment", "StatefulSet", "DaemonSet", "ReplicaSet"])
            self.earlier = placed(random_workload(chance, kind, sized_pod(chance)), self.name)
            self.earlier["metadata"]["name"] = "it"
            self.sent = copy.deepcopy(self.earlier)
            if kind != "ReplicaSet" and chance.maybe(0.8):
                template_of(self.sent)["spec"] = sized_pod(chance)["spec"] | {"hostname": "second"}
            if kind != "DaemonSet" and (self.sent == self.earlier or chance.maybe(0.2)):
                self.sent["spec"]["replicas"] += 1
            count = self.wanted(self.earlier)
            cpu = int(template_of(self.earlier)["spec"]["containers"][0]["resources"]["requests"]["cpu"][:-1])
            hard = chance.choice(
                [
                    {"pods": str(count + chance.randint(0, 1))},
                    {"cpu": f"{count * cpu + chance.choice([0, 100, 200, 400])}m"},
                ]
            )
            labels, state = {}, [quota(hard)]
        else:
            self.sent = placed(random_workload(chance, chance.choice(kinds), chance.pod(0.01)), self.name)
            template_of(self.sent)["spec"].pop("nodeSelector", None)
            labels, state = (
                chance.security_labels(),
                [*chance.accounts(), *chance.limit_ranges(), *chance.quotas(), *chance.policies(self.name)],
            )
        self.namespace = live.create(make("Namespace", self.name, {"labels": labels}))
        for obj in state:
            live.create(placed(obj, self.name))

    @staticmethod
    def wanted(obj):
        spec = obj["spec"].get("jobTemplate", obj)["spec"]
        return NODES if obj["kind"] == "DaemonSet" else spec.get("replicas") or spec["parallelism"]

    def is_counted(self):
        quotas = self.live.items("ResourceQuota", self.name)
        has_counts = all(obj["status"].get("used", {}).keys() == obj["spec"].get("hard", {}).keys() for obj in quotas)
        return has_counts and any(
            obj["metadata"]["name"] == "default" for obj in self.live.items("ServiceAccount", self.name)
        )

    def judge(self, folder):
        file = folder / f"{self.name}.jsonl"
        file.write_text(lines([self.namespace, *self.live.export(EXPORTED, self.name)]))
        (self.result,) = ask(
            "validate", [self.sent], "--cluster", file, "--method", "replace" if self.earlier else "create"
        )
        self.evidence = f"cluster: {file}\nobject: {json.dumps(self.sent)}"

    def has_pods(self, obj, pods):
        """Whether all are there, and of that object's template."""
        mark = template_of(obj)["metadata"].get("annotations", {}).get("round")
        current = [each for each in pods if each["metadata"].get("annotations", {}).get("round") == mark]
        return len(current) >= self.wanted(obj)


def run_pods(live, trials, object_of, patience):
    """Plays the kubelet until all have their pods, or nothing has changed for a while. Returns those that do."""
    done, seen, last_change = set(), set(), time.monotonic()
    while len(done) < len(trials) and time.monotonic() - last_change < patience:
        by_namespace = {}
        for each in live.items("Pod"):
            by_namespace.setdefault(each["metadata"]["namespace"], []).append(each)
            if each["metadata"]["uid"] not in seen:
                seen.add(each["metadata"]["uid"])
                # A CronJob goes on making pods.
                if each["metadata"]["namespace"] not in {trial.name for trial in done}:
                    last_change = time.monotonic()
                if each["status"]["phase"] == "Pending":
                    live.set_status(each, READY)
        done |= {trial for trial in trials if trial.has_pods(object_of(trial), by_namespace.get(trial.name, []))}
        time.sleep(0.5)
    return done


def campaign(live, chance, count, folder, kinds=WORKLOADS, patience=70):
    """How many got their pods and how many did not, and the disagreements. A CronJob needs over a minute's patience."""
    for obj in chance.classes():
        live.create(obj | {"scheduling": None} if obj["kind"] == "RuntimeClass" else obj)
    for number in range(NODES):
        live.create(make("Node", f"node-{number}"))
        live.send("PATCH", f"/api/v1/nodes/node-{number}", {"spec": {"taints": None}})
    trials = [Trial(live, chance, kinds) for _ in range(count)]
    for trial in trials:
        wait_until(trial.is_counted, 120)
    live.wait_for_policies(trials[0].name)

    updates = [trial for trial in trials if trial.earlier]
    for trial in updates:
        live.create(trial.earlier)
        if template_of(trial.sent) != template_of(trial.earlier):
            template_of(trial.sent)["metadata"]["annotations"] = {"round": "2"}
    assert len(run_pods(live, updates, lambda trial: trial.earlier, 60)) == len(updates)
    for trial in updates:
        wait_until(
            lambda trial=trial: is_settled(live.send("GET", address(trial.earlier))[1], trial.wanted(trial.earlier))
        )

    accepted, differences = [], []
    for trial in trials:
        trial.judge(folder)
        status, body, _ = live.write(trial.sent, is_update=trial.earlier is not None)
        if (status < 400) != trial.result["valid"]:
            differences.append(f"verdict: {body.get('message')}\nours: {trial.result['errors']}\n{trial.evidence}")
        elif status < 400:
            accepted.append(trial)
    running = run_pods(live, accepted, lambda trial: trial.sent, patience)
    # A controller that a quota has refused again and again waits ever longer before its next try.
    late = [trial for trial in accepted if trial not in running and not trial.result["pods"]]
    running |= run_pods(live, late, lambda trial: trial.sent, 200)
    for trial in accepted:
        if (trial in running) == bool(trial.result["pods"]):
            events = {event["message"] for event in live.items("Event", trial.name) if event["type"] == "Warning"}
            theirs = f"it got them: {trial in running}; {sorted(events)[:3]}"
            differences.append(f"pods: {theirs}\nours: {trial.result['pods']}\n{trial.evidence}")
    return Counter("got its pods" if trial in running else "did not" for trial in accepted), differences


def is_settled(obj, count):
    status = obj["status"]
    return status.get("readyReplicas", status.get("numberReady")) == count
