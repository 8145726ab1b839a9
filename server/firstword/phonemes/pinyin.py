"""Mandarin text to pinyin as it is spoken: readings by word and context, then tone sandhi."""

import functools
import itertools
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import opencc
import rjieba
from pypinyin.constants import PHRASES_DICT, PINYIN_DICT
from pypinyin.contrib.tone_convert import to_tone3
from pypinyin_dict.phrase_pinyin_data import cc_cedict

from firstword.languages import HAN
from firstword.phonemes import polyphone_model, polyphones

_SIMPLIFIER = opencc.OpenCC("t2s")
_DIGITS = str.maketrans("0123456789０１２３４５６７８９", "零一二三四五六七八九" * 2)
_LONGEST_WORD = 6
_UNSAFE = re.compile("[\\0\\ud800-\\udfff]")
_CLAUSE = re.compile("[^，。！？；：,!?;]+.?", re.DOTALL)
# 一 keeps its first tone in ordinals, dates, decimals and strings of digits.
_COUNTING_ONE = re.compile(
    r"(?<=[第初周期拜零〇一二三四五六七八九十百千万点])一(?![百千万亿起直定般样些切下共点边])"
    r"|(?<=[第统唯单专逐])一|(?<=分之)一"
    r"|一(?=[零〇一二三四五六七八九十月号楼加减乘除比]|日(?![三游千])|年级|点[钟半整零一二三四五六七八九十])"
)


@dataclass(slots=True)
class Syllable:
    offset: int
    sound: str  # Pinyin with no tone, and "v" for "ü".
    tone: int  # 5 is neutral.


def read(text: str, sandhi: bool = True) -> list[list[Syllable]]:
    """The syllables of each word. All but Chinese characters and digits is passed over."""
    simple = _simplified(_UNSAFE.sub(" ", text).translate(_DIGITS))
    # Each clause is read alone, so that it sounds the same wherever the text was cut.
    words = [word for clause in _CLAUSE.finditer(simple) for word in _read_clause(clause)]
    if sandhi:
        _change_yi_and_bu(simple, words)
        _change_third_tones(simple, words)
    return words


def _read_clause(clause: re.Match[str]) -> Iterator[list[Syllable]]:
    text = clause[0]
    model = functools.cache(lambda: polyphone_model.read(text))
    tagged = [("", ""), *rjieba.tag(text, False), ("", "")]
    offset = 0
    for (_, tag_before), (token, tag), (_, tag_after) in zip(
        tagged, tagged[1:], tagged[2:], strict=False
    ):
        for run in HAN.finditer(token):
            word = []
            for place, listed in enumerate(_by_word(run[0]), offset + run.start()):
                tags = polyphones.Tags(
                    tag_before if place == offset else "",
                    tag if len(token) > 2 else "",
                    tag_after if place == offset + len(token) - 1 else "",
                )
                if reading := _choose(text, place, listed, tags, model):
                    word.append(Syllable(clause.start() + place, reading[:-1], int(reading[-1])))
            if word:
                yield word
        offset += len(token)


def _choose(
    text: str,
    place: int,
    listed: list[str],
    tags: polyphones.Tags,
    model: Callable[[], dict[int, str]],
) -> str:
    """By the dictionaries, then the rules, then the model. Empty if none has the character."""
    character = text[place]
    if reading := polyphones.despite_dictionaries(text, place, tags):
        return reading
    if len(listed) == 1:
        return listed[0]
    reading = polyphones.by_context(text, place, tags)
    if not reading and polyphone_model.knows(character):
        reading = model()[place]
    if listed and reading not in listed:
        return listed[0]
    return reading or _usual(character)


def _simplified(text: str) -> str:
    simple: str = _SIMPLIFIER.convert(text)
    if len(simple) != len(text):  # Offsets must hold.
        return "".join(_SIMPLIFIER.convert(character)[0] for character in text)
    return simple


def _by_word(token: str) -> list[list[str]]:
    """Each character's readings in the longest dictionary word around it, as 银行 in 招商银行."""
    readings: list[list[str]] = [[] for _ in token]
    end = len(token)
    while end > 1:
        for start in range(max(0, end - _LONGEST_WORD), end - 1):
            if found := _look_up(token[start:end]):
                readings[start:end], end = found, start
                break
        else:
            end -= 1
    return readings


def _look_up(word: str) -> list[list[str]] | None:
    if word in polyphones.WORDS:
        return [[reading] for reading in polyphones.WORDS[word].split()]
    if word in polyphones.SELDOM_WORDS:
        return None
    entry = cc_cedict.phrases_dict.get(word) or PHRASES_DICT.get(word)
    if not entry:
        return ("著" in word and _look_up(word.replace("著", "着"))) or None
    if max(map(len, entry)) > 1 and word in PHRASES_DICT:
        entry = PHRASES_DICT[word]  # CC-CEDICT lists a word's readings in no useful order.
    return [
        sorted(map(_numbered, choices), key=_usual(character).__ne__)
        for character, choices in zip(word, entry, strict=True)
    ]


def _usual(character: str) -> str:
    if ord(character) not in PINYIN_DICT:
        return ""
    return _numbered(PINYIN_DICT[ord(character)].partition(",")[0])


@functools.cache
def _numbered(accented: str) -> str:
    numbered: str = to_tone3(accented, neutral_tone_with_five=True)
    return numbered


def _change_yi_and_bu(text: str, words: list[list[Syllable]]) -> None:
    tones = {syllable.offset: syllable.tone for word in words for syllable in word}
    for word in words:
        for syllable in word:
            place = syllable.offset
            if text[place] not in "一不" or syllable.sound not in ("yi", "bu"):
                continue
            following = tones.get(place + 1)
            if following and text[place + 1] in "一不个":
                following = 1 if text[place + 1] == "一" else 4
            repeated = following and place > 0 and text[place - 1] == text[place + 1]
            if text[place] == "不":
                neutral = repeated or (syllable.tone == 5 and syllable is not word[0])
                syllable.tone = 5 if neutral else 2 if following == 4 else 4
            elif (
                not following
                or (
                    len(word) > 1 and syllable is word[-1] and text[place - 1] not in "这那哪每另同"
                )
                or _COUNTING_ONE.match(text, place)
            ):
                syllable.tone = 1
            else:
                syllable.tone = 5 if repeated else 2 if following == 4 else 4


def _change_third_tones(text: str, words: list[list[Syllable]]) -> None:
    """A third tone rises before another: first inside words, then between them from the right."""
    for word in words:
        start = word[0].offset
        # In 小老虎 the last two belong together, so the first keeps its tone. Not so in 展览馆.
        leans_right = len(word) == 3 and not _look_up(text[start : start + 2])
        for left, right in zip(word[leans_right:], word[leans_right + 1 :], strict=False):
            if left.tone == right.tone == 3:
                left.tone = 2
    syllables = [syllable for word in reversed(words) for syllable in reversed(word)]
    for right, left in itertools.pairwise(syllables):
        if left.tone == right.tone == 3 and left.offset + 1 == right.offset:
            left.tone = 2
