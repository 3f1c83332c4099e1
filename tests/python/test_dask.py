"""An audit on a Dask cluster of two worker processes."""

import gzip
import json
import os
import pickle
import signal

import pytest
from distributed import Client, LocalCluster, wait

import kubelith
from kubelith.dask import validate_files

from .test_validation import BAD_POD, CRD, POD, WIDGET

TEXTS = [POD, BAD_POD, "a: [", json.dumps({**WIDGET, "size": 9}), f"{POD}---\n{BAD_POD}"] * 2


@pytest.fixture(scope="module")
def client():
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, processes=True, **options) as cluster, Client(cluster) as client:
        yield client


@pytest.fixture
def validator():
    return kubelith.Validator("1.34", [CRD])


@pytest.fixture
def expected(tmp_path, validator):
    """The path of each of some dumps, and its report from this process."""
    for index, text in enumerate(TEXTS):
        (tmp_path / f"{index}.gz").write_bytes(gzip.compress(text.encode()))
    return [(str(tmp_path / f"{index}.gz"), validator.validate(text)) for index, text in enumerate(TEXTS)]


@pytest.mark.usefixtures("client")
def test_the_findings_are_those_of_one_process(validator, expected):
    assert validate_files([path for path, _ in expected], validator).compute() == expected
    assert validate_files([]).compute() == []


def test_models_travel_both_ways(client, validator, pod_list):
    pods = [*kubelith.loads(pod_list).items[:4], kubelith.loads(POD)]
    pods[0].spec.containers[0].name = "Web_1"
    here = [validator.validate(pickle.loads(pickle.dumps(pod))) for pod in pods]
    assert not here[0].valid
    assert client.gather(client.map(validator.validate, pods)) == here
    assert client.submit(validator.dry_run, pods[-1]).result() == validator.dry_run(pods[-1])


def test_a_worker_may_be_lost_with_its_results_and_in_mid_task(client, validator, expected, tmp_path):
    def die_once(result):
        if result[0] == last and not marker.exists():
            marker.write_text(str(os.getpid()))
            os.kill(os.getpid(), signal.SIGKILL)
        return result

    last, marker = expected[-1][0], tmp_path / "died"
    reports = validate_files([path for path, _ in expected], validator).persist()
    wait(reports)
    workers = client.run(os.getpid).values()
    assert reports.map(die_once).compute() == expected
    assert int(marker.read_text()) in workers
    assert reports.compute() == expected
