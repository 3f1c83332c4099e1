"""A secret, the Secrets that hold it, and the search for it."""

import base64
import json
import re

WORD, NUMBER = "Hunter2Swordfish", "7351902468"
ENCODED = base64.b64encode(WORD.encode()).decode()
LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"


def traces():
    """Parts of it too, and its base64 wherever it stands in the encoded text."""
    for secret in (WORD, NUMBER):
        yield from (secret[:7], secret[-7:])
        yield from (base64.b64encode(secret[skip : skip + 6].encode()).decode() for skip in range(3))


def leaks(text):
    return [line[:400] for line in text.splitlines() if any(trace.lower() in line.lower() for trace in traces())]


def assert_silent(done, statuses=(0, 1)):
    assert done.returncode in statuses, done.stderr
    assert leaks(done.stdout + "\n" + done.stderr) == []


def formats_of(kubelith, command):
    """All that its help names, so that no new one goes untested."""
    [choices] = re.findall(r"-o, --output (\S+)", kubelith(command, "--help").stdout)
    return choices.split("|")


def secret(body, metadata="", kind="Secret", version="v1"):
    return f"apiVersion: {version}\nkind: {kind}\nmetadata:\n  name: s\n{metadata}{body}\n"


def as_json(**members):
    return json.dumps({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, **members})


def annotated(text, key=LAST_APPLIED):
    return f"  annotations:\n    {key}: {text}\n"


DATA = f"data:\n  password: {ENCODED}"
COPY = as_json(stringData={"password": WORD})

VALID = {
    "data": secret(DATA),
    "string-data": secret(f"stringData:\n  password: {WORD}"),
    "json": COPY,
    "block": secret(f"stringData:\n  config: |\n    user: a\n    password: {WORD}"),
    "immutable": secret(f"immutable: true\n{DATA}"),
    "last-applied": secret(DATA, annotated(f"'{COPY}'")),
    "copy-of-another-tool": secret(DATA, annotated(f"'{COPY}'", "kapp.k14s.io/original")),
    "list": f'{{"apiVersion": "v1", "kind": "List", "items": [{COPY}]}}',
    "typed-list": f"apiVersion: v1\nkind: SecretList\nitems:\n- {{metadata: {{name: s}}, data: {{a: {ENCODED}}}}}\n",
}

# What people write for a value, and what a password with a special character turns into.
VALUES = {
    "number": NUMBER,
    "octal": "0" + NUMBER.replace("9", "1").replace("8", "1"),
    "leading-zero": "0" + NUMBER,
    "fraction": f"{NUMBER}.50",
    "vast-number": f"{NUMBER}e999",
    "long-number": NUMBER * 3,
    "alias": f"*{WORD}",
    "anchor": f"&{WORD}",
    "tag": f"!{WORD}",
    "known-tag": f"!!int {WORD}",
    "binary": f"!!binary {WORD}!",
    "mapping": f"{{{WORD}}}",
    "list": f"[{WORD}]",
    "colon": f"{WORD}: a",
    "ends-in-colon": f"{WORD}:",
    "open-quote": f"'{WORD}",
    "escape": f'"\\q{WORD}"',
    "reserved": f"@{WORD}",
    "block": f"|{WORD}",
    "template": f"{{{{ {WORD} }}}}",
    "control": f"{WORD}\x01",
    "comment": f"a #{WORD}",
    "next-line": f"\n  {WORD}",
    "next-line-unindented": f"\n{WORD}:",
    "not-base64": f"{WORD}!",
    "repeated": f"{WORD}\n  password: {WORD}",
    "repeated-inside": f"{{{WORD}, {WORD}}}",
    "merged": f"a\n  <<: {WORD}",
}
BROKEN = {
    f"{field}-{name}": secret(f"{field}:\n  password: {value}")
    for field in ("data", "stringData")
    for name, value in VALUES.items()
} | {
    "data-is-text": secret(f"data: {WORD}"),
    "data-is-list": secret(f"data:\n- password: {WORD}"),
    "no-space": secret(f"stringData:\n  password:{WORD}"),
    "equals": secret(f"stringData: {{password={WORD}}}"),
    "comma": secret(f"stringData: {{password: a,{WORD}!}}"),
    "equals-then-colon": secret(f"stringData:\n  password={WORD}: a"),
    "unindented": secret(f"stringData:\npassword: {WORD}"),
    "in-metadata": secret(f"  data:\n    password: {WORD}"),
    "misspelt-field": secret(f"date:\n  password: {ENCODED}"),
    "bad-key": secret(f"data:\n  pass word: {ENCODED}"),
    "docker": secret(f"type: kubernetes.io/dockerconfigjson\nstringData:\n  .dockerconfigjson: '{{\"a\": {WORD}'"),
    "tls": secret(f"type: kubernetes.io/tls\nstringData:\n  tls.crt: {WORD}\n  tls.key: {WORD}"),
    "too-large": secret(f"stringData:\n  password: {WORD * 70_000}"),
    "lower-case-kind": secret(DATA, kind="secret"),
    "plural-kind": secret(DATA, kind="Secrets"),
    "misspelt-kind": secret(DATA, kind="Secert"),
    "wrong-version": secret(DATA, version="v2"),
    "wrong-group": secret(DATA, version="core/v1"),
    "no-kind": f"apiVersion: v1\nmetadata: {{name: s}}\n{DATA}\n",
    "one-line": f"{{apiVersion: v1, kind: Secret, metadata: {{name: S_}}, data: {{password: {ENCODED}}}}}",
    "beside-a-mistake": f'{{"apiVersion": "v1", "kind": "List", "items": [{COPY}, {{"kind": "Pod"}}]}}',
    "json-number": as_json(stringData={"password": int(NUMBER)}),
    "json-cut-short": COPY[:-3],
    "json-bare-word": COPY.replace(f'"{WORD}"', f"{WORD} {WORD}") + "\n" + COPY + "\n" + COPY,
    "json-lines-bare-word": "\n".join([COPY, COPY, COPY.replace(f'"{WORD}"', WORD)]),
    "json-lines-bad-number": "\n".join([COPY, COPY, COPY.replace(f'"{WORD}"', f"0{NUMBER}")]),
    "json-lines-bad-escape": "\n".join([COPY, COPY, COPY.replace(WORD, f"\\q{WORD}")]),
    "last-applied-cut-short": secret(DATA, annotated(f"'{COPY[:-3]}'")),
    "last-applied-unquoted": secret(DATA, annotated(COPY)),
    "last-applied-is-text": secret(DATA, annotated(f"'\"{WORD}\"'")),
    "last-applied-wrong-type": secret(DATA, annotated(f"'{as_json(data=WORD, type=[WORD])}'")),
    "last-applied-too-long": secret(DATA, annotated(f"'{COPY.replace(WORD, WORD * 20_000)}'")),
    "last-applied-misspelt-kind": secret(DATA, annotated(f"'{COPY}'"), kind="secret"),
}
SECRETS = VALID | BROKEN


def exported(text):
    uid = '"name": "s", "uid": "1"' if text.startswith('{"') else "  name: s\n  uid: '1'\n"
    return text.replace('"name": "s"' if text.startswith('{"') else "  name: s\n", uid)
