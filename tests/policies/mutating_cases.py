"""MutatingAdmissionPolicy."""

from tests.policies.harness import Case
from tests.policies.objects import (
    OWN,
    autoscaler,
    config_map,
    container,
    deployment,
    mutating,
    pod,
    rule,
    validating,
    widget,
    widget_crd,
)

FAILED = ["policy-failed"]
PORTS = [{"name": "p", "number": 80}]
MORE_X = "[JSONPatch{op: 'replace', path: '/data/a', value: object.data.a + 'x'}]"


def add(path, value):
    return f"[JSONPatch{{op: 'add', path: '{path}', value: {value}}}]"


def in_spec(fields):
    return f"Object{{spec: Object.spec{{{fields}}}}}"


# What becomes of each value in a JSON patch, and in an apply configuration. None is a failure.
VALUES = {
    "{'a': [1, 2]}": ([1, 2], None),
    "{'a': dyn(null)}": ("null", None),
    "{'a': b'x'}": ("eA==", None),
    "{'a': 1u}": (1, None),
    "{'a': 2.0}": (2, 2),
    "{'a': duration('1500ms')}": ("1.5s", None),
    "{'a': timestamp('2020-01-01T00:00:00Z')}": ("2020-01-01T00:00:00Z", None),
    "{'a': quantity('1')}": (None, None),
    "{'a': 9007199254740993}": ("9007199254740993", 9007199254740993),
    "{'a': optional.of(1)}": (1, 1),
    "{1: 2}": (None, None),
    "{'a': [Object.x{b: 1}]}": (None, None),
    "Object.other{a: 1}": (1, None),
    "Object.spec.extra{a: [1]}": ([1], [1]),
    "Object.spec.extra{a: [[1]]}": (None, None),
    "Object.spec.extra{a: [{'b': 1}]}": (None, None),
    "Object.spec.extra{a: null}": (None, None),
    "Object.spec.extra{a: duration('1m')}": (None, None),
    "Object.spec.extra{a: object.spec.ports.map(p, p)}": (PORTS, PORTS),
    "Object.spec.extra{a: {'k': object.spec.ports}}": ({"k": PORTS}, {"k": PORTS}),
    "Object.spec.extra{a: {'k': Object.spec.extra.a{b: 1}}}": ({"k": {"b": 1}}, {"k": {"b": 1}}),
    "Object.spec.extra{a: [Object.other{b: 1}]}": (None, None),
    "Object.spec.extra{a: object.spec.ports + [Object.other{b: 1}]}": ([*PORTS, {"b": 1}], [*PORTS, {"b": 1}]),
}
WRITTEN = [
    Case(
        f"{form}-{text}",
        [widget_crd(), *mutating(mutation)],
        widget(ports=PORTS),
        FAILED if result is None else [],
        stored={"spec.extra.a": None if result == "null" else result},
    )
    for text, results in VALUES.items()
    for form, mutation, result in zip(
        ("patched", "applied"), (add("/spec/extra", text), in_spec(f"extra: {text}")), results, strict=True
    )
]

TOLERATION = "Object.spec.tolerations{key: 'a', operator: 'Exists'}"
LIMIT = (
    "containers: [Object.spec.containers{name: 'app', "
    "resources: Object.spec.containers.resources{limits: {'cpu': %s}}}]"
)
# Whether each refuses a pod if the policy ignores failures. All do otherwise.
FAILURES = {
    "expression": (add("/spec/hostname", "object.absent"), False),
    "missing-parent": (add("/spec/a/b", "1"), False),
    "test-of-a-missing-parent": ("[JSONPatch{op: 'test', path: '/spec/a/b', value: 1}]", False),
    "no-operation": ("[JSONPatch{}]", False),
    "patched-unknown-field": (add("/spec/absent", "1"), True),
    "patched-wrong-type": (add("/spec/hostname", "1"), True),
    "patched-kind": (add("/kind", "'ConfigMap'"), True),
    "patched-namespace": (add("/metadata/namespace", "'default'"), True),
    "object-in-a-list": (add("/spec/tolerations", f"[{TOLERATION}]"), True),
    "applied-unknown-field": (in_spec("absent: 1"), False),
    "applied-bad-quantity": (in_spec(LIMIT % "'x'"), False),
    "atomic-map": (in_spec("nodeSelector: {'a': 'b'}"), False),
    "atomic-list": (in_spec(f"tolerations: [{TOLERATION}]"), False),
}
FAILING = [
    Case(
        f"{name}-{policy}",
        mutating(mutation, failurePolicy=policy),
        pod(),
        FAILED if always or policy == "Fail" else [],
    )
    for name, (mutation, always) in FAILURES.items()
    for policy in ("Fail", "Ignore")
]

SIDECAR = in_spec(
    "initContainers: [Object.spec.initContainers{name: 'proxy', image: 'proxy:1', restartPolicy: 'Always'}]"
)
EACH = "containers: object.spec.containers.map(c, Object.spec.containers{name: c.name, workingDir: '/' + c.name})"
TWICE = [{"name": "A", "value": "1"}, {"name": "A", "value": "2"}]
APPLIED = [
    Case(
        "sidecar-is-defaulted-and-mounted",
        mutating(SIDECAR),
        pod(initContainers=[container("first")]),
        stored={
            "spec.initContainers.1.name": "proxy",
            "spec.initContainers.1.terminationMessagePolicy": "File",
            "spec.initContainers.1.volumeMounts.0.readOnly": True,
        },
    ),
    Case(
        "each-container",
        mutating(in_spec(EACH)),
        pod(container("a"), container("b")),
        stored={"spec.containers.1.workingDir": "/b"},
    ),
    Case(
        "limit-gives-request",
        mutating(in_spec(LIMIT % "2")),
        pod(),
        stored={"spec.containers.0.resources.requests.cpu": "2"},
    ),
    Case(
        "repeated-key",
        mutating(in_spec("hostname: 'a'")),
        pod(container(env=TWICE)),
        FAILED,
        ["env-repeated spec.containers[0].env[1]"],
    ),
    Case(
        "escaped-key",
        mutating(add("/metadata/labels/' + jsonpatch.escapeKey('a/b') + '", "'c'")),
        config_map(),
        stored={"metadata.labels.a/b": "c"},
    ),
    Case(
        "joined-objects",
        mutating(add("/spec/tolerations", f"object.spec.tolerations + [{TOLERATION}]")),
        pod(),
        stored={"spec.tolerations.2.key": "a"},
    ),
    Case(
        "failed-test",
        mutating(
            "[JSONPatch{op: 'add', path: '/data/b', value: ''}, JSONPatch{op: 'test', path: '/data/a', value: '2'}]"
        ),
        config_map(a="1"),
        stored={"data": {"a": "1"}},
    ),
    Case(
        "moved",
        mutating("[JSONPatch{op: 'move', from: '/data/a', path: '/data/b'}]"),
        config_map(a="1"),
        stored={"data": {"b": "1"}},
    ),
    Case(
        "removed-default",
        mutating("[JSONPatch{op: 'remove', path: '/spec/replicas'}]"),
        deployment(3),
        stored={"spec.replicas": 1},
    ),
    Case("made-invalid", mutating(in_spec("replicas: -1")), deployment(), ["range spec.replicas"]),
    Case("made-valid", mutating(in_spec("replicas: 2")), deployment(-1), stored={"spec.replicas": 2}),
    Case(
        "variables-see-each-change",
        mutating(*[MORE_X.replace("object.data.a", "variables.a")] * 2, variables={"a": "object.data.a"}),
        config_map(a=""),
        stored={"data.a": "xx"},
    ),
    Case(
        "goes-on-after-a-failure",
        mutating(add("/a/b", "1"), MORE_X, failurePolicy="Ignore"),
        config_map(a=""),
        stored={"data.a": "x"},
    ),
    Case("two-policies", mutating(MORE_X) + mutating(MORE_X), config_map(a=""), stored={"data.a": "xx"}),
    Case("reinvoked", mutating(MORE_X, reinvocationPolicy="IfNeeded"), config_map(a=""), stored={"data.a": "xx"}),
    Case(
        "reinvoked-while-it-matches",
        mutating(MORE_X, reinvocationPolicy="IfNeeded", conditions=["object.data.a == ''"]),
        config_map(a=""),
        stored={"data.a": "x"},
    ),
    Case("validated-after", mutating(MORE_X) + validating("object.data.a == 'x'"), config_map(a="")),
    Case(
        "on-update",
        mutating(add("/data/a", "oldObject.data.a")),
        config_map(a="new"),
        previous=config_map(a="old"),
        stored={"data.a": "old"},
    ),
    Case("on-apply", mutating(MORE_X), config_map(a=""), server_side=True, stored={"data.a": "x"}),
    Case(
        "from-the-namespace",
        mutating(add("/data/a", "namespaceObject.metadata.name")),
        config_map(a=""),
        stored={"data.a": OWN},
    ),
    Case(
        "no-name-yet",
        mutating(MORE_X, conditions=["has(object.metadata.name) || has(request.name) || has(object.metadata.uid)"])
        + validating("object.data.a != ''"),
        config_map("", {"generateName": "a-"}, a=""),
        ["policy-denied data[a]"],
    ),
    Case(
        "each-parameter",
        [
            *(config_map(name, {"labels": {"a": "b"}}) for name in ("one", "two")),
            *mutating(
                "Object{data: {params.metadata.name: 'seen'}}",
                paramKind={"apiVersion": "v1", "kind": "ConfigMap"},
                binding={"paramRef": {"selector": {"matchLabels": {"a": "b"}}, "parameterNotFoundAction": "Deny"}},
            ),
        ],
        config_map(),
        stored={"data": {"one": "seen", "two": "seen"}},
    ),
    Case(
        "in-another-version",
        mutating(in_spec("targetCPUUtilizationPercentage: 50"), constraints={"resourceRules": [rule(versions="v1")]}),
        autoscaler("v2"),
        FAILED,
    ),
    Case(
        "custom-in-another-version",
        [widget_crd(), *mutating(in_spec("size: 2"), constraints={"resourceRules": [rule(versions="v2")]})],
        widget(),
        stored={"spec.size": 2},
    ),
    Case(
        "custom-pruned",
        [widget_crd(), *mutating(add("/spec/absent", "1"))],
        widget(),
        stored={"spec": {"colour": "red"}},
    ),
    Case(
        "custom-defaulted",
        [widget_crd(), *mutating(in_spec("ports: [Object.spec.ports{name: 'p'}]"))],
        widget(),
        stored={"spec.ports": PORTS},
    ),
    Case(
        "custom-set",
        [widget_crd(), *mutating(in_spec("tags: ['b']"))],
        widget(tags=["a"]),
        stored={"spec.tags": ["a", "b"]},
    ),
    Case("custom-atomic", [widget_crd(), *mutating(in_spec("steps: ['b']"))], widget(), FAILED),
]

CASES = WRITTEN + FAILING + APPLIED
