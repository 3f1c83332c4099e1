"""The C ABI as a consumer sees it: installed, linked in each documented way, and compatible with the baseline."""

import re
import shutil

import pytest

from .tools import BUILD, CC, KUBELITH, ROOT, SHOP, blocks, examples, need, run

EXAMPLE = ROOT / "examples/c/validate.c"
HEADER = ROOT / "capi/include/kubelith.h"
LIBRARY = BUILD / "lib/libkubelith.so"


@pytest.fixture(scope="module")
def validate(compile_c):
    return compile_c(EXAMPLE)


@pytest.mark.parametrize(
    ("content", "status"),
    [
        pytest.param(SHOP.read_bytes(), 0, id="valid"),
        pytest.param(SHOP.read_text().replace("\n", "\r\n").encode("utf-16"), 0, id="utf-16"),
        pytest.param(b"# padding\n" * 20_000 + SHOP.read_bytes(), 0, id="long"),
        pytest.param(SHOP.read_bytes().replace(b"replicas: 3", b"replicas: -3"), 1, id="invalid"),
        pytest.param(b"kind: [", 1, id="unreadable"),
        pytest.param(b"", 1, id="empty"),
        pytest.param(None, 2, id="missing"),
    ],
)
def test_the_example_exits_as_the_command_does(validate, tmp_path, content, status):
    path = tmp_path / "input.yaml"
    if content is not None:
        path.write_bytes(content)
    run(KUBELITH, "validate", path, status=status)
    assert (": error: " in run(validate, path, status=status)) == (status == 1)


def test_the_example_takes_a_release(validate):
    run(validate, SHOP, "1.34")
    run(validate, SHOP, "0.9", status=2)


@pytest.mark.parametrize(("program", "output"), examples("c.md", "c"), ids=["judging", "a run", "reading"])
def test_the_programs_in_the_docs(compile_c, tmp_path, program, output):
    (tmp_path / "example.c").write_text(program)
    assert run(compile_c(tmp_path / "example.c")) == output


def test_the_command_is_installed(prefix):
    run(prefix / "bin/kubelith", "validate", SHOP)


def test_linking_with_pkg_config(installed, tmp_path):
    shutil.copy(EXAMPLE, tmp_path)
    run("sh", "-ec", *blocks("c.md", "sh"), cwd=tmp_path, env=installed)
    run(tmp_path / "validate", SHOP, env=installed)


def test_linking_statically_with_pkg_config(installed, tmp_path):
    flags = run("pkg-config", "--static", "--cflags", "--libs", "kubelith", env=installed)
    flags = flags.replace("-lkubelith", "-l:libkubelith.a").split()
    run(*CC, EXAMPLE, *flags, "-o", tmp_path / "validate", env={"LIBRARY_PATH": installed["LD_LIBRARY_PATH"]})
    run(tmp_path / "validate", SHOP)


@pytest.mark.parametrize("linkage", ["shared", "static"])
def test_linking_with_cmake(prefix, tmp_path, linkage):
    (project,) = blocks("c.md", "cmake")
    if linkage == "static":
        project = project.replace(" C)", " C CXX)").replace("REQUIRED", "REQUIRED COMPONENTS static")
        project = project.replace("kubelith::kubelith", "kubelith::static")
    (tmp_path / "CMakeLists.txt").write_text(project)
    shutil.copy(EXAMPLE, tmp_path)
    run("cmake", "-S", tmp_path, "-B", tmp_path / "build", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", tmp_path / "build")
    run(tmp_path / "build/validate", SHOP)
    assert ("libkubelith" in run("ldd", tmp_path / "build/validate")) == (linkage == "shared")


def test_the_library_exports_the_headers_functions_and_nothing_else():
    symbols = run("nm", "--dynamic", "--defined-only", LIBRARY).splitlines()
    # The absolute symbol is the name of the version.
    exported = {line.split()[-1].split("@")[0] for line in symbols if " A " not in line}
    assert exported == set(re.findall(r"^KL_API [^(]*\b(kl_\w+)\(", HEADER.read_text(), re.MULTILINE))


def test_the_abi_has_only_grown():
    need("abidiff")
    run(ROOT / "scripts/abi.sh", "check", LIBRARY)


@pytest.mark.parametrize(
    ("now", "before"),
    [
        pytest.param("name='KL_ERROR_IO' value='3'", "name='KL_ERROR_IO' value='9'", id="constant"),
        pytest.param("name='unsigned int' size-in-bits='32'", "name='short' size-in-bits='16'", id="parameter"),
        pytest.param("kl_version", "kl_removed", id="function"),
        pytest.param("name='kl_str' size-in-bits='128'", "name='kl_str' size-in-bits='192'", id="struct"),
    ],
)
def test_a_break_of_the_abi_is_noticed(tmp_path, now, before):
    need("abidiff")
    for part in ("capi/include", "capi/abi", "scripts"):
        shutil.copytree(ROOT / part, tmp_path / part)
    baseline = tmp_path / "capi/abi/kubelith.abi"
    baseline.write_text(baseline.read_text().replace(now, before))
    assert "kl_" in run(tmp_path / "scripts/abi.sh", "check", LIBRARY, status=1)


def test_the_flags_keep_their_values(compile_c, tmp_path):
    """No function's type names them, so abidiff cannot see them."""
    source = "#include <kubelith.h>\nint main(void) { return KL_READ_SERVER_MODE * 10 + KL_READ_BORROW; }\n"
    (tmp_path / "flags.c").write_text(source)
    run(compile_c(tmp_path / "flags.c"), status=12)
