"""Spanish."""

import re

from firstword.text.spoken.cldr.quantities import noun_after
from firstword.text.spoken.habits.romance import Romance
from firstword.text.spoken.numerals import roman_value
from firstword.text.spoken.rules import Found, Rules, Said, table

_OCLOCK = re.compile(r"(?i)\blas? $")


class Spanish(Romance):
    NAMES = table(
        """to ratio=a; per ×=por; over=sobre; of=de; &=y; +=más; ÷=entre; ==igual a;
        <=menor que; >=mayor que; ≤=menor o igual que; ≥=mayor o igual que; ≠=distinto de;
        ≈=aproximadamente; ±=más o menos; ^2=al cuadrado; ^3=al cubo; ^=elevado a {}; √=raíz de;
        ✓=sí; ✗=no; star=una estrella; stars={} estrellas; stars_of={} de {} estrellas;
        cent=centavo/centavos; and_cents=con {bare}; half=medio/media;
        and_half={} y medio/{} y media; /2=un medio; /3=tercio/tercios; /4=cuarto/cuartos;
        /5=quinto/quintos; /8=octavo/octavos; /10=décimo/décimos; address.=punto; address@=arroba;
        address/=barra; address-=guion; address_=guion bajo; address:=dos puntos"""
    )
    ABBREVIATIONS = table(
        """aprox.=aproximadamente; p._ej.=por ejemplo; ej.=ejemplo; etc.=etcétera; Sr.=señor;
        Sra.=señora; Srta.=señorita; Dr.=doctor; Dra.=doctora; Ud.=usted; Uds.=ustedes;
        Prof.=profesor; avda. av.=avenida; C/=calle; núm. n.º nº n°=número; pág.=página;
        tel. tfno.=teléfono; EE._UU.=Estados Unidos; máx.=máximo; mín.=mínimo; dpto.=departamento;
        a._C.=antes de Cristo; d._C.=después de Cristo; a._m.=A M; p._m.=P M"""
    )
    SENTENCE_ENDERS = frozenset(
        ("etc.", "ee._uu.", "a._c.", "d._c.", "a._m.", "p._m.", "ud.", "uds.")
    )
    SYMBOLS = table(
        "seg=duration-second; hs hrs=duration-hour; dB=decibel; euros=EUR; pesos=MXN; dólares=USD"
    )
    UNITS = table(
        """USD=dólar/dólares; MXN ARS COP CLP=peso/pesos; GBP=libra/libras; M=millón/millones;
        EUR/100=céntimo/céntimos; decibel=decibelio/decibelios"""
    )
    FEMININE = (
        r"(?!(?:día|\w*(?:grama|blema|tema)|idioma|mapa|planeta|clima|sofá)s?$)"
        r"(?:\w+(?:as?|[cs]i[oó]n(?:es)?|dad(?:es)?)|ve[zc](?:es)?|lu[zc](?:es)?|"
        r"(?:noche|tarde|parte|calle|llave|clase|foto|mano|moto)s?)"
    )
    NO_NOUN = (
        r"de|del|y|o|a|al|en|es|por|para|con|que|la|las|el|los|se|más|menos|entre|está|hasta|ha"
    )
    SCALES = r"mil millones|mill[oó]n(?:es)?|mil|M(?= ?[€$])"
    HOUR_MARK = r"(?:horas|hrs?|hs|h)"

    def __init__(self, language: str, region: str) -> None:
        super().__init__(language, region)
        if self.cldr.decimal_mark == ".":
            self.names["point"] = "punto"

    def rules(self) -> Rules:
        rules = Rules()

        @rules.add(r"(\d{1,4})\.?(º(?! ?[CF]\b)|ª|er\b|[rdtv][oa]\b)")
        def ordinal(found: Found) -> Said:
            value, noun = int(found[1]), noun_after(found)
            if found[2] == "º" and value > 10 and not (noun and self.count(found, 1, noun) == "un"):
                return self.measure(found, self.parse(found[1]), "angle-degree")
            if found[2][-1] in "ªa":
                return self.ordinal(value, "feminine")
            before_noun = noun and not self.is_one_of(self.NO_NOUN, noun)
            return self.ordinal(value, "masculine-adjective" if before_noun else "masculine")

        rules.add(r"(?<=[Ss]iglo )[IVX]{1,6}\b")(lambda f: self.cldr.numeral(roman_value(f[0])))
        return rules

    def count(self, found: Found, value: int, noun: str) -> str:
        return super().count(
            found, value, "hora" if value <= 24 and found.follows(_OCLOCK) else noun
        )

    def day(self, found: Found, day: int) -> str:
        return "primero" if day == 1 and found[0] != "1" else self.cldr.numeral(day)

    def time(self, found: Found, hours: int, minutes: int) -> str:
        if minutes:
            return f"{self.hours(hours)} {'y ' * (minutes < 10)}{self.cldr.numeral(minutes)}"
        return self.hours(hours) + " horas" * (not 0 < hours <= 12)
