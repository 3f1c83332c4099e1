"""The real OpenTofu, set up so that it knows one provider and no registry."""

import json
import os
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
VERSION = "1.11.5"


def find() -> Path | None:
    """Takes `tofu` from the PATH, or else installs it from conda-forge on first use."""
    if installed := shutil.which("tofu"):
        return Path(installed)
    prefix = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "opentofu" / VERSION
    if not (prefix / "bin/tofu").exists():
        if shutil.which("micromamba") is None:
            return None
        command = ["micromamba", "create", "-y", "-q", "-p", str(prefix), "-c", "conda-forge", f"opentofu={VERSION}"]
        subprocess.run(command, check=True)
    return prefix / "bin/tofu"


def build_provider(folder: Path) -> Path:
    provider = folder / "terraform-provider-kubelith"
    subprocess.run([ROOT / "bindings/terraform/build.sh", provider], check=True)
    return provider


@dataclass
class Workspace:
    """A folder with a configuration. It needs no `tofu init`."""

    tofu: Path
    provider: Path
    folder: Path
    environment: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        settings = self.folder / "tofurc"
        override = f'"kubelith/kubelith" = {json.dumps(str(self.provider.parent))}'
        settings.write_text(f"provider_installation {{\n  dev_overrides {{\n    {override}\n  }}\n}}\n")
        self.environment = {"TF_CLI_CONFIG_FILE": str(settings), "KUBELITH_SCHEMAS": ""} | self.environment

    def run(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        environment = os.environ | self.environment
        return subprocess.run(
            [self.tofu, *arguments], cwd=self.folder, env=environment, capture_output=True, encoding="utf-8"
        )

    def diagnostics(self, *arguments: str, severity: str = "error") -> list[dict[str, Any]]:
        done = self.run(*arguments, "-json", "-consolidate-warnings=false")
        found = [event["diagnostic"] for event in map(json.loads, done.stdout.splitlines()) if "diagnostic" in event]
        assert (done.returncode != 0) == any(one["severity"] == "error" for one in found), done.stderr
        return [one for one in found if one["severity"] == severity and "development overrides" not in one["summary"]]

    def outputs(self) -> dict[str, Any]:
        """Applies the configuration."""
        errors = self.diagnostics("apply", "-auto-approve")
        assert not errors, [(error.get("address"), error["summary"], error["detail"]) for error in errors[:10]]
        state = json.loads((self.folder / "terraform.tfstate").read_text(encoding="utf-8"))
        return {name: output["value"] for name, output in state["outputs"].items()}
