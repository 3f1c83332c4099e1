"""The GIL, and threads that outlive the program."""

import sys
import threading

import pytest

import kubelith

from .conftest import python
from .installs import importable

DAEMONS = """\
import json, sys, threading, time, types
import kubelith, kubernetes

kubelith.accelerate()
api = kubernetes.client.ApiClient()
text = json.dumps({"apiVersion": "v1", "kind": "PodList", "items": [{"metadata": {"name": "a"}}] * 2000})
official = api.deserialize(types.SimpleNamespace(data=text), "V1PodList")
official.items[0].metadata.name
events = '{"apiVersion": "v1", "kind": "List", "items": [%s]}' % ",".join(['{"apiVersion": "v1", "kind": "Pod"}'] * 500)

def repeat(work, started):
    while True:
        work()
        started.set()

for work in (
    lambda: kubelith.loads(text),
    lambda: kubelith.loads(events).items,
    lambda: kubelith.validate(events),
    lambda: kubelith.dumps(official),
    lambda: [official.items[0].metadata.name for _ in range(1000)],
):
    started = threading.Event()
    threading.Thread(target=repeat, args=(work, started), daemon=True).start()
    started.wait()

class Slow:  # gives every thread time to ask for the GIL once the interpreter is exiting
    def __del__(self, sleep=time.sleep):
        sleep(0.3)

sys.slow = Slow()
"""


def test_a_program_may_exit_while_daemon_threads_work():
    with importable("35"):
        result = python("-c", DAEMONS)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("work", ["loads", "dumps", "validate", "dry_run", "cluster"])
def test_other_threads_run_while_the_core_works(pod_list, work):
    pods, validator = kubelith.loads(pod_list), kubelith.Validator()
    pod = kubelith.loads("{metadata: {name: a}, spec: {containers: [{name: a, image: a}]}}", kubelith.models.V1Pod)
    call = {
        "loads": lambda: kubelith.loads(pod_list),
        "dumps": lambda: kubelith.dumps(pods),
        "validate": lambda: validator.validate(pods),
        "dry_run": lambda: validator.dry_run(pod),
        "cluster": lambda: kubelith.Cluster(pods, validator=validator),
    }[work]
    call()
    gate, ran = threading.Lock(), []
    gate.acquire()
    other = threading.Thread(target=lambda: ran.append(gate.acquire()))
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # the other thread now gets the GIL only if it is let go
    try:
        other.start()
        gate.release()
        assert any((call(), ran)[1] for _ in range(20_000))
    finally:
        sys.setswitchinterval(usual)
        other.join()
