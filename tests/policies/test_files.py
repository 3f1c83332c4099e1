"""What only files can show: a cluster that is partly known, state among the inputs, and what must not be printed."""

import json

import pytest

from tests.policies.harness import run_command, summary
from tests.policies.objects import (
    OWN,
    RBAC,
    REGISTRATION,
    config_map,
    deployment,
    grant,
    holds_everywhere,
    manifest,
    mutating,
    role,
    role_binding,
    rule,
    validating,
)

LABELLED = {"labels": {"case": OWN}}
NO_BINDINGS = [
    {"apiVersion": f"{RBAC}/v1", "kind": f"{kind}List", "items": []}
    for kind in ("RoleBinding", "ClusterRoleBinding", "Role", "ClusterRole")
]


@pytest.fixture
def judge(tmp_path):
    """Gives the result of each input. The cluster's objects are written with a line for each member."""

    def run(cluster, inputs, *flags):
        (tmp_path / "cluster.yaml").write_text("\n---\n".join(json.dumps(obj, indent=1) for obj in cluster) + "\n")
        stdin = "".join(json.dumps(obj) + "\n" for obj in inputs)
        done = run_command(
            "validate",
            "--cluster",
            tmp_path / "cluster.yaml",
            "--method",
            "create",
            "-o",
            "jsonl",
            *flags,
            "-",
            stdin=stdin,
        )
        assert done.returncode in (0, 1), done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    return run


def errors_of(results):
    return [summary(result["errors"]) for result in results]


def by_name(operator, *values):
    requirement = {"key": "kubernetes.io/metadata.name", "operator": operator, "values": list(values)}
    return {"namespaceSelector": {"matchExpressions": [requirement]}}


@pytest.mark.parametrize(
    ("policy", "is_denied"),
    [
        (validating("false", constraints=by_name("NotIn", "kube-system")), True),
        (validating("false", constraints=by_name("In", "kube-system")), False),
        (
            validating(
                "false",
                constraints={"namespaceSelector": {"matchExpressions": [{"key": "a", "operator": "DoesNotExist"}]}},
            ),
            False,
        ),
        (validating("namespaceObject.metadata.name != 'default'"), True),
        (validating("has(namespaceObject.metadata.labels)"), False),
        (validating("variables.a == 'b'", variables={"a": "namespaceObject.metadata.labels.a"}), False),
        (validating("has(namespaceObject.metadata.labels) && false"), True),
        (validating("authorizer.serviceAccount('a', 'b').group('').resource('pods').check('get').allowed()"), False),
        (
            validating(
                "false",
                paramKind={"apiVersion": "v1", "kind": "ConfigMap"},
                binding={"paramRef": {"name": "a", "parameterNotFoundAction": "Deny"}},
            ),
            False,
        ),
        (validating("false", paramKind={"apiVersion": "example.com/v1", "kind": "Limit"}), False),
    ],
)
def test_what_is_not_known_denies_nothing(judge, policy, is_denied):
    assert errors_of(judge(policy, [config_map(metadata=LABELLED)])) == [["policy-denied"] if is_denied else []]


def test_a_parameter_needs_no_crd(judge):
    limit = manifest("example.com/v1", "Limit", "a", most=1)
    binding = {"paramRef": {"name": "a", "parameterNotFoundAction": "Deny"}}
    policy = validating("params.most > 1", paramKind={"apiVersion": "example.com/v1", "kind": "Limit"}, binding=binding)
    assert errors_of(judge([limit, *policy], [config_map(metadata=LABELLED)])) == [["policy-denied"]]


def test_a_policy_among_the_inputs_counts_but_judges_no_policy(judge):
    policy = [obj | {"metadata": obj["metadata"] | LABELLED} for obj in validating("false")]
    assert errors_of(judge(NO_BINDINGS, [config_map(metadata=LABELLED), *policy])) == [["policy-denied"], [], []]


def test_a_denial_names_the_line_of_its_expression(judge, tmp_path):
    [result] = judge(validating("true", {"expression": "1 > 2", "message": "no"}), [config_map(metadata=LABELLED)])
    lines = (tmp_path / "cluster.yaml").read_text().splitlines()
    number = next(number for number, line in enumerate(lines, 1) if "1 > 2" in line)
    [error] = result["errors"]
    assert error["stage"] == "ValidatingAdmissionPolicy"
    assert error["message"].startswith("no (policy ")
    assert error["message"].endswith(f"cluster.yaml:{number})")


@pytest.mark.parametrize("failure_policy", ["Fail", "Ignore"])
def test_an_expression_that_does_not_compile_is_not_silent(tmp_path, failure_policy):
    (tmp_path / "policy.json").write_text(
        "\n".join(map(json.dumps, validating("object.spec ==", failurePolicy=failure_policy)))
    )
    done = run_command(
        "validate", "--cluster", tmp_path / "policy.json", "-", stdin=json.dumps(config_map(metadata=LABELLED))
    )
    assert "does not compile" in done.stdout + done.stderr
    assert "policy.json:1" in done.stdout + done.stderr


@pytest.mark.parametrize(
    "policy",
    [
        validating({"expression": "false", "messageExpression": "'it is ' + object.data.a.substring(1)"}),
        validating(
            {"expression": "false", "messageExpression": "string(variables.a)"}, variables={"a": "object.data.a"}
        ),
        validating("object.data[object.data.a] == ''"),
        mutating("[JSONPatch{op: 'remove', path: '/' + object.data.a}]"),
    ],
)
def test_no_value_of_a_secret_is_shown(judge, policy):
    [result] = judge(policy, [manifest("v1", "Secret", metadata=LABELLED, data={"a": "aHVudGVyMg=="})])
    assert not result["valid"]
    assert "VudGVy" not in json.dumps(result)


def test_values_that_share_their_parts_make_no_huge_patch(judge):
    variables = {"v0": "dyn('x')"} | {f"v{i}": f"dyn([variables.v{i - 1}, variables.v{i - 1}])" for i in range(1, 60)}
    [result] = judge(
        mutating("[JSONPatch{op: 'add', path: '/a', value: variables.v59}]", variables=variables),
        [config_map(metadata=LABELLED)],
    )
    assert "larger than" in result["errors"][0]["message"]


def test_a_long_chain_of_variables_is_stopped(judge):
    variables = {"v0": "true"} | {f"v{i}": f"variables.v{i - 1}" for i in range(1, 200)}
    assert errors_of(
        judge(validating("variables.v99", "variables.v199", variables=variables), [config_map(metadata=LABELLED)])
    ) == [[]]
    assert errors_of(judge(validating("variables.v199", variables=variables), [config_map(metadata=LABELLED)])) == [
        ["policy-failed"]
    ]


def webhooks(kind, *each):
    common = {
        "clientConfig": {"service": {"namespace": "a", "name": "b"}},
        "sideEffects": "None",
        "admissionReviewVersions": ["v1"],
        "rules": [rule()],
    }
    return manifest(
        f"{REGISTRATION}/v1",
        f"{kind}WebhookConfiguration",
        webhooks=[common | {"name": f"{name}.example.com"} | members for name, members in each],
    )


def condition(expression):
    return {"matchConditions": [{"name": "a", "expression": expression}]}


@pytest.mark.parametrize("kind", ["Mutating", "Validating"])
def test_webhooks_that_would_be_called_are_named(judge, kind):
    configuration = webhooks(
        kind,
        ("always", {}),
        ("secrets", {"rules": [rule("secrets")]}),
        ("labelled", {"objectSelector": {"matchLabels": {"a": "b"}}}),
        ("system", by_name("In", "kube-system")),
        ("named", condition("object.metadata.name == 'it'")),
        ("unnamed", condition("object.metadata.name != 'it'")),
        ("lenient", condition("object.absent == 1") | {"failurePolicy": "Ignore"}),
    )
    result, own = judge([configuration], [config_map(), webhooks(kind) | {"metadata": {"name": "other"}}])
    assert result["valid"]
    assert [(each["rule"], each["stage"], each["message"].split('"')[1]) for each in result["warnings"]] == [
        ("webhook-not-called", f"{kind}AdmissionWebhook", f"{name}.example.com") for name in ("always", "named")
    ]
    assert not own["warnings"]


def test_a_webhooks_failing_condition_refuses(judge):
    assert errors_of(judge([webhooks("Validating", ("a", condition("object.absent == 1")))], [config_map()])) == [
        ["webhook-condition-failed"]
    ]


@pytest.mark.parametrize(
    ("name", "errors"), [("view", ["rbac-denied"]), ("edit", []), ("admin", []), ("system:unheard-of", [])]
)
def test_default_roles_are_aggregated(judge, name, errors):
    assert errors_of(judge([*NO_BINDINGS, role_binding(name, "ClusterRole")], [deployment()], "--as", OWN)) == [errors]


def test_a_cluster_role_adds_to_a_default_one(judge):
    part = role(
        grant("create", "configmaps"), kind="ClusterRole", metadata={"labels": {f"{RBAC}/aggregate-to-view": "true"}}
    )
    assert errors_of(judge([*NO_BINDINGS, part, role_binding("view", "ClusterRole")], [config_map()], "--as", OWN)) == [
        []
    ]


def test_rights_are_not_denied_without_the_bindings(judge):
    assert errors_of(judge([role()], [config_map(), role(grant("*", "*"), name="other")], "--as", OWN)) == [[], []]


def test_a_binding_counts_for_the_roles_after_it(judge):
    cluster = NO_BINDINGS + holds_everywhere(
        grant("create", "roles rolebindings", RBAC), grant("bind", "clusterroles", RBAC, "view")
    )
    before, after = (role(grant("get", "pods"), name=name) for name in ("before", "after"))
    assert errors_of(judge(cluster, [before, role_binding("view", "ClusterRole"), after], "--as", OWN)) == [
        ["rbac-escalation rules[0]"],
        [],
        [],
    ]


def test_two_bindings_do_not_allow_each_other(judge):
    bindings = [role_binding("cluster-admin", "ClusterRole", name) for name in "ab"]
    first, _ = errors_of(judge(NO_BINDINGS, bindings, "--as", OWN))
    assert first == ["rbac-denied", "rbac-escalation roleRef.name"]


def test_kubectl_apply_must_read_first(judge):
    cluster = NO_BINDINGS + holds_everywhere(grant("create", "configmaps"))
    [result] = judge(cluster, [config_map()], "--as", OWN, "--method", "apply")
    assert [error["message"].count('verbs: ["get"]') for error in result["errors"]] == [1]


def test_a_large_product_of_rights_is_checked_quickly(judge):
    names = " ".join(f"n{i}" for i in range(3000))
    cluster = NO_BINDINGS + holds_everywhere(grant("get create", "*", "*"), grant("list", "*", "*"))
    assert errors_of(judge(cluster, [role(grant("get list", names, names, names))], "--as", OWN)) == [[]]


def test_groups_with_no_user_are_said_to_have_no_effect():
    done = run_command("validate", "--as-group", "developers", "-", stdin=json.dumps(config_map()))
    assert done.returncode == 0
    assert "--as-group needs --as" in done.stderr
