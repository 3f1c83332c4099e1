"""RBAC: who may write, and what they may grant."""

from tests.policies.harness import Case
from tests.policies.objects import OWN, RBAC, config_map, grant, holds, holds_everywhere, manifest, role, role_binding

DENIED = ["rbac-denied"]
ESCALATES = ["rbac-escalation rules[0]"]
BINDS_MORE = ["rbac-escalation roleRef.name"]
WRITES_RBAC = grant("create update patch", "roles rolebindings clusterroles clusterrolebindings", RBAC)
READS_PODS = grant("get list", "pods")
ONE_POD = grant("get", "pods", names="a")
ACCOUNT = f"system:serviceaccount:{OWN}:ci"
GATHERS = {"aggregationRule": {"clusterRoleSelectors": [{"matchLabels": {"part-of": OWN}}]}}


def case(name, cluster, sent, errors=(), **members):
    return Case(name, cluster, sent, list(errors), **{"user": OWN, **members})


def group(name):
    return {"apiGroup": RBAC, "kind": "Group", "name": name}


ACCESS = [
    case(
        "no-rights", [], config_map(), DENIED, message='{apiGroups: [""], resources: ["configmaps"], verbs: ["create"]}'
    ),
    case("create", holds(grant("create", "configmaps")), config_map()),
    case("wildcards", holds(grant("*", "*", "*")), config_map()),
    case("other-group", holds(grant("create", "configmaps", "apps")), config_map(), DENIED),
    case("subresources-only", holds(grant("create", "configmaps/*")), config_map(), DENIED),
    case("create-has-no-name", holds(grant("create", "configmaps", names="it")), config_map(), DENIED),
    case("update-by-name", holds(grant("update", "configmaps", names="it")), config_map(a="1"), previous=config_map()),
    case(
        "update-of-another",
        holds(grant("update", "configmaps", names="other")),
        config_map(a="1"),
        DENIED,
        previous=config_map(),
    ),
    case(
        "apply-patches", holds(grant("patch", "configmaps")), config_map(a="1"), previous=config_map(), server_side=True
    ),
    case("apply-creates-too", holds(grant("patch", "configmaps")), config_map(), DENIED, server_side=True),
    case(
        "apply-creates-by-name", holds(grant("patch create", "configmaps", names="it")), config_map(), server_side=True
    ),
    case("everywhere", holds_everywhere(grant("create", "configmaps")), config_map()),
    case("other-namespace", holds(grant("create", "configmaps")), config_map(OWN, {"namespace": "default"}), DENIED),
    case("cluster-wide-kind", holds(grant("create", "namespaces")), manifest("v1", "Namespace", f"{OWN}-new"), DENIED),
    case("dangling-binding", [role_binding("absent")], config_map(), DENIED),
    case("by-group", holds(grant("create", "configmaps"), subject=group("team")), config_map(), groups=("team",)),
    case("as-authenticated", holds(grant("create", "configmaps"), subject=group("system:authenticated")), config_map()),
    case("as-master", [], config_map(), groups=("system:masters",)),
    case(
        "account",
        holds(grant("create", "configmaps"), subject={"kind": "ServiceAccount", "name": "ci"}),
        config_map(),
        user=ACCOUNT,
    ),
    case(
        "account-group",
        holds(grant("create", "configmaps"), subject=group(f"system:serviceaccounts:{OWN}")),
        config_map(),
        user=ACCOUNT,
    ),
    case(
        "account-with-own-groups",
        holds(grant("create", "configmaps"), subject=group("system:serviceaccounts")),
        config_map(),
        DENIED,
        user=ACCOUNT,
        groups=("team",),
    ),
    case("default-role", [role_binding("cluster-admin", "ClusterRole")], config_map()),
]

GRANTS = [
    case(f"grants-{name}", holds(WRITES_RBAC, *held), role(wanted), [] if is_held else ESCALATES)
    for name, held, wanted, is_held in [
        ("less", [READS_PODS], grant("get", "pods"), True),
        ("more", [READS_PODS], grant("get watch", "pods"), False),
        ("from-two-rules", [grant("get", "pods secrets"), grant("list", "*")], grant("get list", "pods secrets"), True),
        ("a-wildcard", [READS_PODS], grant("*", "pods"), False),
        ("one-name", [READS_PODS], grant("get", "pods", names="a"), True),
        ("every-name", [grant("get", "pods", names="a")], grant("get", "pods"), False),
        ("a-subresource", [READS_PODS], grant("get", "pods/log"), False),
        ("any-scale", [grant("get", "*/scale")], grant("get", "replicationcontrollers/scale"), True),
        ("what-all-hold", [], grant("create", "selfsubjectreviews", "authentication.k8s.io"), True),
        ("with-escalate", [grant("escalate", "roles", RBAC)], READS_PODS, True),
        ("with-escalate-by-name", [grant("escalate", "roles", RBAC, "it")], READS_PODS, False),
    ]
] + [
    case(
        "updates-with-escalate-by-name",
        holds(WRITES_RBAC, grant("escalate", "roles", RBAC, "it")),
        role(READS_PODS),
        previous=role(),
    ),
    case("changes-nothing", holds(WRITES_RBAC), role(READS_PODS), previous=role(READS_PODS)),
    case(
        "changes-a-finalizer",
        holds(WRITES_RBAC),
        role(READS_PODS, metadata={"finalizers": ["a.example/b"]}),
        previous=role(READS_PODS),
    ),
    case(
        "changes-a-label",
        holds(WRITES_RBAC),
        role(READS_PODS, metadata={"labels": {"a": "b"}}),
        ESCALATES,
        previous=role(READS_PODS),
    ),
    case("applies-the-same", holds(WRITES_RBAC), role(ONE_POD), previous=role(ONE_POD), server_side=True),
    case(
        "cluster-role-from-a-namespace",
        holds_everywhere(WRITES_RBAC) + holds(READS_PODS),
        role(READS_PODS, name=OWN, kind="ClusterRole"),
        ESCALATES,
    ),
    case(
        "paths-below-a-prefix",
        holds_everywhere(WRITES_RBAC),
        role(grant("get", urls="/apis/a /api/*"), name=OWN, kind="ClusterRole"),
    ),
    case(
        "other-paths",
        holds_everywhere(WRITES_RBAC),
        role(grant("get", urls="/metrics"), name=OWN, kind="ClusterRole"),
        ESCALATES,
    ),
    case(
        "aggregates", holds_everywhere(grant("*", "clusterroles", RBAC)), role(name=OWN, kind="ClusterRole", **GATHERS)
    ),
    case(
        "aggregates-without-escalate",
        holds_everywhere(WRITES_RBAC),
        role(name=OWN, kind="ClusterRole", **GATHERS),
        ["rbac-escalation aggregationRule"],
    ),
]

READER = role(READS_PODS, name="reader")
BINDINGS = [
    case("binds-what-is-held", [READER, *holds(WRITES_RBAC, READS_PODS)], role_binding("reader")),
    case("binds-more", [READER, *holds(WRITES_RBAC)], role_binding("reader"), BINDS_MORE, message='verbs: ["list"]'),
    case(
        "binds-with-bind", [READER, *holds(WRITES_RBAC, grant("bind", "roles", RBAC, "reader"))], role_binding("reader")
    ),
    case(
        "binds-with-bind-of-another-kind",
        [READER, *holds(WRITES_RBAC, grant("bind", "clusterroles", RBAC))],
        role_binding("reader"),
        BINDS_MORE,
    ),
    case("binds-itself-to-everything", holds(WRITES_RBAC), role_binding("cluster-admin", "ClusterRole"), BINDS_MORE),
    case("binds-itself-with-no-rights", [], role_binding("cluster-admin", "ClusterRole"), DENIED + BINDS_MORE),
    case("binds-nothing", holds(WRITES_RBAC), role_binding("absent"), ["rbac-role-missing roleRef.name"]),
    case("binds-nothing-with-bind", holds(WRITES_RBAC, grant("bind", "roles", RBAC)), role_binding("absent")),
    case(
        "binds-everywhere",
        holds_everywhere(WRITES_RBAC),
        role_binding("system:auth-delegator", "ClusterRole", OWN, "ClusterRoleBinding"),
        BINDS_MORE,
    ),
]

CASES = ACCESS + GRANTS + BINDINGS
