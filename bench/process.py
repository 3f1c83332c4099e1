"""What a program takes from its start to its exit."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

Command = Sequence[str | Path]

# A child's peak memory starts at its parent's, so the parent has to be small.
PEAK_OF_CHILD = """
import os, sys
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
print(os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)[2].ru_maxrss)
"""


class Seconds(NamedTuple):
    cpu: float
    wall: float


def _run(command: Command, status: int) -> Seconds:
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    start = time.perf_counter()
    _, ending, usage = os.wait4(os.posix_spawn(command[0], tuple(command), os.environ, file_actions=quiet), 0)
    wall = time.perf_counter() - start
    if os.waitstatus_to_exitcode(ending) != status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(ending), list(command))
    return Seconds(usage.ru_utime + usage.ru_stime, wall)


def best_times(*commands: Command, rounds: int = 7, status: int = 0) -> list[Seconds]:
    """The commands take turns, so that a busy moment does not favour one. Each must exit with `status`."""
    turns = [[_run(command, status) for command in commands] for _ in range(rounds)]
    return [Seconds(min(r.cpu for r in runs), min(r.wall for r in runs)) for runs in zip(*turns, strict=True)]


def peak_megabytes(command: Command) -> float:
    return int(subprocess.check_output([sys.executable, "-I", "-S", "-c", PEAK_OF_CHILD, *command])) / 1024
