"""The tags that direct the voice, and text as a transcript shows it: without them."""

import re

_NAMES = "speak|p|s|break|say-as|prosody|sub|phoneme|voice|lang|mark|spell"
TAG = rf"(?i:</?(?:{_NAMES})(?:\s[^<>]*+)?/?>|\[pause:[^\[\]]*+\])"
_ONE_TAG = re.compile(TAG)
_RUN_OF_TAGS = re.compile(rf"{TAG}(?:\s*+{TAG})*+\s*+")
_PARTS_WORDS = re.compile(r"(?i)</?[ps]\b|<break|\[pause")
_WORD = re.compile(r"\w")


def without_tags(text: str) -> str:
    """Leaves one gap where the tags stood between two words."""

    def gap(run: re.Match[str]) -> str:
        if text[run.start() - 1 : run.start()].isspace():
            return ""
        if spaces := _ONE_TAG.sub("", run[0]):
            return "\n" if "\n" in spaces else " "
        return " " if _PARTS_WORDS.search(run[0]) and _WORD.match(text, run.end()) else ""

    return _RUN_OF_TAGS.sub(gap, text)
