"""The README shows the command's real output, and the docs' links lead somewhere."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
README = (ROOT / "README.md").read_text(encoding="utf-8")
PAGES = sorted((ROOT / "docs").glob("*.md"))
EXAMPLES = re.findall(
    r"^```yaml\n(.*?)^```\n\n```console\n\$ kubelith (.*?)\n(.*?)^```$", README, re.MULTILINE | re.DOTALL
)


@pytest.mark.parametrize("index", range(2))
def test_the_output_is_real(kubelith, write, index):
    manifest, command, output = EXAMPLES[index]
    write({command.split()[-1]: manifest})
    assert kubelith(*command.split()).stdout == output


def test_every_page_is_linked():
    assert [page.name for page in PAGES if f"(docs/{page.name})" not in README] == []


def anchors(page):
    titles = re.findall(r"^#+ (.*)$", page.read_text(encoding="utf-8"), re.MULTILINE)
    plain = (re.sub(r"\]\(.*?\)", "", title).lower() for title in titles)
    return {re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in plain}


@pytest.mark.parametrize("page", [ROOT / "README.md", *PAGES], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"^```.*?^```$|`[^`\n]*`", "x", page.read_text(encoding="utf-8"), flags=re.MULTILINE | re.DOTALL)
    broken = []
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{path}#{anchor}")
    assert broken == []
