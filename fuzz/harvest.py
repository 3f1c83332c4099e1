"""A pytest plugin that keeps what the tests give the command and the server, as inputs of the fuzz targets.

`pytest -p fuzz.harvest` adds them to build/corpus.
"""

import os
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pytest

from fuzz import repository_seeds, request_seeds
from fuzz.seeds import keep
from tests.sequences.client import Client
from tests.sequences.requests import Request

CORPUS = Path(__file__).resolve().parents[1] / "build/corpus"
LARGEST = 1 << 16
SETTINGS_OF_COMMANDS = {
    "validate": ["keep=source-lines"],
    "dry-run": ["keep=stored,source-lines"],
    "diff": ["keep=changes,source-lines", "method=apply"],
}
LONG_NAMES = {"-k": "kubernetes-version", "-n": "namespace", "-o": "output", "-j": "jobs"}
SWITCHES = {"force-conflicts", "admission", "skip-non-manifests", "render", "allow-downloads", "references", "prune"}
SWITCHES |= {"warnings-as-errors", "all-faults", "no-ignore-comments"}
ONLY_OF_THE_COMMAND = {"output", "color", "config"}


def settings_in(words: Sequence[str]) -> Iterator[str]:
    rest = iter(words)
    for word in rest:
        name, equals, value = LONG_NAMES.get(word, word).removeprefix("--").partition("=")
        if word == "-" or not word.startswith("-"):
            yield f"input={word}"
        elif name in SWITCHES:
            yield f"{name}=true"
        elif name not in {"-q", "-v", "quiet", "verbose", "no-config"}:
            value = value if equals else next(rest, "")
            if name not in ONLY_OF_THE_COMMAND:
                yield f"{name}={value}"


def files_under(folder: Path) -> dict[str, str]:
    """Empty if they are too many for one input."""
    paths = [path for path in sorted(folder.rglob("*")) if path.is_file() and ".git" not in path.parts]
    if sum(path.stat().st_size for path in paths) > LARGEST:
        return {}
    return {str(path.relative_to(folder)): path.read_text(errors="replace") for path in paths}


def keep_rendering(words: Sequence[str], files: dict[str, str]) -> None:
    earlier = words[words.index("--previous") + 1] if "--previous" in words else None
    own = dict(repository_seeds.OUTPUTS)
    if "--allow-downloads" in words:
        own |= {"allow-downloads": "", "curl": repository_seeds.OUTPUTS["helm"], "git": ""}
    for path, text in files.items():
        top, _, rest = path.partition("/")
        if top in {"repo", earlier}:
            own[rest if top == "repo" else f".previous/{rest}"] = text
    keep(CORPUS, "rendering", repository_seeds.joined(own))


def keep_command(command: str, words: Sequence[str], stdin: str, folder: Path) -> None:
    if command in {"place", "drain", "allocate"}:
        keep(CORPUS, "decisions", stdin)
    elif "--render" in words:
        keep_rendering(words, files_under(folder))
    elif command in SETTINGS_OF_COMMANDS:
        # Some tests make a temporary folder of their own.
        named = [Path(word).parent for word in words if word.startswith(tempfile.gettempdir())]
        folder = named[0] if named and not named[0].is_relative_to(folder) else folder
        settings = "\n".join([*SETTINGS_OF_COMMANDS[command], *settings_in(words)]).replace(f"{folder}/", "")
        keep(CORPUS, "runs", repository_seeds.joined({"settings": settings} | files_under(folder) | {"-": stdin}))


@pytest.fixture(autouse=True)
def harvest(monkeypatch: pytest.MonkeyPatch, tmp_path: Path) -> Iterator[None]:
    run, send, watch = subprocess.run, Client.send, Client.watch
    requests: list[Request] = []

    def run_and_keep(command: Any, **options: Any) -> Any:
        words = [] if isinstance(command, str) else [str(word) for word in command]
        stdin = options.get("input") or ""
        if len(words) > 1 and Path(words[0]).name == "kubelith" and len(stdin) <= LARGEST:
            keep_command(words[1], words[2:], os.fsdecode(stdin), tmp_path)
        return run(command, **options)

    def send_and_note(self: Client, method: str, path: str, body: Any = None, headers: Mapping[str, str] = {}) -> Any:
        requests.append(Request(method, path, {}, body, dict(headers)))
        return send(self, method, path, body, headers)

    def watch_and_note(self: Client, path: str) -> Any:
        requests.append(Request("GET", path))
        return watch(self, path)

    monkeypatch.setattr(subprocess, "run", run_and_keep)
    monkeypatch.setattr(Client, "send", send_and_note)
    monkeypatch.setattr(Client, "watch", watch_and_note)
    yield
    if requests and len(text := request_seeds.spelt(requests)) <= LARGEST:
        keep(CORPUS, "requests", text)
