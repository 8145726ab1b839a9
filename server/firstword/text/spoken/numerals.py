"""How numbers are written, and their names from Unicode's CLDR rules."""

import functools
import re
from decimal import Decimal

from unicode_rbnf import FormatPurpose, RbnfEngine

MAX_DIGITS = 15  # A longer number is read digit by digit.

# With thousands marked in the Western or the Indian way, or not at all.
_WHOLE = r"(?:[1-9]\d{0,2}(?:,\d{3})+(?!\d)|[1-9]\d?(?:,\d\d){1,3},\d{3}(?!\d)|\d++)"
NUMBER = rf"(?:{_WHOLE}(?:\.\d++)?+|(?<![\w.])\.\d++)"
ROMAN = r"(?=[IVXLCDM])M{0,3}(?:CM|CD|D?C{0,3})(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})"
SUPERSCRIPTS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")

_ROMAN_VALUES = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100, "D": 500, "M": 1000}
_engine = functools.cache(RbnfEngine.for_language)


def spell_out(value: int | Decimal, language: str, ruleset: str = "cardinal") -> str:
    if isinstance(value, Decimal):  # Only some rulesets have decimals, so the engine chooses.
        words = _engine(language).format_number(value).text
    else:
        words = "".join(_engine(language).iter_format_number(value, f"spellout-{ruleset}"))
    return words.replace("\xad", "").replace("\u200b", "")  # Places to break a line.


def any_ordinal(value: int, language: str) -> str:
    """For a language whose rulesets we do not know by name."""
    return _engine(language).format_number(value, FormatPurpose.ORDINAL).text


def is_digit_string(whole: str) -> bool:
    """Whether it can only be read digit by digit."""
    return len(whole) > MAX_DIGITS or (len(whole) > 1 and whole[0] == "0")


def digits_of(text: str) -> str:
    return re.sub(r"\D", "", text)


def roman_value(numeral: str) -> int:
    values = [_ROMAN_VALUES[letter] for letter in numeral]
    return sum(-a if a < b else a for a, b in zip(values, [*values[1:], 0], strict=True))


def in_threes(code: str) -> list[str]:
    """The groups in which a long code is said. None is a single character."""
    return re.findall(r".{3}(?=..)|.+", code) if len(code) > 5 else [code]
