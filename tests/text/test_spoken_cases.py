"""Replies as a model writes them, through the cutter, whole and a character at a time."""

import re
from pathlib import Path

import pytest

from firstword.text.spoken import speak
from tests.text.cutting import cut

LINES = Path(__file__).with_name("spoken_cases.txt").read_text(encoding="utf-8").splitlines()
CASES = [
    re.fullmatch(r"(\S+) \| (.*) => (.*)", line).groups()
    for line in LINES
    if line and not line.startswith("#")
]


def bare(text, language):
    words = re.sub(r"[^\w\s]", "", text.lower().replace("-", " ")).split()
    return ("" if language in ("zh", "ja") else " ").join(words)


def said(deltas, language):
    return " ".join(speak(passage, language).spoken_form for passage in cut(deltas, language))


@pytest.mark.parametrize(("language", "written", "expected"), CASES)
def test_case(language, written, expected):
    written = written.replace("⏎", "\n")
    spoken = said([written], language)
    assert said(list(written), language) == spoken
    for want in expected.split(" ; "):
        if want.startswith("!"):
            assert want[1:] not in spoken.lower()
        else:
            assert any(bare(one, language) in bare(spoken, language) for one in want.split("/")), (
                spoken
            )
