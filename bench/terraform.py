"""`tofu plan` of one data source, against a plan with no provider at all."""

import resource
import tempfile
import time
from pathlib import Path

from tests.terraform import tofu

EXAMPLES = tofu.ROOT / "examples/terraform"
ROUNDS = 5


def best_plan(workspace: tofu.Workspace) -> tuple[float, float]:
    """In seconds: on the clock, and of CPU with the provider's."""
    rounds = []
    for _ in range(ROUNDS):
        start, used = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        workspace.run("plan").check_returncode()
        rounds.append((time.perf_counter() - start, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used))
    return min(rounds)


def main(crds: Path) -> None:
    program = tofu.find()
    if program is None:
        print("skipped: this needs tofu, or micromamba to install it")
        return
    deployment, driver = ((EXAMPLES / name / "main.tf").read_text() for name in ("web", "beegfs"))
    plans = [("no provider", 'output "a" { value = 1 }', ""), ("a Deployment, built-in kinds", deployment, "")]
    if crds.is_dir():
        plans.append((f"a BeegfsDriver, with {len(list(crds.iterdir()))} CRDs", driver, str(crds)))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        provider = tofu.build_provider(folder)
        baseline = 0.0
        for name, configuration, schemas in plans:
            (folder / "main.tf").write_text(configuration)
            seconds, cpu = best_plan(tofu.Workspace(program, provider, folder, {"KUBELITH_SCHEMAS": schemas}))
            baseline = baseline or seconds
            print(f"  {name:32} {seconds:5.2f} s, {cpu:5.2f} s of CPU, {seconds / baseline:4.1f}x")
