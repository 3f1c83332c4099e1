"""Java, Crystal and a scripting language through SWIG, each over the C ABI."""

import shutil
import sys
import sysconfig
from pathlib import Path

import pytest

from .tools import BUILD, CC, JAVA, ROOT, blocks, examples, need, run

SCRIPT = """
from kubelith_c import *
validator = kl_validator_new(None)
document = kl_document_read("{apiVersion: v1, kind: Namespace, metadata: {name: 🐘, generation: 7}}", 0, None)
metadata = kl_value_get(kl_document_root(document), "metadata")
assert kl_value_string(kl_value_get(metadata, "name")) == "🐘"
assert kl_value_int(kl_value_get(metadata, "generation")) == 7
report = kl_validator_check(validator, document, None)
print(kl_finding_field(kl_report_error(report, 0)))
try:
    kl_document_read("a: 1", 0, "core/v1.Tolerance")
except ValueError as error:
    print(str(error).split(";")[0])
"""


def test_junit(jar, tmp_path):
    folders = [Path("/usr/share/java"), BUILD / "deps/usr/share/java"]
    junit = [path for folder in folders for name in ("junit4.jar", "hamcrest.jar") for path in folder.glob(name)]
    if not junit:
        pytest.skip("this needs Debian's junit4")
    class_path = ":".join(map(str, [jar, *junit, tmp_path]))
    sources = sorted((ROOT / "bindings/java/test").glob("*Test.java"))
    run("javac", "-J-XX:TieredStopAtLevel=1", "-encoding", "UTF-8", "-cp", class_path, "-d", tmp_path, *sources)
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    options = ["-Xcheck:jni", f"-Djava.io.tmpdir={scratch}", "-cp", class_path]
    output = run(*JAVA, *options, "org.junit.runner.JUnitCore", *(source.stem for source in sources))
    assert "WARNING" not in output
    assert list(scratch.iterdir()) == []


@pytest.mark.parametrize(("program", "output"), examples("java.md", "java"), ids=["validating", "reading"])
def test_the_java_programs_in_the_docs(jar, tmp_path, program, output):
    (tmp_path / "Example.java").write_text(program)
    shutil.copy(jar, tmp_path)
    assert run("sh", "-ec", *blocks("java.md", "sh"), cwd=tmp_path) == output


def test_fabric8_against_the_server(jar, tmp_path):
    need("mvn")
    project = shutil.copytree(ROOT / "examples/java/fabric8", tmp_path / "project")
    output = run(
        "mvn", "--batch-mode", "test", f"-Dkubelith.jar={jar}", cwd=project, env={"JAVA_TOOL_OPTIONS": JAVA[1]}
    )
    assert "Tests run: 3, Failures: 0, Errors: 0, Skipped: 0" in output


def test_crystal(installed, tmp_path):
    need("crystal")
    environment = installed | {"CRYSTAL_CACHE_DIR": tmp_path}
    assert run(
        "crystal", "run", "--no-debug", ROOT / "examples/crystal/toleration.cr", env=environment
    ).splitlines() == [
        '{"sla", "Gt", "950", "NoSchedule", nil}',
        '{"key":"sla","operator":"Gt","value":"950","effect":"NoSchedule"}',
        '{"spot", "Exists", nil, "NoExecute", 300}',
        '{"key":"spot","operator":"Exists","effect":"NoExecute","tolerationSeconds":300}',
        "gate off: spec.tolerations[0].operator: FieldValueNotSupported",
        "gate on: valid",
    ]


def test_the_swig_interface_serves_a_scripting_language(prefix, installed, tmp_path):
    need("swig")
    wrapper = tmp_path / "wrapper.c"
    run("swig", "-python", "-Werror", f"-I{prefix}/include", "-o", wrapper, ROOT / "bindings/swig/kubelith.i")
    flags = [
        f"-I{sysconfig.get_path('include')}",
        *run("pkg-config", "--cflags", "--libs", "kubelith", env=installed).split(),
    ]
    run(CC[0], "-shared", "-fPIC", wrapper, *flags, "-o", tmp_path / "_kubelith_c.so")
    output = run(sys.executable, "-c", SCRIPT, cwd=tmp_path, env=installed)
    assert output.splitlines() == ["metadata.name", 'there is no type "core/v1.Tolerance"']
