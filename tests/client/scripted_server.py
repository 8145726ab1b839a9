"""A real gRPC server whose speech is predictable and whose faults can be staged."""

import asyncio
import re

import grpc

from firstword_client.v1 import speech_pb2 as pb
from firstword_client.v1 import speech_pb2_grpc

RATE = 8000
WORD_MS = 100
WORD_BYTES = 2 * RATE * WORD_MS // 1000


def said(chunks):
    """The text that these audio messages spell."""
    return " ".join(chunk.rstrip(b"\0").decode() for chunk in chunks)


def scripted_words(audio):
    """The same, for audio that has been joined or cut anew."""
    return " ".join(bytes(audio).replace(b"\0", b" ").decode().split())


async def eventually(condition):
    async with asyncio.timeout(10):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.002)


class ScriptedServer(speech_pb2_grpc.SpeechServiceServicer):
    """Answers each whole word with a segment and 100 ms of audio that spells it.

    The word's first half is one phoneme, and a word in capitals has a mark.
    """

    def __init__(self, address):
        self.address = address
        self.calls = []  # Each call's requests.
        self.open_calls = 0
        self.metadata = {}
        self.sent_words = 0
        self.failures = {}  # A word, and the codes with which to fail on meeting it.
        self.refusal = None  # A code with which to abort every call.
        self.word_bytes = WORD_BYTES
        self.frozen = False  # Answers nothing.

    async def start(self, credentials=None):
        self._server = grpc.aio.server()
        speech_pb2_grpc.add_SpeechServiceServicer_to_server(self, self._server)
        if credentials is None:
            port = self._server.add_insecure_port(self.address)
        else:
            port = self._server.add_secure_port(self.address, credentials)
        self.address = f"127.0.0.1:{port}"
        await self._server.start()

    async def stop(self):
        await self._server.stop(None)

    def received(self, action):
        return [getattr(r, action) for call in self.calls for r in call if r.HasField(action)]

    async def ListVoices(self, request, context):
        await eventually(lambda: not self.frozen)
        if self.refusal:
            await context.abort(self.refusal, "Refused.")
        return pb.ListVoicesResponse(voices=[pb.Voice(name="scripted")])

    async def Synthesize(self, requests, context):
        log, texts, spoken, ended = [], {}, {}, set()
        self.calls.append(log)
        self.metadata = dict(context.invocation_metadata())
        if self.refusal:
            await context.abort(self.refusal, "Refused.")
        self.open_calls += 1
        try:
            async for request in requests:
                log.append(request)
                key = request.utterance_id
                if key in ended or self.frozen:
                    continue
                texts[key] = texts.get(key, "") + request.text
                for event in self._answer(request, texts[key], spoken.setdefault(key, [])):
                    yield pb.SynthesizeResponse(utterance_id=key, **event)
                    if "ended" in event:
                        ended.add(key)
        finally:
            self.open_calls -= 1

    def _answer(self, request, text, spoken):
        action = request.WhichOneof("action")
        if action == "cancel":
            yield {"ended": pb.Ended(reason=pb.END_REASON_CANCELLED)}
            return
        word = re.compile(r"[一-龥]|\S++" + ("" if action in ("flush", "finish") else r"(?=\s)"))
        for match in word.finditer(text, spoken[-1].text_end if spoken else 0):
            if codes := self.failures.get(match[0]):
                code = codes.pop(0).value[0]
                failed = pb.Ended(reason=pb.END_REASON_FAILED, error_code=code, error_message="No.")
                yield {"ended": failed}
                return
            if not spoken:
                audio_format = pb.AudioFormat(encoding=pb.ENCODING_PCM_S16LE, sample_rate_hz=RATE)
                yield {"started": pb.Started(format=audio_format)}
            at = len(spoken) * WORD_MS
            place = {"text_start": match.start(), "text_end": match.end(), "start_ms": at}
            spoken.append(pb.Word(text=match[0], end_ms=at + WORD_MS, **place))
            lips = pb.Phoneme(symbol="m", viseme="PP", start_ms=at, end_ms=at + WORD_MS // 2)
            marks = [pb.Mark(name=match[0], at_ms=at)] if match[0].isupper() else []
            yield {"segment": pb.Segment(words=spoken[-1:], phonemes=[lips], marks=marks, **place)}
            yield {"audio": match[0].encode().ljust(self.word_bytes, b"\0")}
            self.sent_words += 1
        if action == "flush":
            yield {"flushed": pb.Flushed(text_end=len(text), audio_ms=len(spoken) * WORD_MS)}
        if action == "finish":
            yield {"ended": pb.Ended(reason=pb.END_REASON_COMPLETED, heard_text=text)}
