"""Symbols that are meant to be read. Any other is silent."""

import re

from firstword.text.spoken.english.operators import AMOUNT_AFTER, follows_operand, is_operator
from firstword.text.spoken.rules import Found, Rules, Said, any_of, table

RULES = Rules()

NAMES = table(
    """&=and; @=at; %=percent; ÷=divided by; ± +/-=plus or minus; ≈=approximately;
    ≠=is not equal to; ≤=less than or equal to; ≥=greater than or equal to; √=the square root of;
    ∞=infinity; π=pi; °=degrees; §=section; ¶=paragraph; ©=copyright; №=number; ♯=sharp; ♭=flat;
    ∑=the sum of; ∫=the integral of; ∈=in; ∪=union; ∩=intersect;
    €=euros; £=pounds; ⌘=command"""
)
NAMES |= {"<=": NAMES["≤"], ">=": NAMES["≥"], "!=": NAMES["≠"]}
_RANGED_OVER = re.compile(r"(?i)\b(?:for|all|with|any) \w ?$")
_QUANTITY = re.compile(r"(?:^ ?|[,.:\n] )[A-Z][a-z]+ $|[=≈][^,;]+[^,; ] ?$")
_VERB = re.compile(r"\b(?:is|are|was|be|of|or|to|and) $")


def _compares(found: Found, name: str) -> str:
    """After its subject a sign is a verb, which it is not in "scores > 90" or "for x > 0"."""
    return f"is {name}" if follows_operand(found) and not found.follows(_RANGED_OVER) else name


RULES.add("[≤≥]|[<>]=")(lambda found: _compares(found, NAMES[found[0]]))


@RULES.add("≈")
def _approximately(found: Found) -> Said:
    is_verb = follows_operand(found) or (found.follows(_QUANTITY) and not found.follows(_VERB))
    return "approximately equals" if is_verb else None


RULES.add(any_of(NAMES))(lambda found: NAMES[found[0]])

_WORD_BEFORE = re.compile(r"[\w%)°] ?$")
_WORD_AFTER = re.compile(r" ?[-−\w$€£(√.]")
_MENU = re.compile(r"\b[A-Z][\w-]+(?: [a-z]+)? $")
_MENU_AFTER = re.compile(r" [A-Z][A-Za-z]")
_WORD_SPACE = re.compile(r"\w $")
_SPACED_VALUE = re.compile(r" -?\w")


@RULES.add(r"(?<![-=<>])[<>](?![-=<>])")
def _comparison(found: Found) -> Said:
    if found.follows(_MENU) and found.precedes(_MENU_AFTER):
        return "then" if found[0] == ">" else "less than"
    if (
        found.precedes(AMOUNT_AFTER)
        or is_operator(found)
        or (found.follows(_WORD_SPACE) and found.precedes(_SPACED_VALUE))
    ):
        return _compares(found, "less than" if found[0] == "<" else "greater than")
    return None


_EQUATION = re.compile(r"[=<>≤≥][^,;]{1,24}$")
_NEXT_EQUATION = re.compile(r"[^,;→]{1,24}?[=<>≤≥]")
_MENU_CUE = re.compile(r"(?i)settings|file|menu|tap|click|open|go to|select|→|->")


@RULES.add(r"→|->|=>|⇒")
def _arrow(found: Found) -> Said:
    if found.follows(_MENU) and found.precedes(_MENU_AFTER) and found.follows(_MENU_CUE):
        return "then"
    if found.follows(_EQUATION) and found.precedes(_NEXT_EQUATION):
        return "gives"
    return "to" if found.follows(_WORD_BEFORE) and found.precedes(_WORD_AFTER) else None


@RULES.add(r"(?<!=)={1,3}(?![=>])")
def _equals(found: Found) -> Said:
    return (
        "equals"
        if found[0] == "=" or (found.follows(_WORD_BEFORE) and found.precedes(_WORD_AFTER))
        else None
    )


RULES.say(r"(?<=\w)\+\+", "plus plus")
RULES.say(r"(?<!\+)\+(?!\+)", "plus")
RULES.say(r"(?<=\b[A-G])#", "sharp")
_NUMBER_SAID = re.compile(r"(?i)\b(?:numbers?|no\.|id|code)(?: is| was|:)?\s*$")
RULES.add(r"(?<![#*])#(?= ?\d|[A-Z]{1,4}-?\d|: ?\w)")(
    lambda found: "" if found.follows(_NUMBER_SAID) else "number"
)
RULES.say(r"(?<![\w#])#(?=[A-Za-z])", "hashtag")
RULES.say(r"(?:(?<=ress )|(?<=the )|(?<=by )|(?<=then )|(?<=[\d*]))#(?![A-Za-z#])", "pound")
RULES.say(
    r"(?:(?<=ress )|(?<=the )|(?<=ial )|(?<=\bA)|(?<= \d))\*(?=[ \d.,#])|(?<!\S)\*(?=#?\d)", "star"
)
RULES.say(r"(?<!\S)\$(?=[ .,]|$)", "dollar")
RULES.say(r"(?:(?<=\d)|(?<=\b[nk]))!(?= ?[=/×*)]|\d+!| (?:is|to|means|equals|ways)\b)", "factorial")
# "item(s)" has no pause in it.
RULES.add(r"([A-Za-z]{2,32})\((e?s)\)")(lambda found: found[1] + found[2])
