"""Turns the server's word times into Pipecat's transcript and LLM context."""

import re
import sys
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from pipecat.frames.frames import (
    AggregatedTextFrame,
    AggregatedTextProgressFrame,
    Frame,
    TTSTextFrame,
)
from pipecat.utils.context.aggregated_frame_sequencer import AggregatedFrameSequencer
from pipecat.utils.text.base_text_aggregator import TextType

from firstword_client.speech_tags import TAG, without_tags
from firstword_client.v1 import speech_pb2 as pb

_PIECE = re.compile(rf"(?:{TAG}|\S)+")
_UNSPACED_LETTERS = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, kana and Han.
UNSPACED = re.compile(f"[{_UNSPACED_LETTERS}]")
_GOES_ON = re.compile(rf"[^\W{_UNSPACED_LETTERS}]")


def pieces(
    text: str, start: int, segment: pb.Segment, *, whole: bool
) -> Iterator[tuple[re.Match[str], pb.Word]]:
    """Each word, and any markup around it. Pipecat loses its place in text that is left out.

    `whole` joins words with no space between them, such as the groups of a telephone number.
    """
    limits = [*(word.text_start for word in segment.words[1:]), segment.text_end]
    for word, limit in zip(segment.words, limits, strict=False):
        for piece in _PIECE.finditer(text, start, max(limit, word.text_end)):
            if piece.start() >= word.text_end:
                break
            if whole and _GOES_ON.match(text, piece.end()):
                break
            start = piece.end()
            yield piece, word


@dataclass
class ContextText:
    """The text of one Pipecat context that no word frame has carried yet."""

    append_to_context: bool
    interruptible: bool
    failed: bool = False
    # Each token as the server got it, and as the LLM wrote it. Transforms make them differ.
    tokens: deque[tuple[str, str]] = field(default_factory=deque)
    # For each word that awaits its frame, where it ends in the text that the server got.
    word_ends: deque[int] = field(default_factory=deque)
    taken: int = 0
    last_pts: int = -1

    def take(self, end: int) -> str:
        """What the LLM wrote, from the last word's end to this offset in the server's text."""
        parts = []
        while self.tokens and (wanted := end - self.taken) > 0:
            sent, written = self.tokens.popleft()
            if wanted < len(sent):
                cut = wanted
                if sent != written:  # The last whole word in the same share of the original.
                    cut = max(0, written.rfind(" ", 0, 1 + len(written) * wanted // len(sent)))
                self.tokens.appendleft((sent[wanted:], written[cut:]))
                sent, written = sent[:wanted], written[:cut]
            self.taken += len(sent)
            parts.append(written)
        return "".join(parts)


class WordSequencer(AggregatedFrameSequencer):
    """Gives each word its frame as soon as it is timed, and keeps speech tags out of captions.

    When tokens stream, Pipecat's own sequencer holds a word back until the LLM has written past the
    end of its sentence. Behind a slow LLM that is after the word is heard, and an interruption
    would lose it.
    """

    def __init__(self, name: str, streaming: bool, has_tags: bool) -> None:
        super().__init__(name=name, streaming=streaming)
        self.texts: dict[str, ContextText] = {}
        self._streams_tokens = streaming
        self._has_tags = has_tags

    def shown(self, text: str) -> str:
        return without_tags(text) if self._has_tags else text

    async def register_spoken(
        self,
        frame: AggregatedTextFrame,
        context_id: str,
        tts_text: str,
        append_to_context: bool,
        *args: Any,
        **kwargs: Any,
    ) -> list[Frame]:
        written = frame.raw_text or frame.text
        if context_id not in self.texts:
            self.texts[context_id] = ContextText(append_to_context, frame.interruptible)
        self.texts[context_id].tokens.append((tts_text, written))
        arguments = frame, context_id, tts_text, append_to_context
        return self._kept(await super().register_spoken(*arguments, *args, **kwargs))

    async def finalize(self, context_id: str | None) -> list[Frame]:
        return self._kept(await super().finalize(context_id))

    def process_word(
        self, word: str, pts: int, context_id: str | None, *args: Any, **kwargs: Any
    ) -> list[Frame]:
        text = self.texts.get(context_id or "")
        # Pipecat also calls this for a word that it held back, with the same time as before.
        if not (self._streams_tokens and text and text.word_ends and pts > text.last_pts):
            return self._kept(super().process_word(word, pts, context_id, *args, **kwargs))
        ours = self._word_frames(text, text.word_ends.popleft(), pts, context_id)
        theirs = super().process_word(word, pts, context_id, *args, **kwargs)
        for frame in ours:
            sentences = (f.segment_id for f in theirs if isinstance(f, TTSTextFrame))
            frame.segment_id = next(sentences, None)
        return [*ours, *self._kept(theirs)]

    def force_complete(
        self, context_id: str, last_word_pts: int, *args: Any, **kwargs: Any
    ) -> list[Frame]:
        """Pipecat counts a context's remaining text as spoken, which after a failure it was not."""
        frames = self._kept(super().force_complete(context_id, last_word_pts, *args, **kwargs))
        text = self.texts.pop(context_id, None)
        if text and text.failed:
            spoken = TTSTextFrame | AggregatedTextProgressFrame
            return [frame for frame in frames if not isinstance(frame, spoken)]
        if text and self._streams_tokens:
            return [*self._word_frames(text, sys.maxsize, last_word_pts, context_id), *frames]
        return frames

    def clear(self, *, keep_contexts: set[str] | None = None) -> None:
        super().clear(keep_contexts=keep_contexts)
        self.texts = {key: self.texts[key] for key in keep_contexts or () if key in self.texts}

    def _word_frames(
        self, text: ContextText, end: int, pts: int, context_id: str | None
    ) -> list[TTSTextFrame]:
        is_first = not text.taken
        written, text.last_pts = text.take(end), pts
        if is_first:  # A reply that a filler has cut in two is one message, whose parts need a gap.
            written = " " + written.lstrip()
        if not written.strip():
            return []
        shown = self.shown(self.llm_markup.sub("", written) if self.llm_markup else written)
        frame = TTSTextFrame(shown, TextType.WORD, context_id=context_id, raw_text=written)
        frame.pts = pts
        frame.append_to_context = text.append_to_context
        frame.includes_inter_frame_spaces = True
        return [frame]

    def _kept(self, frames: list[Frame]) -> list[Frame]:
        """Pipecat's frames, less the words that have been given frames here."""
        return [f for f in frames if not (self._streams_tokens and isinstance(f, TTSTextFrame))]
