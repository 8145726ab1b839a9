"""Dates, codes, money, measures and scores."""

import re

from firstword.text.spoken.addresses import address_rules
from firstword.text.spoken.cjk.habits import DASH, END, Habits
from firstword.text.spoken.numerals import NUMBER, SUPERSCRIPTS, digits_of, roman_value
from firstword.text.spoken.rules import Found, Rules, Said, any_of
from firstword.text.spoken.units import currency_names, unit_names

_DATED = re.compile(r"[期于至到从自间日][是为:は ]?$|[-~]$")


def dates_and_codes(language: Habits) -> Rules:
    """These come before a language's own rules."""
    names, cardinal = language.names, language.cardinal
    marks = {mark: names[f"address{mark}"] for mark in "./-_:@+"}
    rules = address_rules(marks, language.label, lambda text: " ".join(text.upper()))

    def year(written: str) -> str:
        by_digit = language.code == "zh"
        return language.digits(written).replace("幺", "一") if by_digit else cardinal(written)

    def in_groups(found: Found) -> Said:
        said = names["pause"].join(map(language.digits, re.findall(r"\d+", found[0])))
        return names["address+"] + said if found[0][0] == "+" else said

    @rules.add(
        rf"([12]\d{{3}})([-/.])(1[0-2]|0?[1-9])\2(3[01]|[12]\d|0?[1-9])(?:T(?=\d\d:)|{END}日?)"
    )
    def date(found: Found) -> Said:
        month, day = (cardinal(found[n].lstrip("0")) for n in (3, 4))
        return f"{year(found[1])}年{month}月{day}日"

    @rules.add(rf"((?:19|20)\d\d)(?:[-/.](0[1-9]|1[0-2])|/([1-9])){END}(?![-年赛学])月?")
    def month(found: Found) -> Said:
        if "." in found[0] and (found.precedes(language.counter) or not found.follows(_DATED)):
            return None
        return f"{year(found[1])}年{cardinal((found[2] or found[3]).lstrip('0'))}月"

    rules.say(r"(?<=\d:\d\d:\d\d)(?:\.\d+)?(?:Z|[-+]\d\d:\d\d)|(?<=\d:\d\d:\d\d)\.\d+", "")
    rules.add(rf"\+\d{{1,3}}(?:[- ]?\d){{7,12}}+{END}")(in_groups)
    rules.add(rf"(?:\(0\d{{1,4}}\) ?|0\d{{1,4}}[- ])\d{{2,8}}(?:[- ]\d{{3,4}})?{END}")(in_groups)
    rules.add(rf"\d{{3,6}}(?:-\d{{2,8}}){{2,5}}{END}|\d{{3,4}}(?: \d{{4}}){{2,4}}{END}")(in_groups)

    @rules.add(rf"\d{{1,8}}(?:-\d{{1,8}}){{2,5}}{END}")
    def grouped_code(found: Found) -> Said:
        return in_groups(found) if found.follows(language.code_cue) else None

    @rules.add(rf"\d{{3,}}+(?:-\d{{3,}}+)?{END}(?![A-Za-z°])")
    def code(found: Found) -> Said:
        long = len(found[0]) >= 9 and found[0].isdigit() and not found[0].endswith("0000")
        if (long or found.follows(language.code_cue)) and not found.precedes(language.counter):
            return in_groups(found)
        return None

    @rules.add(r"[vV]?(\d++(?:\.\d++){2,}+)|[vV](\d++(?:\.\d++)?)")
    def version(found: Found) -> Said:
        parts = (found[1] or found[2]).split(".")
        said = "点".join(map(language.digits if len(parts) == 4 else cardinal, parts))
        return said if found[0][0].isdigit() else f"V{said}"

    return rules


_SPACE = re.compile(" $")


def quantities(language: Habits) -> Rules:
    rules, names, cardinal, count = Rules(), language.names, language.cardinal, language.count
    currencies, units = currency_names(language.code), unit_names(language.code)
    currency, unit = any_of(currencies), any_of(units.keys() - {"in", "d", "um"})
    amount = rf"{NUMBER}(?:[万亿億萬千百兆]{{1,2}})?"
    named = re.compile(r" ?(?:[美日欧港]?元|円|ドル|块|人民币)")
    model = re.compile(r"[A-Za-z]-?$|(?:座位|座席|席)\D{0,3}$")

    def say(written: str) -> str:
        number = written.rstrip("万亿億萬千百兆")
        return count(number) + written[len(number) :]

    def span(low: str, high: str) -> str:
        return f"{say(low)}{names['to']}{say(high)}" if high else say(low)

    @rules.add(rf"({currency}) ?({amount})(?:{DASH}\1?({amount}))?([kKMB](?![A-Za-z]))?")
    def money(found: Found) -> Said:
        low, high = (re.sub(r"\.00?$|(?<=\.\d)0$", "", written) for written in (found[2], found[3]))
        scale = names[found[4].upper()] if found[4] else ""
        return span(low, high) + scale + ("" if found.precedes(named) else currencies[found[1]])

    @rules.add(rf"({amount}) ?({currency})(?![A-Za-z\d])")
    def money_last(found: Found) -> Said:
        return say(found[1]) + currencies[found[2]]

    def unit_name(symbol: str, power: str) -> str:
        return {"": "", "2": "平方", "3": "立方"}[power.translate(SUPERSCRIPTS)] + units[symbol]

    @rules.add(
        rf"(?P<sign>(?<![A-Za-z\d%°])[-−])?(?P<low>{amount})(?:{DASH}(?P<high>{amount}))? ?"
        rf"(?P<unit>{unit})(?P<power>(?<=m)[23²³])?(?:/(?P<per>{unit})(?P<per_power>[23²³])?)?"
        r"(?!(?<=[A-Za-z])[A-Za-z\d])"
    )
    def measure(found: Found) -> Said:
        symbol = found["unit"]
        if len(symbol) == 1 and symbol.isalpha() and found.follows(model):
            return None
        name = unit_name(symbol, found["power"])
        per = unit_name(found["per"], found["per_power"]) if found["per"] else ""
        return language.measure(found, span(found["low"], found["high"]), name, per)

    @rules.add(rf"(?:(\d{{1,3}}) )?({NUMBER})/({NUMBER})(?![/\d])")
    def fraction(found: Found) -> Said:
        whole, top, bottom = found[1], found[2], found[3]
        if "." in top and bottom in ("5", "10"):
            return names["rating"].format(score=cardinal(top), best=cardinal(bottom))
        if (
            len(top) > 3
            or "." in top
            or len(bottom) > 4
            or int(digits_of(top)) > int(digits_of(bottom))
        ):
            return None
        said = f"{cardinal(bottom)}{names['fraction']}{cardinal(top)}"
        return f"{cardinal(whole)}{names['mixed']}{said}" if whole else said

    @rules.add(rf"({NUMBER})(?: ?: ?|[-–])({NUMBER})(?::({NUMBER}))?")
    def score(found: Found) -> Said:
        if ":" not in found[0] and (
            not language.is_score(found) or found.precedes(language.counter)
        ):
            return None
        if ": " in found[0] and " :" not in found[0] and not language.is_score(found):
            return None  # "步骤1: 5分钟"
        return names["ratio"].join(cardinal(part) for part in found.match.groups() if part)

    @rules.add(r"(?:(?<=[A-Za-z])(?<!\d[xX])|(?<=[A-Z]-)|(?<=[A-Za-z] ))\d{3,}+(?![.,]\d)")
    def model_number(found: Found) -> Said:
        counts = found.precedes(language.counter) and found.follows(_SPACE)
        return None if counts else language.label(found[0])

    @rules.add(r"(?<![A-Za-z])(?:II|III|IV|VII?|VIII|IX|XII?)(?![A-Za-z])|(?<=第)[IVX](?![A-Z])")
    def roman(found: Found) -> Said:
        return cardinal(str(roman_value(found[0])))

    return rules
