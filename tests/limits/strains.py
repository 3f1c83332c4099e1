"""Inputs whose cost could grow faster than their size. The tests check their verdicts, and the benchmarks time them."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tests.sequences.client import JSON_PATCH, STRATEGIC_PATCH, Client, Reply

Json = Any
PODS = "/api/v1/namespaces/default/pods"
MAPS = "/api/v1/namespaces/default/configmaps"
PROTOBUF = "application/vnd.kubernetes.protobuf"
REGISTRATION = "admissionregistration.k8s.io"
RBAC = "rbac.authorization.k8s.io"
REPLACE = ["--method", "replace"]


def compact(value: Json) -> bytes:
    return value if isinstance(value, bytes) else json.dumps(value, separators=(",", ":")).encode()


class Run(NamedTuple):
    """Objects that a command sends to a cluster."""

    cluster: Sequence[Json]
    inputs: Sequence[Json]
    words: Sequence[str] = ("validate",)

    def arguments(self, folder: Path) -> list[str | Path]:
        """Writes its files."""
        (folder / "cluster").write_bytes(b"\n".join(map(compact, self.cluster)))
        (folder / "input").write_bytes(b"\n".join(map(compact, self.inputs)))
        cluster: list[str | Path] = ["--cluster", folder / "cluster"] if self.cluster else []
        return [*self.words, "-k", "1.34", "--output", "jsonl", *cluster, folder / "input"]


class Request(NamedTuple):
    """One request to a server that holds some objects."""

    cluster: Sequence[Json]
    method: str
    path: str
    body: Json = None
    content_type: str = "application/json"

    def flags(self, folder: Path) -> list[str | Path]:
        """Writes the server's file."""
        (folder / "cluster").write_bytes(b"\n".join(map(compact, self.cluster)))
        return ["-k", "1.34", "--cluster", folder / "cluster"]

    def send(self, client: Client) -> Reply:
        body = None if self.body is None else compact(self.body)
        return client.send(self.method, self.path, body, {"Content-Type": self.content_type})


def manifest(api_version: str, kind: str, name: str = "a", **members: Json) -> Json:
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, **members}


def exported(obj: Json, **metadata: Json) -> Json:
    return obj | {"metadata": {"uid": "1", **obj["metadata"], **metadata}}


def config_map(name: str = "a", **members: Json) -> Json:
    return manifest("v1", "ConfigMap", name, **members)


def pod(**container: Json) -> Json:
    return manifest("v1", "Pod", spec={"containers": [{"name": "a", "image": "a", **container}]})


def variables(count: int, value: str = "a") -> list[Json]:
    return [{"name": f"v{i}", "value": value} for i in range(count)]


def widget(spec: Json) -> Json:
    return manifest("example.com/v1", "Widget", spec=spec)


OPEN_SCHEMA = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
WIDGETS = "/apis/example.com/v1/widgets"
WIDGET_CRD = manifest(
    "apiextensions.k8s.io/v1",
    "CustomResourceDefinition",
    "widgets.example.com",
    spec={
        "group": "example.com",
        "scope": "Cluster",
        "names": {"kind": "Widget", "plural": "widgets"},
        "versions": [{"name": "v1", "served": True, "storage": True, "schema": OPEN_SCHEMA}],
    },
)

# Patches


def json_patch(spec: Json, operations: Json) -> Request:
    return Request([WIDGET_CRD, widget(spec)], "PATCH", f"{WIDGETS}/a", operations, JSON_PATCH)


def insertions(count: int) -> Request:
    """Each goes to the front of a list with a hundred times as many items."""
    return json_patch([0] * 100 * count, [{"op": "add", "path": "/spec/0", "value": 1}] * count)


def doublings(count: int) -> Request:
    return json_patch([0], [{"op": "copy", "from": "/spec", "path": "/spec/-"}] * count)


def strategic_patch(live: Json, containers: Json) -> Request:
    patch = {"spec": {"containers": containers}}
    return Request([exported(live)], "PATCH", f"{PODS}/a", patch, STRATEGIC_PATCH)


def merged_items(count: int) -> Request:
    """The patch changes each variable of a pod's template."""
    live = manifest("v1", "PodTemplate", template={"spec": pod(env=variables(count))["spec"]})
    patch = {"template": {"spec": pod(env=variables(count, "b"))["spec"]}}
    return Request([exported(live)], "PATCH", "/api/v1/namespaces/default/podtemplates/a", patch, STRATEGIC_PATCH)


def mentions(count: int, mention: Json) -> Request:
    """A patch that names one container `count` times, whose lists have as many items."""
    live = pod(env=variables(count), args=[f"a{i}" for i in range(count)])
    return strategic_patch(live, [{"name": "a", **mention}] * count)


MENTIONS = {
    "merges": {"env": [{"name": "v0"}]},
    "orders": {"$setElementOrder/env": []},
    "deletions": {"$deleteFromPrimitiveList/args": ["b"]},
}


def changes_below_a_long_key(count: int) -> Run:
    def filled(value: int) -> Json:
        return widget({"k" * 10 * count: {f"m{i}": value for i in range(count)}})

    return Run([WIDGET_CRD, exported(filled(0))], [filled(1)], ["diff", *REPLACE])


def change_in_nested_lists(count: int) -> Run:
    """It lies `count` lists deep, beside a thousand times as many numbers."""

    def nested(value: int) -> Json:
        inner = '{"b":%d,"c":%s}' % (value, [0] * 1000 * count)  # noqa: UP031
        return widget(json.loads('[{"a":' * count + inner + "}]" * count))

    return Run([WIDGET_CRD, exported(nested(0))], [nested(1)], ["diff", *REPLACE])


# Ownership


def owner(name: str, fields: Json, operation: str = "Apply") -> Json:
    return {"manager": name, "operation": operation, "apiVersion": "v1", "fieldsType": "FieldsV1", "fieldsV1": fields}


def managers(count: int, operation: str = "Apply") -> Json:
    """A ConfigMap in which each key has a manager of its own."""
    owners = [owner(f"m{i}", {"f:data": {f"f:k{i}": {}}}, operation) for i in range(count)]
    return exported(config_map(data={f"k{i}": "a" for i in range(count)}), managedFields=owners)


def takeover(count: int) -> Run:
    sent = config_map(data={f"k{i}": "b" for i in range(count)})
    return Run([managers(count)], [sent], ["validate", "--method", "server-side", "--force-conflicts"])


def updaters(count: int) -> Request:
    return Request([managers(count, "Update")], "PATCH", f"{MAPS}/a", {"data": {"k0": "b"}}, STRATEGIC_PATCH)


def conflicts(count: int, *flags: str) -> Run:
    """Another manager owns each item of a list, and the apply changes them all."""
    items: Json = {f'k:{{"name":"v{i}"}}': {"f:value": {}} for i in range(count)}
    fields = {"f:spec": {"f:containers": {'k:{"name":"a"}': {"f:env": items}}}}
    live = exported(pod(env=variables(count)), managedFields=[owner("other", fields)])
    return Run([live], [pod(env=variables(count, "b"))], ["validate", "--method", "server-side", *flags])


# Policies


def policy(sort: str, name: str = "a", resource: str = "configmaps", **spec: Json) -> Json:
    rule = {"apiGroups": ["*"], "apiVersions": ["*"], "operations": ["*"], "resources": [resource]}
    version = "v1" if sort == "Validating" else "v1beta1"
    spec["matchConstraints"] = {"resourceRules": [rule]}
    return exported(manifest(f"{REGISTRATION}/{version}", f"{sort}AdmissionPolicy", name, spec=spec))


def validating(expression: str, name: str = "a", resource: str = "configmaps", **spec: Json) -> Json:
    return policy("Validating", name, resource, validations=[{"expression": expression}], **spec)


def binding(name: str, policy_name: str = "a", **spec: Json) -> Json:
    spec = {"policyName": policy_name, "validationActions": ["Deny"], **spec}
    return exported(manifest(f"{REGISTRATION}/v1", "ValidatingAdmissionPolicyBinding", name, spec=spec))


def bindings(count: int, **spec: Json) -> list[Json]:
    return [binding(f"b{i}", **spec) for i in range(count)]


def calls(count: int, expression: str = "true") -> Run:
    return Run([validating(expression), *bindings(count)], [config_map()])


def unknown_policies(count: int) -> Run:
    return Run(bindings(count), [config_map()])


def policies_for_each_resource(count: int) -> Run:
    """And as many for all resources."""
    resources = [*(f"r{i}" for i in range(count)), *["*"] * count]
    cluster = [validating("true", f"p{i}", resource) for i, resource in enumerate(resources)]
    return Run(cluster + [binding(f"b{i}", f"p{i}") for i in range(2 * count)], [config_map()])


def parameters(binding_count: int, parameter_count: int, selector: Json = None) -> Run:
    reference = {"selector": selector or {}, "parameterNotFoundAction": "Allow"}
    cluster = [validating("true", paramKind={"apiVersion": "v1", "kind": "ConfigMap"})]
    cluster += bindings(binding_count, paramRef=reference)
    cluster += [exported(config_map(f"p{i}"), namespace="default") for i in range(parameter_count)]
    return Run(cluster, [config_map()])


def costly_calls(count: int) -> Run:
    """Each costs about 900,000."""
    expression = "object.data.all(a, object.data.all(b, true))"
    return Run([validating(expression), *bindings(count)], [config_map(data={f"k{i}": "" for i in range(540)})])


def mutations(count: int, operation: str, sent: Json) -> Run:
    """`operation` holds the fields of a JSONPatch, with NUMBER for that of the mutation."""
    patches = [f"[JSONPatch{{{operation.replace('NUMBER', str(i))}}}]" for i in range(count)]
    listed = [{"patchType": "JSONPatch", "jsonPatch": {"expression": patch}} for patch in patches]
    bound = manifest(f"{REGISTRATION}/v1beta1", "MutatingAdmissionPolicyBinding", spec={"policyName": "a"})
    cluster = [WIDGET_CRD, policy("Mutating", resource="*", mutations=listed, reinvocationPolicy="Never"), bound]
    flags = ["dry-run", "--feature-gates", "MutatingAdmissionPolicy=true"]
    return Run([exported(obj) for obj in cluster], [sent], flags)


def mutations_of_a_long_pod(count: int) -> Run:
    return mutations(count, "op: 'add', path: '/spec/hostname', value: 'a'", pod(env=variables(count)))


def mutations_that_copy(count: int) -> Run:
    return mutations(count, "op: 'copy', from: '/spec/a', path: '/spec/aNUMBER'", widget({"a": "x" * 2**21}))


def webhooks(count: int) -> Run:
    """Each has a match condition, for a pod with as many variables."""
    hook = {
        "clientConfig": {"url": "https://example.com"},
        "sideEffects": "None",
        "admissionReviewVersions": ["v1"],
        "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["*"], "resources": ["pods"]}],
        "matchConditions": [{"name": "a", "expression": "has(object.spec)"}],
    }
    hooks = [{"name": f"h{i}.example.com", **hook} for i in range(count)]
    configuration = manifest(f"{REGISTRATION}/v1", "ValidatingWebhookConfiguration", webhooks=hooks)
    return Run([exported(configuration)], [pod(env=variables(count))])


# RBAC and plugins


def role(name: str, rules: Iterable[Json], **members: Json) -> Json:
    return manifest(f"{RBAC}/v1", "ClusterRole", name, rules=list(rules), **members)


def grant(name: str, role_name: str) -> Json:
    reference = {"apiGroup": RBAC, "kind": "ClusterRole", "name": role_name}
    subjects = [{"apiGroup": RBAC, "kind": "User", "name": "ann"}]
    return exported(manifest(f"{RBAC}/v1", "ClusterRoleBinding", name, roleRef=reference, subjects=subjects))


def rules(count: int) -> list[Json]:
    return [{"apiGroups": [""], "resources": [f"r{i}"], "verbs": ["get"]} for i in range(count)]


WRITES_ROLES = {"apiGroups": [RBAC], "resources": ["clusterroles"], "verbs": ["get", "create"]}
AS_ANN = ["validate", "--as", "ann"]


def grants_of_one_role(count: int) -> Run:
    """It has as many rules."""
    held = exported(role("held", [*rules(count), WRITES_ROLES]))
    return Run([held, *(grant(f"g{i}", "held") for i in range(count))], [role("new", rules(1))], AS_ANN)


def granted_rules(count: int) -> Run:
    """The user writes a role with all the rules that they hold."""
    held = exported(role("held", [*rules(count), WRITES_ROLES]))
    return Run([held, grant("g", "held")], [role("new", rules(count))], AS_ANN)


def aggregated_roles(count: int) -> Run:
    """Each gathers the next."""

    def link(i: int) -> Json:
        rule = {"clusterRoleSelectors": [{"matchLabels": {"n": str(i + 1)}}]}
        return exported(role(f"r{i}", [WRITES_ROLES], aggregationRule=rule), labels={"n": str(i)})

    return Run([*map(link, range(count)), grant("g", "r0")], [role("new", [])], AS_ANN)


def containers(count: int, **members: Json) -> Json:
    return manifest(
        "v1", "Pod", spec={"containers": [{"name": f"c{i}", "image": "a", **members} for i in range(count)]}
    )


def amounts(count: int, prefix: str = "") -> Json:
    return {f"{prefix}example.com/r{i}": "1" for i in range(count)}


def limit_range_defaults(count: int) -> Run:
    """For as many containers."""
    limits = manifest("v1", "LimitRange", spec={"limits": [{"type": "Container", "default": amounts(count)}]})
    return Run([exported(limits, namespace="default")], [containers(count)])


def limit_range_bounds(count: int) -> Run:
    """For as many containers."""
    limits = manifest("v1", "LimitRange", spec={"limits": [{"type": "Pod", "min": {"cpu": "1m"}}] * count})
    return Run([exported(limits, namespace="default")], [containers(count, resources={"limits": {"cpu": "1"}})])


def tolerations(count: int) -> Run:
    """Of one key, and none makes another needless."""
    runtime = manifest("node.k8s.io/v1", "RuntimeClass", handler="a", scheduling={"nodeSelector": {"a": "b"}})
    sent = pod()
    sent["spec"]["runtimeClassName"] = "a"
    sent["spec"]["tolerations"] = [{"key": "a", "operator": "Exists", "effect": f"e{i}"} for i in range(count)]
    return Run([exported(runtime)], [sent])


def quota_resources(count: int) -> Run:
    """A Deployment asks for each."""
    hard = amounts(count, "requests.")
    quota = manifest(
        "v1", "ResourceQuota", spec={"hard": hard}, status={"hard": hard, "used": dict.fromkeys(hard, "0")}
    )
    labels = {"app": "a"}
    template = {"metadata": {"labels": labels}, "spec": pod(resources={"limits": amounts(count)})["spec"]}
    workload = manifest("apps/v1", "Deployment", spec={"selector": {"matchLabels": labels}, "template": template})
    return Run([exported(quota, namespace="default")], [workload])


# Exports, requests and protobuf


def export(count: int) -> Run:
    """Each of its objects is applied again."""
    maps = [config_map(f"m{i}", data={"a": "b"}) for i in range(count)]
    return Run([exported(obj, namespace="default") for obj in maps], maps)


def selection(term_count: int, object_count: int = 1) -> Request:
    selector = ",".join(f"!k{i}" for i in range(term_count))
    return Request([config_map(f"m{i}") for i in range(object_count)], "GET", f"{MAPS}?labelSelector={selector}")


def field(number: int, content: bytes) -> bytes:
    """A field of a protobuf message that holds bytes."""

    def varint(value: int) -> bytes:
        return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + varint(value >> 7)

    return varint(number << 3 | 2) + varint(len(content)) + content


def envelope(api_version: str, kind: str, message: bytes) -> bytes:
    return b"k8s\0" + field(1, field(1, api_version.encode()) + field(2, kind.encode())) + field(2, message)


def empty_containers(count: int) -> bytes:
    """Each takes two bytes of protobuf. With the pod, its metadata and its spec, there are three more messages."""
    return envelope("v1", "Pod", field(1, field(1, b"a")) + field(2, field(2, b"") * count))


def nested_schemas(levels: int) -> bytes:
    """A CRD of that many levels of messages, all but five of them `not`."""
    schema = b""
    for _ in range(levels - 5):
        schema = field(28, schema)
    return envelope(
        "apiextensions.k8s.io/v1", "CustomResourceDefinition", field(2, field(7, field(4, field(1, schema))))
    )
