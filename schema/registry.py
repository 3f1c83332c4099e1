"""The registry of rules: each id is declared once, in a `.rules` file beside the code that uses it.

A line is the id, what the rule checks and how to fix it, with tabs between. A fourth column, `local`, marks a rule
that looks at one value alone.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

_FOLDERS = ("core", "capi", "cli")
_LINE = re.compile(r"([a-z0-9]+(?:-[a-z0-9]+)*)\t([^\t]+)\t([^\t]+)(\tlocal)?")
_USE = re.compile(r'"([a-z0-9-]+)"_rule|ReadError\(\s*"([a-z0-9-]+)"')
_WORD = re.compile(r'"([a-z0-9-]+)"')
# These are below the type of rules, or outside the core, and so name theirs in plain strings.
_FOLDERS_OF_PLAIN_IDS = ("core/codec/", "cli/")


@dataclass(frozen=True)
class Rule:
    id: str
    description: str
    fix: str
    is_local: bool
    place: str  # "file:line"


def _files(root: Path, *patterns: str) -> Iterator[tuple[str, str]]:
    for folder in _FOLDERS:
        for path in sorted(path for pattern in patterns for path in (root / folder).rglob(pattern)):
            if path.parent.name != "gen":
                yield path.relative_to(root).as_posix(), path.read_text(encoding="utf-8")


def _lines(root: Path) -> Iterator[tuple[str, str]]:
    for name, text in _files(root, "*.rules"):
        for number, line in enumerate(text.splitlines(), 1):
            if line.strip():
                yield f"{name}:{number}", line


def load(root: Path = ROOT) -> dict[str, Rule]:
    """By id, in order. What is wrong with the files is for problems() to tell."""
    rules: dict[str, Rule] = {}
    for place, line in _lines(root):
        if match := _LINE.fullmatch(line):
            rules.setdefault(match[1], Rule(match[1], match[2], match[3], bool(match[4]), place))
    return dict(sorted(rules.items()))


def problems(root: Path = ROOT) -> Iterator[str]:
    rules = load(root)
    for place, line in _lines(root):
        if not (match := _LINE.fullmatch(line)):
            yield f"{place}: write an id, what it checks and how to fix it, with a tab between each"
        elif rules[match[1]].place != place:
            yield f"{place}: {match[1]} is declared at {rules[match[1]].place} already"

    used: set[str] = set()
    for name, text in _files(root, "*.h", "*.cpp"):
        code = re.sub(r"^\s*//.*", "", text, flags=re.MULTILINE)
        named = {match[1] or match[2] for match in _USE.finditer(code)}
        for rule in sorted(named - rules.keys()):
            yield f"{name}: {rule} is not declared; add a line to a .rules file in that folder"
        used |= named
        if name.startswith(_FOLDERS_OF_PLAIN_IDS):
            used.update(_WORD.findall(code))
    for rule in sorted(rules.keys() - used):
        yield f"{rules[rule].place}: no code uses {rule}"
