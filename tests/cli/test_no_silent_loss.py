"""Ways in which a run could pass a fault in silence, crash, or show what it must not."""

import json
import subprocess

import pytest
from manifests import WIDGET_CRD, config_map, rows, rules, widget


def pod(container, **spec):
    containers = [{"name": "a", "image": "a", **container}]
    return json.dumps(
        {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}, "spec": {"containers": containers, **spec}}
    )


MANY_UNKNOWN = pod({f"x{i}": 1 for i in range(9000)}, restartPolicy="Sometimes")
MANY_INVALID = pod({"ports": [{"containerPort": -1 - i} for i in range(3000)]}, restartPolicy="Sometimes")


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        (MANY_UNKNOWN, "--ignore-rule unknown-field"),
        (MANY_UNKNOWN, "--ignore-field spec.containers[0].x*"),
        (MANY_UNKNOWN, "--field-validation ignore"),
        (MANY_INVALID, "--ignore-field Pod:spec.containers[*].ports"),
    ],
    ids=["rule", "undecodable field", "field validation", "invalid field"],
)
def test_ignored_findings_do_not_use_up_the_cap(kubelith, text, flags):
    (row,) = rows(kubelith("validate", "-ojsonl", *flags.split(), "-", stdin=text))
    assert ([error["field"] for error in row["errors"]], row["warnings"]) == (["spec.restartPolicy"], [])


def test_nor_do_the_fields_that_kubeconform_passes_over(kubelith):
    done = kubelith("kubeconform", stdin=MANY_UNKNOWN)
    assert (done.returncode, "/spec/restartPolicy" in done.stdout) == (1, True)


@pytest.mark.parametrize(("count", "expected"), [(2000, ["schema-type"]), (100_001, ["too-many-ignored"])])
def test_nor_do_those_of_a_custom_resource(kubelith, write, count, expected):
    write({"crd.yaml": WIDGET_CRD.replace("{size:", "{parts: {type: array, items: {type: string}}, size:")})
    spec = {"parts": [1] * count, "size": "big"}
    text = json.dumps({"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "w"}, "spec": spec})
    (row,) = rows(
        kubelith("validate", "-ojsonl", "--schema", "crd.yaml", "--ignore-field", "spec.parts", "-", stdin=text)
    )
    assert rules(row) == expected


def test_ignored_warnings_do_not_fail_a_run(kubelith):
    text = pod({"env": [{"name": "A", "value": str(i)} for i in range(1200)]})
    assert (
        kubelith("validate", "--ignore-rule", "env-repeated", "--warnings-as-errors", "-", stdin=text).returncode == 0
    )


def test_unknown_fields_as_warnings(kubelith):
    (row,) = rows(kubelith("validate", "-ojsonl", "--field-validation", "warn", "-", stdin=config_map(extra="x: 1\n")))
    assert (row["valid"], [(found["rule"], found["stage"]) for found in row["warnings"]]) == (
        True,
        [("unknown-field", "decoding")],
    )


@pytest.mark.parametrize(
    ("text", "stage"),
    [
        ("a: [", "reading"),
        (widget(), "kubectl"),
        (config_map(extra="x: 1\n"), "decoding"),
        (config_map("A"), "validation"),
    ],
)
def test_a_finding_has_its_stage(kubelith, text, stage):
    (row,) = rows(kubelith("validate", "-ojsonl", "-", stdin=text))
    assert [error["stage"] for error in row["errors"]] == [stage]


@pytest.mark.parametrize(
    ("api_version", "kind", "errors", "warnings"),
    [
        ("toys.example.com/v1", "Widgte", ["unknown-kind"], 0),
        ("toys.example.com/v1", "widget", ["unknown-kind"], 0),
        ("toys.example.org/v1", "Widget", ["unknown-kind"], 0),
        ("toys.exmaple.com/v1", "Widget", ["unknown-kind"], 0),
        ("networking.k8s.com/v1", "Ingress", ["unknown-kind"], 0),
        ("toys.example.com/v1", "Gauge", [], 1),
        ("tops.example.com/v1", "Widget", [], 0),
        ("serving.knative.dev/v1", "Service", [], 0),
    ],
)
def test_skipping_missing_schemas_passes_no_slip(kubelith, write, api_version, kind, errors, warnings):
    write({"crd.yaml": WIDGET_CRD.replace("example.com", "toys.example.com")})
    text = f"apiVersion: {api_version}\nkind: {kind}\nmetadata: {{name: a}}\n"
    flags = ["--schema", "crd.yaml", "--missing-schema", "skip", "--warnings-as-errors"]
    done = kubelith("validate", "-ojsonl", *flags, "-", stdin=f"{text}---\n{text}")
    assert ([rules(row) for row in rows(done)], done.stderr.count("none defines it")) == ([errors] * 2, warnings)


def test_a_folder_with_no_manifests_is_warned_of(kubelith, write):
    write({"full/a.yaml": config_map(), "bare/values.yaml": "replicas: 1\n"})
    done = kubelith("validate", "full", "bare")
    assert (done.returncode, done.stderr) == (0, 'kubelith: warning: there are no manifests in "bare"\n')


@pytest.mark.parametrize("command", ["validate -", "dry-run -", "explain Pod.kind"])
@pytest.mark.parametrize(("given", "used"), [("1.20", "1.32"), ("v1.99.2-eks-1", "1.38")])
def test_a_release_out_of_range_is_judged_as_the_nearest(kubelith, command, given, used):
    done = kubelith(*command.split(), "-k", given, stdin=f"{config_map('a')}---\n{config_map('b')}")
    (warning,) = done.stderr.splitlines()
    assert (done.returncode, warning.endswith(used)) == (0, True)


@pytest.mark.parametrize("command", [["validate", "-j1", "-ojsonl"], ["kubeconform", "-n", "1", "-verbose"]])
def test_a_file_that_is_truncated_while_it_is_read(binary, tmp_path, command):
    path = tmp_path / "long.yaml"
    path.write_text("".join(f"---\n{config_map(f'c{i}')}" for i in range(50_000)))
    with subprocess.Popen(
        [binary, *command, path], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        # The command has mapped the file, and waits for its output to be read.
        process.stdout.readline()
        path.write_text("")
        errors = process.communicate()[1]
    assert (process.returncode, errors) == (2, f"kubelith: {path}: the file was truncated while it was read\n")


SECRET = "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\n"


@pytest.mark.parametrize("output", ["text", "jsonl", "sarif"])
@pytest.mark.parametrize(
    "text",
    [
        "PASSWORD=hunter2\n",
        "PASSWORD=hunter2: [\nUSER=a\n",
        "password: hunter2\nreplicas: 2\n",
        "db:\n  password: 'hunter2\n",
        '{"token": "hunter2"}',
        SECRET + "stringData: {password:hunter2}\n",
        SECRET + "data: {password=hunter2}\n",
        SECRET + "stringData: {password: a,hunter2!}\n",
        SECRET + "stringData: {password:hunter2, password:hunter2}\n",
        "{apiVersion: v1, kind: Secret, metadata: {name: s}, password:hunter2}\n",
    ],
)
def test_what_may_be_a_secret_is_not_echoed(kubelith, write, text, output):
    write({"input": text})
    done = kubelith("validate", "-o", output, "input")
    assert done.returncode == 1
    assert "hunter" not in done.stdout + done.stderr


@pytest.mark.parametrize("output", ["text", "jsonl", "junit", "sarif", "github"])
def test_a_vast_name_is_cut_short(kubelith, output):
    text = config_map("a" * 500_000, "data:\n" + "".join(f"  bad key {i}: a\n" for i in range(100)))
    done = kubelith("validate", "-o", output, "-", stdin=text)
    assert (done.returncode, len(done.stdout) < 200_000) == (1, True)


def test_standard_input_can_be_named(kubelith):
    assert rows(kubelith("validate", "-ojsonl", "--stdin-name", "chart", "-", stdin=config_map()))[0]["file"] == "chart"
