"""Measures, fractions, ordinals and plain numbers."""

import re

from firstword.text.spoken.english.abbreviations import COMPASS
from firstword.text.spoken.english.dates import year_or_count
from firstword.text.spoken.english.money import SCALES
from firstword.text.spoken.english.nouns import AFTER_ARTICLE, is_adjective, named
from firstword.text.spoken.english.numbers import cardinal, fraction, ordinal
from firstword.text.spoken.english.operators import is_in_arithmetic
from firstword.text.spoken.numerals import NUMBER
from firstword.text.spoken.rules import Found, Rules, Said, any_of, table
from firstword.text.spoken.units import unit_names

RULES = Rules()

_UNITS = (
    unit_names("en")
    | table("C=degree Celsius/degrees Celsius; F=degree Fahrenheit/degrees Fahrenheit")
    | table(
        """inHg=inch of mercury/inches of mercury; mbar=millibar; lx=lux/lux;
        ppb=part per billion/parts per billion; dBm=D B M/D B M; dBA=decibel; kVA=K V A-/K V A-;
        μSv=microsievert; gpm GPM=gallon per minute/gallons per minute;
        cfm CFM=cubic foot per minute/cubic feet per minute; BTU Btu=B T U; μF=microfarad;
        MJ=megajoule; kN=kilonewton; nmi=nautical mile"""
    )
)
_UNIT = any_of(_UNITS)
_FRACTION = r"(?:(\d{1,3})(?: +|-| and ))?(\d\d?)/(\d{1,3})(?!\d|[/.,]\d)"


@RULES.add(r"""(\d)(?:'|′) ?(\d\d?(?:\.\d)?)(?:"|″|''|(?![\w']))""")
def _height(found: Found) -> Said:
    inches = named(_UNITS["in"], found[2] == "1")
    feet = named(_UNITS["ft"], found[1] == "1")
    return [f"{cardinal(found[1])} {feet}", f"{cardinal(found[2])} {inches}"]


_OPEN_QUOTE = re.compile(r'(?<!\d)"[^"]*$')


@RULES.add(rf'({NUMBER})(?:″|"(?= [A-Za-z\d]|[.,x×]))')
def _inches(found: Found) -> Said:
    if found.follows(_OPEN_QUOTE):
        return None
    return [cardinal(found[1]), named(_UNITS["in"], found[1] == "1" or is_adjective(found))]


_RATING = re.compile(
    r"(?i)\b(?:rat(?:e|ed|ing)|scor(?:e|ed|ing)|g[aoi]ve|got|grade|solid)\b[^.,]{0,24}$"
)
_OUT_OF_AFTER = re.compile(r" (?:stars?|points?|rating|on )")
_PART_OF = re.compile(r" (?:of|cups?|tsp|tbsp|inch)")
_COUNTER = re.compile(r"(?i)\b(?:step|page|question|part|day|slide) $")
_IDIOMS = table("24/7=twenty-four seven; 9/11=nine eleven; 50/50=fifty fifty; 20/20=twenty twenty")


@RULES.add(rf"({NUMBER})/({NUMBER})(?![/\d])")
def _slashed(found: Found) -> Said:
    """Two numbers that make no common fraction."""
    top, bottom = found[1], found[2]
    if found[0] == "24/7" or (found[0] in _IDIOMS and not found.follows(_RATING)):
        return _IDIOMS[found[0]]
    if len(top) == 4 and top.isdigit() and top[:2] in ("19", "20"):
        return None
    joint = "over"
    if found.follows(_COUNTER):
        joint = "of"
    elif found.follows(_RATING) or found.precedes(_OUT_OF_AFTER):
        joint = "out of"
    elif is_in_arithmetic(found):
        joint = "" if _is_fraction(top, bottom) else joint
    elif bottom in ("10", "100") or (bottom == "5" and ("." in top or top == "5")):
        joint = "" if found.precedes(_PART_OF) or top == "1" else "out of"
    elif _is_fraction(top, bottom):
        joint = ""
    return f"{cardinal(top)} {joint} {cardinal(bottom)}" if joint else None


def _is_fraction(top: str, bottom: str) -> bool:
    if not re.fullmatch(r"[1-9]\d?/[1-9]\d{0,2}", f"{top}/{bottom}"):
        return False
    return int(top) < int(bottom) and (
        int(bottom) <= 20 or top == "1" or bottom in ("32", "64", "100")
    )


_SPOONED = re.compile(r" (?:cup|teaspoon|tablespoon|pound|mile|inch)\b")
_HYPHEN = re.compile("-[a-z]")
_INCH = re.compile(" inch")
_POWERS = table("2 ² ^2 sq=square; 3 ³ ^3 cu=cubic; fl=fluid")
_MEASURE = (
    rf"(?P<gap>[ -]?)(?:(?P<kind>sq|cu|fl)\.? ?)?(?P<unit>{_UNIT}|° [CF]|miles|feet|meters|inches)"
    r"(?P<power>[²³]|(?<=[mtin])\^?[23])?(?!(?<=[^\W\d])(?:[^\W\d]|'[a-z]|&)|(?<![hm°])(?<!ft)\d)"
    r"(?:(?<=[a-z])\.(?= [a-z(]|,))?"
)
_WORD_AFTER = re.compile(r" (?!(?:of|long|wide|tall|high|thick|deep|by|x)\b)[\w$]|-\w")
_NAME_BEFORE = re.compile(
    r"(?i)\b(?:seats?|row|gate|room|apt\.?|apartment|flat|unit|suite|section|exit|platform|"
    r"terminal|class|grade|figure|table|size|route|bus|model|form|step|question) (?:is )?$"
)
_HEAT = re.compile(r"(?i)temp|oven|bake|heat|degree|high|low|fever|°|weather|roast|cook|\d ?[CF]\b")
_POWER = re.compile(r"(?i)\dV|\d V|volt|amp|current|charg|fuse|circuit|breaker|draw|power|=")
_NO_METERS = re.compile(r" (?:people|users|views|followers|copies|subscribers|downloads|years)")
_STREET_AFTER = re.compile(r"\.? (?:[A-Z][a-z]|\d+[a-z]{2}\b)")
_HIGHWAY = re.compile(r"(?:[A-Z]-|Highway |Route )$")
_AFTER_HOURS = re.compile(
    r"(?i)\d ?h(?:rs?)? ?$|\b(?:timer|countdown|wait|takes?|took|lasts?|ETA|every)\b[a-z :]{0,16}$"
)
_BEFORE_SECONDS = re.compile(r" ?\d\d?s\b| ago\b")
_HOURS = re.compile(r" ?\d+h")
_LENGTH_AFTER = re.compile(r"/s| (?:of|wide|tall|high|deep|away)\b")
_UNLIKE_TERM = re.compile(r" [-+] (?:\d+(?: ?=|[,)]|\.?$)|\d*[abcnwxyz]\b)")  # After a variable.
_DIVISOR = re.compile(r" (?:\d|[b-z]\b)")


def _is_minutes(found: Found) -> bool:
    timed = found.follows(_AFTER_HOURS) and not found.precedes(_LENGTH_AFTER)
    return bool(timed or found.precedes(_BEFORE_SECONDS))


def _unit(found: Found, singular: bool) -> str | None:
    """None where the letters are more likely a word or part of a name."""
    unit, gap = found["unit"].replace(" ", ""), found["gap"]
    name = _UNITS.get(unit, f"{unit}/{unit}")
    power = _POWERS.get(found["kind"] or found["power"], "")
    if unit == "%" and gap and found.precedes(_DIVISOR):
        return None
    is_letter = len(unit) == 1 and unit.islower() and not gap
    if is_letter and ((power and unit != "m") or found.precedes(_UNLIKE_TERM)):
        return None
    if not power:
        if unit not in _UNITS or (
            len(unit) == 1 and unit.isupper() and found.follows(_NAME_BEFORE)
        ):
            return None
        if unit == "in" and gap and not found[0].endswith(".") and found.precedes(_WORD_AFTER):
            return None
        if unit in ("C", "F") and not (found.follows(_HEAT) or len(found[1]) > 1):
            return None
        if unit in ("N", "W") and (found.precedes(_STREET_AFTER) or found.follows(_HIGHWAY)):
            return None
        if unit == "A" and not (found.follows(_POWER) or "." in found[1]):
            return None
        if unit in ("d", "t", "N", "J", "um", "ha") and gap != " " and not found.precedes(_HOURS):
            return None
        if unit == "m" and _is_minutes(found):
            name = _UNITS["min"]
        elif unit == "m" and found.precedes(_NO_METERS):
            name = "million/million"
    return f"{power} {named(name, singular or gap == '-' or is_adjective(found))}"


@RULES.add(rf"({NUMBER})(?P<scale> (?:thousand|[mb]illion|trillion))?{_MEASURE}")
def _measure(found: Found) -> Said:
    unit = _unit(found, singular=found[1] == "1" and not found["scale"])
    amount = found[1].lstrip("0") if re.fullmatch(r"0[1-9]", found[1]) else found[1]
    return [cardinal(amount), found["scale"], unit] if unit else None


@RULES.add(rf'{_FRACTION}(?:(?:th|rd)s?\b|(″|"(?= [a-z])))?')
@RULES.add(_FRACTION + _MEASURE)
def _fraction(found: Found) -> Said:
    whole, top, bottom = found[1], found[2], found[3]
    if "unit" in found.match.re.groupindex:
        unit = _unit(found, singular=not whole)
    else:
        inches = found[4] and not found.follows(_OPEN_QUOTE)
        unit = named(_UNITS["in"], not whole or is_adjective(found)) if inches else ""
    if unit is None or not _is_fraction(top, bottom):
        return None
    part = fraction(top, bottom, mixed=bool(whole))
    if whole:
        return [cardinal(whole), f"and {part}", unit]
    if is_adjective(found) or found.precedes(_HYPHEN) or "-" in found[0]:
        return [part.removesuffix("s"), unit]
    if top != "1" and (unit or found.precedes(_SPOONED)):
        part += " of an" if re.match(" ?[aeio]", unit) or found.precedes(_INCH) else " of a"
    return [part, unit]


_AMOUNT_BEFORE = re.compile(rf"(?:\d[kKM]? ?[A-Za-zμ%²³]{{0,12}}|\b{_UNIT}|\b[a-z]+s) ?$")
_VARIABLE = re.compile(r"[=+(] ?[A-Za-ln-z] ?$")
_PERIODS = (
    r"(?:second|minute|hour|day|night|week|month|year|person|user|share|unit|serving|"
    r"gallon|liter|litre|mile|pound|seat|item|piece|each)"
)


@RULES.add(
    rf"/ ?(?:(sq|cu)\.? ?)?(?:({_UNIT})([²³23])?|({_PERIODS}))(?![\w'])|/(?=100 ?(?:km|g|m[lL])\b)"
)
def _per(found: Found) -> Said:
    if not found.follows(_AMOUNT_BEFORE) or found[2] in ("A", "N", "V", "W", "C", "F"):
        return None
    if len(found[2]) == 1 and found.follows(_VARIABLE):
        return None
    name = named(_UNITS[found[2]], singular=True) if found[2] else found[4]
    power = _POWERS.get(found[1] or found[3], "")
    if name == "second" and power:
        return "per second squared"
    return name if name == "each" else f"per {power} {name}"


_OPERATOR = re.compile(r"(?:[=+]|=[^,.]{1,20} -) $")
_PER = re.compile(r"\b(?:per|an?|one|each|every) $")


@RULES.add(
    r"(?:[kc]m|kg|mg|m[lL]|lbs|oz|kWh|mph|kcal|tb?sp|hrs|mins|mmHg|inHg|hPa|Mbps|[kMG]?Hz|[°º][CF])\b"
)
def _bare_unit(found: Found) -> Said:
    if found[0] == "mg" and found.follows(_OPERATOR):  # A mass times gravity.
        return None
    return named(_UNITS[found[0]], singular=bool(found.follows(_PER)))


RULES.add(rf"({NUMBER})° ?([NSEW])\b")(
    lambda found: [f"{cardinal(found[1])} degrees", COMPASS[found[2]]]
)
RULES.say(r"(?<=degrees )F\b", "Fahrenheit")
RULES.say(r"(?<=degrees )C\b", "Celsius")
RULES.say(r"50-50\b(?![-.,]?\d)", _IDIOMS["50/50"])
RULES.say(r"y/o\b", "years old")
RULES.say(r"m(?=/s\b)", "meters")
RULES.say(r"sq\.? ?ft\b", "square feet")


@RULES.add(rf"({NUMBER})-?(?:st|nd|rd|th|ST|ND|RD|TH)(s?)\b")
def _ordinal(found: Found) -> Said:
    return None if "." in found[1] else ordinal(found[1]) + found[2]


_NOT_COUNTED = re.compile(
    r"(?! [a-z])| (?:run|race|resolution|video|display|screen|monitor|gold|plan|model|at|in|"
    r"and|or|is)"
)


_LIGHT = re.compile(
    r"(?i)\b(?:lamps?|lights?|bulbs?|warm|cool|white|daylight|colou?r|temperature|boils?|melts?|"
    r"kelvin|absolute zero)\b[^.$]*$"
)


@RULES.add(rf"({NUMBER})( ?K|k)\b")
def _kelvin(found: Found) -> Said:
    """Nobody writes millions as thousands of thousands."""
    value = float(found[1].replace(",", ""))
    measured = found.follows(_LIGHT) and (value >= 1000 or " " in found[2] or "." in found[1])
    if not (measured or re.fullmatch(r"[1-9],?\d00", found[1])):
        return None
    return [cardinal(found[1]), "kelvin"]


@RULES.add(
    r"(\d{1,3})'(?= (?:[x×]|by|tall|long|wide|high|deep)\b)|(?:(?<=[x×] )|(?<=\b[Aa] ))(\d{1,3})'"
)
def _feet(found: Found) -> Said:
    return [
        cardinal(found[1] or found[2]),
        named(_UNITS["ft"], found[0] == "1'" or is_adjective(found)),
    ]


@RULES.add(rf"({NUMBER})([kKMB]|bn)\b")
def _scaled(found: Found) -> Said:
    if found[0] in ("401k", "401K"):
        return "four oh one K"
    is_name = found[0] in ("2K", "4K", "8K", "4k") or found.follows(_NAME_BEFORE)
    may_name = found[1].isdigit() and (found[2] == "B" or (len(found[1]) < 3 and found[2] in "kK"))
    is_race = found[0].upper() in ("5K", "10K") and found.follows(AFTER_ARTICLE)
    if is_name or is_race or (may_name and found.precedes(_NOT_COUNTED)):
        return None
    return f"{cardinal(found[1])} {SCALES[found[2]]}"


@RULES.add(rf"({NUMBER})[eE]([-+−]?)(\d{{1,3}})\b")
def _scientific(found: Found) -> Said:
    sign = "minus" if found[2] in ("-", "−") else ""
    return f"{cardinal(found[1])} times ten to the power of {sign} {cardinal(int(found[3]))}"


RULES.add(r"[12]\d{3}(?![\w]|[.,]\d)")(year_or_count)
