"""Russian."""

import re
from decimal import Decimal

from firstword.text.spoken.cldr.grammar import Number
from firstword.text.spoken.cldr.quantities import noun_after
from firstword.text.spoken.habits.slavic import Slavic
from firstword.text.spoken.numerals import roman_value
from firstword.text.spoken.rules import Found, Rules, Said, table

_SIGN = r"(?:[-−+]|минус |плюс )?$"
_DATIVE = re.compile(r"(?i)\bко? $")
_LOCATIVE = re.compile(r"(?i)\b(?:во?|на|об?|при) $")
_ALONG = re.compile(r"(?i)\b(?:по|ко?) $")
_WITH = re.compile(r"(?i)\b(?:со?|между|перед) $")
_NAMED_DAY = re.compile(
    r"(?i)(?:\b(?:на|по|за)|^\W*(?:сегодня|завтра)(?: \w+,| —)?|сегодня \w+,) $"
)
_NAME_AFTER = re.compile(r" [А-ЯЁ]")
# What an ordinal's written ending, or the noun after it, says of its form.
_ENDINGS = table(
    """й ый ий год век=masculine; я ая=feminine; е ое=neuter; го ого года века=masculine-genitive;
    му ому веку=masculine-dative; м ом году веке=masculine-locative; ю ую=feminine-accusative;
    ой=feminine-genitive; х ых=plural-genitive; годом=masculine-ablative"""
)


class Russian(Slavic):
    NAMES = table(
        """point=запятая; from=от; to=до; per=в; over=из; &=и; +=плюс; ×=умножить на;
        ÷=разделить на; ==равно; <=меньше; >=больше; ≤=меньше или равно; ≥=больше или равно;
        ≠=не равно; ≈=примерно; ±=плюс-минус; ^2=в квадрате; ^3=в кубе; ^=в степени {}; √=корень из;
        ✓=да; ✗=нет; ratio=; star=одна звезда; stars=звёзд: {}; stars_of=звёзд: {}, максимум {};
        cent=цент/цента/центов; and_cents={named}; half=половина; and_half={} с половиной;
        /2=одна вторая; /3=треть/трети/третей; /4=четверть/четверти/четвертей; /5=пятая/пятых;
        /8=восьмая/восьмых; /10=десятая/десятых; address.=точка; address@=собака; address/=слэш;
        address-=дефис; address_=подчёркивание; address:=двоеточие"""
    )
    # Those with forms have the nominative, the genitive, the dative and the locative.
    ABBREVIATIONS = table(
        """т._е.=то есть; т._к.=так как; т._д.=так далее; т._п.=тому подобное; т._ч.=том числе;
        напр.=например; др.=другие; ок.=около; прим.=примечание; им.=имени; тел.=телефон; №=номер;
        ул.=улица/улицы/улице/улице; г.=город/города/городу/городе; д.=дом/дома/дому/доме;
        кв.=квартира/квартиры/квартире/квартире; пл.=площадь/площади/площади/площади;
        просп. пр. пр-т=проспект/проспекта/проспекту/проспекте;
        обл.=область/области/области/области; пер.=переулок/переулка/переулку/переулке;
        стр.=страница/страницы/странице/странице; н._э.=нашей эры"""
    )
    SENTENCE_ENDERS = frozenset(("т._д.", "т._п.", "др.", "г.", "д.", "обл.", "н._э.", "им."))
    SYMBOLS = table(
        """руб р=RUB; коп=RUB/100; сек=duration-second; °С=temperature-celsius; шт=piece;
        кВт·ч кВтч=energy-kilowatt-hour; Гб=digital-gigabyte; Мб=digital-megabyte; дБ=decibel"""
    ) | {"кв. м": "area-square-meter", "мм рт. ст": "pressure-millimeter-ofhg"}
    UNITS = table(
        """RUB=рубль/рубля/рублей/рубля; USD=доллар/доллара/долларов/доллара;
        RUB/100=копейка/копейки/копеек/копейки; тыс=тысяча/тысячи/тысяч/тысячи;
        млн=миллион/миллиона/миллионов/миллиона; млрд=миллиард/миллиарда/миллиардов/миллиарда;
        piece=штука/штуки/штук/штуки; decibel=децибел/децибела/децибел/децибела"""
    )
    FEMININE = (
        r"(?:минут|секунд|недел|тысяч|копе[ей]к|штук|ложк|чашк|ламп|лампочк|задач|комнат|тонн|книг|"
        r"таблетк|порци|строк|страниц|остановк|звезд|встреч|песн|покупк|посылк|бутылк|ноч|двер|част|"
        r"трет|четверт|машин|калори|килокалори|гривн|попытк|ошибк)(?:[аяыиуюеь]|[ое]й)"
        r"|\w+(?:ая|ую)|\w{2,}[^аеиоуыэюя\W][ыи]"
    )
    NEUTER = r"\w+(?:о|ое|[иь]е|це)(?<!евро)(?<!ого)(?<!около)"
    SCALES = r"(?:тыс|млн|млрд)\.?|тысяч[аи]?|милли(?:он|ард)(?:а|ов)?"
    NO_UNIT = r"с (?:[а-яё]+(?:[ое]м|[ое]й|ми)\b|\d)"
    GENITIVE = re.compile(
        r"(?i)\b(?:до|от|со?|около|ок\.|из|без|после|более|менее|больше|меньше|свыше|выше|ниже|для|"
        rf"порядка|течение|вместо|кроме|достига\w+) {_SIGN}"
    )
    ACCUSATIVE = re.compile(r"(?i)\b(?:через|на|за|в) $")
    PREPOSITION = re.compile(r"(?i)\b(?:через|на|за|в|по|до|от|с|около|каждые|к) $")
    FEMININE_ENDINGS = ("а", "у")

    def rules(self) -> Rules:
        rules = Rules()

        def ordinal(value: int, form: str) -> str:
            return self.cldr.numeral(value, f"ordinal-{form}").replace("одна тысяча", "тысяча")

        @rules.add(r"(\d{1,4})-([ыиоау]?[йяеюмх]|о?го|о?му)\b")
        def with_ending(found: Found) -> Said:
            form = _ENDINGS.get(found[2], "masculine")
            if found[2] == "й" and re.fullmatch(r"\w+[еиы]", noun_after(found)):
                form = "feminine-genitive"
            elif found[2] == "е" and found[1].endswith("0") and len(found[1]) > 1:
                form = "plural"
            return ordinal(int(found[1]), form)

        @rules.add(
            r"([12]\d{3})(?: ?г\.|(?= (год(?:а|у|ом)?)\b))|([IVX]{1,5}|\d\d)(?= (век[аеу]?)\b)"
        )
        def year_or_century(found: Found) -> Said:
            written = found[1] or found[3]
            value = int(written) if written.isdigit() else roman_value(written)
            if found[2] == "году" and found.follows(_DATIVE):
                return ordinal(value, "masculine-dative")
            if noun := found[2] or found[4]:
                return ordinal(value, _ENDINGS[noun])
            noun = "году" if found.follows(_LOCATIVE) else "года"
            return f"{ordinal(value, _ENDINGS[noun])} {noun}"

        @rules.add(r"[12]\d{3}(?![\d%]|[.,]\d)")
        def year_of_date(found: Found) -> Said:
            return (
                f"{ordinal(int(found[0]), 'masculine-genitive')} года"
                if self.after_month(found)
                else None
            )

        @rules.add(r"(\d{1,3})(?= (?:этаже|этаж|месте|классе|странице)\b)")
        def place(found: Found) -> Said:
            noun = noun_after(found)
            form = {"этаж": "masculine", "странице": "feminine-locative"}
            return ordinal(int(found[1]), form.get(noun, "masculine-locative"))

        rules.add(r"(?:1/2) (час|стакан|литр|килограмм)а\b")(lambda found: f"пол{found[1]}а")
        return rules

    def abbreviation(self, found: Found, full: str) -> str | None:
        forms = full.split("/")
        if len(forms) == 1:
            return full
        if forms[0] in ("город", "проспект") and not found.precedes(_NAME_AFTER):
            return None
        cues = (self.GENITIVE, _ALONG, _LOCATIVE)
        return next(
            (form for form, cue in zip(forms[1:], cues, strict=True) if found.follows(cue)),
            forms[0],
        )

    def per(self, noun: str) -> str:
        timely = re.match("час|мин|сек|д[ен]|нед|мес|год|сут", noun)
        return f"{'в' if timely else 'на'} {'месяц' if noun == 'мес' else self.accusative(noun)}"

    def bare(self, number: Number) -> str:
        whole, decimals = number
        if 0 < len(decimals) <= 3 and len(whole) <= 4 and Number(whole).is_count:
            if not int(decimals):
                return self.cldr.numeral(int(whole))
            return self.cldr.numeral(Decimal(f"{whole}.{decimals}"))
        return super().bare(number)

    def case(self, found: Found, noun: str) -> str:
        if re.search("[ая]ми$", noun) or (
            found.follows(_WITH) and re.search("[ое][мй]$", noun) and found[0] == "1"
        ):
            return "-ablative"
        if found.follows(self.GENITIVE):
            return "-genitive"
        if found.follows(_DATIVE):
            return "-dative"
        if found.follows(_LOCATIVE) and re.search("[ая]х$", noun):
            return "-locative"
        return "-accusative" if re.search("[ую]$", noun) and self.gender(noun) == "feminine" else ""

    def count(self, found: Found, value: int, noun: str) -> str:
        # After "one", a noun in -а is feminine. After "two", it is a masculine genitive.
        if (
            value % 10 == 1
            and re.fullmatch(r"\w{3,}[ауяю]", noun)
            and not found.follows(self.GENITIVE)
            and not found.follows(_DATIVE)
        ):
            return self.declined(value, "feminine", "-accusative" if noun[-1] in "ую" else "")
        return super().count(found, value, noun)

    def fraction(self, found: Found, whole: int, top: int, bottom: int, noun: str) -> str | None:
        if (whole, top, bottom) == (1, 1, 2):
            return "полторы" if self.gender(noun) == "feminine" else "полтора"
        return super().fraction(found, whole, top, bottom, noun)

    def ordinal(self, value: int) -> str:
        return self.cldr.numeral(value, "ordinal-masculine")

    def day(self, found: Found, day: int) -> str:
        named = found.follows(_NAMED_DAY)
        case = "-dative" if found.follows(_DATIVE) else "" if named else "-genitive"
        return self.cldr.numeral(day, f"ordinal-neuter{case}")

    def time(self, found: Found, hours: int, minutes: int) -> str:
        case = self.case(found, "")
        hour = self.declined(hours, "masculine", case)
        rest = self.declined(minutes, "feminine", case) if minutes else "ноль"
        return f"{hour} {'ноль ' * (minutes < 10)}{rest}"
