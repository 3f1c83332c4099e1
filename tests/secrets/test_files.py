"""No command shows the value of a Secret that is among its inputs, or in an export."""

import json

import pytest

from tests.editor.client import position
from tests.policies.objects import OWN, config_map, mutating, validating
from tests.secrets.planted import COPY, DATA, NUMBER, SECRETS, VALID, assert_silent, exported, formats_of, leaks, secret

FILES = {f"inputs/{name}.yaml": text for name, text in SECRETS.items()}
OTHER = secret("data:\n  password: b3RoZXI=\n  user: YQ==")
LENIENT = ["--missing-schema", "skip", "--field-validation", "warn"]
METHODS = ["create", "replace", "apply", "server-side"]


def test_the_search_finds_what_dry_run_shows(kubelith):
    for text in VALID.values():
        done = kubelith("dry-run", "-", stdin=text)
        assert (done.returncode, done.stderr, len(leaks(done.stdout)) > 0) == (0, "", True)


@pytest.mark.parametrize("flags", [[], LENIENT, ["--input-mode", "server"]], ids=" ".join)
def test_validate(kubelith, write, flags):
    write(FILES)
    for output in formats_of(kubelith, "validate"):
        for paths in (FILES, ["inputs"]):
            assert_silent(kubelith("validate", "-v", "-o", output, *flags, *paths), [1])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "live",
    [OTHER, OTHER + "immutable: true\n", secret("").replace("name: s", "name: t")],
    ids=["other", "immutable", "absent"],
)
def test_changes_to_a_live_secret(kubelith, write, method, live):
    write(FILES | {"live.yaml": exported(live)})
    flags = ["-v", "--cluster", "live.yaml", "--method", method, *LENIENT, *FILES]
    for output in formats_of(kubelith, "diff"):
        assert_silent(kubelith("diff", "-o", output, *flags), [1])
    for output in formats_of(kubelith, "dry-run"):
        assert leaks(kubelith("dry-run", "-o", output, *flags).stderr) == []


@pytest.mark.parametrize(
    "words",
    [["place"], ["drain"], ["allocate", "--node", "a"], ["explain", "Secret.data", "--schema"]],
    ids=" ".join,
)
def test_each_format_of_an_answer(kubelith, write, words):
    """With the Secrets that can be read, and enough besides to get as far as the answer."""
    node = {"apiVersion": "v1", "kind": "Node", "metadata": {"name": "a"}}
    pod = node | {"kind": "Pod", "spec": {"containers": [{"name": "a", "image": "a"}]}}
    claim = node | {"apiVersion": "resource.k8s.io/v1", "kind": "ResourceClaim", "spec": {}}
    write({f"valid/{name}.yaml": text for name, text in VALID.items()})
    write({"valid/others.json": "\n".join(map(json.dumps, (node, pod, claim)))})
    for output in formats_of(kubelith, words[0]):
        done = kubelith(*words, "valid", "-o", output)
        assert done.stdout != "", done.stderr
        assert_silent(done)


@pytest.mark.parametrize(
    "words",
    [
        ["place"],
        ["drain"],
        ["allocate", "--node", "a"],
        ["generate", "python"],
        ["generate", "go"],
        ["explain", "Secret.data", "--schema"],
        ["validate", "-", "--schema"],
        *(
            ["kubeconform", "-verbose", "-strict", "-output", form]
            for form in ("text", "json", "junit", "tap", "pretty")
        ),
    ],
    ids=" ".join,
)
def test_other_commands(kubelith, write, words):
    """Some stop at the first file that they cannot read, so each file gets a run of its own."""
    write(FILES)
    for paths in [FILES] if words[0] in ("kubeconform", "place", "drain") else [[path] for path in FILES]:
        assert_silent(kubelith(*words, *paths), [0, 1, 2])


@pytest.mark.parametrize("name", SECRETS)
def test_an_export(kubelith, write, name):
    write({"old.yaml": SECRETS[name], "live.yaml": exported(SECRETS[name]), "new.yaml": OTHER})
    write({"other.yaml": json.dumps(config_map())})
    for words in (
        ["diff", "--cluster", "live.yaml", "new.yaml"],
        ["diff", "--cluster", "live.yaml", "--method", "server-side", "-o", "jsonl", "new.yaml"],
        ["diff", "--previous", "old.yaml", "--prune", *LENIENT, "-o", "markdown", "other.yaml"],
        ["diff", "--previous", "live.yaml", *LENIENT, "old.yaml"],
        ["validate", "--cluster", "old.yaml", "--method", "replace", "new.yaml"],
    ):
        assert_silent(kubelith(*words, "-v"), [0, 1, 2])


def test_a_conflict(kubelith, write):
    owner = {"manager": "vault", "operation": "Apply", "apiVersion": "v1", "fieldsType": "FieldsV1"}
    owners = json.dumps([{**owner, "fieldsV1": {"f:data": {"f:password": {}}}}])
    write({"live.yaml": exported(secret(DATA, f"  managedFields: {owners}\n"))})
    done = kubelith(
        "validate",
        "--cluster",
        "live.yaml",
        "--method",
        "server-side",
        "-",
        stdin=secret(f"data: {{password: {NUMBER}AA}}"),
    )
    assert "[apply-conflict]" in done.stdout
    assert_silent(done)


PASSWORD = "object.data.password"
PARAMETER = {
    "paramKind": {"apiVersion": "v1", "kind": "Secret"},
    "binding": {"paramRef": {"name": "s", "parameterNotFoundAction": "Deny"}},
}


def denial(message, **members):
    return validating({"expression": "false", "messageExpression": message}, **members)


POLICIES = {
    "message": denial(f"'not ' + {PASSWORD}"),
    "message-of-old-object": denial("'not ' + oldObject.data.password"),
    "message-through-variable": denial("'not ' + variables.it", variables={"it": f"string({PASSWORD})"}),
    "message-of-annotations": denial(
        "object.metadata.annotations.map(key, string(object.metadata.annotations[key])).join()"
    ),
    "message-of-parameter": denial("'not ' + params.data.password", **PARAMETER),
    "failure": validating(f"{{'a': true}}[{PASSWORD}]"),
    "failure-on-parameter": validating("{'a': true}[params.data.password]", **PARAMETER),
    "failure-that-is-ignored": validating(f"{{'a': true}}[{PASSWORD}]", failurePolicy="Ignore"),
    "failure-of-condition": validating("true", conditions=[f"{{'a': true}}[{PASSWORD}]"]),
    "failure-of-annotation": validating(
        "true", auditAnnotations=[{"key": "a", "valueExpression": f"{{'a': 'b'}}[{PASSWORD}]"}]
    ),
    "unknown-rights": validating(
        f"authorizer.serviceAccount('a', 'b').group('').resource('pods').name({PASSWORD}).check('get').allowed()"
    ),
    "mutation-that-fails": mutating(f"[JSONPatch{{op: 'remove', path: '/' + {PASSWORD}}}]"),
    "mutation-that-cannot-be-decoded": mutating(
        f"[JSONPatch{{op: 'add', path: '/metadata/deletionTimestamp', value: {PASSWORD}}}]"
    ),
}


@pytest.mark.parametrize("name", POLICIES)
def test_policies(kubelith, write, name):
    labels = f"  labels: {{case: {OWN}}}\n"
    held = secret(DATA, f"{labels}  annotations:\n    kapp.k14s.io/original: '{COPY}'\n")
    write({"live.yaml": exported(held), "policy.json": "\n".join(map(json.dumps, POLICIES[name])), "new.yaml": held})
    flags = [
        "-k",
        "1.34",
        "--feature-gates",
        "MutatingAdmissionPolicy=true",
        "--cluster",
        "live.yaml",
        "--cluster",
        "policy.json",
    ]
    done = kubelith("validate", "-v", *flags, "--method", "replace", "new.yaml")
    assert "policy" in done.stdout
    assert_silent(done)


def test_the_language_server(editor):
    for name, text in SECRETS.items():
        answers = [editor.open(text, f"{name}.yaml")]
        for line, written in enumerate(text.splitlines()):
            if leaks(written) and len(written) < 1000:
                for place in (position(line, 3), position(line, len(written) - 1)):
                    answers += [editor.ask(what, f"{name}.yaml", position=place) for what in ("hover", "completion")]
        whole = {"start": position(0, 0), "end": position(99, 0)}
        answers.append(editor.ask("codeAction", f"{name}.yaml", range=whole, context={"diagnostics": answers[0]}))
        assert leaks("\n".join(map(json.dumps, answers))) == [], name
        editor.notify("textDocument/didClose", {"textDocument": {"uri": editor.uri(f"{name}.yaml")}})
