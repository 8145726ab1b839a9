"""Polish. CLDR has no ordinals for it, which its times and dates need."""

import re

from firstword.text.spoken.cldr.quantities import noun_after
from firstword.text.spoken.habits.slavic import Slavic
from firstword.text.spoken.rules import Found, Rules, Said, table, words

_ORDINALS = words(
    """zerowy pierwszy drugi trzeci czwarty piąty szósty siódmy ósmy dziewiąty dziesiąty jedenasty
    dwunasty trzynasty czternasty piętnasty szesnasty siedemnasty osiemnasty dziewiętnasty"""
)
_TENS = words(
    """dwudziesty trzydziesty czterdziesty pięćdziesiąty sześćdziesiąty siedemdziesiąty
    osiemdziesiąty dziewięćdziesiąty"""
)
_HOUR = r"(?:godz(?:\.|in[aąyęi]e?) )?$"
_AT = re.compile(rf"(?i)\b(?:o|od|do|po|około|ok\.) {_HOUR}")
_FOR = re.compile(rf"(?i)\b(?:na|przed|między|a) {_HOUR}")
_OCLOCK = re.compile(r"(?i)\b(?:o|godz\.|godzin\w+) $")
_IN = re.compile(r"(?i)\b(?:we?|na|przy|po|o) $")
_NAMED_DAY = re.compile(r"(?i)\b(?:jest|mamy|to) (?:\w+, )?$")


def _ordinal(value: int, ending: str) -> str:
    """Of the last two digits, with an adjective's ending such as "ego"."""
    tens, ones = divmod(value % 100, 10)
    parts = (
        [_ORDINALS[value % 100]] if tens < 2 else [_TENS[tens - 2], *_ORDINALS[ones:][: ones > 0]]
    )
    said = " ".join(part.removesuffix("y") + ending for part in parts)
    return re.sub("gi(?=[aą])", "g", said).replace("iy", "i")


class Polish(Slavic):
    NAMES = table(
        """from=od; to ratio=do; per over=na; &=i; +=plus; ×=razy; ÷=podzielić przez;
        ==równa się; <=mniej niż; >=więcej niż; ≤=co najwyżej; ≥=co najmniej; ≠=nie równa się;
        ≈=około; ±=plus minus; ^2=do kwadratu; ^3=do sześcianu; ^=do potęgi {}; √=pierwiastek z;
        ✓=tak; ✗=nie; star=jedna gwiazdka; stars=gwiazdek: {}; stars_of={} na {} gwiazdek;
        cent=cent/centy/centów; and_cents={named}; half=pół; and_half={} i pół; /2=pół;
        /3=trzecia/trzecie/trzecich; /4=czwarta/czwarte/czwartych; /5=piąta/piąte/piątych;
        /8=ósma/ósme/ósmych; address.=kropka; address@=małpa; address/=ukośnik; address-=myślnik;
        address_=podkreślnik; address:=dwukropek"""
    )
    # Those with two forms have the second after a preposition.
    ABBREVIATIONS = table(
        """np.=na przykład; tzn.=to znaczy; tj.=to jest; m.in.=między innymi; itd.=i tak dalej;
        itp.=i tym podobne; ok.=około; tzw.=tak zwany; wg=według; nr=numer; tel.=telefon; dr=doktor;
        prof.=profesor; św.=świętego; ul.=ulica/ulicy; al.=aleja/alei; pl.=plac/placu;
        godz.=godzina/godzinie; str.=strona/stronie; p.n.e.=przed naszą erą; maks.=maksymalnie"""
    )
    SENTENCE_ENDERS = frozenset(("itd.", "itp.", "p.n.e."))
    SYMBOLS = table("gr=PLN/100; szt=piece; dB=decibel")
    UNITS = table(
        """PLN=złoty/złote/złotych/złotego; USD=dolar/dolary/dolarów/dolara;
        PLN/100=grosz/grosze/groszy/grosza; tys=tysiąc/tysiące/tysięcy/tysiąca;
        mln=milion/miliony/milionów/miliona; mld=miliard/miliardy/miliardów/miliarda;
        piece=sztuka/sztuki/sztuk/sztuki; decibel=decybel/decybele/decybeli/decybela"""
    )
    FEMININE = (
        r"(?:minut|sekund|\w*godzin|osob|łyżk|łyżeczk|szklank|sztuk|lamp|żarówk|tabletk|stron|ton|"
        r"dob|książk|paczk|butelk|cebul|porcj|gwiazdk|kaw|noc|rzecz)[aeęąyi]?"
        r"|\w+oś[cć]i?|(?:trzeci|czwart|piąt|ósm)[ae]"
    )
    NEUTER = r"\w+(?:o|[nc]ie|um)(?<!około)(?<!nie)|\w+[ae]nie"
    SCALES = r"tys\.?|ml[nd]|tysi(?:ąc[ea]?|ęcy)|mili(?:on|ard)(?:[ay]|ów)?"
    WHOLE_DECIMALS = True
    GENITIVE = re.compile(
        r"(?i)\b(?:do|od|około|ok\.|bez|dla|powyżej|poniżej|ciągu|zamiast|spośród) "
        r"(?:[-−+]|minus )?$"
    )
    ACCUSATIVE = re.compile(r"(?i)\b(?:za|na|przez|o|co) $")
    PREPOSITION = re.compile(r"(?i)\b(?:za|na|przez|o|co|do|od|około|ok\.|w|po|ciągu) $")
    FEMININE_ENDINGS = ("a", "ę")

    def rules(self) -> Rules:
        rules = Rules()

        @rules.add(r"([12]\d{3})(?:( ?r\.)|(?= (rok|roku)\b)|(?![\d%]|[.,]\d))")
        def year(found: Found) -> Said:
            if not (found[2] or found[3] or self.after_month(found)):
                return None
            value = int(found[1])
            ending = "y" if found[3] == "rok" else "ym" if found.follows(_IN) else "ego"
            if value % 100:
                century = self.cldr.numeral(value - value % 100)
                said = f"{century} {_ordinal(value, ending)}"
            else:
                said = f"dwutysięczn{ending}" if value == 2000 else self.cldr.numeral(value)
            return said if found[3] else f"{said} roku"

        @rules.add(r"([1-9]\d?)\.(?= [a-ząćęłńóśźż])")
        def ordinal(found: Found) -> Said:
            noun = noun_after(found)
            if noun in self.cldr.months:
                return None
            if found.follows(_IN) and noun[-1] in "euy":
                return _ordinal(
                    int(found[1]),
                    "ej" if re.search("(?:si|c|ni|dzi)e$|y$", noun) and noun != "miejsce" else "ym",
                )
            return _ordinal(
                int(found[1]), {"a": "a", "ę": "ą", "o": "e", "e": "e"}.get(noun[-1], "y")
            )

        @rules.add(r"(2[0-4]|[01]?\d)\.([0-5]\d)(?![\d%]| ?(?:zł|°|st))")
        def time(found: Found) -> Said:
            return (
                self.time(found, int(found[1]), int(found[2])) if found.follows(_OCLOCK) else None
            )

        @rules.add(r"(2[0-4]|1?\d)(?= (?:rano|wieczorem|w nocy|po południu))")
        def hour(found: Found) -> Said:
            return self.time(found, int(found[1]), 0)

        return rules

    def abbreviation(self, found: Found, full: str) -> str | None:
        return full.split("/")[-1 if found.follows(_IN) else 0]

    def per(self, noun: str) -> str:
        return f"na {'miesiąc' if noun == 'mies' else self.accusative(noun)}"

    def case(self, found: Found, noun: str) -> str:
        if found.follows(self.GENITIVE):
            return "-genitive"
        return {"ach": "-locative", "ami": "-instrumental"}.get(noun[-3:], "")

    def declined(self, value: int, gender: str, case: str) -> str:
        return super().declined(
            value, "masculine" if value > 1 and value % 10 == 1 else gender, case
        )

    def count(self, found: Found, value: int, noun: str) -> str:
        if value == 1 and re.fullmatch(r"\w{2,}[aęą]", noun) and not self.case(found, noun):
            return "jedna" if noun[-1] == "a" else "jedną"
        return super().count(found, value, noun)

    def fraction(self, found: Found, whole: int, top: int, bottom: int, noun: str) -> str | None:
        if (whole, top, bottom) == (1, 1, 2):
            return "półtorej" if self.gender(noun) == "feminine" else "półtora"
        return super().fraction(found, whole, top, bottom, noun)

    def ordinal(self, value: int) -> str:
        return _ordinal(value, "y") if value < 100 else super().ordinal(value)

    def day(self, found: Found, day: int) -> str:
        return _ordinal(day, "y" if found.follows(_NAMED_DAY) else "ego")

    def time(self, found: Found, hours: int, minutes: int) -> str:
        ending = "ej" if found.follows(_AT) else "ą" if found.follows(_FOR) else "a"
        hour = _ordinal(hours, ending) if hours else "zero"
        return f"{hour} {'zero ' * (minutes < 10)}{self.cldr.numeral(minutes)}" if minutes else hour
