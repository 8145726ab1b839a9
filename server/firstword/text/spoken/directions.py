"""Reads text as a tag directs. Text that does not fit its tag is read as if it had none."""

import datetime
import re
from collections.abc import Callable, Iterator

from firstword.text.segments import Direction
from firstword.text.spoken.language import CODE_RATE, Language
from firstword.text.spoken.latex import read_formula
from firstword.text.spoken.numerals import MAX_DIGITS, ROMAN, digits_of, in_threes, roman_value
from firstword.text.spoken.rules import Reading

_Say = Callable[[str], str]
_CHARACTER = re.compile(r"[^\W_]|\S")
_NUMBER = re.compile(rf"\d+(?:[.,]\d+)*|^{ROMAN}$")
_ORDINAL = re.compile(
    rf"\W*(\d{{1,3}}(?:[., ]\d{{3}}){{0,4}}|\d{{1,{MAX_DIGITS}}}|{ROMAN})[a-zºª]{{0,3}}\W*"
)
_DIGIT_WIDTHS = {"y": 4, "m": 2, "d": 2}


def decides_reading(direction: Direction) -> bool:
    return bool(direction.say_as or direction.alias or direction.phonemes)


def read_directed(
    direction: Direction, text: str, start: int, end: int, language: Language, say: _Say
) -> list[Reading]:
    """Nothing, if the direction does not fit `text[start:end]`."""
    start, end = end - len(text[start:end].lstrip()), start + len(text[start:end].rstrip())
    written = text[start:end]
    if not written:
        return []
    if direction.phonemes:
        return [Reading(start, end, say(written) or say(direction.phonemes), direction.phonemes)]
    if direction.alias:
        spoken = say(direction.alias)
    elif direction.say_as == "characters":
        return list(_characters(text, start, end, language, say))
    elif reader := _READERS.get(direction.say_as):
        spoken = reader(written, direction, language, say)
    else:
        spoken = ""
    return [Reading(start, end, spoken)] if spoken else []


def _characters(
    text: str, start: int, end: int, language: Language, say: _Say
) -> Iterator[Reading]:
    """Each character is a word, so that a listener's display can follow the spelling."""
    found = list(_CHARACTER.finditer(text, start, end))
    for index, character in enumerate(found):
        last = index == len(found) - 1
        if character[0].isalnum():
            spoken = language.spell(character[0])
        elif last and character[0] in ".,!?":
            continue
        else:
            name = language.names.get(f"address{character[0]}") or language.names.get(character[0])
            spoken = name or say(character[0])
        if spoken:
            pause = (
                ""
                if last or (not found[index + 1][0].isalnum() and found[index + 1][0] in ".,!?")
                else language.comma.strip()
            )
            yield Reading(*character.span(), spoken + pause, "", not last, CODE_RATE)


def _around(pattern: re.Pattern[str], written: str, read: _Say, say: _Say, gap: str) -> str:
    """Reads each match in one way, and whatever lies between them as usual."""
    parts: list[str] = []
    position = 0
    for match in pattern.finditer(written):
        if match[0]:
            parts += say(written[position : match.start()]), read(match[0])
            position = match.end()
    return gap.join(filter(None, [*parts, say(written[position:])])) if position else ""


def _digits(written: str, direction: Direction, language: Language, say: _Say) -> str:
    def in_groups(run: str) -> str:
        return language.comma.join(map(language.spell, in_threes(run)))

    plus = direction.say_as == "telephone" and written.startswith("+")
    said = _around(re.compile(r"\d+"), written[plus:], in_groups, say, language.comma)
    return f"{language.names.get('+', '+')} {said}" if plus and said else said


def _cardinal(written: str, _: Direction, language: Language, say: _Say) -> str:
    def whole(number: str) -> str:
        return language.cardinal(
            str(roman_value(number)) if number.isalpha() else re.sub(r"^0+(?=\d)", "", number)
        )

    sign = language.names["negative"] + " " if re.match(r"[-−]\d", written) else ""
    said = _around(_NUMBER, written, whole, say, " ")
    return said and sign + said


def _ordinal(written: str, _: Direction, language: Language, say: _Say) -> str:
    if not (match := _ORDINAL.fullmatch(written)) or not match[1]:
        return ""
    return language.ordinal(
        roman_value(match[1]) if match[1].isalpha() else int(digits_of(match[1]))
    )


def _date(written: str, direction: Direction, language: Language, say: _Say) -> str:
    numbers = re.findall(r"\d+", written)
    order = "".join(dict.fromkeys(re.findall("[dmy]", direction.format.lower())))
    if not order:
        order = "ymd" if numbers and len(numbers[0]) >= 4 else language.date_order
        order = order.replace("d" if len(written) > 5 else "y", "") if len(numbers) == 2 else order
    if len(numbers) == 1 and len(order) > 1:  # As in "20270308".
        packed = re.fullmatch("".join(rf"(\d{{{_DIGIT_WIDTHS[f]}}})" for f in order), numbers[0])
        numbers = list(packed.groups()) if packed else []
    if len(numbers) != len(order) or re.search(
        r"[^\W\d]|\d{5}", " ".join([*numbers, re.sub(r"\d", "", written)])
    ):
        return ""
    fields = dict(zip(order, map(int, numbers), strict=True))
    if fields.get("y", 100) < 100:
        fields["y"] = datetime.datetime.strptime(f"{fields['y']:02}", "%y").year
    try:
        date = datetime.date(fields.get("y", 2000), fields.get("m", 1), fields.get("d", 1))
    except ValueError:
        return ""
    return language.ordinal(date.day) if order == "d" else say(language.write_date(date, order))


def _math(written: str, _: Direction, language: Language, say: _Say) -> str:
    return read_formula(written, language, say)


_READERS = {
    "digits": _digits,
    "telephone": _digits,
    "cardinal": _cardinal,
    "ordinal": _ordinal,
    "date": _date,
    "math": _math,
}
