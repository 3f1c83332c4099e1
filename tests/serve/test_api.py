"""What the sequences against a live server do not reach."""

import base64
import copy
import json
import shlex
import subprocess
from contextlib import closing

import pytest

from bench.serve import resident_megabytes
from tests.sequences.client import MERGE_PATCH, serving
from tests.sequences.requests import MATERIAL

from .conftest import DEFINITIONS, KUBELITH, MAPS, PODS, named, names, pod

MERGING = {"Content-Type": MERGE_PATCH}
RBAC = "/apis/rbac.authorization.k8s.io/v1/namespaces/default"
WIDGETS = "/apis/sequences.example.com/v1/namespaces/default/widgets"
WIDGET = {"apiVersion": "sequences.example.com/v1", "kind": "Widget"}


def owned(name, *owners, **metadata):
    references = [
        {"apiVersion": "v1", "kind": "ConfigMap", "blockOwnerDeletion": True}
        | {key: owner["metadata"][key] for key in ("name", "uid")}
        for owner in owners
    ]
    return named(name, ownerReferences=references, **metadata)


def test_generated_names_differ(api):
    made = {api.must("POST", MAPS, {"metadata": {"generateName": "a-"}})["metadata"]["name"] for _ in range(20)}
    assert len(made) == 20
    assert sorted(made) == names(api.must("GET", MAPS))


def test_a_watch_can_start_with_the_state_and_ends_with_a_bookmark(api):
    api.must("POST", MAPS, named("a"))
    query = "watch=1&sendInitialEvents=true&resourceVersionMatch=NotOlderThan&allowWatchBookmarks=true&timeoutSeconds=1"
    watch = api.watch(f"{MAPS}?{query}")
    api.must("POST", MAPS, named("b"))
    latest = api.must("POST", PODS, pod("of-another-kind"))["metadata"]["resourceVersion"]
    events = list(watch)
    assert [event["type"] for event in events] == ["ADDED", "BOOKMARK", "ADDED", "BOOKMARK"]
    assert events[1]["object"]["metadata"]["annotations"] == {"k8s.io/initial-events-end": "true"}
    assert events[3]["object"]["metadata"] == {"resourceVersion": latest}


@pytest.mark.parametrize(("is_on", "annotations"), [("true", {"k8s.io/initial-events-end": "true"}), ("false", None)])
def test_the_gate_marks_the_end_of_the_state_in_a_plain_watch_too(serve, is_on, annotations):
    api = serve("--feature-gates", f"WatchList={is_on}")
    watch = api.watch(f"{MAPS}?watch=1&allowWatchBookmarks=true")
    api.must("POST", MAPS, named("a"))
    assert next(watch)["object"]["metadata"].get("annotations") == annotations


def test_a_watch_from_too_far_back_for_its_backlog_is_told_to_list(api):
    large = pod("a")
    large["spec"]["containers"][0]["args"] = ["x" * 3_000_000]
    version = api.must("POST", PODS, large)["metadata"]["resourceVersion"]
    briefly = {"Accept": "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1"}
    for count in map(str, range(45)):
        api.must("PATCH", f"{PODS}/a", {"metadata": {"labels": {"count": count}}}, MERGING | briefly)
    (event,) = api.watch(f"{PODS}?watch=1&resourceVersion={version}")
    assert (event["type"], event["object"]["code"]) == ("ERROR", 410)


def test_the_empty_namespace_is_all_of_them_to_a_list(api):
    for space in ("default", "kube-public"):
        api.must("POST", f"/api/v1/namespaces/{space}/configmaps", named("a"))
    assert names(api.must("GET", "/api/v1/namespaces//configmaps")) == ["a", "a"]
    assert api.send("DELETE", "/api/v1/namespaces//configmaps").code == 400


@pytest.mark.parametrize(
    ("method", "rest", "body", "code"),
    [
        ("GET", "?timeoutSeconds=x", None, 400),
        ("DELETE", "/a?propagationPolicy=", None, 422),
        ("DELETE", "/a", b"null", 200),
    ],
)
def test_odd_options(api, method, rest, body, code):
    api.must("POST", MAPS, named("a"))
    assert api.send(method, MAPS + rest, body).code == code


def test_the_parameters_of_a_media_type_have_no_order(api):
    accept = {"Accept": "application/json;as=APIGroupDiscoveryList;g=apidiscovery.k8s.io;v=v2"}
    assert api.must("GET", "/apis", headers=accept)["kind"] == "APIGroupDiscoveryList"


def test_the_restarts_of_a_pod_include_those_of_its_sidecars(api):
    def status(name, restarts, state):
        return {"name": name, "image": "app", "started": True, "restartCount": restarts, "state": state}

    first = [{"name": "once", "image": "app"}, {"name": "beside", "image": "app", "restartPolicy": "Always"}]
    api.must("POST", PODS, pod("a", initContainers=first))
    statuses = {
        "initContainerStatuses": [status("once", 1, {"terminated": {}}), status("beside", 10, {"running": {}})],
        "containerStatuses": [status("app", 100, {"running": {}})],
    }
    api.must("PATCH", f"{PODS}/a/status", {"status": statuses}, MERGING)
    table = api.must("GET", PODS, headers={"Accept": "application/json;as=Table;g=meta.k8s.io;v=v1"})
    assert table["rows"][0]["cells"][3] == "110"


def test_what_the_history_has_forgotten_is_gone(api):
    for name in "ab":
        api.must("POST", MAPS, named(name))
    page = api.must("GET", f"{MAPS}?limit=1")["metadata"]
    for number in range(110):
        api.must("PUT", f"{MAPS}/b", named("b") | {"data": {"a": f"{number}" + "x" * 200_000}})
    (event,) = api.watch(f"{MAPS}?watch=1&resourceVersion={page['resourceVersion']}")
    assert (event["type"], event["object"]["code"], event["object"]["reason"]) == ("ERROR", 410, "Expired")
    gone = api.send("GET", f"{MAPS}?limit=1&continue={page['continue']}")
    assert gone.code == 410
    assert names(api.must("GET", f"{MAPS}?continue={gone.body['metadata']['continue']}")) == ["b"]


def test_a_watcher_that_stops_reading_is_closed_and_holds_up_nobody(api):
    api.must("POST", MAPS, named("large") | {"data": {"filling": "x" * 1_000_000}})
    stalled, reading = api.watch(f"{MAPS}?watch=1"), api.watch(f"{MAPS}?watch=1")
    next(reading)
    for count in map(str, range(160)):
        api.must("PATCH", f"{MAPS}/large", {"data": {"count": count}}, MERGING)
        assert next(reading)["object"]["data"]["count"] == count
    counts = [event["object"]["data"].get("count") for event in stalled]
    assert len(counts) < 40
    assert counts[1:] == [str(count) for count in range(len(counts) - 1)]


def replace_many_times(api, rounds):
    """A hundred at once, since waiting for each answer takes long on a busy machine."""
    head = f"PUT {MAPS}/a HTTP/1.1\r\nAuthorization: Bearer {api.token}\r\nContent-Type: application/json"
    bodies = [json.dumps(named("a") | {"data": {"count": str(number)}}) for number in range(100)]
    requests = "".join(f"{head}\r\nContent-Length: {len(body)}\r\n\r\n{body}" for body in bodies).encode()
    with closing(api.connect()) as connection:
        connection.connect()
        for _ in range(rounds):
            connection.sock.sendall(requests)
            answers = b""
            while answers.count(b"}\n") < len(bodies):
                answers += connection.sock.recv(65536) or pytest.fail("the connection was closed")
            assert answers.count(b"HTTP/1.1 200") == len(bodies)


def test_memory_is_flat_once_the_history_is_full():
    """`python -m bench serve` goes on to a million writes."""
    with serving(KUBELITH) as (api, process):
        api.must("POST", MAPS, named("a"))
        replace_many_times(api, 55)
        megabytes = resident_megabytes([process.pid])
        replace_many_times(api, 100)
        assert resident_megabytes([process.pid]) - megabytes < 0.5


def test_a_version_from_the_future_is_worth_asking_for_again(api):
    refusal = api.send("GET", f"{MAPS}?resourceVersion=99999")
    assert (refusal.code, refusal.body["details"]["retryAfterSeconds"]) == (504, 1)


def test_a_binding_gives_its_pod_the_zone_of_the_node(serve):
    api, zone = serve("--feature-gates", "PodTopologyLabelsAdmission=true"), {"topology.kubernetes.io/zone": "east"}
    api.must("POST", "/api/v1/nodes", named("node", labels=zone))
    api.must("POST", PODS, pod("a"))
    api.must("POST", f"{PODS}/a/binding", named("a") | {"target": {"kind": "Node", "name": "node"}})
    assert api.must("GET", f"{PODS}/a")["metadata"]["labels"] == {"app": "a"} | zone


@pytest.mark.parametrize(("release", "devices"), [("1.34", {"devices": None}), ("1.35", {})])
def test_an_empty_field_is_left_out_as_its_release_does(serve, release, devices):
    spec = {"driver": "example.com", "nodeName": "a", "pool": {"name": "a", "generation": 0, "resourceSliceCount": 1}}
    made = serve("-k", release).must("POST", "/apis/resource.k8s.io/v1/resourceslices", named("a") | {"spec": spec})
    assert made["spec"] == spec | devices


def test_a_node_port_and_an_address_have_one_holder(api):
    services = "/api/v1/namespaces/default/services"
    first = api.must("POST", services, named("a") | {"spec": {"type": "NodePort", "ports": [{"port": 80}]}})["spec"]
    rivals = [{"type": "NodePort", "ports": first["ports"]}, {"clusterIP": first["clusterIP"], "ports": [{"port": 80}]}]
    for spec in rivals:
        refusal = api.send("POST", services, named("b") | {"spec": spec})
        assert refusal.code == 422
        assert "already allocated" in refusal.body["message"]
    api.must("DELETE", f"{services}/a")
    assert api.send("POST", services, named("b") | {"spec": rivals[0] | rivals[1] | rivals[0]}).code == 201


@pytest.mark.parametrize(
    ("ports", "health_check", "code"),
    [([30001, 30001], 30002, 422), ([30001], 30001, 500), ([30001], 80, 500), ([30001], 30002, 201)],
)
def test_a_node_port_that_a_service_cannot_have(api, ports, health_check, code):
    spec = {"type": "LoadBalancer", "externalTrafficPolicy": "Local", "healthCheckNodePort": health_check}
    spec["ports"] = [
        {"name": f"p{i}", "port": i + 1, "nodePort": port, "protocol": ["TCP", "UDP"][i]}
        for i, port in enumerate(ports)
    ]
    assert api.send("POST", "/api/v1/namespaces/default/services", named("a") | {"spec": spec}).code == code


def test_a_definition_waits_for_the_finalizers_of_its_objects(api):
    api.must("POST", DEFINITIONS, MATERIAL["definition"])
    for name in "ab":
        api.must("POST", WIDGETS, WIDGET | named(name, finalizers=["example.com/hold"]))
    api.must("DELETE", f"{DEFINITIONS}/widgets.sequences.example.com")
    for name in "ab":
        assert api.must("PATCH", f"{WIDGETS}/{name}", {"metadata": {"finalizers": None}}, MERGING)["metadata"][
            "deletionTimestamp"
        ]
    assert names(api.must("GET", DEFINITIONS)) == []


def test_what_comes_into_a_deleted_namespace_goes_too(serve):
    api = serve("--controllers", "--no-admission")
    maps = "/api/v1/namespaces/shop/configmaps"
    api.must("POST", "/api/v1/namespaces", named("shop"))
    api.must("POST", maps, named("held", finalizers=["example.com/hold"]))
    api.must("DELETE", "/api/v1/namespaces/shop")
    api.must("POST", maps, named("late"))
    api.must("PATCH", f"{maps}/held", {"metadata": {"finalizers": None}}, MERGING)
    assert api.send("GET", "/api/v1/namespaces/shop").code == 404


def test_a_kind_is_served_while_its_definition_exists(api):
    api.must("POST", DEFINITIONS, MATERIAL["definition"])
    api.must("POST", WIDGETS, WIDGET | named("held", finalizers=["example.com/hold"]))
    watch = api.watch(f"{WIDGETS}?watch=1")
    api.must("DELETE", f"{DEFINITIONS}/widgets.sequences.example.com")
    assert api.send("POST", WIDGETS, WIDGET | named("late")).code == 403
    api.must("PATCH", f"{WIDGETS}/held", {"metadata": {"finalizers": None}}, MERGING)
    assert [event["type"] for event in watch] == ["ADDED", "MODIFIED", "DELETED"]
    assert api.send("GET", WIDGETS).code == api.send("GET", "/apis/sequences.example.com").code == 404
    assert names(api.must("GET", DEFINITIONS)) == []


def test_a_new_default_shows_in_old_objects(api):
    stored = api.must("POST", DEFINITIONS, MATERIAL["definition"])
    api.must("POST", WIDGETS, WIDGET | named("old") | {"spec": {}})
    versions = stored["spec"]["versions"]
    for version in versions:
        version["schema"]["openAPIV3Schema"]["properties"]["spec"]["properties"]["color"]["default"] = "red"
    api.must("PATCH", f"{DEFINITIONS}/{stored['metadata']['name']}", {"spec": {"versions": versions}}, MERGING)
    assert api.must("GET", f"{WIDGETS}/old")["spec"] == {"color": "red", "replicas": 1}


def test_a_definition_waits_for_a_name_that_is_taken(api):
    rival = copy.deepcopy(MATERIAL["definition"]) | named("others.sequences.example.com")
    rival["spec"]["names"] = {"plural": "others", "singular": "other", "kind": "Widget"}
    for definition in (MATERIAL["definition"], rival):
        api.must("POST", DEFINITIONS, definition)
    others = "/apis/sequences.example.com/v1/others"
    assert api.send("GET", others).code == 404
    api.must("DELETE", f"{DEFINITIONS}/widgets.sequences.example.com")
    assert api.send("GET", others).code == 200


def test_without_controllers_nothing_is_collected(api):
    api.must("POST", MAPS, owned("child", api.must("POST", MAPS, named("parent"))))
    api.must("DELETE", f"{MAPS}/parent")
    assert names(api.must("GET", MAPS)) == ["child"]


@pytest.mark.parametrize(
    ("policy", "left"), [("Background", []), ("Foreground", []), ("Orphan", ["child", "grandchild"])]
)
def test_garbage_is_collected(serve, policy, left):
    api = serve("--controllers")
    parent, other = (api.must("POST", MAPS, named(name)) for name in ("parent", "other"))
    api.must("POST", MAPS, owned("grandchild", api.must("POST", MAPS, owned("child", parent))))
    api.must("POST", MAPS, owned("shared", parent, other))
    api.must("DELETE", f"{MAPS}/parent?propagationPolicy={policy}")
    assert names(api.must("GET", MAPS)) == [*left, "other", "shared"]
    assert [owner["name"] for owner in api.must("GET", f"{MAPS}/shared")["metadata"]["ownerReferences"]] == ["other"]


def test_an_owner_in_the_foreground_waits_for_its_dependents(serve):
    api = serve("--controllers")
    api.must("POST", MAPS, owned("child", api.must("POST", MAPS, named("parent")), finalizers=["example.com/hold"]))
    api.must("DELETE", f"{MAPS}/parent?propagationPolicy=Foreground")
    assert names(api.must("GET", MAPS)) == ["child", "parent"]
    api.must("PATCH", f"{MAPS}/child", {"metadata": {"finalizers": None}}, MERGING)
    assert names(api.must("GET", MAPS)) == []


def test_a_deleted_namespace_is_emptied(serve):
    api, shop = serve("--controllers"), "/api/v1/namespaces/shop"
    assert api.send("POST", f"{shop}/configmaps", named("early")).body["message"] == 'namespaces "shop" not found'
    api.must("POST", "/api/v1/namespaces", named("shop"))
    api.must("POST", f"{shop}/pods", pod("bound", nodeName="node"))
    api.must("POST", f"{shop}/configmaps", named("held", finalizers=["example.com/hold"]))
    assert api.must("DELETE", shop)["status"]["phase"] == "Terminating"
    assert names(api.must("GET", f"{shop}/pods")) == []
    late = api.send("POST", f"{shop}/configmaps", named("late"))
    assert (late.code, late.body["details"]["causes"][0]["reason"]) == (403, "NamespaceTerminating")
    api.must("PATCH", f"{shop}/configmaps/held", {"metadata": {"finalizers": None}}, MERGING)
    assert api.send("GET", shop).code == 404
    assert api.send("DELETE", "/api/v1/namespaces/default").code == 403


def test_an_eviction_spends_its_budget(api):
    budgets = "/apis/policy/v1/namespaces/default/poddisruptionbudgets"
    api.must("POST", budgets, named("b") | {"spec": {"minAvailable": 1, "selector": {"matchLabels": {"app": "a"}}}})
    api.must("PATCH", f"{budgets}/b/status", {"status": {"observedGeneration": 1, "disruptionsAllowed": 1}}, MERGING)
    codes = []
    for name in "ab":
        api.must("POST", PODS, pod(name, nodeName="node"))
        running = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
        api.must("PATCH", f"{PODS}/{name}/status", {"status": running}, MERGING)
        codes.append(api.send("POST", f"{PODS}/{name}/eviction", named(name)).code)
    assert codes == [201, 429]
    assert list(api.must("GET", f"{budgets}/b")["status"]["disruptedPods"]) == ["a"]
    assert api.must("GET", f"{PODS}/a")["metadata"]["deletionGracePeriodSeconds"] == 30


def test_a_quota_with_a_status_is_charged(api):
    quotas, hard = "/api/v1/namespaces/default/resourcequotas", {"hard": {"configmaps": "1"}}
    api.must("POST", quotas, named("q") | {"spec": hard})
    api.must("PATCH", f"{quotas}/q/status", {"status": hard | {"used": {"configmaps": "0"}}}, MERGING)
    assert [api.send("POST", MAPS, named(name)).code for name in "ab"] == [201, 403]


def test_only_the_default_account_is_taken_to_exist(serve):
    api = serve()
    assert api.must("POST", PODS, pod("a"))["spec"]["serviceAccountName"] == "default"
    assert api.send("POST", PODS, pod("b", serviceAccountName="absent")).code == 403
    as_envtest = serve("--disable-admission-plugins", "ServiceAccount")
    assert "volumes" not in as_envtest.must("POST", PODS, pod("b", serviceAccountName="absent"))["spec"]


def test_an_account_has_the_rights_of_its_roles(api):
    accounts = "/api/v1/namespaces/default/serviceaccounts"
    api.must("POST", accounts, named("robot"))
    token = api.must("POST", f"{accounts}/robot/token", {"spec": {}})["status"]["token"]
    user = "system:serviceaccount:default:robot"
    senders = [{"Authorization": f"Bearer {token}"}, {"Impersonate-User": user}]
    assert [api.send("GET", MAPS, headers=sender).code for sender in senders] == [403, 403]

    rule = {"apiGroups": [""], "resources": ["configmaps"], "verbs": ["list", "patch"]}
    api.must("POST", f"{RBAC}/roles", named("reader") | {"rules": [rule]})
    subjects = [{"kind": "ServiceAccount", "name": "robot", "namespace": "default"}]
    role = {"kind": "Role", "name": "reader"}
    api.must("POST", f"{RBAC}/rolebindings", named("reader") | {"roleRef": role, "subjects": subjects})
    reviews = "/apis/authorization.k8s.io/v1"
    applied = {"apiVersion": "v1", "kind": "ConfigMap"} | named("a")
    for sender in senders:
        assert api.send("GET", MAPS, headers=sender).code == 200
        assert api.send("GET", "/api/v1/configmaps", headers=sender).code == 403
        applying = sender | {"Content-Type": "application/apply-patch+yaml"}
        assert api.send("PATCH", f"{MAPS}/a?fieldManager=robot", applied, applying).code == 403
        rules = api.must("POST", f"{reviews}/selfsubjectrulesreviews", {"spec": {"namespace": "default"}}, sender)
        assert rule in rules["status"]["resourceRules"]
    for verb, is_allowed in (("list", True), ("delete", False)):
        spec = {"user": user, "resourceAttributes": {"namespace": "default", "resource": "configmaps", "verb": verb}}
        assert api.must("POST", f"{reviews}/subjectaccessreviews", {"spec": spec})["status"]["allowed"] == is_allowed
    assert api.send("GET", MAPS, headers=senders[0] | {"Impersonate-User": "admin"}).code == 403

    review = api.must("POST", "/apis/authentication.k8s.io/v1/tokenreviews", {"spec": {"token": token}})
    assert review["status"]["user"]["username"] == user
    groups = ["system:serviceaccounts", "system:serviceaccounts:default", "system:authenticated"]
    assert review["status"]["user"]["groups"] == groups
    api.must("DELETE", f"{accounts}/robot")
    assert api.send("GET", MAPS, headers=senders[0]).code == 401


@pytest.mark.parametrize(
    ("who", "is_allowed"),
    [({"user": "a"}, False), ({"groups": ["a"]}, False), ({"groups": ["system:authenticated"]}, True)],
)
def test_a_review_of_access_adds_no_group(api, who, is_allowed):
    review = {"spec": who | {"nonResourceAttributes": {"path": "/apis", "verb": "get"}}}
    answer = api.must("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", review)
    assert answer["status"]["allowed"] == is_allowed


def test_the_signature_of_a_signing_request_is_verified(api, tmp_path):
    command = shlex.split("openssl req -new -newkey ed25519 -nodes -subj /CN=someone -outform DER -keyout")
    der = subprocess.run([*command, tmp_path / "key"], capture_output=True, check=True).stdout

    def send(name, content):
        pem = b"-----BEGIN CERTIFICATE REQUEST-----\n%b-----END CERTIFICATE REQUEST-----\n" % base64.encodebytes(
            content
        )
        spec = {"request": base64.b64encode(pem).decode(), "signerName": "example.com/a", "usages": ["client auth"]}
        return api.send("POST", "/apis/certificates.k8s.io/v1/certificatesigningrequests", named(name) | {"spec": spec})

    assert send("signed", der).body["spec"]["username"] == "admin"
    forged = send("forged", der.replace(b"someone", b"anybody"))
    assert (forged.code, forged.body["details"]["causes"][0]["field"]) == (422, "spec.request")


def test_what_needs_a_cluster_says_so(api):
    api.must("POST", PODS, pod("a"))
    for subresource in ("log", "exec", "portforward", "proxy/metrics"):
        reply = api.send("GET", f"{PODS}/a/{subresource}")
        assert reply.code == 501
        assert "does not support" in reply.body["message"]


def test_beta_apis_are_served_only_if_asked_for(serve):
    path = "/apis/resource.k8s.io/v1beta2/deviceclasses"
    assert serve().send("GET", path).code == 404
    api = serve("--all-apis")
    api.must("POST", path, named("a"))
    assert names(api.must("GET", "/apis/resource.k8s.io/v1/deviceclasses")) == ["a"]


@pytest.mark.parametrize(
    ("schema", "value", "phrase"),
    [
        ({"type": "integer", "maximum": 5}, 6, "spec in body should be less than or equal to 5:"),
        ({"type": "integer", "minimum": 5}, 4, "greater than or equal to 5:"),
        ({"type": "integer", "maximum": 5, "exclusiveMaximum": True}, 5, "less than 5:"),
        ({"type": "integer", "minimum": 5, "exclusiveMinimum": True}, 5, "greater than 5:"),
        ({"type": "string", "maxLength": 1}, "ab", "Too long: may not be more than 1 bytes"),
        ({"type": "string", "minLength": 3}, "ab", "at least 3 chars long"),
        ({"type": "string", "pattern": "^a$"}, "b", "should match"),
        ({"type": "array", "items": {"type": "integer"}, "maxItems": 1}, [1, 2], "Too many: must have at most 1 items"),
        ({"type": "array", "items": {"type": "integer"}, "minItems": 1}, [], "at least 1 items"),
    ],
)
def test_the_phrases_that_suites_look_for_are_kept(api, schema, value, phrase):
    root = {"type": "object", "properties": {"spec": schema}}
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": root}}
    definition = copy.deepcopy(MATERIAL["definition"])
    definition["spec"]["versions"] = [version]
    api.must("POST", DEFINITIONS, definition)
    assert phrase in api.send("POST", WIDGETS, WIDGET | named("a") | {"spec": value}).body["message"]
