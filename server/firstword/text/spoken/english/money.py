"""Amounts of money."""

import re

from firstword.text.spoken.english.nouns import is_adjective, named
from firstword.text.spoken.english.numbers import cardinal
from firstword.text.spoken.numerals import NUMBER
from firstword.text.spoken.rules import Found, Rules, Said, any_of, table
from firstword.text.spoken.units import currency_names

RULES = Rules()

_CURRENCIES, _HUNDREDTHS = currency_names("en"), currency_names("hundredth")
_CURRENCY = any_of(_CURRENCIES)
SCALES = table("k K=thousand; m M mn MM mil=million; b B bn Bn=billion; T tn=trillion")
_SCALE = rf"(?:{any_of(SCALES)}| (?:[MB]|bn|(?i:thousand|[mb]illion|trillion|lakh|crore)))\b"


def _scale(written: str) -> str:
    return SCALES.get(written.strip(), written.strip().lower())


def _money(found: Found, currency: str, amount: str, scale: str) -> list[str]:
    name, hundredth, adjective = _CURRENCIES[currency], _HUNDREDTHS[currency], is_adjective(found)
    whole, _, cents = amount.partition(".")
    if scale:
        return [cardinal(amount), f"{_scale(scale)} {named(name, adjective)}"]
    if cents.strip("0") and (len(cents) > 2 or not hundredth):
        return [cardinal(amount), named(name, adjective)]
    said = [cardinal(whole or "0"), named(name, adjective or whole == "1")]
    if not cents.strip("0"):
        return said
    count = int(cents.ljust(2, "0"))
    change = f"{cardinal(count)} {named(hundredth, adjective or count == 1)}"
    return [said[0], f"{said[1]} and {change}"] if whole.strip("0") else [change]


_BETWEEN = re.compile(r"\b[Bb]etween $")


@RULES.add(
    rf"({_CURRENCY})({NUMBER})({_SCALE})?(?:[-–]|( ?[-–] ?|"
    rf" to )(?=\1))\1?({NUMBER})({_SCALE})?(?![%/]\d|\w)"
)
def _money_range(found: Found) -> Said:
    if found[4] and not (found[6] and not found[3]):
        return None  # Each side can be read alone, in smaller words.
    low = [cardinal(found[2]), _scale(found[3])]
    if "." in found[2] and not found[3] + found[6]:
        low = _money(found, found[1], found[2], "")
    joint = "and" if found.follows(_BETWEEN) else "to"
    return " ".join([*low, joint, *_money(found, found[1], found[5], found[6])])


@RULES.add(
    rf"({_CURRENCY}) ?({NUMBER})({_SCALE})?(?: ([A-Z]{{3}})\b(?<=USD|CAD|AUD|NZD|SGD|HKD|MXN|"
    rf"EUR|GBP)| dollars\b)?"
)
def _currency_first(found: Found) -> Said:
    return _money(found, found[4] or found[1], found[2], found[3])


@RULES.add(rf"({NUMBER})({_SCALE})? ?({_CURRENCY})(?!\w| ?\d)")
def _currency_last(found: Found) -> Said:
    return _money(found, found[3], found[1], found[2])
