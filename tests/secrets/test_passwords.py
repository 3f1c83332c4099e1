"""A password in an object that is no Secret is in no diff and no source line, and what is beside it still shows."""

import json

import pytest

from tests.secrets.planted import ENCODED, NUMBER, WORD, assert_silent, formats_of

OLD = "Former9Value"


def release(values):
    head = {"apiVersion": "helm.toolkit.fluxcd.io/v2", "kind": "HelmRelease", "metadata": {"name": "a"}}
    return head | {"spec": {"values": values}}


def application(**helm):
    head = {"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"name": "a"}}
    return head | {"spec": {"source": {"helm": helm}}}


def workload(**container):
    template = {"metadata": {"labels": {"a": "b"}}, "spec": {"containers": [{"name": "a", "image": "a", **container}]}}
    spec = {"selector": {"matchLabels": {"a": "b"}}, "template": template}
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "a"}, "spec": spec}


def settings(text):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"file": text}}


KEYS = ["password", "adminPassword", "PGPASSWORD", "db_pass", "smtpPass", "api-token", "API_KEY", "client_secret"]
KEYS += ["jwtSecret", "secretKey", "AWS_SECRET_ACCESS_KEY", "credentials"]
TEXTS = {
    "yaml": f"db:\n  password: a {WORD}\n  port: 1\n",
    "yaml-quoted": f"token: 'it''s {WORD}' # a\n",
    "yaml-flow": f"db: {{user: a, token: true, password: {WORD}}}",
    "yaml-block": f"- privateKey: |-\n    a\n\n    {WORD}\n  port: 1\n",
    "yaml-env": f"env:\n- name: DB_PASSWORD\n  value: {WORD}\n",
    "yaml-value-below": f"password:\n  value: {WORD}\n",
    "yaml-secret": f"kind: Secret\ndata:\n  any: {WORD}\n",
    "yaml-patch": f"- op: add\n  path: /stringData/any\n  value: {WORD}\n",
    "windows": f"a: b\r\npassword: |\r\n  {WORD}\r\nc: d\r\n",
    "json": json.dumps({"a": 1, "password": f'"{WORD}'}, separators=(",", ":")),
    "json-in-json": json.dumps({"a": json.dumps({"password": WORD})}),
    "ini": f"[db]\npassword     = {WORD}\n",
    "shell": f"export TOKEN='a {WORD}'; run --password {WORD}",
    "url": f"postgres://app:{WORD}@db:5432/shop",
    "query": f"https://example.com/?a=b&token={WORD}&c=d",
    "pem": f"-----BEGIN EC PRIVATE KEY-----\n{WORD}\n-----END EC PRIVATE KEY-----\n",
}
HOLDERS = {
    **{f"key-{key}": release({"db": {key: WORD}}) for key in KEYS},
    **{f"text-{name}": settings(text) for name, text in TEXTS.items()},
    "list": release({"passwords": ["a", WORD]}),
    "value-below": release({"password": {"value": WORD}}),
    "string-data": release({"secrets": {"a": {"stringData": {"any": WORD}}}}),
    "inner-secret": release({"extraObjects": [{"kind": "Secret", "data": {"any": WORD}}]}),
    "values-as-text": application(values=f"db:\n  password: {WORD}\n"),
    "values-object": application(valuesObject={"db": {"password": WORD}}),
    "parameter": application(parameters=[{"name": "db.password", "value": WORD}]),
    "env": workload(env=[{"name": "DB_PASSWORD", "value": WORD}]),
    "flag": workload(args=[f"--token={WORD}"]),
    "flag-and-value": workload(args=["--token", WORD]),
}


def stream(change=lambda text: text):
    named = (holder | {"metadata": {"name": f"a{number}"}} for number, holder in enumerate(HOLDERS.values()))
    return change("".join(f"{json.dumps(holder)}\n" for holder in named))


@pytest.fixture
def diff(kubelith, write):
    def run(before, after, *flags):
        write({"live.json": before, "new.json": after})
        return kubelith("diff", "--missing-schema=skip", "--previous", "live.json", *flags, "new.json")

    return run


@pytest.fixture
def shown(diff):
    """The two sides of the one change."""

    def run(before, after):
        [change] = json.loads(diff(json.dumps(before), json.dumps(after), "-o", "jsonl").stdout)["changes"]
        return change.get("before"), change.get("after")

    return run


def test_no_format_shows_one(kubelith, diff):
    other, former = json.dumps(settings("")), stream(lambda text: text.replace(WORD, OLD))
    for output in formats_of(kubelith, "diff"):
        for before, after in ((other, stream()), (former, stream()), (stream(), former), (stream(), other)):
            done = diff(before, after, "--prune", "-o", output)
            assert_silent(done, [1])
            assert OLD not in done.stdout


def test_each_change_of_one_still_shows(diff):
    done = diff(stream(lambda text: text.replace(WORD, OLD)), stream(), "-o", "jsonl")
    for name, line in zip(HOLDERS, done.stdout.splitlines(), strict=True):
        [change] = json.loads(line)["changes"]
        assert "(hidden, before)" in str(change["before"]) and "(hidden, after)" in str(change["after"]), name


def test_a_number_or_a_plain_word(shown):
    hidden = ("(hidden, before)", "(hidden, after)")
    assert shown(release({"password": "postgres"}), release({"password": int(NUMBER)})) == hidden


def test_one_that_stays_is_not_marked(shown):
    text = f"port: %d\npassword: {WORD}\ntoken: %s\nurl: redis://:{ENCODED}@cache\n"
    expected = "port: %d\npassword: (hidden)\ntoken: (hidden, %s)\nurl: redis://:(hidden)@cache\n"
    assert shown(settings(text % (1, "a")), settings(text % (2, "b"))) == (
        expected % (1, "before"),
        expected % (2, "after"),
    )


def test_two_that_change_places(shown):
    before, after = shown(settings("password: a\ntoken: b\n"), settings("password: b\ntoken: a\n"))
    assert (before.count("(hidden, before)"), after.count("(hidden, after)")) == (2, 2)


def test_names_switches_and_variables_show(shown):
    values = {
        "existingSecret": "shop-db",
        "secretName": "Tls2024Secret",
        "existingSecretPasswordKey": "postgres-password",
        "topologyKey": "kubernetes.io/hostname",
        "tokenPath": "/var/run/token",
        "bypass": "all",
        "automountServiceAccountToken": False,
        "token": {"secretKeyRef": {"name": "a", "key": "b"}},
        "password": "${DB_PASSWORD}",
        "adminPassword": "",
        "image": "registry:5000/vault-token:1.2@sha256:0123abcd",
        "args": ["--token", "--verbose", "--password=$(PASSWORD)", "ssh://git@example.com:22/shop"],
        "text": "existingSecret: shop-db\npassword:\n  secretKeyRef: {name: a}\nmetadata:\n  name: a\nuseToken: true\n",
    }
    assert shown(release({}), release({"new": values})) == (None, values)


def test_a_source_line_with_one_is_left_out(kubelith):
    pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  containers:\n"
    pod += "  - {name: A, image: a, env: [{name: %s, value: %s}]}\n"
    assert_silent(kubelith("validate", "-", stdin=pod % ("DB_PASSWORD", WORD)), [1])
    assert "value: plain" in kubelith("validate", "-", stdin=pod % ("MODE", "plain")).stdout


@pytest.mark.parametrize(
    "part", ["a_key: a ", "name: '", "token=${", "://", "a_key=a ", "token:\n", "a ", " ", "--key "]
)
def test_long_text_of_any_make(diff, part):
    text = part * (900_000 // len(part.encode("unicode_escape")))
    done = diff(json.dumps(release({})), json.dumps(release({"a": text})), "-o", "jsonl")
    assert [change["path"] for change in json.loads(done.stdout)["changes"]] == ["spec.values.a"]
