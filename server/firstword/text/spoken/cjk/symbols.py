"""Dashes, operators and other signs."""

import re

from firstword.text.spoken.answers import answer_rules
from firstword.text.spoken.characters import HAN, KANA
from firstword.text.spoken.cjk.habits import Habits
from firstword.text.spoken.numerals import NUMBER, SUPERSCRIPTS, digits_of
from firstword.text.spoken.rules import Found, Rules, Said

_SPACE = re.compile(" $")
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
