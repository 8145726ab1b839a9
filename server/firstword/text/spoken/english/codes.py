"""Numbers that name rather than count: phones and codes."""

import re

from firstword.text.spoken.english.code_cues import (
    CALL_CUE,
    NAMES_CODE,
    is_cued,
    is_cued_after,
    is_weakly_cued,
)
from firstword.text.spoken.english.numbers import (
    AMONG_DIGITS,
    cardinal,
    digits,
    in_pairs,
    label,
    spell,
    spell_code,
)
from firstword.text.spoken.language import LETTER_PAUSE, spelling_rate
from firstword.text.spoken.numerals import NUMBER
from firstword.text.spoken.rules import Found, Part, Rules, Said

FIRST_RULES = Rules()  # For what is known to be a code before its end has come.
RULES = Rules()
LAST_RULES = Rules()  # For what is no quantity either.

END = r"(?![\w%°]|[.,:/]\d)"
COUNTED = re.compile(
    r" (?:people|percent|(?!(?:is|was|has|as|expires|leaves|departs|arrives|ships|lands|works|"
    r"starts|ends|unless|this|means|boards|gives|gets|unlocks|opens|shows|includes|contains|"
    r"remains|needs|belongs|matches|takes|saves|applies|covers|goes|does|appears|indicates|occurs|happens)\b)[a-z]+s)\b"
)


# A code is said in threes, but never so as to leave one character alone.
_GROUP = r"(?P<group>[A-Za-z\d]{3}(?=[A-Za-z\d]{2})|[A-Za-z\d]++)"
_MORE = re.compile(
    rf"[A-Za-z\d]|-[A-Z\d]|\)[ -]?\d| \d{{3,6}}{END}"
    r"| (?:\d\d|\d[A-Z]{2}(?<![AP]M))(?:[.,](?!\d)|$)"
)
_TOLL_FREE = re.compile(r"(?:-|\) ?)\d{3}-")
_REST = Rules()


@_REST.add(rf"[-) ]*{_GROUP}")
def _group(found: Found) -> Said:
    if found["group"] == "800" and found.precedes(_TOLL_FREE):
        return Part("eight hundred,", _REST, ends_word=True)
    if found.precedes(_MORE):
        return Part(f"{spell_code(found['group'])},", _REST, ends_word=True)
    return spell_code(found["group"])


_CHARACTER = r"(?P<character>[A-Za-z\d])"
_MORE_LETTERS = re.compile(r"[A-Za-z\d]|-(?:[A-Z\d]|[a-z]{1,3}\d)")
_SPELT = Rules()


@_SPELT.add(rf"-?{_CHARACTER}")
def _spelt(found: Found) -> Said:
    character = found["character"]
    spoken, rate = AMONG_DIGITS.get(character) or spell_code(character), spelling_rate(character)
    if found.precedes(_MORE_LETTERS):
        return Part(spoken + LETTER_PAUSE, _SPELT, ends_word=True, rate=rate)
    return Part(spoken, rate=rate)


@FIRST_RULES.add(rf"(?<![\w.,-])(?=\d{{7}}|\d{{4}}[ -]\d{{4}}[ -]\d){_GROUP}")
def _long_cued(found: Found) -> Said:
    return _group(found) if is_cued(found) or found.follows(CALL_CUE) else None


FIRST_RULES.add(
    r"(?<![\w.,-])(?=(?:1-)?\d{3}-\d{3}-\d|(?<=\()\d{3}\) ?\d{3}-|\d{16}|0\d{5})" + _GROUP
)(_group)


FIRST_RULES.add(rf"(?<![\w.])(?=0x(?:[\dA-Fa-f]{{4}}|\d?[A-Fa-f])){_CHARACTER}")(_spelt)

_WORD_IN_CODE = re.compile(r"[A-Z]{4,}\d{1,4}\b")
_JUMBLED = re.compile(r"[A-Z]\d+[A-Z]\w*\d|[A-Z]{2}\d\d+[A-Z]|[A-Z]-?\d{5}|[A-Z]-\d+-\d")
_FLIGHT = re.compile(r"(?i)flight(?: number)?(?: is)?:? $")
_OFFER = re.compile(r"(?i)\b(?:promo|coupon|discount|voucher|use|with) code\W+(?:is\W+)?$")


@FIRST_RULES.add(
    r"(?<![\w.,-])(?=(?P<code>[A-Z\d]++(?:-[A-Z\d]++){0,7})(?![\w@]|[.:/]\w))(?=[\d-]*[A-Z])"
    + _CHARACTER
)
def _cued_with_letters(found: Found) -> Said:
    code = found["code"]
    if len(code) < 4 or re.fullmatch(r"[\d-]+[AP]M", code):
        return None
    if not (is_cued(found) or (_JUMBLED.search(code) and is_weakly_cued(found))):
        return None
    if code.isalpha() and (len(code) not in (5, 6) or not found.follows(_NAMED_AS)):
        return None
    if _WORD_IN_CODE.fullmatch(code) and found.follows(_OFFER):
        return None  # "SAVE20" was chosen to be said.
    return None if found.follows(_FLIGHT) else _spelt(found)


@FIRST_RULES.add(
    r"(?<![\w.,-])(?=[A-Za-z\d]{0,32}?(?:\d[A-Za-z]{1,3}\d|[A-Za-z]\d{1,3}[A-Za-z]))"
    rf"(?=(?:[A-Za-z\d]{{5,40}}+|[a-z\d]{{4}}(?=-[a-z]{{0,3}}\d))(?![\w@]|[.:/]\w)){_CHARACTER}"
)
def _cued_in_lower_case(found: Found) -> Said:
    return _spelt(found) if is_cued(found) else None


_NAMED_AS = re.compile(r"(?i)(?:confirmation|booking|reference|locator|pnr)[a-z ]{0,12}(?: is|:) $")


def _in_groups(written: str) -> list[str]:
    """Digit by digit, with a pause between groups."""
    chunks = [", ".join(map(digits, re.findall(r"\d+", chunk))) for chunk in written.split()]
    chunks = [f"{chunk}," for chunk in chunks[:-1]] + chunks[-1:]
    return [f"plus {chunks[0]}", *chunks[1:]] if written[0] == "+" else chunks


@RULES.add(rf"\d{{4}}(?: \d{{4}}){{3}}{END}|0\d{{1,4}}(?: \d{{3,6}}){{1,3}}{END}")
@RULES.add(rf"(?:1[-. ])?(?:\(\d{{3}}\) \d{{3}}[. ]|\d{{3}}[-. ]\d{{3}}[-. ])\d{{4}}{END}")
@RULES.add(rf"\+\d{{1,3}}(?:[-. ]?\(\d{{1,4}}\))?(?:[-. ]?\d){{6,12}}+{END}")
def _phone(found: Found) -> Said:
    return _in_groups(found[0])


@RULES.add(rf"\d{{2,4}}(?: \d{{2,4}}){{1,7}}{END}")
@RULES.add(rf"(?:\d{{2,8}}/\d{{4,8}}|\d{{3,6}}(?:\.\d{{3,6}}){{2,4}}){END}")
def _cued_groups(found: Found) -> Said:
    return _in_groups(found[0]) if is_cued(found) and not found.precedes(COUNTED) else None


_STATE = re.compile(r"(?:^ ?|[,\n] )(?:[A-Z]{2}|D\.C\.) $")


@RULES.add(rf"\d{{5}}{END}")
def _zip_code(found: Found) -> Said:
    return digits(found[0]) if found.follows(_STATE) else None


RULES.add(r"(40[13])\(([kb])\)")(lambda found: f"{in_pairs(found[1])} {spell(found[2])}")


@RULES.add(r"1-8\d\d(?=-[A-Z])")
def _toll_free(found: Found) -> Said:
    return f"one {'eight hundred' if found[0][2:] == '800' else digits(found[0][2:])}"


_SEVERAL = re.compile(r"(?:codes|numbers|IDs) $")
_EQUALS, _EQUALS_NEXT = re.compile("= ?$"), re.compile(" ?=")


@RULES.add(rf"\d++(?:-\d++){{1,7}}+{END}")
def _hyphenated(found: Found) -> Said:
    groups = found[0].split("-")
    if len(groups) > 2:
        if found.follows(_EQUALS) or found.precedes(_EQUALS_NEXT):
            return None
        short = all(len(group) <= 2 for group in groups)
        return " ".join(map(cardinal, groups)) if short else _in_groups(found[0])
    shape = tuple(map(len, groups))
    is_round = groups[0].endswith("0") and groups[1].endswith("00") and groups[1][0] != "0"
    if shape in ((3, 4), (5, 4)) and (found.follows(CALL_CUE) or not is_round):
        return _in_groups(found[0])
    if found.follows(_SEVERAL) and shape[0] == shape[1] and groups[0].endswith("0"):
        return " to ".join(map(in_pairs, groups))
    lopsided = shape[1] - shape[0] > 1 and not groups[1].endswith("00")  # Unlike a range.
    cued = is_cued(found) or (lopsided and is_weakly_cued(found))
    return _in_groups(found[0]) if max(shape) > 2 and cued else None


_HEADER = re.compile(rf"(?i)\b{NAMES_CODE}\b(?:, [^.!?]*)?\n (?:[^.!?]*[,\n] )?$")
_CELL_END = re.compile(r"\d*(?:[,.]|$)")


def _in_column(found: Found) -> bool:
    """Whether it is a cell, or an item, under a heading that names codes."""
    return bool(len(found[1]) >= 5 and found.follows(_HEADER, 200) and found.precedes(_CELL_END))


_ENTER = re.compile(r"(?i)\benter $")
_ERROR = re.compile(r"(?i)\berror $")


def _names_something(found: Found) -> bool:
    written = found[1]
    if len(written) == 3:
        return is_cued(found) and not found.follows(_ENTER)
    if is_cued(found) or _in_column(found):
        return True
    if len(written) > 4 and is_weakly_cued(found):
        return not written.endswith("00") or bool(found.follows(_ERROR))
    return is_cued_after(found)


_EMERGENCY = {"911", "999", "112", "111", "988", "311", "411", "211", "101", "000"}


@RULES.add(rf"(?=(\d{{3,}}+){END})(?P<group>\d{{3}}(?=\d{{3}})|\d++)")
def _digit_string(found: Found) -> Said:
    written = found[1]
    dialled = (len(written) >= 5 or written in _EMERGENCY) and found.follows(CALL_CUE)
    # Nobody writes a count this long without commas, unless it is round.
    long = len(written) >= 8 and not written.endswith("000")
    if not (dialled or long or written == "911" or _names_something(found)):
        return None
    counts = not (dialled and written in _EMERGENCY) and found.precedes(_REST_COUNTS)
    return None if counts else _group(found)


_REST_COUNTS = re.compile(rf"\d*{COUNTED.pattern}| ?(?:[kcm]?[mg]|lbs?|[KMG]B|ms|USD|EUR)\b")


_RUN = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Z]?[a-z]+|[A-Z]|\d+")
_SAID_AS_WORDS = {"COVID", "SARS", "ISO", "RAID", "WIN", "NEW", "GET", "OFF", "TOP"}


@LAST_RULES.add(rf"({NUMBER})(?![A-Z]{{1,4}}\d|[a-f]{{1,4}}\d+[a-f])")
def _number(found: Found) -> Said:
    return cardinal(found[1])


@LAST_RULES.add(
    r"(?<![A-Za-z\d])(?:[A-Za-z]{1,32}+\d|\d{1,32}+[A-Za-z]|"
    r"[A-Z]{1,8}-\d{3})[A-Za-z\d]*+(?!\.\d)(?:-[A-Z\d]++\b(?<=\d\d\d))*"
)
def _letters_and_digits(found: Found) -> Said:
    runs = _RUN.findall(found[0])
    is_code = len(runs) > 3 or is_cued(found)

    def say(run: str) -> str:
        if run.isdigit():
            return digits(run) if is_code and not _is_word(runs[0]) else label(run)
        return run if _is_word(run) and not (len(runs) > 3 and len(run) < 5) else spell(run)

    return " ".join(map(say, runs))


def _is_word(run: str) -> bool:
    if not run.isupper():
        return len(run) > 1 and run.isalpha()
    return run in _SAID_AS_WORDS or (len(run) > 3 and bool(re.search("[AEIOU]", run)))


LAST_RULES.add(NUMBER)(lambda found: cardinal(found[0]))
