"""Dates and times."""

import datetime
import re
from collections.abc import Callable

from firstword.text.spoken.cldr.grammar import Grammar, Number
from firstword.text.spoken.cldr.quantities import LETTER
from firstword.text.spoken.rules import CONTEXT, Found, Rules, Said, any_of
from firstword.text.spoken.source import Source

_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_MONTH = r"(?:1[0-2]|0?[1-9])"
_END = r"(?![\d%]|[-.,:/]\d)"
_HOUR = r"(2[0-4]|[01]?\d)"
_SOME_DAYS = re.compile(
    r"(?i)\b(?:am|vom|zum|bis|den|ab|le|du|au|el|del|al|il|dal|dia|em|op|dnia) $"
)


def dates(grammar: Grammar, read: Callable[[Source, int], str]) -> Rules:
    """`read` says a text from some place on, by all the language's rules."""
    rules, cldr = Rules(), grammar.cldr
    short_months, short_days = cldr.short_names()
    month = rf"(?i:{any_of(cldr.months)}|{any_of(short_months)}(?!{LETTER}))"

    until = rf"(?:(?: ?[-–] ?| {LETTER}{{1,3}} )\d\d?[.:]\d\d)"

    def say(found: Found, year: str, month: str, day: str) -> str | None:
        if int(month) > 12 or (cldr.date_order == "mdy" and int(day) <= 12 and found[1] != year):
            month, day = day, month
        try:
            date = datetime.date(
                int(year.rjust(4, "0")) + 2000 * (len(year) < 4), int(month), int(day)
            )
        except ValueError:
            return None
        written = cldr.write_date(date, "dmy" if year else "dm")
        start = found.match.start()
        before = found.match.string[max(0, start - CONTEXT) : start]  # It decides the case.
        return read(Source(before + written), len(before))

    @rules.add(rf"([12]\d{{3}})([-/.])({_MONTH})\2({_DAY})(?:T(?=\d\d:)|{_END})")
    def year_first(found: Found) -> Said:
        return say(found, found[1], found[3], found[4])

    @rules.add(rf"({_DAY})([-/]|\. ?)({_DAY})\2([12]\d{{3}}|(?<=\d\d.)\d\d){_END}(?: ?[гr]\.)?")
    def year_last(found: Found) -> Said:
        return say(found, found[4], found[3], found[1])

    @rules.add(rf"({_DAY})(?:\.({_MONTH})\.(?!\d)|/({_MONTH}){_END})")
    def without_year(found: Found) -> Said:
        return say(found, "", found[2] or found[3], found[1]) if found.follows(_SOME_DAYS) else None

    @rules.add(rf"(?:(?<=\bkl\. )|(?<=\bkl )|(?<=\bklo )){_HOUR}\.([0-5]\d)()(?!\d)")  # Nordic.
    @rules.add(
        rf"{_HOUR}(?::|\.(?=\d\d{until}? ?{grammar.HOUR_MARK}(?!{LETTER})))([0-5]\d)"
        rf"(?::([0-5]\d)(?:\.\d+)?(?:Z|[-+]\d\d:\d\d)?)?(?!\d|:\d)"
        rf"(?: ?{grammar.HOUR_MARK}(?!{LETTER}))?"
    )
    def time(found: Found) -> Said:
        said = grammar.time(found, int(found[1]), int(found[2]))
        if not found[3].strip("0"):
            return said
        return f"{said}, {grammar.measure(found, Number(found[3].lstrip('0')), 'duration-second')}"

    mark = r"(?:\.|er|[º°ª]|-?(?:го|е|go))?"
    joint = rf"(?: ?[-–] ?| {LETTER}{{1,3}} (?:(?:zum|al|el) )?)"

    @rules.add(rf"({_DAY}){mark}(?=(?:{joint}{_DAY}{mark})? (?:de )?{month})")
    def day(found: Found) -> Said:
        return grammar.day(found, int(found[1])) or (found[0] if found[0][-1] == "." else None)

    rules.add(r"(?<=\.)[-–](?=\d)")(lambda _: grammar.names.get("to"))
    after_day = re.compile(r"\d(?:\.|er)? (?:de )?$")
    before_day = re.compile(rf",? {_DAY}(?:\.\d|\.? (?:de )?{month})")

    @rules.add(rf"({any_of(short_months)})(?!{LETTER})(?:\.(?= [\da-zа-я]|,))?")
    def short_month(found: Found) -> Said:
        return short_months[found[1]] if found.follows(after_day) else None

    weekdays = {short.lower(): name for short, name in short_days.items()}
    weekday = rf"((?i:{any_of(weekdays)}))(?!{LETTER})"

    @rules.add(rf"{weekday}\.? ?[-–] ?{weekday}(?:\.(?= \d|:))?")
    def days(found: Found) -> Said:
        first, last = (weekdays.get(found[n].lower(), found[n]) for n in (1, 2))
        joint = "-" if "from" in grammar.names else grammar.names.get("to", "-")  # No cases here.
        return f"{first} {joint} {last}" if first != last else None

    @rules.add(rf"({any_of(short_days)})(?!{LETTER})\.?")
    def short_day(found: Found) -> Said:
        return short_days[found[1]] if found.precedes(before_day) else None

    return rules
