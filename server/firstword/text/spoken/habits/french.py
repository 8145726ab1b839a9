"""French."""

from firstword.text.spoken.habits.romance import Romance
from firstword.text.spoken.numerals import roman_value
from firstword.text.spoken.rules import Found, Rules, Said, table


class French(Romance):
    NAMES = table(
        """to ratio=à; per=par; over=sur; of=de; &=et; +=plus; ×=fois; ÷=divisé par; ==égale;
        <=inférieur à; >=supérieur à; ≤=inférieur ou égal à; ≥=supérieur ou égal à; ≠=différent de;
        ≈=environ; ±=plus ou moins; ^2=au carré; ^3=au cube; ^=puissance {}; √=racine de; ✓=oui;
        ✗=non; star=une étoile; stars={} étoiles; stars_of={} étoiles sur {}; cent=centime/centimes;
        and_cents={bare}; half=un demi/une demi; and_half={} et demi/{} et demie; /2=un demi;
        /3=tiers; /4=quart/quarts; /5=cinquième/cinquièmes; /8=huitième/huitièmes;
        /10=dixième/dixièmes; address.=point; address@=arobase; address/=slash; address-=tiret;
        address_=tiret bas; address:=deux-points"""
    )
    ABBREVIATIONS = table(
        """env.=environ; p._ex.=par exemple; ex.=exemple; c.-à-d.=c'est-à-dire; etc.=et cetera;
        M.=monsieur; MM.=messieurs; Mme=madame; Mmes=mesdames; Mlle=mademoiselle; Dr Dr.=docteur;
        Pr=professeur; av.=avenue; bd bd.=boulevard; n° nº=numéro; tél.=téléphone; St=saint;
        Ste=sainte; rdv RDV=rendez-vous; svp SVP=s'il vous plaît; av._J.-C.=avant Jésus-Christ;
        apr._J.-C.=après Jésus-Christ; max.=maximum; cf.=voir"""
    )
    SENTENCE_ENDERS = frozenset(("etc.", "av._j.-c.", "apr._j.-c.", "max."))
    SYMBOLS = table("euro euros=EUR; mn=duration-minute; dB=decibel") | {
        "c. à soupe": "volume-tablespoon",
        "c. à café": "volume-teaspoon",
    }
    UNITS = table(
        """USD=dollar/dollars; M=million/millions; Md Mds=milliard/milliards; k=mille;
        decibel=décibel/décibels"""
    )
    FEMININE = (
        r"(?:heure|minute|seconde|semaine|personne|nuit|fois|cuillère|tasse|livre|tonne|pièce|"
        r"chambre|fenêtre|porte|lampe|lumière|alarme|place|page|pomme|gousse|tranche|tâche|étoile|"
        r"boîte|voiture|chose|orange|tomate|banane|pizza|photo|chanson|maison|étape|partie|part|"
        r"\w+(?:[st]ion|ée|[^a]ie|ette|elle|ille|ure|[ae]nce|ise|ine|ade|ité|otte|ande))s?"
    )
    SCALES = r"millions?|milliards?|(?:Mds?|M|k)(?= ?[€$])"
    HOUR_MARK = r"(?:heures?|h)"
    THOUSAND = "mille"

    def rules(self) -> Rules:
        rules = Rules()

        @rules.add(r"(2[0-4]|[01]?\d) ?h ?([0-5]\d)(?![\d%]|[.,]\d)(?: ?min\b)?")
        def time(found: Found) -> Said:
            return self.time(found, int(found[1]), int(found[2]))

        @rules.add(r"(?:(\d{1,6})|(?![LCDMV]e|Ier?e)([IVX]{1,6}))(er|[èe]?re|i?[èe]me|e|nde?)s?\b")
        def ordinal(found: Found) -> Said:
            value = int(found[1]) if found[1] else roman_value(found[2])
            if found[3].startswith("nd"):
                return "seco" + found[3]
            if found[2] and len(found[2]) == 1 and found[3] not in ("e", "er"):
                return None
            return self.ordinal(value, "feminine" if found[3].endswith("re") else "masculine")

        rules.add(r"(\d{1,6}) ?€ ?(\d\d)\b")(
            lambda f: self.money(f, self.parse(f"{f[1]},{f[2]}"), "EUR")
        )
        return rules

    def of(self, amount: str, name: str) -> str:
        return super().of(amount, name).replace(" de eu", " d'eu")

    def day(self, found: Found, day: int) -> str:
        return "premier" if day == 1 else self.cldr.numeral(day)

    def time(self, found: Found, hours: int, minutes: int) -> str:
        hour = f"{self.hours(hours)} heure{'s' * (hours > 1)}" if hours % 24 else "minuit"
        return f"{hour} {self.hours(minutes) if minutes else ''}"
