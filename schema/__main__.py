"""Runs every emitter: `python3 -m schema [--check]`."""

import argparse
import sys
from pathlib import Path

from schema import (
    emit_cgo,
    emit_cpp,
    emit_field_notes,
    emit_go,
    emit_project,
    emit_python,
    emit_tags,
    emit_traits,
    model,
    registry,
)

ROOT = Path(__file__).resolve().parent.parent

# Each takes the schema and returns the text of its files, by path from the root of the repository.
EMITTERS = [
    emit_cpp.emit,
    emit_field_notes.emit,
    emit_traits.emit,
    emit_tags.emit,
    emit_python.emit,
    emit_project.emit,
    emit_go.emit,
    emit_cgo.emit,
]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m schema", description="Generate code from the schema.")
    parser.add_argument(
        "--check",
        action="store_true",
        help="write nothing, and fail if a file or the registry of rules is out of date",
    )
    check = parser.parse_args().check
    schema = model.load()
    stale = False
    for emit in EMITTERS:
        for name, text in emit(schema).items():
            path = ROOT / name
            # An unchanged file keeps its timestamp, so that nothing is rebuilt for it.
            if path.exists() and path.read_text(encoding="utf-8") == text:
                continue
            stale = True
            print(f"out of date: {name}" if check else f"wrote {name}")
            if not check:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text, encoding="utf-8")
    problems = list(registry.problems()) if check else []
    for problem in problems:
        print(problem)
    return int(check and (stale or bool(problems)))


if __name__ == "__main__":
    sys.exit(main())
