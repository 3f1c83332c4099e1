"""A secret in a chart's values, a patch or what Flux reads is in no finding, change or complaint of a renderer."""

import base64
import json

import pytest

from tests.cli.repositories import application, flux_kustomization, helm_release, needs_renderers
from tests.secrets.planted import COPY, DATA, ENCODED, NUMBER, VALUES, WORD, assert_silent, formats_of, secret

pytestmark = needs_renderers

OWN_SOURCE = "{kind: GitRepository, name: flux-system}"
PASSWORD = f"db:\n  password: {WORD}\n"
TEMPLATE = secret("stringData:\n  password: {{ .Values.db.password }}")
SERVICE = "apiVersion: v1\nkind: Service\nmetadata:\n  name: s\nspec:\n  ports:\n    - port: {{ .Values.db.port }}\n"


def chart(values=PASSWORD, template=TEMPLATE, schema=None):
    files = {
        "Chart.yaml": "apiVersion: v2\nname: shop\nversion: 1.0.0\n",
        "values.yaml": values,
        "templates/a.yaml": template,
    }
    if schema:
        files["values.schema.json"] = json.dumps({"properties": {"db": {"properties": {"password": schema}}}})
    return {f"chart/{name}": text for name, text in files.items()}


def action(text):
    return chart(template=secret("stringData:\n  password: {{ %s }}" % text))  # noqa: UP031


def from_secret(body, reference="", **members):
    release = helm_release("./chart", OWN_SOURCE, f"  valuesFrom:\n    - {{kind: Secret, name: s{reference}}}\n")
    holder = secret(body, "  namespace: store\n")
    return chart("db: {password: a, port: 80}\n", **members) | {"release.yaml": f"{release}---\n{holder}"}


def overlay(more, resource=secret(DATA), **files):  # noqa: B008
    return {"app/kustomization.yaml": f"resources: [a.yaml]\n{more}\n", "app/a.yaml": resource} | {
        f"app/{name.replace('_', '.')}": text for name, text in files.items()
    }


def patched(patch, target="Secret"):
    return overlay(f"patches:\n  - target: {{kind: {target}}}\n    path: patch.yaml", patch_yaml=patch)


def substituted(text, value=WORD):
    more = "  postBuild:\n    substituteFrom: [{kind: Secret, name: s}]\n"
    variables = secret(f"stringData:\n  PASSWORD: {json.dumps(value)}", "  namespace: flux-system\n")
    return overlay("", text) | {"flux.yaml": f"{flux_kustomization('app', './app', more)}---\n{variables}"}


def pod(container):
    head = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\n"
    return f"{head}spec:\n  containers:\n    - name: a\n      image: a\n      {container}\n"


def in_kustomization(files):
    own = "helmGlobals: {chartHome: .}\nhelmCharts:\n- name: chart\n  releaseName: a\n  valuesInline:\n"
    return files | {"chart/values.yaml": "a: b\n", "kustomization.yaml": f"{own}    db:\n      password: {WORD}\n"}


IN_ENV = pod(
    "env: [{name: A, value: '{{ .Values.db.password }}'}, {name: B, value: '{{ b64enc .Values.db.password }}'}]"
)
WRONG_PORT = f"db: {{port: 99999, password: {WORD}}}\n"
REPOSITORIES = {
    **{
        f"values-{name}": chart(f"db:\n  password: {VALUES[name]}\n")
        for name in ("number", "alias", "known-tag", "open-quote", "template")
    },
    **{
        f"rendered-{name}": chart(f"db:\n  password: {json.dumps(VALUES[name])}\n")
        for name in ("alias", "known-tag", "colon", "template")
    },
    "values-on-one-line": chart(WRONG_PORT, SERVICE),
    "values-are-text": chart(f"password={WORD}\n"),
    "schema-pattern": chart(schema={"pattern": "^a$"}),
    "schema-number": chart(f"db:\n  password: {NUMBER}\n", schema={"maximum": 1}),
    "chart-fails": action('fail (printf "%s is too weak" .Values.db.password)'),
    "chart-fails-in-base64": action("fail (b64enc .Values.db.password)"),
    "chart-ranges-over-it": action("range .Values.db.password }}{{ end"),
    "chart-parses-it": action('mustToDate "2006" .Values.db.password'),
    "chart-templates-it": chart(
        f"db:\n  password: 'a{{{{{WORD}}}}}'\n", secret("stringData:\n  a: {{ tpl .Values.db.password . }}")
    ),
    "values-from-secret": from_secret(f"stringData:\n  values.yaml: |\n    {WRONG_PORT}", template=SERVICE),
    "values-from-encoded-secret": from_secret(
        f"data:\n  values.yaml: {base64.b64encode(WRONG_PORT.encode()).decode()}", template=SERVICE
    ),
    "values-from-broken-secret": from_secret(f"stringData:\n  values.yaml: |\n    db: *{WORD}"),
    "value-from-secret": from_secret(DATA, ", valuesKey: password, targetPath: db.password", schema={"pattern": "^a$"}),
    "value-from-secret-in-braces": from_secret(
        f"stringData:\n  password: '{{a}}{WORD}'", ", valuesKey: password, targetPath: db.password"
    ),
    "value-from-secret-in-a-field": from_secret(
        DATA,
        ", valuesKey: password, targetPath: db.port",
        template=SERVICE.replace("port: {", "port: 1\n      protocol: {"),
    ),
    "value-from-secret-with-a-comma": from_secret(
        f"stringData:\n  password: 'a,{WORD}'", ", valuesKey: password, targetPath: db.password"
    ),
    "values-in-a-field": chart(template=pod("imagePullPolicy: {{ .Values.db.password }}")),
    "values-of-a-kustomization": in_kustomization(action("fail .Values.db.password")),
    "values-of-a-release": chart(template=SERVICE)
    | {"release.yaml": helm_release("./chart", OWN_SOURCE, f"  values:\n    {WRONG_PORT}")},
    "parameter-of-an-application": chart("db: {}\n", schema={"pattern": "^a$"})
    | {
        "app.yaml": application(
            "shop", f"    path: chart\n    helm:\n      parameters: [{{name: db.password, value: {WORD}}}]\n"
        )
    },
    "patch-with-number": patched(secret(f"stringData:\n  other: {NUMBER}")),
    "patch-with-no-kind": patched(f"stringData:\n  other: {WORD}\n"),
    "patch-with-wrong-type": patched(secret(f"data: {WORD}")),
    "patch-with-alias": patched(secret(f"stringData:\n  other: *{WORD}")),
    "patch-that-is-text": patched(f"password={WORD}\n"),
    "inline-patch": overlay(
        f"patches:\n  - target: {{kind: Secret}}\n    patch: |\n      data:\n        other: {ENCODED}"
    ),
    "inline-patch-with-no-target": overlay(
        f"patches:\n  - patch: |\n      - {{op: add, path: /data/other, value: {ENCODED}}}"
    ),
    "inline-patch-of-a-pod": overlay(
        f"patches:\n  - target: {{kind: Pod}}\n    patch: '[{{op: add, path: /a, value: {WORD}}}]'", pod("")
    ),
    "json-patch-fails-test": patched(f"- {{op: test, path: /data/password, value: {WORD}}}\n"),
    "json-patch-lacks-path": patched(f"- {{op: add, path: /stringData/other, value: {WORD}}}\n"),
    "json-patch-unknown-op": patched(f"- {{op: set, path: /data/other, value: {ENCODED}}}\n"),
    "generator-with-no-key": overlay(f"secretGenerator:\n  - {{name: g, literals: [{WORD}]}}"),
    "generator-repeats-key": overlay(f"secretGenerator:\n  - {{name: g, literals: [a={WORD}, a={WORD}]}}"),
    "generator-with-mapping": overlay(f"secretGenerator:\n  - {{name: g, literals: {{password: {WORD}}}}}"),
    "generator-with-unknown-field": overlay(f"secretGenerator:\n  - {{name: g, literal: [a={WORD}]}}"),
    "generator-with-bad-file": overlay(
        "secretGenerator:\n  - {name: g, envs: [a.env]}", a_env=f"pass word={WORD}\n{WORD}!\n"
    ),
    "resource-with-no-name": overlay("", f"apiVersion: v1\nkind: Secret\n{DATA}\n"),
    "resource-with-no-kind": overlay("", f"apiVersion: v1\nmetadata: {{name: s}}\n{DATA}\n"),
    "resource-twice": overlay("", f"{COPY}\n---\n{COPY}\n"),
    "variable-in-a-field": substituted(pod("imagePullPolicy: ${PASSWORD}")),
    "variable-that-is-a-number": substituted(pod("workingDir: ${PASSWORD}"), NUMBER),
    "variable-that-breaks-yaml": substituted(pod("workingDir: ${PASSWORD}"), f"*{WORD}"),
}


# What a diff shows of these has a place for the secret.
CHANGED = {
    "values": chart(),
    "values-in-env": chart(template=IN_ENV),
    "other-values-in-env": chart("db: {password: a}\n", IN_ENV) | {"chart/values-prod.yaml": PASSWORD},
    "values-of-a-release": chart("", IN_ENV)
    | {"release.yaml": helm_release("./chart", OWN_SOURCE, f"  values:\n    {WRONG_PORT}")},
    "values-of-a-kustomization": in_kustomization(chart(template=IN_ENV)),
    "parameter-of-an-application": chart("", IN_ENV)
    | {
        "app.yaml": application(
            "shop", f"    path: chart\n    helm:\n      parameters: [{{name: db.password, value: {WORD}}}]\n"
        )
    },
    "variable-of-a-kustomization": overlay("", pod("workingDir: ${DB_PASS}"))
    | {"flux.yaml": flux_kustomization("app", "./app", f"  postBuild: {{substitute: {{DB_PASS: {WORD}}}}}\n")},
    "patch": patched(secret(f"stringData:\n  other: {WORD}")),
    "generator": overlay(f"secretGenerator:\n  - {{name: g, literals: [password={WORD}]}}"),
    "variable": substituted(pod("env: [{name: A, value: 'db://app:${PASSWORD}@db'}]")),
    "variable-in-a-number": substituted(pod("") + "  terminationGracePeriodSeconds: ${PASSWORD}\n", NUMBER),
    "values-from-secret": from_secret(
        f"stringData:\n  values.yaml: 'db: {{password: {WORD}}}'", template=pod("workingDir: {{ .Values.db.password }}")
    ),
}


@pytest.fixture
def render(kubelith, write, tmp_path):
    def run(files, *words):
        write({f"repo/{path}": text for path, text in files.items()} | {"before/README": ""})
        flags = ["--render", "--missing-schema=skip", "-v", "repo"]
        return kubelith(*words, *flags, env={"XDG_CACHE_HOME": str(tmp_path / "cache")})

    return run


@pytest.mark.parametrize("name", REPOSITORIES)
def test_a_repository_with_a_mistake(render, name):
    done = render(REPOSITORIES[name], "validate")
    assert (": error: " in done.stdout or "is not built" in done.stdout, "renderer-missing" in done.stdout) == (
        True,
        False,
    ), done.stdout
    assert_silent(done)


@pytest.mark.parametrize("name", CHANGED)
def test_changes(kubelith, render, name):
    for output in formats_of(kubelith, "diff"):
        done = render(CHANGED[name], "diff", "--previous", "before", "-o", output)
        assert done.stdout.count("(hidden)") > 0
        assert_silent(done)
        assert output != "jsonl" or all(json.loads(line)["valid"] for line in done.stdout.splitlines())


def test_each_format_of_a_finding(kubelith, render):
    for output in formats_of(kubelith, "validate"):
        assert_silent(render(REPOSITORIES["values-in-a-field"], "validate", "-o", output), [1])


def test_a_password_that_is_a_common_word_hides_no_other_place(render):
    files = chart("db: {password: postgres}\n", pod("workingDir: /var/lib/postgres"))
    assert "/var/lib/postgres" in render(files, "diff", "--previous", "before").stdout


def test_the_password_of_a_download(render, served):
    url = served[1].replace("//", f"//me:{WORD}@")
    done = render({"kustomization.yaml": f"resources: ['{url}/a.yaml']\n"}, "validate", "--allow-downloads")
    assert "cannot download" in done.stdout
    assert_silent(done)


def test_ordinary_values_stay_in_a_complaint(render):
    values = f"db: {{password: {WORD}, engine: postgresql}}\n"
    done = render(chart(values, "{{ range .Values.db.engine }}{{ end }}"), "validate")
    assert "iterate over postgresql" in done.stdout
