"""Admission and conversion webhooks, served by the test itself on loopback."""

import base64
import copy
import json
import shlex
import socket
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlencode

import pytest

from tests.sequences.client import APPLY, Client
from tests.sequences.requests import MATERIAL

from .conftest import DEFINITIONS, MAPS, PODS, named, names, pod

REGISTRATIONS = "/apis/admissionregistration.k8s.io/v1"


def certificate(folder, name):
    command = shlex.split(
        "openssl req -x509 -newkey ed25519 -nodes -subj /CN=localhost -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run(
        [*command, "-keyout", folder / f"{name}.key", "-out", folder / name], capture_output=True, check=True
    )
    return base64.b64encode((folder / name).read_bytes()).decode()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(review["request"])
        response = {"uid": review["request"]["uid"]} | self.server.answer(review["request"])
        body = json.dumps(review | {"request": None, "response": response} | self.server.head).encode()
        # The answer and the end of the connection then arrive together.
        self.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_CORK, 1)
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:-10])
        self.wfile.write(body[-10:])

    def log_message(self, *arguments):
        pass


@pytest.fixture
def webhook(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.client = {"url": f"https://127.0.0.1:{server.server_port}/a", "caBundle": certificate(tmp_path, "own")}
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(tmp_path / "own", tmp_path / "own.key")
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.requests, server.answer = [], lambda request: {"allowed": True}
        server.head = {}
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def configuration(sort, client, **settings):
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "resources": ["configmaps"], "operations": ["*"]}
    hook = {"name": "a.example.com", "clientConfig": client, "rules": [rule], "sideEffects": "None"}
    head = {"apiVersion": "admissionregistration.k8s.io/v1", "kind": f"{sort}WebhookConfiguration"}
    return head | named("test") | {"webhooks": [hook | {"admissionReviewVersions": ["v1"]} | settings]}


def register(api, sort, client, **settings):
    api.must("POST", f"{REGISTRATIONS}/{sort.lower()}webhookconfigurations", configuration(sort, client, **settings))


def test_a_mutating_webhook_patches_and_may_itself_write(api, webhook):
    def answer(request):
        Client(api.kubeconfig).must("POST", "/api/v1/namespaces/default/secrets", named(request["name"]))
        patch = json.dumps([{"op": "add", "path": "/data", "value": {"by": request["userInfo"]["username"]}}])
        encoded = base64.b64encode(patch.encode()).decode()
        return {"allowed": True, "patchType": "JSONPatch", "patch": encoded, "warnings": ['a "b"\r\nc']}

    webhook.answer = answer
    register(api, "Mutating", webhook.client)
    reply = api.send("POST", MAPS, named("a"))
    assert (reply.body["data"], reply.warnings) == ({"by": "admin"}, ['299 - "a \\"b\\"  c"'])
    assert names(api.must("GET", "/api/v1/secrets")) == ["a"]


def test_a_validating_webhook_sees_each_operation_and_can_deny(api, webhook):
    register(api, "Validating", webhook.client)
    api.must("POST", MAPS, named("a"))
    api.must("PUT", f"{MAPS}/a?dryRun=All", named("a") | {"data": {"b": "c"}})
    assert api.send("POST", MAPS, named("No_good")).code == 422
    webhook.answer = lambda request: {"allowed": False, "status": {"code": 403, "message": "it stays"}}
    denial = api.send("DELETE", f"{MAPS}/a")
    assert denial.code == 403
    assert denial.body["message"] == 'admission webhook "a.example.com" denied the request: it stays'
    seen = [
        (r["operation"], r["object"] is not None, r["oldObject"] is not None, r["dryRun"]) for r in webhook.requests
    ]
    assert seen == [("CREATE", True, False, False), ("UPDATE", True, True, True), ("DELETE", False, True, False)]


@pytest.mark.parametrize(("policy", "code"), [("Fail", 500), ("Ignore", 201)])
def test_a_webhook_with_another_certificate_is_not_spoken_to(api, webhook, tmp_path, policy, code):
    register(api, "Validating", webhook.client | {"caBundle": certificate(tmp_path, "other")}, failurePolicy=policy)
    assert api.send("POST", MAPS, named("a")).code == code
    assert webhook.requests == []


@pytest.mark.parametrize("headers", ["", f"Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,{'0' * 32}\n\n"])
def test_a_block_of_the_bundle_that_is_no_certificate_is_passed_over(api, webhook, headers):
    odd = f"-----BEGIN CERTIFICATE-----\n{headers}AAAA\n-----END CERTIFICATE-----\n".encode()
    bundle = base64.b64encode(odd + base64.b64decode(webhook.client["caBundle"]) + b"\0 the end").decode()
    register(api, "Validating", webhook.client | {"caBundle": bundle})
    api.must("POST", MAPS, named("a"))
    assert len(webhook.requests) == 1


def test_the_common_name_of_a_certificate_names_no_host(api, webhook):
    register(api, "Validating", webhook.client | {"url": f"https://localhost:{webhook.server_port}"})
    reply = api.send("POST", MAPS, named("a"))
    assert (reply.code, webhook.requests) == (500, [])
    assert "hostname mismatch" in reply.body["message"]


def test_an_answer_is_whole_though_its_webhook_hangs_up_at_once(api, webhook):
    register(api, "Validating", webhook.client)
    for size in range(0, 20_000, 1000):
        webhook.answer = lambda request, size=size: {"allowed": True, "auditAnnotations": {"a": "x" * size}}
        api.must("POST", f"{MAPS}?dryRun=All", named("a"))
    assert len(webhook.requests) == 20


def patching(path, value):
    patch = json.dumps([{"op": "add", "path": path, "value": value}]).encode()
    return {"allowed": True, "patchType": "JSONPatch", "patch": base64.b64encode(patch).decode()}


FILLING = patching("/data", {"a": "b"})


@pytest.mark.parametrize(("policy", "code"), [("Fail", 500), ("Ignore", 201)])
@pytest.mark.parametrize(
    ("sort", "head", "response"),
    [
        ("Mutating", {"kind": None}, FILLING),
        ("Mutating", {"apiVersion": "admission.k8s.io/v1beta1"}, FILLING),
        ("Mutating", {"response": None}, FILLING),
        ("Mutating", {}, FILLING | {"uid": "other"}),
        ("Mutating", {}, FILLING | {"allowed": "true"}),
        ("Mutating", {}, FILLING | {"patchType": None}),
        ("Mutating", {}, FILLING | {"patchType": "MergePatch"}),
        ("Mutating", {}, FILLING | {"patch": None}),
        ("Mutating", {}, FILLING | {"patch": "[]"}),
        ("Mutating", {}, FILLING | {"patch": base64.b64encode(b"{}").decode()}),
        ("Mutating", {}, FILLING | {"patch": base64.b64encode(b"[").decode()}),
        ("Validating", {}, FILLING),
        ("Validating", {}, FILLING | {"patch": None}),
    ],
)
def test_a_malformed_answer_is_a_failed_call(api, webhook, sort, head, response, policy, code):
    webhook.head, webhook.answer = head, lambda request: response
    register(api, sort, webhook.client, failurePolicy=policy)
    reply = api.send("POST", MAPS, named("a"))
    assert (reply.code, "data" in reply.body) == (code, False)


def test_an_answer_in_v1beta1_needs_only_its_response(api, webhook):
    webhook.head = {"apiVersion": None, "kind": None}
    webhook.answer = lambda request: FILLING | {"uid": None, "patchType": None}
    register(api, "Mutating", webhook.client, admissionReviewVersions=["v1beta1"])
    assert api.must("POST", MAPS, named("a"))["data"] == {"a": "b"}


def test_a_field_that_a_webhook_adds_is_dropped_if_it_is_unknown(api, webhook):
    webhook.answer = lambda request: patching("/metadata/ofTomorrow", 1)
    register(api, "Mutating", webhook.client)
    assert "ofTomorrow" not in api.must("POST", MAPS, named("a"))["metadata"]


@pytest.mark.parametrize(("space", "code", "stored"), [("kube-system", 400, []), ("", 201, ["default"])])
def test_a_webhook_cannot_move_an_object(api, webhook, space, code, stored):
    webhook.answer = lambda request: patching("/metadata/namespace", space)
    register(api, "Mutating", webhook.client)
    assert api.send("POST", MAPS, named("a")).code == code
    assert [one["metadata"]["namespace"] for one in api.must("GET", "/api/v1/configmaps")["items"]] == stored


def test_a_policy_cannot_take_an_object_out_of_its_namespace(serve):
    api = serve("--all-apis", "--feature-gates", "MutatingAdmissionPolicy=true")
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "resources": ["configmaps"], "operations": ["CREATE"]}
    removal = "[JSONPatch{op: 'remove', path: '/metadata/namespace'}, JSONPatch{op: 'remove', path: '/data'}]"
    mutation = {"patchType": "JSONPatch", "jsonPatch": {"expression": removal}}
    spec = {"matchConstraints": {"resourceRules": [rule]}, "mutations": [mutation], "reinvocationPolicy": "Never"}
    api.must("POST", f"{REGISTRATIONS}beta1/mutatingadmissionpolicies", named("a") | {"spec": spec})
    api.must(
        "POST", f"{REGISTRATIONS}beta1/mutatingadmissionpolicybindings", named("a") | {"spec": {"policyName": "a"}}
    )
    made = api.must("POST", MAPS, named("a") | {"data": {"a": "b"}})
    assert (made["metadata"]["namespace"], "data" in made) == ("default", False)


def test_an_apply_ends_though_a_webhook_gives_it_a_name_that_is_taken(api, webhook):
    api.must("POST", MAPS, named("taken"))
    webhook.answer = lambda request: patching("/metadata/name", "taken") | {"allowed": len(webhook.requests) < 5}
    register(api, "Mutating", webhook.client)
    applied = {"apiVersion": "v1", "kind": "ConfigMap"} | named("a")
    reply = api.send("PATCH", f"{MAPS}/a?fieldManager=a", applied, {"Content-Type": APPLY})
    assert (reply.code, reply.body["reason"], len(webhook.requests)) == (409, "AlreadyExists", 1)


def test_no_object_is_stored_whose_definition_went_during_a_call(api, webhook):
    def answer(request):
        Client(api.kubeconfig).must("DELETE", f"{DEFINITIONS}/widgets.sequences.example.com")
        return {"allowed": True}

    webhook.answer = answer
    api.must("POST", DEFINITIONS, MATERIAL["definition"])
    rule = {"apiGroups": ["*"], "apiVersions": ["*"], "resources": ["widgets"], "operations": ["CREATE"]}
    register(api, "Validating", webhook.client, rules=[rule])
    widgets = "/apis/sequences.example.com/v1/namespaces/default/widgets"
    widget = {"apiVersion": "sequences.example.com/v1", "kind": "Widget", "spec": {}} | named("a")
    assert api.send("POST", widgets, widget).code == 404
    api.must("POST", DEFINITIONS, MATERIAL["definition"])
    assert names(api.must("GET", widgets)) == []


def test_every_validating_webhook_is_called_though_one_denies(api, webhook):
    webhook.answer = lambda request: {"allowed": False}
    both = configuration("Validating", webhook.client)
    both["webhooks"].append(both["webhooks"][0] | {"name": "b.example.com"})
    api.must("POST", f"{REGISTRATIONS}/validatingwebhookconfigurations", both)
    assert (api.send("POST", MAPS, named("a")).code, len(webhook.requests)) == (400, 2)


@pytest.mark.parametrize("options", [{}, {"fieldManager": "me", "fieldValidation": "Strict"}])
def test_a_webhook_is_told_the_options_as_they_were_sent(api, webhook, options):
    register(api, "Validating", webhook.client)
    api.must("POST", f"{MAPS}?{urlencode(options)}", named("a"))
    assert webhook.requests[0]["options"] == {"kind": "CreateOptions", "apiVersion": "meta.k8s.io/v1"} | options


def test_a_webhook_behind_a_service_is_not_called(api):
    register(api, "Validating", {"service": {"namespace": "default", "name": "hook"}})
    reply = api.send("POST", MAPS, named("a"))
    assert reply.code == 500
    assert "loopback" in reply.body["message"]


def test_the_webhooks_of_an_export_are_never_called(serve, webhook, tmp_path):
    (tmp_path / "export.json").write_text(json.dumps(configuration("Validating", webhook.client) | named("a", uid="1")))
    reply = serve("--cluster", tmp_path / "export.json").send("POST", MAPS, named("a"))
    assert (reply.code, webhook.requests) == (201, [])
    assert "a.example.com" in reply.warnings[0]


def test_a_conversion_webhook_gives_each_version(api, webhook):
    def answer(request):
        version = request["desiredAPIVersion"]
        step = 1 if version.endswith("v2") else -1
        converted = [
            one | {"apiVersion": version, "spec": {"replicas": one["spec"]["replicas"] + step}}
            for one in request["objects"]
        ]
        return {"result": {"status": "Success"}, "convertedObjects": converted}

    webhook.answer = answer
    definition = copy.deepcopy(MATERIAL["definition"])
    settings = {"clientConfig": webhook.client, "conversionReviewVersions": ["v1"]}
    definition["spec"]["conversion"] = {"strategy": "Webhook", "webhook": settings}
    api.must("POST", DEFINITIONS, definition)
    v1, v2 = (f"/apis/sequences.example.com/{version}/namespaces/default/widgets" for version in ("v1", "v2"))
    watch = api.watch(f"{v2}?watch=1")
    widget = {"apiVersion": "sequences.example.com/v2", "kind": "Widget", "spec": {"replicas": 5}} | named("a")
    made = api.must("POST", v2, widget)
    assert [made["spec"], api.must("GET", f"{v1}/a")["spec"]] == [{"replicas": 5}, {"replicas": 4}]
    assert api.must("GET", v2)["items"] == [next(watch)["object"]] == [made]
    api.must("PUT", f"{v2}/a", made | {"spec": {"replicas": 7}})
    assert api.must("GET", f"{v1}/a")["spec"] == {"replicas": 6}
    webhook.head = {"kind": None}
    assert api.send("GET", f"{v2}/a").code == 500


BINDING = named("a") | {"target": {"kind": "Node", "name": "node"}}
ACTIONS = [
    ("pods/a/binding", BINDING, ("", "Binding")),
    ("bindings", BINDING, ("", "Binding")),
    ("pods/a/eviction", named("a") | {"apiVersion": "policy/v1beta1", "kind": "Eviction"}, ("policy", "Eviction")),
    ("serviceaccounts/a/token", {"spec": {}}, ("authentication.k8s.io", "TokenRequest")),
]


def rule_about(path):
    resource = path.replace("/a/", "/")
    return {"apiGroups": [""], "apiVersions": ["v1"], "resources": [resource], "operations": ["CREATE"]}


@pytest.fixture
def act(api):
    """Posts to a path of the namespace, which has a pod and an account named a."""
    api.must("POST", PODS, pod("a"))
    api.must("POST", "/api/v1/namespaces/default/serviceaccounts", named("a"))
    return lambda path, body: api.send("POST", f"/api/v1/namespaces/default/{path}", body)


@pytest.mark.parametrize(("path", "body", "kind"), ACTIONS)
def test_a_webhook_is_asked_about_what_acts_on_an_object(api, webhook, act, path, body, kind):
    before = api.must("GET", f"{PODS}/a")
    register(api, "Validating", webhook.client, rules=[rule_about(path)])
    webhook.answer = lambda request: {"allowed": False, "status": {"code": 429}}
    assert act(path, body).code == 429
    assert api.must("GET", f"{PODS}/a") == before
    (request,) = webhook.requests
    assert (request["kind"]["group"], request["kind"]["kind"]) == kind
    assert request["resource"] == {"group": "", "version": "v1", "resource": path.split("/")[0]}
    assert (request["name"], request.get("subResource", "bindings")) == ("a", path.split("/")[-1])
    assert request["object"]["metadata"] == {"name": "a", "namespace": "default"}
    webhook.answer = lambda request: {"allowed": True}
    assert act(path, body).code == 201


@pytest.mark.parametrize(("path", "body", "kind"), ACTIONS)
def test_a_policy_is_asked_about_it_too(api, act, path, body, kind):
    spec = {
        "matchConstraints": {"resourceRules": [rule_about(path)]},
        "validations": [{"expression": "false", "messageExpression": "request.kind.kind + ' ' + object.metadata.name"}],
    }
    binding = {"policyName": "a", "validationActions": ["Deny"]}
    api.must("POST", f"{REGISTRATIONS}/validatingadmissionpolicies", named("a") | {"spec": spec})
    api.must("POST", f"{REGISTRATIONS}/validatingadmissionpolicybindings", named("a") | {"spec": binding})
    refusal = act(path, body)
    assert (refusal.code, f"{kind[1]} a" in refusal.body["message"]) == (422, True)


def test_a_webhook_can_bind_a_pod_elsewhere(api, webhook, act):
    register(api, "Mutating", webhook.client, rules=[rule_about("pods/a/binding")])
    webhook.answer = lambda _: patching("/target/name", "other")
    assert act("pods/a/binding", BINDING).code == 201
    assert api.must("GET", f"{PODS}/a")["spec"]["nodeName"] == "other"
