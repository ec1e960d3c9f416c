import re

from tests.support.needs import ROOT

PAGES = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]


def links(page):
    """The file and heading of each link within the project."""
    found = re.findall(r'(?:\]\(|src=")([^)"#:]*)(?:#([^)]+))?[)"]', page.read_text())
    return {((page.parent / file).resolve() if file else page, heading) for file, heading in found}


def headings(page):
    found = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in found}


def test_every_link_leads_to_its_file_and_heading():
    broken = [
        (page.name, file.name, heading)
        for page in [*PAGES, ROOT / "CHANGELOG.md"]
        for file, heading in links(page)
        if not file.exists() or (heading and heading not in headings(file))
    ]
    assert broken == []


def test_the_readme_links_every_page_and_every_picture_is_shown():
    assert set(PAGES[1:]) - {file for file, _ in links(PAGES[0])} == set()
    shown = {file for page in PAGES for file, _ in links(page)}
    assert set((ROOT / "docs" / "pictures").iterdir()) - shown == set()
