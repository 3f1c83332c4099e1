"""Packages that cannot share a virtual environment, each installed into a folder of its own under build/clients."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[2] / "build/clients" / sys.implementation.cache_tag

REQUIREMENTS = {
    "35": ["kubernetes==35.0.0"],
    "36": ["kubernetes==36.0.3"],
    "37": ["kubernetes==37.0.3"],
    "asyncio": ["kubernetes_asyncio==37.3.0"],
    "chaostoolkit": ["chaostoolkit-kubernetes", "kubernetes==35.0.0"],
}

# Each client: its folder, and its package there.
CLIENTS = {
    "35": ("35", "kubernetes"),
    "36": ("36", "kubernetes"),
    "37": ("37", "kubernetes"),
    "36-aio": ("36", "kubernetes.aio"),
    "37-aio": ("37", "kubernetes.aio"),
    "asyncio": ("asyncio", "kubernetes_asyncio"),
}


def install(name: str) -> Path:
    if not (FOLDER / name).exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=FOLDER) as scratch:
            pip = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
            subprocess.run([*pip, "--target", f"{scratch}/{name}", *REQUIREMENTS[name]], check=True)
            Path(scratch, name).rename(FOLDER / name)
    return FOLDER / name


@contextmanager
def importable(name: str) -> Iterator[None]:
    """On leaving, the client is forgotten, so that another release can be imported."""
    folder = str(install(name))
    sys.path.append(folder)
    try:
        yield
    finally:
        sys.path.remove(folder)
        for module in [module for module in sys.modules if module.startswith(("kubernetes", "chaos"))]:
            del sys.modules[module]
