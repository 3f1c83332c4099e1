import os

import pytest

from .tools import BUILD, CC, ROOT, need, run


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """An installation, moved since it was made."""
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="session")
def installed(prefix):
    """The environment in which pkg-config and the loader find that installation."""
    libraries = next(prefix.rglob("libkubelith.so")).parent
    folders = {"PKG_CONFIG_PATH": libraries / "pkgconfig", "LD_LIBRARY_PATH": libraries}
    return {name: f"{folder}:{os.environ.get(name, '')}".rstrip(":") for name, folder in folders.items()}


@pytest.fixture(scope="session")
def compile_c(installed, tmp_path_factory):
    """Builds a C file against the installation, and returns the program."""
    flags = run("pkg-config", "--cflags", "--libs", "kubelith", env=installed).split()
    libraries = installed["LD_LIBRARY_PATH"]

    def build(source, *options):
        program = tmp_path_factory.mktemp("c") / source.stem
        run(*CC, source, *options, *flags, f"-Wl,-rpath,{libraries}", "-o", program)
        return program

    return build


@pytest.fixture(scope="session")
def jar(tmp_path_factory):
    need("swig", "javac", "patchelf")
    path = tmp_path_factory.mktemp("java") / "kubelith.jar"
    run(ROOT / "bindings/java/build.sh", BUILD / "lib/libkubelith.a", path)
    return path
