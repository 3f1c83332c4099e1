"""The linter's check of the order of includes."""

import sys

import pytest

from tests.bindings.tools import ROOT, run

SCRIPT = ROOT / "scripts/check_includes.py"


@pytest.mark.parametrize(
    ("source", "included", "status"),
    [
        ("core/run/a.cpp", "core/pipeline/a.h", 0),
        ("core/pipeline/a.cpp", "core/run/a.h", 1),
        ("core/schema/a.h", "core/gen/gates.h", 0),
        ("core/document/a.h", "core/gen/core_v1.h", 1),
        ("core/api/a.cpp", "capi/include/kubelith.h", 1),
        ("core/base/a.cpp", "core/base/../run/a.h", 1),
        ("core/new/a.cpp", "core/base/a.h", 1),
        ("cli/a.cpp", "core/base/a.h", 0),
        ("cli/deep/a.h", "capi/private/flat.h", 1),
    ],
)
def test_what_may_be_included(tmp_path, source, included, status):
    (tmp_path / source).parent.mkdir(parents=True)
    (tmp_path / source).write_text(f'#include "{included}"\n')
    run(sys.executable, SCRIPT, cwd=tmp_path, status=status)
