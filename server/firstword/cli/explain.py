"""`firstword explain`: how a text will be cut and read."""

import itertools
import json
import sys
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, BinaryIO

import click

from firstword import languages
from firstword.cli.explain_voices import TextVoice, word_phonemes
from firstword.cli.options import cache_dir_option, option
from firstword.core.requests import Start
from firstword.core.routing import Router
from firstword.errors import FirstwordError
from firstword.text.cutter import Cutter
from firstword.text.lexicon import Lexicon
from firstword.text.segments import PLAIN_PROSODY, Notice, Passage, Segment
from firstword.text.spoken import speak

_MARGIN = " " * 12


@dataclass
class Explanation:
    passage: Passage
    segment: Segment
    skipped: list[Notice]
    tag_problems: list[Notice]
    phonemes: list[str] | None = None


@click.command("explain")
@click.argument("text", required=False)
@option("--language", help="In BCP 47. Without it, the voice's own, or en-US.")
@click.option("--voice", metavar="NAME_OR_FILE", help="Without it, the default for the language.")
@option("--phonemes", is_flag=True, help="Show each word's IPA, or its pinyin.")
@option("--json", "as_json", is_flag=True, help="Print one JSON object for each segment.")
@option("--plain", is_flag=True, help="Treat none of the text as Markdown, HTML or tags.")
@option("--lexicon", type=click.File("rb"), help="A pronunciation lexicon.")
@cache_dir_option
def command(
    text: str | None,
    language: str | None,
    voice: str | None,
    phonemes: bool,
    as_json: bool,
    plain: bool,
    lexicon: BinaryIO | None,
    cache_dir: Path,
) -> None:
    """Show how TEXT, or standard input, will be cut and read, and what its tags do."""
    if language and not languages.is_tag(language):
        raise FirstwordError("--language is not a BCP 47 tag: use one like en-US")
    entries = Lexicon.parse(_decode(lexicon, "The lexicon", "utf-8-sig")) if lexicon else None
    chosen = TextVoice.named(voice, cache_dir) if voice else TextVoice.default(language or "en-US")
    language = language or chosen.voice.languages[0]
    if text is None:
        text = _decode(sys.stdin.buffer, "Standard input", "utf-8")
    cutter = Cutter(language, plain=plain, lexicon=entries)
    cutter.push(text)
    cutter.finish()
    while passage := cutter.take():
        for found in _explain(passage, chosen, language, entries, phonemes=phonemes):
            if not as_json:
                click.echo(f"\n{_MARGIN}".join(_lines(found, text)))
            elif found.segment.words or _effects(found):
                click.echo(json.dumps(_fields(found), ensure_ascii=False))


def _decode(file: BinaryIO, name: str, encoding: str) -> str:
    try:
        return file.read().decode(encoding)
    except UnicodeDecodeError:
        raise FirstwordError(f"{name} is not UTF-8 text: convert it to UTF-8.") from None


def _explain(
    passage: Passage, voice: TextVoice, language: str, lexicon: Lexicon | None, *, phonemes: bool
) -> Iterator[Explanation]:
    """As if the server had a voice for each language that a tag names."""
    if passage.language and languages.primary(passage.language) != languages.primary(language):
        language, voice = passage.language, TextVoice.default(passage.language)
    router = Router(voice.alone(lexicon), Start(language=language))
    route = router.route(replace(passage, voice="", language=""))
    skipped, problems = route.skipped, route.tag_problems
    for part in route.parts:
        assert isinstance(part.text, Passage)
        language = part.choice.delivery.language
        segment = speak(part.text, language, lexicon)
        tagged = replace(part.text, voice=passage.voice, language=passage.language)
        found = Explanation(tagged, segment, skipped, problems, [] if phonemes else None)
        if phonemes and segment.words:
            said = voice.transcribe(segment, language)
            found.phonemes = word_phonemes(segment, said, language)
            skipped += _notices(segment, said.unread_words, "the voice has no sound for it")
            problems += _notices(segment, said.ignored_phonemes, "the voice lacks these phonemes")
        yield found
        skipped, problems = [], []


def _notices(segment: Segment, words: Iterable[int], reason: str) -> list[Notice]:
    return [Notice(segment.words[i].text_start, segment.words[i].text_end, reason) for i in words]


def _effects(found: Explanation) -> dict[str, Any]:
    """Those that it has."""
    passage, prosody = found.passage, []
    for style, group in itertools.groupby(found.segment.words, lambda word: word.prosody):
        if style != PLAIN_PROSODY:
            words = list(group)
            span = {"text_start": words[0].text_start, "text_end": words[-1].text_end}
            prosody.append(span | asdict(style))
    effects = {
        "voice": passage.voice,
        "language": passage.language,
        "prosody": prosody,
        "marks": list(map(asdict, passage.marks)),
        "skipped": list(map(asdict, found.skipped)),
        "tag_problems": list(map(asdict, found.tag_problems)),
    }
    pause = {} if passage.pause is None else {"pause_ms": round(passage.pause * 1000)}
    return {name: value for name, value in effects.items() if value} | pause


def _fields(found: Explanation) -> dict[str, Any]:
    segment = found.segment
    fields: dict[str, Any] = {
        "text_start": segment.text_start,
        "text_end": segment.text_end,
        "spoken_form": segment.spoken_form,
    }
    if found.phonemes is not None:
        fields["words"] = [
            {"text_start": word.text_start, "text_end": word.text_end, "phonemes": phonemes}
            for word, phonemes in zip(segment.words, found.phonemes, strict=True)
        ]
    return fields | _effects(found)


def _lines(found: Explanation, text: str) -> Iterator[str]:
    def quoted(span: dict[str, Any]) -> str:
        return repr(text[span["text_start"] : span["text_end"]])

    segment, effects = found.segment, _effects(found)
    span = f"{segment.text_start}-{segment.text_end}"
    yield f"{span:<11} {text[segment.text_start : segment.text_end]!r}"
    yield f"{segment.spoken_form}  [{segment.ending.name.lower()}]" if segment.words else "[silent]"
    for word, phonemes in zip(segment.words, found.phonemes or (), strict=False):
        yield f"  {word.text}  /{phonemes}/"
    yield from (f"{name}: {effects[name]}" for name in ("voice", "language") if name in effects)
    for each in effects.get("prosody", ()):
        style = "rate {rate:g}, volume {volume:.2g}, pitch {pitch_semitones:+.2g} semitones"
        yield f"prosody: {quoted(each)} at {style.format_map(each)}"
    yield from (f"mark: {mark.name!r} at {mark.text_offset}" for mark in found.passage.marks)
    if "pause_ms" in effects:
        yield f"pause: {effects['pause_ms']} ms"
    for name, label in (("skipped", "skipped"), ("tag_problems", "tag problem")):
        yield from (f"{label}: {quoted(each)}: {each['reason']}" for each in effects.get(name, ()))
