"""What Russian and Polish share: the preposition before a number or its noun shows its case."""

import re
from decimal import Decimal

from firstword.text.spoken.cldr.grammar import Grammar, Number
from firstword.text.spoken.rules import Found


class Slavic(Grammar):
    PLURALS = ("one", "few", "many", "other")
    AFTER_FRACTION = Decimal("1.5")
    GENITIVE = PREPOSITION = re.compile("(?!)")  # Before the number.
    ACCUSATIVE = re.compile("(?!)")
    FEMININE_ENDINGS = ("", "")  # Of the nominative and the accusative.

    def case(self, found: Found, noun: str) -> str:
        """As the end of a ruleset's name, and empty for the nominative."""
        raise NotImplementedError

    def count(self, found: Found, value: int, noun: str) -> str:
        return self.declined(value, self.gender(noun), self.case(found, noun))

    def declined(self, value: int, gender: str, case: str) -> str:
        return self.cldr.numeral(value, f"cardinal-{gender}{case}")

    def measure(self, found: Found, number: Number, unit: str) -> str:
        if not number.is_count:
            return super().measure(found, number, unit)
        return self._declined_measure(found, number, unit, bool(found.follows(self.GENITIVE)))

    def _declined_measure(self, found: Found, number: Number, unit: str, genitive: bool) -> str:
        value, singular = int(number.whole), self.unit(unit, Decimal(1))
        gender = self.gender(singular.removeprefix("{} "))
        is_one = self.cldr.locale.plural_form(value) == "one"
        if genitive:  # CLDR has its forms as those for a fraction and for five.
            name = self.unit(unit, Decimal("1.5" if is_one else 5))
            return name.replace("{}", self.declined(value, gender, "-genitive"))
        if is_one and gender == "feminine" and found.follows(self.ACCUSATIVE):
            return self.accusative(singular).replace(
                "{}", self.declined(value, gender, "-accusative")
            )
        return self.unit(unit, number.value).replace("{}", self.declined(value, gender, ""))

    def accusative(self, noun: str) -> str:
        nominative, accusative = self.FEMININE_ENDINGS
        return re.sub(rf"{nominative}$", accusative, noun)

    def span(self, found: Found, low: Number, high: Number, unit: str, noun: str) -> str:
        """ "From" and "to" need the genitive, which a written noun may not be in."""
        fits = unit or self.cldr.locale.plural_form(high.value) == "many"
        if not (fits and low.is_count and high.is_count) or found.follows(self.PREPOSITION):
            end = self.measure(found, high, unit) if unit else self.number(found, high, noun)
            return f"{self.number(found, low, noun)}-{end}"
        gender = self.gender(noun)
        start, end = (self.declined(int(n.whole), gender, "-genitive") for n in (low, high))
        end = self._declined_measure(found, high, unit, genitive=True) if unit else end
        return f"{self.names['from']} {start} {self.names['to']} {end}"
