"""Whatever starts with "<": a tag that is obeyed or dropped, one that is spoken of, or a sign."""

from functools import lru_cache

import regex

from firstword.text.markup import syntax
from firstword.text.markup.scanner import Scanner
from firstword.text.markup.silence import Doubt, Silence
from firstword.text.markup.speech_tags import SPEECH_ELEMENTS, SpeechTags
from firstword.text.markup.syntax import words
from firstword.text.markup.tag import Tag, peek_closer, peek_tag

ANGLE, ROW, _INLINE = "<", "|", "/"  # Marks that may be open.

_THINKING = words(
    "think thinking thought thoughts reasoning reflection scratchpad tool_call tool_calls "
    "function_call"
)
_CODE = words("script style pre svg")
_SILENT = _THINKING | _CODE | words("rt desc metadata")
_STRUCK = words("del strike")
_BLOCKS = words(
    "br div li ul ol dl dt dd tr table caption h1 h2 h3 h4 h5 h6 hr blockquote section article "
    "header footer details summary title"
)
_CELLS = words("td th")
_KNOWN = (_SILENT | _STRUCK | _BLOCKS | _CELLS | SPEECH_ELEMENTS) | words(
    "a abbr b big body button center cite code em font head html i img ins kbd label "
    "q ruby samp small span strong sup tbody tfoot thead time tt u var wbr"
)
# These often stand between two words, with a space on each side, and still mean what they say.
_OFTEN_SPACED = words("br hr wbr break speak spell")

_SUPERSCRIPT = regex.compile(r"(?<=\d|\b[A-Za-z])<sup>(?=-?\d)")
_COMMENT, _COMMENT_END = regex.compile(r"<!--"), regex.compile(r"-->")
_DECLARATION = regex.compile(
    r"<[|｜][^\s<>]{1,40}>|<(?:!DOCTYPE|!doctype|\?xml)[^<>]{0,300}>|<!\[CDATA\["
)
# An address in angle brackets, or a blank such as <your name>.
_ANGLED = regex.compile(
    r"<(?=https?://|[\w.+-]{1,64}+@[\w.-]{1,100}+>)"
    r"|(?<![\w)])<(?=[A-Za-z]{2,20}+(?: [A-Za-z]{2,20}+){1,3}>)"
)
_CUT_OFF = regex.compile(r"""(?:</[a-z]*|<thi[nkig]*|<[a-z]+ [\w-]+=["'][^\s<>]*)\n\Z""")
_AFTER_WORD = regex.compile(r"(?<=\p{L} ?)")

# What follows a tag shows whether the sentence is about it.
_NOUN = r" (?:tags?|elements?|blocks?|tokens?|is)(?=\W)| ?(?:标签|標籤|元素|タグ|要素)"
_NAMED = regex.compile(_NOUN)
_IN_SENTENCE = regex.compile(
    rf"""{_NOUN}|["'”’]?[.,;:!?)](?=\s)|[，。、]|["'”’] """
    r"| (?:and|or|to|for|in|inside|into|at|as|with|when|which|that|if|instead"
    r"|are|was|will|can)(?= )"
)
_PROSE = regex.compile(
    rf" (?!(?:var|let|const|function|import) )\p{{L}}{{1,30}}+(?:,? \p{{L}}|[.!?]\s)"
    rf"| ?[{syntax.CJK}]"
)
_SET_OFF = regex.compile(r"""[*_"'”’)]{1,3}+[\s.,:;]|[,:;.]\s""")
# Where a model starts to think: first, on a new line, after a sentence, or breaking into a word.
_THINKING_PLACE = regex.compile(
    r"(?<=(?:^\ufeff?|[\n!?。！？\p{Extended_Pictographic}\ufe0f]|\S>"
    r"|(?<!(?:^|\n)\d{1,3})\.) {0,8}|[A-Za-z])"
)
_LOWER_CASE = regex.compile(r" \p{Ll}")
_GLUED = regex.compile(r"[^ ]| {1,3}+\r?\n")


@lru_cache(maxsize=32)
def _closer(name: str) -> regex.Pattern[str]:
    return regex.compile(rf"(?i)</{'think(?:ing)?' if name.startswith('think') else name} ?>")


@lru_cache(maxsize=32)
def _within_sentence(closer: regex.Pattern[str]) -> regex.Pattern[str]:
    return regex.compile(rf"(?:(?![.!?] \p{{L}})[^\n]){{0,200}}?{closer.pattern}")


def read_angle(scan: Scanner, speech: SpeechTags) -> None:
    if power := scan.peek(_SUPERSCRIPT):
        scan.replace(power.end(), "^")
    elif tag := peek_tag(scan):
        if not speech.in_document and _is_spoken_of(scan, tag):
            _say_name(scan, tag)
        elif not speech.read(tag, known=tag.name in _KNOWN):
            _element(scan, tag)
    elif speech.read_malformed():
        pass
    elif comment := scan.peek(_COMMENT):
        stray = _is_stray(scan, comment.end(), _COMMENT_END) and not speech.in_document
        scan.drop(comment.end())
        scan.step = None if stray else Silence(scan, _COMMENT_END, Doubt.MUCH)
    elif declaration := scan.peek(_DECLARATION):
        scan.drop(declaration.end())
    elif scan.peek(_ANGLED):
        scan.out.separate()
        scan.open.discard(ANGLE)
        scan.toggle(ANGLE)
    elif not (scan.final and scan.skip(_CUT_OFF)):
        scan.keep()


def _is_spoken_of(scan: Scanner, tag: Tag) -> bool:
    """As in "Press <Enter>" and "Use <style> to add CSS"."""
    name, spaced = tag.name, scan.behind in " \"'“‘(" and scan.out.mid_sentence
    if name not in _KNOWN:
        if not tag.opens or tag.attributes or tag.prefixed:
            return False
        return bool(_AFTER_WORD.match(scan.text, scan.at) or scan.peek(_IN_SENTENCE, tag.end))
    if tag.empty or (tag.attributes and name not in _CODE) or (tag.closes and not spaced):
        return False
    if scan.peek(_NAMED, tag.end):
        return True
    if tag.opens and (name in _SILENT or scan.behind in '*"“') and scan.peek(_SET_OFF, tag.end):
        return True
    if tag.closes:
        return name in _SILENT and any(scan.peek(p, tag.end) for p in (_IN_SENTENCE, _LOWER_CASE))
    if name in _OFTEN_SPACED:
        return False
    if name in _THINKING:
        return scan.out.mid_sentence and _is_stray(scan, tag.end, _closer(name))
    if name in _CODE and scan.peek(_PROSE, tag.end):
        return scan.out.mid_sentence or scan.text[tag.end] == " "
    return (spaced or name in _CODE) and bool(scan.peek(_IN_SENTENCE, tag.end))


def _is_stray(scan: Scanner, end: int, closer: regex.Pattern[str]) -> bool:
    """Whether the sentence simply goes on after an opening mark."""
    if not scan.out.mid_sentence:
        return False
    if scan.peek(_IN_SENTENCE, end):
        return True
    return bool(scan.peek(_LOWER_CASE, end)) and not scan.peek(_within_sentence(closer), end)


def _say_name(scan: Scanner, tag: Tag) -> None:
    scan.out.note_opener(scan.position)
    scan.drop(scan.text.index(":", scan.at) + 1 if tag.prefixed else scan.at + 1 + tag.closes)
    if tag.name:
        scan.keep(len(tag.name))
    scan.drop(tag.end)
    scan.out.note_closer(scan.position)


def _element(scan: Scanner, tag: Tag) -> None:
    name = tag.name
    if name in _SILENT and tag.opens:
        doubt = _doubt(scan, tag)
        scan.drop(tag.end)
        scan.step = Silence(scan, _closer(name), doubt)
    elif name in _STRUCK and (struck := peek_closer(scan, tag)):
        scan.drop(struck.end())
    elif name in _SILENT or name not in _KNOWN:
        scan.drop(tag.end)
    else:
        if name in _BLOCKS:
            if scan.out.line_length:
                scan.end_line()
            if name == "tr" and tag.opens:
                scan.open.add(ROW)
        elif name in _CELLS:
            scan.out.end_cell(scan.position + 1)
        elif tag.opens != (_INLINE in scan.open):
            scan.toggle(_INLINE, tag.end - scan.at)
        scan.at = tag.end


def _doubt(scan: Scanner, tag: Tag) -> Doubt:
    """A model's thinking is prose too, so only its place tells it from a stray tag."""
    if tag.name not in _THINKING:
        return Doubt.MUCH
    if not _THINKING_PLACE.match(scan.text, scan.at):
        return Doubt.MUCH
    if not scan.out.recent.strip():
        return Doubt.MUCH if scan.peek(_LOWER_CASE, tag.end) else Doubt.NONE
    return Doubt.NONE if scan.peek(_GLUED, tag.end) else Doubt.MUCH
