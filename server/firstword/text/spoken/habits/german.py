"""German: the case of "ein" and of ordinals comes from the word before."""

import re

from firstword.text.spoken.cldr.grammar import Grammar, Number
from firstword.text.spoken.cldr.quantities import noun_after
from firstword.text.spoken.rules import Found, Rules, Said, table

_ABOUT = r"(?:(?:etwa|ca\.|knapp|rund|gut|nur|genau|ungefähr) )?$"
_DATIVE = re.compile(rf"(?i)\b(?:in|vor|nach|mit|seit|von|bei|zu|aus|ab|unter) {_ABOUT}")
_ACCUSATIVE = re.compile(
    rf"(?i)\b(?:für|um|auf|ohne|gib|nimm|füge|hast|hat|habe|haben|gibt|dauert|brauchst) {_ABOUT}"
)
_WEAK_N = re.compile(
    r"(?i)\b(?:[aiz]u?m|vom|beim|zur|de[mns]|(?:jed|dies|[dsmk]?ein|ihr|unser)e[mnr]|"
    r"(?:in|an|auf|bei|mit|nach|seit|von|vor|zu|ab|aus) der) (?:\d+\. ?(?:[-–]|bis|und|oder) ?)?$"
    r"|\b(?:bis|ab|seit) $"
)
_WEAK_E = re.compile(r"(?i)\b(?:der|die|das|ins|jede|(?:[dsm]?ein|ihr|unser)e) $")
_LINE_START = re.compile(r"(?:^|\n )$")
_YEAR_CUE = re.compile(r"(?i)\b(?:jahre?s?|seit|bis|von|ab|um|anno) $")
_COUNTED = re.compile(r" (?:Euro|Meter|Kilo|Gramm|Watt|Dollar|Liter|[A-Z]\w+(?:en|te|ner))\b")


class German(Grammar):
    NAMES = table(
        """to=bis; per=pro; ratio=zu; over=von; &=und; +=plus; ×=mal; ÷=geteilt durch;
        ==gleich; <=kleiner als; >=größer als; ≤=kleiner gleich; ≥=größer gleich; ≠=ungleich;
        ≈=ungefähr; ±=plus minus; ^2=hoch zwei; ^3=hoch drei; ^=hoch {}; √=Wurzel aus; ✓=ja; ✗=nein;
        star=ein Stern; stars={} Sterne; stars_of={} von {} Sternen; cent=Cent; and_cents={bare};
        half=ein halber/eine halbe/ein halbes; and_half={}einhalb; /2=ein halb; /3=Drittel;
        /4=Viertel; /5=Fünftel; /8=Achtel; /10=Zehntel; address.=Punkt; address@=at;
        address/=Schrägstrich; address-=Bindestrich; address_=Unterstrich; address:=Doppelpunkt"""
    )
    ABBREVIATIONS = table(
        """z._B.=zum Beispiel; d._h.=das heißt; u._a.=unter anderem; u._U.=unter Umständen;
        v._a.=vor allem; i._d._R.=in der Regel; z._T.=zum Teil; ca.=circa; bzw.=beziehungsweise;
        ggf.=gegebenenfalls; evtl.=eventuell; inkl.=inklusive; exkl.=exklusive; zzgl.=zuzüglich;
        usw.=und so weiter; etc.=et cetera; vgl.=vergleiche; bzgl.=bezüglich; bspw.=beispielsweise;
        max.=maximal; mind.=mindestens; Nr.=Nummer; Dr.=Doktor; Prof.=Professor; Hr.=Herr;
        Str.=Straße; Tel.=Telefon; Abs.=Absatz; MwSt.=Mehrwertsteuer; St.=Sankt; tägl.=täglich;
        v._Chr.=vor Christus; n._Chr.=nach Christus; Jh.=Jahrhundert; Hbf=Hauptbahnhof;
        §=Paragraf"""
    )
    SENTENCE_ENDERS = frozenset(("usw.", "etc.", "mwst.", "v._chr.", "n._chr.", "jh.", "tägl."))
    SYMBOLS = table("Euro=EUR; qm=area-square-meter; Stk=piece; dB=decibel; Wh=watt-hour; mAh=mAh")
    UNITS = table(
        """USD=Dollar; GBP=Pfund; CHF=Franken; CHF/100=Rappen; Mio=Million/Millionen;
        Mrd=Milliarde/Milliarden; Tsd=tausend; piece=Stück; decibel=Dezibel;
        concentr-part-per-1e6=ppm; watt-hour=Wattstunde/Wattstunden;
        mAh=Milliamperestunde/Milliamperestunden"""
    )
    FEMININE = (
        r"(?!(?:name|termin|kamin|käse|tage|kunde|junge|ende|auge|\w*paket)$)\w+(?:e|ung|heit|keit|schaft|ion|tät|ik|in|"
        r"ei|nacht|nachricht|person|tür|uhr|mail|zeit|fahrt|zahl|zwiebel|kartoffel|tafel|hand|stadt)"
        r"|nacht|nachricht|person|tür|e|mail|zwiebel|kartoffel|tafel|stunde"
    )
    NEUTER = (
        r"\w*(?:jahr|chen|kind|ei|stück|glas|fenster|licht|gerät|paket|zimmer|kilo|gramm|pfund|mal)"
    )
    SCALES = r"(?:Mio|Mrd|Tsd)\.?|Million(?:en)?|Milliarden?"
    HOUR_MARK = "(?:Uhr|h)"

    def rules(self) -> Rules:
        rules = Rules()

        @rules.add(r"(\d{1,3})\.(?= [^\W\d])")
        def ordinal(found: Found) -> Said:
            if found.follows(_WEAK_N) or found.follows(_WEAK_E):
                return self.day(found, int(found[1]))
            is_item = found.follows(_LINE_START) and noun_after(found) not in self.cldr.months
            return self.cldr.numeral(int(found[1]), "ordinal-n") + "s," if is_item else None

        @rules.add(
            r"1[1-9]\d\d(?![\d%]|[.,]\d| ?(?:[€$%°]|[a-zA-Z]{1,3}\b(?<![aeiou][a-z])(?<!und)))"
        )
        def year(found: Found) -> Said:
            is_year = found.follows(_YEAR_CUE) or self.after_month(found) or int(found[0]) > 1800
            return (
                self.cldr.numeral(int(found[0]), "numbering-year")
                if is_year and not found.precedes(_COUNTED)
                else None
            )

        rules.add(r"([A-ZÄÖÜ]\w{2,30})str\.")(lambda found: f"{found[1]}straße")
        rules.say(r"(?<![\d.,:])1(?= Uhr\b)", "ein")
        return rules

    def gender(self, noun: str) -> str:
        return "neuter" if noun.lower() == "ei" else super().gender(noun)

    def count(self, found: Found, value: int, noun: str) -> str:
        if value != 1 or not (noun[:1].isupper() or re.fullmatch(r"\w{3,}e[nrs]?", noun)):
            return self.cldr.numeral(value)
        if noun.islower() and not noun.endswith("e"):  # An adjective, which shows the case.
            return "einen" if noun.endswith("n") else "ein"
        return "ein" + self._ending(found, noun)

    def _ending(self, found: Found, noun: str) -> str:
        gender = self.gender(noun)
        if noun.partition(" ")[0] in ("Grad", "Prozent", "Euro"):
            return ""
        if found.follows(_DATIVE):
            return "er" if gender == "feminine" else "em"
        if gender == "feminine":
            return "e"
        return "en" if gender == "masculine" and found.follows(_ACCUSATIVE) else ""

    def fraction(self, found: Found, whole: int, top: int, bottom: int, noun: str) -> str | None:
        if (top, bottom) == (1, 2) and whole:
            return self.cldr.numeral(whole, "cardinal-masculine") + "einhalb"
        if (top, bottom) == (1, 2) and noun and len(ending := self._ending(found, noun)) == 2:
            return f"ein{ending} halben"
        return super().fraction(found, whole, top, bottom, noun)

    def span(self, found: Found, low: Number, high: Number, unit: str, noun: str) -> str:
        return re.sub("^ein[se]? ", "ein ", super().span(found, low, high, unit, noun))

    def ordinal(self, value: int) -> str:
        return self.cldr.numeral(value, "ordinal")

    def day(self, found: Found, day: int) -> str:
        form = "-n" if found.follows(_WEAK_N) else "" if found.follows(_WEAK_E) else "-r"
        return self.cldr.numeral(day, f"ordinal{form}")

    def time(self, found: Found, hours: int, minutes: int) -> str:
        hour = self.cldr.numeral(hours, "cardinal-masculine")
        return f"{hour} Uhr {self.cldr.numeral(minutes) if minutes else ''}"
