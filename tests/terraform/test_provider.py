"""The provider as `./dev package` makes it, under the real OpenTofu."""

import json
import re
import shutil
import zipfile
from pathlib import Path

import pytest
import yaml

from tests.bindings.tools import ROOT, SHOP, blocks, run

CRDS = Path(__file__).with_name("crds.yaml")
WIDGET = "kubelith_my_shop_example_com_http_widget_v1_manifest"
OPEN_WIDGET = "kubelith_my_shop_example_com_http_widget_v1beta1_manifest"
NESTED = {"KUBELITH_NESTED_SCHEMAS": "1"}
FROZEN = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "immutable": True}
# Its id and output are not known until the apply.
LATER = 'resource "terraform_data" "later" {\n  input = 9\n}\n'


def source(type_name, name, *arguments, metadata='{ name = "a" }'):
    body = "\n".join([f"metadata = {metadata}", *arguments])
    output = f'output "{name}" {{\nvalue = data.{type_name}.{name}.yaml\nsensitive = true\n}}\n'
    return f'data "{type_name}" "{name}" {{\n{body}\n}}\n{output}'


def pod(name, container, spec=""):
    containers = f'containers = [{{ name = "a", image = "a" }}, {{ name = "b", image = "b", {container} }}]'
    return source("kubelith_pod_v1_manifest", name, f"spec = {{ {containers}, {spec} }}")


def blamed(diagnostics):
    """The attributes that the messages start with, by data source."""
    paths = {}
    for one in diagnostics:
        paths.setdefault(one["address"].split(".")[-1], []).append(one["detail"].split(": ")[0])
    return {name: sorted(found) for name, found in paths.items()}


def test_the_schema(workspace):
    space = workspace("", CRDS)
    space.environment |= NESTED
    done = space.run("providers", "schema", "-json")
    (provider,) = json.loads(done.stdout)["provider_schemas"].values()
    sources = {name: one["block"]["attributes"] for name, one in provider["data_source_schemas"].items()}
    assert {name for name in sources if "widget" in name} == {WIDGET, OPEN_WIDGET, WIDGET.replace("v1", "v1_2")}
    assert "kubelith_storage_k8s_io_csi_driver_v1_manifest" in sources
    # Only older releases serve this one.
    assert "kubelith_networking_k8s_io_service_cidr_v1beta1_manifest" in sources

    def attribute(type_name, *names):
        found = sources[type_name][names[0]]
        for name in names[1:]:
            found = found["nested_type"]["attributes"][name]
        return found

    assert attribute(WIDGET, "yaml")["computed"]
    assert attribute(WIDGET, "metadata", "labels")["type"] == ["map", "string"]
    level = attribute(WIDGET, "spec", "log_level")
    assert (level["type"], level["description"]) == ("number", "How much to say.")
    assert attribute(WIDGET, "spec", "by_name", "host_name")["type"] == "string"
    assert attribute("kubelith_pod_v1_manifest", "spec", "containers", "ports", "host_ip")["type"] == "string"
    assert attribute("kubelith_pod_v1_manifest", "spec", "volumes", "name")["type"] == "string"
    assert all(attribute("kubelith_secret_v1_manifest", name)["sensitive"] for name in ("yaml", "data", "string_data"))


LOOKALIKES = [
    "1.10",
    "no",
    "010",
    "null",
    "~",
    "1e3",
    "0x1F",
    "1_000",
    "12:30",
    "2001-01-01",
    "",
    " a",
    "a\nb\n",
    "é<&",
]
# By name: the attributes of `spec`, and the `spec` of the YAML.
WRITTEN = {
    "unset": ("log_level = null, by_name = { a = null }", {"byName": {}}),
    "zeros": ('log_level = 0, max_size = "", matrix = [], nothing = {}',
              {"logLevel": 0, "max_size": "", "matrix": [], "nothing": {}}),
    "numbers": ("big = 9223372036854775807, ratio = 0.1, log_level = 1, matrix = [[1], [2, 3]]",
                {"big": 2**63 - 1, "ratio": 0.1, "logLevel": 1, "matrix": [[1], [2, 3]]}),
    "colliding": ('max_size = "a", max_size_2 = "b"', {"max_size": "a", "maxSize": "b"}),
    "port_number": ("port = 80", {"port": 80}),
    "port_digits": ('port = "80"', {"port": "80"}),
    "map_keys": ('by_name = { snake_key = { host_name = "h" }, "a.b/C" = { host_name = "i" } }',
                 {"byName": {"snake_key": {"hostName": "h"}, "a.b/C": {"hostName": "i"}}}),
    "free_form": ('helm_values = { log_level = [1, "1", { a_b = null }], set = toset(["x"]) }',
                  {"helmValues": {"log_level": [1, "1", {"a_b": None}], "set": ["x"]}}),
    "partly_open": ('partly_open = { known_field = "a", other_field = 1 }',
                    {"partlyOpen": {"knownField": "a", "other_field": 1}}),
    "mixed_list": ('back_ends = [{ target_port = 80, extra_args = { a_b = 1 } }, '
                   '{ target_port = "80", hostName = "h" }]',
                   {"backEnds": [{"targetPort": 80, "extraArgs": {"a_b": 1}}, {"targetPort": "80", "hostName": "h"}]}),
    "converted": ('back_ends = [tomap({ host_name = 1, some_weight = "2", is_ready = true }), { host_name = 1.5 }]',
                  {"backEnds": [{"hostName": "1", "someWeight": 2, "isReady": True}, {"hostName": "1.5"}]}),
}  # fmt: skip


@pytest.fixture(scope="module")
def written(workspace):
    configuration = [source(WIDGET, name, f"spec = {{ {spec} }}") for name, (spec, _) in WRITTEN.items()]
    data = json.dumps({f"k{index}": text for index, text in enumerate(LOOKALIKES)} | {"no": "a", "010": "b"})
    ports = '[{ name = "a", port = 1, target_port = 80 }, { name = "b", port = 2, target_port = "http" }]'
    configuration += [
        source("kubelith_config_map_v1_manifest", "lookalikes", f"data = {data}"),
        source("kubelith_service_v1_manifest", "ports", f"spec = {{ ports = {ports} }}"),
        source("kubelith_storage_k8s_io_storage_class_v1_manifest", "storage", 'provisioner_ = "example.com/a"'),
        source(WIDGET, "reserved", "count_ = 1", 'yaml_ = "y"', 'api_version_ = "v"'),
        source(OPEN_WIDGET, "open", "spec = { a_b = 1 }", 'other_fields = { topLevel = "x" }'),
    ]
    return workspace("".join(configuration), CRDS).outputs()


@pytest.mark.parametrize("name", WRITTEN)
def test_attributes_become_fields(written, name):
    head = {"apiVersion": "my-shop.example.com/v1", "kind": "HTTPWidget", "metadata": {"name": "a"}}
    # As JSON, 1 differs from 1.0 and from true.
    got, wanted = yaml.safe_load(written[name]), head | {"spec": WRITTEN[name][1]}
    assert json.dumps(got, sort_keys=True) == json.dumps(wanted, sort_keys=True)


def test_built_in_int_or_string(written):
    assert [port["targetPort"] for port in yaml.safe_load(written["ports"])["spec"]["ports"]] == [80, "http"]


def test_names_at_the_top(written):
    assert yaml.safe_load(written["storage"])["provisioner"] == "example.com/a"
    assert yaml.safe_load(written["reserved"]).items() >= {"count": 1, "yaml": "y", "api_version": "v"}.items()
    assert written["open"].endswith("spec:\n  a_b: 1\ntopLevel: x\n")


def test_kubernetes_reads_strings_back_unchanged(written, dry_run):
    data = dry_run(written["lookalikes"], "/api/v1/namespaces/default/configmaps")["data"]
    assert data == {f"k{index}": text for index, text in enumerate(LOOKALIKES)} | {"no": "a", "010": "b"}


def test_a_refused_custom_resource_names_its_attribute(workspace):
    cases = {
        "range": ("log_level = 9", ["spec.log_level"]),
        "fraction": ("log_level = 1.5", ["spec.log_level"]),
        "infinite": ("ratio = 1e400", ["spec.ratio"]),
        "rule": ("ratio = 1", ["spec"]),
        "in_map": ('by_name = { "a.b" = { some_weight = 0 } }',
                   ['spec.by_name["a.b"].host_name', 'spec.by_name["a.b"].some_weight']),
        "in_dynamic": ("back_ends = [{}, { some_weight = 0 }]", ["spec.back_ends[1].some_weight"]),
        "wrong_type": ('back_ends = [{ is_ready = "maybe" }]', ["spec.back_ends[0].is_ready"]),
        "not_a_list": ("back_ends = 1", ["spec.back_ends"]),
        "misspelt": ('back_ends = [{ host_nam = "a" }]', ["spec.back_ends[0].host_nam"]),
        "twice": ('back_ends = [{ host_name = "a", hostName = "b" }]', ["spec.back_ends[0]"]),
    }  # fmt: skip
    configuration = "".join(source(WIDGET, name, f"spec = {{ {spec} }}") for name, (spec, _) in cases.items())
    errors = workspace(configuration, CRDS).diagnostics("plan")
    assert {name: sorted(set(paths)) for name, paths in blamed(errors).items()} == {
        name: paths for name, (_, paths) in cases.items()
    }


def test_a_refused_built_in_object_names_its_attribute(workspace):
    configuration = [
        pod("port", "ports = [{ container_port = 70000 }]"),
        pod("missing", 'env = [{ value = "a" }]'),
        pod("quantity", 'resources = { limits = { "example.com/gpu" = "lots" } }'),
        pod("mount", 'volume_mounts = [{ name = "data", mount_path = "/data" }]'),
        # The server's field is spec.volumes[0].downwardAPI.path, which is no path in the object.
        pod("renamed", "", 'volumes = [{ name = "v", downward_api = { items = [{ path = "/a", '
            'field_ref = { field_path = "metadata.name" } }] } }]'),
        source("kubelith_config_map_v1_manifest", "nameless", metadata="null"),
        source("kubelith_secret_v1_manifest", "secret", 'data = { a = "hunter2!" }'),
    ]  # fmt: skip
    errors = workspace("".join(configuration)).diagnostics("plan")
    assert blamed(errors) == {
        "port": ["spec.containers[1].ports[0].container_port"],
        "missing": ["spec.containers[1].env[0].name"],
        "quantity": ['spec.containers[1].resources.limits["example.com/gpu"]'],
        "mount": ["spec.containers[1].volume_mounts[0].name"],
        "renamed": ["spec.volumes[0].downward_api.items[0].path"],
        "nameless": ["metadata.name"],
        "secret": ['data["a"]'],
    }
    assert not any("hunter2" in error["detail"] for error in errors)


def test_a_misspelt_name_fails_the_plan(workspace):
    configuration = [
        LATER,
        pod("top", "", "security_contxt = { run_as_non_root = true }"),
        pod("deep", "", "security_context = { runAsNonroot = true }"),
        pod("in_list", "ports = [{ container_port = 80, protocl = null }]"),
        pod("unknown", "comand = [terraform_data.later.id]"),
        pod("not_yet_known", "work_dir = terraform_data.later.id"),
        source("kubelith_namespace_v1_manifest", "metadata", metadata='{ name = "a", lables = {} }'),
        source(WIDGET, "in_map", 'spec = { by_name = { a = { host_name = "h", weight = 1 } } }'),
    ]
    assert blamed(workspace("".join(configuration), CRDS).diagnostics("plan")) == {
        "top": ["spec.security_contxt"],
        "deep": ["spec.security_context.runAsNonroot"],
        "in_list": ["spec.containers[1].ports[0].protocl"],
        "unknown": ["spec.containers[1].comand"],
        "not_yet_known": ["spec.containers[1].work_dir"],
        "metadata": ["metadata.lables"],
        "in_map": ['spec.by_name["a"].weight'],
    }


def test_a_fields_own_name_is_not_lost(workspace):
    got = workspace(pod("a", "", "securityContext = { runAsNonRoot = true }")).outputs()
    assert yaml.safe_load(got["a"])["spec"]["securityContext"] == {"runAsNonRoot": True}


def test_a_configuration_and_its_state_outlive_the_nested_schemas(workspace):
    """What is read back from a data source is typed, with a null for what was not set."""
    container = (
        'tty = "1", args = toset([1.5]), ports = [{container_port = "80"}], resources = { limits = { cpu = 1 } }'
    )
    expressions = {
        "whole": "data.kubelith_pod_v1_manifest.a.spec",
        "widget": f"data.{WIDGET}.w.spec",
        "unset": "data.kubelith_pod_v1_manifest.a.metadata.namespace == null",
        "list": "length(true ? data.kubelith_pod_v1_manifest.a.spec.containers : [])",
        "same_type": 'data.kubelith_pod_v1_manifest.a.spec.containers[1].args == tolist(["1.5"])',
    }
    outputs = "".join(f'output "{name}" {{\nvalue = [{value}]\n}}\n' for name, value in expressions.items())
    widget = source(WIDGET, "w", 'spec = { by_name = { a = { host_name = 1 } }, matrix = [["1"], []], port = "80" }')
    deferred = LATER + pod("b", "args = [terraform_data.later.id]")
    space = workspace(pod("a", container) + widget + deferred + outputs, CRDS)
    space.environment |= NESTED
    before = space.outputs()
    space.environment |= dict.fromkeys(NESTED, "")
    assert space.diagnostics("plan") == []
    assert space.outputs() == before
    assert space.run("plan", "-detailed-exitcode").returncode == 0


def test_unknown_values_are_judged_in_the_apply(workspace):
    name = "terraform_data.later.id"
    configuration = [
        LATER,
        source(WIDGET, "bad", "spec = { log_level = terraform_data.later.output, ratio = 1 }"),
        source(WIDGET, "either", f"spec = {{ either = {{ small = 2, reason = {name} }} }}"),
        source(WIDGET, "required", f"spec = {{ by_name = {{ a = {{ host_name = {name} }} }} }}"),
        source(OPEN_WIDGET, "other", f"other_fields = {{ ({name}) = 1 }}"),
        source("kubelith_config_map_v1_manifest", "named", metadata=f"{{ name = {name} }}"),
        pod(
            "mount",
            'volume_mounts = [{ name = "v36", mount_path = "/a" }]',
            f'volumes = [{{ name = "v${{length({name})}}" }}]',
        ),
    ]
    space = workspace("".join(configuration), CRDS)
    assert space.diagnostics("plan") == []
    assert blamed(space.diagnostics("apply", "-auto-approve")) == {"bad": ["spec.log_level"]}


def test_a_known_mistake_beside_an_unknown_value_fails_the_plan(workspace):
    widget = source(WIDGET, "widget", "spec = { log_level = 9, max_size = terraform_data.later.id }")
    built_in = pod("pod", "args = [terraform_data.later.id], ports = [{ container_port = 70000 }]")
    errors = workspace(LATER + widget + built_in, CRDS).diagnostics("plan")
    assert blamed(errors) == {"widget": ["spec.log_level"], "pod": ["spec.containers[1].ports[0].container_port"]}


def test_each_provider_block_has_its_release_and_gates(workspace):
    settings = {
        "old": 'kubernetes_version = "1.32"',
        "off": 'kubernetes_version = "v1.35.1"',
        "on": 'kubernetes_version = "1.35"\nfeature_gates = { TaintTolerationComparisonOperators = true }',
    }
    toleration = 'tolerations = [{ key = "sla", operator = "Gt", value = "950" }]'
    configuration = "".join(
        f'provider "kubelith" {{\nalias = "{name}"\n{body}\n}}\n'
        + pod(name, "", toleration).replace("metadata", f"provider = kubelith.{name}\nmetadata")
        for name, body in settings.items()
    )
    wrong = ["spec.tolerations[0].operator"]
    assert blamed(workspace(configuration).diagnostics("plan")) == {"old": wrong, "off": wrong}


def test_a_warning_is_shown_once_and_does_not_fail(workspace):
    space = workspace(pod("a", 'env = [{ name = "A" }, { name = "A" }]'))
    (paths,) = blamed(space.diagnostics("plan", severity="warning")).values()
    assert [path.startswith("spec.containers[1].env[1]") for path in paths] == [True]


@pytest.mark.parametrize(
    ("settings", "message"),
    [('kubernetes_version = "1.2"', '"1.2"'), ("kubernetes_version = terraform_data.later.id", "not known yet")],
)
def test_bad_settings(workspace, settings, message):
    configuration = f'{LATER}provider "kubelith" {{\n{settings}\n}}\n' + source("kubelith_namespace_v1_manifest", "a")
    (error,) = workspace(configuration).diagnostics("plan")
    assert message in error["summary"] + error["detail"]


@pytest.mark.parametrize(
    "text", [None, "a: [", CRDS.read_text().replace("type: number", "type: decimal")], ids=range(3)
)
def test_a_crd_that_cannot_be_loaded_is_named(workspace, tmp_path, text):
    if text is not None:
        (tmp_path / "broken.yaml").write_text(text)
    (error,) = workspace(source(WIDGET, "a"), tmp_path / "broken.yaml").diagnostics("plan")
    assert re.search("KUBELITH_SCHEMAS.*broken.yaml", error["summary"] + error["detail"])


def calls(**expressions):
    return "".join(
        f'output "{name}" {{\nvalue = provider::kubelith::{call}\n}}\n' for name, call in expressions.items()
    )


def test_functions(workspace):
    widget = json.dumps(
        "apiVersion: my-shop.example.com/v1\nkind: HTTPWidget\nmetadata: {name: a}\nspec:\n  logLevel: 9"
    )
    address = json.dumps(
        "{apiVersion: networking.k8s.io/v1, kind: ServiceCIDR, metadata: {name: a}, spec: {cidrs: [10.0.0.0/8]}}"
    )
    configuration = calls(
        good=f'validate(file("{SHOP}"))',
        bad=f"validate({widget})",
        unreadable='validate("a: 1\\nb: [")',
        newest=f"validate({address}).valid",
        older=f'validate({address}, {{ kubernetes_version = "1.32" }}).valid',
        passed=f'require_valid(file("{SHOP}"))',
        later='manifest("v1", "ConfigMap", { metadata = {name = "a"}, data = {a_b = terraform_data.later.output} })',
    )
    got = workspace(LATER + configuration, CRDS).outputs()
    assert (got["good"]["valid"], got["good"]["errors"]) == (True, [])
    (error,) = got["bad"]["errors"]
    assert (error["field"], error["reason"], error["line"]) == ("spec.logLevel", "FieldValueInvalid", 5)
    assert (got["bad"]["valid"], got["unreadable"]["valid"], got["newest"], got["older"]) == (False, False, True, False)
    assert got["passed"] == SHOP.read_text()
    assert got["later"] == 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n  a_b: "9"\n'


def test_functions_that_fail(workspace):
    cases = {
        'require_valid("apiVersion: v1\\nkind: Namespace\\nmetadata: {name: A}")': "line 3: metadata.name: ",
        'manifest("v1", "Namespace", { metadata = { name = "a", lables = {} } })': 'metadata.lables: .*"labels"',
        'manifest("v1", "Namespace", { kind = "Pod" })': "kind: this is already set",
        'manifest("v1", "Namespace", "a")': "as an object",
        'manifest("v1", "Widget", {})': 'no kind "Widget"',
        'validate("", { release = "1.34" })': 'no setting "release"',
        'validate("", { kubernetes_version = 1.34 })': "as a string",
        'validate("", { feature_gates = { Nope = true } })': "Nope",
        'validate("", {}, {})': "one object",
    }
    errors = workspace(calls(**{f"o{index}": call for index, call in enumerate(cases)})).diagnostics("plan")
    errors.sort(key=lambda error: error["range"]["start"]["line"])
    for error, pattern in zip(errors, cases.values(), strict=True):
        assert re.search(pattern, error["detail"])


def test_the_manual_from_install_to_output(workspace, provider, tmp_path):
    space = workspace("\n".join(blocks("terraform.md", "hcl")))
    shutil.copy(SHOP, space.folder)
    shutil.copy(ROOT / "VERSION", tmp_path)
    (tmp_path / "dist").symlink_to(provider.parent)
    install = blocks("terraform.md", "sh")[0].replace("./dev package provider", "")
    run("sh", "-ec", install, cwd=tmp_path, env={"HOME": tmp_path})
    # The folder is one that OpenTofu looks in by itself. Naming it leaves no way to a registry.
    mirror = (
        f'provider_installation {{\n  filesystem_mirror {{\n    path = "{tmp_path}/.terraform.d/plugins"\n  }}\n}}\n'
    )
    (space.folder / "tofurc").write_text(mirror)
    assert space.run("init").returncode == 0
    assert space.outputs()["yaml"] == blocks("terraform.md", "yaml")[0]


def test_the_built_in_example(workspace, dry_run):
    text = workspace((ROOT / "examples/terraform/web/main.tf").read_text()).outputs()["yaml"]
    stored = dry_run(text, "/apis/apps/v1/namespaces/default/deployments")
    assert stored["spec"]["template"]["spec"]["containers"][0]["readinessProbe"]["httpGet"]["port"] == 8080


def test_the_provider_carries_its_libraries(provider):
    log = run("sh", "-c", '"$0" 2>&1', provider, env={"LD_DEBUG": "libs", "LD_LIBRARY_PATH": ""}, status=1)
    assert "This binary is a plugin" in log
    assert not re.findall(r"find library=lib(?:simdjson|re2|yaml)", log)
    with zipfile.ZipFile(provider) as contents:
        names = set(contents.namelist())
    assert {"licenses/libsimdjson.txt", "licenses/github.com/hashicorp/terraform-plugin-framework/LICENSE"} <= names


def test_admission_and_the_cluster(workspace):
    namespace = {"name": "shop", "labels": {"pod-security.kubernetes.io/enforce": "baseline"}}
    template = 'template = { spec = { restart_policy = "Never", host_pid = true, containers = [%s] } }'
    job = f"spec = {{ {template % '{ name = 1, image = 1 }'} }}"
    settings = 'provider "kubelith" {\ncluster = ["cluster.json"]\nnamespace = "shop"\n}\n'
    space = workspace(
        settings + pod("pod", "", "host_ipc = true") + source("kubelith_batch_job_v1_manifest", "job", job)
    )
    (space.folder / "cluster.json").write_text(
        json.dumps({"apiVersion": "v1", "kind": "Namespace", "metadata": namespace})
    )
    assert blamed(space.diagnostics("plan")) == {"pod": ["spec.host_ipc"], "job": ["spec.template.spec.host_pid"]}


def test_a_function_takes_the_settings_of_a_run(workspace):
    old, new = (json.dumps(json.dumps(FROZEN | {"data": {"a": value}})) for value in "12")
    configuration = calls(
        update=f'validate({new}, {{ previous = {old}, method = "apply" }})',
        pods=f'validate(file("{SHOP}"), {{ pod_security = "restricted" }})',
    )
    got = workspace(configuration).outputs()
    assert [(one["field"], one["stage"], one["name"]) for one in got["update"]["errors"]] == [
        ("data", "validation", "a")
    ]
    assert got["pods"]["valid"] and {one["stage"] for one in got["pods"]["pods"]} == {"PodSecurity"}
