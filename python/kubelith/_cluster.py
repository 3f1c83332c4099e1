"""What a cluster would decide."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from kubelith import _native
from kubelith._input import Object, describe
from kubelith._report import report_of_rows
from kubelith._validation import Validator


class Cluster:
    """The nodes, pods, budgets, devices and claims that decisions are made from. It is immutable.

    Each of `objects` is anything that Validator.validate() takes, a list or a stream too. An invalid object is left
    out, and `report` says why. The answers are dicts and lists with the keys of the command's JSON output. The
    validator's `cluster`, `admission` and `namespace` count here too.
    """

    def __init__(self, *objects: Object, validator: Validator | None = None) -> None:
        self._core = _native.Cluster((validator or Validator())._run, [describe(obj) for obj in objects])
        self.report = report_of_rows(*self._core.findings())

    def place(self) -> list[dict[str, Any]]:
        """For each pod or workload and each node, whether it may run there. Raises ValueError if either is missing."""
        answer = self._core.place()
        return [row | {"notChecked": list(answer["notChecked"])} for row in answer["placements"]]

    def drain(self, node: str | None = None) -> dict[str, Any]:
        """Which pods of `node`, or of every node, their disruption budgets let go."""
        return self._core.drain(node or "")

    def allocate(self, node: str, claims: Iterable[str] = (), *, max_steps: int | None = None) -> dict[str, Any]:
        """Which devices of `node` the scheduler would give to `claims`, or else to all that are not allocated yet.

        A claim is NAME or NAMESPACE/NAME. A search of over `max_steps` steps ends with the outcome "error".
        Raises ValueError for a node or claim that the cluster does not have.
        """
        if isinstance(claims, str):
            raise TypeError("`claims` is a list; put the one claim in brackets")
        if max_steps is not None and not 0 < max_steps < 2**64:
            raise ValueError(f"`max_steps` must be positive and fit in 64 bits, and {max_steps} does not")
        return self._core.allocate(node, tuple(claims), max_steps or 0)
