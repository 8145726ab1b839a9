"""Takes the examples out of the docs, so that tests run what readers see."""

import re
from pathlib import Path

ROOT = Path(__file__).parent.parent
PAGES = ["README.md", "README.zh.md", "CHANGELOG.md"]
PAGES += sorted(str(path.relative_to(ROOT)) for path in ROOT.glob("docs/**/*.md"))
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def doc_examples(page, language="python"):
    """The fenced blocks in `language` of a page, given by its path in the repository."""
    text = (ROOT / page).read_text(encoding="utf-8")
    return [block for its_language, block in FENCE.findall(text) if its_language == language]


def doc_example(page, containing="", language="python", replace=None):
    """The page's one block that has `containing` in it.

    `replace` maps the example's text, such as the default address, to the test's own.
    """
    blocks = [block for block in doc_examples(page, language) if containing in block]
    assert len(blocks) == 1, f"{page} has {len(blocks)} {language} blocks with {containing!r}"
    example = blocks[0]
    for old, new in (replace or {}).items():
        assert old in example, f"the example in {page} no longer has {old!r}"
        example = example.replace(old, str(new))
    return example
