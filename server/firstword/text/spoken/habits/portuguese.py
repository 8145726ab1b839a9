"""Portuguese."""

import re

from firstword.text.spoken.habits.romance import Romance
from firstword.text.spoken.rules import Found, Rules, Said, table

_OCLOCK = re.compile(r"(?i)\b(?:às?|das) $")


class Portuguese(Romance):
    NAMES = table(
        """to ratio=a; per=por; over of=de; &=e; +=mais; ×=vezes; ÷=dividido por;
        ==igual a; <=menor que; >=maior que; ≤=menor ou igual a; ≥=maior ou igual a;
        ≠=diferente de; ≈=aproximadamente; ±=mais ou menos; ^2=ao quadrado; ^3=ao cubo;
        ^=elevado a {}; √=raiz de; ✓=sim; ✗=não; star=uma estrela; stars={} estrelas;
        stars_of={} de {} estrelas; cent=centavo/centavos; and_cents=e {named}; half=meio/meia;
        and_half={} e meio/{} e meia; /2=meio; /3=terço/terços; /4=quarto/quartos;
        /5=quinto/quintos; /8=oitavo/oitavos; /10=décimo/décimos; address.=ponto; address@=arroba;
        address/=barra; address-=hífen; address_=sublinhado; address:=dois pontos"""
    )
    ABBREVIATIONS = table(
        """aprox.=aproximadamente; p._ex.=por exemplo; ex.=exemplo; etc.=et cetera; Sr.=senhor;
        Sra.=senhora; Dr.=doutor; Dra.=doutora; Prof.=professor; Profa.=professora; av.=avenida;
        R.=rua; n.º nº n°=número; pág.=página; tel.=telefone; apto.=apartamento; máx.=máximo;
        mín.=mínimo; obs.=observação; a.C.=antes de Cristo; d.C.=depois de Cristo"""
    )
    SENTENCE_ENDERS = frozenset(("etc.", "a.c.", "d.c."))
    SYMBOLS = table("euros=EUR; reais=BRL; seg=duration-second; dB=decibel")
    UNITS = table(
        """USD=dólar/dólares; BRL=real/reais; EUR=euro/euros; GBP=libra/libras; mi=milhão/milhões;
        bi=bilhão/bilhões; EUR/100=cêntimo/cêntimos; decibel=decibel/decibéis"""
    )
    FEMININE = (
        r"(?!(?:dia|\w*(?:grama|blema|tema)|idioma|mapa|planeta|clima)s?$)"
        r"(?:\w+(?:[aã]s?|[çs](?:ão|ões)|dades?|age(?:m|ns))|(?:vez|luz|colher|mulher)(?:es)?|"
        r"(?:noite|tarde|parte|chave|foto|mão)s?)"
    )
    NO_NOUN = r"de|d[oa]s?|e|ou|as?|em|n[oa]s?|é|por|para|com|que|mais|menos|vezes(?= \d)"
    SCALES = r"[mb]ilh(?:ão|ões)|mil|[mb]i"
    HOUR_MARK = r"(?:horas|hs?)"

    def rules(self) -> Rules:
        rules = Rules()

        @rules.add(r"(2[0-4]|[01]?\d)h([0-5]\d)(?:min)?\b")
        def time(found: Found) -> Said:
            return self.time(found, int(found[1]), int(found[2]))

        @rules.add(r"(\d{1,4})\.?(ª|º(?! ?[CF]\b))")
        def ordinal(found: Found) -> Said:
            return self.ordinal(int(found[1]), "feminine" if found[2] == "ª" else "masculine")

        return rules

    def count(self, found: Found, value: int, noun: str) -> str:
        return super().count(
            found, value, "hora" if value <= 24 and found.follows(_OCLOCK) else noun
        )

    def day(self, found: Found, day: int) -> str:
        return "primeiro" if day == 1 else self.cldr.numeral(day)

    def time(self, found: Found, hours: int, minutes: int) -> str:
        if minutes:
            return f"{self.hours(hours)} e {self.cldr.numeral(minutes)}"
        return f"{self.hours(hours)} hora{'s' * (hours > 1)}"
