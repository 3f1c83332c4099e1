"""Reading paths and open files."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import IO, Any, TypeAlias

from kubelith import _native

File: TypeAlias = str | os.PathLike[str] | IO[str] | IO[bytes]

_PIECE_BYTES = 256 << 10
_START = (0, 1)  # the syntax is undecided, on line 1


def name_of(file: File) -> str | None:
    name = os.fspath(file) if isinstance(file, str | os.PathLike) else getattr(file, "name", None)
    return name if isinstance(name, str) else None


def read_document(file: File) -> str | bytes:
    """All of a file that must be one document."""
    if isinstance(file, str | os.PathLike):
        _native.check_size(os.stat(file).st_size)
    with _opened(file) as stream:
        text: str | bytes = stream.read()
        return text


def read_pieces(file: File) -> Iterator[tuple[bytes, tuple[int, int]]]:
    """A stream, cut between documents. Each piece comes with its place, and there is at least one."""
    text, place, has_ended = b"", _START, False
    with _opened(file) as stream:
        while not has_ended:
            # Doubling keeps the search for the end of a long document linear.
            text, has_ended = _read_on(stream, text, 2 * max(len(text), _PIECE_BYTES))
            start = 0
            while not has_ended or len(text) - start > 2 * _PIECE_BYTES:
                end, next_place = _native.cut(text, start, place, _PIECE_BYTES)
                if end == len(text):
                    break
                yield text[start:end], place
                start, place = end, next_place
            text = text[start:]
    yield text, place


def _read_on(stream: IO[Any], text: bytes, size: int) -> tuple[bytes, bool]:
    """`text`, and more up to `size` bytes; and whether the stream has ended."""
    parts, missing = [text], size - len(text)
    while missing > 0 and (more := stream.read(missing)):
        parts.append(more.encode("utf-8", "surrogatepass") if isinstance(more, str) else more)
        missing -= len(parts[-1])
    return b"".join(parts), missing > 0


def _opened(file: File) -> AbstractContextManager[IO[Any]]:
    if isinstance(file, str | os.PathLike):
        return open(file, "rb")
    if not hasattr(file, "read"):
        raise TypeError(f"expected a path or an open file, not {type(file).__name__}; loads() reads text")
    return nullcontext(file)
