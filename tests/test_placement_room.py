"""`place` counts resources and host ports as the scheduler does, and sums up by pod."""

import json
import resource
import subprocess

import pytest

from tests.test_decisions import KUBELITH, run, workload

ROOMY = {"cpu": "4", "memory": "16Gi", "pods": "110", "ephemeral-storage": "10Gi", "example.com/gpu": "2"}


def node(name="n", **allocatable):
    status = {"allocatable": ROOMY | allocatable}
    return {"apiVersion": "v1", "kind": "Node", "metadata": {"name": name}, "status": status}


def container(name="app", cpu=None, **more):
    return {"name": name, "image": "app", "resources": {"requests": {"cpu": cpu} if cpu else {}}} | more


def pod(name, *containers, status=None, **spec):
    spec = {"containers": containers or [container()], **spec}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": spec, "status": status or {}}


def running(*containers, phase="Running", **spec):
    return pod("old", *containers, status={"phase": phase}, **{"nodeName": "n"} | spec)


def with_template(kind, spec):
    made = workload(kind)
    made["spec"]["template"]["spec"] = spec
    return made


def last_row(*objects):
    done = run("place", objects)
    assert done.stderr == ""
    return json.loads(done.stdout.splitlines()[-1])


def sidecar(cpu):
    return container("side", cpu, restartPolicy="Always")


def limited(**limits):
    return container(resources={"limits": limits})


# By name: a pod's spec, and the CPUs that it comes to.
SPECS = {
    "containers add up": ({"containers": [container("a", "1500m"), container("b", "1")]}, 2.5),
    "a limit stands for a request": ({"containers": [limited(cpu="3")]}, 3),
    "a request wins": ({"containers": [container(resources={"requests": {"cpu": 1}, "limits": {"cpu": 9}})]}, 1),
    "the largest init container": ({"initContainers": [container("a", "3"), container("b", "2")]}, 3),
    "a sidecar beside the containers": ({"initContainers": [sidecar("2")]}, 3),
    "a sidecar beside a later init container": ({"initContainers": [sidecar("2"), container("a", "3")]}, 5),
    "a sidecar after an init container": ({"initContainers": [container("a", "4"), sidecar("2")]}, 4),
    "overhead": ({"overhead": {"cpu": "250m"}}, 1.25),
    "the pod's own request": ({"resources": {"requests": {"cpu": "3"}}, "overhead": {"cpu": "1"}}, 4),
    "the pod's own limit, beside requests": ({"resources": {"limits": {"cpu": "3"}}}, 1),
    "the pod's own limit, alone": ({"resources": {"limits": {"cpu": "3"}}, "containers": [container()]}, 3),
}


@pytest.mark.parametrize("kind", ["Pod", "Deployment"])
@pytest.mark.parametrize("name", SPECS)
def test_what_a_pod_requests(name, kind):
    spec, cpus = SPECS[name]
    spec = {"containers": [container(cpu="1")]} | spec
    subject = pod("p", **spec) if kind == "Pod" else with_template(kind, spec)
    millis = int(cpus * 1000)
    done = run("place", [node("exact", cpu=f"{millis}m"), node("short", cpu=f"{millis - 1}m"), subject])
    assert [json.loads(line)["reason"] for line in done.stdout.splitlines()] == [None, "resources"]


@pytest.mark.parametrize(
    ("limits", "fits"),
    [
        ({"memory": "16Gi"}, True),
        ({"memory": "17179869185"}, False),
        ({"memory": "1e30"}, False),
        ({"ephemeral-storage": "11Gi"}, False),
        ({"example.com/gpu": 2}, True),
        ({"example.com/gpu": 3}, False),
        ({"example.com/other": 1}, False),
        ({"example.com/other": 0}, True),
        ({"cpu": 1, "hugepages-2Mi": "2Mi"}, False),
    ],
)
def test_every_sort_of_resource(limits, fits):
    assert last_row(node(), pod("p", limited(**limits)))["schedulable"] == fits


@pytest.mark.parametrize(
    ("other", "fits"),
    [
        (running(container(cpu="2")), True),
        (running(container(cpu="2001m")), False),
        (running(container(cpu="3"), phase="Pending"), False),
        (running(container(cpu="3"), phase="Succeeded"), True),
        (running(container(cpu="3"), phase="Failed"), True),
        (running(container(cpu="3"), nodeName="elsewhere"), True),
        (pod("unplaced", container(cpu="3")), True),
    ],
)
def test_the_pods_on_a_node_take_its_room(other, fits):
    assert last_row(node(), other, pod("p", container(cpu="2")))["schedulable"] == fits


@pytest.mark.parametrize(("wanted", "held", "reason", "fits"), [(1, 3, "", False), (3, 1, "Infeasible", True)])
def test_a_pod_that_is_being_resized(wanted, held, reason, fits):
    other = running(container(cpu=wanted))
    other["status"]["containerStatuses"] = [{"name": "app", "resources": {"requests": {"cpu": held}}}]
    other["status"]["conditions"] = [{"type": "PodResizePending", "status": "True", "reason": reason}]
    assert last_row(node(), other, pod("p", container(cpu="2")))["schedulable"] == fits


def test_a_node_takes_only_so_many_pods():
    assert last_row(node(pods="1"), running(), pod("p"))["message"] == "the node takes 1 pods, and has 1"


def test_what_is_not_requested_may_be_overcommitted():
    assert last_row(node(), running(container(cpu="9")), pod("p"))["schedulable"]


def port(number=80, **more):
    return container(ports=[{"containerPort": 80, "hostPort": number, **more}])


@pytest.mark.parametrize(
    ("held", "spec", "fits"),
    [
        (port(), {"containers": [port()]}, False),
        (port(), {"containers": [port(81)]}, True),
        (port(), {"containers": [port(protocol="UDP")]}, True),
        (port(), {"containers": [port(hostIP="10.0.0.1")]}, False),
        (port(hostIP="10.0.0.1"), {"containers": [port(hostIP="0.0.0.0")]}, False),
        (port(hostIP="10.0.0.1"), {"containers": [port(hostIP="10.0.0.2")]}, True),
        (port(), {"containers": [port(None)]}, True),
        (port(), {"containers": [port(None)], "hostNetwork": True}, False),
        (port(), {"containers": [container("b")], "initContainers": [port()]}, True),
        (port(), {"containers": [container("b")], "initContainers": [port() | {"restartPolicy": "Always"}]}, False),
    ],
)
def test_host_ports(held, spec, fits):
    assert last_row(node(), running(held), with_template("Deployment", spec))["reason"] == (
        None if fits else "host_port"
    )


def test_a_pod_is_not_in_its_own_way_nor_in_its_daemon_sets():
    big = port() | {"resources": {"requests": {"cpu": "3"}}}
    daemon = running(big)
    owner = {"apiVersion": "apps/v1", "kind": "DaemonSet", "name": "web", "uid": "1", "controller": True}
    daemon["metadata"]["ownerReferences"] = [owner]
    workloads = [with_template(kind, {"containers": [big]}) for kind in ("DaemonSet", "Deployment")]
    rows = map(json.loads, run("place", [node(), daemon, *workloads]).stdout.splitlines())
    assert [row["reason"] for row in rows] == [None, None, "host_port"]


def test_a_node_that_states_no_resources_is_not_checked_for_them():
    bare = {"apiVersion": "v1", "kind": "Node", "metadata": {"name": "bare"}}
    row = last_row(bare, pod("p", container(cpu="64")))
    assert row["schedulable"] and "resources" in row["notChecked"]
    assert "resources" not in last_row(node(), pod("p"))["notChecked"]


def test_the_text_sums_up_by_pod():
    cordoned = node("c") | {"spec": {"unschedulable": True}}
    objects = [node("a"), node("b", memory="2Ti"), cordoned, pod("huge", limited(cpu="64", memory="1Ti")), pod("small")]
    done = run("place", objects, output="text")
    assert done.returncode == 1
    assert done.stdout.splitlines()[:6] == [
        "Pod default/huge: 0/3 nodes are available",
        "  2 insufficient cpu     a: the pod requests 64 of cpu, and 4 of the node's 4 is free",
        "  1 insufficient memory  a: the pod requests 1Ti of memory, and 16Gi of the node's 16Gi is free",
        "  1 cordoned             c: the node is cordoned",
        "Pod default/small: 2/3 nodes are available: a, b",
        "  1 cordoned  c: the node is cordoned",
    ]
    assert "  b     yes   stays\n" in run("place", objects, ["-v"], output="text").stdout


def test_json_holds_the_rows_of_jsonl():
    objects = [node("a"), node("b", cpu="1"), pod("p", container(cpu="2")), pod("q")]
    whole = json.loads(run("place", objects, output="json").stdout)
    rows = [json.loads(line) for line in run("place", objects).stdout.splitlines()]
    assert [row | {"notChecked": whole["notChecked"]} for row in whole["placements"]] == rows


@pytest.mark.parametrize("output", ["text", "jsonl"])
def test_memory_does_not_grow_with_pods_times_nodes(output):
    """At 900 bytes for each pair, these would take 81 MB."""
    objects = [node(f"n{index}") for index in range(300)] + [pod(f"p{index}") for index in range(300)]
    done = subprocess.run(
        [KUBELITH, "place", "--output", output, "-"],
        input="\n".join(map(json.dumps, objects)).encode(),
        stdout=subprocess.DEVNULL,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (40 << 20, 40 << 20)),
    )
    assert done.returncode == 0


def cluster_file(folder, *objects):
    exported = [each | {"metadata": each["metadata"] | {"uid": str(index)}} for index, each in enumerate(objects)]
    (folder / "cluster.json").write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": exported}))
    return ["--cluster", str(folder / "cluster.json")]


def reasons(objects, flags):
    done = run("place", objects, flags)
    assert done.stderr == ""
    return [json.loads(line)["reason"] for line in done.stdout.splitlines()]


def test_the_clusters_pods_take_room_and_are_not_placed(tmp_path):
    flags = cluster_file(tmp_path, node(), running(container(cpu="3")))
    assert reasons([pod("small", container(cpu="1")), pod("big", container(cpu="2"))], flags) == [None, "resources"]
    assert reasons([pod("old", container(cpu="4"))], flags) == [None]
    done = subprocess.run([KUBELITH, "drain", *flags, "--node", "n", "-o", "jsonl"], capture_output=True, text=True)
    assert json.loads(done.stdout)["drain"] == ["default/old"]


@pytest.mark.parametrize("kind", ["Pod", "Deployment", "DaemonSet", "StatefulSet"])
def test_pods_count_as_they_would_be_admitted(kind, tmp_path):
    limits = [{"type": "Container", "defaultRequest": {"cpu": "3"}}]
    metadata = {"name": "a", "namespace": "shop"}
    limit_range = {"apiVersion": "v1", "kind": "LimitRange", "metadata": metadata, "spec": {"limits": limits}}
    runtime = {"apiVersion": "node.k8s.io/v1", "kind": "RuntimeClass", "metadata": {"name": "kata"}, "handler": "kata"}
    runtime |= {"overhead": {"podFixed": {"cpu": "1"}}, "scheduling": {"nodeSelector": {"kata": "yes"}}}
    nodes = [node("exact"), node("short", cpu="3999m"), node("plain")]
    for each in nodes[:2]:
        each["metadata"]["labels"] = {"kata": "yes"}
    spec = {"containers": [container()], "runtimeClassName": "kata"}
    subject = pod("p", **spec) if kind == "Pod" else with_template(kind, spec)
    everything, admitted = [*nodes, subject, limit_range, runtime], [None, "resources", "affinity"]
    assert reasons(everything, ["-n", "shop"]) == [None, None, None]
    assert reasons(everything, ["-n", "shop", "--admission"]) == admitted
    assert reasons(everything, ["--admission"]) == [None, None, "affinity"]
    assert reasons([subject], ["-n", "shop", *cluster_file(tmp_path, *nodes, limit_range, runtime)]) == admitted


def test_the_default_tolerations_delay_an_eviction():
    down = node() | {"spec": {"taints": [{"key": "node.kubernetes.io/unreachable", "effect": "NoExecute"}]}}
    row = json.loads(run("place", [down, workload("Deployment")], ["--admission"]).stdout)
    assert row["eviction"]["afterSeconds"] == 300 and "what admission adds" not in row["notChecked"]


def test_a_pod_that_is_refused_fits_nowhere():
    done = run("place", [node(), workload("Deployment")], ["--pod-security", "restricted"])
    row = json.loads(done.stdout)
    assert (done.returncode, row["reason"], row["message"].split()[0]) == (1, "admission", "PodSecurity")
