"""How numbers are said in any language. A module in `habits` overrides what CLDR cannot tell."""

import re
from decimal import Decimal
from typing import ClassVar, NamedTuple

from firstword.text.spoken.cldr.data import Cldr
from firstword.text.spoken.numerals import digits_of, is_digit_string
from firstword.text.spoken.rules import Found, Rules, any_of, table

# Where CLDR has no word. None of these has been checked by a native speaker.
_WORDS = {
    "negative": table(
        """bn=মাইনাস; eu=minus; gu=માઇનસ; kn=ಮೈನಸ್; ku=negatîf; lt=minus; ml=മൈനസ്; mr=उणे;
        si=සෘණ; te=మైనస్; ur=منفی; hi ne=माइनस; hy=մինուս; id=minus; sw=hasi; ta=மைனஸ்"""
    ),
    "point": table(
        """bn=দশমিক; eu=koma; gu=દશાંશ; kn=ದಶಮಾಂಶ; ku=virgul; ml=ദശാംശം; mr=दशांश; si=දශම;
        te=దశాంశం; ur=اعشاریہ; uz=butun; lt=kablelis; lv=komats; cy=pwynt; sq=presje; ko=점;
        kk=бүтін"""
    ),
    "to": table(
        """af=tot; ar=إلى; bg mk sr uk=до; bn=থেকে; ca=a; cs sk=až; cy=i; da is no nb nn=til;
        el=έως; et=kuni; fa=تا; fi=viiva; gu=થી; he=עד; hi=से; id=sampai; kn=ರಿಂದ; ko=에서; ku=heta;
        lb=bis; lt=iki; lv=līdz; mr=ते; ne=देखि; ro=până la; hr sl=do; sq=deri; sv=till; sw=hadi;
        ta=முதல்; te=నుండి; th=ถึง; tr=ila; ur=سے; vi=đến; yue=至"""
    ),
    "%": table("ko=퍼센트; lb=Prozent; ml=ശതമാനം; vi=phần trăm; ro=la sută"),
}
_LONGEST_WHOLE_DECIMALS = 2


class Number(NamedTuple):
    whole: str
    decimals: str = ""

    @property
    def value(self) -> Decimal:
        """For choosing a plural, which the last digits decide."""
        return Decimal(f"{self.whole[-15:]}.{self.decimals[:6]}")

    @property
    def is_count(self) -> bool:
        return not (self.decimals or is_digit_string(self.whole))


class Grammar:
    # Of symbols and their roles. A name with forms has them as "one/many" or by gender.
    NAMES: ClassVar[dict[str, str]] = {}
    ABBREVIATIONS: ClassVar[dict[str, str]] = {}  # With their dots, and "_" for a space.
    SENTENCE_ENDERS: ClassVar[frozenset[str]] = frozenset()  # Those of them that may end one.
    SYMBOLS: ClassVar[dict[str, str]] = {}  # More ways to write a unit or currency.
    UNITS: ClassVar[dict[str, str]] = {}  # Names for units and currencies, in place of CLDR's.
    PLURALS: tuple[str, ...] = ("one", "other")  # The order of those names' forms.
    FEMININE = NEUTER = "(?!)"  # Patterns for nouns in lower case.
    SCALES = "(?!)"  # Such as "Millionen", which may come between an amount and its currency.
    HOUR_MARK = "(?!)"  # What may be written after a time.
    NO_UNIT = "(?!)"  # What only looks like a unit's symbol.
    AFTER_FRACTION = Decimal(1)  # A unit has the form there that it has after this number.
    WHOLE_DECIMALS = False  # Whether 3,14 ends in "fourteen".

    def __init__(self, language: str, region: str) -> None:
        self.cldr = Cldr(language, region)
        own = {role: words[language] for role, words in _WORDS.items() if language in words}
        self.names = {"negative": "minus", "point": "point"} | self.cldr.names | own | self.NAMES
        self.names.setdefault("minus", self.names["negative"])
        self._after_month = re.compile(rf"(?i){any_of(self.cldr.months)} $")
        self._units = self.UNITS | ({"concentr-percent": own["%"]} if "%" in own else {})

    def rules(self) -> Rules:
        """The language's own, which are tried first."""
        return Rules()

    def parse(self, written: str) -> Number:
        """Either mark may be the decimal one, since sensors and models write both."""
        parts = re.fullmatch(r"(.*)([.,])(\d+)", written)
        if not parts or parts[2] in parts[1]:
            return Number(digits_of(written))
        whole, mark, last = parts.groups()
        # "1.234" is a thousand only where thousands are marked so.
        if mark == self.cldr.group_mark and re.fullmatch(r"[1-9]\d{0,2}.\d{3}", written):
            return Number(whole + last)
        return Number(digits_of(whole) or "0", last)

    def after_month(self, found: Found) -> bool:
        return bool(found.follows(self._after_month))

    def abbreviation(self, found: Found, full: str) -> str | None:
        return full

    def per(self, noun: str) -> str:
        return f"{self.names.get('per', '/')} {noun}"

    def of(self, amount: str, name: str) -> str:
        """Millions of some unit, whose name has `{}` in the number's place."""
        return name.replace("{}", amount)

    @staticmethod
    def is_one_of(nouns: str, noun: str) -> bool:
        return bool(re.fullmatch(nouns, noun.lower().partition(" ")[0]))

    def gender(self, noun: str) -> str:
        if self.is_one_of(self.FEMININE, noun):
            return "feminine"
        return "neuter" if self.is_one_of(self.NEUTER, noun) else "masculine"

    def digits(self, written: str) -> str:
        return " ".join(self.cldr.numeral(int(digit)) for digit in digits_of(written))

    def bare(self, number: Number) -> str:
        """A number that counts nothing."""
        whole, decimals = number
        said = self.digits(whole) if is_digit_string(whole) else self.cldr.numeral(int(whole))
        if not decimals:
            return said
        as_whole = self.WHOLE_DECIMALS and len(decimals) <= _LONGEST_WHOLE_DECIMALS
        rest = self.bare(Number(decimals)) if as_whole else self.digits(decimals)
        return f"{said} {self.names['point']} {rest}"

    def number(self, found: Found, number: Number, noun: str) -> str:
        """As it is said before the noun, which may be empty or some other word."""
        return self.count(found, int(number.whole), noun) if number.is_count else self.bare(number)

    def count(self, found: Found, value: int, noun: str) -> str:
        return self.cldr.numeral(value)

    def ordinal(self, value: int) -> str:
        return self.cldr.ordinal(value)

    def unit(self, unit: str, value: Decimal) -> str:
        """Its name, with `{}` in the number's place."""
        if unit not in self._units:
            return self.cldr.amount(unit, value)
        return "{} " + self.plural(self._units[unit], value)

    def plural(self, forms: str, value: Decimal) -> str:
        by_category = dict(zip(self.PLURALS, forms.split("/"), strict=False))
        return by_category.get(self.cldr.locale.plural_form(value), forms.rpartition("/")[2])

    def measure(self, found: Found, number: Number, unit: str) -> str:
        name = self.unit(unit, number.value)
        return name.replace("{}", self.number(found, number, name.replace("{}", "").strip()))

    def money(self, found: Found, number: Number, currency: str) -> str:
        whole, cents = Number(number.whole), number.decimals.ljust(2, "0")
        if not cents.strip("0"):
            return self.measure(found, whole, currency)
        if len(cents) > 2 or "and_cents" not in self.names:
            return self.measure(found, number, currency)
        change = Number(cents.lstrip("0"))
        hundredth = self.plural(
            self._units.get(f"{currency}/100", self.names["cent"]), change.value
        )
        named = f"{self.number(found, change, hundredth)} {hundredth}"
        if not whole.value:
            return named
        rest = self.names["and_cents"].format(bare=self.bare(change), named=named)
        return f"{self.measure(found, whole, currency)} {rest}"

    def span(self, found: Found, low: Number, high: Number, unit: str, noun: str) -> str:
        end = self.measure(found, high, unit) if unit else self.number(found, high, noun)
        noun = self.unit(unit, Decimal(1)).replace("{}", "").strip() if unit else noun
        start = self.number(found, low, noun) if self.gender(noun) == "feminine" else self.bare(low)
        return f"{start} {self.names['to']} {end}" if "to" in self.names else f"{start}, {end}"

    def fraction(self, found: Found, whole: int, top: int, bottom: int, noun: str) -> str | None:
        if (name := self.names.get(f"/{bottom}")) is None:
            return None
        if (top, bottom) == (1, 2):
            forms = self.names["and_half" if whole else "half"].split("/")
            genders = dict(zip(("masculine", "feminine", "neuter"), forms, strict=False))
            half = genders.get(self.gender(noun), forms[0]) if noun or whole else self.names["/2"]
            return half.format(self.count(found, whole, noun))
        name = self.plural(name, Decimal(top))
        part = f"{self.count(found, top, name)} {name}"
        return f"{self.count(found, whole, noun)} {self.names['&']} {part}" if whole else part

    def time(self, found: Found, hours: int, minutes: int) -> str:
        return f"{self.cldr.numeral(hours)} {self.bare(Number(f'{minutes:02}'))}"

    def day(self, found: Found, day: int) -> str | None:
        """Of a month. None leaves it as it is written."""
        return None
