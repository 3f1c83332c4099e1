"""A short round of histories against a live server."""

import pytest

from tests.histories.__main__ import ROOT, main


@pytest.mark.parametrize(
    "arguments",
    [
        ["--histories", "120", "--kubectl", "0", "--kinds", "Deployment,DaemonSet,Pod,Secret,Event,Ingress,Mixer"],
        ["--histories", "25", "--steps", "4", "--kubectl", "0.6", "--kinds", "Deployment,Secret,Mixer"],
    ],
    ids=["over-http", "through-kubectl"],
)
def test_each_write_is_foreseen(control_plane, arguments):
    assert main(["--server", str(control_plane), *arguments]) == 0


def test_a_judge_that_ignores_conflicts_is_caught(control_plane, tmp_path, capsys):
    lenient = tmp_path / "lenient"
    lenient.write_text(f'#!/bin/sh\nsed -u \'s/"force":false/"force":true/\' | {ROOT}/build/bin/history_judge "$@"\n')
    lenient.chmod(0o755)
    arguments = ["--histories", "30", "--kubectl", "0", "--kinds", "Deployment", "--judge", str(lenient)]
    assert main(["--server", str(control_plane), *arguments]) == 1
    assert capsys.readouterr().out.startswith("verdict: accepted")
