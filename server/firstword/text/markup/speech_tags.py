"""Tags that direct the voice: SSML, <spell> and [pause:1s]. A wrong one never costs speech."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import regex

from firstword import languages
from firstword.text.markup import syntax, tag_values
from firstword.text.markup.annotations import Speaker, Style
from firstword.text.markup.scanner import Scanner
from firstword.text.markup.syntax import words
from firstword.text.markup.tag import Tag, peek_closer, peek_malformed
from firstword.text.segments import Mark, Notice, Prosody

_STRUCTURE = words("speak p s")
_SCOPES = _STRUCTURE | words("prosody voice lang")  # These hold until they close.
_READINGS = words("say-as spell sub phoneme")  # These decide a reading, so must close first.
SPEECH_ELEMENTS = _SCOPES | _READINGS | words("break mark emphasis")
# Other services' tags. With no attributes they are more likely blanks, as in "set <volume>".
_FOREIGN = words("audio emotion speed volume lexicon lookup")

_DEEPEST = 16
_LONGEST_NAME = 128
_LONGEST_READING = 300
_SAY_AS = {kind: kind for kind in words("characters digits telephone cardinal ordinal date")} | {
    **dict.fromkeys(("spell-out", "verbatim", "character", "letters"), "characters"),
    **{"number": "cardinal", "number_digit": "digits", "phone": "telephone"},
}
_NUMBER = regex.compile(r"\d|^\W*[IVXLCDM]+[a-zºª]{0,3}\W*$")
_DATE_FORMAT = regex.compile(r"dmy|mdy|ymd|ydm|dm|md|ym|my|[dmy]|")
_PAUSE = regex.compile(r"(?i)\[pause ?: ?([\w.,+-]{0,12}+(?: [a-z]{1,7})?) ?\]")
_BROKEN_PAUSE = regex.compile(r"(?i)\[pause ?: ?[\d.]{1,12}+(?:m?s)?+(?=[\s\S])")


@dataclass(frozen=True, slots=True)
class _Scope:
    name: str
    start: int  # Of its opening tag, in the raw text.
    end: int
    prosody: dict[str, float] = field(default_factory=dict)
    speaker: dict[str, str] = field(default_factory=dict)


class SpeechTags:
    def __init__(self, scan: Scanner) -> None:
        self._scan = scan
        self._annotations = scan.out.annotations
        self._scopes: list[_Scope] = []
        self.in_document = False  # Inside <speak>, where line ends are only white space.

    def read(self, tag: Tag, *, known: bool) -> bool:
        """Obeys or reports the tag at the cursor. False if it has nothing to do with speech."""
        scan, name, style = self._scan, tag.name, self._annotations.style
        if not self._concerns_speech(tag, known=known):
            return False
        end = tag.end
        if tag.closes:
            self._close(tag)
        elif name == "mark":
            self._mark(tag)
        elif style.alias or style.phonemes or (style.is_whole and name in _READINGS):
            self._report(tag.end, [f"<{name}> was ignored inside a tag that decides the reading."])
        elif name == "break":
            given = tag.attributes
            self._break(
                tag.end, *tag_values.pause(given.get("time", ""), given.get("strength", ""))
            )
        elif name in _READINGS:
            end = self._reading(tag)
        elif name in _SCOPES:
            self._open(tag)
        else:
            self._report(tag.end, ["The tag is not supported, and was ignored."])
        if tag.closes:
            scan.out.note_closer(scan.base + end)
        elif name != "break" and end == tag.end:
            scan.out.note_opener(scan.position)
        scan.at = end
        return True

    def read_pause(self) -> bool:
        scan = self._scan
        if found := scan.peek(_PAUSE):
            self._break(found.end(), *tag_values.pause(found[1] or "?"))
        elif found := scan.peek(_BROKEN_PAUSE):
            self._report(found.end(), ["A pause was ignored: write it as [pause:1s]."])
        if found:
            scan.drop(found.end())
        return bool(found)

    def read_malformed(self) -> bool:
        tag = peek_malformed(self._scan)
        if tag:
            self._report(tag.end, [f"A <{tag.name}> tag is malformed, and was ignored."])
            if tag.closes:
                self._leave(tag.name)
            self._scan.drop(tag.end)
        return bool(tag)

    def finish(self) -> None:
        self._report_unclosed(self._scopes)
        self._scopes.clear()

    def _concerns_speech(self, tag: Tag, *, known: bool) -> bool:
        if tag.name in ("sub", "mark"):  # HTML has these too.
            return tag.empty or bool(tag.attributes.keys() - {"class", "style", "id"})
        if tag.name in SPEECH_ELEMENTS or (tag.name in _FOREIGN and tag.attributes):
            return True
        return not known and (self.in_document or tag.prefixed)

    def _break(self, end: int, seconds: float, problems: list[str]) -> None:
        scan, style = self._scan, self._annotations.style
        self._report(end, problems)
        if not (style.alias or style.phonemes):
            self._annotations.add_break(seconds, scan.base + end)
            scan.out.separate()

    def _mark(self, tag: Tag) -> None:
        name = tag.attributes.get("name", "")
        if 0 < len(name) <= _LONGEST_NAME:
            self._annotations.marks.append(Mark(name, self._scan.position))
        else:
            self._report(tag.end, [f"A mark needs a name of 1 to {_LONGEST_NAME} characters."])

    def _reading(self, tag: Tag) -> int:
        """Reads the content too, if it closes, and says where that ends."""
        scan, around = self._scan, self._annotations.style
        style, problems = _reading_of(tag, around)
        content = peek_closer(scan, tag) if style.is_whole else None
        if style.is_whole and not content:
            problems = [f"<{tag.name}> was ignored, since it does not close within its sentence."]
        elif content and style.say_as not in ("", "characters") and not _NUMBER.search(content[1]):
            problems = ["<say-as> was ignored, since its text has no number in figures."]
        self._report(tag.end, problems)
        if not content:
            return tag.end
        scan.out.note_opener(scan.position)
        scan.at = tag.end
        self._annotations.set_style(style)
        scan.read_content(content.end(1))
        self._annotations.set_style(Style(self._annotations.style.prosody))
        scan.out.note_closer(scan.base + content.end())
        return content.end()

    def _open(self, tag: Tag) -> None:
        scan = self._scan
        scope = _Scope(tag.name, scan.position, scan.base + tag.end)
        if tag.name == "prosody":
            fields, problems = tag_values.prosody(tag.attributes, self._annotations.style.prosody)
            scope.prosody.update(fields)
        else:
            speaker, problems = _speaker_of(tag)
            scope.speaker.update(speaker)
        if tag.name in _STRUCTURE:
            self._end_block(tag.name)
        elif tag.empty or not tag.attributes:
            problems.append(f"<{tag.name}> needs an attribute, and text before its closing tag.")
        self._report(tag.end, problems)
        if tag.opens:
            self._scopes.append(scope)
            self._report_unclosed(self._scopes[:-_DEEPEST])
            del self._scopes[:-_DEEPEST]
            self._apply()

    def _close(self, tag: Tag) -> None:
        closed = self._leave(tag.name)
        if tag.name in _STRUCTURE:
            self._end_block(tag.name)
        elif not closed and tag.name in _SCOPES:
            self._report(tag.end, [f"</{tag.name}> closes nothing, and was ignored."])

    def _leave(self, name: str) -> bool:
        depth = next(
            (n for n, s in reversed(list(enumerate(self._scopes))) if s.name == name), None
        )
        if depth is None:
            return False
        # Tags that overlap each keep their own text, but none outlasts its sentence or document.
        inner = self._scopes[depth + 1 :] if name in _STRUCTURE else []
        self._report_unclosed(inner)
        del self._scopes[depth : depth + 1 + len(inner)]
        self._apply()
        return True

    def _end_block(self, name: str) -> None:
        scan = self._scan
        if name == "p" or scan.out.line_length:
            scan.end_line()
        if name == "p":
            scan.end_line()

    def _apply(self) -> None:
        prosody = {key: value for scope in self._scopes for key, value in scope.prosody.items()}
        speaker = {key: value for scope in self._scopes for key, value in scope.speaker.items()}
        self._annotations.set_style(self._annotations.style._replace(prosody=Prosody(**prosody)))
        self._annotations.set_speaker(Speaker(**speaker))
        self.in_document = any(scope.name == "speak" for scope in self._scopes)

    def _report(self, end: int, reasons: Iterable[str]) -> None:
        start, end = self._scan.position, self._scan.base + end
        self._annotations.problems.extend(Notice(start, end, reason) for reason in reasons)

    def _report_unclosed(self, scopes: Iterable[_Scope]) -> None:
        self._annotations.problems.extend(
            Notice(scope.start, scope.end, f"<{scope.name}> was not closed.")
            for scope in scopes
            if scope.name not in _STRUCTURE
        )


def _reading_of(tag: Tag, around: Style) -> tuple[Style, list[str]]:
    given = tag.attributes
    if tag.name == "spell":
        return around._replace(say_as="characters"), []
    if tag.name == "say-as":
        kind = _SAY_AS.get(given.get("interpret-as", "").lower(), "")
        if not kind:
            return around, [
                "interpret-as must be characters, digits, telephone, cardinal, ordinal or date."
            ]
        # Google's formats repeat letters, as in "yyyymmdd".
        order = "".join(dict.fromkeys(filter(str.isalpha, given.get("format", "").lower())))
        if kind == "date" and not _DATE_FORMAT.fullmatch(order):
            return around._replace(say_as=kind), ["A date's format must be an order such as dmy."]
        return around._replace(say_as=kind, format=order if kind == "date" else ""), []
    key = "alias" if tag.name == "sub" else "ph"
    reading = syntax.UNREADABLE.sub(" ", given.get(key, "")).strip(" /")
    if len(reading) > _LONGEST_READING or not any(map(str.isalnum, reading)):
        return around, [f"<{tag.name}> needs {key}, of 1 to {_LONGEST_READING} characters."]
    if tag.name == "sub":
        return around._replace(alias=reading), []
    if given.get("alphabet", "ipa").lower() != "ipa":
        return around, ["<phoneme> was ignored: its alphabet must be ipa."]
    return around._replace(phonemes=reading), []


def _speaker_of(tag: Tag) -> tuple[dict[str, str], list[str]]:
    given, speaker, problems = tag.attributes, {}, []
    if tag.name == "voice" and 0 < len(given.get("name", "")) <= _LONGEST_NAME:
        speaker = {"voice": given["name"], "language": ""}  # A voice brings its own language.
    if language := given.get("lang") or given.get("language"):
        if languages.is_tag(language):
            speaker["language"] = language
        else:
            problems.append("The language was ignored: give a BCP 47 tag such as fr-FR.")
    elif given and not speaker and tag.name not in _STRUCTURE:
        problems.append("<voice> needs a name, and <lang> an xml:lang; the tag was ignored.")
    return speaker, problems
