"""Short numbers that are names: rooms, ports, statuses, models and versions."""

import re

from firstword.text.spoken.english.code_cues import is_cued
from firstword.text.spoken.english.codes import COUNTED, END
from firstword.text.spoken.english.numbers import cardinal, digits, in_pairs
from firstword.text.spoken.rules import Found, Rules, Said

RULES = Rules()

_ROOM_CUE = re.compile(
    r"(?i)\b(?:room|suite|apt|apartment|unit|highway|route|error|status|http|boeing|rtx|gtx|"
    r"port)\.?(?: number| is)*:? #?$|\b(?:port|room)s? (?:\d{2,5}(?:[-–]|,? (?:and |or |to )?))*$"
)
_STREET = re.compile(
    r"[A-Z]? (?:[NSEW]\.? )?(?:(?:[A-Z][a-z]+|\d+[a-z]{2}) ){1,3}"
    r"(?:St|Street|Ave|Avenue|Rd|Road|Blvd|Boulevard|Dr|Drive|Lane|Ln|Way|Court|Place|Parkway|"
    r"Terrace)\b"
    r"| (?:error|status|response|OK|Not Found|Bad [GR]|Unauthorized|Forbidden|Too Many|Internal S|"
    r"Service Un|Gateway T)|\([a-z]\)|[pi]\b"
)


_RESPONSE = re.compile(r"\b(?:return(?:s|ed|ing)?|respond(?:s|ed) with|thr[eo]ws?)(?: an?)? $")


@RULES.add(rf"[345]0[1-9]{END}")
def _http_status(found: Found) -> Said:
    return in_pairs(found[0]) if found.follows(_RESPONSE) and not found.precedes(COUNTED) else None


@RULES.add(r"\d{3,4}(?!\d|[.,:/]\d)")
def _room(found: Found) -> Said:
    return in_pairs(found[0]) if found.follows(_ROOM_CUE) or found.precedes(_STREET) else None


_VERSION_CUE = re.compile(
    r"(?:\b(?i:version|python|release|section|ver\.?)|OS|Ubuntu|Android|Node) $"
)


_HOST = re.compile(r"(?:\d\.\d+\.\d+|localhost|\])$")


@RULES.add(r"([:/])(\d{1,5})\b")
def _port_or_mask(found: Found) -> Said:
    if not found.follows(_HOST):
        return None
    return f"colon {digits(found[2])}" if found[1] == ":" else f"slash {cardinal(found[2])}"


RULES.add(r"(\d{4,5}):(\d{2,5})\b")(lambda found: f"{digits(found[1])} colon {digits(found[2])}")


@RULES.add(r"(?:(?<=\*)|(?<=\*#))(?<!\d\*)(?<!\d \*)\d{2,6}(?=[#* .,]|$)")
def _star_code(found: Found) -> Said:
    return digits(found[0]) if found.follows(_STAR_CODE) else None


_STAR_CODE = re.compile(r"(?:^|[A-Za-z:,] )\*#?$")
_MODEL = re.compile(
    r"(?:\b[A-Za-z]{1,4}\d{1,4}[A-Za-z]{0,2}|\b[A-Z]{2,4})-$|\b(?:Ryzen|Ultra) \d[ -]$"
)


@RULES.add(r"\d{3,5}(?=[A-Z]{1,3}\d?\b|[^\w%]|$)(?![.,]\d)")
def _model_number(found: Found) -> Said:
    return in_pairs(found[0]) if found.follows(_MODEL) and not is_cued(found) else None


@RULES.add(r"([vV](?=\d))?(\d++(?:\.(?:\d++|x\b))*+)")
def _version(found: Found) -> Said:
    parts = found[2].split(".")
    if not (
        len(parts) > 2
        or found[0][0] == "v"
        or (len(parts) == 2 and (found[1] or parts[1] == "x" or found.follows(_VERSION_CUE)))
    ):
        return None
    if len(parts) == 4 and not found[1] and "x" not in parts:  # An IP address.
        return " dot ".join(map(digits, parts))
    said = " point ".join(part if part == "x" else cardinal(part) for part in parts)
    return f"version {said}" if found[1] and not found.follows(_VERSION_CUE) else said
