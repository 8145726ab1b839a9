"""Language tags, and the scripts that languages are written in."""

import functools
import itertools
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

import langcodes
import regex

HAN = re.compile("[〇\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af]+")
_LATIN = "[A-Za-zÀ-ÖØ-öø-ɏＡ-Ｚａ-ｚ]"
LATIN_WORDS = re.compile(f"{_LATIN}+(?:['’.-]{_LATIN}+)*")

_LONGEST_TAG = 64
# ISO 15924 codes of the scripts that some voice may read. Any other letter is of script Zzzz.
_SCRIPTS = (
    "Arab Armn Beng Bopo Cher Cyrl Deva Ethi Geor Grek Gujr Guru Hang Hani Hebr Hira Kana Khmr "
    "Knda Laoo Mlym Mong Mymr Orya Sinh Syrc Taml Telu Tfng Thaa Thai Tibt"
)
_FOREIGN_LETTER = regex.compile(
    r"(?=[\p{Lo}\p{Ll}\p{Lu}])(?![\p{Latin}\p{Common}])(?:"
    + "".join(rf"(?P<{script}>\p{{Script={script}}})|" for script in _SCRIPTS.split())
    + "(?P<Zzzz>.))"
)
# CLDR names these writing systems as a whole.
_MIXTURES = {"Hans": "Hani Bopo", "Hant": "Hani Bopo", "Jpan": "Hani Hira Kana", "Kore": "Hang"}
# What espeak-ng reads beside the script that CLDR gives the language.
_SECOND_SCRIPTS = {"grc": "Grek", "hyw": "Armn", "ku": "Arab", "nog": "Cyrl", "uz": "Cyrl"}
# Letters that tell a language from the others in its script. The first match wins.
_TELLTALES = {
    "ru": {"kk": "әғқңұһ", "be": "ў", "uk": "ієїґ", "mk": "ѓќѕ", "sr": "ђћјљњџ"},
    "ar": {"ur": "ٹڈڑںے", "fa": "پچژگکی"},
}
_LONGEST_GREEK_SYMBOL = 3  # As in "αβγ". Real words are longer, or have an accent.


class ScriptRun(NamedTuple):
    """Adjacent letters of one script other than Latin."""

    start: int
    end: int
    script: str


def is_tag(tag: str) -> bool:
    """Whether it is well-formed BCP 47. An underscore may stand for a hyphen."""
    return _parse(tag).language is not None


def primary(tag: str) -> str:
    """The language alone: "zh" for "zh_CN" and "cmn". Empty if the tag is malformed."""
    return _parse(tag).language or ""


def region(tag: str) -> str:
    """Such as "GB". Empty if the tag gives none."""
    return _parse(tag).territory or ""


def writes(language: str, script: str) -> bool:
    return script in _scripts_of(primary(language))


def script_runs(text: str) -> Iterator[ScriptRun]:
    """Every voice reads Latin letters, and Greek ones used as symbols, so those are left out."""
    start = 0
    for script, characters in () if text.isascii() else itertools.groupby(text, _script):
        run = "".join(characters)
        if script and (script != "Grek" or _is_greek_word(run)):
            yield ScriptRun(start, start + len(run), script)
        start += len(run)


def foreign_language(text: str, language: str) -> str | None:
    """None if a voice of `language` can read `text`, else the language that its script suggests."""
    letters: dict[str, str] = {}
    for start, end, script in script_runs(text):
        if not writes(language, script):
            guess = _likeliest_writer(script)
            letters[guess] = letters.get(guess, "") + text[start:end].lower()
    if not letters:
        return None
    if "ja" in letters:
        letters["ja"] += letters.pop("zh", "")
    guess = max(letters, key=lambda candidate: len(letters[candidate]))
    for relative, telltales in _TELLTALES.get(guess, {}).items():
        if not set(telltales).isdisjoint(letters[guess]):
            return relative
    return guess


def language_to_read(text: str, asked: str, own: str) -> str:
    """The language asked for, unless it is only the voice's own that knows the text's script."""
    if foreign_language(text, asked) and not foreign_language(text, own):
        return own
    return asked


def _parse(tag: str) -> langcodes.Language:
    return _parse_short(tag if len(tag) <= _LONGEST_TAG else "")


@functools.lru_cache(maxsize=256)
def _parse_short(tag: str) -> langcodes.Language:
    try:
        subtags = langcodes.tag_parser.parse_tag(tag)  # type: ignore[no-untyped-call]
    except ValueError:
        subtags = []
    # The library keeps each tag that it resolves for ever, so it gets only the parts in use here.
    parts = [value for kind, value in subtags if kind in ("language", "territory")]
    return langcodes.Language.get("-".join(parts) or "und").prefer_macrolanguage()


@functools.lru_cache(maxsize=256)
def _scripts_of(language: str) -> frozenset[str]:
    script = _parse(language).maximize().script or ""
    return frozenset(f"{_MIXTURES.get(script, script)} {_SECOND_SCRIPTS.get(language, '')}".split())


@functools.cache
def _likeliest_writer(script: str) -> str:
    likely = langcodes.Language.make(script=script).maximize().language or "und"
    return likely if writes(likely, script) else f"und-{script}"


def _is_greek_word(run: str) -> bool:
    return len(run) > _LONGEST_GREEK_SYMBOL or not unicodedata.is_normalized("NFD", run)


@functools.lru_cache(maxsize=8192)
def _script(character: str) -> str:
    letter = _FOREIGN_LETTER.match(character)
    return letter.lastgroup or "" if letter else ""
