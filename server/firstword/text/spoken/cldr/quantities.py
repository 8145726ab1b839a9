"""Money, measures, ranges, fractions and plain numbers."""

import re
from decimal import Decimal

from firstword.text.spoken.characters import HAN
from firstword.text.spoken.cldr.grammar import Grammar, Number
from firstword.text.spoken.rules import Found, Rules, Said, any_of

# Thousands may be marked by a space, an apostrophe or either mark, and in the Indian way.
NUMBER = (
    r"(?:[1-9]\d{0,2}(?:(?:[ ']\d{3})+(?:[.,]\d++)?|(?:\.\d{3})+(?:,\d++)?|"
    r"(?:,\d\d){0,3}(?:,\d{3})+(?:\.\d++)?)(?!\d)|\d++(?:[.,]\d++)?+)"
)
LETTER = r"[^\W\d_]"
_UNSPACED = rf"[\u0e00-\u0e7f{HAN}]"
_DASH = r"(?:[-–~]| [-–~] )"
_NOUN = re.compile(rf"(?:{_DASH}\d+)? ({LETTER}+)")
_AMOUNT_BEFORE = re.compile(rf"\d ?(?:[%€$£°]|°?{LETTER}{{1,3}})? ?$")
_NUMBER_BEFORE = re.compile(r"[\d)] ?$")
_RATED = re.compile(r"(?i)not[aeé]|wert|valora|valuta|avalia|ocen|оцен|рейтинг|score|cijfer|voto")
_STARS = re.compile(r"(?i) (?:ster|étoi|estre|stell|gwiaz|зв[её]зд|p[ou]n[kt]|point|балл)")
_SUM_AFTER = re.compile(r"[-+*/×÷\d .,()]{1,30}=")
_SUM_BEFORE = re.compile(r"[=+*×÷][- \d.,()]{1,16}$")


def noun_after(found: Found) -> str:
    noun = found.precedes(_NOUN)
    return noun[1] if noun else ""


def _is_rating(found: Found) -> bool:
    return bool(found.follows(_RATED) or found.precedes(_STARS))


def quantities(grammar: Grammar) -> Rules:
    rules, names, parse = Rules(), grammar.names, grammar.parse
    symbols = grammar.cldr.units | grammar.cldr.currencies | grammar.SYMBOLS
    currency = any_of(symbol for symbol, unit in symbols.items() if unit.isupper())
    # A Korean particle or a Thai word may touch a unit. Its dot is its own inside a sentence.
    unit = (
        rf"(?!{grammar.NO_UNIT}|[A-Z]\d)(?P<unit>{any_of(symbols)}|° [CF])"
        rf"(?:(?<!{LETTER})|(?![^\W\d가-힣\u0e00-\u0e7f{HAN}]|['-][a-zа-я]))"
        r"(?!(?<=[\u0900-\u0e7f])[\u0900-\u0e7f])"
        rf"(?:/(?P<per>{any_of(symbols)}(?!{LETTER})|{LETTER}+))?"
        rf"(?:(?<={LETTER})\.(?= [a-zа-я\d(]|,))?"
    )

    def unit_of(found: Found) -> str:
        return symbols.get(found["unit"]) or symbols.get(found["unit"].replace(" ", ""), "")

    def with_rate(found: Found, said: str) -> str:
        per = "s" if "bps" in found[0] else found["per"]
        if per in symbols:
            per = grammar.unit(symbols[per], Decimal(1)).replace("{}", "").strip()
        return f"{said} {grammar.per(per)}" if per else said

    def amount(found: Found, number: Number, unit: str) -> str:
        return (grammar.money if unit.isupper() else grammar.measure)(found, number, unit)

    def scaled(found: Found, number: Number, scale: str, unit: str) -> str:
        if scale.rstrip(".") in grammar.UNITS:
            said = grammar.measure(found, number, scale.rstrip("."))
        else:
            said = f"{grammar.number(found, number, scale)} {scale}"
        return grammar.of(said, grammar.unit(unit, Decimal(1000))) if unit else said

    def in_sum(found: Found) -> bool:
        return bool(found.follows(_SUM_BEFORE) or found.precedes(_SUM_AFTER))

    @rules.add(rf"(?:(?<![\w%°)+.-])|(?<={_UNSPACED})|(?<=\.\.))[-−–](?=(?:{currency}|%)?\d)")
    def negative(found: Found) -> Said:
        return None if found[0] == "–" and found.follows(_NUMBER_BEFORE) else names["negative"]

    @rules.add(rf"[-−–~](?= ?[-−+]?(?:{currency} ?)?[\d(])|(?:\.\.\.?|…)(?=[-−+]?\d)")
    def dash(found: Found) -> Said:
        if not found.follows(_AMOUNT_BEFORE):
            return names.get("≈") if found[0] == "~" else None
        if found[0] == "−" or (found[0] in "-–" and in_sum(found)):
            return names["minus"]
        return names.get("to")

    @rules.add(
        rf"({currency}|%) ?({NUMBER})(?: ({grammar.SCALES})(?!{LETTER}))?"
        rf"(?: ({currency})(?!{LETTER}| ?\d))?(?:/(?P<per>{LETTER}+))?"
    )
    def symbol_first(found: Found) -> Said:
        if found[3]:
            return scaled(found, parse(found[2]), found[3], symbols[found[4] or found[1]])
        return with_rate(found, amount(found, parse(found[2]), symbols[found[4] or found[1]]))

    @rules.add(rf"({NUMBER}) ?({grammar.SCALES})(?!{LETTER})(?: ?(?:de |di )?{unit})?")
    def with_scale(found: Found) -> Said:
        return with_rate(found, scaled(found, parse(found[1]), found[2], unit_of(found)))

    @rules.add(rf"({NUMBER}){_DASH}({NUMBER})(?![-:/]\d|h\d)(?: ?{unit})?")
    def span(found: Found) -> Said:
        low, high = parse(found[1]), parse(found[2])
        if in_sum(found):
            return None
        if low.value >= high.value and not found["unit"]:  # A score.
            return f"{grammar.bare(low)} {names.get('ratio', '')} {grammar.bare(high)}"
        said = grammar.span(found, low, high, unit_of(found), noun_after(found))
        return with_rate(found, said)

    @rules.add(rf"(?:(\d{{1,3}}) +)?([1-9])/(\d\d?)(?![/\d]|[.,]\d)(?: ?{unit})?")
    def fraction(found: Found) -> Said:
        whole, top, bottom = int(found[1] or 0), int(found[2]), int(found[3])
        if (
            not (whole or found["unit"])
            and bottom in (5, 10, 20)
            and "over" in names
            and _is_rating(found)
        ):
            return None
        value = Decimal("1.5") if whole else grammar.AFTER_FRACTION
        name = grammar.unit(unit_of(found), value).replace("{}", "") if found["unit"] else ""
        noun = name.strip() or noun_after(found)
        said = grammar.fraction(found, whole, top, bottom, noun) if top < bottom else None
        if said is None and (
            decimals := {(1, 2): "5", (1, 4): "25", (3, 4): "75"}.get((top, bottom))
        ):
            number = Number(str(whole), decimals)
            return amount(found, number, unit_of(found)) if name else grammar.bare(number)
        link = names.get("of", "") if name and not whole and bottom > 2 else ""
        return said and f"{said} {link} {name}"

    @rules.add(rf"({NUMBER})(?:,[-–]+)?(?P<gap> ?){unit}")
    def measure(found: Found) -> Said:
        symbol = found["unit"]
        if symbol in ("A", "K", "t") and not found["gap"] and len(found[1]) < 3:
            return None  # A seat or a screen.
        return with_rate(found, amount(found, parse(found[1]), unit_of(found)))

    @rules.add(rf"(?:°[CF]|[kc]?m[²³]|km/h|kWh|[€£₽%])(?!{LETTER})")
    def bare_unit(found: Found) -> Said:
        return grammar.unit(symbols[found[0]], Decimal(5)).replace("{}", "")

    @rules.add(rf"({NUMBER}) ?([:/]) ?(?=\d)")
    def ratio(found: Found) -> Said:
        role = "÷" if in_sum(found) else "ratio" if found[2] == ":" else "over"
        if found[0].endswith(": ") or role not in names:
            return None
        return f"{grammar.bare(parse(found[1]))} {names[role]}"

    range_end = re.compile(rf" {re.escape(names.get('to', '-'))} \d+ ?({LETTER}+)")

    @rules.add(NUMBER)
    def number(found: Found) -> Said:
        if end := found.precedes(range_end):  # The 1 of "1 à 2 h" agrees with the hours.
            noun = grammar.unit(symbols[end[1]], Decimal(1)) if end[1] in symbols else end[1]
            if grammar.gender(noun := noun.replace("{}", "").strip()) == "feminine":
                return grammar.number(found, parse(found[0]), noun)
        return grammar.number(found, parse(found[0]), noun_after(found))

    return rules
