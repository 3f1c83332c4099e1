"""Each case gets the same answer from a live API server and from the command."""

import json

import pytest

from tests.policies import mutating_cases, rbac_cases, validating_cases
from tests.policies.harness import NOTHING_ELSE, prepare, run_command
from tests.policies.objects import OWN, RBAC, grant, holds_everywhere, role, role_binding

CASES = validating_cases.CASES + mutating_cases.CASES + rbac_cases.CASES


@pytest.fixture(scope="module")
def trials(live, request):
    chosen = {
        item.callspec.params["name"]
        for item in request.session.items
        if getattr(item, "originalname", "") == "test_the_server_agrees"
    }
    return prepare(live, [case for case in CASES if case.name in chosen])


@pytest.mark.parametrize("name", [case.name for case in CASES])
def test_the_server_agrees(trials, name, tmp_path):
    trials[name].check(tmp_path)


@pytest.mark.parametrize(
    "name",
    ["view", "edit", "admin", "system:auth-delegator", "system:basic-user", "system:discovery", "system:monitoring"],
)
def test_a_default_role_is_the_servers(live, name, tmp_path):
    """Each holds all that the other grants. The server has no controller to aggregate roles, so this does it."""
    live.reconnect()
    parts = {"view": ["view"], "edit": ["view", "edit"], "admin": ["view", "edit", "admin"]}
    names = [f"system:aggregate-to-{part}" for part in parts.get(name, [])] or [name]
    rules = [rule for each in names for rule in live.send("GET", f"/apis/{RBAC}/v1/clusterroles/{each}").body["rules"]]
    writes = grant("create", "clusterroles clusterrolebindings", RBAC)
    ours = role_binding(name, "ClusterRole", kind="ClusterRoleBinding")
    for cluster, sent in [
        ([ours, *holds_everywhere(writes)], role(*rules, kind="ClusterRole")),
        (holds_everywhere(writes, *rules), ours),
    ]:
        (tmp_path / "cluster.jsonl").write_text("".join(json.dumps(obj) + "\n" for obj in cluster + NOTHING_ELSE))
        done = run_command(
            "validate",
            "--cluster",
            tmp_path / "cluster.jsonl",
            "--method",
            "create",
            "--as",
            OWN,
            "-",
            stdin=json.dumps(sent),
        )
        assert done.returncode == 0, done.stdout
