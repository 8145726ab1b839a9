"""Variables, functions, brackets and intervals in sums that are written without LaTeX."""

import re
import unicodedata

from firstword.text.spoken.english.numbers import cardinal, spell
from firstword.text.spoken.english.operators import in_equation
from firstword.text.spoken.rules import Found, Rules, Said, table, words

RULES = Rules()

_GREEK = "[\u0370-\u03ff]"


@RULES.add(rf"(?<!{_GREEK})([A-Za-z]{{0,3}})([Α-Ωα-ω])(?!{_GREEK})")
def _greek_letter(found: Found) -> Said:
    name = unicodedata.name(found[2], "").rpartition(" ")[2].lower().replace("lamda", "lambda")
    return f"{spell(found[1])} {name}"


_FUNCTIONS = table("sin=sine; cos=cosine; tan=tangent; ln=natural log; sqrt=the square root")
_FUNCTION = r"(?<![A-Za-z'])([A-Za-z]|sin|cos|tan|log|ln|sqrt)('{0,2})_?(\d{0,2})\("
_ARGUMENT = re.compile(r"-?[\w.]{1,5}[-+ ()|°^²/]")
_LONE_ARGUMENT = re.compile(r"[txn0]\)")
_FACTOR = re.compile(r"[\d.]+ ?[-+]")


@RULES.add(rf"{_FUNCTION}|(log)_?()(\d\d?)(?= \w\b| \d)")
def _function(found: Found) -> Said:
    name, base = found[1] or found[4], found[3] or found[6]
    if base and name != "log":
        return None
    if len(name) == 1:
        if not found.precedes(_ARGUMENT if name in "fghP" else _LONE_ARGUMENT):
            return None
        if name == "P" and found.precedes(_FACTOR):  # A principal, not a probability.
            return None
    primes = ("", "prime", "double prime")[len(found[2])]
    return f"{_FUNCTIONS.get(name, name)} {primes} {base and 'base ' + cardinal(base)} of"


RULES.add(r"(?:sin|cos|tan)(?=[²³]| ?[α-ω]| [xyABC]\b| \d+°)")(lambda found: _FUNCTIONS[found[0]])

_ONE_ARGUMENT = re.compile(rf"(?:{_FUNCTION}|[\d)]\()-?[\w.°]{{1,5}}$")
_GOES_ON = re.compile(r" ?[-+=≈<>≤≥*×/^²]| is\b")


@RULES.add(r"\)")
def _closing_bracket(found: Found) -> Said:
    """One argument needs no pause to show where it ends."""
    return "" if found.follows(_ONE_ARGUMENT) and found.precedes(_GOES_ON) else None


_FACTOR_BEFORE = re.compile(r"(?:(?<![\w.])(?:[\d.]*\d[a-z]?|[A-Za-z])[²³]?|[)π])$")
_SUM_INSIDE = re.compile(r"-?[\w.]{1,5}(?:\^\d)? ?[-+*/] ?\w")
_NUMBER_INSIDE = re.compile(r"-?[\d.]{1,6}\)")
_CLAUSE = re.compile(r"(?i)\b(?:section|article|rule|clause|paragraph) \S+$|§|\d\([a-z]\)$")


@RULES.add(r"(?<=\S)\(")
def _times_bracket(found: Found) -> Said:
    if not found.follows(_FACTOR_BEFORE) or found.follows(_CLAUSE):
        return None
    return "times," if found.precedes(_SUM_INSIDE) or found.precedes(_NUMBER_INSIDE) else None


_BOUND = r"([-−+]?(?:∞|\d{1,9}(?:\.\d{1,9})?|\d?π|[a-z]))"
_INTERVAL_CUE = re.compile(r"(?i)(?:\b(?:interval|domain|range)\b[^.]{0,20}|∈|\b[a-z] in|\bon) ?$")


@RULES.add(rf"([〈(]){_BOUND}, ?{_BOUND}([〉)])")
def _interval(found: Found) -> Said:
    """Matching brackets may also hold a point or a list. Markup hands on square ones as 〈〉."""
    brackets, endless = found[1] + found[4], "∞" in found[0]
    uneven = endless or brackets in ("〈)", "(〉")
    if not (uneven or found.follows(_OPEN_CUE if brackets == "()" else _INTERVAL_CUE)):
        return None
    low = _bound(found[2], found[1] if uneven else "")
    return [f"{low} to", _bound(found[3], found[4])]


_OPEN_CUE = re.compile(r"(?:interval|domain|range|∈)(?: is|:)? ?$")


def _bound(written: str, bracket: str) -> str:
    sign = "minus" if written[0] in "-−" else ""
    value = written.lstrip("-−+")
    if value == "∞":
        return f"{sign} infinity"
    number, letter = value.rstrip("π"), "pi" * value.endswith("π")
    said = spell(number) if number.isalpha() else cardinal(number)
    kind = "" if not bracket else "inclusive" if bracket in "〈〉" else "exclusive"
    return f"{sign} {said} {letter} {kind}"


RULES.add(r"(?<!\w)(d[a-zA-Z]?)/(d[txyzr])\b")(
    lambda found: f"{spell(found[1])} over {spell(found[2])}"
)

RULES.add(r"(?:xyz?|[xy]z|a[bcx]|bc)\b(?= ?[+=/]| - [a-z\d]{1,3} ?[-+=])")(
    lambda found: spell(found[0])
)

_WORDS = frozenset(words("on no up go ok pi it me us we in is to of or so if mm cm km ft kg yd mi"))
_OPERATOR_BEFORE = re.compile(r"(?:[=+×*/^√]|[\w)²] -) ?\(?$|\d/\d\)? $")
_COEFFICIENT = re.compile(r"(?<![A-Za-z\d])\d+$|[½π)]$")
_TERM_END = re.compile(r" ?[-+*×/=^²³)]|[.,;:]|$| (?:and|where|is|for|so|when|with|sin|cos)\b")
_POWER = re.compile(r"[\^²³]")
_SUM_AFTER = re.compile(r" [-+] \d*[a-z]{1,2}\b| ?[+=]")
_NAMING = re.compile(r"(?:\b(?:[Ll]et|[Ss]olve for|value of|coefficient|variable)) $")


def _is_product(letters: str) -> bool:
    """Whether it could be variables side by side, as "mx" and "nRT" are and "tax" is not."""
    if len(letters) < 3:
        return letters.lower() not in _WORDS
    return letters == "abc" or not re.search("[aeiouAEIOU]", letters)


# The lookbehind spares ordinary words the cost of a reading.
@RULES.add(
    r"(?:(?<=[\d=+×*/^√(π)])|(?<=[-=+×*/\d)] )|(?=[A-Za-z]{1,3}[\^²³])|(?<=[teror] )(?=a\b))"
    r"(?:a|[a-zA-Z]{2,3})(?![A-Za-z'])"
)
def _variables(found: Found) -> Said:
    letters = found[0]
    if not _is_product(letters) or letters.isupper():
        return None
    is_term: object
    if found.follows(_COEFFICIENT):
        is_term = set(letters) <= set("abcxyz") or in_equation(found) or found.precedes(_SUM_AFTER)
    elif found.follows(_OPERATOR_BEFORE):
        is_term = found.precedes(_TERM_END) and (letters == "a" or in_equation(found))
    elif letters == "a" and found.follows(_NAMING):
        is_term = found.precedes(_TERM_END) or found.precedes(_BE)
    else:
        is_term = found.precedes(_POWER)
    return spell(letters) if is_term else None


_BE = re.compile(r" (?:be|equal|represent|denote)\b")
