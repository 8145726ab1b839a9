"""The words before a number which show that it names something and counts nothing."""

import re

from firstword.text.spoken.rules import Found

_FILLERS = "is|was|are|number|no|num|code|id|us|me|them|at|on|in|with|be|will|to|now|reads"
_LINK = rf"(?:\W{{1,3}}(?:{_FILLERS})\b){{0,4}}(?:[^\w.!?]{{1,4}}|(?<![a-z]{{4}})\.\W{{0,2}})$"
CALL_CUE = re.compile(
    rf"(?i)\b(?:call(?:ing|ed)?|dial(?:ing|ed)?|text|ring|(?:tele)?phone|tel|fax|mobile|cell|"
    rf"(?:hot|help|life)line|emergenc(?:y|ies)|services|contact|number|"
    rf"reach(?:ed)?(?= (?:us|me|them|at|on)\b)){_LINK}"
    r"|\btext \S+ to $|\b(?:call|dial) [-\d() ]{3,16}[^.\d]{1,24}$"
)
_NUMBERED = (
    r"(?:account|card|order|booking|ticket|case|invoice|policy|member(?:ship)?|claim|routing|"
    r"reservation|customer|employee|student|patient|passport|licen[cs]e|transaction|receipt|"
    r"prescription|loyalty|flyer|security|model|part|item|parcel|package|shipment|meeting|badge|"
    r"application|quote|request|incident|return|refund|RMA)"
)
NAMES_CODE = (
    r"(?:(?:pass|post|zip ?|bar)?codes?|pin|otp|password|zip|id|reference|confirmation|tracking|"
    rf"serial|locator|plate|pnr|vin|sku|imei|iban|token|voucher|coupon|combination|"
    r"last (?:\d|four) digits|(?:activation|licen[cs]e|product|recovery|access) key|"
    rf"{_NUMBERED} (?:numbers?|no\b))"
)
# What can follow the noun itself. Another noun would be the subject: "the token limit is".
_ASIDE = (
    r"(?: (?:number|code))?(?:,| \(| (?:for|to|of|on|in|from|that|which|you|we|I|they|should|will|"
    r"is|are|has|here|[a-z]+ed|sent|given|shown|below|today|again)\b)"
)
_CODE_CUE = re.compile(
    rf"(?i)\b(?:{NAMES_CODE}|ref|ext|extension|isbn|cvv|ssn|ending|ends in|ends with|digits|"
    rf"reply with|flight(?! (?:is|was|at|to|will)\b)|enter|{_NUMBERED}(?= ?(?:#|$))){_LINK}|#$"
    r"|\bflight\b.{0,8} (?-i:[A-Z][A-Z\d]) $|\bon (?-i:[A-Z]{2}) $"
    rf"|\b{NAMES_CODE}(?: number)?(?: is|:)\s+(?-i:[A-Z]{{1,3}}) $"
    # "The code for your booking is", and a heading over the code.
    rf"|\b{NAMES_CODE}(?:{_ASIDE}(?:[^.!?\d\n]|(?<=\b[MD][rs])\.|(?<=\bMrs)\.){{0,70}}"
    r"(?:\b(?:is|was|are|be|as|reads|use|(?:changed|(?:re)?set|updated) to)[:,]?|:)|\.)\s+$"
    rf"|\b{NAMES_CODE}\b[^.!?\d]{{0,50}}[.!] (?:It(?:'s| is)|Here it is|That's)[:,]? $"
    rf"|\b{NAMES_CODE}\b[^.!?\d]{{0,24}}"
    r"(?:(?-i:[A-Z\d-]{4,20}(?: \d{4})?)(?:,|,? and|,? or|,? not) ){1,4}$"
)
# These come before counts too, so they cue only what is long and looks like no count.
_WEAK_CUE = re.compile(
    rf"(?i)\b(?:{_NUMBERED}s?|errors?|use|type|(?:logged|filed|registered) (?:as|under))"
    r"(?:,|:|(?:(?<=ticket)|(?<=case)) is:?)? \(?#?(?:[A-Z\d-]{5,20}(?:,|,? and|,? or) #?)*$"
    rf"|\b{NAMES_CODE}\b[^.!?\d$]{{0,40}}(?::| —)\s+$"
)
_CUE_AFTER = re.compile(
    rf"(?i)\d* (?:(?:is|as) (?:your|the) (?:[\w-]+ ){{0,3}}{NAMES_CODE}\b"
    r"|to (?:(?:sign|log) ?in|verify|confirm your|reset your)\b)"
)
_CUE_REACH = 120


def is_cued(found: Found) -> bool:
    return bool(found.follows(_CODE_CUE, _CUE_REACH))


def is_weakly_cued(found: Found) -> bool:
    return bool(found.follows(_WEAK_CUE))


def is_cued_after(found: Found) -> bool:
    return bool(found.precedes(_CUE_AFTER))
