"""The archive and the jar carry what they need. The wheel is left to the workflow, since it is a second build."""

import re
import zipfile
from pathlib import Path

import pytest

from .tools import BUILD, CC, ROOT, SHOP, need, run

SYSTEM = re.compile(r"lib(c|m|dl|pthread|gcc_s|stdc\+\+)\.so")
LICENCES = {"libre2.txt", "libsimdjson.txt", "libyaml.txt"}


def loaded_from_outside(binary, folder):
    found = re.findall(r"(\S+) => (\S+)", run("ldd", binary, env={"LD_LIBRARY_PATH": ""}))
    return [name for name, path in found if not SYSTEM.match(name) and folder not in Path(path).resolve().parents]


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    need("patchelf")
    folder = tmp_path_factory.mktemp("archive")
    run(ROOT / "scripts/archive.sh", BUILD, folder)
    (archive,) = folder.glob(f"kubelith-{(ROOT / 'VERSION').read_text().strip()}-linux-*.tar.gz")
    run("tar", "-xf", archive, "-C", folder)
    return folder / archive.name.removesuffix(".tar.gz")


def test_the_archives_command_runs_on_its_own_libraries(unpacked, tmp_path):
    assert loaded_from_outside(unpacked / "bin/kubelith", unpacked) == []
    (tmp_path / "kubelith").symlink_to(unpacked / "bin/kubelith")
    run(tmp_path / "kubelith", "validate", SHOP)
    assert {path.name for path in (unpacked / "licenses").iterdir()} >= LICENCES


def test_the_archive_serves_on_its_own_libraries(unpacked, tmp_path):
    assert loaded_from_outside(unpacked / "bin/kubelith-serve", unpacked) == []
    (tmp_path / "kubelith").symlink_to(unpacked / "bin/kubelith")
    assert "127.0.0.1" in run(tmp_path / "kubelith", "serve", "--", "sh", "-c", 'cat "$KUBECONFIG"')
    assert {path.name for path in (unpacked / "licenses").iterdir()} >= {"libevent.txt", "libssl.txt"}


def test_a_program_links_against_the_archive(unpacked, tmp_path):
    flags = [f"-I{unpacked}/include", f"-L{unpacked}/lib", "-lkubelith", f"-Wl,-rpath,{unpacked}/lib"]
    run(*CC, ROOT / "examples/c/validate.c", *flags, "-o", tmp_path / "validate")
    assert loaded_from_outside(tmp_path / "validate", unpacked) == []
    run(tmp_path / "validate", SHOP)


def test_the_jar_carries_its_libraries(jar, tmp_path):
    with zipfile.ZipFile(jar) as contents:
        contents.extractall(tmp_path)
    assert loaded_from_outside(next(tmp_path.rglob("libkubelith_jni.so")), tmp_path) == []
    assert {path.name for path in (tmp_path / "META-INF/licenses").iterdir()} >= LICENCES
