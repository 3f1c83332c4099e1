"""accelerate(): the official client parses with kubelith."""

from __future__ import annotations

import sys
from _thread import allocate_lock
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kubelith._seams import Seams

# The releases whose seams have been checked.
_KNOWN = {"kubernetes": range(35, 38), "kubernetes.aio": range(36, 38), "kubernetes_asyncio": range(35, 38)}

_lock = allocate_lock()
_accelerated: dict[str, Seams] = {}


def accelerate(*packages: str) -> bool:
    """Make the official client's calls, watches and informers parse with kubelith.

    They still return the client's own classes. `packages` may name "kubernetes", "kubernetes.aio" and
    "kubernetes_asyncio". By default it is those of them that have been imported, or else "kubernetes".

    Returns whether all of them are now accelerated. A client that is missing, or of a release that kubelith does not
    know, is left as it is, with a RuntimeWarning. Calling this again changes nothing, and decelerate() undoes it.
    """
    import warnings

    from kubelith._seams import Seams, UnknownClientError

    if unknown := set(packages) - _KNOWN.keys():
        raise ValueError(f"kubelith accelerates {', '.join(_KNOWN)}, not {', '.join(sorted(unknown))}")
    packages = packages or tuple(name for name in _KNOWN if name in sys.modules) or ("kubernetes",)
    with _lock:
        for package in packages:
            if package in _accelerated:
                continue
            try:
                seams = Seams(package, _KNOWN[package])
            except UnknownClientError as error:
                warnings.warn(f"kubelith has not accelerated {package}: {error}", RuntimeWarning, stacklevel=2)
            else:
                seams.install()
                _accelerated[package] = seams
        return all(package in _accelerated for package in packages)


def decelerate() -> None:
    """Undo accelerate(). The objects that were parsed meanwhile keep working."""
    with _lock:
        while _accelerated:
            _accelerated.popitem()[1].uninstall()
