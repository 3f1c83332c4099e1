"""ValidatingAdmissionPolicy."""

from tests.policies.harness import Case
from tests.policies.objects import (
    OWN,
    autoscaler,
    config_map,
    container,
    deployment,
    grant,
    holds,
    manifest,
    pod,
    rule,
    validating,
    widget,
    widget_crd,
)

DENIED, FAILED = ["policy-denied"], ["policy-failed"]
WARN, AUDIT = {"validationActions": ["Warn"]}, {"validationActions": ["Audit"]}
CONFIG_MAPS = {"apiVersion": "v1", "kind": "ConfigMap"}
WRITER = holds(grant("create", "configmaps"), grant("approve", "widgets/status", "example.com", "one"))
CAN = "authorizer.group('example.com').resource('widgets').subresource('status').namespace(request.namespace)"
# Each costs about 800,000.
HEAVY = "object.data.long.contains(object.data.long)"
LONG = config_map(long="x" * 8900)
THREE = pod(container("a"), container("b", image="other/b"), container("c"))
IN_REGISTRY = "c.image.startsWith('registry.example/')"


def param(action="Deny", **reference):
    return {"paramRef": {"parameterNotFoundAction": action, **reference}}


def true_of(name, sent, *expressions, **members):
    return Case(name, [*members.pop("cluster", []), *validating(*expressions)], sent, **members)


def rules(*each, **members):
    return {"resourceRules": list(each), **members}


SEEN = [
    true_of(
        "defaults-and-zeros",
        pod(container(resources={"limits": {"cpu": "0.5"}}, ports=[{"containerPort": 80}], args=[]), hostNetwork=False),
        "object.spec.restartPolicy == 'Always' && object.spec.serviceAccountName == 'default'",
        "object.spec.containers[0].resources.requests.cpu == '500m'",
        "!has(object.spec.hostNetwork) && !has(object.spec.containers[0].args) && object.spec.securityContext == {}",
        "object.spec.containers[0].ports[0] == {'containerPort': dyn(80), 'protocol': dyn('TCP')}",
        "object.kind == 'Pod' && object.apiVersion == 'v1' && object.status.phase == 'Pending'",
        "object.spec.containers[0].ports[0].all(key, key in ['containerPort', 'protocol'])",
        "size(object.spec.tolerations) == 2 && oldObject == null",
    ),
    true_of(
        "system-fields",
        deployment(),
        "has(object.metadata.uid) && object.metadata.generation == 1 && object.metadata.namespace == request.namespace",
        "timestamp(object.metadata.creationTimestamp) > timestamp('1960-01-01T00:00:00Z')",
        "!has(object.spec.template.metadata.creationTimestamp) && object.status == {}",
        "object.spec.strategy.rollingUpdate.maxSurge == '25%' && type(object.spec.replicas) == int",
    ),
    true_of(
        "no-schema",
        widget(size=1, ratio=2, tags=["b", "a"], note=None, **{"dashed-name": "x"}),
        "object.spec['dashed-name'] == 'x' && !has(object.spec.dashed__dash__name)",
        "object.spec.tags != ['a', 'b'] && object.spec.tags + ['a'] == ['b', 'a', 'a']",
        "type(object.spec.ratio) == int && object.spec.colour == 'red'",
        "has(object.spec.note) && object.spec.note == null",
        "object.spec != 1 && object.spec.tags != 'a' && object.spec.tags[0u] == 'b' && !(1 in object.spec)",
        "!has(object.spec.size.anything) && !has(object.spec.note.anything)",
        cluster=[widget_crd()],
    ),
    true_of(
        "secret-data",
        manifest("v1", "Secret", stringData={"a": "b"}),
        "object.data.a == 'Yg==' && !has(object.stringData)",
    ),
    true_of(
        "request-of-a-create",
        config_map(),
        "request.operation == 'CREATE' && request.name == 'it' && !request.dryRun && !has(request.subResource)",
        "request.kind.group == '' && request.resource.resource == 'configmaps' && request.requestKind == request.kind",
        "request.options.kind == 'CreateOptions' && request.options.fieldManager == 'test'",
        "'system:masters' in request.userInfo.groups && !has(request.userInfo.extra)",
    ),
    true_of(
        "request-of-an-update",
        config_map(a="2"),
        "request.operation == 'UPDATE' && request.options.kind == 'UpdateOptions' && oldObject.data.a == '1'",
        "object.metadata.uid == oldObject.metadata.uid",
        previous=config_map(a="1"),
    ),
    true_of(
        "request-of-an-apply", config_map(), "request.operation == 'CREATE' && oldObject == null", server_side=True
    ),
    true_of(
        "request-of-a-namespace",
        manifest("v1", "Namespace", f"{OWN}-new"),
        "request.namespace == object.metadata.name && namespaceObject == null",
    ),
    true_of(
        "namespace-object",
        config_map(),
        "namespaceObject.metadata.labels.tier == 'gold' && namespaceObject.status.phase == 'Active'",
        "namespaceObject.metadata.name == request.namespace",
        namespace_labels={"tier": "gold"},
    ),
    true_of(
        "groups-of-an-account",
        config_map(),
        "request.userInfo.groups == ["
        f"'system:serviceaccounts', 'system:serviceaccounts:{OWN}', 'system:authenticated']",
        cluster=holds(grant("create", "configmaps"), subject={"kind": "ServiceAccount", "name": "ci"}),
        user=f"system:serviceaccount:{OWN}:ci",
    ),
    Case("absent-subresource", validating("request.subResource == ''"), config_map(), FAILED),
    Case(
        "generated-name",
        validating("request.name.startsWith('a-') && request.name == object.metadata.name", "false"),
        config_map("", {"generateName": "a-"}),
        DENIED,
    ),
]

BLAMED = [
    Case(
        "a-number",
        validating("object.spec.replicas <= 2"),
        deployment(3),
        ["policy-denied spec.replicas"],
        message="must hold",
    ),
    Case(
        "one-of-a-list",
        validating(f"object.spec.containers.all(c, {IN_REGISTRY})"),
        THREE,
        ["policy-denied spec.containers[1].image"],
    ),
    Case(
        "through-a-filter",
        validating(
            "size(variables.bad) == 0",
            variables={
                "all": "object.spec.containers + object.spec.?initContainers.orValue([])",
                "bad": f"variables.all.filter(c, !{IN_REGISTRY})",
            },
        ),
        THREE,
        ["policy-denied spec.containers[1].image"],
    ),
    Case(
        "none-of-a-list",
        validating("object.spec.containers.exists(c, c.name == 'x')"),
        THREE,
        ["policy-denied spec.containers"],
    ),
    Case(
        "a-whole-list",
        validating("object.spec.containers.map(c, 1).sum() < 2"),
        THREE,
        ["policy-denied spec.containers"],
    ),
    Case(
        "a-missing-field",
        validating("object.spec.containers.all(c, has(c.livenessProbe))"),
        THREE,
        ["policy-denied spec.containers[0].livenessProbe"],
    ),
    Case("a-missing-key", validating("'team' in object.metadata.labels"), THREE, ["policy-denied metadata.labels"]),
    Case(
        "not-what-it-is-compared-with",
        validating("object.spec.containers.all(c, c.name == object.metadata.name)"),
        THREE,
        ["policy-denied spec.containers[0].name"],
    ),
    Case(
        "a-field-that-fails",
        validating("object.spec.hostname != 'x'"),
        THREE,
        ["policy-failed spec.hostname"],
        message="has()",
    ),
    Case(
        "a-custom-field",
        [widget_crd(), *validating("object.spec.size < 2")],
        widget(size=3),
        ["policy-denied spec.size"],
    ),
]

MESSAGES = [
    Case(
        f"message-{name}",
        validating({"expression": "false", "message": "fixed", "messageExpression": text}),
        config_map(a="1"),
        DENIED,
        message=message,
    )
    for name, text, message in [
        ("computed", "' a is ' + string(object.data.a)", "a is 1 (policy"),
        ("failing", "string(object.data.b)", "fixed"),
        ("blank", "' '", "fixed"),
        ("of-two-lines", "'a\\nb'", "fixed"),
    ]
]

OUTCOMES = [
    Case("every-denial", validating("false", "true", "1 > 2") + validating("false"), config_map(), DENIED * 3),
    Case("warning", validating("false", binding=WARN), config_map(), warnings=DENIED),
    Case("audit", validating("false", "object.absent == 1", binding=AUDIT), config_map()),
    Case("unbound", validating("false")[:1], config_map()),
    Case("failure-ignored", validating("object.absent == 1", failurePolicy="Ignore"), config_map()),
    Case(
        "failure-beside-denial", validating("object.absent == 1", "false", failurePolicy="Ignore"), config_map(), DENIED
    ),
    Case("failure-warns", validating("object.absent == 1", binding=WARN), config_map(), warnings=FAILED),
    Case("unused-variable", validating("true || variables.a == 1", variables={"a": "object.absent"}), config_map()),
    Case(
        "failing-variable",
        validating("variables.b == 1", variables={"a": "object.absent", "b": "variables.a"}),
        config_map(),
        FAILED,
        message="variables.b",
    ),
    Case(
        "has-variable",
        validating("has(variables.a) && variables.?a.orValue(0) == 1", variables={"a": "1"}),
        config_map(),
    ),
    Case("condition-false", validating("false", conditions=["object.absent == 1", "false"]), config_map()),
    Case("condition-fails", validating("true", conditions=["true", "object.absent == 1"]), config_map(), FAILED),
    Case(
        "condition-ignored",
        validating("false", conditions=["object.absent == 1"], failurePolicy="Ignore"),
        config_map(),
    ),
    Case("condition-has-no-namespace", validating("false", conditions=["namespaceObject != null"]), config_map()),
    Case(
        "annotation",
        validating("true", auditAnnotations=[{"key": "a", "valueExpression": "string(object.kind)"}]),
        config_map(),
    ),
    Case(
        "annotation-fails",
        validating("true", auditAnnotations=[{"key": "a", "valueExpression": "string(object.absent)"}], binding=AUDIT),
        config_map(),
        FAILED,
    ),
    Case(
        "annotation-has-no-authorizer",
        validating(
            "true", auditAnnotations=[{"key": "a", "valueExpression": "authorizer.path('/').check('get').reason()"}]
        ),
        config_map(),
        FAILED,
    ),
    Case("within-the-budget", validating(*[HEAVY] * 12), LONG),
    Case("over-the-budget", validating(*[HEAVY] * 13), LONG, FAILED, message="cost"),
    Case("over-the-budget-drops-denials", validating("false", *[HEAVY] * 13, failurePolicy="Ignore"), LONG),
    Case("a-variable-costs-once", validating(*["variables.a"] * 13, variables={"a": HEAVY}), LONG),
    Case(
        "messages-cost-too",
        validating(*[{"expression": HEAVY, "messageExpression": f"string({HEAVY})"}] * 7),
        LONG,
        FAILED,
    ),
    Case("conditions-have-less", validating("true", conditions=[HEAVY] * 4), LONG, FAILED),
    Case("one-expression-too-costly", validating(f"{HEAVY} && {HEAVY}"), LONG, ["policy-failed data[long]"]),
]

MATCHING = [
    Case(
        f"matching-{name}",
        validating("false", constraints=constraints),
        sent,
        DENIED if is_matched else [],
        namespace_labels={"tier": "gold"},
    )
    for name, constraints, sent, is_matched in [
        ("resource", rules(rule("configmaps")), config_map(), True),
        ("other-resource", rules(rule("secrets")), config_map(), False),
        ("every-subresource", rules(rule("configmaps/*")), config_map(), True),
        ("one-subresource", rules(rule("*/status")), config_map(), False),
        ("operation", rules(rule(operations="UPDATE DELETE")), config_map(), False),
        ("group", rules(rule(groups="apps")), config_map(), False),
        ("name", rules(rule(resourceNames=["it"])), config_map(), True),
        ("other-name", rules(rule(resourceNames=["other"])), config_map(), False),
        ("scope", rules(rule(scope="Cluster")), config_map(), False),
        ("scope-of-a-namespace", rules(rule(scope="Cluster")), manifest("v1", "Namespace", f"{OWN}-new"), True),
        ("excluded", {"excludeResourceRules": [rule("configmaps")]}, config_map(), False),
        ("equivalent", rules(rule(versions="v1")), autoscaler("v2"), True),
        ("exact", rules(rule(versions="v1"), matchPolicy="Exact"), autoscaler("v2"), False),
        ("excluded-equivalent", {"excludeResourceRules": [rule(versions="v1")]}, autoscaler("v2"), False),
        ("unserved-version", rules(rule(versions="v1beta1")), deployment(), False),
        ("namespace", {"namespaceSelector": {"matchLabels": {"tier": "gold"}}}, config_map(), True),
        ("other-namespace", {"namespaceSelector": {"matchLabels": {"tier": "tin"}}}, config_map(), False),
        (
            "no-namespace",
            {"namespaceSelector": {"matchLabels": {"tier": "tin"}}},
            manifest("scheduling.k8s.io/v1", "PriorityClass", OWN),
            True,
        ),
        (
            "own-labels",
            {"namespaceSelector": {"matchLabels": {"a": "b"}}},
            manifest("v1", "Namespace", f"{OWN}-new", {"labels": {"a": "b"}}),
            True,
        ),
    ]
] + [
    Case("binding-narrows", validating("false", binding={"matchResources": rules(rule("secrets"))}), config_map()),
    Case(
        "old-labels-match",
        validating("false", binding={"matchResources": {"objectSelector": {"matchLabels": {"a": "b"}}}}),
        config_map(),
        DENIED,
        previous=config_map(metadata={"labels": {"a": "b"}}),
    ),
    Case(
        "converted",
        validating(
            "object.apiVersion == 'autoscaling/v1' && object.spec.targetCPUUtilizationPercentage == 80",
            "request.kind.version == 'v1' && request.resource.version == 'v1' && request.requestKind.version == 'v2'",
            "object.spec.maxReplicas > 3",
            conditions=["request.kind.version == 'v1' && request.resource.version == 'v2'"],
            constraints=rules(rule(versions="v1")),
        ),
        autoscaler("v2"),
        ["policy-denied spec.maxReplicas"],
    ),
    Case(
        "converted-custom",
        [widget_crd(), *validating("!object.apiVersion.endsWith('/v2')", constraints=rules(rule(versions="v2")))],
        widget(),
        ["policy-denied apiVersion"],
    ),
]

LIMIT = "int(object.data.n) <= int(params.data.most) && params.kind == 'ConfigMap'"
LIMITS = [config_map("loose", {"labels": {"a": "b"}}, most="9"), config_map("tight", {"labels": {"a": "b"}}, most="1")]
MISSING, MISCONFIGURED = ["policy-parameter-missing"], ["policy-misconfigured"]
PARAMETERS = [
    Case(
        f"parameter-{name}",
        LIMITS + validating(LIMIT, paramKind=CONFIG_MAPS, binding=binding),
        config_map(n="5"),
        errors,
    )
    for name, binding, errors in [
        ("met", param(name="loose"), []),
        ("unmet", param(name="tight", namespace=OWN), ["policy-denied data[n]"]),
        ("selected", param(selector={"matchLabels": {"a": "b"}}), ["policy-denied data[n]"]),
        ("none-selected", param(selector={"matchLabels": {"a": "c"}}), MISSING),
        ("missing", param(name="absent"), MISSING),
        ("missing-where-it-only-warns", param(name="absent") | WARN, MISSING),
        ("missing-allowed", param("Allow", name="absent"), []),
    ]
] + [
    Case(
        "parameter-missing-ignored",
        validating("false", paramKind=CONFIG_MAPS, binding=param(name="absent"), failurePolicy="Ignore"),
        config_map(),
    ),
    Case("parameter-not-named", validating("params != null", paramKind=CONFIG_MAPS), config_map(), DENIED),
    Case("parameter-not-wanted", validating("false", binding=param("Allow", name="absent")), config_map(), DENIED),
    Case(
        "parameter-needs-a-namespace",
        validating("true", paramKind=CONFIG_MAPS, binding=param("Allow", name="a")),
        manifest("scheduling.k8s.io/v1", "PriorityClass", OWN),
        MISCONFIGURED,
    ),
    Case(
        "parameter-has-no-namespace",
        validating("true", paramKind={"apiVersion": "v1", "kind": "Namespace"}, binding=param(name=OWN, namespace=OWN)),
        config_map(),
        MISCONFIGURED,
    ),
    Case(
        "parameter-of-no-kind",
        validating("true", paramKind={"apiVersion": "example.com/v1", "kind": "Absent"}),
        config_map(),
        MISCONFIGURED,
    ),
]

AUTHORIZER = [
    true_of(
        "authorizer",
        config_map(),
        f"{CAN}.name('one').check('approve').allowed() && !{CAN}.name('two').check('approve').allowed()",
        "authorizer.requestResource.check('create').allowed() && !authorizer.requestResource.check('delete').errored()",
        "authorizer.path('/apis/apps').check('get').allowed() && !authorizer.path('/metrics').check('get').allowed()",
        f"!authorizer.serviceAccount('{OWN}', 'default')"
        ".group('').resource('pods').labelSelector('a=b').check('get').allowed()",
        f"authorizer.serviceAccount('{OWN}', 'default').path('/openid/v1/jwks').check('get').allowed()",
        cluster=WRITER,
        user=OWN,
    ),
    Case(
        "authorizer-in-a-variable", validating("variables.a.check('x').allowed()", variables={"a": CAN}), config_map()
    ),
    Case(
        "three-checks-cost-too-much", validating(" && ".join([f"{CAN}.check('x').allowed()"] * 3)), config_map(), FAILED
    ),
    Case("blank-resource", validating("authorizer.group('').resource(' ').check('x').allowed()"), config_map(), FAILED),
    Case(
        "bad-account",
        validating("authorizer.serviceAccount('A', 'b').path('/').check('x').allowed()"),
        config_map(),
        FAILED,
    ),
]

CASES = SEEN + BLAMED + MESSAGES + OUTCOMES + MATCHING + PARAMETERS + AUTHORIZER
