"""What a cluster would decide."""

from __future__ import annotations

from typing import Any

from kubelith import _native
from kubelith._input import Object, describe
from kubelith._report import report_of_rows
from kubelith._validation import Validator


class Cluster:
    """The nodes, pods, workloads and budgets that decisions are made from. It is immutable.

    Each of `objects` is anything that Validator.validate() takes, a list or a stream too. An invalid object is left
    out, and `report` says why. The answers are dicts and lists with the keys of the command's JSON output.
    """

    def __init__(self, *objects: Object, validator: Validator | None = None) -> None:
        self._core = _native.Cluster((validator or Validator())._core, [describe(obj) for obj in objects])
        self.report = report_of_rows(*self._core.findings())

    def place(self) -> list[dict[str, Any]]:
        """For each pod or workload and each node, whether it may run there. Raises ValueError if either is missing."""
        return self._core.place()

    def drain(self, node: str | None = None) -> dict[str, Any]:
        """Which pods of `node`, or of every node, their disruption budgets let go."""
        return self._core.drain(node or "")
