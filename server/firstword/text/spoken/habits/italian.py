"""Italian."""

import re

from firstword.text.spoken.habits.romance import Romance
from firstword.text.spoken.rules import Found, Rules, Said, table

_ARTICLE = re.compile(r"(?i)(?:\b(?:il|al|del|dal|nel|sul|suo|tuo|un)|ll?'|\bl') ?$")
_NOUN = re.compile(r" (?!(?:di|e|a|in|con|per|al|nel|domani|oggi|circa)\b)[a-z]")
_OCLOCK = re.compile(r"(?i)(?:\b(?:le|alle|dalle|delle|ore) |l')$")


class Italian(Romance):
    NAMES = table(
        """to ratio=a; per=al; over=su; of=di; &=e; +=più; ×=per; ÷=diviso;
        ==uguale a; <=minore di; >=maggiore di; ≤=minore o uguale a; ≥=maggiore o uguale a;
        ≠=diverso da; ≈=circa; ±=più o meno; ^2=al quadrato; ^3=al cubo; ^=elevato a {};
        √=radice di; ✓=sì; ✗=no; star=una stella; stars={} stelle; stars_of={} stelle su {};
        cent=centesimo/centesimi; and_cents=e {bare}; half=mezzo/mezza;
        and_half={} e mezzo/{} e mezza; /2=un mezzo; /3=terzo/terzi; /4=quarto/quarti;
        /5=quinto/quinti; /8=ottavo/ottavi; /10=decimo/decimi; address.=punto; address@=chiocciola;
        address/=barra; address-=trattino; address_=trattino basso; address:=due punti"""
    )
    ABBREVIATIONS = table(
        """ca.=circa; ad_es.=ad esempio; p._es.=per esempio; es.=esempio; ecc. etc.=eccetera;
        sig.=signor; sig.ra=signora; dott. dr.=dottor; dott.ssa=dottoressa; prof.=professor;
        prof.ssa=professoressa; avv.=avvocato; ing.=ingegner; n. n° nº nr.=numero; pag.=pagina;
        tel.=telefono; p.zza=piazza; v.le=viale; q.b.=quanto basta; a.C.=avanti Cristo;
        d.C.=dopo Cristo"""
    )
    SENTENCE_ENDERS = frozenset(("ecc.", "etc.", "q.b.", "a.c.", "d.c.", "ca."))
    SYMBOLS = table("euro=EUR; mq=area-square-meter; dB=decibel")
    UNITS = table(
        """USD=dollaro/dollari; GBP=sterlina/sterline; mln=milione/milioni; mld=miliardo/miliardi;
        decibel=decibel; concentr-percent=per cento"""
    )
    FEMININE = (
        r"(?!\w*(?:gramma|blema|tema|ora\w)$)\w+(?:a|ione|tà)|notte|luce|chiave|parte|foto|ore"
    )
    NO_NOUN = r"di|del|e|o|a|al|in|è|per|con|che|la|il|su|da|più|meno|alla|della"
    SCALES = r"ml[nd]\.?|milion[ei]|miliard[oi]|mila"
    HOUR_MARK = "h"
    THOUSAND = "mila"

    def rules(self) -> Rules:
        rules = Rules()

        @rules.add(r"(\d{1,3})(ª|[°º](?! ?[CF]\b))")
        def ordinal(found: Found) -> Said:
            if found[2] == "°" and not (found.follows(_ARTICLE) and found.precedes(_NOUN)):
                return None
            return self.ordinal(int(found[1]), "feminine" if found[2] == "ª" else "masculine")

        @rules.add(r"(2[0-4]|[01]?\d)\.([0-5]\d)(?!\d)")
        def time(found: Found) -> Said:
            return (
                self.time(found, int(found[1]), int(found[2])) if found.follows(_OCLOCK) else None
            )

        return rules

    def gender(self, noun: str) -> str:
        return "masculine" if noun.startswith("milion") else super().gender(noun)

    def count(self, found: Found, value: int, noun: str) -> str:
        if value != 1 or (re.match("s[^aeiou]|z|ps|gn", noun) and self.gender(noun) == "masculine"):
            return self.cldr.numeral(value)
        return super().count(found, value, noun)

    def day(self, found: Found, day: int) -> str:
        return "primo" if day == 1 else self.cldr.numeral(day)

    def time(self, found: Found, hours: int, minutes: int) -> str:
        hour = "una" if hours == 1 else self.cldr.numeral(hours)
        return f"{hour} e {self.cldr.numeral(minutes)}" if minutes else hour
