"""An API that no supported release serves can still be read, and is never valid."""

import kubelith

BUDGET = """\
apiVersion: policy/v1alpha1
kind: PodDisruptionBudget
metadata: {name: web}
spec: {minAvailable: 28%, selector: {matchLabels: {app: web}}}
status: {disruptionAllowed: true, currentHealthy: 3, desiredHealthy: 2, expectedPods: 4}
"""


def test_the_first_disruption_budget():
    budget = kubelith.loads(BUDGET)
    assert isinstance(budget, kubelith.models.V1alpha1PodDisruptionBudget)
    assert (budget.spec.min_available, budget.spec.selector.match_labels) == ("28%", {"app": "web"})
    assert kubelith.loads(BUDGET.replace("28%", "2")).spec.min_available == 2
    status = budget.status
    assert status.disruption_allowed is True
    assert (status.current_healthy, status.desired_healthy, status.expected_pods) == (3, 2, 4)
    assert [error.rule for error in kubelith.validate(budget).errors] == ["api-removed"]
