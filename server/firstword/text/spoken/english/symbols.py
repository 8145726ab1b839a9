"""Symbols that are meant to be read. Any other is silent."""

import re

from firstword.text.spoken.english.operators import AMOUNT_AFTER, is_operator
from firstword.text.spoken.rules import Found, Rules, Said, any_of, table

RULES = Rules()

NAMES = table(
    """&=and; @=at; %=percent; ÷=divided by; ± +/-=plus or minus; ≈=approximately;
    ≠=is not equal to; ≤=less than or equal to; ≥=greater than or equal to; √=the square root of;
    ∞=infinity; π=pi; °=degrees; §=section; ¶=paragraph; ©=copyright; №=number; ♯=sharp; ♭=flat;
    ∑=the sum of; ∫=the integral of; ∈=in; €=euros; £=pounds; ⌘=command"""
)
NAMES |= {"<=": NAMES["≤"], ">=": NAMES["≥"], "!=": NAMES["≠"]}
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
        return "less than" if found[0] == "<" else "greater than"
    return None


_MENU_CUE = re.compile(r"(?i)settings|file|menu|tap|click|open|go to|select|→|->")


@RULES.add(r"→|->|=>|⇒")
def _arrow(found: Found) -> Said:
    if found.follows(_MENU) and found.precedes(_MENU_AFTER) and found.follows(_MENU_CUE):
        return "then"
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
RULES.say(r"(?<![#*])(?<!umber )(?<!o\. )#(?= ?\d|[A-Z]{1,4}-?\d)", "number")
RULES.say(r"(?<![\w#])#(?=[A-Za-z])", "hashtag")
RULES.say(r"(?:(?<=ress )|(?<=the )|(?<=by )|(?<=then )|(?<=[\d*]))#(?![A-Za-z#])", "pound")
RULES.say(
    r"(?:(?<=ress )|(?<=the )|(?<=ial )|(?<=\bA)|(?<= \d))\*(?=[ \d.,#])|(?<!\S)\*(?=#?\d)", "star"
)
RULES.say(r"(?<!\S)\$(?=[ .,]|$)", "dollar")
RULES.say(r"(?:(?<=\d)|(?<=\b[nk]))!(?= ?[=/×*)])", "factorial")
# "item(s)" has no pause in it.
RULES.add(r"([A-Za-z]{2,32})\((e?s)\)")(lambda found: found[1] + found[2])
