"""The inputs that fuzz/requests.cpp starts from."""

import base64
import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tests.sequences.client import APPLY, JSON_PATCH, STRATEGIC_PATCH
from tests.sequences.requests import MATERIAL, TABLE, Generator, Request, collection_of, fresh_object
from tests.serve.conftest import DEFINITIONS, MAPS, named
from tests.serve.test_webhooks import REGISTRATIONS, configuration, patching

SCHEMA = Path(__file__).resolve().parent.parent / "schema/gen/schema.json"
PROTOBUF = "application/vnd.kubernetes.protobuf"


def spelt(requests: list[Request]) -> str:
    def one(request: Request) -> str:
        headers = "".join(f"{name}: {value}\n" for name, value in request.headers.items())
        head = f"{request.method} {request.target}\n{headers}\n"
        if isinstance(request.body, bytes):
            return head + request.body.decode(errors="replace")
        return head if request.body is None else head + json.dumps(request.body, separators=(",", ":"))

    return "\n===\n".join(map(one, requests)).replace("$NAMESPACE", "default")


def lifetimes(objects: list[Any]) -> Iterator[str]:
    """One object of each kind is watched, written in each way, shown and deleted."""
    kinds = {
        (kind["apiVersion"], kind["type"].split(".")[-1]): kind for kind in json.loads(SCHEMA.read_text())["kinds"]
    }
    for obj in {obj["kind"]: obj for obj in objects if (obj["apiVersion"], obj["kind"]) in kinds}.values():
        kind = kinds[obj["apiVersion"], obj["kind"]]
        path = collection_of({"plural": kind.get("plural")}, obj["apiVersion"])
        if not kind.get("namespaced"):
            path = path.replace("/namespaces/$NAMESPACE", "")
        metadata = {key: value for key, value in obj.get("metadata", {}).items() if key != "namespace"}
        own = f"{path}/{metadata.get('name')}"
        yield spelt(
            [
                Request("GET", path, {"watch": 1}, None, {"Accept": TABLE}),
                Request("POST", path, {}, obj | {"metadata": metadata}, {"Accept": PROTOBUF}),
                Request(
                    "PATCH", f"{own}/status", {}, {"status": obj.get("status", {})}, {"Content-Type": STRATEGIC_PATCH}
                ),
                Request("PATCH", own, {"fieldManager": "a"}, obj | {"metadata": metadata}, {"Content-Type": APPLY}),
                Request("PATCH", own, {}, [{"op": "remove", "path": "/spec"}], {"Content-Type": JSON_PATCH}),
                Request("DELETE", own, {"propagationPolicy": "Foreground"}),
            ]
        )


def sequences() -> Iterator[str]:
    """As those that are compared with a real server."""
    for number, kind in enumerate(MATERIAL["kinds"]):
        version = kind["versions"][0]
        generator = Generator(random.Random(number), kind)
        start = [Request("POST", DEFINITIONS, {}, MATERIAL["definition"])] if "example.com" in version else []
        start += [Request("POST", collection_of(kind, version), {}, fresh_object(kind, version, name)) for name in "ab"]
        yield spelt(start + [generator.next() for _ in range(20)])


def lists_and_watches() -> Iterator[str]:
    writes = [Request("POST", MAPS, {}, named(name)) for name in "abc"] + [Request("DELETE", f"{MAPS}/b")]
    tokens = [base64.urlsafe_b64encode(f"{version} 2 default/a".encode()).decode() for version in (0, 1, 10**6)]
    queries = [{"limit": 1, "continue": token} for token in [*tokens, "a"]]
    queries += [{"watch": 1, "resourceVersion": version} for version in (1, "a", 10**6)]
    queries += [
        {"watch": watches, "resourceVersionMatch": match, "sendInitialEvents": "true"}
        for watches in (0, 1)
        for match in ("", "Exact", "Odd")
    ]
    yield from (spelt([*writes, Request("GET", MAPS, query)]) for query in queries)


def webhooks() -> Iterator[str]:
    client = {"url": "https://127.0.0.1/a"}
    chosen = {"matchConditions": [{"name": "a", "expression": "request.name != 'b'"}], "reinvocationPolicy": "IfNeeded"}
    registrations = [
        Request("POST", f"{REGISTRATIONS}/{sort.lower()}webhookconfigurations", {}, configuration(sort, client, **more))
        for sort, more in (("Mutating", chosen), ("Validating", {"objectSelector": {}, "failurePolicy": "Ignore"}))
    ]
    writes = [Request("POST", MAPS, {}, named("a")), Request("PUT", f"{MAPS}/a", {"dryRun": "All"}, named("a"))]
    denial = {"allowed": False, "status": {"code": 403, "message": "no", "details": {"causes": [{"field": "a"}]}}}
    for response in (
        {"allowed": True, "warnings": ["a"]},
        denial,
        {"allowed": 1},
        patching("/data", {"a": "b"}),
        patching("/data/a/b", 1),
        patching("/kind", "Pod"),
    ):
        answer = answering("admission.k8s.io/v1", "AdmissionReview", response)
        yield spelt([answer, *registrations, *writes, Request("DELETE", f"{MAPS}/a")])

    definition = MATERIAL["definition"]
    conversion = {"strategy": "Webhook", "webhook": {"clientConfig": client, "conversionReviewVersions": ["v1"]}}
    first = definition["spec"]["versions"][0]
    spec = definition["spec"] | {
        "conversion": conversion,
        "versions": [first, first | {"name": "v2", "storage": False}],
    }
    old, new = (f"{spec['group']}/{version['name']}" for version in spec["versions"])
    widget = {"kind": spec["names"]["kind"], "spec": {}} | named("a", namespace="default")
    for result in ({"status": "Success"}, {"status": "Failure", "message": "no"}):
        for version in (old, new):
            response = {"result": result, "convertedObjects": [widget | {"apiVersion": version}]}
            yield spelt(
                [
                    answering("apiextensions.k8s.io/v1", "ConversionReview", response),
                    Request("POST", DEFINITIONS, {}, definition | {"spec": spec}),
                    Request("POST", collection_of(spec["names"], new), {}, widget | {"apiVersion": new}),
                    Request("POST", collection_of(spec["names"], old), {}, widget | {"apiVersion": old}),
                    Request("GET", collection_of(spec["names"], new)),
                ]
            )


def answering(api_version: str, kind: str, response: dict[str, Any]) -> Request:
    return Request("ANSWER", "/", {}, {"apiVersion": api_version, "kind": kind, "response": {"uid": "@"} | response})


def every_seed(objects: list[Any]) -> Iterator[str]:
    yield from lifetimes(objects)
    yield from sequences()
    yield from webhooks()
    yield from lists_and_watches()
    yield spelt([Request("GET", "/openapi/v2", headers={"Accept": "application/com.github.proto-openapi+protobuf"})])
    described = ["/version", "/api", "/api/v1", "/apis", "/apis/apps", "/openapi/v3", "/openapi/v3/apis/policy/v1"]
    aggregated = {"Accept": "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList"}
    yield spelt([*(Request("GET", path) for path in described), Request("GET", "/apis", headers=aggregated)])
