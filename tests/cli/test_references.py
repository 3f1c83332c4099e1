"""`--references`."""

import pytest
from manifests import rows
from repositories import planted

SHOP = {
    "web.yaml": """\
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web, tier: front}}
    spec:
      serviceAccountName: default
      containers:
        - name: app
          image: web
          ports: [{name: http, containerPort: 8080}]
          env: [{name: MODE, valueFrom: {configMapKeyRef: {name: settings, key: mode}}}]
          envFrom: [{secretRef: {name: spare, optional: true}}]
      volumes: [{name: tls, secret: {secretName: made}}]
""",
    "rest.yaml": """\
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  selector: {app: web, tier: front}
  ports: [{port: 80, targetPort: http}]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: web}
spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec: {maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: web}
spec: {secretName: made}
""",
    "settings.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndata: {mode: live}\n",
}


@pytest.fixture
def advice(kubelith, write):
    def run(files, *flags):
        write({f"shop/{path}": text for path, text in files.items()})
        done = kubelith("validate", "--missing-schema=skip", "-o", "jsonl", *flags, "shop")
        assert done.returncode == 0, done.stdout
        return [(row["file"], warning["line"], warning["rule"]) for row in rows(done) for warning in row["warnings"]]

    return run


def test_a_whole_deploy_draws_no_advice(advice):
    assert advice(SHOP, "--references") == []


@pytest.mark.parametrize(
    ("path", "old", "new", "line", "rule"),
    [
        ("rest.yaml", "tier: front", "tier: back", 5, "advice-service-selects-nothing"),
        ("rest.yaml", "targetPort: http", "targetPort: web", 6, "advice-port-missing"),
        ("rest.yaml", "number: 80", "number: 81", 11, "advice-port-missing"),
        ("rest.yaml", "name: web, port", "name: api, port", 11, "advice-reference-missing"),
        ("rest.yaml", "kind: Deployment", "kind: StatefulSet", 16, "advice-reference-missing"),
        ("web.yaml", "Name: default", "Name: shop", 9, "advice-reference-missing"),
        ("web.yaml", "key: mode", "key: mood", 14, "advice-key-missing"),
        ("web.yaml", ", optional: true", "", 15, "advice-reference-missing"),
        ("web.yaml", "secret: {secretName:", "persistentVolumeClaim: {claimName:", 16, "advice-reference-missing"),
    ],
)
def test_a_reference_that_leads_nowhere(advice, path, old, new, line, rule):
    files = planted(SHOP, path, old, new)
    assert advice(files) == []
    assert advice(files, "--references") == [(f"shop/{path}", line, rule)]


def test_an_object_that_is_there_twice(advice):
    assert advice(SHOP | {"twin.yaml": SHOP["settings.yaml"]}, "--references") == [
        ("shop/twin.yaml", 3, "advice-object-twice")
    ]


def test_the_cluster_counts_in_its_own_namespace(advice, write):
    files = {path: text for path, text in SHOP.items() if path != "settings.yaml"}
    write(
        {
            "here.yaml": SHOP["settings.yaml"],
            "there.yaml": SHOP["settings.yaml"].replace("settings}", "settings, namespace: b}"),
        }
    )
    assert advice(files, "--references", "--cluster", "here.yaml") == []
    assert advice(files, "--references", "--cluster", "there.yaml") == [
        ("shop/web.yaml", 14, "advice-reference-missing")
    ]
