"""Which voice says each part of a passage: by its tags, and then by its runs of script."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from firstword import languages
from firstword.core.controls import own_language
from firstword.core.requests import Start
from firstword.core.voices import VoiceChoice, Voices
from firstword.errors import FirstwordError
from firstword.text import foreign
from firstword.text.foreign import Stretch
from firstword.text.segments import Notice, Passage, Segment
from firstword.text.slices import slice_passage
from firstword.text.spoken.characters import fold

MOST_BORROWED_WORDS = 3  # Latin words in a row that stay with the voice of a foreign sentence.
LEAST_KANA_SHARE = 0.25  # Below it, kana among Chinese characters are quoted, and not Japanese.
FACE = "it is a drawing, and not words"
_TRAILING_MARKS = re.compile(r"[^\w(\[“‘「『《（$€£¥]*")


@dataclass(frozen=True)
class Part:
    """What one voice says without a break."""

    text: Passage | Segment
    choice: VoiceChoice
    pause: float | None = None  # As in a passage.


@dataclass
class Route:
    parts: list[Part] = field(default_factory=list)
    skipped: list[Notice] = field(default_factory=list)
    tag_problems: list[Notice] = field(default_factory=list)
    lost_words: bool = False  # What was skipped is more than a face or a stray letter.


class Router:
    """One utterance's."""

    def __init__(self, voices: Voices, start: Start) -> None:
        self._voices, self._start = voices, replace(start, trace_context={})
        self.chosen = self._previous = voices.choose(start)
        self._substitutes: dict[tuple[str, str], VoiceChoice] = {}

    def sole_choice(self, passage: Passage) -> VoiceChoice | None:
        """For an open passage: its voice, unless its script may call for another."""
        return None if any(languages.script_runs(passage.clean)) else self._tagged(passage, [])

    def route(self, passage: Passage) -> Route:
        route = Route(tag_problems=list(passage.tag_problems))
        choice = self._tagged(passage, route.tag_problems)
        others: list[tuple[Stretch, VoiceChoice]] = []
        if not passage.clean.isascii():
            passage, others = self._find_others(passage, choice, route)
        cuts = _cuts(passage.clean, choice, others)
        for (start, voice), (end, _) in pairwise([*cuts, (len(passage.clean), choice)]):
            part = slice_passage(passage, start, end) if cuts[1:] else passage
            route.parts.append(Part(part, voice, part.pause))
            route.tag_problems += _beyond_voice(part, voice)
            self._previous = voice if part.clean.strip() else self._previous
        return route

    def _tagged(self, passage: Passage, problems: list[Notice]) -> VoiceChoice:
        choice, reasons = self.chosen, []
        if passage.voice and passage.voice != choice.listed.name:
            try:
                choice = self._substitute(passage.voice)
            except FirstwordError:
                reasons.append("<voice> was ignored, because that voice is not loaded")
        if passage.language:
            if speaker := self._speaking(passage.language, choice):
                choice = speaker
            else:
                reasons.append("<lang> was ignored, because no loaded voice speaks that language")
        if passage.clean.strip():
            problems += [Notice(passage.text_start, passage.text_end, each) for each in reasons]
        return choice

    def _find_others(
        self, passage: Passage, choice: VoiceChoice, route: Route
    ) -> tuple[Passage, list[tuple[Stretch, VoiceChoice]]]:
        """The passage with blanks for what is skipped, and the stretches for other voices."""
        text = foreign.mend_lookalikes(passage.clean)
        unlisted = foreign.blank(text, _listed(passage, text, choice))
        skipped = dict.fromkeys(foreign.faces(unlisted), FACE)
        unlisted = foreign.blank(unlisted, skipped)
        others = []
        for stretch, language in self._foreign(unlisted, choice):
            if other := self._reader(language, stretch, choice):
                others.append((stretch, other))
            elif language != choice.delivery.language:  # If it is, the client asked it to try.
                reason = (
                    f"{choice.listed.name} cannot read this script, which looks like the language "
                    f"{language!r}: start the server with a --voice for that language"
                )
                skipped[stretch.start, stretch.end] = reason
                lone = stretch.end - stretch.start == 1 and stretch.runs[0].script != "Hani"
                route.lost_words |= not lone
        route.skipped = [_notice(passage, *span, reason) for span, reason in skipped.items()]
        return replace(passage, clean=foreign.blank(text, skipped)), others

    def _foreign(self, text: str, choice: VoiceChoice) -> Iterator[tuple[Stretch, str]]:
        own = choice.listed.languages[0]
        for whole in foreign.stretches(text):
            strange = [run for run in whole.runs if not languages.writes(own, run.script)]
            stretches = [whole]
            if len(strange) < len(whole.runs):  # Kana, for a voice that reads Chinese characters.
                share = _letters(strange) / _letters(whole.runs)
                if share < LEAST_KANA_SHARE or not self._speaking("ja", choice):
                    stretches = [foreign.stretch_of(text, [run]) for run in strange]
            for stretch in stretches:
                letters = text[stretch.start : stretch.end]
                # Chinese characters alone do not tell Mandarin from Japanese, but context may.
                contexts = (each.delivery.language for each in (choice, self._previous))
                known = (tag for tag in contexts if not languages.foreign_language(letters, tag))
                if language := next(known, None) or languages.foreign_language(letters, own):
                    yield stretch, language

    def _reader(self, language: str, stretch: Stretch, choice: VoiceChoice) -> VoiceChoice | None:
        """A voice of that language, or failing that of another in the same script."""
        spoken = (tag for voice in self._voices.listing for tag in voice.languages)
        scripts = {run.script for run in stretch.runs}
        related = (tag for tag in spoken if all(languages.writes(tag, each) for each in scripts))
        return self._speaking(language, choice) or self._speaking(next(related, "und"), choice)

    def _speaking(self, language: str, choice: VoiceChoice) -> VoiceChoice | None:
        if own := own_language(choice.listed, language):
            if languages.primary(own) == languages.primary(choice.delivery.language):
                return choice
            return replace(choice, delivery=replace(choice.delivery, language=own))
        name = self._voices.speaking(language)
        return self._substitute(name, languages.primary(language)) if name else None

    def _substitute(self, name: str, language: str = "") -> VoiceChoice:
        if (name, language) not in self._substitutes:
            self._substitutes[name, language] = self._voices.substitute(name, self._start, language)
        return self._substitutes[name, language]


def _cuts(
    text: str, choice: VoiceChoice, others: Sequence[tuple[Stretch, VoiceChoice]]
) -> list[tuple[int, VoiceChoice]]:
    """Where each voice begins. A foreign sentence keeps its numbers and its borrowed words."""
    if not others:
        return [(0, choice)]
    runs = [run for stretch, _ in others for run in stretch.runs]
    foreign_sentence = foreign.count_words(text, runs) > len(languages.LATIN_WORDS.findall(text))
    cuts: list[tuple[int, VoiceChoice]] = []

    def begin(position: int, voice: VoiceChoice) -> None:
        if not cuts or cuts[-1][1] != voice:
            cuts.append((position if cuts else 0, voice))

    def own_words(start: int, end: int) -> None:
        gap = text[start:end]
        borrowed = len(languages.LATIN_WORDS.findall(gap)) <= MOST_BORROWED_WORDS
        if not (foreign_sentence and borrowed and not any(languages.script_runs(gap))):
            marks = _TRAILING_MARKS.match(gap)
            if any(map(str.isalnum, gap)):
                begin(start + (marks.end() if marks else 0), choice)

    position = 0
    for stretch, voice in others:
        own_words(position, stretch.start)
        begin(stretch.start, voice)
        position = stretch.end
    own_words(position, len(text))
    return cuts


def _letters(runs: Iterable[languages.ScriptRun]) -> int:
    return sum(run.end - run.start for run in runs)


def _listed(passage: Passage, text: str, choice: VoiceChoice) -> Iterator[tuple[int, int]]:
    """What a tag or the lexicon reads, so that its script does not matter."""
    yield from ((d.start, d.end) for d in passage.directions if d.alias or d.phonemes)
    if choice.lexicon:
        folded, indices = fold(text)
        for start, end, _ in choice.lexicon.find(folded):
            yield indices[start], indices[end - 1] + 1


def _beyond_voice(passage: Passage, choice: VoiceChoice) -> Iterator[Notice]:
    for direction in passage.directions:
        asked = {
            "rate": direction.prosody.rate != 1,
            "pitch": direction.prosody.pitch_semitones != 0,
            "phonemes": bool(direction.phonemes),
        }
        for control, wanted in asked.items():
            if wanted and control not in choice.listed.controls and direction.end > direction.start:
                reason = f"the tag's {control} was ignored, because {choice.listed.name} lacks it"
                yield _notice(passage, direction.start, direction.end, reason)


def _notice(passage: Passage, start: int, end: int, reason: str) -> Notice:
    first, last = passage.origins[start], passage.origins[end - 1]
    return Notice(passage.text_start + first, passage.text_start + last + 1, reason)
