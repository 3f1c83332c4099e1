"""Pod Security against k8s.io/pod-security-admission: its own fixtures, and random pods."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest

from tests.admission.chance import Chance
from tests.admission.objects import ENFORCE, ask, lines, make
from tests.bindings.tools import need, run

ORACLE = Path(__file__).parent / "standards"
RELEASE = 37
VERSIONS = [*map(str, range(RELEASE + 2)), "latest"]
NAMESPACES = {
    f"{level}-{minor}": {ENFORCE: level, f"{ENFORCE}-version": minor if minor == "latest" else f"v1.{minor}"}
    for level in ("baseline", "restricted")
    for minor in VERSIONS
}
# Our rule for each of the library's checks, by a word of its reason.
RULES = {
    "host namespaces": "host-namespace",
    "hostPort": "host-port",
    "probe": "probe-host",
    "volume": "volume",
    "privileged|hostProcess": "privileged",
    "capabilities": "capability",
    "Escalation": "escalation",
    "runAs": "root",
    "seccomp": "seccomp",
    "AppArmor": "app-armor",
    "seLinux": "se-linux",
    "procMount": "proc-mount",
    "sysctls": "sysctl",
}


@pytest.fixture
def violations(tmp_path):
    """The Pod Security rules that each pod breaks."""
    need("go")
    cluster = tmp_path / "cluster.jsonl"
    cluster.write_text(lines(make("Namespace", name, {"labels": labels}) for name, labels in NAMESPACES.items()))

    def judge(pods):
        results = ask("validate", pods, "--cluster", cluster, "--method", "create", release=f"1.{RELEASE}")
        return [{error["rule"] for error in result["errors"] if error["stage"] == "PodSecurity"} for result in results]

    return judge


def test_the_fixtures_of_every_level_and_version(violations):
    module = json.loads(run("go", "mod", "download", "-json", "k8s.io/pod-security-admission", cwd=ORACLE))
    files = sorted(Path(module["Dir"], "test/testdata").glob("*/v1.*/*/*.yaml"))
    assert len(files) > 3000

    def in_its_namespace(path):
        level, version = path.parts[-4:-2]
        return path.read_text().replace("\nmetadata:\n", f"\nmetadata:\n  namespace: {level}-{version[3:]}\n", 1)

    found = violations("---\n".join(map(in_its_namespace, files)))
    assert [path for path, rules in zip(files, found, strict=True) if bool(rules) != (path.parent.name == "fail")] == []


def test_random_pods(violations):
    chance = Chance(17)
    written = [chance.pod(chance.choice([0.01, 0.03]), names_state=False) for _ in range(4000)]
    for number, obj in enumerate(written):
        obj["metadata"] |= {"name": f"pod-{number}", "namespace": chance.choice(list(NAMESPACES))}
    # The library is given what the plugin sees: a valid pod with its defaults.
    pods = [obj for obj in ask("dry-run", written, "--admission", release=f"1.{RELEASE}") if "spec" in obj]
    assert len(pods) > 3000

    answers = map(json.loads, run("go", "run", ".", cwd=ORACLE, input=lines(pods)).splitlines())
    expected = [
        {f"pod-security-{next(rule for sign, rule in RULES.items() if re.search(sign, reason))}" for reason in failed}
        for failed in answers
    ]
    assert [
        (obj, ours, theirs)
        for obj, ours, theirs in zip(pods, violations(pods), expected, strict=True)
        if ours != theirs
    ] == []
    assert len(Counter(rule for rules in expected for rule in rules)) == len(RULES)
