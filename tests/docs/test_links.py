import re
from urllib.parse import urlsplit

import pytest

from tests.doc_examples import FENCE, PAGES, ROOT


def prose(path):
    return FENCE.sub("", path.read_text("utf-8"))


def local_links(page):
    """Each link's file and anchor."""
    path = ROOT / page
    for link in map(urlsplit, re.findall(r"\]\(([^)]+)\)", prose(path))):
        if not link.scheme:
            yield (path.parent / link.path).resolve() if link.path else path, link.fragment


def anchors(path):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.+)", prose(path), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_links_resolve(page):
    for file, anchor in local_links(page):
        assert file.exists()
        assert not anchor or anchor in anchors(file), f"{file.name} has no #{anchor}"


@pytest.mark.parametrize("page", [page for page in PAGES if page != "CHANGELOG.md"])
def test_the_source_files_that_a_page_names_exist(page):
    folders = [ROOT, ROOT / "server/firstword"]
    tops = "|".join(path.name for folder in folders for path in folder.iterdir() if path.is_dir())
    for name in re.findall(rf"`((?:{tops})/[\w./-]*)`", prose(ROOT / page)):
        assert any((folder / name).exists() for folder in folders), name


def test_the_readme_lists_every_page():
    listed = {file for file, _ in local_links("README.md")}
    assert {ROOT / page for page in PAGES} - listed == {ROOT / "README.md"}


def test_every_image_is_shown():
    shown = {file for page in PAGES for file, _ in local_links(page)}
    assert set((ROOT / "docs/images").iterdir()) <= shown
