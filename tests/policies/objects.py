"""Short ways to write the objects of a case."""

import re
import secrets

REGISTRATION = "admissionregistration.k8s.io"
RBAC = "rbac.authorization.k8s.io"
# Stands for the name of a case's own namespace, which its cluster-wide objects use too.
OWN = "own-name"


def manifest(api_version, kind, name="it", metadata=None, **members):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, **(metadata or {})}, **members}


def config_map(name="it", metadata=None, **data):
    return manifest("v1", "ConfigMap", name, metadata, **({"data": data} if data else {}))


def container(name="app", **members):
    return {"name": name, "image": f"registry.example/{name}:1", **members}


def pod(*containers, metadata=None, **spec):
    return manifest("v1", "Pod", "it", metadata, spec={"containers": list(containers) or [container()], **spec})


def deployment(replicas=1, *containers):
    labels = {"app": "shop"}
    template = {"metadata": {"labels": labels}, "spec": pod(*containers)["spec"]}
    return manifest(
        "apps/v1", "Deployment", spec={"replicas": replicas, "selector": {"matchLabels": labels}, "template": template}
    )


def autoscaler(version, **spec):
    target = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "it"}
    return manifest(
        f"autoscaling/{version}", "HorizontalPodAutoscaler", spec={"scaleTargetRef": target, "maxReplicas": 3, **spec}
    )


def widget_crd(scope="Namespaced", kind="Widget"):
    port = {
        "type": "object",
        "required": ["name"],
        "properties": {"name": {"type": "string"}, "number": {"type": "integer", "default": 80}},
    }
    properties = {
        "size": {"type": "integer", "maximum": 10},
        "ratio": {"type": "number"},
        "colour": {"type": "string", "default": "red"},
        "dashed-name": {"type": "string"},
        "note": {"type": "string", "nullable": True},
        "steps": {"type": "array", "items": {"type": "string"}},
        "tags": {"type": "array", "items": {"type": "string"}, "x-kubernetes-list-type": "set"},
        "ports": {
            "type": "array",
            "items": port,
            "x-kubernetes-list-type": "map",
            "x-kubernetes-list-map-keys": ["name"],
        },
        "extra": {"type": "object", "x-kubernetes-preserve-unknown-fields": True},
    }
    schema = {
        "openAPIV3Schema": {"type": "object", "properties": {"spec": {"type": "object", "properties": properties}}}
    }
    versions = [{"name": name, "served": True, "storage": name == "v1", "schema": schema} for name in ("v1", "v2")]
    plural = f"{kind.lower()}s"
    spec = {
        "group": "example.org",
        "scope": scope,
        "names": {"kind": kind, "plural": plural},
        "versions": versions,
    }
    return manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", f"{plural}.example.org", spec=spec)


def widget(name="it", version="v1", kind="Widget", **spec):
    return manifest(f"example.org/{version}", kind, name, spec=spec)


def rule(resources="*", operations="CREATE UPDATE", groups="*", versions="*", **members):
    lists = {"resources": resources, "operations": operations, "apiGroups": groups, "apiVersions": versions}
    return {name: words.split(" ") for name, words in lists.items()} | members


def _bound_policy(version, kind, spec, binding, constraints, conditions, variables):
    name = f"{OWN}-{secrets.token_hex(3)}"
    spec["matchConstraints"] = {
        "resourceRules": [rule()],
        "objectSelector": {"matchLabels": {"case": OWN}},
        **constraints,
    }
    spec["matchConditions"] = [{"name": f"condition-{i}", "expression": text} for i, text in enumerate(conditions)]
    spec["variables"] = [{"name": key, "expression": text} for key, text in variables.items()]
    version = f"{REGISTRATION}/{version}"
    return [
        manifest(version, kind, name, spec=spec),
        manifest(version, f"{kind}Binding", name, spec={"policyName": name, **binding}),
    ]


def validating(*tests, binding=None, constraints=None, conditions=(), variables=None, **spec):
    spec["validations"] = [{"expression": test} if isinstance(test, str) else test for test in tests]
    binding = {"validationActions": ["Deny"], **(binding or {})}
    return _bound_policy(
        "v1", "ValidatingAdmissionPolicy", spec, binding, constraints or {}, conditions, variables or {}
    )


def mutating(*mutations, binding=None, constraints=None, conditions=(), variables=None, **spec):
    """A mutation that starts with `Object` is an apply configuration, and any other a JSON patch."""
    spec["mutations"] = [
        {"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": text}}
        if re.match("Object", text)
        else {"patchType": "JSONPatch", "jsonPatch": {"expression": text}}
        for text in mutations
    ]
    spec.setdefault("reinvocationPolicy", "Never")
    return _bound_policy(
        "v1beta1", "MutatingAdmissionPolicy", spec, binding or {}, constraints or {}, conditions, variables or {}
    )


def grant(verbs, resources="", groups="", names="", urls=""):
    if urls:
        return {"verbs": verbs.split(), "nonResourceURLs": urls.split()}
    return {
        "verbs": verbs.split(),
        "apiGroups": groups.split(" "),
        "resources": resources.split(),
        "resourceNames": names.split(),
    }


def role(*rules, name="it", kind="Role", **members):
    return manifest(f"{RBAC}/v1", kind, name, rules=list(rules), **members)


def role_binding(role_name, role_kind="Role", name="it", kind="RoleBinding", subject=None, metadata=None):
    reference = {"apiGroup": RBAC, "kind": role_kind, "name": role_name}
    subject = subject or {"apiGroup": RBAC, "kind": "User", "name": OWN}
    return manifest(f"{RBAC}/v1", kind, name, metadata, roleRef=reference, subjects=[subject])


def holds(*rules, subject=None):
    """Gives the rules to the case's user in its namespace."""
    return [role(*rules, name="held"), role_binding("held", name="held", subject=subject)]


def holds_everywhere(*rules):
    name = f"{OWN}-held"
    return [role(*rules, name=name, kind="ClusterRole"), role_binding(name, "ClusterRole", name, "ClusterRoleBinding")]
