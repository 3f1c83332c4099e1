"""The registry of rules, as the generator, `kubelith rules` and SARIF show it."""

import json
import re

from manifests import config_map

from schema import registry

MISSPELT = config_map(extra="  lables: {}\n  anotations: {}\n")

# The rules that no test names, and why.
UNTESTED = {
    "advice-no-rules": "It needs a built-in kind without rules, or a part of an object read through the C ABI.",
    "namespace-forbidden": "The namespace of a cluster-scoped object is cleared before the check, as on the server.",
}


def test_the_registry_has_no_problems():
    assert list(registry.problems()) == []


def named_by_tests():
    """A plain word counts only in quotes or at the end of a case's error, since prose has such words too."""
    tests = [
        path
        for path in (registry.ROOT / "tests").rglob("*")
        if path.suffix in (".py", ".cpp", ".yaml", ".txt", ".jsonl")
    ]
    named = set()
    for path in tests:
        if path.samefile(__file__) or {"differential", "recorded"} & set(path.parts):
            continue
        text = path.read_text(encoding="utf-8", errors="replace")
        named.update(re.findall(r"[a-z0-9]+(?:-[a-z0-9]+)+", text))
        named.update(
            re.findall(r'"([a-z0-9]+)"' if path.suffix in (".py", ".cpp") else r"\b[A-Z]\w+ ([a-z0-9]+)[]\n,\"]", text)
        )
    return named


def test_every_rule_is_named_by_a_test():
    assert registry.load().keys() - named_by_tests() == UNTESTED.keys()


def test_problems_of_a_registry_are_told_with_their_places(tmp_path):
    (tmp_path / "core").mkdir()
    (tmp_path / "core/a.cpp").write_text('f("used"_rule, "plain-text");\ng("stray"_rule);\n// "comment"_rule\n')
    (tmp_path / "core/a.rules").write_text("used\tIt holds.\tMend it.\nidle\tA.\tB.\nused\tA.\tB.\nshort\tA.\n")
    assert list(registry.load(tmp_path)) == ["idle", "used"]
    assert [problem.split(";")[0] for problem in registry.problems(tmp_path)] == [
        "core/a.rules:3: used is declared at core/a.rules:1 already",
        "core/a.rules:4: write an id, what it checks and how to fix it, with a tab between each",
        "core/a.cpp: stray is not declared",
        "core/a.rules:2: no code uses idle",
    ]


def test_the_command_lists_and_describes_every_rule(kubelith):
    rules = registry.load()
    assert kubelith("rules").stdout.split() == list(rules)
    assert json.loads(kubelith("rules", "-o", "json").stdout) == [
        {"id": rule.id, "description": rule.description, "fix": rule.fix} for rule in rules.values()
    ]
    rule = rules["pdb-one-bound"]
    assert kubelith("rules", rule.id).stdout == f"{rule.id}\n  Checks: {rule.description}\n  Fix:    {rule.fix}\n"


def test_a_misspelt_id_gets_the_nearest(kubelith):
    done = kubelith("rules", "unknown-feild")
    assert (done.returncode, done.stdout) == (2, "")
    assert "did you mean unknown-field" in done.stderr.replace('"', "")


def sarif(kubelith, write, text):
    write({"a.yaml": text})
    (run,) = json.loads(kubelith("validate", "-o", "sarif", "a.yaml").stdout)["runs"]
    return run


def test_sarif_describes_the_rules_that_it_reports(kubelith, write):
    (rule,) = sarif(kubelith, write, MISSPELT)["tool"]["driver"]["rules"]
    declared = registry.load()["unknown-field"]
    assert rule["shortDescription"]["text"] == declared.description
    assert rule["fullDescription"]["text"].startswith(declared.description)
    assert rule["help"]["text"] == declared.fix


def test_fingerprints_are_distinct_and_outlast_a_move(kubelith, write):
    def fingerprints(text):
        results = sarif(kubelith, write, text)["results"]
        return [result["partialFingerprints"]["primaryLocationLineHash"] for result in results]

    twice = f"{MISSPELT}---\n{MISSPELT}"
    assert len(set(fingerprints(twice))) == 4
    assert fingerprints(f"# A comment\n{config_map('other')}---\n{twice}") == fingerprints(twice)
