"""Compares kubelith with a live API server that runs its default admission plugins, on random clusters.

Exit status: 0 they agree, 1 they differ.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from tests.admission import requests, rollouts
from tests.admission.chance import Chance
from tests.admission.live import Live, admitting_plane


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.admission", description=__doc__)
    parser.add_argument("mode", choices=["requests", "rollouts"], help="dry runs, or workloads under real controllers")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cases", type=int, default=1000)
    parser.add_argument("--show", type=int, default=10, metavar="N", help="how many disagreements to print")
    arguments = parser.parse_args()
    campaign = requests.campaign if arguments.mode == "requests" else rollouts.campaign
    # The exports stay, so that a disagreement can be run again.
    exports = Path(tempfile.mkdtemp(prefix="admission-"))
    with admitting_plane(with_controllers=arguments.mode == "rollouts") as folder:
        answers, differences = campaign(Live(folder), Chance(arguments.seed), arguments.cases, exports)
    for difference in differences[: arguments.show]:
        print(difference, end="\n\n")
    print(", ".join(f"{answer} {count}" for answer, count in answers.most_common()))
    print(f"{len(differences)} disagreements in {answers.total()} cases")
    return bool(differences)


if __name__ == "__main__":
    sys.exit(main())
