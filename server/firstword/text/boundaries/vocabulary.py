"""Words that tell whether a dot ends a sentence, and whether a gap may be cut. All lower case."""

from firstword.text.markup.syntax import words

_SHORT_MONTHS = words("jan feb mar apr jun jul aug sep sept oct nov dec")
MONTHS = _SHORT_MONTHS | words(
    "january february march april may june july august september october november december"
)
DAYS = words("monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri sat sun")
# These lead into something, so their dot never ends a sentence.
LEADING = words(
    "mr mrs mx messrs prof capt lt sgt cpl pvt cmdr adm maj supt insp mme mlle sra srta "
    "e.g i.e eg ie cf vs viz approx incl excl esp z.b d.h bzw ggf inkl evtl vgl p.ex"
)
# These usually lead into a name: only a word that starts sentences shows that one ended.
BEFORE_NAME = words("ms dr st mt ft sr jr gen gov sen rep rev hon col pres fr ste dept univ dra")
# These end a sentence if a capital follows.
TRAILING = words(
    "etc inc ltd corp co bros llc ave blvd rd ln hwy esq al a.m p.m usw misc govt assn intl "
    "oz lb lbs tsp tbsp qt pt gal hr hrs mins secs yr yrs mo wk sq cu fl km kg cm mm ml mi yd "
    "mon tue tues thu thur thurs fri ca avg pkg doz pkwy appt qty weds"
)
# These are abbreviations only before a number, and may be whole words otherwise.
BEFORE_NUMBER = _SHORT_MONTHS | words(
    "no nos nr fig figs vol vols ch chap sec pp eq art ext tel apt rm est ver ref op min max "
    "pg ep rs wed sat sun"
)
ABBREVIATIONS = LEADING | BEFORE_NAME | TRAILING | BEFORE_NUMBER
# How these are read depends on what follows them.
UNFINISHED = _SHORT_MONTHS | words("ms dr st mt ft gen gov sen rep rev col")
TIME_ZONES = words("eastern central mountain pacific")

SENTENCE_STARTERS = words(
    "a after all also an and are as at because before both but by can could did do does don each "
    "for from he her here his how however i if in is it its let many meanwhile most my next no not "
    "now on once one our please she should since so some that the their then there these they this "
    "those to today turn was we what when where which while who why with would yes you your"
)
# A phrase starts here, so a cut just before sounds natural.
PHRASE_STARTERS = words(
    "about across after although and as at because before between but by during for from if in "
    "into on or over since so than that then though through to under unless until when where "
    "whether which while who with without"
)
# These can change how a number some words later is read, as in "call us at 911".
NUMBER_CUES = dict.fromkeys(words("a an the your this our my each every"), 2) | dict.fromkeys(
    words(
        "call calling called dial dialing dialed text ring phone fax tel telephone mobile cell "
        "hotline helpline lifeline emergency emergencies services contact reach reached number "
        "code passcode postcode pin otp password zip id ref reference confirmation tracking serial "
        "extension isbn ending ends digits flight enter room suite unit gate seat status year due "
        "date expires deadline birthday answer result total sum score scored product rate rated "
        "rating give gave ratio scale odds what what's calculate oven bake temperature"
    ),
    4,
)
# These belong to the word after them.
DANGLING = words("a an the per one each every such rather at via visit email")
# Languages that write "3." for "third".
ORDINAL_DOT_LANGUAGES = words("cs da de et fi hr hu is lb lv nb nn no pl sk sl sr tr")
