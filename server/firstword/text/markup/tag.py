"""One tag of HTML or SSML, as written."""

import html
from dataclasses import dataclass
from functools import lru_cache

import regex

from firstword.text.markup import syntax
from firstword.text.markup.scanner import Scanner

_LONGEST_CONTENT = 400
# A ">" ends a value whose quote was left open, unless it is plainly part of the value.
_VALUE = (
    r"""\\?(?:"(?P<value>(?:[^"<>]|(?<=[ =-])>){0,1000}+)"|'(?P<value>[^'<>]{0,1000}+)')"""
    r"""|[“”‘](?P<value>[^“”’"<>\n]{0,200}+)[“”’"]|(?P<value>[^\s"'<>]{1,200}+)"""
)
# Attributes need values, or "x<y and y>2" would be a tag.
_TAG = regex.compile(
    r"<(?P<closes>/?)(?P<name>[A-Za-z][A-Za-z\d_:-]{0,30}+)"
    rf"(?:\s{{1,80}}+(?:(?P<key>[\w:-]{{1,30}}+) ?= ?(?>{_VALUE})"
    r"|open|controls|checked|disabled|hidden|required|selected|async|defer)){0,12}"
    r"\s{0,80}+(?:/ ?)?>"
)

# The pieces of a tag that is not well formed. They are ASCII, or they would take in a sentence.
_BROKEN_START = regex.compile(
    r"(?i)<(/?)(speak|break|prosody|say-as|spell|sub|phoneme|voice|lang|mark)(?=[^a-z\d@_-])"
)
_BROKEN_ATTRIBUTE = regex.compile(
    r"""(?a)[\s,:]{0,3}+[\w:-]{0,30}+ ?= ?+["'“”]?+[\w%+.:-]{0,60}+["'“”]?+(?=[\s\S])"""
)
_BROKEN_END = regex.compile(r"""(?a)(?:[ :]?+[\w%+."'“”-]{1,30}+){0,3}+ ?/? ?>""")
_BROKEN_REST = regex.compile(r"(?a) ?/(?=[\s\S])| [a-z-]{0,12}\n\Z")
_MOST_BROKEN_ATTRIBUTES = 6


@dataclass(frozen=True, slots=True)
class Tag:
    name: str  # In lower case, without its namespace.
    attributes: dict[str, str]
    closes: bool
    empty: bool  # As in <br/>.
    prefixed: bool
    end: int  # In the scanner's text.

    @property
    def opens(self) -> bool:
        return not (self.closes or self.empty)


def peek_tag(scan: Scanner) -> Tag | None:
    found = scan.peek(_TAG)
    if not found:
        return None
    prefix, _, name = found["name"].lower().rpartition(":")
    attributes = {
        key.lower().rpartition(":")[2]: html.unescape(value).rstrip("\\/").strip()
        for key, value in zip(found.captures("key"), found.captures("value"), strict=True)
    }
    empty = found[0][:-1].rstrip().endswith("/")
    return Tag(name, attributes, bool(found["closes"]), empty, bool(prefix), found.end())


def peek_malformed(scan: Scanner) -> Tag | None:
    """As much as is plainly a broken tag of SSML, and no word after it."""
    start = scan.peek(_BROKEN_START)
    if not start:
        return None
    end = start.end()
    for _ in range(_MOST_BROKEN_ATTRIBUTES):
        if not (attribute := scan.peek(_BROKEN_ATTRIBUTE, end)):
            break
        end = attribute.end()
    plainly = end > start.end() or start[1] or start[2] in ("prosody", "say-as", "phoneme")
    last = scan.peek(_BROKEN_END, end) if plainly or start[2] == "break" else None
    last = last or (_BROKEN_REST.match(scan.text, end) if scan.final else None)
    if not (plainly or last):
        return None
    end = min(last.end() if last else end, len(scan.text) - scan.final)
    return Tag(start[2].lower(), {}, bool(start[1]), empty=False, prefixed=False, end=end)


def peek_closer(scan: Scanner, tag: Tag) -> regex.Match[str] | None:
    """The tag's content (group 1) and closing tag, if that comes within about a sentence."""
    return scan.peek(_content(tag.name), tag.end, reach=_LONGEST_CONTENT) if tag.opens else None


@lru_cache(maxsize=16)
def _content(name: str) -> regex.Pattern[str]:
    named = rf"(?i:(?:\w{{1,20}}:)?{name})"
    stop = rf"{syntax.BLANK_LINE}|\p{{Ll}}{{4}}[.!?] \p{{Lu}}|</?{named}[\s>]"
    return regex.compile(rf"((?:(?!{stop})[\s\S])*+)</{named}\s{{0,3}}>")
