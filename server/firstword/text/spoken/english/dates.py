"""Dates, years and times."""

import re

from firstword.text.spoken.english.numbers import (
    COMMONWEALTH,
    cardinal,
    ordinal,
    pair,
    plural,
    spell,
    year,
)
from firstword.text.spoken.english.operators import is_in_arithmetic
from firstword.text.spoken.rules import Found, Rules, Said, any_of, words

RULES = Rules()

MONTHS = words(
    "January February March April May June July August September October November December"
)
_DAYS = words("Monday Tuesday Wednesday Thursday Friday Saturday Sunday")
_NAMES = {name[:3]: name for name in MONTHS + _DAYS}
_SHORT_MONTH = r"(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)\b"
_SHORT_DAY = r"(?:Mon|Tues?|Weds?|Thu(?:rs?)?|Fri|Sat|Sun)\b"
# In lower case, "may" and "march" are more often verbs.
_LOWER_CASE = [name.lower() for name in MONTHS if name not in ("May", "March")]
_SHORT_LOWER_CASE = r"(?:jan|feb|apr|aug|sept?|oct|nov|dec)\b"
_MONTH = (
    rf"(?:{any_of(MONTHS + _LOWER_CASE)}\b|{_SHORT_MONTH}|{_SHORT_LOWER_CASE}|"
    r"(?<=\bon )ma(?:y|rch)\b)"
)
_NAME = rf"(?:{_MONTH}|{any_of(_DAYS)}\b|{_SHORT_DAY})"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_END = r"(?![\w%]|[.,:/]\d)"
_MERIDIEM = r"(?:([AaPp])(?:\. ?[Mm]\b\.?|[Mm]\b))"

_AFTER_MONTH = re.compile(
    rf"\b{_MONTH}\.? (?:{_DAY}(?:\w\w)?(?: ?[-–] ?| (?:to|and|or|through) ))?$"
)
_BEFORE_MONTH = re.compile(rf"(?:(?: ?[-–] ?| (?:to|and|or) ){_DAY})? {_MONTH}(?! {_DAY}{_END})")
_AFTER_THE = re.compile(r"\b[Tt]he (?:\d+[-–])?$|\d[-–]$")
_COUNTED = re.compile(r" (?:people|times|percent|days|weeks|years|hours|minutes|[AaPp]\.?[Mm])\b")
_DATE_BEFORE = re.compile(
    rf"(?:\d(?:st|nd|rd|th)?(?: of)? |\b{_NAME}\.?,? ?(?:[-–/&]|to|and|or|through)? ?)$"
)
_DATE_AFTER = re.compile(rf"\.?[,:]? ?'?\d|\.?,? ?(?:[-–/&]|to|and|or|through)? ?{_NAME}")
_DATE_CUE = re.compile(
    rf"(?:\b(?i:on|due|until|till|since|dated?|expires?|deadline|birthday)(?: is| by|:)?|"
    rf"{_NAME},?) $"
)
_NOT_A_DATE = re.compile(r" (?:of|cups?|tsp|tbsp|inch|tank|power|speed|scale)\b")
_RATIO_CUE = re.compile(r"(?i)\b(?:ratio|scale|odds|score|diluted?)\b[^.,]{0,16}$")
_RATIO_AFTER = re.compile(r" (?:ratio|scale|odds|aspect|dilution|split|mix)")
_CLOCK_CUE = re.compile(r"\b(?:at|by|until|from|since|now|currently) $|\d[T ]$")
_ZONE = re.compile(r" ?(?:Z|UTC|GMT|[A-Z]{1,2}[SD]?T)\b|[-+]\d\d:?\d\d(?!:)")


@RULES.add(rf"({_SHORT_MONTH}|{_SHORT_DAY})(\.(?= ?[-–,\d]| [a-z]| {_MONTH}))?")
def _short_name(found: Found) -> Said:
    also_a_word = found[1] in ("Jan", "Mar", "Sat", "Sun", "Wed", "Mon")
    if also_a_word and not (found[2] or found.follows(_DATE_BEFORE) or found.precedes(_DATE_AFTER)):
        return None
    return _NAMES[found[1][:3]]


_AFTER_NAME = re.compile(rf"\b{_NAME}\.? ?(?:\d\d?(?:st|nd|rd|th)?,? ?)?(?:\d{{4}} ?)?$|\d$")
RULES.add(rf"({_SHORT_LOWER_CASE})\.?(?= \d)")(lambda f: _NAMES[f[1][:3].title()])


@RULES.add(rf"[-–—](?= ?(?:{_DAY}(?:st|nd|rd|th)? )?{_NAME})")
def _range_of_names(found: Found) -> Said:
    return "to" if found.follows(_AFTER_NAME) else None


def _date(found: Found, month: str, day: str, written_year: str = "") -> Said:
    if not (1 <= int(month) <= 12 and 1 <= int(day) <= 31):
        return None
    name = MONTHS[int(month) - 1]
    if found.region in COMMONWEALTH:
        said = f"{'' if found.follows(_AFTER_THE) else 'the '}{ordinal(day)} of {name}"
    else:
        said = f"{name} {ordinal(day)}"
    return f"{said}, {year(written_year)}" if written_year else said


@RULES.add(r"([12]\d{3})([-/.])(\d\d?)\2(\d\d?)(?:(T)(?=\d\d:)|(?![\w]|[-./]\d))")
def _year_first(found: Found) -> Said:
    said = _date(found, found[3], found[4], found[1])
    return f"{said} at" if said and found[5] else said


@RULES.add(r"(\d\d?)(?:/(\d\d?)/(\d\d|[12]\d{3})|[-.](\d\d?)[-.]([12]\d{3}))(?!\w|[-./]\d)")
def _year_last(found: Found) -> Said:
    month, day = found[1], found[2] or found[4]
    if int(month) > 12 or (int(day) <= 12 and (found.region in COMMONWEALTH or "." in found[0])):
        month, day = day, month
    return _date(found, month, day, found[3] or found[5])


@RULES.add(rf"(\d\d?)/(\d\d?|20\d\d){_END}")
def _short_date(found: Found) -> Said:
    month, day = found[1], found[2]
    if len(day) == 4:
        return f"{MONTHS[int(month) - 1]} {year(day)}" if 1 <= int(month) <= 12 else None
    # Nobody measures in fifteenths, nor scores out of them.
    odd_part = len(day) == 2 and day not in ("10", "12", "16", "20", "25", "30") and int(month) < 13
    odd_part = odd_part and not is_in_arithmetic(found)
    is_date = month[0] == "0" or (odd_part and found[0] != "9/11") or found.follows(_DATE_CUE)
    if found.precedes(_NOT_A_DATE) or not is_date or found[0] == "24/7":
        return None
    if int(month) > 12 or (int(day) <= 12 and found.region in COMMONWEALTH):
        month, day = day, month
    return _date(found, month, day)


@RULES.add(rf"(\d\d?)(?:[:.]([0-5]\d)(?::([0-5]\d))?)? ?{_MERIDIEM}")
def _time_with_meridiem(found: Found) -> Said:
    if int(found[1]) > 24:
        return None
    clock = _clock(found[1], found[2], found[3], on_the_hour="")
    return [clock, f"{found[4].upper()}M"]


_SHARED_MERIDIEM = re.compile(rf" ?(?:[-–]|to|and) ?\d\d?(?::\d\d)? ?{_MERIDIEM}| o'clock| noon")


@RULES.add(
    r"(?:(?<=:\d\d)|(?<=\.\d{3})|(?<=\.\d{6})|(?<=UTC)|(?<=GMT)|(?<=:\d\d ))"
    r"([-+−])(\d\d?)(?::?([0-5]\d))?(?![\d:]| ?[AaPp]\.?[Mm])"
)
def _offset(found: Found) -> Said:
    named = found.follows(_UTC)
    if not (named or (found[3] and found.follows(_STAMP))):
        return None
    if not int(found[2] + found[3]):
        return "" if named else "UTC"
    amount = _clock(found[2], found[3], "", on_the_hour="")
    return f"{'' if named else 'UTC'} {'plus' if found[1] == '+' else 'minus'} {amount}"


_UTC = re.compile("(?:UTC|GMT)$")
_STAMP = re.compile(r"\d[T ]\d\d:\d\d:\d\d(?:\.\d+)? ?$|\dT\d\d:\d\d$")


@RULES.add(r"(?<!\d:)(\d\d?):([0-5]\d)(?::([0-5]\d)(?:\.\d++)?)?(?!\d|:\d)(?:h\b| ?hrs\b)?")
def _time(found: Found) -> Said:
    hours, minutes, seconds = found[1], found[2], found[3]
    if found.follows(_RATIO_CUE) or found.precedes(_RATIO_AFTER):
        return None
    if seconds and not (found.follows(_CLOCK_CUE) or found.precedes(_ZONE)):
        parts = zip((hours, minutes, seconds), ("hour", "minute", "second"), strict=True)
        return " ".join(_count(value, unit) for value, unit in parts if int(value)) or "zero"
    if int(hours) in (0, 24) and not int(minutes + seconds):
        return "midnight"
    on_the_hour = "o'clock" if 1 <= int(hours) <= 12 else "hundred"
    return _clock(hours, minutes, seconds, "" if found.precedes(_SHARED_MERIDIEM) else on_the_hour)


def _clock(hours: str, minutes: str, seconds: str, on_the_hour: str) -> str:
    said = f"{cardinal(int(hours))} {on_the_hour if minutes in ('', '00') else pair(minutes)}"
    return f"{said} and {_count(seconds, 'second')}" if seconds.strip("0") else said


def _count(value: str, unit: str) -> str:
    return f"{cardinal(int(value))} {unit}{'' if int(value) == 1 else 's'}"


@RULES.add(rf"({_DAY})(st|nd|rd|th)?{_END}")
def _day(found: Found) -> Said:
    if found.follows(_AFTER_MONTH) and not found.precedes(_COUNTED):
        return ordinal(found[1])
    if month := found.precedes(_BEFORE_MONTH):
        the = "" if found.follows(_AFTER_THE) else "the "
        return f"{the}{ordinal(found[1])}{'' if re.search(r'[0-9]', month[0]) else ' of'}"
    return None


_TIME_SPAN_CUE = re.compile(
    r"(?i)\b(?:the|his|her|their|your|my|our|early|late|mid|low|high|upper|lower)[ -]$"
    r"|0'?s,? ?(?:and|or|to|[-–/])? ?$"
)


@RULES.add(r"(')?([12]\d\d0|[1-9]00?)(')?s\b")
def _decade(found: Found) -> Said:
    if len(found[2]) < 4 and not (found[1] or found[3] or found.follows(_TIME_SPAN_CUE)):
        return "hundreds" if found[2] == "100" else None  # "30s" may be seconds.
    return plural(year(found[2]) if len(found[2]) == 4 else cardinal(found[2]))


RULES.add(r"(?:(?<=nder-)|(?<=ver-))(\d\d?)s\b")(lambda found: plural(cardinal(found[1])))
RULES.say(r"(?:(?<=:\d\d)|(?<=\.\d{3})|(?<=\.\d{6}))Z\b", "UTC")


@RULES.add(r"(?<!\w)'(\d\d)(?![\w'])")
def _short_year(found: Found) -> Said:
    return pair(found[1])


_YEAR = re.compile(r" \d")
_AFTER_NUMBER = re.compile(r"\d(?:th century)? ?$")


@RULES.add(r"(?:AD|BCE?|CE)\b")
def _era(found: Found) -> Said:
    return spell(found[0]) if found.follows(_AFTER_NUMBER) or found.precedes(_YEAR) else None


_YEAR_CUE = re.compile(
    r"(?:\b(?i:in|since|until|till|by|from|circa|during|before|after|between|year(?: is| was)?|"
    rf"early|late|mid|spring|summer|fall|autumn|winter|of|AD|c\.)|"
    rf"{_MONTH}\.?(?: \d\d?\w{{0,2}})?,?)"
    r"[ -]$|\($|\b[12]\d{3}(?:,| and| to| or| ?[-–]) ?$"
)
_ERA = re.compile(r" ?(?:A\.?D|B\.?C|C\.?E)|[-–][12]\d{3}\b(?! [a-z]+s\b)")
_COUNT_CUE = re.compile(
    r"(?i)(?:\b(?:about|around|over|under|than|nearly|almost|roughly|approximately|only|just|"
    r"exactly|has|have|had|are|were|is|equals|to|of|least|holds|contains|with)|[=+*×÷/]) $"
)
_PLURAL_NOUN = re.compile(
    r" (?:[-+*×÷=] |(?:people|feet|men|women|children|square|percent|times|plus|minus|divided|"
    r"(?!(?:was|is|has|as|its|his|this|thus|marks|brings|seems|looks|across|unless|versus|"
    r"perhaps|always|series)\b)[a-z]+s)\b)"
)
_SUM_CUE = re.compile(
    r"(?i)(?:\b(?:answer|result|total|sum|score|product) (?:is|of)|equals|[=+*×÷]) $"
)


def year_or_count(found: Found) -> str:
    """A bare number of four digits."""
    value, counted = int(found[0]), found.precedes(_PLURAL_NOUN)
    if found.follows(_SUM_CUE):
        is_year = False
    elif 1900 <= value < 2040:
        is_year = not (counted and found.follows(_COUNT_CUE))
    elif found.follows(_YEAR_CUE) or found.precedes(_ERA):
        is_year = value < 2200 and not counted
    else:
        is_year = 1400 <= value < 2100 and not counted and not found.follows(_COUNT_CUE)
    return year(found[0]) if is_year else cardinal(found[0])
