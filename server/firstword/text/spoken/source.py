"""The text being read, and how much of its reading can no longer change.

While text is still arriving, a reading is final unless a pattern that was tried for it ran into
the end of what has come. Partial matching tells that, so no rule has to say how far it looks.
"""

import functools
import re
from dataclasses import dataclass

import regex

# These look at the next character, but the library does not count that as running into the end.
_PEEKS = re.compile(r"\\[^b]|\[(?:\\.|[^\]\\])++\]|(\\b|\$)")
GROUP_NAME = re.compile(r"\(\?P<\w+>")  # Patterns that share numbers cannot share names.


@dataclass(slots=True)
class Source:
    text: str  # Folded, with the end of the previous passage in front.
    region: str = ""  # The upper-case region of the language tag, if it has one.
    arrived: int = 0  # This much of the text is final,
    unclaimed: int = 0  # and before here no lexicon phrase or tag can still turn out to start.
    decided: int = 0  # Readings that start before here are final. It only falls.

    def doubt(self, position: int) -> None:
        self.decided = min(self.decided, position)


@functools.lru_cache(maxsize=2048)
def end_detector(*patterns: str) -> regex.Pattern[str]:
    """Never matches whole, and matches partially if trying any pattern reaches the text's end."""
    probes = (_PEEKS.sub(_as_probe, GROUP_NAME.sub("(", pattern)) for pattern in patterns)
    return regex.compile(f"(?|{'|'.join(f'(?>{probe})' for probe in probes)})(*FAIL)")


def _as_probe(match: re.Match[str]) -> str:
    if match[1]:
        return rf"(?=[\s\S]){match[1]}"
    # To `re` a superscript is a word character, and to this library it is not.
    return r"[\w\p{No}]" if match[0] == r"\w" else match[0].replace(r"\w", r"\w\p{No}")
