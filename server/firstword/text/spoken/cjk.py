"""What Mandarin and Japanese read alike, and the English that both may have inside them."""

import datetime
import functools
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from firstword.text.spoken import english
from firstword.text.spoken.addresses import address_rules
from firstword.text.spoken.answers import answer_rules
from firstword.text.spoken.characters import HAN, KANA
from firstword.text.spoken.language import Language
from firstword.text.spoken.numerals import NUMBER, SUPERSCRIPTS, digits_of, roman_value
from firstword.text.spoken.rules import CONTEXT, Found, Reading, Rules, Said, any_of
from firstword.text.spoken.source import Source
from firstword.text.spoken.units import currency_names, unit_names

END = r"(?![\d%]|[.,:/]\d)"
DASH = r" ?(?:[-–~]|—(?!—)) ?"


@dataclass(frozen=True)
class Habits:
    code: str
    cardinal: Callable[[str], str]
    digits: Callable[[str], str]
    count: Callable[[str], str]  # A number before a unit.
    # The reading of an amount, or of a range of amounts, in a unit and perhaps per another.
    measure: Callable[[Found, str, str, str], str]
    names: dict[str, str]  # Of symbols, and of the roles that a symbol can have.
    code_cue: re.Pattern[str]  # Before a number that is read digit by digit.
    counter: re.Pattern[str]  # After a number that counts.
    score_cue: re.Pattern[str]  # Near a score or a ratio.

    def is_score(self, found: Found) -> bool:
        start, end = found.match.span()
        return bool(self.score_cue.search(found.match.string, max(0, start - 12), end + 8))

    def label(self, written: str) -> str:
        """A number that names something: short or round ones are said whole."""
        whole = re.fullmatch(r"\d\d?|[1-9]0{2,3}", written)
        return self.cardinal(written) if whole else self.digits(written)


_DATED = re.compile(r"[期于至到从自间日][是为:は ]?$|[-~]$")


def dates_and_codes(language: Habits) -> Rules:
    """These come before a language's own rules."""
    names, cardinal = language.names, language.cardinal
    marks = {mark: names[f"address{mark}"] for mark in "./-_:@+"}
    rules = address_rules(marks, language.label, lambda text: " ".join(text.upper()))

    def in_groups(found: Found) -> Said:
        said = names["pause"].join(map(language.digits, re.findall(r"\d+", found[0])))
        return names["address+"] + said if found[0][0] == "+" else said

    @rules.add(
        rf"([12]\d{{3}})([-/.])(1[0-2]|0?[1-9])\2(3[01]|[12]\d|0?[1-9])(?:T(?=\d\d:)|{END}日?)"
    )
    def date(found: Found) -> Said:
        year = (
            language.digits(found[1]).replace("幺", "一")
            if language.code == "zh"
            else cardinal(found[1])
        )
        return f"{year}年{cardinal(found[3].lstrip('0'))}月{cardinal(found[4].lstrip('0'))}日"

    @rules.add(rf"((?:19|20)\d\d)(?:[-/.](0[1-9]|1[0-2])|/([1-9])){END}(?![-年赛学])月?")
    def month(found: Found) -> Said:
        if "." in found[0] and (found.precedes(language.counter) or not found.follows(_DATED)):
            return None
        year = (
            language.digits(found[1]).replace("幺", "一")
            if language.code == "zh"
            else cardinal(found[1])
        )
        return f"{year}年{cardinal((found[2] or found[3]).lstrip('0'))}月"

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


_OPERAND_BEFORE = re.compile(r"(?:[\d)²³%]|(?<![A-Za-z])[A-Za-z]) ?$")
_OPERAND_AFTER = re.compile(r" ?(?:-?[\d(√π]|[A-Za-z](?![A-Za-z]))")
_EQUATION = re.compile(r"[-+*/×÷^\d ().a-z²³]{1,30}(?:=|等于)")
_IN_EQUATION = re.compile(r"[=+*×÷][ \d().a-z²]{1,8}$")
_AMOUNT_BEFORE = re.compile(
    rf"(?:\d ?(?:[%°]|°?[A-Za-z]{{1,3}}|[{HAN}{KANA}]{{1,3}})?|(?:周|星期)[一二三四五六日]|"
    rf"曜日?|[月火水木金土])"
    r"(?:\(.\))? ?$"
)
_AMOUNT_AFTER = re.compile(
    r" ?(?:[-−$¥€£]?\d|周|星期|[上下中]午|[晚早]上|凌晨|次日|翌|午[前後]|[月火水木金土日](?:曜|"
    r"[^\w]|の|は|$))"
)
_NAME_BEFORE = re.compile(r"(?:[A-Za-z]|\d[A-Z])$")
_DIGIT_AFTER = re.compile(r" ?[$¥€£]?\d")
_PER_AFTER = re.compile(rf"[{HAN}{KANA}]|(?:kg|km|g|m|h|L)(?![A-Za-z])")
_PER_BEFORE = re.compile(rf"\d ?(?:[A-Za-z]{{1,3}}|[{HAN}{KANA}]{{1,6}})?$")
_RELATION = re.compile(r"[=<>≤≥(] ?$")
_VARIABLE = re.compile(r"(?<![A-Za-z])[a-z][²³]? ?$")
_WORD_EQUATION = re.compile(r"=[^=，。、,;]{0,24}(?:[^\W\d]{2}|[\w)] ) ?$")
_TERM = re.compile(r" ?[\w(]")
# Between nouns a wave dash is a range. After a particle or an interjection it is a tone of voice.
_NOUN_BEFORE = re.compile(
    rf"[{HAN}\u30a1-\u30fa](?<![啊呀哦喔噢啦吧呢吗嘛哟呦哈嘿了的好谢你您我滴哒咯喽嗯嗨安迎见油心乐])"
    r"ー? ?$"
)
_NOUN_AFTER = re.compile(rf" ?(?![我你您他她这那请有快祝希])[{HAN}\u30a1-\u30fa]")
_SIGNED = re.compile(r"[$¥€£]?\d")
_SIGN_CUE = re.compile(r"[为是到至约温はがで率了]$")


def symbols(language: Habits) -> Rules:
    """These come last, and end with any number that is left."""
    rules, names = Rules(), language.names

    def is_operator(found: Found) -> bool:
        return bool(found.follows(_OPERAND_BEFORE) and found.precedes(_OPERAND_AFTER))

    @rules.add(r"[-−–~]|(?<!—)—(?!—)")
    def dash(found: Found) -> Said:
        is_minus = found[0] in "-−"
        if (
            is_minus
            and is_operator(found)
            and (found.precedes(_EQUATION) or found.follows(_IN_EQUATION))
        ):
            return names["minus"]
        if found.follows(_AMOUNT_BEFORE) and found.precedes(_AMOUNT_AFTER):
            signed = is_minus and found.follows(_SIGN_CUE)
            return names["negative" if signed else "to"]
        if is_minus and found.precedes(_SIGNED) and not found.follows(_NAME_BEFORE):
            return names["negative"]
        if is_minus and found.follows(_RELATION) and found.precedes(_OPERAND_AFTER):
            return names["negative"]
        if is_minus and is_operator(found) and found.follows(_VARIABLE):
            return names["minus"]
        if is_minus and found.follows(_WORD_EQUATION) and found.precedes(_TERM):
            return names["minus"]
        if found[0] == "~" and found.follows(_NOUN_BEFORE) and found.precedes(_NOUN_AFTER):
            return names["to"]
        return (
            names["onwards"] or None if found[0] == "~" and found.follows(_AMOUNT_BEFORE) else None
        )

    @rules.add(r"[*/]|(?<=\d)[xX](?=\d)|(?<=\d )x(?= \d)")
    def operator(found: Found) -> Said:
        if found[0] in "*/" and found.follows(_WORD_EQUATION) and found.precedes(_TERM):
            return names["×" if found[0] == "*" else "÷"]
        if found[0] == "/" and found.follows(_PER_BEFORE) and found.precedes(_PER_AFTER):
            return names["per"]
        if not is_operator(found):
            return None
        if found[0] != "/":
            return names["×"]
        return names["÷"] if found.precedes(_EQUATION) or found.follows(_SPACE) else names["pause"]

    @rules.add(r"\^(-?\d{1,9})|([⁻⁰¹²³⁴-⁹]{1,9})")
    def exponent(found: Found) -> Said:
        power = (found[1] or found[2]).translate(SUPERSCRIPTS)
        if not found.follows(_OPERAND_BEFORE) or not digits_of(power):
            return None
        sign = names["negative"] if "-" in power else ""
        return names.get(f"^{power}") or names["^"].format(
            sign + language.cardinal(digits_of(power))
        )

    @rules.add(r"(?<![-=<>])[<>](?![-=<>])")
    def comparison(found: Found) -> Said:
        return (
            names[found[0]]
            if is_operator(found) or found.precedes(_DIGIT_AFTER)
            else names["pause"]
        )

    rules.add(r"\^([a-z])(?![a-z])")(lambda found: names["^"].format(found[1]))
    rules.say(r"(?<=[A-Za-z])\+\+", "plus plus")
    rules.say(r"(?<=[A-G])#", "sharp")
    rules.say(r"(?<![A-Za-z])(?i:vs)(?![A-Za-z])\.?", names["versus"])
    rules.say(r"No\.(?= ?\d)", names["number"])
    rules.say(r"(?<=[A-Za-z])&(?=[A-Za-z])", names["and"])
    rules.say(r"<=", names["≤"])
    rules.say(r">=", names["≥"])
    rules.add(r"[&@×÷±≈≠≤≥√π∞%]|°[CF]?|(?<![=+])[=+](?![=+>])")(lambda found: names[found[0]])
    rules.add(NUMBER)(lambda found: language.cardinal(found[0]))
    return Rules(answer_rules(names, language.cardinal), rules)


_LATIN_RUN = re.compile(r"[A-Za-z][ -~]*")
_LOWER_CASE_WORD = re.compile(
    r"(?<![^ ])(?:[a-z]{2,}|I|It|The|[A-Z][a-z]*'[a-z]+)(?=[,.!?]?(?: |$))"
)
_UNIT_SYMBOLS = unit_names("en").keys() - {"in"} | {"vs"}


def _read_mixed(rules: Rules, source: Source, start: int, end: int) -> Iterator[Reading]:
    """A number inside an English phrase is English. One beside a mere name ("Python 3") is not."""
    text = source.text
    source.doubt(start)  # Any later word may turn a run of letters into such a phrase.
    for run in _LATIN_RUN.finditer(text, max(0, start - CONTEXT), end):
        phrase = run[0]
        common = [word for word in _LOWER_CASE_WORD.findall(phrase) if word not in _UNIT_SYMBOLS]
        if len(common) < 2 and not (common and len(re.findall("[A-Za-z]{2,}", phrase)) > 2):
            continue
        stop = run.end()
        if text[stop : stop + 1].isalpha():  # A last number counts what follows it: "a test 3次".
            stop = run.start() + len(phrase.rstrip("0123456789 ,%$-~"))
        yield from rules.read(source, start, run.start())
        yield from english.read(Source(text), max(start, run.start()), stop)
        start = max(start, stop)
    yield from rules.read(source, start, end)


def language_of(habits: Habits, rules: Rules, ordinal: str) -> Language:
    def spell(characters: str) -> str:
        if characters.isdigit():
            return habits.digits(characters)
        return " ".join(habits.digits(c) if c.isdigit() else c.upper() for c in characters)

    def write_date(date: datetime.date, fields: str) -> str:
        parts = {"y": f"{date.year}年", "m": f"{date.month}月", "d": f"{date.day}日"}
        return "".join(part for field, part in parts.items() if field in fields)

    return Language(
        functools.partial(_read_mixed, rules),
        lambda written: habits.cardinal(re.sub(r"\.(?=.*\.)", "", written)),
        lambda value: ordinal.format(habits.cardinal(str(value)).replace("两", "二")),
        spell,
        habits.names,
        "ymd",
        write_date,
        comma="，",
        letter_pause="，",
    )
