"""Opens utterances on a stream and feeds them their text."""

import asyncio
import contextvars
import itertools
import threading
import weakref
from collections.abc import AsyncIterable, Iterable
from functools import partial
from typing import Generic, TypeVar, Unpack

from firstword_client.channel import Channel, post
from firstword_client.options import Options, start_message
from firstword_client.playback import Playhead
from firstword_client.retrying_stream import RetryingStream
from firstword_client.utterance import BaseUtterance
from firstword_client.v1 import speech_pb2 as pb

# LLM libraries give None for a delta without text.
Text = str | Iterable[str | None] | AsyncIterable[str | None]
U = TypeVar("U", bound=BaseUtterance)


class BaseConversation(Generic[U]):
    """One listener's utterances, which speak one at a time, in the order they were opened."""

    _utterance_type: type[U]

    def __init__(self, channel: Channel, loop: asyncio.AbstractEventLoop, options: Options) -> None:
        channel.check_open()
        self._channel = channel
        self._loop = loop
        self._options = options
        self._stream = RetryingStream(channel)
        self._playhead = Playhead()
        self._ids = itertools.count(1)
        self._closed = False
        self._utterances: weakref.WeakValueDictionary[str, U] = weakref.WeakValueDictionary()
        # Outlives the caller's reference, since its audio may still be playing at a barge-in.
        self._latest: U | None = None

    def speak(self, text: Text | None = None, **options: Unpack[Options]) -> U:
        """Start speaking a string or a stream of deltas. With no text, use `push` and `finish`."""
        self._channel.check_open()
        if self._closed:
            raise RuntimeError("This conversation is closed. Open a new one.")
        if isinstance(text, bytes) or not isinstance(text, Iterable | AsyncIterable | None):
            raise TypeError(f"Cannot speak {type(text).__name__}. Pass a string or its deltas.")
        start = start_message(self._options | options)
        send = partial(post, self._loop, self._stream.send)
        utterance = self._utterance_type(str(next(self._ids)), start, self._playhead, send)
        self._utterances[utterance.id] = self._latest = utterance
        utterance._request(pb.SynthesizeRequest(start=start))
        if isinstance(text, str | list | tuple):
            _feed(utterance, [text] if isinstance(text, str) else text)
        elif isinstance(text, AsyncIterable):
            post(self._loop, self._start_feeding, utterance, text)
        elif text is not None:
            # A daemon, since nothing can interrupt an iterator that blocks.
            feed = partial(contextvars.copy_context().run, _feed, utterance, text)
            threading.Thread(target=feed, name="firstword-deltas", daemon=True).start()
        return utterance

    def cancel(self) -> None:
        """Barge in: cancel every utterance that has not been played to its end."""
        # Last first, so that none starts to speak when the one before it stops.
        for reference in reversed(self._utterances.valuerefs()):
            if (utterance := reference()) is not None and not utterance._played_out():
                utterance.cancel()

    def close(self) -> None:
        """End the call. Reading an utterance that had not ended raises `SpeechError`."""
        self._closed = True
        post(self._loop, self._stream.close)

    def _connect(self) -> None:
        post(self._loop, self._stream.connect)

    def _speak_once(self, text: Text | None) -> U:
        utterance = self.speak(text)
        self._latest = None
        post(self._loop, self._stream.close_when_done)
        return utterance

    def _start_feeding(self, utterance: U, deltas: AsyncIterable[str | None]) -> None:
        task = self._channel.spawn(_feed_async(utterance, deltas))
        utterance._when_over(partial(post, self._loop, task.cancel))


def _feed(utterance: BaseUtterance, deltas: Iterable[str | None]) -> None:
    try:
        for delta in deltas:
            if delta is not None:
                utterance.push(delta)
            if utterance._over:
                return
        utterance.finish()
    except Exception as error:
        utterance._abort(error)
    finally:
        if not utterance._finished:
            utterance._abort(None)


async def _feed_async(utterance: BaseUtterance, deltas: AsyncIterable[str | None]) -> None:
    try:
        async for delta in deltas:
            if delta is not None:
                utterance.push(delta)
            if utterance._over:
                return
            await asyncio.sleep(0)  # A source that never waits must not starve the call.
        utterance.finish()
    except Exception as error:
        utterance._abort(error)
    finally:
        if not utterance._finished:
            utterance._abort(None)
