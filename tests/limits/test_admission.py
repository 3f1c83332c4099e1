"""The limit on what admission does for one object, by each way to reach it."""

import re
import subprocess

import pytest

from tests.limits import strains
from tests.limits.strains import Request, Run

TOO_COSTLY = "admission-too-costly"


def created(job):
    """With no copy in an annotation, which a large object has no room for."""
    return job._replace(words=["validate", *job.words[1:], "--method=create"])


# How each is made, a size that real clusters stay far below, and one past the limit.
STRAINS = {
    "bindings times parameters": (lambda count: strains.parameters(count, count), 600, 3000),
    "selectors times parameters": (
        lambda count: strains.parameters(count, count, {"matchLabels": {"a": "b"}}),
        1000,
        3500,
    ),
    "costly calls": (strains.costly_calls, 50, 60),
    "mutations of a long pod": (strains.mutations_of_a_long_pod, 500, 5000),
    "mutations that copy": (strains.mutations_that_copy, 5, 100),
    "webhooks": (strains.webhooks, 500, 5000),
    "granted rules": (strains.granted_rules, 2000, 8000),
    "aggregated roles": (strains.aggregated_roles, 500, 3000),
    "defaults of a limit range": (strains.limit_range_defaults, 50, 5000),
    "bounds of a limit range": (strains.limit_range_bounds, 300, 2000),
    "resources of a quota": (strains.quota_resources, 1000, 6000),
}


@pytest.mark.parametrize("name", STRAINS)
def test_products_are_limited(errors, name):
    make, within, past = STRAINS[name]
    assert errors(created(make(within))) == []
    assert errors(created(make(past))) == [TOO_COSTLY]


@pytest.mark.parametrize(("count", "is_cut_short"), [(1000, False), (20_000, True)])
def test_tolerations_are_compared_before_they_are_checked(errors, count, is_cut_short):
    assert (TOO_COSTLY in errors(created(strains.tolerations(count)))) == is_cut_short


def test_the_edge(results):
    """Each binding costs 3 for each parameter that it looks at, 100 for the call and 4 for the constant.

    The object itself is the last of the parameters.
    """
    most = 50_000_000 // (1000 * 107)
    assert results(strains.parameters(most, 999))[0]["valid"]
    (error,) = results(strains.parameters(most + 1, 999))[0]["errors"]
    assert (error["rule"], error["stage"], "50,000,000" in error["message"]) == (
        TOO_COSTLY,
        "ValidatingAdmissionPolicy",
        True,
    )


def test_each_object_has_the_whole_limit(results):
    job = strains.costly_calls(50)
    others = [job.inputs[0] | {"metadata": {"name": name}} for name in "bc"]
    assert [result["valid"] for result in results(job._replace(inputs=others))] == [True, True]


def test_a_server_answers_as_after_a_timeout(reply):
    job = strains.costly_calls(60)
    assert reply(Request(job.cluster, "POST", strains.MAPS, job.inputs[0])).code == 504


def test_looking_for_the_field_at_fault_refuses_nothing(results):
    """Only the whole list is at fault, so each search tries every item."""
    warning = strains.validating("object.spec.containers[0].args.map(a, a + a).size() < 2", resource="pods")
    sent = strains.pod(args=["a"] * 1000)
    (result,) = results(created(Run([warning, *strains.bindings(400, validationActions=["Warn"])], [sent])))
    assert (result["valid"], len(result["warnings"])) == (True, 400)


@pytest.mark.parametrize("make", [strains.calls, strains.policies_for_each_resource, strains.grants_of_one_role])
def test_sums_are_not_limited(errors, make):
    assert errors(make(2000)) == []


@pytest.mark.parametrize(("count", "last"), [(500, "the binding"), (501, "more checks"), (5000, "more checks")])
def test_number_of_skipped_checks(binary, tmp_path, count, last):
    arguments = [*strains.unknown_policies(count).arguments(tmp_path), "--output=text", "-v"]
    skipped = re.findall("not checked: (.*)", subprocess.check_output([binary, *arguments], text=True))
    assert (len(skipped), skipped[-1].startswith(last)) == (min(count, 501), True)
