"""`allocate`, against what a real scheduler decided, against brute force, and past both."""

import itertools
import json
import os
import random
import subprocess
from pathlib import Path

import pytest

from tests.test_decisions import recorded

TESTS = Path(__file__).resolve().parent
KUBELITH = os.environ.get("KUBELITH", str(TESTS.parent / "build/bin/kubelith"))
DRIVER = "gpu.example.com"
SETS = "DRACELDeviceConstraint"


def run(objects, *flags, release="1.37", gates=(SETS,), output="jsonl"):
    command = [KUBELITH, "allocate", "--node", "node-1", "--kubernetes-version", release, "--output", output, *flags]
    command += [f"--feature-gates={gate}=true" for gate in gates]
    return subprocess.run([*command, "-"], input="\n".join(map(json.dumps, objects)), capture_output=True, text=True)


def answer_to(objects, *flags, **options):
    done = run(objects, *flags, **options)
    assert done.stderr == ""
    answer = json.loads(done.stdout)
    assert done.returncode == (0 if answer["outcome"] == "allocated" else 1)
    return answer


def pairs(allocation):
    results = [result for claim in (allocation or {}).values() for result in claim["devices"].get("results", [])]
    return [[result["request"], result["device"]] for result in results]


def chosen(objects, *flags, **options):
    return [name for _, name in pairs(answer_to(objects, *flags, **options)["allocation"])]


def resource(kind, name, **spec):
    return {"apiVersion": "resource.k8s.io/v1", "kind": kind, "metadata": {"name": name}, "spec": spec}


def device(number, **more):
    return {"name": f"d{number}", "attributes": {"id": {"int": number}}, **more}


def gpu_slice(name="gpus", slices=1, pool="node-1", **spec):
    where = {} if {"nodeName", "perDeviceNodeSelection"} & set(spec) else {"nodeName": "node-1"}
    pool = {"name": pool, "resourceSliceCount": slices}
    return resource("ResourceSlice", name, driver=DRIVER, pool=pool, **where, **spec)


def cluster(*objects):
    return [
        {"apiVersion": "v1", "kind": "Node", "metadata": {"name": "node-1"}},
        resource("DeviceClass", "gpu"),
        *objects,
    ]


def gpus(count):
    return gpu_slice(devices=[device(number) for number in range(count)])


def request(name="r", **more):
    return {"name": name, "exactly": {"deviceClassName": "gpu", **more}}


def claim(*requests, name="claim", **more):
    return resource("ResourceClaim", name, devices={"requests": requests, **more})


def holder(*names):
    results = [{"request": "r", "driver": DRIVER, "pool": "node-1", "device": name} for name in names]
    return {**claim(request(), name="held"), "status": {"allocation": {"devices": {"results": results}}}}


def cel(expression, **more):
    return {"cel": {"expression": expression.replace("@", f'attributes["{DRIVER}"].')}, **more}


@pytest.mark.parametrize("case", recorded("allocation"))
def test_recorded(case):
    flags = [f"--claim={name}" for name in case["claims"]]
    answer = answer_to([case["node"], *case["objects"]], *flags, release="1.34", gates=case["gates"])
    wanted = case.get("corrected", case)
    assert answer["outcome"] == wanted["outcome"]
    if "corrected" in case:
        assert pairs(answer["allocation"]) == wanted.get("devices", [])
    elif case.get("order_undefined"):
        assert len(pairs(answer["allocation"])) == len(pairs(case["allocation"]))
    elif wanted["outcome"] == "allocated":
        assert answer["allocation"] == {f"default/{name}": each for name, each in case["allocation"].items()}


@pytest.mark.parametrize(
    ("name", "devices"),
    [("consecutive", "gpu-3 gpu-4 gpu-5 gpu-6"), ("grid", "gpu-1-0 gpu-1-1 gpu-2-0 gpu-2-1")],
)
def test_examples(name, devices):
    assert chosen([], TESTS.parent / f"examples/devices/{name}.yaml") == devices.split()


class Scenario:
    """A random small cluster, and its first solution by trying every assignment in order."""

    def __init__(self, seed):
        self.random = rng = random.Random(seed)
        self.devices = [
            {
                "id": i,
                "group": rng.choice([0, 0, 1, 1, 2, None]),
                "tainted": rng.random() < 0.1,
                "uses": rng.randrange(3),
            }
            for i in range(rng.randint(4, 7))
        ]
        self.held = {each["id"] for each in self.devices if rng.random() < 0.1}
        self.counter = sum(self.devices[i]["uses"] for i in self.held) + rng.randint(2, 9)
        self.claims = [self.make_claim() for _ in range(rng.choice([1, 1, 2]))]

    def make_claim(self):
        rng = self.random
        requests = []
        for name in "ab"[: rng.randint(1, 2)]:
            names = rng.choice([[name], [f"{name}/x", f"{name}/y"]])
            counts = [rng.choice([1, 1, 2, 3]) for _ in names]
            requests.append(
                [
                    {"name": each, "count": count, "skips": rng.randrange(4), "tolerates": rng.random() < 0.5}
                    for each, count in zip(names, counts, strict=True)
                ]
            )
        references = sorted({part for each in itertools.chain(*requests) for part in (each["name"], each["name"][0])})
        constraints = [
            (rng.choice(["match", "distinct", "sum", "spread"]), rng.sample(references, rng.randint(0, 1)))
            for _ in range(rng.randint(0, 2))
        ]
        return requests, constraints

    def objects(self):
        devices = []
        for each in self.devices:
            uses = [{"counterSet": "card", "counters": {"units": {"value": each["uses"]}}}]
            taints = [{"key": "worn", "effect": "NoSchedule"}] * each["tainted"]
            devices.append(device(each["id"], consumesCounters=uses, taints=taints))
            if each["group"] is not None:
                devices[-1]["attributes"]["group"] = {"int": each["group"]}
        counters = [{"name": "card", "counters": {"units": {"value": self.counter}}}]
        slices = gpu_slice(slices=2, devices=devices), gpu_slice("counters", 2, sharedCounters=counters)
        claims = [self.claim_object(f"claim-{i}", *each) for i, each in enumerate(self.claims)]
        return cluster(*slices, holder(*(f"d{i}" for i in self.held)), *claims)

    @staticmethod
    def claim_object(name, requests, constraints):
        def fields(demand):
            return {
                "deviceClassName": "gpu",
                "count": demand["count"],
                "selectors": [cel(f"device.@id % 4 != {demand['skips']}")],
                "tolerations": [{"operator": "Exists"}] * demand["tolerates"],
            }

        forms = {
            "match": {"matchAttribute": f"{DRIVER}/group"},
            "distinct": {"distinctAttribute": f"{DRIVER}/group"},
            "sum": cel("devices.map(d, int(d.@id)).sum() % 2 == 1"),
            "spread": cel("devices.all(a, devices.all(b, a.@id - b.@id < 3))"),
        }
        written = [
            {"name": each[0]["name"], "exactly": fields(each[0])}
            if len(each) == 1
            else {"name": each[0]["name"][0], "firstAvailable": [{"name": d["name"][2], **fields(d)} for d in each]}
            for each in requests
        ]
        return claim(*written, name=name, constraints=[{**forms[kind], "requests": on} for kind, on in constraints])

    def options(self, alternatives):
        for demand in alternatives:
            usable = [
                each
                for each in self.devices
                if each["id"] not in self.held
                and each["id"] % 4 != demand["skips"]
                and (demand["tolerates"] or not each["tainted"])
            ]
            for devices in itertools.combinations(usable, demand["count"]):
                yield [(demand["name"], each) for each in devices]

    @staticmethod
    def holds(kind, devices):
        ids, groups = [each["id"] for each in devices], [each["group"] for each in devices]
        if kind in ("match", "distinct"):
            return None not in groups and len(set(groups)) == (1 if kind == "match" else len(groups))
        return sum(ids) % 2 == 1 if kind == "sum" else max(ids) - min(ids) < 3

    def solutions(self, requests, constraints):
        for parts in itertools.product(*map(self.options, requests)):
            picks = list(itertools.chain(*parts))
            sets = [[each for name, each in picks if not on or {name, name[0]} & set(on)] for _, on in constraints]
            if all(self.holds(kind, each) for (kind, _), each in zip(constraints, sets, strict=True) if each):
                yield picks

    def first_solution(self):
        for parts in itertools.product(*(self.solutions(*each) for each in self.claims)):
            picks = list(itertools.chain(*parts))
            ids = {each["id"] for _, each in picks}
            if len(ids) == len(picks) and sum(self.devices[i]["uses"] for i in ids | self.held) <= self.counter:
                return [[name, f"d{each['id']}"] for name, each in picks]
        return None


def test_the_search_finds_what_brute_force_finds():
    outcomes = []
    for seed in range(250):
        scenario = Scenario(seed)
        answer, wanted = answer_to(scenario.objects()), scenario.first_solution()
        outcomes.append(answer["outcome"])
        assert answer["outcome"] == ("allocated" if wanted else "unallocatable"), f"seed {seed}"
        assert pairs(answer["allocation"]) == (wanted or []), f"seed {seed}"
    assert min(outcomes.count("allocated"), outcomes.count("unallocatable")) > 50


def test_an_unallocatable_claim_says_what_ruled_out_each_device():
    devices = [device(number) for number in range(8)]
    devices[3]["taints"] = [{"key": "worn", "effect": "NoExecute"}]
    for each in devices[4:]:
        each["attributes"]["numa"] = {"int": int(each["name"] == "d7")}
    second = request("second", count=4, selectors=[cel("true"), cel("device.@id != 0")])
    constraint = {"requests": ["second"], "matchAttribute": f"{DRIVER}/numa"}
    first = request("first", selectors=[cel("device.@id == 2")])
    objects = cluster(gpu_slice(devices=devices), holder("d1"), claim(first, second, constraints=[constraint]))
    unmet = answer_to(objects)["unmet"]
    assert (unmet["claim"], unmet["request"], unmet["devices"]) == ("default/claim", "second", 8)
    [only] = unmet["alternatives"]
    assert (only["wanted"], only["found"]) == (4, 3)
    reasons = ["selector", "in_use", "earlier_request", "taint", "constraint"]
    assert [(each["reason"], each["devices"]) for each in only["ruledOut"]] == [(reason, 1) for reason in reasons]
    assert "1 of 8     selectors[1]" in run(objects, output="text").stdout


def test_rejected_sets_are_counted():
    unmet = answer_to(cluster(gpus(5), claim(request(count=2), constraints=[cel("size(devices) > 2")])))["unmet"]
    assert [each["sets"] for each in unmet["rejectedSets"]] == [10]


def test_a_search_past_its_budget_is_an_error():
    objects = cluster(gpus(12), claim(request(count=6), constraints=[cel("false")]))
    assert answer_to(objects)["outcome"] == "unallocatable"
    answer = answer_to(objects, "--max-steps", "500")
    assert (answer["outcome"], "500 steps" in answer["message"]) == ("error", True)


def test_too_few_devices_take_few_steps():
    objects = cluster(gpus(62), claim(request(count=32, selectors=[cel("device.@id % 2 == 0")])))
    assert answer_to(objects, "--max-steps", "20000")["outcome"] == "unallocatable"


@pytest.mark.parametrize(
    ("second", "found"),
    [
        (request("b", selectors=[cel("device.@id > 99")]), 0),
        (request("b", count=16, selectors=[cel("device.@id < 20")]), 4),
    ],
)
def test_a_shortage_ends_the_search_early(second, found):
    first = request("a", count=16, selectors=[cel("device.@id < 30")])
    unmet = answer_to(cluster(gpus(64), claim(first, second)), "--max-steps", "20000")["unmet"]
    assert (unmet["request"], unmet["alternatives"][0]["found"]) == ("b", found)


def test_a_shortage_does_not_hide_a_selector_that_would_fail():
    first = request("a", selectors=[cel("1 / (2 - device.@id) >= 0")])
    assert answer_to(cluster(gpus(3), claim(first, request("b", selectors=[cel("false")]))))["outcome"] == "error"


def test_a_claim_that_is_being_deleted_gets_nothing():
    doomed = claim(request())
    doomed["metadata"] |= {"uid": "a", "deletionTimestamp": "2026-01-01T00:00:00Z", "finalizers": ["example.com/a"]}
    assert answer_to(cluster(gpus(1), doomed), "--claim=claim")["message"] == "default/claim is being deleted"


def findings(constraint, gate="true"):
    command = [KUBELITH, "validate", f"--feature-gates={SETS}={gate}", "--output", "jsonl", "-"]
    done = subprocess.run(
        command, input=json.dumps(claim(request(), constraints=[constraint])), capture_output=True, text=True
    )
    return json.loads(done.stdout)["errors"]


@pytest.mark.parametrize(
    ("constraint", "rules"),
    [
        (cel("devices.map(d, d.@id).max() - devices.map(d, d.@id).min() == 3"), []),
        (cel("cel.bind(ids, devices.map(d, d.@id), ids.all(a, ids.exists(b, a + a == b)))"), []),
        (cel("devices.all(a, devices.filter(b, a.@row == b.@row && a.@column != b.@column).size() == 1)"), []),
        (cel("devices.map(d, d.@row).distinct().size() == 2"), []),
        (cel("devices.all(d,"), ["device-expression"]),
        (cel("device.driver == 'a'"), ["device-expression"]),
        (cel("devices[0].name == 'a'"), ["device-expression"]),
        (cel("size(devices)"), ["device-expression-type"]),
        (cel("devices.all(a, devices.all(b, devices.all(c, devices.all(d, true))))"), ["device-expression-cost"]),
        (cel("true", matchAttribute=f"{DRIVER}/id"), ["device-constraint-form"]),
        (cel("true", requests=["typo"]), ["device-request-reference"]),
    ],
)
def test_validate_checks_a_set_constraint(constraint, rules):
    assert [each["rule"] for each in findings(constraint)] == rules


def test_a_set_constraint_needs_its_gate_and_its_new_name():
    assert SETS in findings(cel("true"), gate="false")[0]["message"]
    assert "cel.expression" in findings({"matchExpression": "true"})[0]["message"]


@pytest.mark.parametrize(
    ("requests", "constraints", "outcome"),
    [
        ([request(count=2)], [cel("devices[0].@absent == 1")], "error"),
        ([request(count=2)], [cel("devices[0].@id")], "error"),
        ([request(count=2)], [cel("false"), cel("devices[0].@absent == 1")], "unallocatable"),
        ([request(allocationMode="All")], [cel("size(devices) == 3")], "allocated"),
        ([request(allocationMode="All")], [cel("size(devices) == 2")], "unallocatable"),
        ([request("a"), request("b", count=2)], [cel("size(devices) == 3")], "allocated"),
        ([request("a"), request("b", count=2)], [cel("size(devices) == 1", requests=["a"])], "allocated"),
    ],
)
def test_when_a_set_is_evaluated(requests, constraints, outcome):
    assert answer_to(cluster(gpus(3), claim(*requests, constraints=constraints)))["outcome"] == outcome


def test_an_invalid_object_is_reported():
    done = run(cluster(gpus(1), claim(request()), claim(request(count=-1), name="bad")))
    assert (done.returncode, "exactly.count" in done.stderr) == (1, True)


def test_naming_claims():
    template = resource("ResourceClaimTemplate", "template", spec=claim(request())["spec"])
    objects = cluster(gpus(3), holder("d0"), claim(request()), template)
    assert chosen(objects) == ["d1"]
    assert chosen(objects, "--claim=held", "--claim=template", "--claim=default/claim") == ["d0", "d1", "d2"]
    for flags in (["--claim=typo"], ["--claim=claim", "--claim=claim"], ["--node=typo"], ["--max-steps=0"]):
        assert run(objects, *flags).returncode == 2


def test_a_field_whose_gate_is_off_is_noted():
    objects = cluster(gpu_slice(devices=[device(0, taints=[{"key": "a", "effect": "NoSchedule"}])]), claim(request()))
    answer = answer_to(objects, release="1.34")
    assert (answer["outcome"], "DRADeviceTaints" in answer["notes"][0]) == ("allocated", True)


def test_pools_go_by_name_and_those_that_must_be_awaited_last():
    awaited = device(0, bindingConditions=["Attached"], bindingFailureConditions=["Failed"])
    slices = [
        gpu_slice(name, pool=name, devices=[each])
        for name, each in zip("acb", [awaited, device(1), device(2)], strict=True)
    ]
    assert chosen(cluster(*slices, claim(request(count=3)))) == ["d2", "d1", "d0"]


def test_a_device_may_select_its_own_node():
    devices = [device(0, nodeName="node-2"), device(1, allNodes=True)]
    assert chosen(cluster(gpu_slice(perDeviceNodeSelection=True, devices=devices), claim(request()))) == ["d1"]


@pytest.mark.parametrize(("release", "devices"), [("1.35", ["d0", "d0"]), ("1.36", ["d0", "d1"])])
def test_one_request_may_share_a_device_with_itself_until_1_35(release, devices):
    shared = gpu_slice(devices=[device(number, allowMultipleAllocations=True) for number in range(2)])
    objects = cluster(shared, claim(request(count=2)))
    assert chosen(objects, release=release, gates=["DRAConsumableCapacity"]) == devices


@pytest.mark.parametrize(("form", "devices"), [("matchAttribute", "d0 d1 d3"), ("distinctAttribute", "d0 d2 d4")])
def test_lists_match_by_a_common_element(form, devices):
    lists = [[1, 2], [2, 3], [3, 4], [2], [5]]
    listed = [{"name": f"d{i}", "attributes": {"links": {"ints": each}}} for i, each in enumerate(lists)]
    objects = cluster(gpu_slice(devices=listed), claim(request(count=3), constraints=[{form: f"{DRIVER}/links"}]))
    assert chosen(objects, gates=["DRAListTypeAttributes"]) == devices.split()


def test_a_derived_attribute_is_matched():
    derived = [{"name": "example.com/parity", **cel("device.@id % 2")["cel"]}]
    wanted = claim(request(count=2, derivedAttributes=derived), constraints=[{"matchAttribute": "example.com/parity"}])
    assert chosen(cluster(gpus(4), wanted), gates=["DRADerivedAttributes"]) == ["d0", "d2"]


def test_partitions_need_a_compatibility_group_in_common():
    use = {"counterSet": "card", "counters": {"units": {"value": 1}}}
    groups = [["mig"], ["vgpu"], [], ["vgpu", "mig"]]
    devices = [device(i, consumesCounters=[{**use, "compatibilityGroups": each}]) for i, each in enumerate(groups)]
    counters = gpu_slice("counters", 2, sharedCounters=[{"name": "card", "counters": {"units": {"value": 9}}}])
    objects = cluster(gpu_slice(slices=2, devices=devices), counters, claim(request(count=2)))
    assert chosen(objects, gates=["DRADeviceCompatibilityGroups"]) == ["d0", "d3"]
