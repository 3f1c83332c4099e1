"""`--render` builds what helm and kustomize themselves would, as the user, Flux or Argo CD runs them."""

import hashlib
import json
import os
import shutil
import subprocess

import pytest
from manifests import config_map, rows
from remotes import commit, git_answers, serving
from repositories import OWN_SOURCE, application, built, flux_kustomization, helm_release, needs_renderers, places

pytestmark = needs_renderers

CAPABILITIES = "data: {version: '{{ .Capabilities.KubeVersion.Minor }}', "
CAPABILITIES += "has: '{{ .Capabilities.APIVersions.Has \"apps/v1/Deployment\" }}'}\n"
POD = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec: {containers: [{name: a, image: a}]}\n"


def chart(folder, name, more="", data="data: {values: {{ toJson .Values | quote }}}\n", version="1.0.0"):
    return {
        f"{folder}/Chart.yaml": f"apiVersion: v2\nname: {name}\nversion: {version}\n{more}",
        f"{folder}/values.yaml": "",
        f"{folder}/templates/map.yaml": config_map("'{{ .Release.Name }}-{{ .Chart.Name }}'", data),
    }


def needs(name, repository):
    return f"dependencies: [{{name: {name}, version: 1.0.0, repository: '{repository}'}}]\n"


def with_values(values):
    return chart("chart", "shop") | {"release.yaml": helm_release("./chart", OWN_SOURCE, values)}


@pytest.fixture
def made(render):
    def run(files, *flags, kind="ConfigMap", env=None):
        done = render(files, *flags, command="dry-run", env=env)
        assert (done.returncode, "not built" in done.stderr) == (0, False), done.stderr
        return built(done, kind)

    return run


def names(objects):
    return [obj["metadata"]["name"] for obj in objects]


def test_a_temporary_folder_with_a_comma_and_inside_the_repository(made, tmp_path):
    temporary = tmp_path / 'repo/app/a,"b'
    temporary.mkdir(parents=True)
    files = with_values("  values: {a: b}\n")
    files |= {"app/kustomization.yaml": "resources: [a.yaml]\n", "app/a.yaml": config_map("plain")}
    objects = made(files, env={"TMPDIR": str(temporary)})
    assert {obj["metadata"]["name"]: obj.get("data") for obj in objects} == {
        "plain": None,
        "shop-shop": {"values": '{"a":"b"}'},
    }


def test_values_reach_helm_as_it_would_read_them(made, tmp_path):
    values = "a: [1.10, 010, 1e3, 12345678901234567890, yes, '1', 2001-01-01, null, '', {}]\nkind: List\nitems: [a]\n"
    values += '---\nb: &b {1: ~}\nc: {<<: *b, d: "\\t\\u2028 "}\n'
    [_, ours] = made(chart("chart", "shop") | {"chart/values-a.yaml": values})
    words = ["helm", "template", ".", "--values=values-a.yaml"]
    theirs = subprocess.check_output(words, cwd=tmp_path / "repo/chart", text=True)
    assert json.loads(theirs[theirs.index("{values: ") + 9 :].rstrip()[:-1]) == ours["data"]["values"]


def test_values_that_are_no_mapping(render):
    source = "    path: chart\n    helm:\n      values: replicas=2\n"
    done = render(chart("chart", "shop") | {"app.yaml": application("a", source)})
    assert places(done) == [("repo/app.yaml", 10, "render-failed")]


def test_only_argo_keeps_a_comma_from_ending_a_value(made, render):
    source = "    path: chart\n    helm: {parameters: [{name: a, value: 'b,c'}]}\n"
    [obj] = made(chart("chart", "shop") | {"app.yaml": application("a", source)})
    assert obj["data"]["values"] == '{"a":"b,c"}'
    files = with_values("  valuesFrom: [{kind: ConfigMap, name: v, valuesKey: k, targetPath: a}]\n")
    release = files["release.yaml"] + "---\n" + config_map("v", "data: {k: '%s'}\n")
    assert made(files | {"release.yaml": release % "b\\,c"})[0]["data"]["values"] == '{"a":"b,c"}'
    done = render(files | {"release.yaml": release % "b,c"})
    assert (places(done), "a comma" in done.stdout) == ([("repo/release.yaml", 1, "render-failed")], True)


def test_flux_shortens_a_long_release_name_with_a_hash(made):
    space = "n" * 50
    digest = hashlib.sha256(f"{space}-shop".encode()).hexdigest()
    assert names(made(with_values(f"  targetNamespace: {space}\n"))) == [f"{space[:40]}-{digest[:12]}-shop"]


def test_a_command_line_that_is_too_long_is_no_missing_program(render):
    source = f"    path: chart\n    helm: {{parameters: [{{name: a, value: {'a' * 1_100_000}}}]}}\n"
    done = render(chart("chart", "shop") | {"app.yaml": application("a", source)})
    assert (places(done), "too long" in done.stdout) == ([("repo/app.yaml", 1, "render-failed")], True)


def test_a_subchart_is_known_by_its_name_and_not_its_folder(render):
    files = chart("chart", "shop", needs("db", "http://127.0.0.1:9")) | chart("chart/charts/other", "db", data="a: 1\n")
    assert places(render(files)) == [("repo/chart/charts/other/templates/map.yaml", 5, "unknown-field")]


def test_each_chart_has_its_own_helmignore(made):
    files = chart("chart", "shop", needs("db", "file://../db")) | chart("db", "db")
    for folder, ignored in (("chart", "# a\nold/\n*.tgz\n"), ("db", "/templates/new/*.yaml\n")):
        files[f"{folder}/.helmignore"] = ignored
        files |= {f"{folder}/templates/{age}/a.yaml": config_map(f"{folder}-{age}") for age in ("old", "new")}
    assert sorted(names(made(files))) == ["chart-new", "db-old", "release-name-db", "release-name-shop"]


def test_aliases_of_one_chart_have_their_own_locked_versions(made, write, served, tmp_path):
    folder, url, _ = served
    for version in ("1.0.0", "2.0.0"):
        write(chart("db", "db", data="data: {version: {{ .Chart.Version }}}\n", version=version))
        subprocess.run(["helm", "package", tmp_path / "db", "-d", folder], check=True, capture_output=True)
    subprocess.run(["helm", "repo", "index", folder, "--url", url], check=True, capture_output=True)
    entry = f"- {{name: db, repository: '{url}', %s}}\n"
    wanted = entry % "alias: old, version: 1.x" + entry % "alias: new, version: 2.x"
    files = chart("chart", "shop", f"dependencies:\n{wanted}", data="data: {version: own}\n")
    files["chart/Chart.lock"] = "dependencies:\n" + entry % "version: 1.0.0" + entry % "version: 2.0.0"
    assert sorted(obj["data"]["version"] for obj in made(files, "--allow-downloads")) == ["1.0.0", "2.0.0", "own"]


@pytest.mark.parametrize("key", ["$ref", "$schema"])
@pytest.mark.parametrize(
    "user",
    [
        chart("chart", "shop", needs("db", "file://../charts/db")),
        {"kustomization.yaml": "helmCharts: [{name: db, releaseName: a}]\n"},
    ],
    ids=["dependency", "helmCharts"],
)
def test_a_schema_of_values_is_no_way_to_a_download(made, served, user, key):
    _, url, requests = served
    files = user | chart("charts/db", "db") | {"charts/db/values.schema.json": json.dumps({key: f"{url}/a.json"})}
    assert (len(made(files)) > 0, requests) == (True, [])


def test_a_fault_in_a_crd_or_a_hook_is_traced(render):
    hook = config_map("hook", "  annotations: {helm.sh/hook: pre-install}\nother: 1\n")
    files = chart("chart", "shop") | {"chart/templates/hook.yaml": hook}
    files["chart/crds/a.yaml"] = f"---\n{config_map('b')}---\n{config_map('B')}"
    assert sorted(places(render(files))) == [
        ("repo/chart/crds/a.yaml", 10, "dns-subdomain"),
        ("repo/chart/templates/hook.yaml", 6, "unknown-field"),
    ]


def test_argo_pulls_a_chart_by_its_digest(render, write, tmp_path):
    write({"bin/helm": '#!/bin/sh\necho "Error: $*" >&2\nexit 1\n'})
    (tmp_path / "bin/helm").chmod(0o755)
    files = {"app.yaml": application("a", "    chart: shop\n    targetRevision: sha256:0a\n", "127.0.0.1:9/charts")}
    done = render(files, "--allow-downloads", env={"PATH": str(tmp_path / "bin")})
    assert ("-- oci://127.0.0.1:9/charts/shop@sha256:0a" in done.stdout, "--version" in done.stdout) == (True, False)


@pytest.mark.parametrize(
    ("own", "argo", "version"), [("", "", "33"), (", kubeVersion: 1.20.0", "", "20"), ("", "kubeVersion: 1.21.0", "21")]
)
def test_a_chart_of_a_kustomization_is_told_the_release(made, own, argo, version):
    files = chart("app/charts/db", "db", data=CAPABILITIES)
    files["app/kustomization.yaml"] = f"helmCharts: [{{name: db, releaseName: a{own}}}]\n"
    files["app.yaml"] = application("a", f"    path: app\n    kustomize: {{{argo}}}\n")
    assert [obj["data"] for obj in made(files, "-k", "1.33")] == [{"version": version, "has": "true"}]


def test_a_chart_of_an_older_kustomize_and_with_no_helm(render, write, tmp_path):
    refusal = 'case "$*" in *--helm-kube*) echo "Error: unknown flag: --helm-kube-version" >&2; exit 1;; esac'
    write({"bin/kustomize": f'#!/bin/sh\n{refusal}\nexec {shutil.which("kustomize")} "$@"\n'})
    (tmp_path / "bin/kustomize").chmod(0o755)
    files = chart("charts/db", "db") | {"kustomization.yaml": "helmCharts: [{name: db, releaseName: a}]\n"}
    done = render(files, env={"PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}"})
    assert [(row["name"], row["valid"]) for row in rows(done)] == [("a-db", True)]
    done = render(files, env={"PATH": str(tmp_path / "bin")})
    assert places(done) == [("repo/kustomization.yaml", 1, "renderer-missing")]


@pytest.mark.parametrize("name", ["kustomization.yaml", "kustomization.yml", "Kustomization"])
def test_local_names_that_look_like_addresses(made, name):
    files = {name: "resources: ['system:viewer.yaml', 'a@v1.yaml', 'roles:old']\n"}
    files |= {"system:viewer.yaml": config_map("a"), "a@v1.yaml": config_map("b"), "roles:old/c.yaml": config_map("c")}
    assert names(made(files | {f"roles:old/{name}": "resources: [c.yaml]\n"})) == ["a", "b", "c"]


def test_the_options_that_only_the_top_kustomization_has(made):
    own = "resources: [b.yaml, a.yaml]\nsortOptions: {order: fifo}\nbuildMetadata: [managedByLabel]\n"
    objects = made({"kustomization.yaml": own, "a.yaml": config_map("a"), "b.yaml": config_map("b")})
    assert names(objects) == ["b", "a"]
    assert objects[0]["metadata"]["labels"]["app.kubernetes.io/managed-by"].startswith("kustomize-")


def test_the_patches_of_flux_come_before_the_images_of_the_kustomization(made):
    patch = "- {op: replace, path: /spec/containers/0/image, value: b}"
    files = {"app/kustomization.yaml": "resources: [a.yaml]\nimages: [{name: b, newTag: v2}]\n", "app/a.yaml": POD}
    files["sync.yaml"] = flux_kustomization("a", "./app", f"  patches: [{{target: {{kind: Pod}}, patch: '{patch}'}}]\n")
    assert made(files, kind="Pod")[0]["spec"]["containers"][0]["image"] == "b:v2"


def test_the_namespace_of_flux_comes_before_the_replacements_of_the_kustomization(made):
    own = "resources: [a.yaml]\nreplacements:\n- source: {kind: ConfigMap, fieldPath: metadata.namespace}\n"
    own += "  targets: [{select: {kind: ConfigMap}, fieldPaths: [data.a]}]\n"
    files = {"app/kustomization.yaml": own, "app/a.yaml": config_map("a", "data: {a: b}\n")}
    files["sync.yaml"] = flux_kustomization("a", "./app", "  targetNamespace: shop\n")
    assert made(files)[0]["data"] == {"a": "shop"}


@pytest.mark.parametrize("address", ["team/shared/base", "team/shared//base?ref=release%2Fv1"])
def test_a_remote_base_with_no_mark_or_an_escaped_ref(made, write, tmp_path, served, address):
    folder = tmp_path / "hosted/team/shared"
    write({f"{folder}/base/kustomization.yaml": "resources: [a.yaml]\n", f"{folder}/base/a.yaml": config_map("a")})
    commit(folder, "release/v1")
    with serving(git_answers(tmp_path / "hosted")) as (host, _):
        files = {"kustomization.yaml": f"resources: ['http://{host}/{address}']\n"}
        assert names(made(files, "--allow-downloads")) == names(made(files)) == ["a"]


def test_a_remote_file_with_no_extension(made, served):
    folder, url, requests = served
    (folder / "install").write_text(config_map("a"))
    assert names(made({"kustomization.yaml": f"resources: ['{url}/install']\n"}, "--allow-downloads")) == ["a"]
    assert requests == ["/install"]
