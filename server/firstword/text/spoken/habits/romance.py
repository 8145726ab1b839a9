"""What French, Spanish, Italian and Portuguese share: numbers agree with their noun's gender."""

from firstword.text.spoken.cldr.grammar import Grammar
from firstword.text.spoken.rules import Found


class Romance(Grammar):
    WHOLE_DECIMALS = True
    NO_NOUN = "(?!)"  # Small words after a number that counts nothing.
    THOUSAND = "mil"  # The one scale that needs no "of".

    def count(self, found: Found, value: int, noun: str) -> str:
        if not noun or self.is_one_of(self.NO_NOUN, noun):
            return self.cldr.numeral(value)
        return self.cldr.numeral(value, f"cardinal-{self.gender(noun)}")

    def ordinal(self, value: int, gender: str = "masculine") -> str:
        return self.cldr.numeral(value, f"ordinal-{gender}")

    def of(self, amount: str, name: str) -> str:
        link = "" if amount.endswith(f" {self.THOUSAND}") else self.names["of"]
        return name.replace("{}", f"{amount} {link}")

    def hours(self, hours: int) -> str:
        return self.cldr.numeral(hours, "cardinal-feminine")
