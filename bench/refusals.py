"""What it costs the command to refuse input that is past a limit."""

import os
import tempfile
from pathlib import Path

from bench.process import best_times, peak_megabytes

JSON_HEAD = '{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a"},"a":'
YAML_HEAD = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\na: "


def texts() -> dict[str, str]:
    values = f"[{'0,' * 16_000_000}0]"
    more_values = f"[{'0,' * 250_000_000}0]"
    nested = "[" * 1_000_000 + "]" * 1_000_000
    aliases = "".join(f"\nl{i + 1}: &l{i + 1} [{f'*l{i}, ' * 9}]" for i in range(30))
    return {
        "16,000,000 values in JSON": f"{JSON_HEAD}{values}}}",
        "16,000,000 values in YAML": YAML_HEAD + values,
        "250,000,000 values in JSON": f"{JSON_HEAD}{more_values}}}",
        "250,000,000 values in YAML": YAML_HEAD + more_values,
        "1,000,000 levels of JSON": f"{JSON_HEAD}{nested}}}",
        "1,000,000 levels of YAML": YAML_HEAD + nested,
        "an alias bomb": f"{YAML_HEAD}&l0 lol{aliases}",
    }


def show(subject: str, kubelith: Path, path: Path) -> None:
    command: list[str | Path] = [kubelith, "validate", path]
    (taken,) = best_times(command, rounds=2, status=1)
    print(f"  {subject:32} {taken.cpu:6.2f} s of CPU {peak_megabytes(command):6.0f} MB", flush=True)


def main(kubelith: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "input")
        for subject, text in texts().items():
            path.write_text(text)
            show(subject, kubelith, path)
        path.write_text(YAML_HEAD)
        os.truncate(path, 2**31 + 1)
        show("a document of over 2 GiB", kubelith, path)
    show("an endless document", kubelith, Path("/dev/zero"))
