import re

from tests.support.needs import ROOT

PAGES = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]


def links(page):
    found = re.findall(r'(?:\]\(|src=")([^)"#:]+)[)"#]', page.read_text())
    return {(page.parent / link).resolve() for link in found}


def test_every_link_leads_somewhere_and_every_page_and_picture_is_linked():
    assert [(page.name, link.name) for page in PAGES for link in links(page) if not link.exists()] == []
    assert set(PAGES[1:]) - links(PAGES[0]) == set()
    assert set((ROOT / "docs" / "pictures").iterdir()) - set().union(*map(links, PAGES)) == set()
