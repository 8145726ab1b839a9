"""Roman numerals, which look like pronouns, initials and acronyms."""

import re

from firstword.text.spoken.english.numbers import cardinal, ordinal, spell
from firstword.text.spoken.numerals import ROMAN, roman_value
from firstword.text.spoken.rules import Found, Rules, Said, any_of, words

RULES = Rules()

_RULERS = any_of(
    words(
        """Henry Edward George William Charles James Richard Elizabeth Mary Louis Philip Philippe
        Felipe John Paul Pius Leo Benedict Gregory Clement Innocent Urban Alexander Nicholas Peter
        Ivan Catherine Frederick Wilhelm Napoleon Ramesses Ramses Thutmose Amenhotep Cleopatra
        Ptolemy Darius Xerxes Constantine Ferdinand Francis Alfonso Carlos Gustaf Gustav Christian
        Harald Mehmed Suleiman Otto Leopold Albert Robert David Isabella Margrethe Julius Sixtus
        Boniface Rama Abdullah Joseph Justinian Emmanuel Thomas Michael Martin"""
    )
)
_AFTER_RULER = re.compile(
    rf"\b(?:{_RULERS}|(?:King|Queen|Pope|Emperor|Empress|Tsar|Sultan|Pharaoh|Prince) [A-Z]\w+) $"
)
_AFTER_HEIR = re.compile(rf"\b{_RULERS} (?:[A-Z]\.? )?(?:[A-Z]\w+ ){{1,2}}$")
_AFTER_HEADING = re.compile(
    r"(?i)\b(?:chapter|part|act|scene|volume|vol\.|book|section|article|title|war|bowl|phase|stage|"
    r"type|class|level|grade|episode|tier|schedule|division|appendix|table|figure|mark|category|"
    r"unit|round|season|canto|apollo|vatican|fantasy|numeral)s? (?:[IVX]+(?:,| and| to| or|"
    r", and) )*$"
)
_AFTER_TITLE = re.compile(r"\b[A-Z][A-Za-z]+\.? $")
_CENTURY = re.compile(" (?:[Cc]entury|[Dd]ynasty|Olympi)")
_TOLD = re.compile(r"(?i)\b(?:tell|told|ask|asked|sorry|thanks|hi|hey|hello|let|promised) \w+ $")
_PRONOUN = re.compile(
    r"'(?!s)| (?:am|think|have|can|do|don't|know|need|want|love|hope|mean|like|said|will|would|"
    r"really|just|guess|believe|see|feel|read|wrote|mentioned|recommend|suggest|found|thought)\b"
)
_AFTER_NAME = re.compile(r"\b(?!(?:An|The|Your)\b)[A-Z][A-Za-z]+ $")


def _is_pronoun(found: Found) -> bool:
    numbered = found.follows(_AFTER_HEADING) or found.follows(_AFTER_RULER)
    return bool(not numbered or found.follows(_TOLD) or found.precedes(_PRONOUN))


@RULES.add(rf"{ROMAN}(?![\w&]|-[a-z]|\.[A-Z]\.)('s\b)?")
def _roman(found: Found) -> Said:
    numeral = found[0].removesuffix("'s")
    if not numeral or (numeral == "I" and _is_pronoun(found)):
        return None
    value, small = roman_value(numeral), set(numeral) <= set("IVX")
    if small and found.precedes(_CENTURY):
        return ordinal(value)
    if len(numeral) == 1 and not (small and found.follows(_AFTER_TITLE)):
        return None
    if found.follows(_AFTER_HEADING) and numeral not in ("CD", "DC", "MD", "CV", "MIX", "CI"):
        return cardinal(value) + found[1]
    if small and (found.follows(_AFTER_RULER) or (1 < value < 5 and found.follows(_AFTER_HEIR))):
        return f"the {ordinal(value)}{found[1]}"
    if numeral in ("IV", "XX", "XXX") and not found.follows(_AFTER_NAME):
        return spell(numeral) + found[1]
    return cardinal(value) + found[1] if len(numeral) > (1 if small else 4) else None


RULES.say(r"WW(?:II|2)\b", "World War Two")
RULES.say(r"WW[I1]\b", "World War One")
