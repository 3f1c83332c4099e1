"""Gating a change with --previous: which object is an update of which."""

import json
import os
import resource
import subprocess

import pytest
from manifests import config_map, rows, rules


def deployment(app, namespace="shop"):
    return json.dumps(
        {
            "apiVersion": "apps/v1",
            "kind": "Deployment",
            "metadata": {"name": "web", **({"namespace": namespace} if namespace else {})},
            "spec": {
                "selector": {"matchLabels": {"app": app}},
                "template": {
                    "metadata": {"labels": {"app": app}},
                    "spec": {"containers": [{"name": "a", "image": "a"}]},
                },
            },
        }
    )


def job(image, metadata=""):
    spec = f"{{template: {{spec: {{restartPolicy: Never, containers: [{{name: a, image: '{image}'}}]}}}}}}"
    return f"apiVersion: batch/v1\nkind: Job\nmetadata: {{name: migrate, {metadata}}}\nspec: {spec}\n"


def claim(size):
    spec = f"{{accessModes: [ReadWriteOnce], resources: {{requests: {{storage: {size}}}}}}}"
    return f"apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {{name: data}}\nspec: {spec}\n"


@pytest.fixture
def change(kubelith, write):
    """Judges the tree `after` against `before`, each a mapping of path to text."""

    def judge(before, after, *flags):
        write({f"before/{name}": text for name, text in before.items()})
        write({f"after/{name}": text for name, text in after.items()})
        return kubelith("validate", "-o", "jsonl", "--previous", "before", "after", *flags)

    return judge


def outcomes(done):
    return [(row["operation"], rules(row)) for row in rows(done)]


def warnings(done):
    return [[warning["rule"] for warning in row["warnings"]] for row in rows(done)]


def test_each_object_has_its_operation(change):
    before = {"a.yaml": config_map("a"), "b.yaml": config_map("b")}
    after = {
        "a.yaml": config_map("a", "data: {}\n"),
        "b.yaml": config_map("b", "data: {k: v}\n"),
        "c.yaml": config_map("c"),
    }
    done = change(before, after)
    assert (outcomes(done), done.stderr) == ([("unchanged", []), ("update", []), ("create", [])], "")


def test_environments_are_paired_by_their_paths(change):
    trees = {"prod/web.json": deployment("prod"), "staging/web.json": deployment("staging")}
    assert outcomes(change(trees, trees)) == [("unchanged", [])] * 2
    done = change(trees, {**trees, "prod/web.json": deployment("staging")})
    assert outcomes(done) == [("update", ["immutable"]), ("unchanged", [])]
    assert warnings(done) == [[], []]


def test_a_new_environment_is_no_update_of_another(change):
    before = {"staging/web.json": deployment("staging")}
    assert outcomes(change(before, {**before, "prod/web.json": deployment("prod")})) == [
        ("create", []),
        ("unchanged", []),
    ]


def test_an_object_that_moved_to_another_file_is_still_paired(change):
    before = {"all.yaml": deployment("a") + "\n---\n" + config_map()}
    done = change(before, {"all.yaml": config_map(), "web.json": deployment("b")})
    assert outcomes(done) == [("unchanged", []), ("update", ["immutable"])]


def test_an_ambiguous_match_is_reported(change):
    done = change({"a.json": deployment("a"), "b.json": deployment("b")}, {"c.json": deployment("c")})
    assert warnings(done) == [["advice-previous-ambiguous"]]
    message = rows(done)[0]["warnings"][0]["message"]
    assert "before/a.json:1" in message
    assert "before/b.json:1" in message


def test_one_stream_of_two_environments_equals_itself(change):
    stream = {"all.jsonl": deployment("prod") + "\n" + deployment("staging") + "\n"}
    assert outcomes(change(stream, stream)) == [("unchanged", [])] * 2


def test_a_namespace_for_objects_that_name_none(change):
    trees = {"web.json": deployment("a")}, {"web.json": deployment("b", namespace=None)}
    unpaired = change(*trees)
    assert outcomes(unpaired) == [("create", [])]
    assert "no object matched" in unpaired.stderr
    paired = change(*trees, "-n", "shop")
    assert (outcomes(paired), paired.stderr) == ([("update", ["immutable"])], "")


def test_the_namespace_reaches_the_stored_object(kubelith):
    done = kubelith("dry-run", "--namespace", "shop", "-o", "jsonl", "-", stdin=config_map())
    assert rows(done)[0]["metadata"]["namespace"] == "shop"


@pytest.mark.parametrize(("size", "is_valid"), [("3Gi", True), ("1Gi", False)])
def test_the_manifest_of_a_claim_stands_for_a_bound_one(change, size, is_valid):
    assert rows(change({"a.yaml": claim("2Gi")}, {"a.yaml": claim(size)}))[0]["valid"] == is_valid


@pytest.mark.parametrize(
    ("metadata", "is_made_anew"),
    [
        ("", False),
        ("annotations: {helm.sh/hook: pre-upgrade}", True),
        ("annotations: {argocd.argoproj.io/hook: PreSync}", True),
        ("annotations: {argocd.argoproj.io/hook: Skip}", False),
        ("annotations: {argocd.argoproj.io/sync-options: 'Force=true,Replace=true'}", True),
        ("annotations: {kustomize.toolkit.fluxcd.io/force: enabled}", True),
        ("labels: {kustomize.toolkit.fluxcd.io/force: Enabled}", True),
        ("annotations: {kustomize.toolkit.fluxcd.io/force: disabled}", False),
    ],
)
def test_jobs_that_are_made_anew(change, metadata, is_made_anew):
    done = change({"a.yaml": job("a:1", metadata)}, {"a.yaml": job("a:2", metadata)})
    assert outcomes(done) == [("create", []) if is_made_anew else ("update", ["immutable"])]


def test_broken_text_does_not_block_the_change_that_mends_it(change):
    trees = (
        {"a.yaml": "apiVersion: v1\nkind: [", "b.yaml": config_map("b")},
        {"a.yaml": config_map(), "b.yaml": config_map("b")},
    )
    done = change(*trees)
    assert (done.returncode, outcomes(done)) == (0, [("create", []), ("unchanged", [])])
    assert "before/a.yaml:" in done.stderr
    assert change(*trees, "--exclude", "a.yaml").stderr == ""


def test_a_named_previous_file_must_be_readable(kubelith, write):
    write({"live.yaml": "apiVersion: v1\nkind: ["})
    done = kubelith("validate", "--previous", "live.yaml", "-", stdin=config_map())
    assert (done.returncode, "live.yaml:" in done.stderr) == (2, True)


def test_a_create_clashes_with_a_previous_object(change):
    assert outcomes(change({"a.yaml": config_map()}, {"a.yaml": config_map()}, "--method", "create")) == [
        ("create", ["already-exists"])
    ]


def test_replacing_an_export_suggests_apply(change):
    live = claim("1Gi").replace("name: data", "name: data, uid: u").replace("{access", "{volumeName: pv, access")
    done = change({"a.yaml": live + "status: {phase: Bound}\n"}, {"a.yaml": claim("2Gi")})
    assert (done.returncode, "--method apply" in done.stderr) == (1, True)
    assert outcomes(change({}, {}, "--method", "apply")) == [("update", [])]


def test_a_stream_of_previous_objects_takes_little_memory(binary, tmp_path):
    (tmp_path / "old.yaml").write_text("".join(f"---\n{config_map(f'c{i}')}" for i in range(50_000)))
    (tmp_path / "new.yaml").write_text(config_map("c49999"))
    with (tmp_path / "out").open("w") as out:
        process = subprocess.Popen(
            [binary, "validate", "-ojsonl", "--previous", "old.yaml", "new.yaml"], cwd=tmp_path, stdout=out
        )
        _, process.returncode, usage = os.wait4(process.pid, 0)
    assert json.loads((tmp_path / "out").read_text())["operation"] == "unchanged"
    # A child starts with the peak of the process that forked it.
    assert usage.ru_maxrss < max(100_000, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss + 1)
