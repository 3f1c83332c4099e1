"""kubelith's answers, from one process for many cases."""

from __future__ import annotations

import json
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from .answers import Answer, Case
from .trees import Object, encode, text_at


class CommandError(Exception):
    """The command refuses its arguments."""


def _write(path: Path, objects: Iterable[Object]) -> str:
    path.write_text("".join(encode(obj) + "\n" for obj in objects), encoding="utf-8")
    return path.name


def _answer(result: Object | str) -> Answer:
    if isinstance(result, str):
        return Answer(unusable=result)
    errors = {(e["field"], e["reason"]): f"{e['message']} [{e['rule']}]" for e in result["errors"]}
    # Advice is what kubelith says and the server does not.
    shared = [w for w in result["warnings"] if not w["rule"].startswith("advice-")]
    warnings = [f"{w['field']}: [{w['rule']}] {w['message']}" for w in shared]
    return Answer(result["valid"], errors, warnings)


@dataclass(frozen=True)
class Command:
    program: Path
    minor: int
    feature_gates: str = ""

    def judge(self, cases: Sequence[Case]) -> list[Answer]:
        """A run of the command knows one state of an object, so there is a run for each that some object has."""
        states: dict[str, list[int]] = defaultdict(list)
        runs: dict[int, list[int]] = defaultdict(list)
        for index, case in enumerate(cases):
            known = states[text_at(case.previous, "metadata", "uid")]
            if id(case.previous) not in known:
                known.append(id(case.previous))
            runs[known.index(id(case.previous))].append(index)
        answers: dict[int, Answer] = {}
        for indexes in runs.values():
            answers.update(zip(indexes, self._judge_together([cases[index] for index in indexes]), strict=True))
        return [answers[index] for index in range(len(cases))]

    def _judge_together(self, cases: Sequence[Case]) -> list[Answer]:
        answers = [_answer(result) for result in self._results("validate", cases)]
        accepted = [index for index, answer in enumerate(answers) if answer.valid]
        for index, result in zip(accepted, self._results("dry-run", [cases[i] for i in accepted]), strict=True):
            if isinstance(result, str):
                answers[index].unusable = result
            else:
                answers[index].object = result
        return answers

    def _results(self, verb: str, cases: Sequence[Case]) -> list[Object | str]:
        """For each case its line of output or, found by halving the batch, how it broke the command."""
        if not cases:
            return []
        try:
            done = self._run(verb, cases)
            if done.returncode == 2:
                raise CommandError(done.stderr.decode(errors="replace").strip())
            lines = done.stdout.splitlines()
            if done.returncode in (0, 1) and len(lines) == len(cases):
                return [json.loads(line) for line in lines]
            complaint = done.stderr.decode(errors="replace")[:200].partition("\n")[0]
            failure = f"{verb} ended with status {done.returncode} and {len(lines)} lines. {complaint}"
        except (subprocess.TimeoutExpired, ValueError) as error:
            failure = f"{verb}: {type(error).__name__}"
        if len(cases) == 1:
            return [failure.strip()]
        half = len(cases) // 2
        return self._results(verb, cases[:half]) + self._results(verb, cases[half:])

    def _run(self, verb: str, cases: Sequence[Case]) -> subprocess.CompletedProcess[bytes]:
        with tempfile.TemporaryDirectory() as folder:
            command = [str(self.program), verb, "--kubernetes-version", f"1.{self.minor}", "--output", "jsonl"]
            if self.feature_gates:
                command += ["--feature-gates", self.feature_gates]
            if cases[0].subresource:
                command += ["--subresource", cases[0].subresource]
            if crds := {id(case.resource.crd): case.resource.crd for case in cases if case.resource.crd}:
                command += ["--schema", _write(Path(folder, "crds.json"), crds.values())]
            if stored := {id(case.previous): case.previous for case in cases if case.previous}:
                command += ["--previous", _write(Path(folder, "stored.json"), stored.values())]
            command.append(_write(Path(folder, "objects.json"), (case.object for case in cases)))
            timeout = 20 + len(cases) / 10
            return subprocess.run(command, cwd=folder, input=b"", capture_output=True, timeout=timeout, check=False)
