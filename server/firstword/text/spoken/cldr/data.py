"""A language's numerals, units, currencies and dates, as Unicode's CLDR gives them."""

import contextlib
import datetime
import re
from decimal import Decimal

import babel
import babel.dates
import babel.numbers
import babel.units
from unicode_rbnf import RbnfEngine
from unicode_rbnf.engine import NoRuleForNumberError

from firstword.text.spoken.characters import fold
from firstword.text.spoken.numerals import any_ordinal, is_digit_string, spell_out
from firstword.text.spoken.rules import table

# The symbols that are written in any language. CLDR adds each language's own.
_UNITS = table(
    """km=length-kilometer; m=length-meter; cm=length-centimeter; mm=length-millimeter;
    μm=length-micrometer; nm=length-nanometer; km² km2=area-square-kilometer;
    m² m2=area-square-meter; cm² cm2=area-square-centimeter; m³ m3=volume-cubic-meter;
    cm³ cm3=volume-cubic-centimeter; l L=volume-liter; ml mL=volume-milliliter;
    cl cL=volume-centiliter; dl dL=volume-deciliter; tbsp=volume-tablespoon; tsp=volume-teaspoon;
    t=mass-tonne; kg=mass-kilogram; g=mass-gram; mg=mass-milligram; μg=mass-microgram;
    h=duration-hour; min=duration-minute; s sec=duration-second; ms=duration-millisecond;
    km/h=speed-kilometer-per-hour; m/s=speed-meter-per-second; mph=speed-mile-per-hour;
    °C ºC=temperature-celsius; °F ºF=temperature-fahrenheit; °=angle-degree; K=temperature-kelvin;
    %=concentr-percent; ‰=concentr-permille; ppm=concentr-part-per-1e6; W=power-watt;
    kW=power-kilowatt; MW=power-megawatt; GW=power-gigawatt; kWh=energy-kilowatt-hour;
    kcal=energy-kilocalorie; kJ=energy-kilojoule; V=electric-volt; A=electric-ampere;
    mA=electric-milliampere; Ω=electric-ohm; Hz=frequency-hertz; kHz=frequency-kilohertz;
    MHz=frequency-megahertz; GHz=frequency-gigahertz; hPa=pressure-hectopascal;
    kPa=pressure-kilopascal; mbar=pressure-millibar; mmHg=pressure-millimeter-ofhg;
    kB KB=digital-kilobyte; MB=digital-megabyte; GB=digital-gigabyte; TB=digital-terabyte;
    Mbit Mb Mbps=digital-megabit; Gbit Gbps=digital-gigabit; lx=light-lux; lm=light-lumen;
    l/100km L/100km=consumption-liter-per-100-kilometer"""
)
_CURRENCIES = table(
    """$ US$ USD=USD; € EUR=EUR; £ GBP=GBP; ¥ JPY=JPY; CNY=CNY; CHF=CHF; ₽ RUB=RUB; ₴ UAH=UAH;
    ₹ INR=INR; ₩ KRW=KRW; ₺ TL=TRY; ₪=ILS; ₫=VND; ฿=THB; R$ BRL=BRL; zł PLN=PLN; Kč CZK=CZK;
    MXN=MXN; CAD=CAD; SEK=SEK; NOK=NOK; DKK=DKK"""
)
_RULE_FILES = {"nb": "no", "pt_PT": "pt_PT", "de_CH": "de_CH", "fr_BE": "fr_BE", "fr_CH": "fr_CH"}
# CLDR's rules have faults here that espeak-ng's have not, such as "tizenkettőezer".
_BETTER_IN_DIGITS = {"ar", "ca", "el", "hu", "is", "sk", "sw", "ta"}
_ABBREVIATION = re.compile(r"(?<=\d) [^\W\d]\.| ค\.ศ\.")  # Of "year", "day" or the era.
_PLACEHOLDER = re.compile("«[^»]*»")


class Cldr:
    def __init__(self, language: str, region: str) -> None:
        self.locale = _locale(language, region)
        rules = _RULE_FILES.get(f"{language}_{region}") or _RULE_FILES.get(language, language)
        known = rules in RbnfEngine.get_supported_languages()
        self.names = _sign_names(rules) if known else {}
        self._rules = rules if known and language not in _BETTER_IN_DIGITS else ""
        self.decimal_mark = babel.numbers.get_decimal_symbol(self.locale)
        self.group_mark = fold(babel.numbers.get_group_symbol(self.locale))[0]
        self.months = [self.locale.months["format"]["wide"][n] for n in range(1, 13)]
        short_date = self.locale.date_formats["short"].pattern.lower()
        self.date_order = "".join(dict.fromkeys(re.findall("[dmy]", short_date)))
        # A symbol stands for a CLDR unit, or for a currency's code.
        self.units = self._own_symbols() | _UNITS
        self.currencies = _CURRENCIES | self._own_currency(language, region)

    def numeral(self, value: int | Decimal, ruleset: str = "numbering") -> str:
        """In digits, for the phonemiser, where CLDR has no words."""
        if self._rules and not is_digit_string(str(int(value))):
            # Some rulesets stop short of the largest numbers.
            with contextlib.suppress(NoRuleForNumberError):
                return spell_out(value, self._rules, ruleset)
        return str(value)

    def ordinal(self, value: int) -> str:
        """In its commonest form. With no word for it, the dot tells espeak-ng that it is one."""
        if self._rules:
            with contextlib.suppress(ValueError, NoRuleForNumberError):
                return any_ordinal(value, self._rules)
        return f"{value}."

    def amount(self, unit: str, value: Decimal) -> str:
        """The unit or currency as it goes with the value, with `{}` in the number's place."""
        if unit.isupper():
            return "{} " + babel.numbers.get_currency_name(unit, value, self.locale)
        return self._unit(unit, value, "long")

    def write_date(self, date: datetime.date, fields: str) -> str:
        """With the month's name, and only the fields that are named, such as "dm"."""
        skeleton = "y" * ("y" in fields) + "MMMM" * ("m" in fields) + "d" * ("d" in fields)
        pattern = self.locale.datetime_skeletons.get(skeleton) if len(fields) == 2 else None
        pattern = pattern or {"y": "y", "MMMM": "LLLL"}.get(skeleton, "long")
        return _ABBREVIATION.sub("", fold(babel.dates.format_date(date, pattern, self.locale))[0])

    def short_names(self) -> tuple[dict[str, str], dict[str, str]]:
        """The months and the weekdays by their abbreviations, which have no dot here."""
        months, days = (
            {short.rstrip("."): names["wide"][key] for key, short in names["abbreviated"].items()}
            for names in (self.locale.months["format"], self.locale.days["format"])
        )
        return months, days

    def _unit(self, unit: str, value: Decimal, length: str) -> str:
        text = babel.units.format_unit(value, unit, length, "«0»", self.locale)  # type: ignore[arg-type]
        return _PLACEHOLDER.sub("{}", fold(text)[0])

    def _own_symbols(self) -> dict[str, str]:
        shorts = ((self._unit(unit, Decimal(5), "short"), unit) for unit in _UNITS.values())
        return {
            short[2:].strip(" ."): unit
            for short, unit in shorts
            if short.startswith("{}") and short != self._unit(unit, Decimal(5), "long")
        }

    def _own_currency(self, language: str, region: str) -> dict[str, str]:
        likely = babel.core.get_global("likely_subtags").get(language, "").rpartition("_")[2]
        codes = babel.numbers.get_territory_currencies(region or likely)[:1]
        symbols = ((babel.numbers.get_currency_symbol(code, self.locale), code) for code in codes)
        return {fold(symbol)[0].rstrip("."): code for symbol, code in symbols}


def _sign_names(rules: str) -> dict[str, str]:
    """The words for a minus sign and a decimal mark: all that "-8" and "8.8" have beside "8"."""
    eight, negative, decimal = (spell_out(Decimal(value), rules) for value in ("8", "-8", "8.8"))
    return {
        "negative": negative.replace(eight, "").strip(),
        "point": decimal.replace(eight, "").strip(),
    }


def _locale(language: str, region: str) -> babel.Locale:
    known = (tag for tag in (f"{language}_{region}", language) if babel.localedata.exists(tag))
    return babel.Locale.parse(next(known, "en_001"))
