import json
import os
import pty
import subprocess
from xml.etree import ElementTree

import pytest
from manifests import WIDGET_CRD, config_map, rows, rules, widget

MISSPELT = config_map(extra="  labls: {}\n")
SEALED = """\
apiVersion: v1
kind: Secret
metadata: {name: %s}
data:
  tls.key: ENC[AES256_GCM,data:hunter2]
sops: {version: "3"}
"""


@pytest.fixture
def judge(kubelith):
    return lambda *arguments, stdin="": rows(kubelith("validate", "-o", "jsonl", *arguments, stdin=stdin))


def test_text_shows_the_line_and_the_mend(kubelith, write):
    write({"a.yaml": MISSPELT + "---\n" + config_map("b")})
    done = kubelith("validate", "-k", "v1.34.3", "a.yaml")
    head, *rest = done.stdout.splitlines()
    assert done.returncode == 1
    assert head.startswith("a.yaml:5:3: error: ConfigMap a: metadata.labls: ")
    assert head.endswith('"labels"? [unknown-field]')
    assert rest == [
        "  5 |   labls: {}",
        "    |   ^^^^^",
        "",
        "2 objects in 1 file, Kubernetes 1.34: 1 valid, 1 invalid.",
    ]


def test_quiet_shows_errors_only(kubelith):
    repeated = config_map(extra="data: {k: a, k: b}\n")
    assert "[repeated-key]" in kubelith("validate", "-", stdin=repeated).stdout
    assert kubelith("validate", "--quiet", "-", stdin=repeated).stdout == ""
    assert kubelith("validate", "--warnings-as-errors", "-", stdin=repeated).returncode == 1


@pytest.mark.parametrize(("no_color", "expected"), [("", True), ("1", False)])
def test_color_on_a_terminal(binary, no_color, expected):
    screen, terminal = pty.openpty()
    subprocess.run([binary, "validate", "-"], input=MISSPELT.encode(), stdout=terminal, env={"NO_COLOR": no_color})
    os.close(terminal)
    assert (b"\x1b[" in os.read(screen, 4096)) == expected
    os.close(screen)


@pytest.mark.parametrize(
    "text",
    [
        SEALED % "s",
        (SEALED % "s").replace("Secret", "Secrte").replace("{name: s}", "{name: s, x: hunter2}"),
        (SEALED % "s").replace("ENC[", "a: ["),
        json.dumps({"apiVersion": "v1", "kind": "List", "items": [{"kind": "Secret", "data": {"k": "hunter2"}}, {}]}),
    ],
)
def test_a_secrets_values_are_not_shown(kubelith, text):
    done = kubelith("validate", "-", stdin=text)
    assert done.returncode == 1
    assert "hunter2" not in done.stdout + done.stderr


@pytest.mark.parametrize("output", ["text", "json", "jsonl", "junit", "sarif", "github"])
def test_users_text_stays_text(kubelith, write, output):
    name = 'x\x1b[2J\n::error::<&",%.yaml'
    write({name: config_map('"\\e[2J\\x9b\\u202e\\n::error::]]><a>"', '"k\\e": 1\n')})
    text = kubelith("validate", "--output", output, name).stdout
    assert not set(text) & set("\x1b\x9b\u202e")
    assert not any(line.startswith("::error::") for line in text.splitlines())
    if output == "junit":
        assert ElementTree.fromstring(text).find("testsuite/testcase/failure").get("type") == "unknown-field"
    if output in ("json", "jsonl"):
        assert json.loads(text).get("objects", [json.loads(text)])[0]["file"] == name


def test_machine_formats(kubelith, write):
    write({"my dir/a.yaml": MISSPELT, "my dir/b.yaml": config_map(), "my dir/c.yaml": "kind: [\n"})
    summary = json.loads(kubelith("validate", "-o", "json", ".").stdout)["summary"]
    assert (summary["valid"], summary["invalid"], summary["unreadable"], summary["files"]) == (1, 1, 1, 3)
    suites = ElementTree.fromstring(kubelith("validate", "-o", "junit", ".").stdout)
    assert [suites.get(key) for key in ("tests", "failures", "errors")] == ["3", "1", "1"]
    (run,) = json.loads(kubelith("validate", "-o", "sarif", ".").stdout)["runs"]
    assert [rule["id"] for rule in run["tool"]["driver"]["rules"]] == ["unknown-field", "yaml-syntax"]
    assert run["results"][0]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20dir/a.yaml"},
        "region": {"startLine": 5, "startColumn": 3},
    }
    annotations = kubelith("validate", "-o", "github", ".").stdout
    assert annotations.startswith("::error file=my dir/a.yaml,line=5,col=3,title=unknown-field::ConfigMap a: ")


def test_a_folders_other_files_are_skipped_and_counted(kubelith, judge, write):
    others = {
        ".github/workflows/ci.yml": "on: push\njobs: {}\n",
        "chart/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n",
        "chart/values.yaml": "kind: Deployment\nreplicas: 1\n",
        "empty.yaml": "# nothing\n",
        "package.json": '{"name": "web"}',
        "tsconfig.json": '{\n  // a comment: this\n  "a": 1 "b"\n}',
        "prod/kustomization.yaml": "patches:\n- path: ./patches/size.yaml\nresources: [a.yaml]\n",
        "prod/patches/size.yaml": "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: a}\nspec: {replicas: 2}\n",
    }
    write({**others, "prod/a.yaml": config_map(), "README.md": "kind: [\n"})
    done = kubelith("validate", "--verbose", ".")
    assert done.returncode == 0
    assert done.stdout.endswith("1 valid, 0 invalid. Skipped 8 other files.\n")
    assert {line.split(":")[0] for line in done.stdout.splitlines() if ": skipped: " in line} == set(others)
    assert [row["valid"] for row in judge(*others)] == [False] * len(others)
    assert judge("--skip-non-manifests", *others) == []


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        (config_map().replace("kind", "knid"), "kind-missing"),
        (config_map().replace("apiVersion", "apiversion"), "kind-missing"),
        (config_map().replace("apiVersion: v1\n", ""), "kind-missing"),
        ("metadata: {name: a}\nspec: {}\n", "kind-missing"),
        (config_map("{{ .Release.Name }}"), "helm-template"),
        (config_map("a\n\tb: c"), "yaml-syntax"),
        ("\0\1\2", "encoding"),
    ],
)
def test_a_broken_manifest_in_a_folder_is_an_error(judge, write, text, rule):
    write({"a.yaml": text, "b.yaml": config_map()})
    assert [set(rules(row)) for row in judge(".")] == [{rule}, set()]


def test_a_broken_kustomization_is_an_error(judge, write):
    write({"kustomization.yaml": "patches:\n\t- path: a.yaml\n"})
    assert [rules(row) for row in judge(".")] == [["yaml-syntax"]]


def test_many_folders_keep_their_order(judge, write):
    names = sorted(f"{i // 10}/{i}/a.yaml" for i in range(100, 300))
    write(dict.fromkeys(names, config_map()))
    assert [row["file"] for row in judge("--jobs", "4", ".")] == names


@pytest.mark.parametrize("size", [1, 500_000])
def test_all_of_a_file_that_holds_a_manifest_is_judged(judge, write, size):
    write({"a.yaml": config_map(extra=f"data: {{k: {'x' * size}}}\n") + "---\nstray: 1\n"})
    assert [row["valid"] for row in judge(".")] == [True, False]


def test_links_and_paths_that_cannot_be_opened(kubelith, write, tmp_path):
    write({"d/a.yaml": config_map()})
    (tmp_path / "d/loop").symlink_to(".")
    (tmp_path / "d/broken.yaml").symlink_to("nowhere")
    os.mkfifo(tmp_path / "d/pipe.yaml")
    done = kubelith("validate", "-o", "jsonl", "missing.yaml", "d")
    assert done.returncode == 2
    assert [row["file"] for row in rows(done)] == ["d/a.yaml"]
    assert [line.split(": ")[1] for line in done.stderr.splitlines()] == ["missing.yaml", "d/broken.yaml"]


def test_a_closed_pipe_does_not_change_the_verdict(binary):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([binary, "validate", "-"], input=MISSPELT.encode(), stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, b"")


@pytest.mark.parametrize(
    ("pattern", "left"),
    [("b", "a/x a/bb"), ("*.enc.yaml", "a/x a/bb"), ("a/b/", "a/x a/bb"), ("a/**/x.yaml", "a/b/c a/bb"), ("a", "")],
)
def test_exclude(judge, write, pattern, left):
    write({name: config_map() for name in ("a/x.yaml", "a/bb.yaml", "a/b/c.enc.yaml")})
    assert {row["file"].split(".")[0] for row in judge("--exclude", pattern, ".")} == set(left.split())


def test_skipping_and_rejecting_kinds(judge):
    assert judge("--skip-kind", "Pod,v1/ConfigMap", "-", stdin=MISSPELT)[0]["skipped"]
    assert rules(judge("--reject-kind", "ConfigMap", "-", stdin=config_map())[0]) == ["rejected-kind"]


def test_missing_schema(judge):
    verdicts = [judge("--missing-schema", choice, "-", stdin=widget())[0] for choice in ("error", "warn", "skip")]
    assert [(row["valid"], len(row["warnings"])) for row in verdicts] == [(False, 0), (True, 1), (True, 0)]
    assert not judge("--missing-schema", "skip", "-", stdin=config_map().replace("ConfigMap", "ConfigMpa"))[0]["valid"]


def test_ignoring_a_field_does_not_hide_other_errors(judge):
    ignore = ["--ignore-field", "sops", "--ignore-field", "Secret:data", "-"]
    assert judge(*ignore, stdin=SEALED % "s")[0]["valid"]
    assert [error["field"] for error in judge(*ignore, stdin=SEALED % "S_")[0]["errors"]] == ["metadata.name"]
    assert judge("--ignore-rule", "unknown-field", "-", stdin=MISSPELT)[0]["valid"]
    pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec: {containers: [{name: a}]}\n"
    assert judge("--ignore-field", "spec.containers[*].image", "-", stdin=pod)[0]["valid"]
    assert not judge("--ignore-field", "Job:spec", "--ignore-field", "spec.container", "-", stdin=pod)[0]["valid"]


def test_a_crd_counts_wherever_it_stands(judge, write):
    write({"a.yaml": widget("size: big"), "z.yaml": WIDGET_CRD})
    assert [rules(row) for row in judge(".")] == [["schema-type"], []]
    assert [row["valid"] for row in judge("-", stdin=widget() + "---\n" + WIDGET_CRD)] == [True, True]


def test_previous(judge, write):
    live = {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": "a", "namespace": "default", "uid": "1", "resourceVersion": "1"},
        "immutable": True,
        "data": {"k": "old"},
    }
    write({"live.json": json.dumps({"apiVersion": "v1", "kind": "List", "items": [live]})})
    changed = "immutable: true\ndata: {k: new}\n"
    verdicts = judge(
        "--previous", "live.json", "-", stdin=config_map("a", changed) + "---\n" + config_map("b", changed)
    )
    assert [[error["field"] for error in row["errors"]] for row in verdicts] == [["data"], []]


def test_several_releases(judge):
    pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\n"
    pod += "spec: {hostnameOverride: h, containers: [{name: a, image: a}]}\n"
    (row,) = judge("-k", "1.32,1.33", "-k", "1.35", "-", stdin=pod)
    assert [release for error in row["errors"] for release in error["releases"]] == ["1.32", "1.33"]


@pytest.mark.parametrize("separator", ["\n---\n", "\n"])
def test_a_long_pipe_gives_what_its_files_give(judge, write, separator):
    """Long enough to be set aside in a temporary file, and cut into many pieces."""
    objects = [
        {
            "apiVersion": "v1",
            "kind": "ConfigMap",
            "metadata": {"name": f"n{i}" + "_" * (i % 7 == 0)},
            "data": {"k": "x" * 30_000},
        }
        for i in range(300)
    ]
    write({f"d/{i:03}.json": json.dumps(item) for i, item in enumerate(objects)})
    piped = judge("--jobs", "4", "-", stdin=separator.join(map(json.dumps, objects)))
    assert [(row["name"], rules(row)) for row in piped] == [(row["name"], rules(row)) for row in judge("d")]
    assert [row["line"] for row in piped] == [1 + i * separator.count("\n") for i in range(300)]


def test_a_long_list_keeps_its_order(judge):
    items = [{"metadata": {"name": f"n{i}"}} for i in range(2000)]
    text = json.dumps({"apiVersion": "v1", "kind": "ConfigMapList", "items": items})
    assert [row["name"] for row in judge("--jobs", "4", "-", stdin=text)] == [f"n{i}" for i in range(2000)]


def test_dry_run_prints_accepted_objects_only(kubelith):
    done = kubelith("dry-run", "-", stdin="---\n".join([config_map("a"), MISSPELT, config_map("b")]))
    assert done.returncode == 1
    assert done.stdout == "---\n".join(config_map(name, "  namespace: default\n") for name in "ab")
    assert "[unknown-field]" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("valdate", "did you mean validate?"),
        ("validate", "name a file"),
        ("validate --ouput json -", "did you mean --output?"),
        ("validate -o xml -", "one of text, json"),
        ("validate - --schema", "needs a value"),
        ("validate --schema nowhere -", "nowhere"),
        ("validate --previous nowhere -", "nowhere"),
        ("validate --previous - -", "only once"),
        ("validate -k 2.1 -", "1.32"),
        ("validate --feature-gates Nothing=true -", "Nothing"),
        ("validate --feature-gates Nothing -", "Name=true"),
        ("validate --ignore-rule unknown-feild -", "did you mean unknown-field?"),
        ("validate -j 0 -", "--jobs"),
    ],
)
def test_bad_usage(kubelith, arguments, advice):
    done = kubelith(*arguments.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert advice in done.stderr


@pytest.mark.parametrize("flags", ["-o jsonl -j 2", "-ojsonl -j2", "-o=jsonl -j=2"])
def test_a_short_flag_may_be_joined_to_its_value(kubelith, write, flags):
    write({"a.yaml": config_map()})
    assert json.loads(kubelith("validate", *flags.split(), "a.yaml").stdout)["valid"]
    assert "did you mean --output" in kubelith("validate", "-output", "jsonl", "a.yaml").stderr.replace('"', "")


def test_help_version_and_rules(kubelith):
    assert "Examples:" in kubelith("validate", "--help").stdout
    assert "dry-run" in kubelith("--help").stdout
    assert kubelith("--version").stdout.startswith("kubelith ")
    assert {"unknown-field", "rejected-kind", "yaml-syntax"} <= set(kubelith("rules").stdout.split())


@pytest.mark.parametrize(
    ("words", "offered"), [("val", "validate"), ("validate --prev", "--previous"), ("validate -o sa", "sarif")]
)
def test_bash_completion(kubelith, words, offered):
    ask = f'COMP_WORDS=(kubelith {words}); COMP_CWORD={len(words.split())}; _kubelith; echo "${{COMPREPLY[@]}}"'
    script = kubelith("completion", "bash").stdout + ask
    assert subprocess.run(["bash", "-c", script], capture_output=True, text=True).stdout.strip() == offered


@pytest.mark.parametrize(("size", "expected"), [(256 * 1024, []), (256 * 1024 + 1, ["annotations-size"])])
def test_the_keys_and_values_of_all_annotations_count_towards_their_size(kubelith, write, size, expected):
    write({"a.yaml": config_map(extra=f"  annotations: {{a: {'x' * (size - 3)}, b: z}}\n")})
    assert [rules(row) for row in rows(kubelith("validate", "-o", "jsonl", "a.yaml"))] == [expected]
