"""The language server through a real client."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.mark.skipif(not shutil.which("nvim"), reason="Neovim is not installed")
def test_a_session(binary, tmp_path):
    [setup] = re.findall(r"```lua\n(.*?)```", (HERE.parents[1] / "docs/editors.md").read_text(), re.DOTALL)
    (tmp_path / "setup.lua").write_text(setup)
    shutil.copy(HERE / "six-faults.yaml", tmp_path)
    folders = {f"XDG_{name}_HOME": str(tmp_path / "neovim") for name in ("CACHE", "CONFIG", "DATA", "STATE")}
    environment = os.environ | folders | {"PATH": f"{binary.parent}{os.pathsep}{os.environ['PATH']}"}
    command = ["nvim", "--clean", "--headless", "-l", HERE / "session.lua"]
    done = subprocess.run(
        command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=300, check=False
    )
    assert done.returncode == 0, done.stderr
    seen = json.loads(done.stdout)
    assert seen["fixed"] == "serviceAccountName: shop"
    assert "spec.template.spec.serviceAccountName" in seen["hover"]
    assert "paused" in seen["completions"]
    assert {"Shop_0", "128Mi", "confg", "99999"} < set(seen["marked"])
