"""Abbreviations, initials and letters that a phonemiser would misread."""

import re

from firstword.text.spoken.english.numbers import spell
from firstword.text.spoken.rules import Found, Rules, Said, any_of, table

RULES = Rules()

# Read so with or without a full stop.
_ALWAYS = table(
    """e.g E.g eg=for example; i.e I.e=that is; etc=et cetera; vs Vs=versus;
    approx Approx=approximately;
    Mr=Mister; Mrs=Missus; Ms=Miz; Prof=Professor; Jr=Junior; Sr=Senior; Mt=Mount; Sgt=Sergeant;
    Capt=Captain; Lt=Lieutenant; Ave=Avenue; Blvd=Boulevard; Rd=Road; Ln=Lane; Hwy=Highway;
    Pkwy=Parkway; Dept dept=department; Inc=Incorporated; Ltd=Limited; Corp=Corporation;
    Bros=Brothers; govt Govt=government; misc Misc=miscellaneous; appt=appointment;
    avg Avg=average; qty Qty=quantity; Ph.D=P H D; w/o=without; b/c=because;
    N/A n/a=not applicable"""
)
_BEFORE_NAME = table(
    """Gen=General; Gov=Governor; Sen=Senator; Rep=Representative; Rev=Reverend; Col=Colonel;
    Maj=Major; Pres=President; Hon=Honorable; Fr=Father; Ft=Fort; v=versus"""
)
_BEFORE_NUMBER = table(
    """No no=number; Nos nos=numbers; p pg=page; pp=pages; Vol vol=volume; Ch ch=chapter;
    Fig fig=figure; Sec=section; Art=article; Apt apt=apartment; Ste=suite; Rm=room; Eq=equation;
    ext Ext=extension; Tel tel=telephone; c ca=circa; est Est=estimated; Ep=episode;
    Ver ver=version"""
)
_MID_SENTENCE = table(
    "incl=including; excl=excluding; esp=especially; cf=compare; Co=Company; max=max; min=min;"
    " al=al"
)
# Its full stop is the abbreviation's own, unless a new sentence seems to start.
_NEW_SENTENCE = (
    r"(?= (?:The|It|This|That|They|We|You|He|She|I|If|But|And|Then|There|In|A|Please)\b(?!\.))"
)


@RULES.add(rf"({any_of(_ALWAYS)})(?![\w-]|\.[a-z])(\.)?")
def _always(found: Found) -> Said:
    return _ALWAYS[found[1]]


@RULES.add(rf"({any_of(_BEFORE_NAME)})\.(?= [A-Z])(?!{_NEW_SENTENCE})")
def _before_name(found: Found) -> Said:
    return _BEFORE_NAME[found[1]]


_ANSWER = re.compile(r"\b(?:is|was|said|say|or) $")


@RULES.add(rf"({any_of(_BEFORE_NUMBER)})\.(?= ?[\d#+(]\d*\b| \d| [IVX]{{2,}}\b)")
def _before_number(found: Found) -> Said:
    return None if found[1] == "no" and found.follows(_ANSWER) else _BEFORE_NUMBER[found[1]]


@RULES.add(rf"({any_of(_MID_SENTENCE)})\.(?=,| [a-z\d($])")
def _mid_sentence(found: Found) -> Said:
    return _MID_SENTENCE[found[1]]


_STREET_NAME = re.compile(
    r"(?:\b(?!(?:Visit|See|Ask|Call|Meet|The|In|At|To|From|On|And|But|Dear|Hi|Hello|Thanks|Try|"
    r"Contact|Near|When|If|Then|Today|Happy|Mount|Port|East|[A-Z][a-z]+day)\b)[A-Z][a-z]+|"
    r"\d(?:st|nd|rd|th)) $"
)
_NUMBERED_STREET = re.compile(r"\d+ (?:[A-Z]\w*\.? ){1,3}$")
_NAME_AFTER = re.compile(rf"(?!{_NEW_SENTENCE}) ?[A-Z]")


@RULES.add(r"(St|Dr)\b\.?")
def _title_or_street(found: Found) -> Said:
    title, street = ("Saint", "Street") if found[1] == "St" else ("Doctor", "Drive")
    if found.precedes(_NAME_AFTER):
        return street if found.follows(_NUMBERED_STREET) else title
    return street if found.follows(_STREET_NAME) else title


@RULES.add(r"(?:[A-Z](?:\.[A-Z]){1,7}|a\.k\.a|p\.s)(?![\w])(?:\.(?!'))?(\.?'s\b)?")
def _initialism(found: Found) -> Said:
    letters = found[0].removesuffix(found[1])
    return spell(letters).rstrip("-") + "'s" if found[1] else spell(letters)


COMPASS = table("N=north; S=south; E=east; W=west")
_STREET = r"(?:[A-Z][a-z]+|\d+[a-z]{2}) (?:St|Street|Ave|Avenue|Rd|Road|Blvd|Boulevard)\b"
RULES.add(rf"(?<=\d )([NSEW])\.?(?= {_STREET})")(lambda found: COMPASS[found[1]])


_WEATHER = re.compile(
    r"(?i)\b(?:winds?|gust\w*|breeze|heading|head|bearing|facing|faces|moving|direction|swell|"
    r"miles?|km)\b[^.]{0,32}$|\d ?(?:mph|km/h|kts?|knots|°) $"
)
_WIND_AFTER = re.compile(
    r" (?:winds?|breeze|gusts?|swell|corner|at \d|\d+[-\d]* ?(?:mph|km/h|k[nt]))"
)
_ON_STREET = re.compile(r"\b(?:St|Street|Ave|Avenue|Rd|Road|Blvd)\.?,? $|\d $")


@RULES.add(r"(?:[NS]?[NS][EW]|[EW][NS][EW]|[NSEW])(?![\w&'-]|\.\w|/[A-Z]\b)")
def _compass_point(found: Found) -> Said:
    if len(found[0]) == 1 and found.follows(_AFTER_NUMBER):
        return None
    named = found.follows(_WEATHER) or (len(found[0]) == 2 and found.follows(_ON_STREET))
    if not (named or found.precedes(_WIND_AFTER)):
        return None
    return "-".join(
        filter(
            None, ("".join(map(COMPASS.get, part, part)) for part in (found[0][:-2], found[0][-2:]))
        )
    )


_AFTER_NUMBER = re.compile(r"\d ?$")
_AFTER_LOWER_CASE_NOUN = re.compile(
    r"(?i)\b(?:vitamin|plan|option|type|grade|class|an?|letter|point) $"
)
_NO_INITIAL = re.compile(r"[\d°]$|\b(?:Henry|Elizabeth|Charles|War|Chapter|Part|Act) $")


@RULES.add(rf"([A-Z])\.(?= [A-Z])(?!{_NEW_SENTENCE})")
def _initial(found: Found) -> Said:
    return (
        None
        if found.follows(_AFTER_LOWER_CASE_NOUN) or found.follows(_NO_INITIAL)
        else spell(found[1])
    )


@RULES.add(r"([AaPp])\.[Mm]\b\.?")
def _meridiem(found: Found) -> Said:
    return f"{found[1].upper()}M"


_MID_PHRASE = re.compile(r"(?:[a-z] |[\d&/]|& )$")
_TITLE_WORD = re.compile(r" [A-Z][a-z]")
_LETTER_AFTER = re.compile(r" ?[-+&=*/<>×]|[\d²³)]| (?:and|or|is|to|through|vs|has)\b")
_SIGNED = re.compile(r" [-+<>]\S")


@RULES.add(r"[Aa](?![^\W\d²³]|['\d]|-[a-z])")
def _letter_a(found: Found) -> Said:
    if found[0] == "A" and found.follows(_MID_PHRASE) and not found.precedes(_TITLE_WORD):
        return spell("A")
    return spell("A") if found.precedes(_LETTER_AFTER) and not found.precedes(_SIGNED) else None


# espeak-ng makes words of these.
@RULES.add(r"(AWS|ETA|FAQ|LED|IoT|IRA|GPU(?=s)|aka|(?<=[Tt]he )WHO|AAA?|AT(?=&))(s?)\b")
def _acronym(found: Found) -> Said:
    return spell(found[1]).rstrip("-") + "'s" if found[2] else spell(found[1])


RULES.say(r"Ctrl\b", "Control")
RULES.say(r"Cmd\b", "Command")
RULES.say(r"w/(?= )", "with")
