"""Reads text as a tag directs. Text that does not fit its tag is read as if it had none."""

import dataclasses
import datetime
import re
from collections.abc import Callable, Iterable, Iterator

from firstword.text.segments import Direction
from firstword.text.spoken.language import Language, spelling_rate
from firstword.text.spoken.latex import read_formula
from firstword.text.spoken.numerals import MAX_DIGITS, ROMAN, digits_of, in_threes, roman_value
from firstword.text.spoken.rules import Reading

_Say = Callable[[str], str]
_NUMBER = re.compile(rf"\d+(?:[.,]\d+)*|^{ROMAN}$")
_ORDINAL = re.compile(
    rf"\W*(\d{{1,3}}(?:[., ]\d{{3}}){{0,4}}|\d{{1,{MAX_DIGITS}}}|{ROMAN})[a-zºª]{{0,3}}\W*"
)
_DIGIT_WIDTHS = {"y": 4, "m": 2, "d": 2}


def reading_directions(directions: Iterable[Direction]) -> list[Direction]:
    """Those that decide a reading. A change of prosody inside one splits it in two."""
    merged: list[Direction] = []
    for direction in directions:
        if not (direction.say_as or direction.alias or direction.phonemes):
            continue
        if merged and _continues(merged[-1], direction):
            merged[-1] = dataclasses.replace(merged[-1], end=direction.end)
        else:
            merged.append(direction)
    return merged


def _continues(last: Direction, direction: Direction) -> bool:
    moved = dataclasses.replace(last, start=last.end, end=direction.end, prosody=direction.prosody)
    return moved == direction and last.prosody != direction.prosody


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

    special = language.among_digits if digits_of(text[start:end]) else {}

    def name(character: str) -> str:
        if character.isalnum():
            return special.get(character) or language.spell(character)
        known = language.names.get(f"address{character}") or language.names.get(character, "")
        return known if known and "{" not in known else say(character)

    end = start + len(text[start:end].rstrip(".,!?"))  # These end the sentence, not the code.
    named = [(at, name(text[at])) for at in range(start, end) if not text[at].isspace()]
    spelt = [
        Reading(at, at + 1, spoken, rate=spelling_rate(text[at])) for at, spoken in named if spoken
    ]
    for reading in spelt[:-1]:
        yield reading._replace(spoken=reading.spoken + language.letter_pause, ends_word=True)
    yield from spelt[-1:]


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
