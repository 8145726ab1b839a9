"""The ways to say a number, or a string of letters, in English."""

import re

from firstword.text.spoken.numerals import digits_of, is_digit_string, spell_out

COMMONWEALTH = {"GB", "UK", "IE", "AU", "NZ", "ZA", "IN"}
# Among digits, a bare "oh" is taken for a zero.
AMONG_DIGITS = dict.fromkeys("Oo", "the letter O")


def cardinal(written: str | int) -> str:
    """Says "1,234.5" as "one thousand two hundred thirty-four point five"."""
    whole, _, decimals = str(written).replace(",", "").partition(".")
    said = digits(whole) if not whole or is_digit_string(whole) else spell_out(int(whole), "en")
    return f"{said} point {digits(decimals)}".strip() if decimals else said


def ordinal(written: str | int) -> str:
    whole = digits_of(str(written)).lstrip("0") or "0"
    return digits(whole) if is_digit_string(whole) else spell_out(int(whole), "en", "ordinal")


def digits(written: str) -> str:
    return " ".join(spell_out(int(digit), "en") for digit in digits_of(written))


def pair(written: str) -> str:
    """The minutes of a time or the end of a year: "05" is "oh five"."""
    return f"oh {cardinal(written[1])}" if written[0] == "0" else cardinal(written)


def year(written: str) -> str:
    if len(written) == 2:
        return pair(written)
    return spell_out(int(written), "en", "numbering-year").replace("oh-", "oh ")


def in_pairs(written: str) -> str:
    """As rooms and houses are numbered: "305" is "three oh five"."""
    if written[0] == "0" or not 3 <= len(written) <= 4 or written.endswith("000"):
        return label(written)
    return f"{cardinal(written[:-2])} {'hundred' if written[-2:] == '00' else pair(written[-2:])}"


def label(written: str) -> str:
    """A number that names something: short or round ones are said whole."""
    if re.fullmatch(r"\d\d?|[1-9]0{2,3}", written):
        return cardinal(written)
    return year(written) if re.fullmatch(r"(19|20)\d\d", written) else digits(written)


def fraction(numerator: str, denominator: str, *, mixed: bool = False) -> str:
    name = {"2": "half", "4": "quarter"}.get(denominator) or ordinal(denominator)
    name = name.removeprefix("one ")
    if numerator != "1":
        return f"{cardinal(numerator)} {'halves' if name == 'half' else name + 's'}"
    return f"{'one' if not mixed else 'an' if name[0] == 'e' else 'a'} {name}"


def plural(said: str) -> str:
    """Turns "ninety" into "nineties"."""
    return said[:-1] + "ies" if said[-1] == "y" else said + ("es" if said[-1] == "x" else "s")


def spell(letters: str) -> str:
    """Letter by letter. The hyphen keeps espeak-ng from reading an A as the article."""
    return " ".join(letter.upper() for letter in letters if letter.isalpha()).replace("A", "A-")


def spell_code(characters: str) -> str:
    return " ".join(digits(c) if c.isdigit() else spell(c) for c in characters)
