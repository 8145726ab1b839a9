"""Any language but English, Mandarin and Japanese, from Unicode's CLDR and a few habits."""

import re

from firstword.text.spoken import as_written, habits
from firstword.text.spoken.addresses import address_rules
from firstword.text.spoken.answers import answer_rules
from firstword.text.spoken.cldr.dates import dates
from firstword.text.spoken.cldr.grammar import Grammar, Number
from firstword.text.spoken.cldr.quantities import LETTER, quantities
from firstword.text.spoken.language import CODE_RATE, LETTER_PAUSE, Language
from firstword.text.spoken.numerals import in_threes
from firstword.text.spoken.rules import Found, Part, Rules, Said, any_of
from firstword.text.spoken.source import Source

_END = r"(?![\w%°]|[.,:/]\d)"
_CODE_CUE = re.compile(
    r"(?i)(?:code|c[oó]di(?:go?|ce)|\bkod\w*|\bкод\w*|\bpin|\bпин|tel[eé]?[fp]\w+|телефон\w*|"
    r"\btel\.|nummer|num[eé]ro?|número|номер\w*|\bPLZ|postleitzahl|\bCEP|\bCAP)\b"
    r"(?:[^.!?\d]{0,40}"
    r"(?:\b(?:is|ist|lautet|est(?: le)?|es(?: el)?|è(?: il)?|é(?: o)?|to)|[:—–]))?\s+$"
)
_COUNT_CUE = re.compile(
    r"(?i)(?:número|numero) (?:total )?d[ei] (?!\w*(?:ped|ord|seg|tel|res|c[ou]))"
)


def load(language: str, region: str) -> Language:
    grammar = habits.grammar_class(language)(language, region)
    names = grammar.names

    def say(source: Source, start: int) -> str:
        return " ".join(r.spoken for r in rules.read(source, start, len(source.text)))

    def spell(characters: str) -> str:
        return " ".join(grammar.digits(c) if c.isdigit() else c.upper() for c in characters)

    def label(written: str) -> str:
        return grammar.bare(Number(written)) if len(written) <= 2 else grammar.digits(written)

    marks = {key.removeprefix("address"): name for key, name in names.items() if "address" in key}
    rules = Rules(
        grammar.rules(),
        _abbreviations(grammar),
        dates(grammar, say),
        _codes(grammar),
        address_rules(marks, label, spell) if marks else as_written.INFLECTED_NUMBERS,
        quantities(grammar),
        answer_rules(names, lambda count: grammar.bare(Number(count))),
        _symbols(grammar),
        as_written.RULES,
    )
    return Language(
        rules.read,
        lambda written: grammar.bare(grammar.parse(written)),
        grammar.ordinal,
        spell,
        names,
        grammar.cldr.date_order,
        grammar.cldr.write_date,
    )


def _abbreviations(grammar: Grammar) -> Rules:
    rules = Rules()
    full: dict[str, str] = {}
    for short, spoken in grammar.ABBREVIATIONS.items():
        for form in (short.replace("_", " "), short.replace("_", "")):
            full |= {form: spoken, form[0].upper() + form[1:]: spoken}
    if full:
        pattern = rf"(?<![\w.]){any_of(full)}(?:(?<=\.)(?![a-z])|(?![\w'-]))"
        rules.add(pattern)(lambda found: grammar.abbreviation(found, full[found[0]]))
    return rules


def _codes(grammar: Grammar) -> Rules:
    rules = Rules()

    def in_groups(found: Found) -> Said:
        groups = re.findall(r"\d+", found[0])
        # Pairs, as French and Scandinavian numbers have, are said as numbers.
        said = ", ".join(
            grammar.bare(Number(group))
            if len(group) == 2
            else ", ".join(map(grammar.digits, in_threes(group)))
            for group in groups
        )
        return f"{grammar.names.get('+', '+')} {said}" if found[0][0] == "+" else said

    rules.add(rf"\+\d{{1,3}}(?:[-. ]?\(\d{{1,4}}\))?(?:[-. ]?\d){{6,12}}+{_END}")(in_groups)
    rules.add(rf"(?:\(0?\d{{2,4}}\)|0\d{{1,4}})(?:[-./ ]?\d){{6,10}}+{_END}")(in_groups)
    rules.add(rf"(?:8 )?(?:\(?\d{{3}}\)? )?\d{{1,4}}(?:-\d{{2,8}}){{2,5}}{_END}")(in_groups)

    @rules.add(rf"(?=\d{{4}}|\d\d\d?[- ]\d{{3}})\d++(?:[- ]\d{{2,}}+){{0,4}}{_END}")
    def cued(found: Found) -> Said:
        long = len(found[0]) >= 9 and found[0].isdigit() and not found[0].endswith("000")
        named = found.follows(_CODE_CUE, 80) and not found.follows(_COUNT_CUE)
        return in_groups(found) if long or named else None

    @rules.add(r"(?!\d{1,3}(?:\.\d{3})+(?![.\d]*\d))\d++(?:\.\d++){2,}")
    def version(found: Found) -> Said:
        if dot := grammar.names.get("address."):
            return f" {dot} ".join(grammar.bare(Number(part)) for part in found[0].split("."))
        return found[0]

    @rules.add(r"(?<!\w)(?=[A-Z]*\d)(?=\d*[A-Z])[A-Z\d]{5,20}(?!\w)")
    def with_letters(found: Found) -> Said:
        if not found.follows(_CODE_CUE, 80):
            return None
        names = (grammar.digits(c) if c.isdigit() else c for c in found[0])
        return Part(f"{LETTER_PAUSE} ".join(names), rate=CODE_RATE)

    return rules


def _symbols(grammar: Grammar) -> Rules:
    rules, names = Rules(), grammar.names
    rules.add(r"[&×÷±≈≤≥≠]|(?<![=+])[=+](?![=+>])")(lambda found: names.get(found[0]))
    rules.add(r"(?<=\d )[*x](?= \d)|(?<=\d)[*x](?=\d)")(lambda _: names.get("×"))
    rules.add(r"(?<=\w )[<>](?= [\w-])|[<>](?=\d)")(lambda found: names.get(found[0]))
    rules.add(rf"(?<=\d)[²³]|(?<=\b{LETTER})[²³]")(
        lambda found: names.get("^2" if found[0] == "²" else "^3", found[0])
    )
    return rules
