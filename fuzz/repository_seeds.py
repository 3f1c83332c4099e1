"""The inputs that the targets `editor`, `configuration` and `rendering` start from."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from tests.cli import repositories
from tests.cli.manifests import WIDGET_CRD

ROOT = Path(__file__).resolve().parents[1]
ORIGIN = "  annotations:\n    config.kubernetes.io/origin: |\n      path: @/base/deployment.yaml\n"
# What the renderers might print for the tests' repositories, with faults to trace.
OUTPUTS = {
    "kustomize": repositories.DEPLOYMENT.replace("  name: web\n", ORIGIN + "  name: prod-web\n  namespace: Prod\n")
    + "          ports: [{containerPort: 80800}]\n  minReadySeconds: -5\n",
    "helm": "---\n# Source: shop/templates/service.yaml\napiVersion: v1\nkind: Service\nmetadata:\n  name: A\n"
    "  labels:\n    tier: front end\nspec:\n  ports:\n    - name: http\n      port: 80000\n",
}
KUSTOMIZE_COMPLAINTS = [
    "no matches for 'size.yaml' with config: `a`: kind: Secret {a}",
    "external plugins disabled",
    'exec: "helm": executable file not found',
    "literal sources [a]",
]
HELM_COMPLAINTS = [
    "values don't meet the schema: - at '/service/port': maximum: got 80000, want 1",
    "values don't meet the schema: - service.port: too large",
    "failed parsing --set data: key a has no value",
    "execution error at (shop/templates/service.yaml:1:2): give a name",
    "unknown flag: --skip-schema-validation",
]


def joined(files: dict[str, str]) -> str:
    return "\0".join(f"{path}\n{text}" for path, text in files.items())


def sessions() -> Iterator[str]:
    faults = (ROOT / "tests/editor/six-faults.yaml").read_text(encoding="utf-8")
    widget = WIDGET_CRD + "---\napiVersion: example.com/v1\nkind: Widget\nmetadata: {name: a}\nspec: {sise: 1}\n"
    old = '{"apiVersion": "batch/v1beta1", "kind": "CronJob",\r\n"metadata": {"name": "é😀"}}'
    for text in (faults, widget, old, "{" + '"é😀": 1, ' * 200 + old[1:]):
        for number, typed in enumerate(["", "\n  - na", ": [", '"', "\r", "\n---\nkind: ", "😀", "&a *a <<: "]):
            edits = [f"{chr(1 + step)}{chr(5 + 13 * number + step)}{chr(1 + step)}{typed}" for step in range(3)]
            yield "\0".join([text, *edits])
    start = {"line": 3, "character": 9}
    params = {
        "textDocument": {"uri": "@/edited.yaml", "version": 2, "text": faults},
        "position": start,
        "range": {"start": start, "end": {"line": 30, "character": 0}},
        "context": {"only": ["quickfix"]},
        "contentChanges": [{"text": old}],
        "changes": [{"uri": "@/.kubelith.yaml", "type": 2}],
        "event": {"added": [{"uri": "@/a"}], "removed": [{"uri": "@"}]},
    }
    for method in ("didOpen", "didChange", "didSave", "didClose", "completion", "hover", "codeAction"):
        head = {} if method.startswith("did") else {"id": "a"}
        yield (
            faults
            + "\0"
            + json.dumps({**head, "method": f"textDocument/{method}", "params": params}, ensure_ascii=False)
        )
    for method in ("workspace/didChangeWatchedFiles", "workspace/didChangeWorkspaceFolders", "initialized", "exit"):
        yield old + "\0" + json.dumps({"method": method, "params": params}, ensure_ascii=False)
    for raw in ("Content-Length: 1\r\n\r\n{}", "Content-Type: a; charset=b\r\nContent-Length: 2\r\n\r\n[]", "a\n\n"):
        yield f'{old}\0!{raw}\0{{"id": 9, "method": "shutdown"}}'


def configurations() -> Iterator[str]:
    yield re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/configuration.md").read_text(encoding="utf-8"), re.DOTALL)[0]
    yield '{"output": "json", "ignore-rule": ["range"], "overrides": [{"paths": "**/[a-c]?", "exclude": "/a"}]}'
    yield "\ufeff---\r\njobs: 2\r\nschema: &s 'a'\r\noverrides:\r\n- &o {paths: [a], cluster: *s}\r\n- <<: *o\r\n"
    yield "allow-downloads: true\nkubernetes-versoin: 1.40\n"


def repositories_with_output() -> Iterator[dict[str, str]]:
    built, rendered = OUTPUTS["kustomize"], OUTPUTS["helm"]
    overlays = repositories.planted(repositories.OVERLAYS, "prod/size.yaml", "8080", "80800") | {"kustomize": built}
    chart = repositories.planted(repositories.CHART, "chart/values.yaml", "front", "front end") | {"helm": rendered}
    yield overlays
    yield chart
    yield overlays | {"kustomize": "Error: accumulating resources: 'size.yaml' must resolve to a file': gone"}
    yield chart | {"helm": "Error: template: shop/templates/service.yaml:16:7: nil pointer"}
    yield from (overlays | {"kustomize": f"Error: {complaint}"} for complaint in KUSTOMIZE_COMPLAINTS)
    yield from (chart | {"helm": f"Error: {complaint}"} for complaint in HELM_COMPLAINTS)
    yield overlays | {"prod/kustomization.yaml": "resources: [gone.yaml]", "kustomize": "Error: no 'gone.yaml'"}
    yield overlays | {"prod/size.yaml": "a: [", "kustomize": "Error: size.yaml is bad"}
    yield chart | {"chart/values.yaml": "a: [", "helm": "Error: bad values"}
    needs = "apiVersion: v2\nname: all\ndependencies: [{name: shop, alias: a, repository: 'file://../chart'}]\n"
    yield chart | {"all/Chart.yaml": needs, "helm": rendered.replace("shop/", "all/charts/a/")}
    remote = "resources: ['https://example.com/a/b.git//c?ref=v1', 'https://example.com/a.yaml']\n"
    remote += "helmCharts: [{name: a, repo: 'oci://example.com/b', version: 1.0.0}]"
    for programs in ({}, {"git": "", "curl": repositories.DEPLOYMENT, "helm": "", "allow-downloads": ""}):
        yield overlays | {"dev/kustomization.yaml": remote} | programs
    more = "  targetNamespace: a\n  components: [../dev]\n"
    more += "  postBuild: {substitute: {A: b}, substituteFrom: [{kind: ConfigMap, name: values}]}\n"
    variables = built.replace("proxy", "${A:=c}-${A/b/c}-${A:0:1}")
    yield overlays | {"sync.yaml": repositories.flux_kustomization("apps", "./prod", more), "kustomize": variables}
    values = (
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: v}\ndata:\n  values.yaml: |\n    service: {port: 80000}\n"
    )
    release = repositories.helm_release(
        "./chart", repositories.OWN_SOURCE, "  valuesFrom: [{kind: ConfigMap, name: v}]\n"
    )
    yield chart | {"release.yaml": f"{release}---\n{values}"}
    secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: v}\nstringData: {values.yaml: 'tier: front end'}\n"
    yield chart | {"release.yaml": f"{release.replace('ConfigMap', 'Secret')}---\n{secret}"}
    for source in (
        "    path: chart\n    helm: {valueFiles: [values.yaml], parameters: [{name: service.port, value: '80000'}]}\n",
        "    path: prod\n    kustomize: {namePrefix: a, images: ['web=a:1']}\n",
        "    path: base\n    directory: {recurse: true, include: '{*.yaml,*.json}'}\n",
    ):
        yield chart | overlays | {"app.yaml": repositories.application("a", source)}
    listed = "  - list: {elements: [{name: a, port: 80000}]}\n"
    git = "{git: {files: [{path: '*/values.yaml'}], values: {a: '{{path[0]}}'}}}"
    source = "        path: chart\n        helm: {parameters: [{name: service.port, value: '{{port}}'}]}\n"
    for generators, more in (
        (listed, ""),
        (listed, "  goTemplate: true\n  templatePatch: 'spec: {project: {{ normalize .name }}}'\n"),
        (f"  - matrix: {{generators: [{git}, {{clusters: {{}}}}]}}\n", ""),
        ("  - merge: {mergeKeys: [path], generators: [{git: {directories: [{path: 'c*'}]}}, {list: {}}]}\n", ""),
    ):
        yield chart | {"set.yaml": repositories.application_set(generators, source, more)}


def every_seed() -> Iterator[tuple[str, str]]:
    yield from (("editor", text) for text in sessions())
    yield from (("configuration", text) for text in configurations())
    yield from (("rendering", joined(files)) for files in repositories_with_output())
