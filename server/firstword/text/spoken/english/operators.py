"""Signs that are arithmetic in a sum, and a range, a flag or mere punctuation elsewhere."""

import re

from firstword.text.spoken.english.numbers import cardinal, spell
from firstword.text.spoken.numerals import SUPERSCRIPTS
from firstword.text.spoken.rules import Found, Rules, Said

RULES = Rules()

_OPERAND_BEFORE = re.compile(r"(?:[\d)²³%°α-ω!|]|\b[A-Za-z]|\d[a-z]{1,2}) ?$")
_OPERAND_AFTER = re.compile(
    r" ?(?:[-−]?[\d($€£√α-ωΔ|]|\.\d|[b-zB-HJ-Z]\b(?!')|[aAI]\b(?!'| [a-z]{2,}+(?<! is)(?<! and)))"
)
# Up to an equals sign or from one, inside a clause. Its terms may be words.
_TERMS = r"(?:(?!\b(?:and|so|but|which|because|then|where|when|if|or)\b)[^=.,;:!?—\n]|[.,]\d)"
_BEFORE_EQUALS = re.compile(
    rf"{_TERMS}{{1,40}}?(?:[=≈]|equals)| ?[\d.]+ (?:is|gives|leaves) -?\$?\d"
)
_AFTER_EQUALS = re.compile(
    rf"[=≈≤≥]{_TERMS}{{1,44}}$|[\w)] ?[+*×÷^] ?[\w().$²]{{1,8}} ?$|\d - \$?[\d.]+ $"
    r"|[\w)] ?[-+/] ?\([\d.]+ ?$"
    r"|(?i:what is|what's|calculate|compute|evaluate|simplify|solve|subtract|multiply)"
    r":? [($]*[\d.,]+ ?$"
)
_MORE_TERMS = re.compile(r" ?\$?[\d.]+\)? ?[+*×÷] ?[\d($]| \$?[\d.]+ - \$?\d|[ \d.]+\) ?[/^²]")
_TERM_BEFORE = re.compile(r"[\w)%²³] ?$")
_TERM_AFTER = re.compile(
    r" ?(?!(?:that|this|it|so|the|an?|and|but|which|you|we|I|just|not|no|easy|done|"
    r"both|all|see|in|for|as|or|about|now|here|there|they|very|well)\b(?! ?[-+*/=]))"
    r"[\w($€£√]"
)
_SIGN_BEFORE = re.compile(r"[=+×*÷] ?$")
_SIGN_AFTER = re.compile(r" ?[=≈+×*÷]| - \d+/\d+ =")
_SPACE_BEFORE = re.compile(r"[ )]$")
_VARIABLE_BEFORE = re.compile(
    r"(?:(?<![\w'.])(?<!\w-)[b-z]|(?<![\w.])\d+[abcnxyz]|\b[a-z]\^\d)[²³]? ?$"
)
_VARIABLE_AFTER = re.compile(r" ?(?:\d+(?![ghklms]))?[b-z](?![\w'.-])| \d+a\b")

_AMOUNT_BEFORE = re.compile(
    r"(?:\d(?:[%°+]|°[CF]|st|nd|rd|th|s|[kKMB]| ?(?:[AaPp]\.?[Mm]\.?|[kcm]?[gml]|lbs?|ft|BCE?|"
    r"AD))?|noon) ?$"
)
AMOUNT_AFTER = re.compile(r" ?(?:[$€£¥₹]?\.?\d|noon|midnight|present)")
_NAME_BEFORE = re.compile(
    r"\b[A-Z]{1,4}-\d+$|\b(?![QqHh]\d|\d)[A-Za-z]+\d+[a-z]?$"
)  # As in "i7-1260P".
_NAME_AFTER = re.compile(r"\d{4,5}(?!K\b|[AP]M|AD|BC|CE)[A-Z]")
_ONE_DIGIT = re.compile(r"[a-z] \d$")
_BETWEEN = re.compile(r"\b[Bb]etween \S+(?: [AaPp]\S+)? ?$")
_LIST_LABEL = re.compile(r"(?i)\b(?:step|day|option|tip|part|week|phase|level|question) \d+ $")
_RANGE_AFTER = re.compile(r"[\d.]+ ?(?:%|[a-z]{2})(?! ?=)")


def follows_operand(found: Found) -> bool:
    return bool(found.follows(_OPERAND_BEFORE))


def is_operator(found: Found) -> bool:
    return bool(follows_operand(found) and found.precedes(_OPERAND_AFTER))


def is_in_arithmetic(found: Found) -> bool:
    """Whether a sign beside two slashed numbers shows that they are no date or score."""
    return bool(found.follows(_SIGN_BEFORE) or found.precedes(_SIGN_AFTER))


def in_equation(found: Found) -> bool:
    return bool(found.follows(_AFTER_EQUALS) or found.precedes(_BEFORE_EQUALS))


def _in_sum(found: Found) -> bool:
    return in_equation(found) or bool(found.precedes(_MORE_TERMS))


def _joins_terms(found: Found) -> bool:
    """As in "revenue - costs", where only an equation makes it an operator."""
    return bool(found.follows(_TERM_BEFORE) and found.precedes(_TERM_AFTER) and _in_sum(found))


@RULES.add(r"(?<![\w%°)+.-])[-−–](?=[$€£¥]?\.?\d|∞)")
def _negative(found: Found) -> Said:
    return None if found[0] == "–" and found.follows(_AMOUNT_BEFORE) else "minus"


_RELATION = re.compile(
    r"(?:[=<>≤≥≈(^*×÷/+]|(?<![\w.:])\d{1,3}|\b(?:equals|is|be|gets?|gives|becomes|of|by)) ?$"
)
_LETTERS = re.compile(r"[A-Za-z]{1,3}|[^aeiou]+")


_ALGEBRA = re.compile(r"(?:\b\d+[xyz]|=|\b[xy]) (?:and|or|to|from|plus|times) $")
_OPERATOR_AFTER = re.compile(r"[/^²³*]| [+±=] ")


def _is_term(found: Found) -> bool:
    return bool(
        found.follows(_RELATION) or found.follows(_ALGEBRA) or found.precedes(_OPERATOR_AFTER)
    )


@RULES.add(r"(?<![^\s(=*/^])(--?)(?:([A-Za-z]++)(?!')|(?=[(√π]))")
def _flag_or_negative(found: Found) -> Said:
    name = found[2]
    letters = spell(name) if _LETTERS.fullmatch(name) and found[1] == "-" else name
    if found[1] == "-" and (not name or (len(name) <= 3 and _is_term(found))):
        return f"minus {letters}"
    return f"{'dash ' * len(found[1])}{letters}" if name else None


@RULES.add(r"[-−–~]")
def _dash(found: Found) -> Said:
    if found[0] == "−" or (found[0] != "~" and _subtracts(found)):
        return "minus"
    if found.follows(_AMOUNT_BEFORE) and found.precedes(AMOUNT_AFTER):
        if found.follows(_LIST_LABEL) or found.follows(_NAME_BEFORE):
            return None
        if found.follows(_ONE_DIGIT) and found.precedes(_NAME_AFTER):
            return None
        return "and" if found.follows(_BETWEEN) else "to"
    return "about" if found[0] == "~" and found.precedes(AMOUNT_AFTER) else None


_LEFT = re.compile(r"(?<![\d:.,/-])(\d{1,9})(?:\.\d+)? $")
_RIGHT = re.compile(
    r" \$?(\d{1,9})(?![\d:/]|,\d| ?[AaPp]\.?[Mm])"
    r"(?:\.\d+)?(?:[,.?)]|$| (?:is|to|gives|leaves|more|left))"
)
_SCORE = re.compile(
    r"(?i)\b(?:scor|w[oi]n|los[te]|beat|lead|led|tie|dr[ae]w|final|open|hours|from)"
)


def _falls(found: Found) -> bool:
    """A range goes up, so "24 - 6" is a difference unless it is a score."""
    left = found.follows(_LEFT)
    right = left and not found.follows(_SCORE) and found.precedes(_RIGHT)
    return bool(left and right and int(left[1]) > int(right[1]))


def _subtracts(found: Found) -> bool:
    spaced = found.follows(_SPACE_BEFORE)
    if not is_operator(found):
        return bool(spaced and _joins_terms(found))
    if found.follows(_VARIABLE_BEFORE) or found.precedes(_VARIABLE_AFTER):
        return True
    if spaced and _falls(found):
        return True
    return _in_sum(found) and bool(spaced or not found.precedes(_RANGE_AFTER))


RULES.say(r"(?<=\b[A-D])[-−](?=[.,;)]| (?:in|on|or|and|to)\b)", "minus")
RULES.say(r"(?<=\d):(?=\d)", "to")
RULES.say(r"(?<=[\w)] )%(?= [\d(a-z](?![a-z]))", "mod")
_DIMENSION_BEFORE = re.compile(r"""\d ?(?:[cm]?m|ft|in|["'″])? ?$""")
_NUMBER_AFTER = re.compile(r" ?[$€£]?\d")
_MULTIPLE = re.compile(
    r" (?:as|the|more|less|an?|per|daily|weekly|your|what|its|their|that|[a-z]+(?<!ov|ft|nd)er|"
    r"(?:optical |digital )?zoom|speed\w*|increase|improvement|growth|boost|return|points)\b"
)
_POWER = re.compile(r" ?10[\^⁻⁰¹²³⁴-⁹]")
_SMALL_PRODUCT = re.compile(r" \d\d?(?:[.,?]|$| is)")
_WORD_SPACE = re.compile(r"[a-z]{3} $")
_COUNTED_BEFORE = re.compile(r"\d [a-z]+ $")


@RULES.add(r"×|[xX](?= ?[$€£]?\d)|(?<=\d)x\b|(?<=[a-z] )x(?= [a-z]{3})")
def _times(found: Found) -> Said:
    if not found.follows(_DIMENSION_BEFORE):
        in_words = found.follows(_COUNTED_BEFORE) or (
            found.follows(_WORD_SPACE) and found.follows(_AFTER_EQUALS)
        )
        return "times" if found[0] == "×" or (in_words and _joins_terms(found)) else None
    if not found.precedes(_NUMBER_AFTER):
        return "times" if found[0] != "x" or found.precedes(_MULTIPLE) else None
    is_sum = _in_sum(found) or found.precedes(_POWER)
    return "times" if is_sum or (found[0] == "×" and found.precedes(_SMALL_PRODUCT)) else "by"


_SPACED_TERM = re.compile(r" [\w($]")


@RULES.add(r"[*·⋅∗]")
def _product(found: Found) -> Said:
    if is_operator(found) or _joins_terms(found):
        return "times"
    between = _SPACED_TERM if found.follows(_SPACE_BEFORE) else _LETTER_AFTER
    return (
        "times"
        if found[0] == "*" and found.follows(_TERM_BEFORE) and found.precedes(between)
        else None
    )


_LETTER_AFTER = re.compile(r"[\w(]")
_SETTING = re.compile(r"\w=[\w./-]+$")  # As in "--from=deploy/app".
_LOWER_CASE_AFTER = re.compile(r"[\d(]|[a-z](?![\w/])")


@RULES.add(r"/")
def _slash(found: Found) -> Said:
    if not is_operator(found):
        return "divided by" if not found.follows(_SETTING) and _joins_terms(found) else None
    if found.follows(_SPACE_BEFORE):
        return "divided by"
    variable = found.follows(_VARIABLE_BEFORE) and found.precedes(_LOWER_CASE_AFTER)
    return (
        "over"
        if variable
        or found.precedes(_VARIABLE_AFTER)
        or found.follows(_ROOT_OR_PI)
        or _in_sum(found)
        else None
    )


_ROOT_OR_PI = re.compile(r"(?:π|√\d+|[²³!])$")
_BASE = re.compile(
    r"(?:[\d)]|(?<![A-Za-z])(?:[A-Za-zπ]{1,2}|sin|cos|tan)) ?$"
)  # Not a word with a footnote.


@RULES.add(
    r"(?:\^|(?<=[\w)])\*\*|(?<= )\*\* )(?:\(([-−]?\d{1,9})\)|([-−]?\d{1,9}(?:\.\d+)?)|(?=-?[a-z(]))"
    r"|([⁻⁰¹²³⁴-⁹]{1,9})"
)
def _exponent(found: Found) -> Said:
    if not (found.follows(_BASE) or found.follows(_AFTER_EQUALS)):
        return None
    power = (found[1] or found[2] or found[3]).translate(SUPERSCRIPTS).replace("−", "-")
    if power in ("2", "3"):
        return "squared" if power == "2" else "cubed"
    sign = "minus" if "-" in power else ""
    return f"to the power of {sign} {cardinal(power.replace('-', ''))}"


RULES.add(r"\|(?=[-\w][-+\w ]{0,12}(?<! )\|)")(lambda _: "the absolute value of")
RULES.say(r"(?<=P\([A-Z])\|", "given")
