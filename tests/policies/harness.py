"""Sends each case to a live API server with admission on, and to the command with an export of the same objects."""

import http.client
import json
import os
import re
import secrets
import ssl
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from tests.policies.objects import OWN, RBAC, REGISTRATION, config_map, manifest, mutating, validating

COMMAND = os.environ.get("KUBELITH", Path(__file__).resolve().parents[2] / "build/bin/kubelith")
CLUSTER_WIDE = re.compile(r"Cluster.*|.*Admission.*|.*Configuration|Namespace|CustomResourceDefinition|PriorityClass")
PLURALS = {"PriorityClass": "priorityclasses"}
NOTHING_ELSE = [
    {"apiVersion": version, "kind": f"{kind}List", "items": []}
    for version, kinds in {
        "v1": ["ConfigMap", "Secret", "Namespace"],
        "apiextensions.k8s.io/v1": ["CustomResourceDefinition"],
        "scheduling.k8s.io/v1": ["PriorityClass"],
        f"{RBAC}/v1": ["Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"],
    }.items()
    for kind in kinds
]


@dataclass
class Case:
    """`errors` has "rule field" for each finding that is expected, and `stored` the value at some dotted paths."""

    name: str
    cluster: list
    sent: dict
    errors: list = field(default_factory=list)
    warnings: list = field(default_factory=list)
    previous: dict | None = None
    stored: dict = field(default_factory=dict)
    message: str = ""
    user: str = ""
    groups: tuple = ()
    namespace_labels: dict = field(default_factory=dict)
    server_side: bool = False


@dataclass
class Answer:
    code: int
    body: dict
    warnings: list


def value_at(obj, path):
    for step in path.split("."):
        obj = obj[int(step)] if isinstance(obj, list) else (obj or {}).get(step)
    return obj


def run_command(*arguments, stdin=""):
    command = [COMMAND, *arguments, "--kubernetes-version", "1.34"]
    return subprocess.run(command, input=stdin, capture_output=True, text=True, check=False, timeout=120)


class LiveCluster:
    def __init__(self, folder: Path):
        url = urlsplit((folder / "url").read_text().strip())
        self._connection = http.client.HTTPSConnection(
            url.netloc, context=ssl.create_default_context(cafile=folder / "ca.crt")
        )
        self._token = (folder / "token").read_text().strip()
        self._definitions = {}

    def reconnect(self):
        """The server drops a connection that has been idle."""
        self._connection.close()

    def send(self, method, path, body=None, headers=()):
        text = json.dumps(body).encode() if body is not None else b""
        media = "application/apply-patch+yaml" if method == "PATCH" else "application/json"
        self._connection.putrequest(method, path)
        for name, value in [
            ("Authorization", f"Bearer {self._token}"),
            ("Content-Type", media),
            ("Content-Length", len(text)),
            *headers,
        ]:
            self._connection.putheader(name, value)
        self._connection.endheaders(text)
        try:
            response = self._connection.getresponse()
        except http.client.RemoteDisconnected:
            self._connection.close()
            return Answer(500, {"message": "the server hung up, as it does when it panics"}, [])
        return Answer(response.status, json.load(response), response.headers.get_all("Warning", []))

    def write(self, method, obj, headers=()):
        kind, metadata = obj["kind"], obj["metadata"]
        prefix = "/api/v1" if obj["apiVersion"] == "v1" else f"/apis/{obj['apiVersion']}"
        scope = f"/namespaces/{metadata['namespace']}" if "namespace" in metadata else ""
        plural = PLURALS.get(kind) or re.sub("ys$", "ies", f"{kind.lower()}s")
        name = "" if method == "POST" else f"/{metadata['name']}"
        return self.send(
            method, f"{prefix}{scope}/{plural}{name}?fieldManager=test&fieldValidation=Strict", obj, headers
        )

    def create(self, obj):
        """A CRD is slow to make, so the cases share it."""
        if obj["kind"] != "CustomResourceDefinition":
            return self._create(obj)
        if (name := obj["metadata"]["name"]) not in self._definitions:
            self._definitions[name] = self._create(obj)
        return self._definitions[name]

    def _create(self, obj):
        deadline = time.monotonic() + 30
        # A new CRD takes a moment to be served.
        while (answer := self.write("POST", obj)).code == 404 and time.monotonic() < deadline:
            time.sleep(0.1)
        assert answer.code == 201, answer.body
        return answer.body

    def wait_for_policies(self):
        """Policies take effect up to a second after they are stored, all that were stored by then at once."""
        for policy in (validating("false"), mutating("[JSONPatch{op: 'remove', path: '/absent'}]")):
            probe = Trial(self, Case("probe", policy, config_map()))
            probe.store_policies()
            deadline = time.monotonic() + 60
            while self.write("PATCH", probe.sent()).code < 400:
                assert time.monotonic() < deadline, "a policy did not take effect"
                time.sleep(0.1)


class Trial:
    """One case in a namespace of its own."""

    def __init__(self, live, case):
        self.live, self.case, self.name = live, case, f"c{secrets.token_hex(5)}"
        namespace = manifest("v1", "Namespace", self.name, {"labels": case.namespace_labels})
        self.export = [live.create(namespace), live.create(self.own(manifest("v1", "ServiceAccount", "default")))]
        self.export += [live.create(self.own(obj)) for obj in case.cluster if REGISTRATION not in obj["apiVersion"]]
        if case.previous:
            self.export.append(live.create(self.own(case.previous)))

    def store_policies(self):
        self.export += [
            self.live.create(self.own(obj)) for obj in self.case.cluster if REGISTRATION in obj["apiVersion"]
        ]

    def named(self, value):
        return json.loads(json.dumps(value).replace(OWN, self.name))

    def own(self, obj):
        obj = self.named(obj)
        metadata = obj["metadata"]
        metadata["labels"] = {"case": self.name, **metadata.get("labels", {})}
        if not CLUSTER_WIDE.fullmatch(obj["kind"]):
            metadata.setdefault("namespace", self.name)
        return obj

    def sent(self):
        obj = self.own(self.case.sent)
        if self.case.previous and not self.case.server_side:
            before = next(each for each in reversed(self.export) if each["kind"] == obj["kind"])["metadata"]
            obj["metadata"] |= {key: before[key] for key in ("uid", "resourceVersion", "creationTimestamp")}
        return obj

    def ask_server(self):
        case = self.case
        headers = [("Impersonate-User", self.named(case.user))] if case.user else []
        headers += [("Impersonate-Group", self.named(group)) for group in case.groups]
        method = "PATCH" if case.server_side else "PUT" if case.previous else "POST"
        self.live.reconnect()
        deadline = time.monotonic() + 30
        # Mutations wait for the schema of a new CRD.
        while (answer := self.live.write(method, self.sent(), headers)).code == 503 and time.monotonic() < deadline:
            time.sleep(0.2)
        return answer

    def ask_command(self, verb, folder):
        case, export = self.case, folder / "export.jsonl"
        export.write_text("".join(json.dumps(obj) + "\n" for obj in self.export + NOTHING_ELSE))
        method = "server-side" if case.server_side else "replace" if case.previous else "create"
        flags = ["--cluster", export, "--method", method, "--field-manager", "test", "--output", "jsonl"]
        flags += ["--feature-gates", "MutatingAdmissionPolicy=true"]
        flags += ["--as", self.named(case.user)] if case.user else []
        flags += [word for group in case.groups for word in ("--as-group", self.named(group))]
        done = run_command(verb, *flags, "-", stdin=json.dumps(self.sent()))
        assert done.returncode in (0, 1), done.stderr
        return json.loads(done.stdout)

    def check(self, folder):
        case, theirs, ours = self.case, self.ask_server(), self.ask_command("validate", folder)
        assert (theirs.code < 400) == (not case.errors), theirs.body.get("message")
        assert summary(ours["errors"]) == case.errors, ours["errors"]
        assert summary(ours["warnings"]) == case.warnings, ours["warnings"]
        assert len(theirs.warnings) == sum(each.startswith("policy-") for each in case.warnings)
        assert self.named(case.message) in " ".join(each["message"] for each in ours["errors"] + ours["warnings"])
        if not case.errors:
            stored = self.ask_command("dry-run", folder)
            assert comparable(stored) == comparable(theirs.body)
            assert {path: value_at(stored, path) for path in case.stored} == self.named(case.stored)


def summary(findings):
    return [f"{each['rule']} {each['field']}".strip() for each in findings]


def comparable(obj):
    obj = json.loads(re.sub(r"kube-api-access-\w{5}", "token", json.dumps(obj)))
    chosen = ("uid", "resourceVersion", "generation", "creationTimestamp", "managedFields")
    return obj | {
        "status": None,
        "metadata": {key: value for key, value in obj["metadata"].items() if key not in chosen},
    }


def prepare(live, cases):
    """The trials by name. All policies are in force at once, each for the objects of its own case."""
    trials = {case.name: Trial(live, case) for case in cases}
    assert len(trials) == len(cases), "two cases have one name"
    for trial in trials.values():
        trial.store_policies()
    live.wait_for_policies()
    return trials
