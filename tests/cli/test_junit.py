"""GitLab shows only one of the test cases that share a suite, a class and a name."""

import json
from xml.etree import ElementTree

import pytest

VALID = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"generateName": "run-"}}
INVALID = VALID | {"data": {"not a key": ""}}
COMMANDS = [("validate", "--output", "junit"), ("kubeconform", "-output", "junit")]


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
@pytest.mark.parametrize(
    "text",
    [
        "\n---\n".join(map(json.dumps, [VALID, INVALID, VALID, VALID])),
        json.dumps({"apiVersion": "v1", "kind": "List", "items": [VALID, INVALID, VALID, VALID]}),
    ],
    ids=["documents", "one line"],
)
def test_objects_with_one_name_are_different_cases(kubelith, write, command, text):
    write({"a.yaml": text})
    cases = ElementTree.fromstring(kubelith(*command, "a.yaml").stdout).findall("testsuite/testcase")
    assert [case.find("failure") is not None for case in cases] == [False, True, False, False]
    assert len({(case.get("classname"), case.get("name")) for case in cases}) == 4


def test_a_name_that_is_not_shared_stays_plain(kubelith, write):
    named = json.dumps(VALID | {"metadata": {"name": "a"}})
    write({"a.yaml": f"{named}\n---\n{named}", "b.yaml": named})
    cases = ElementTree.fromstring(kubelith(*COMMANDS[0], ".").stdout).iter("testcase")
    assert [case.get("name") for case in cases] == ["ConfigMap a", "ConfigMap a (line 3)", "ConfigMap a"]
