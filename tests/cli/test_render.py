"""`--render`, with the real kustomize and helm."""

import os
import re
import shutil
import subprocess

import pytest
from manifests import WIDGET_CRD, config_map, rows
from repositories import (
    CHART,
    OVERLAYS,
    OWN_SOURCE,
    application,
    built,
    flux_kustomization,
    helm_release,
    needs_renderers,
    places,
    planted,
)

pytestmark = needs_renderers

SEALED = "ENC[AES256_GCM,data:AAAA,iv:AAAA,tag:AAAA,type:str]"


def test_roots_are_judged_and_their_bases_are_not(render):
    done = render(OVERLAYS | CHART | {"other.yaml": config_map()})
    assert done.returncode == 0, done.stdout
    assert [(row["file"], row["namespace"], row["name"]) for row in rows(done)] == [
        ("repo/chart/templates/service.yaml", "", "release-name"),
        ("repo/base/deployment.yaml", "dev", "web"),
        ("repo/base/deployment.yaml", "prod", "prod-web"),
        ("repo/other.yaml", "", "a"),
    ]


@pytest.mark.parametrize(
    ("configuration", "verdicts"),
    [
        ("overrides: [{paths: [prod], ignore-rule: allowed-values}]", [("dev", False), ("prod", True)]),
        ("exclude: [dev]", [("prod", False)]),
    ],
)
def test_a_deploy_is_configured_by_the_file_that_declares_it(render, configuration, verdicts):
    faulty = {"base/deployment.yaml": OVERLAYS["base/deployment.yaml"].replace("Always", "Sometimes")}
    done = render(OVERLAYS | faulty | {".kubelith.yaml": configuration})
    assert sorted((row["namespace"], row["valid"]) for row in rows(done)) == verdicts


def test_what_is_built_has_no_trace_of_the_tracing(render):
    assert all("annotations" not in obj["metadata"] for obj in built(render(OVERLAYS, command="dry-run"), "Deployment"))


@pytest.mark.parametrize(
    ("path", "old", "new", "line", "rule"),
    [
        ("base/deployment.yaml", "Always", "Sometimes", 13, "allowed-values"),
        ("base/deployment.yaml", "imagePullPolicy", "pullPolicy", 13, "unknown-field"),
        ("base/deployment.yaml", "          image: web\n", "", 11, "required"),
        ("prod/size.yaml", "8080", "80800", 11, "range"),
        ("prod/size.yaml", "containerPort", "name: web\n              port", 12, "unknown-field"),
        ("prod/kustomization.yaml", "value: 5", "value: -5", 10, "range"),
        ("prod/kustomization.yaml", "namespace: prod", "namespace: Prod", 1, "dns-label"),
        ("prod/kustomization.yaml", "namePrefix", "namePrefx", 2, "render-failed"),
        ("prod/kustomization.yaml", "../base]", "../base, gone.yaml]", 3, "render-failed"),
        ("chart/templates/service.yaml", "UDP", "udp", 17, "allowed-values"),
        ("chart/templates/service.yaml", "{{ .Values.service.port }}", "{{ nonsense }}", 16, "render-failed"),
        ("chart/values.yaml", "port: 80", "port: 80000", 3, "range"),
        ("chart/values.yaml", "front", "front end", 5, "label-value"),
        ("chart/values.yaml", "  labels:", "\tlabels:", 4, "yaml-syntax"),
    ],
)
def test_a_fault_is_reported_where_it_was_written(render, path, old, new, line, rule):
    files = planted(CHART if path.startswith("chart") else OVERLAYS, path, old, new)
    assert set(places(render(files))) == {(f"repo/{path}", line, rule)}


def test_the_findings_of_one_object_keep_their_own_files(render, kubelith):
    render(planted(planted(OVERLAYS, "prod/size.yaml", "8080", "80800"), "base/deployment.yaml", "Always", "Ever"))
    text = kubelith("validate", "--render", "repo/prod").stdout
    assert "repo/prod/size.yaml:11:30: error" in text
    assert "repo/base/deployment.yaml:13:28: error" in text
    assert "containerPort: 80800\n" in text
    assert "(in repo/prod)" in text


def test_markdown_names_the_own_file_of_each_finding(kubelith, write):
    files = planted(planted(OVERLAYS, "base/deployment.yaml", "Always", "Ever"), "prod/size.yaml", "8080", "80800")
    write({f"repo/{path}": text for path, text in files.items()} | {"before/README": ""})
    text = kubelith("diff", "--render", "--previous", "before", "-o", "markdown", "repo").stdout
    assert set(re.findall(r"at `(.*?)`", text)) == {"repo/base/deployment.yaml:13", "repo/prod/size.yaml:11"}


def test_flux_is_followed_with_its_namespaces_values_and_variables(render):
    more = "  targetNamespace: live\n  postBuild:\n    substitute: {PORT: '81'}\n"
    more += "    substituteFrom: [{kind: ConfigMap, name: settings}]\n"
    values = "  valuesFrom: [{kind: ConfigMap, name: values}]\n  values:\n    service:\n      port: ${PORT}\n"
    files = CHART | {
        "clusters/a/sync.yaml": flux_kustomization("flux-system", "./clusters/a"),
        "clusters/a/apps.yaml": flux_kustomization("apps", "./apps", more),
        "clusters/a/settings.yaml": config_map("settings", "data: {TIER: gold}\n"),
        "apps/release.yaml": helm_release("./chart", OWN_SOURCE, values),
        "apps/values.yaml": config_map("values", "data: {values.yaml: 'service: {labels: {tier: ${TIER}-${X:=1}}}'}\n"),
    }
    (service,) = built(render(files, command="dry-run"), "Service")
    assert (service["metadata"]["namespace"], service["metadata"]["labels"]) == ("live", {"tier": "gold-1"})
    assert service["spec"]["ports"][1]["port"] == 81
    wrong = planted(files, "apps/release.yaml", "${PORT}", "70000")
    assert set(places(render(wrong))) == {("repo/apps/release.yaml", 10, "range")}


def test_a_variable_is_wrong_only_where_nothing_will_set_it(render):
    files = {"apps/a.yaml": config_map("a-${ZONE}")}
    assert places(render(files)) == []
    unknown = "  postBuild: {substituteFrom: [{kind: Secret, name: elsewhere}]}\n"
    assert places(render({"apps.yaml": flux_kustomization("apps", "./apps", unknown)})) == []
    assert places(render({"apps.yaml": flux_kustomization("apps", "./apps")})) == [
        ("repo/apps/a.yaml", 4, "dns-subdomain")
    ]


def test_an_encrypted_value_is_unknown_and_the_rest_is_checked(render):
    secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: %s}\n%s\n"
    sealed = f"type: kubernetes.io/tls\ndata:\n  tls.crt: {SEALED}\n  tls.key: {SEALED}\nsops: {{version: 3.9.0}}"
    registry = f"type: kubernetes.io/dockerconfigjson\nstringData:\n  .dockerconfigjson: {SEALED}\nsops: {{a: b}}"
    files = {
        "a.yaml": secret % ("a", sealed),
        "b.yaml": secret % ("b", registry),
        "c.yaml": secret % ("C", sealed),
        "d.yaml": secret % ("d", "data: {password: 'not base64'}"),
    }
    assert places(render(files)) == [("repo/c.yaml", 3, "dns-subdomain"), ("repo/d.yaml", 4, "base64")]


def test_applications_are_followed(render):
    helm = "    path: chart\n    helm:\n      valueFiles: [big.yaml]\n"
    helm += "      parameters: [{name: service.port, value: '82'}]\n"
    files = CHART | OVERLAYS | {"chart/big.yaml": "service: {labels: {tier: big}}\n", "plain/a.yaml": config_map()}
    files["apps.yaml"] = "---\n".join(
        [
            application("shop", helm),
            application("web", "    path: dev\n    kustomize: {nameSuffix: -1a, images: ['web=example.com/web:2']}\n"),
            application("plain", "    path: plain\n"),
        ]
    )
    done = render(files, command="dry-run")
    (service,) = built(done, "Service")
    assert (service["metadata"]["name"], service["metadata"]["labels"]) == ("shop", {"tier": "big"})
    assert service["spec"]["ports"][1]["port"] == 82
    by_name = {obj["metadata"]["name"]: obj for obj in built(done, "Deployment")}
    assert by_name.keys() == {"web-1a", "prod-web"}
    assert by_name["web-1a"]["spec"]["template"]["spec"]["containers"][1]["image"] == "example.com/web:2"
    assert [obj["metadata"]["namespace"] for obj in built(done, "ConfigMap")] == ["plain"]
    assert places(render(planted(files, "chart/big.yaml", "big}", "-big}"))) == [
        ("repo/chart/big.yaml", 1, "label-value")
    ]


def test_one_deploy_has_the_crds_of_another(render):
    widget = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: a}\nspec: {colour: 1}\n"
    files = {"crds/crd.yaml": WIDGET_CRD, "crds/kustomization.yaml": "resources: [crd.yaml]\n"}
    files |= {"app/widget.yaml": widget, "app/kustomization.yaml": "resources: [widget.yaml]\n"}
    assert places(render(files)) == [("repo/app/widget.yaml", 4, "unknown-field")]


def test_previous_is_rendered_and_paired_by_deploy(render, write):
    write({f"old/{path}": text for path, text in OVERLAYS.items()})
    assert {row["operation"] for row in rows(render(OVERLAYS, "--previous", "old"))} == {"unchanged"}
    relabelled = planted(OVERLAYS, "base/kustomization.yaml", "app: web", "app: shop")
    assert [rule for _, _, rule in places(render(relabelled, "--previous", "old"))] == ["immutable"] * 2


def test_a_local_dependency_is_built_without_a_change_to_the_repository(render, tmp_path):
    needs = "apiVersion: v2\nname: all\nversion: 1.0.0\n"
    needs += "dependencies: [{name: shop, version: 1.0.0, repository: 'file://../chart'}]\n"
    assert [row["kind"] for row in rows(render(CHART | {"all/Chart.yaml": needs}))] == ["Service"]
    assert os.listdir(tmp_path / "repo/all") == ["Chart.yaml"]


def test_a_remote_chart_is_downloaded_only_if_allowed_and_only_once(render, write, served, tmp_path):
    folder, url, requests = served
    write(CHART)
    for words in (["package", tmp_path / "chart", "-d", folder], ["repo", "index", folder, "--url", url]):
        subprocess.run(["helm", *words], check=True, capture_output=True)
    source = "apiVersion: source.toolkit.fluxcd.io/v1\nkind: HelmRepository\nmetadata: {name: charts}\n"
    release = helm_release(
        "shop, version: 1.0.0", "{kind: HelmRepository, name: charts}", "  values:\n    service:\n      port: 70000\n"
    )
    files = {"source.yaml": f"{source}spec: {{url: '{url}'}}\n", "release.yaml": release}

    skipped = render(files)
    assert (places(skipped), requests) == ([], [])
    assert "1 deploy was not built for want of a download" in skipped.stderr
    assert set(places(render(files, "--allow-downloads"))) == {("repo/release.yaml", 9, "range")}
    count = len(requests)
    assert places(render(files, "--allow-downloads")) == places(render(files)) != []
    assert len(requests) == count
    missing = planted(files, "release.yaml", "1.0.0", "2.0.0")
    assert places(render(missing, "--allow-downloads")) == [("repo/release.yaml", 1, "download-failed")]


@pytest.mark.parametrize(
    "kustomization",
    [
        "resources: ['%s']",
        "Resources: ['%s']",
        "patches: [{path: '%s'}]",
        "configMapGenerator: [{name: a, files: ['a=%s']}]",
    ],
)
def test_a_remote_file_is_not_fetched_unless_allowed(render, served, kustomization):
    folder, url, requests = served
    (folder / "a.yaml").write_text(config_map())
    files = {"base/kustomization.yaml": kustomization % f"{url}/a.yaml", "kustomization.yaml": "resources: [base]\n"}
    assert (render(files).stdout, requests) == ("", [])
    render(files, "--allow-downloads")
    assert requests == ["/a.yaml"]


def test_a_name_is_never_a_flag_and_no_plugin_runs(render, tmp_path):
    mark = tmp_path / "ran"
    plugin = "apiVersion: example.com/v1\nkind: Plugin\nmetadata:\n  name: a\n  annotations:\n"
    plugin += "    config.kubernetes.io/function: 'exec: {path: ./plugin.sh}'\n"
    files = CHART | {
        "release.yaml": helm_release("./chart", OWN_SOURCE, f"  releaseName: --output-dir={mark}\n"),
        "made/kustomization.yaml": "generators: [plugin.yaml]\n",
        "made/plugin.yaml": plugin,
        "made/plugin.sh": f"#!/bin/sh\ntouch {mark}\n",
        "inflated/kustomization.yaml": f"helmCharts:\n  - name: a\n    releaseName: --output-dir={mark}\n",
    }
    render(files)
    (tmp_path / "repo/made/plugin.sh").chmod(0o755)
    assert set(places(render(files))) == {
        ("repo/release.yaml", 1, "render-failed"),
        ("repo/inflated/kustomization.yaml", 3, "render-refused"),
    }
    assert not mark.exists()


def test_flux_reads_no_file_outside_the_repository(render, write):
    write({"private.txt": "text"})
    files = {"apps/kustomization.yaml": "configMapGenerator: [{name: a, files: [../../private.txt]}]\n"}
    files["apps.yaml"] = flux_kustomization("apps", "./apps")
    assert places(render(files)) == [("repo/apps.yaml", 1, "render-refused")]


def test_a_missing_program_is_a_finding(render, tmp_path):
    assert {rule for _, _, rule in places(render(OVERLAYS | CHART, env={"PATH": str(tmp_path)}))} == {
        "renderer-missing"
    }


def test_kubectl_stands_in_for_kustomize(render, tmp_path):
    kubectl = tmp_path / "kubectl"
    kubectl.write_text(f'#!/bin/sh\n[ "$1" = kustomize ] && shift && exec {shutil.which("kustomize")} build "$@"\n')
    kubectl.chmod(0o755)
    assert [row["name"] for row in rows(render(OVERLAYS, env={"PATH": str(tmp_path)}))] == ["web", "prod-web"]


def test_piped_output_is_traced_too(kubelith, write, tmp_path):
    def pipe(*words):
        text = subprocess.run(words, cwd=tmp_path, check=True, capture_output=True, text=True).stdout
        return kubelith("validate", "-o", "jsonl", "--stdin-name", "piped", "-", stdin=text)

    files = planted(
        planted(CHART | OVERLAYS, "chart/templates/service.yaml", "UDP", "udp"), "prod/size.yaml", "8080", "0"
    )
    write(planted(files, "prod/kustomization.yaml", "patches:", "buildMetadata: [originAnnotations]\npatches:"))
    assert places(pipe("helm", "template", "chart")) == [("chart/templates/service.yaml", 17, "allowed-values")]
    assert places(pipe("kustomize", "build", "prod")) == [("prod/size.yaml", 11, "required")]
    unknown = kubelith(
        "validate", "--stdin-name", "piped", "-", stdin=f"# Source: gone/templates/a.yaml\n{config_map('A')}"
    )
    assert unknown.stdout.startswith("piped:5:9: error")
    assert "(from gone/templates/a.yaml)" in unknown.stdout


def test_the_summary_suggests_rendering_once(kubelith, write):
    write(OVERLAYS | CHART)
    assert kubelith("validate", ".").stdout.count("--render judges") == 1
    assert "--render" not in kubelith("validate", "--render", ".").stdout
