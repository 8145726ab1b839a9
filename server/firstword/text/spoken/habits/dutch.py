"""Dutch."""

import re

from firstword.text.spoken.cldr.grammar import Grammar
from firstword.text.spoken.rules import Found, Rules, table

_YEAR_CUE = re.compile(r"(?i)\b(?:in|sinds|van|tot|jaar|\w+(?:ari|ber|aart|pril|ei|uni|uli|tus)) $")


class Dutch(Grammar):
    NAMES = table(
        """to=tot; per=per; ratio=tegen; over=van; &=en; +=plus; ×=keer; ÷=gedeeld door;
        ==is; <=kleiner dan; >=groter dan; ≤=hoogstens; ≥=minstens; ≠=is niet; ≈=ongeveer;
        ±=ongeveer; ^2=kwadraat; ^3=tot de derde; ^=tot de macht {}; √=de wortel van; ✓=ja; ✗=nee;
        star=één ster; stars={} sterren; stars_of={} van de {} sterren; cent=cent; and_cents={bare};
        half=een halve/een halve/een half; and_half={} en een half; /2=een half; /3=derde; /4=kwart;
        /5=vijfde; /8=achtste; /10=tiende; address.=punt; address@=apenstaartje; address/=slash;
        address-=streepje; address_=underscore; address:=dubbele punt"""
    )
    ABBREVIATIONS = table(
        """bijv. bv.=bijvoorbeeld; o.a.=onder andere; d.w.z.=dat wil zeggen;
        m.b.t.=met betrekking tot; i.p.v.=in plaats van; i.v.m.=in verband met; a.u.b.=alstublieft;
        t/m t.e.m.=tot en met; ca.=circa; ong.=ongeveer; incl.=inclusief; excl.=exclusief;
        enz.=enzovoort; etc.=et cetera; nr.=nummer; dhr.=de heer; mevr. mw.=mevrouw; dr.=dokter;
        prof.=professor; blz.=bladzijde; max.=maximaal; evt.=eventueel; tel.=telefoon;
        z.s.m.=zo snel mogelijk; p.p.=per persoon"""
    )
    SENTENCE_ENDERS = frozenset(("enz.", "etc.", "a.u.b.", "z.s.m.", "p.p.", "tel."))
    SYMBOLS = table("euro=EUR; u=duration-hour; dB=decibel")
    UNITS = table(
        """USD=dollar; GBP=pond; angle-degree=graad/graden; mln=miljoen; mld=miljard;
        decibel=decibel"""
    )
    NEUTER = r"uur|jaar|pond|ons|glas|brood|procent|\w+je"
    SCALES = r"ml[nd]\.?|miljoen|miljard"
    HOUR_MARK = r"(?:uur|u\b)"
    NO_UNIT = r"min \d|t/m"
    WHOLE_DECIMALS = True

    def rules(self) -> Rules:
        rules = Rules()
        rules.add(r"(\d{1,6})(?:e|de|ste)\b")(lambda found: self.ordinal(int(found[1])))
        for time in (r"(\d\d?)u([0-5]\d)\b", r"(?<=\b[Oo]m )(\d\d?)\.([0-5]\d)\b(?: uur\b)?"):
            rules.add(time)(lambda found: self.time(found, int(found[1]), int(found[2])))
        rules.add(r"1[1-9]\d\d(?![\d%]|[.,]\d)")(
            lambda found: (
                found.follows(_YEAR_CUE) and self.cldr.numeral(int(found[0]), "numbering-year")
            )
        )
        return rules

    def count(self, found: Found, value: int, noun: str) -> str:
        return "één" if value == 1 else self.cldr.numeral(value)  # "Een" is the article.

    def fraction(self, found: Found, whole: int, top: int, bottom: int, noun: str) -> str | None:
        if (whole, top, bottom) == (1, 1, 2):
            return "anderhalf" if self.gender(noun) == "neuter" or not noun else "anderhalve"
        return super().fraction(found, whole, top, bottom, noun)

    def ordinal(self, value: int) -> str:
        return self.cldr.numeral(value, "ordinal")

    def time(self, found: Found, hours: int, minutes: int) -> str:
        rest = self.count(found, minutes, "") if minutes else ""
        return f"{self.count(found, hours, '')} uur {rest}"
